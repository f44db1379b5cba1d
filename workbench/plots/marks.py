"""The things that a figure is made of. Each holds its data in full and knows how to show it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from workbench.kernels.layout import Floats
from workbench.plots.canvas import CIRCLE, Canvas
from workbench.plots.scale import Span

Columns = dict[str, Any]  # any of x, y, low and high


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    colour: str
    name: str = ""  # a mark with a name is in the figure's data
    keyed: bool = True  # and in its legend
    key_width: ClassVar[int] = 10

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        """The x and the y values that the axes should cover, given a window on x."""
        return (), ()

    def columns(self) -> Columns:
        return {}

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        """Its sample in a legend, centred here."""
        canvas.box(x - 5, y - 5, x + 5, y + 5, self.colour)


def _within(x: Floats, window: Span | None) -> slice:
    """With one point to either side, so that a line leaves the picture instead of ending."""
    first, last = np.searchsorted(x, window) if window else (0, len(x))
    return slice(max(first - 1, 0), last + 1)


def _binned(canvas: Canvas, x: Floats, pixels: float, *columns: Floats) -> list[Floats]:
    """Means over bins so many pixels wide. Peaks, the usual choice, would exaggerate the noise."""
    bins = int((canvas.x.end - canvas.x.start) / pixels)
    if len(x) <= 3:
        return [x, *columns]
    edges = canvas.x.value(np.linspace(canvas.x.start, canvas.x.end, max(bins, 2)))
    starts = np.unique(np.concatenate([[0, 1, len(x) - 1], np.searchsorted(x, edges)]))
    starts = starts[starts < len(x)]
    if len(starts) >= len(x):
        return [x, *columns]
    sizes = np.diff(starts, append=len(x))
    return [np.add.reduceat(column, starts) / sizes for column in (x, *columns)]


def _moving_average(y: Floats, window: int) -> Floats:
    """Centred, and narrower towards the ends, which therefore stay where they are."""
    at = np.arange(len(y))
    reach = np.minimum(np.minimum(at, at[::-1]), window // 2)
    sums = np.append(0, np.cumsum(y - y[0]))
    return np.asarray(y[0] + (sums[at + reach + 1] - sums[at - reach]) / (2 * reach + 1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    """For rising x. Its band is y ± `factor` × `error`, kept within `limits`."""

    x: Floats
    y: Floats
    error: Floats | None = None
    factor: float = 1.0
    limits: Span = (-math.inf, math.inf)
    width: float = 1.6
    dashed: bool = False
    shape: int | None = None  # a few markers along it tell it apart without colour
    smoothing: int = 1
    end_label: str = ""
    key_width: ClassVar[int] = 16
    resolution: float = 0.75  # the pixels over which values are averaged on the screen

    def _edges(self, y: Floats, error: Floats) -> tuple[Floats, Floats]:
        low, high = (np.clip(y + side * self.factor * error, *self.limits) for side in (-1, 1))
        return low, high

    def _shown(self, rows: slice) -> Floats:
        return _moving_average(self.y, self.smoothing)[rows] if self.smoothing > 1 else self.y[rows]

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        rows = _within(self.x, window)
        y = self._shown(rows)
        if self.error is None or not len(y):
            return self.x[rows], y
        some = slice(None, None, -(len(y) // 500 + 1))
        return self.x[rows], np.concatenate([y, *self._edges(y[some], self.error[rows][some])])

    def columns(self) -> Columns:
        edges = () if self.error is None else self._edges(self.y, self.error)
        return dict(zip(("x", "y", "low", "high"), (self.x, self.y, *edges), strict=False))

    def draw_band(self, canvas: Canvas) -> None:
        rows = _within(self.x, (canvas.x.low, canvas.x.high))
        if self.error is not None and len(self.x[rows]) > 1:
            pixels = 0.5 if canvas.fine else 2
            x, y, error = _binned(canvas, self.x[rows], pixels, self._shown(rows), self.error[rows])
            low, high = self._edges(y, error)
            low = np.maximum(low, canvas.y.low) if canvas.y.log else low
            canvas.band(canvas.x(x), canvas.y(low), canvas.y(high), self.colour, 0.18)

    def draw(self, canvas: Canvas) -> None:
        rows = _within(self.x, (canvas.x.low, canvas.x.high))
        pixels = self.resolution * (2 / 3 if canvas.fine else 1)
        x, y = _binned(canvas, self.x[rows], pixels, self._shown(rows))
        x, y = canvas.x(x), canvas.y(y)
        canvas.line(x, y, self.colour, self.width, self.dashed)
        if self.shape is not None and len(x):
            # Staggered by shape, so that the markers of close curves do not hide each other.
            places = np.arange(x[0] + 30 + 23 * (self.shape % 5), x[-1] - 12, 115)
            at = np.append(np.searchsorted(x, places), len(x) - 1)
            canvas.markers(x[at], y[at], self.colour, self.shape, 7)

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        canvas.segments(x - 8, y, x + 8, y, self.colour, max(self.width, 1.4), dashed=self.dashed)
        if self.shape is not None:
            canvas.markers(np.array([x]), np.array([y]), self.colour, self.shape, 7)


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer(Mark):
    """One part of a stack: it lies on `base` and is y thick."""

    x: Floats
    y: Floats
    base: Floats

    def columns(self) -> Columns:
        return {"x": self.x, "y": self.y}

    def draw(self, canvas: Canvas) -> None:
        rows = _within(self.x, (canvas.x.low, canvas.x.high))
        pixels = 0.5 if canvas.fine else 2
        x, y, base = _binned(canvas, self.x[rows], pixels, self.y[rows], self.base[rows])
        if len(x) == 1:
            x, y, base = np.append(x, x + 0.5), np.repeat(y, 2), np.repeat(base, 2)
        x, low, high = canvas.x(x), canvas.y(base), canvas.y(base + y)
        canvas.band(x, low, high, self.colour, 1)
        canvas.line(x, high, canvas.theme.paper, 0.6)
        room = x[-1] - x[0] > 3 * canvas.width_of(self.name)
        if room and low[-1] - high[-1] > 14 and x[-1] <= canvas.x.end + 1:
            canvas.text(x[-1] - 4, (low[-1] + high[-1]) / 2, self.name, "#10141a", 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Mark):
    """A closed shape, such as a density."""

    x: Floats
    y: Floats
    opacity: float = 0.3
    edge: float = 1.0

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        return self.x, self.y

    def columns(self) -> Columns:
        return {"x": self.x, "y": self.y}

    def draw(self, canvas: Canvas) -> None:
        x, y = canvas.x(self.x), canvas.y(self.y)
        canvas.fill(x, y, self.colour, self.opacity, smooth=not self.edge)
        if self.edge:
            canvas.line(x, y, self.colour, self.edge)


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    x: Floats
    y: Floats
    shape: int = CIRCLE
    size: float = 7
    error: Floats | None = None
    joined: bool = False
    targets: Sequence[Any] = ()  # what a click on each point picks
    key_width: ClassVar[int] = 14

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        error = 0 if self.error is None else np.nan_to_num(self.error)
        return self.x, np.append(self.y - error, self.y + error)

    def columns(self) -> Columns:
        if self.error is None:
            return {"x": self.x, "y": self.y}
        return {"x": self.x, "y": self.y, "low": self.y - self.error, "high": self.y + self.error}

    def draw(self, canvas: Canvas) -> None:
        x, y = canvas.x(self.x), canvas.y(self.y)
        if self.joined:
            canvas.line(x, y, self.colour, 1.6)
        if self.error is not None:
            low, high = canvas.y(self.y - self.error), canvas.y(self.y + self.error)
            canvas.segments(x, low, x, high, self.colour, 1.2)
            canvas.segments(x - 3, [low, high], x + 3, [low, high], self.colour, 1.2)
        canvas.markers(x, y, self.colour, self.shape, self.size)

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        if self.joined:
            canvas.segments(x - 8, y, x + 8, y, self.colour, 1.6)
        canvas.markers(np.array([x]), np.array([y]), self.colour, self.shape, max(self.size, 5))


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """From low to high at whole x. They are `widest` pixels wide where there is room."""

    x: Floats
    low: Floats
    high: Floats
    widest: float = 40
    lying: bool = False  # x runs up and the bars across

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        rows = slice(None) if self.lying else _within(self.x, window)
        reach = self.x[rows], np.append(self.low[rows], self.high[rows])
        return reach[::-1] if self.lying else reach

    def columns(self) -> Columns:
        return {"x": self.x, "low": self.low, "high": self.high}

    def draw(self, canvas: Canvas) -> None:
        along, across = (canvas.y, canvas.x) if self.lying else (canvas.x, canvas.y)
        width = min(self.widest, max(0.7 * abs(float(along(1) - along(0))), 0.6))
        at, low, high = along(self.x), across(self.low), across(self.high)
        ends = (low, at, high, at) if self.lying else (at, low, at, high)
        canvas.segments(*ends, self.colour, width)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules(Mark):
    """Upright lines across the whole plot, each with an optional word along it."""

    x: Sequence[float] | Floats
    word: str = ""
    dashed: bool = True
    width: float = 1.0
    column: bool = False  # one unit of x wide

    def draw(self, canvas: Canvas) -> None:
        x, top, bottom = canvas.x(self.x), canvas.y.end, canvas.y.start
        unit = float(canvas.x(2) - canvas.x(1))
        if self.column:
            canvas.segments(x, top, x, bottom, self.colour, max(unit, 3))
            return
        crowded = len(x) > (canvas.x.end - canvas.x.start) / 14
        dashed = self.dashed and not crowded
        canvas.segments(x, top, x, bottom, self.colour, self.width, dashed=dashed)
        for place in x.tolist() if self.word and not crowded else ():
            canvas.text(place - 7, top + 4, self.word, canvas.theme.muted, 1, upright=True)

    def draw_key(self, canvas: Canvas, x: float, y: float) -> None:
        if self.column:
            super().draw_key(canvas, x, y)
        else:
            canvas.segments(x, y - 6, x, y + 7, self.colour, self.width, dashed=self.dashed)


@dataclass(frozen=True, eq=False, kw_only=True)
class Label(Mark):
    x: float
    y: float
    text: str
    anchor: float = 0.5

    def draw(self, canvas: Canvas) -> None:
        x, y = float(canvas.x(self.x)), float(canvas.y(self.y))
        canvas.text(x, y, self.text, self.colour, self.anchor)


@dataclass(frozen=True, eq=False, kw_only=True)
class Tile(Mark):
    """One cell of a heat map, a unit square."""

    x: float
    y: float
    text: str
    text_colour: str
    target: Any

    def draw(self, canvas: Canvas) -> None:
        left, right = canvas.x([self.x - 0.5, self.x + 0.5]).tolist()
        bottom, top = canvas.y([self.y - 0.5, self.y + 0.5]).tolist()
        gap = 0.5 * (min(right - left, bottom - top) > 8)
        canvas.box(left + gap, top + gap, right - gap, bottom - gap, self.colour)
        if bottom - top > 13 and right - left > canvas.width_of(self.text) + 4:
            canvas.text((left + right) / 2, (top + bottom) / 2, self.text, self.text_colour, 0.5)
