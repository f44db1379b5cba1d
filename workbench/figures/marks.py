"""The things that a figure is made of. Each is plain data, held in full."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from workbench.figures.scale import Span, within
from workbench.kernels.layout import Floats
from workbench.stats.intervals import share_interval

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


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    """For rising x. Its band is y ± `factor` × `error`, kept within `limits`."""

    x: Floats
    y: Floats
    error: Floats | None = None
    factor: float = 1.0
    limits: Span = (-math.inf, math.inf)
    trials: int = 0  # if y is a share of so many, its band is Wilson's interval instead
    width: float = 1.6
    dashed: bool = False
    shape: int | None = None  # its marker, which tells it apart without colour
    smoothing: int = 1
    end_label: str = ""  # for a line that is not keyed by its name
    cumulative: bool = False  # a running total has no noise to average and no spikes to keep
    keeps_spikes: bool = True  # when it is averaged to fit a picture
    standard_error: Floats | None = None  # of each value, which a spike must stand out from too
    lasting_error: float | None = None  # at most so much of `error` outlasts a step, if known
    least_averaged: int = 1  # values that a point needs, or noise would hide the line's course
    sets_scale: bool = True  # or it may leave the picture
    key_width: ClassVar[int] = 16

    @functools.cached_property
    def edges(self) -> tuple[Floats, Floats]:
        """Of its band."""
        if self.trials:
            return share_interval(self.y, self.trials)
        margin = 0.0 if self.error is None else self.factor * self.error
        low, high = self.limits
        return np.maximum(self.y - margin, low), np.minimum(self.y + margin, high)

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        rows = within(self.x, window)
        ends = self.x[:: max(len(self.x) - 1, 1)]  # the first and the last
        if not self.sets_scale:
            return ends, ()
        if self.error is None:
            return ends, self.y[rows]
        return ends, np.concatenate([self.y[rows], *(edge[rows] for edge in self.edges)])

    def columns(self) -> Columns:
        return _columns_with_edges(self)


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
    word: str = ""  # above its peak, where there is room

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        return self.x, 1.06 * self.y if self.word else self.y

    def columns(self) -> Columns:
        return {"x": self.x, "y": self.y}


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    x: Floats
    y: Floats
    shape: int = CIRCLE
    size: float = 7
    error: Floats | None = None  # to either side, or as two rows: below and above
    joined: bool = False
    targets: Sequence[Any] = ()  # what a click on each point picks
    key_width: ClassVar[int] = 14

    @property
    def edges(self) -> tuple[Floats, Floats]:
        """Of its error bars."""
        below, above = np.broadcast_to(0.0 if self.error is None else self.error, (2, len(self.y)))
        return self.y - below, self.y + above

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        return self.x, self.y if self.error is None else np.concatenate([self.y, *self.edges])

    def columns(self) -> Columns:
        return _columns_with_edges(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """From low to high at whole x. They are `widest` pixels wide where there is room."""

    x: Floats
    low: Floats
    high: Floats
    widest: float = 40
    from_zero: bool = False  # `high` is then the value itself
    lying: bool = False  # x runs up and the bars across
    words: Sequence[str] = ()  # above each bar, where there is room

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        if self.lying:
            return np.append(self.low, self.high), self.x
        rows = within(self.x, window)
        return self.x[rows], np.append(self.low[rows], self.high[rows])

    def columns(self) -> Columns:
        if self.from_zero:
            return {"x": self.x, "y": self.high}
        return {"x": self.x, "low": self.low, "high": self.high}


@dataclass(frozen=True, eq=False, kw_only=True)
class Guides(Mark):
    """Upright lines across the whole plot, each with an optional word along it."""

    x: Sequence[float] | Floats
    word: str = ""
    word_at_foot: bool = False  # whether an upright line has its word at the bottom, not the top
    dashed: bool = True
    width: float = 1.0
    column: bool = False  # whether each is an outline around one unit of x, in place of a line
    lying: bool = False  # whether the lines are horizontal; `x` then holds their heights


@dataclass(frozen=True, eq=False, kw_only=True)
class Tile(Mark):
    """One cell of a heat map, a unit square."""

    x: float
    y: float
    text: str
    target: Any


def _columns_with_edges(mark: Line | Points) -> Columns:
    columns = {"x": mark.x, "y": mark.y}
    if mark.error is not None:
        columns["low"], columns["high"] = mark.edges
    return columns


def banded(marks: Sequence[Mark]) -> list[Line]:
    return [mark for mark in marks if isinstance(mark, Line) and mark.error is not None]
