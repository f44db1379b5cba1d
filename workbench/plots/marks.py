"""The things that a figure is made of. Each holds its data in full and knows how to show it."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from workbench.kernels.layout import Floats
from workbench.plots.canvas import CIRCLE, Canvas, width_of, within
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
        margin = self.factor * error
        return np.maximum(y - margin, self.limits[0]), np.minimum(y + margin, self.limits[1])

    @functools.cached_property
    def _shown(self) -> Floats:
        return _moving_average(self.y, self.smoothing) if self.smoothing > 1 else self.y

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        """Of a long line only a sample, and its start, where it changes fastest."""
        rows = within(self.x, window)
        x, y = self.x[rows], self._shown[rows]
        some = np.r_[: min(len(y), 100), len(y) - 1 : 99 : -(len(y) // 1500 + 1)]
        edges = (y[some],) if self.error is None else self._edges(y[some], self.error[rows][some])
        return x[:: max(len(x) - 1, 1)], np.concatenate(edges)

    def columns(self) -> Columns:
        edges = () if self.error is None else self._edges(self.y, self.error)
        return dict(zip(("x", "y", "low", "high"), (self.x, self.y, *edges), strict=False))

    def draw_band(self, canvas: Canvas) -> None:
        if self.error is not None:
            bins = canvas.bins(self.x, self.resolution if canvas.fine else 2)
            low, high = self._edges(bins.means(self._shown), bins.means(self.error))
            low = np.maximum(low, canvas.y.low) if canvas.y.log else low
            canvas.band(bins.x, canvas.y(low), canvas.y(high), self.colour, 0.18)

    def draw(self, canvas: Canvas) -> None:
        bins = canvas.bins(self.x, self.resolution)
        x, y = bins.x, canvas.y(bins.means(self._shown))
        canvas.line(x, y, self.colour, self.width, self.dashed)
        if self.shape is not None and len(x):
            # Staggered by shape, so that the markers of close curves do not hide each other.
            places = range(int(x[0]) + 30 + 23 * (self.shape % 5), int(x[-1]) - 12, 115)
            at = x.searchsorted([*places, x[-1]])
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
        bins = canvas.bins(self.x, 1 if canvas.fine else 2)
        x, base = bins.x, bins.means(self.base)
        low, high = canvas.y(base), canvas.y(base + bins.means(self.y))
        if len(x) == 1:
            x, low, high = np.append(x, x + 3), np.repeat(low, 2), np.repeat(high, 2)
        canvas.band(x, low, high, self.colour, 1)
        canvas.line(x, high, canvas.theme.paper, 0.6)
        room = x[-1] - x[0] > 3 * width_of(self.name)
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
            for end in (low, high):
                canvas.segments(x - 3, end, x + 3, end, self.colour, 1.2)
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
        rows = slice(None) if self.lying else within(self.x, window)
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
        x = x[(x >= canvas.x.start - 1) & (x <= canvas.x.end + 1)]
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
        if bottom - top > 13 and right - left > width_of(self.text) + 4:
            canvas.text((left + right) / 2, (top + bottom) / 2, self.text, self.text_colour, 0.5)
