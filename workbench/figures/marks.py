"""The marks that a figure is made of, such as lines and bars. Each holds all its data."""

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
HAIRLINE = 0.0  # as the width of a solid line: the thinnest there is, with no marker
Columns = dict[str, Any]  # any of x, y, low and high


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """The base class of everything that is drawn between a figure's axes."""

    colour: str
    name: str = ""  # only a mark with a name is included in exported data
    keyed: bool = True  # whether a mark with a name is in the legend too
    key_width: ClassVar[int] = 10  # the width of its legend symbol, in pixels

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        """Return the x and the y values that the axes should cover, if x is zoomed to `window`."""
        return (), ()

    def columns(self) -> Columns:
        """Return the mark's data for a CSV file."""
        return {}


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    """A curve with increasing x. Its error band is y ± `factor` × `error`, clipped to `limits`."""

    x: Floats
    y: Floats
    error: Floats | None = None
    factor: float = 1.0
    limits: Span = (-math.inf, math.inf)
    trials: int = 0  # if y is a proportion of this many trials, the band is Wilson's interval
    width: float = 1.6
    dashed: bool = False
    shape: int | None = None  # its marker, which identifies the line without colour
    smoothing: int = 1  # the number of values in a moving average
    end_label: str = ""  # a short name at its end, for a line that is not in the legend
    cumulative: bool = False  # a running total has no noise to average and no spikes to keep
    keeps_spikes: bool = True  # whether extreme values are kept when the line is averaged
    standard_error: Floats | None = None  # of each value; a spike must be larger than this too
    # the part of `error` that averaging over steps cannot remove, at most
    lasting_error: float | None = None
    least_averaged: int = 1  # the fewest values to average for a point, so that the trend shows
    sets_scale: bool = True  # whether the y axis grows to hold it
    key_width: ClassVar[int] = 16

    def changed(self, **fields: Any) -> "Line":
        """Return a copy with these fields changed, many times faster than `dataclasses.replace`."""
        line = object.__new__(Line)
        vars(line).update(vars(self), **fields)
        vars(line).pop("edges", None)
        return line

    @functools.cached_property
    def edges(self) -> tuple[Floats, Floats]:
        """The lower and the upper edge of the error band."""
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
    """One part of a stacked area plot. It lies on `base`, and y is its thickness."""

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
    edge: float = 1.0  # the width of its outline
    word: str = ""  # a label above its peak, drawn if there is room

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        return self.x, 1.06 * self.y if self.word else self.y

    def columns(self) -> Columns:
        return {"x": self.x, "y": self.y}


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    """Markers, which may have error bars and a line that joins them."""

    x: Floats
    y: Floats
    shape: int = CIRCLE
    size: float = 7
    error: Floats | None = None  # to either side, or as two rows: below and above
    joined: bool = False
    targets: Sequence[Any] = ()  # the object that a click on each point selects
    key_width: ClassVar[int] = 14

    @property
    def edges(self) -> tuple[Floats, Floats]:
        """The lower and the upper ends of the error bars."""
        below, above = np.broadcast_to(0.0 if self.error is None else self.error, (2, len(self.y)))
        return self.y - below, self.y + above

    def reach(self, window: Span | None) -> tuple[Any, Any]:
        return self.x, self.y if self.error is None else np.concatenate([self.y, *self.edges])

    def columns(self) -> Columns:
        return _columns_with_edges(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """Bars from `low` to `high` at integer values of x, each at most `widest` pixels wide."""

    x: Floats
    low: Floats
    high: Floats
    widest: float = 40
    from_zero: bool = False  # whether `high` is the value to export, not the end of a range
    lying: bool = False  # whether the bars are horizontal; `x` then holds their heights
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
    """Reference lines across the whole plot, vertical by default, labelled with `word`."""

    x: Sequence[float] | Floats
    word: str = ""
    word_at_foot: bool = False  # whether a vertical line is labelled at the bottom, not the top
    dashed: bool = True
    width: float = 1.0
    column: bool = False  # whether each is an outline around one unit of x, in place of a line
    lying: bool = False  # whether the lines are horizontal; `x` then holds their heights


@dataclass(frozen=True, eq=False, kw_only=True)
class HeatTile(Mark):
    """One cell of a heat map, a unit square."""

    x: float
    y: float
    text: str
    target: Any  # the object that a click on the tile selects


def _columns_with_edges(mark: Line | Points) -> Columns:
    columns = {"x": mark.x, "y": mark.y}
    if mark.error is not None:
        columns["low"], columns["high"] = mark.edges
    return columns


def banded(marks: Sequence[Mark]) -> list[Line]:
    """Return the lines that have an error band."""
    return [mark for mark in marks if isinstance(mark, Line) and mark.error is not None]
