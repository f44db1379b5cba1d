"""The loop of agent and environment: an action goes one way, and a reward comes back."""

import numpy as np

from workbench.base.numerals import formatted, rough
from workbench.features.stage.diagrams.diagram import colour_of, fitted
from workbench.features.stage.drawing.pose import Pose, eased, pose_of
from workbench.features.stage.state import StageState
from workbench.figures.canvas import Box, Canvas, Font, Pen, Point, Size
from workbench.figures.theme import ink_on

_BOARD = Size(640, 290)
_AGENT, _ENVIRONMENT = Box(20, 68, 220, 154), Box(400, 68, 220, 154)
_ARCH = 42  # how far an arrow rises above the boxes, or sinks below them
_TITLE, _WORDS, _SMALL = Font(18, bold=True), Font(16, tabular=True), Font(13)


class LoopDiagram:
    """The first agent with its estimates, the arms, and the two arrows between them."""

    def spoken(self) -> str:
        return "A loop: the agent sends an action, and the environment sends back a reward"

    def draw(self, canvas: Canvas, size: Size, state: StageState, progress: float) -> None:
        theme, row = canvas.theme, state.rows[0]
        state = state.in_world(row.world)
        pose, colour = pose_of(state, row, progress), colour_of(state, row, theme)
        action, reward = "action", "reward"
        if row.place is not None:
            action += f": arm {state.names[row.place]}"
            if pose.fall > 0:
                reward += ": on its way" if row.late else f": {formatted(row.reward, '.2f')}"
        if row.world:
            action = action.replace("arm ", "")
            reward += (
                f", and {'the next state' if row.world.carry or not pose.fall else 'a new start'}"
            )
        is_playing = row.place is not None
        with fitted(canvas, size, _BOARD):
            _draw_agent(canvas, state, pose, colour)
            _draw_environment(canvas, state, pose, colour)
            there = (_AGENT.centre_x, _AGENT.top), (_ENVIRONMENT.centre_x, _ENVIRONMENT.top)
            back = (_ENVIRONMENT.centre_x, _AGENT.bottom), (_AGENT.centre_x, _AGENT.bottom)
            _draw_arrow(canvas, *there, -_ARCH, action, colour, pose.toss * is_playing)
            _draw_arrow(canvas, *back, _ARCH, reward, theme.caution, pose.fall * is_playing)
            if is_playing:
                x, y = _BOARD.width / 2, _AGENT.centre_y
                canvas.text(x, y - 12, f"step {state.step:,}", theme.ink, _WORDS, anchor=0.5)
                earned = f"earned {rough(pose.known.earned, whole_from=1000)}"
                if row.world:
                    earned = canvas.ruler.cut_end(f"in {row.world.name}", 150, _WORDS)
                canvas.text(x, y + 12, earned, theme.muted, _WORDS, anchor=0.5)


def _draw_frame(canvas: Canvas, box: Box, title: str, about: str, colour: str) -> None:
    theme = canvas.theme
    canvas.box(box, 12, theme.faded(colour, 0.93), colour, 2)
    canvas.text(box.centre_x, box.top + 21, title, theme.ink, _TITLE, anchor=0.5)
    canvas.text(box.centre_x, box.bottom - 15, about, theme.muted, _SMALL, anchor=0.5)


def _slots(box: Box, count: int) -> list[Box]:
    """Return a place for each arm within a box."""
    pitch = min((box.width - 24) / count, 48)
    left = box.centre_x - pitch * count / 2
    return [Box(left + pitch * (at + 0.12), box.top + 42, 0.76 * pitch, 80) for at in range(count)]


def _draw_agent(canvas: Canvas, state: StageState, pose: Pose, colour: str) -> None:
    theme = canvas.theme
    _draw_frame(canvas, _AGENT, "Agent", "what it expects of each arm", colour)
    slots = _slots(_AGENT, len(state.arms))
    low, high = min(state.span[0], 0), max(state.span[1], 0)
    shares = np.clip((np.append(np.nan_to_num(pose.estimates), 0) - low) / (high - low), 0, 1)
    *tops, zero = slots[0].bottom - shares * slots[0].height
    for slot, top, light in zip(slots, tops, pose.light, strict=True):
        bar = Box(slot.left, min(top, zero) - 1, slot.width, abs(top - zero) + 2)
        canvas.box(bar, 2, theme.faded(colour, 0.5 * (1 - light)))


def _draw_environment(canvas: Canvas, state: StageState, pose: Pose, colour: str) -> None:
    theme = canvas.theme
    _draw_frame(canvas, _ENVIRONMENT, "Environment", "what each arm pays is hidden", theme.muted)
    slots = _slots(_ENVIRONMENT, len(state.arms))
    for slot, name, light in zip(slots, state.names, pose.light, strict=True):
        machine = Box(slot.left, slot.top + 24, slot.width, 48)
        is_pulled = light > 0.5
        knob = machine.centre_x, machine.top - 17 + 11 * light
        canvas.line((machine.centre_x, machine.top), knob, Pen(theme.muted, 2))
        canvas.discs([knob], min(4.5, slot.width / 2), colour if is_pulled else theme.muted)
        canvas.box(machine, 5, colour if is_pulled else theme.paper, theme.muted, 1.2)
        ink = ink_on(colour) if is_pulled else theme.ink
        font = _WORDS if canvas.ruler.width(name, _WORDS) < slot.width else Font(8)
        label = canvas.ruler.cut_end(name, slot.width, font)
        canvas.text(machine.centre_x, machine.centre_y, label, ink, font, anchor=0.5)


def _draw_arrow(
    canvas: Canvas, start: Point, end: Point, arch: float, words: str, colour: str, share: float
) -> None:
    """Draw an arched arrow from `start` to `end`, with a ball `share` of the way along it."""
    side = np.sign(arch)
    angles = np.linspace(0, np.pi, 81)
    # This is half of a superellipse, which has a flat top and round corners.
    across = (1 - np.sign(np.cos(angles)) * np.abs(np.cos(angles)) ** 0.3) / 2
    x = start[0] + (end[0] - start[0]) * across
    y = start[1] + 10 * side + (arch - 10 * side) * np.abs(np.sin(angles)) ** 0.5
    x, y = np.append(start[0], x), np.append(start[1], y)
    canvas.curve(x, y, Pen(colour, 3, cap="round"))
    canvas.stamps(((0, 0), (-8, 14 * side), (8, 14 * side)), [end], colour)
    middle = (start[0] + end[0]) / 2
    canvas.text(middle, start[1] + arch - 17 * side, words, canvas.theme.ink, _TITLE, anchor=0.5)
    if 0 < share < 1:
        along = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
        ball_x, ball_y = (float(np.interp(eased(share) * along[-1], along, one)) for one in (x, y))
        canvas.discs([(ball_x, ball_y)], 10, colour, canvas.theme.paper, 2)
