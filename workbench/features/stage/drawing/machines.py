"""Drawing the arms as slot machines, in the row of a person who cannot see their true means.

Each machine has a sign with its name, a reel that shows its latest reward, a glass behind which
its rewards pile up, and a tray that fills with what it has paid.
"""

import math

import numpy as np

from workbench.base.numerals import numeral
from workbench.features.stage.drawing import arms
from workbench.features.stage.drawing.layout import SMALL, TINY, RowLayout
from workbench.features.stage.drawing.pose import Pose, eased
from workbench.features.stage.state import Knowledge, Span, StageRow, StageState
from workbench.figures.canvas import Box, Canvas, Font, Pen
from workbench.figures.theme import blend, hue

COIN = "#c98a00"
_GOLD, _KNOB, _NIGHT = "#f7c948", "#d8402f", "#10141a"
_SYMBOLS = "★◆●▲"
_COINS_ACROSS, _LAYERS = 9, 3
_SIGN = 0.47  # of the height above the glass; the reel has the rest


def _cabinet(at: RowLayout, place: int) -> Box:
    frame = arms.frame_of(at, place)
    return Box(frame.left + 0.04 * at.column, frame.top + 3, 0.81 * at.column, frame.height - 6)


def _opening(at: RowLayout, place: int, top: float, bottom: float) -> Box:
    """Return the box of a slot machine's reel, glass or tray, from `top` to `bottom`."""
    cabinet, wall = _cabinet(at, place), 0.06 * at.column
    return Box(cabinet.left + wall, top, cabinet.width - 2 * wall, bottom - top)


def _reel(at: RowLayout, place: int) -> Box:
    return _opening(at, place, at.ceiling - (1 - _SIGN) * at.crown, at.ceiling - 0.1 * at.crown)


def _tray(at: RowLayout, place: int) -> Box:
    bottom = _cabinet(at, place).bottom - 6
    return _opening(at, place, bottom - 0.75 * at.foot, bottom)


def _paint(place: int) -> str:
    return blend(hue(place), _NIGHT, 0.28)  # dark enough for white letters


def draw_cabinets(canvas: Canvas, state: StageState, at: RowLayout, span: Span) -> None:
    """Draw the parts of the machines that never move."""
    theme = canvas.theme
    for place, name in enumerate(state.names):
        cabinet, paint = _cabinet(at, place), _paint(place)
        corner = min(0.1 * at.column, 14)
        canvas.box(cabinet, corner, paint)
        font = Font(round(min(0.26 * at.crown, max(at.column / 2.6, 9), 60 / len(name) + 8)), True)
        name = canvas.ruler.cut_middle(name, cabinet.width - 2, font)
        canvas.text(
            cabinet.centre_x, cabinet.top + 0.3 * at.crown, name, "#ffffff", font, anchor=0.5
        )
        canvas.box(_reel(at, place), corner / 2, theme.paper, _GOLD, 1.5)
        canvas.box(_opening(at, place, at.ceiling, at.floor + 3), corner / 3, theme.paper)
        canvas.box(_tray(at, place), corner / 2, blend(paint, _NIGHT, 0.55))
    glasses = [_opening(at, place, 0, 0) for place in range(at.count)]
    left, right = np.array([(glass.left, glass.right) for glass in glasses]).T
    for y, name in arms.levels(at, span):
        canvas.lines(left, y, right, y, Pen(theme.grid))
        canvas.text(at.left - 2, y, name, theme.muted, TINY, anchor=1)


def draw_play(canvas: Canvas, state: StageState, row: StageRow, at: RowLayout, pose: Pose) -> None:
    """Draw the moving parts of the slot machines: lights, levers, reels, coins and rewards."""
    arms.draw_rewards(canvas, state, at, pose.span, pose.known, COIN)
    arms.draw_waiting(canvas, at, pose.known, COIN)
    for place in range(at.count):
        is_pulled = place == row.place
        _draw_lights(canvas, at, place, is_lit=is_pulled and row.reward > 0 and pose.fall > 0)
        _draw_lever(canvas, at, place, math.sin(math.pi * pose.toss) if is_pulled else 0.0)
        if is_pulled and pose.fall <= 0:
            _draw_spin(canvas, _reel(at, place), place, pose.toss)
        else:
            _draw_payout(canvas, row, _reel(at, place), place, pose)
        _draw_mean(canvas, at, place, pose)
        had, has = (_coins(state, known, place) for known in (row.before, row.after))
        _draw_coins(canvas, _tray(at, place), had, has, pose.fall)


def _coins(state: StageState, known: Knowledge, place: int) -> int:
    """Return how many coins to draw in a slot machine's tray, for its total reward so far."""
    paid = known.estimates[place] * known.on_piles[place]
    worth = 1.0 if state.coins else (state.span[1] - state.span[0]) / 10
    return min(math.ceil(paid / worth - 1e-9), _COINS_ACROSS * _LAYERS) if paid > 0 else 0


