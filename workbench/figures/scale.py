"""An axis: what it shows, how values map to pixels, and where its ticks go."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.base.numerals import formatted, numeral, percent, tick_label
from workbench.kernels.layout import Floats

Span = tuple[float, float]
_FAR = 20_000.0  # pixels; Qt is very slow to draw lines that end much further out


@dataclass(frozen=True)
class Axis:
    """What one axis of a figure shows, and how."""

    label: str = ""
    span: Span | None = None  # by default, that of the marks
    include: tuple[float, ...] = ()  # values that the default span must hold
    log: bool = False
    percent: bool = False
    whole: bool = False  # whether its values are whole numbers
    # tick labels by value, in place of numbers; empty for no ticks
    names: Mapping[float, str] | None = None
    grid: bool = True  # whether a y axis has lines across the plot, or an x axis tick marks

    def text(self, value: float) -> str:
        """Format a value on this axis for the hover text."""
        return formatted(value, ".1%") if self.percent and math.isfinite(value) else numeral(value)


@dataclass(frozen=True)
class Scale:
    """The mapping from an axis's values to pixels. Call it with an array of values."""

    low: float
    high: float
    log: bool
    start: float  # the pixel of `low`
    end: float

    def straightened(self, values: Any) -> Any:
        """Return log10 of the values if the axis is logarithmic, or else the values unchanged."""
        return np.log10(np.where(np.greater(values, 0), values, np.nan)) if self.log else values

    def __call__(self, values: Any) -> Floats:
        low, high = (
            (math.log10(self.low), math.log10(self.high)) if self.log else (self.low, self.high)
        )
        pixels: Floats = np.subtract(self.straightened(values), low) * (
            (self.end - self.start) / (high - low)
        )
        return np.minimum(np.maximum(pixels + self.start, -_FAR), _FAR)

    def pixel(self, value: float) -> float:
        """Return the pixel of a single value. This is quicker than the version for arrays.

        The result is NaN for a value that a logarithmic axis cannot show.
        """
        if self.log:
            share = math.log(value / self.low, self.high / self.low) if value > 0 else math.nan
        else:
            share = (value - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def value(self, pixel: Any) -> Any:
        """Return the value at a pixel."""
        share = (pixel - self.start) / (self.end - self.start)
        if self.log:
            return self.low * (self.high / self.low) ** share
        return self.low + share * (self.high - self.low)


def within(x: Floats, window: Span | None) -> slice:
    """Return the slice of the sorted `x` that lies in `window`, plus one value on each side.

    The extra values let a line run to the edges of the plot. A `window` of None selects all of `x`.
    """
    first, last = x.searchsorted(window).tolist() if window else (0, len(x))
    return slice(max(first - 1, 0), min(last + 1, len(x)))


def padded(span: Span | None, log: bool, share: float) -> Span:
    """Return the range widened at each end by the fraction `share` of its length.

    The result always has some length, even if `span` is None or a single value.
    """
    low, high = span or ((1.0, 10.0) if log else (0.0, 1.0))
    if log:
        margin = (high / low) ** share if high > low else 2.0
        return low / margin, high * margin
    if high - low <= 1e-12 * abs(high):
        margin = min(abs(high), 1.0) / 2 + 1e-9 * abs(high) if high else 0.5
        return low - margin, high + margin
    margin = (high - low) * share
    return (low - margin if low else 0.0), high + margin  # an axis that starts at 0 stays there


def covering(axis: Axis, values: Sequence[Any]) -> Span:
    """Return the axis's fixed range, or else a padded range that holds these arrays of values."""
    if axis.span:
        return axis.span
    seen = np.concatenate([axis.include, *values])
    seen = seen[np.isfinite(seen) & (seen > (0 if axis.log else -math.inf))]
    span = (float(seen.min()), float(seen.max())) if len(seen) else None
    return padded(span, axis.log, 0.05)


def ticks(axis: Axis, span: Span, most: int) -> dict[float, str]:
    """Return the ticks' values and labels: up to about `most`, and three or more if possible."""
    found = _ticks(axis, span, most)
    if len(found) < 3 and axis.names is None:
        return _ticks(axis, span, max(most, 2) + 2)
    return found


def _ticks(axis: Axis, span: Span, most: int) -> dict[float, str]:
    low, high = span
    if axis.names is not None:
        return {at: name for at, name in axis.names.items() if low <= at <= high}
    if axis.log and high / low > 8:
        return _log_ticks(low, high, most, axis.percent)
    rough = max((high - low) / max(most, 2), 1.0 if axis.whole else 0.0)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 2.5, 5, 10) if _fits(size, power, rough, axis))
    # An axis of steps starts at 1, so it gets a tick at 1 in place of 0.
    first = [1.0] if axis.whole and 0 < low <= 1 and step > 2 else []
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {at: _label(at, step, axis.percent) for at in (*first, *(n * step for n in counts))}


def _fits(size: float, power: float, rough: float, axis: Axis) -> bool:
    return size * power >= rough and (size != 2.5 or power >= 10 or axis.percent)


def _log_ticks(low: float, high: float, most: int, is_share: bool) -> dict[float, str]:
    decades = math.log10(high / low)
    sizes = next((one for one in ((1, 2, 5), (1, 3)) if len(one) * decades <= most), (1,))
    stride = max(1, math.ceil(decades / max(most, 2)))
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = (size * 10.0**power for power in powers if power % stride == 0 for size in sizes)
    return {at: _label(at, at, is_share) for at in values if low <= at <= high}


@functools.lru_cache(maxsize=1024)  # a live plot asks for the same labels in every frame
def _label(value: float, step: float, is_share: bool) -> str:
    return percent(value) if is_share else tick_label(value, step)
