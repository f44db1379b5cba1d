"""A curve drawn by hand on a figure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.figures.figure import Figure
from workbench.figures.marks import Bars, Line, Points
from workbench.figures.scale import Scale, Span, covering
from workbench.figures.theme import Theme
from workbench.kernels.layout import Floats

COLUMNS = 60
ENOUGH = 0.6  # a sketch counts as a prediction once it covers this share of the plot's width
Sketch = Sequence[Sequence[float]]  # points as x and y, in the order of x


class Pencil:
    """Records a sketch as one height for each column. A stroke replaces what it passes over."""

    def __init__(self, x: Scale, y: Scale, sketch: Sketch) -> None:
        self._x, self._y = x, y
        self._heights = {self._column(float(x(at))): height for at, height in sketch}
        self._last: tuple[int, float] | None = None

    def _column(self, pixel: float) -> int:
        share = (pixel - self._x.start) / (self._x.end - self._x.start)
        return round(min(max(share, 0), 1) * COLUMNS)

    def move_to(self, across: float, down: float) -> None:
        """Continue the stroke to a point, which is given in pixels."""
        column = self._column(across)
        down = min(max(down, self._y.end), self._y.start)
        first, first_down = self._last or (column, down)
        count = abs(column - first) + 1
        downs = np.linspace(first_down, down, count) if count > 1 else [down]
        for at, pixel in zip(np.linspace(first, column, count), downs, strict=True):
            self._heights[round(at)] = float(self._y.value(pixel))
        self._last = column, down

    @property
    def sketch(self) -> list[list[float]]:
        """The points so far, in the units of the axes."""
        width = (self._x.end - self._x.start) / COLUMNS
        return [
            [float(self._x.value(self._x.start + column * width)), height]
            for column, height in sorted(self._heights.items())
        ]


def is_enough(sketch: Sketch) -> bool:
    """Tell whether a sketch is wide enough to count as a prediction."""
    return len(sketch) >= ENOUGH * COLUMNS


def curve_of(figure: Figure, name: str) -> tuple[Floats, Floats] | None:
    """Return the x and y of the curve with this name, or None if the figure has none."""
    for mark in figure.marks:
        if mark.name == name and isinstance(mark, Line | Points):
            return mark.x, mark.y
        if mark.name == name and isinstance(mark, Bars):
            return mark.x, mark.high
    return None


def x_span(figure: Figure) -> Span:
    """Return the ends of a figure's x axis, as they are with no sketch on it."""
    return covering(figure.x, [mark.reach(None)[0] for mark in figure.marks])


def with_sketch(figure: Figure, sketch: Sketch, theme: Theme, name: str) -> Figure:
    """Return a figure with a sketch added under this name. Its axes stay as they were."""
    if len(sketch) < 2:
        return figure
    x, y = np.array(sketch, float).T
    line = Line(name=name, colour=theme.muted, x=x, y=y, width=2.2, dashed=True)
    line = replace(line, cumulative=True)  # so that it is not smoothed
    return replace(figure, x=replace(figure.x, span=x_span(figure)), marks=[*figure.marks, line])
