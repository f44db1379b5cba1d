"""An estimate as a flywheel: each reward is a push, and the estimate is the wheel's speed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from workbench.base.declare import InputError
from workbench.base.numerals import formatted
from workbench.experiment import Cell
from workbench.features.stage.diagrams.diagram import colour_of, fitted
from workbench.features.stage.drawing.pose import mixed
from workbench.features.stage.state import StageRow, StageState
from workbench.figures.canvas import SHORT_DASHES, Box, Canvas, Font, Pen, Size

_PANEL = Size(330, 270)  # for one agent
_HUB, _RADIUS = (165, 135), 82
_GAUGE_TOP, _GAUGE_HEIGHT = 48, 170
_SPOKES = 5
_TURN = 5.0  # radians in a step, at a speed as large as the whole span of the rewards
_TITLE, _WORDS = Font(18, bold=True), Font(14, tabular=True)


@dataclass(frozen=True)
class FlywheelDiagram:
    """A wheel for each agent, between a gauge of its latest reward and one of its estimate."""

    step_sizes: tuple[float, ...]

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Self:
        """Make the diagram for these agents.

        Raise `InputError` unless the testbed has one arm and every agent has a constant step size.
        """
        given = [getattr(cell.agent, "step_size", None) for cell in cells]
        sizes = tuple(size for size in given if isinstance(size, int | float) and size > 0)
        if cells[0].problem.arms > 1 or len(sizes) < len(cells):
            raise InputError("a flywheel needs one arm, and agents with a constant step_size")
        return cls(sizes)

    def spoken(self) -> str:
        return "Flywheels: each reward is a push, and the estimate is the speed"

    def draw(self, canvas: Canvas, size: Size, state: StageState, progress: float) -> None:
        with fitted(canvas, size, Size(_PANEL.width * len(state.rows), _PANEL.height)):
            for at, (row, step_size) in enumerate(zip(state.rows, self.step_sizes, strict=True)):
                with canvas.moved(at * _PANEL.width, 0):
                    _draw_panel(canvas, state, row, step_size, progress)


def turned(row: StageRow, step_size: float, progress: float) -> float:
    """Return the sum of the estimates so far, which is how far the wheel has turned.

    The update rule gives that sum from the total reward, so no history is needed.
    """
    before = row.before.earned - row.before.estimates[0] * (1 - step_size) / step_size
    return float(before + progress * row.after.estimates[0])


def _draw_panel(
    canvas: Canvas, state: StageState, row: StageRow, step_size: float, progress: float
) -> None:
    theme = canvas.theme
    colour = colour_of(state, row, theme)
    name = canvas.ruler.cut_middle(row.name, _PANEL.width - 20, _TITLE)
    canvas.text(_HUB[0], 20, name, theme.ink, _TITLE, anchor=0.5)
    angle = _TURN * turned(row, step_size, progress) / (state.span[1] - state.span[0])
    _draw_wheel(canvas, angle, 5 + 32 * (1 - min(step_size, 1)) ** 3, colour)
    speed = float(mixed(row.before.estimates, row.after.estimates, progress)[0])
    _draw_gauge(canvas, state, _HUB[0] - 120, "push R", row.reward, theme.quiet)
    _draw_gauge(canvas, state, _HUB[0] + 120, "speed Q", speed, colour)


def _draw_wheel(canvas: Canvas, angle: float, rim: float, colour: str) -> None:
    theme = canvas.theme
    x, y = _HUB
    canvas.stamps(((0, 0), (-34, 112), (34, 112)), [_HUB], theme.border)
    canvas.discs([_HUB], _RADIUS - rim / 2, "", colour, rim)
    for spoke in range(_SPOKES):
        towards = angle + 2 * math.pi * spoke / _SPOKES
        reach = _RADIUS - rim / 2
        end = x + reach * math.cos(towards), y + reach * math.sin(towards)
        canvas.line(_HUB, end, Pen(colour, 4))
        if spoke == 0:  # one mark makes the turning easy to follow
            canvas.discs([end], 7, theme.paper, colour, 2.5)
    canvas.discs([_HUB], 10, theme.paper, colour, 4)


def _draw_gauge(
    canvas: Canvas, state: StageState, x: float, name: str, value: float, colour: str
) -> None:
    """Draw a bar from 0 to `value`, with a dashed line at the arm's true mean."""
    theme = canvas.theme
    low, high = min(state.span[0], 0), max(state.span[1], 0)

    def height(of: float) -> float:
        return _GAUGE_TOP + _GAUGE_HEIGHT * min(max((high - of) / (high - low), 0), 1)

    canvas.box(Box(x - 12, _GAUGE_TOP, 24, _GAUGE_HEIGHT), 4, theme.grid)
    canvas.text(x, _GAUGE_TOP + _GAUGE_HEIGHT + 15, name, theme.muted, _WORDS, anchor=0.5)
    if not math.isnan(value):
        top, bottom = sorted((height(0), height(value)))
        canvas.box(Box(x - 12, top, 24, bottom - top), 0, colour)
        number = formatted(value, ".2f")
        canvas.text(x, _GAUGE_TOP + _GAUGE_HEIGHT + 34, number, theme.ink, _WORDS, anchor=0.5)
    if not math.isnan(truth := state.truth[0]):
        pen = Pen(theme.ink, 1.6, dashes=SHORT_DASHES)
        canvas.line((x - 19, height(truth)), (x + 19, height(truth)), pen)
