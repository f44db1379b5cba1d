"""The things that a figure is made of. Each is plain data, held in full."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from workbench.kernels.layout import Floats
from workbench.plots.scale import Span, within

CIRCLE, SQUARE, TRIANGLE, DIAMOND = range(4)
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

    def edges(self, y: Floats, error: Floats) -> tuple[Floats, Floats]:
        margin = self.factor * error
        return np.maximum(y - margin, self.limits[0]), np.minimum(y + margin, self.limits[1])

    @functools.cached_property
    def shown(self) -> Floats:
        return _moving_average(self.y, self.smoothing) if self.smoothing > 1 else self.y

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        """Of a long line only a sample, and its start, where it changes fastest."""
        rows = within(self.x, window)
        x, y = self.x[rows], self.shown[rows]
        some = np.r_[: min(len(y), 100), len(y) - 1 : 99 : -(len(y) // 1500 + 1)]
        edges = (y[some],) if self.error is None else self.edges(y[some], self.error[rows][some])
        return x[:: max(len(x) - 1, 1)], np.concatenate(edges)

    def columns(self) -> Columns:
        edges = () if self.error is None else self.edges(self.y, self.error)
        return dict(zip(("x", "y", "low", "high"), (self.x, self.y, *edges), strict=False))


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer(Mark):
    """One part of a stack: it lies on `base` and is y thick."""

    x: Floats
    y: Floats
    base: Floats

    def columns(self) -> Columns:
        return {"x": self.x, "y": self.y}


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """From low to high at whole x. They are `widest` pixels wide where there is room."""

    x: Floats
    low: Floats
    high: Floats
    widest: float = 40
    from_zero: bool = False  # `high` is then the value itself
    lying: bool = False  # x runs up and the bars across

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        rows = slice(None) if self.lying else within(self.x, window)
        reach = self.x[rows], np.append(self.low[rows], self.high[rows])
        return reach[::-1] if self.lying else reach

    def columns(self) -> Columns:
        if self.from_zero:
            return {"x": self.x, "y": self.high}
        return {"x": self.x, "low": self.low, "high": self.high}


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules(Mark):
    """Upright lines across the whole plot, each with an optional word along it."""

    x: Sequence[float] | Floats
    word: str = ""
    dashed: bool = True
    width: float = 1.0
    column: bool = False  # one unit of x wide


@dataclass(frozen=True, eq=False, kw_only=True)
class Tile(Mark):
    """One cell of a heat map, a unit square."""

    x: float
    y: float
    text: str
    text_colour: str
    target: Any