def _draw_lights(canvas: Canvas, at: RowLayout, place: int, is_lit: bool) -> None:
    top = _cabinet(at, place).top + 0.09 * at.crown
    strip = _opening(at, place, top, top).grown(-0.03 * at.column)
    across = np.linspace(strip.left, strip.right, max(int(strip.width / 11), 2)).tolist()
    colour = _GOLD if is_lit else blend(_paint(place), "#ffffff", 0.35)
    canvas.discs([(x, top) for x in across], 2.8 if is_lit else 1.8, colour)


def _draw_lever(canvas: Canvas, at: RowLayout, place: int, down: float) -> None:
    """Draw the lever, which is pulled all the way if `down` is 1."""
    side, out = _cabinet(at, place).right, 0.07 * at.column
    pivot = at.ceiling + 0.25 * at.crown
    knob = side + out, pivot - 0.65 * at.crown * (1 - 2 * eased(down))
    pen = Pen(canvas.theme.quiet, max(0.025 * at.column, 1.2), cap="round")
    canvas.line((side + 1, pivot), (side + out, pivot), pen)
    canvas.line((side + out, pivot), knob, pen)
    canvas.discs([knob], max(0.048 * at.column, 2), _KNOB)


def _draw_spin(canvas: Canvas, reel: Box, place: int, toss: float) -> None:
    turns, share = divmod(7 * toss, 1)
    font = Font(round(min(0.6 * reel.height, 0.7 * reel.width)) or 1)
    with canvas.clipped(reel.grown(-1)):
        for at in (0, 1):
            symbol = _SYMBOLS[(int(turns) + at) % len(_SYMBOLS)]
            y = reel.centre_y + (share - at) * reel.height
            canvas.text(reel.centre_x, y, symbol, hue(place), font, anchor=0.5)


def _draw_payout(canvas: Canvas, row: StageRow, reel: Box, place: int, pose: Pose) -> None:
    """Show a slot machine's latest reward on its reel, highlighted if it was just pulled."""
    theme, rewards = canvas.theme, pose.known.dots[place]
    colour = theme.faded(theme.muted, 0.3)
    if place == row.place:
        text, colour = "…" if row.late else numeral(row.reward), theme.ink
        if row.reward > 0:
            canvas.box(reel.grown(-1), 4, _GOLD)
            colour = _NIGHT
    elif pose.known.pulls[place]:
        text = numeral(rewards[-1]) if len(rewards) else ""
    else:
        text = "?"
    font = Font(round(0.58 * reel.height) or 1, bold=True)
    fit = (reel.width - 4) / (canvas.ruler.width(text, font) or 1)
    font = font._replace(pixels=max(int(font.pixels * min(fit, 1)), 6))
    canvas.text(reel.centre_x, reel.centre_y, text, colour, font, anchor=0.5)


def _draw_mean(canvas: Canvas, at: RowLayout, place: int, pose: Pose) -> None:
    """Mark a slot machine's mean reward so far, and write it with the number of pulls."""
    theme, mean, pulls = canvas.theme, pose.estimates[place], pose.known.pulls[place]
    glass, count = _opening(at, place, at.ceiling, at.floor), f"×{pulls:,.0f}"
    wordings = [count]
    if not math.isnan(mean):
        y = float(at.y(mean, pose.span))
        canvas.line((at.spine(place), y), (glass.right, y), Pen(theme.ink, 1.2))
        canvas.discs([(at.spine(place), y)], 0.6 * at.dot, theme.paper, theme.ink, 2.0)
        wordings = [f"mean {numeral(mean)} {count}", f"{numeral(mean)} {count}", count]
    room = _cabinet(at, place).width - 4
    words = next((one for one in wordings if canvas.ruler.width(one, SMALL) <= room), "")
    if pulls:
        y = (at.floor + 3 + _tray(at, place).top) / 2
        canvas.text(glass.centre_x, y, words, "#ffffff", SMALL, anchor=0.5)


def _draw_coins(canvas: Canvas, tray: Box, had: int, has: int, fall: float) -> None:
    """Draw the coins in a slot machine's tray. Those from `had` up to `has` are falling in."""
    radius = min(0.27 * tray.height, tray.width / 6)
    pitch = (tray.width - 2 * radius - 4) / _COINS_ACROSS
    with canvas.clipped(tray):
        for coin in range(has if fall > 0 else had):
            layer, rank = divmod(coin, _COINS_ACROSS)
            x = tray.centre_x + ((rank + 1) // 2 * (-1) ** rank + layer % 2 / 2) * pitch
            y = tray.bottom - 1 - radius * (1 + 0.8 * layer)
            if coin >= had:
                fallen = min(max(2 * fall - (coin - had) / (has - had), 0.0), 1.0)
                y -= (1 - fallen**2) * (tray.height + radius)
            canvas.discs([(x, y)], radius, _GOLD, COIN)
