"""Draws the corridor testbed: its rooms, with the agent's estimates in each."""

import math

import numpy as np

from workbench.base.numerals import numeral
from workbench.features.stage.drawing.layout import TINY, TINY_BOLD
from workbench.features.stage.drawing.machines import COIN
from workbench.features.stage.drawing.pose import Pose, eased, mixed
from workbench.features.stage.drawing.shapes import draw_diamonds
from workbench.features.stage.state import WorldStep
from workbench.figures.canvas import Box, Canvas, Font, Pen
from workbench.figures.theme import ink_on
from workbench.kernels.layout import Floats
from workbench.testbeds.worlds.corridor import GO_ON, TAKE

_MOST_ROOMS = 24  # of a longer corridor, only the stretch that the agent is in is drawn
_PRIZE_WIDTH, _HALL, _KEY = 40.0, 28.0, 15.0
_WIDE, _NARROW = 62.0, 34.0  # room widths at which both estimates fit, or only that for going on
_BARS = {TAKE: 0.27, GO_ON: 0.73}  # where in a room each arm's bar stands
_STAR = tuple(
    (radius * math.sin(turn * math.pi / 5), -radius * math.cos(turn * math.pi / 5))
    for turn, radius in enumerate((17, 7.5) * 5)
)


def draw_rooms(
    canvas: Canvas, box: Box, world: WorldStep, pose: Pose, colour: str, truth: bool
) -> None:
    """Draw the corridor's rooms, each with bars for the value of taking and of going on."""
    length = len(world.after)
    first = min(world.state // _MOST_ROOMS * _MOST_ROOMS, max(length - _MOST_ROOMS, 0))
    shown = range(first, min(first + _MOST_ROOMS, length))
    width = min((box.width - _PRIZE_WIDTH) / len(shown), 150)
    rooms = {
        room: Box(box.left + at * width, box.top + _KEY, width, box.height - 2 * _KEY)
        for at, room in enumerate(shown)
    }
    values = mixed(world.before, world.after, pose.learned)
    _draw_key(canvas, box, colour)
    for room, place in rooms.items():
        optimal = world.optimal[room] if truth and world.optimal is not None else None
        _draw_room(canvas, place, world, values[room], optimal, colour)
        name = f"room {room + 1}" if width > _WIDE else str(room + 1)
        is_here = room == world.state
        ink, font = (colour, TINY_BOLD) if is_here else (canvas.theme.muted, TINY)
        if width > 15 or is_here:
            canvas.text(place.centre_x, place.bottom + 9, name, ink, font, anchor=0.5)
    if shown[-1] == length - 1:
        _draw_prize(canvas, rooms[length - 1], world, pose)
    _draw_walker(canvas, rooms[world.state], world, pose, colour)
    if world.looks_ahead and world.carry and world.state + 1 in rooms and 0 < pose.learned < 1:
        _draw_flow(canvas, rooms[world.state], world, pose.learned, colour)


def _draw_key(canvas: Canvas, box: Box, colour: str) -> None:
    x, y = box.left + 2, box.top + 5
    for ink, words in ((COIN, "worth of taking"), (colour, "worth of going on")):
        canvas.box(Box(x, y - 4, 8, 8), 2, ink)
        canvas.text(x + 12, y, words, canvas.theme.muted, TINY)
        x += 26 + canvas.ruler.width(words, TINY)


def _height(room: Box, world: WorldStep, value: float) -> float:
    """Convert an estimate to the pixel y of its bar's end in a room."""
    low, high = world.span
    share = min(max((value - low) / (high - low), 0.0), 1.0)
    return room.bottom - _HALL - share * (room.height - _HALL - 17)


def _draw_room(
    canvas: Canvas, room: Box, world: WorldStep, values: Floats, optimal: Floats | None, colour: str
) -> None:
    theme = canvas.theme
    low, high = world.span
    warmth = min(max((np.nan_to_num(values[GO_ON], nan=low) - low) / (high - low), 0.0), 1.0)
    walls = Box(room.left + 1, room.top, room.width - 2, room.height)
    canvas.box(walls, 5, theme.faded(colour, 0.97 - round(0.2 * warmth, 2)), theme.border)
    zero, thick = _height(room, world, 0), min(0.3 * room.width, 30)
    canvas.line((walls.left, zero), (walls.right, zero), Pen(theme.border))
    for arm, ink in ((TAKE, COIN), (GO_ON, colour)):
        x, value = room.left + _BARS[arm] * room.width, float(values[arm])
        tops = [zero]
        if not math.isnan(value):
            tops.append(_height(room, world, value))
            canvas.box(Box(x - thick / 2, min(tops), thick, max(tops) - min(tops)), 2, ink)
        if optimal is not None:
            y = _height(room, world, optimal[arm])
            draw_diamonds(canvas, [(x, y)], min(3.5, thick / 2), theme.ink)
            if y > min(tops) - 17:  # the number goes above it
                tops.append(y - 2)
        if room.width > (_WIDE if arm == TAKE else _NARROW) and not math.isnan(value):
            font = Font(10, bold=bool(value > values[1 - arm]), tabular=True)
            words = numeral(round(value, 2))
            canvas.text(x, min(tops) - 8, words, theme.ink, font, anchor=0.5)
    coin = room.left + _BARS[TAKE] * room.width, room.bottom - 10
    canvas.discs([coin], min(5.0, 0.16 * room.width), COIN)


def _draw_prize(canvas: Canvas, last: Box, world: WorldStep, pose: Pose) -> None:
    is_won = world.arm == GO_ON and not world.carry
    size = 1 + 0.25 * is_won * pose.detail * math.sin(math.pi * pose.learned)
    x, y = np.array(_STAR).T * size
    middle = last.right + _PRIZE_WIDTH / 2, last.bottom - _HALL / 2
    canvas.polygon(middle[0] + x, middle[1] + y, COIN)


def _draw_walker(canvas: Canvas, room: Box, world: WorldStep, pose: Pose, colour: str) -> None:
    """Draw the agent as a ball that hops to the room's coin, or on to the next room."""
    theme = canvas.theme
    radius = min(9.0, max(0.22 * room.width, 4))
    goal = room.left + 0.6 * room.width
    start = goal
    if world.arm == TAKE:
        goal = room.left + _BARS[TAKE] * room.width + radius
    elif world.arm == GO_ON:
        goal = start + room.width if world.carry else room.right + 4
    x = start + (goal - start) * eased(pose.fall) * pose.detail
    y = room.bottom - radius - 3 - 9 * math.sin(math.pi * pose.fall)
    canvas.discs([(x, y)], radius, colour, theme.paper, 1.2)
    gaze = 0.22 * radius * (0 if world.arm is None else 2 * world.arm - 1) * pose.toss
    eyes = [(x + gaze + side * 0.33 * radius, y - 0.2 * radius) for side in (-1, 1)]
    canvas.discs(eyes, 0.17 * radius, ink_on(colour))
    if world.reward and pose.fall > 0.8 and pose.detail > 0.05:
        words = ("+" if world.reward > 0 else "") + numeral(world.reward)
        beside = (x + radius + 2, y) if world.arm == TAKE else (x + 6, y - 30)
        canvas.text(*beside, words, theme.ink, TINY_BOLD, opacity=pose.detail)


def _draw_flow(canvas: Canvas, room: Box, world: WorldStep, share: float, colour: str) -> None:
    """Draw an arc that carries the next room's best estimate back to this room's "go on" bar."""
    ahead = np.nan_to_num(world.before[world.state + 1])
    x = room.right + _BARS[int(ahead.argmax())] * room.width, room.left + _BARS[GO_ON] * room.width
    y = _height(room, world, ahead.max()), _height(room, world, world.after[world.state, GO_ON])
    along = np.linspace(0, share, 16)
    arc_x = x[0] + (x[1] - x[0]) * along
    arc_y = y[0] + (y[1] - y[0]) * along - 16 * np.sin(math.pi * along)
    canvas.curve(arc_x, arc_y, Pen(colour, 2.0, 0.6, cap="round"))
    canvas.discs([(arc_x[-1], arc_y[-1])], 4.5, colour, canvas.theme.paper, 1.2)
