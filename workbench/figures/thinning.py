"""Reducing long series to the points that a picture has room for.

Each point is the mean of a bin of values. Drawing each bin's extremes, as is usual, would
exaggerate the noise. A value far outside the noise is a spike, and is drawn in place of the mean.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.figures.marks import Layer, Line, Mark
from workbench.figures.scale import Axis, Span, within
from workbench.kernels.layout import Floats

_SPIKE = 5.0  # standard deviations of the noise
_MOST_SPIKES = 1 / 6  # the most spikes, as a fraction of the points; more count as noise
_VISIBLE_NOISE = 0.005  # noise below this fraction of a line's range cannot be seen
_NOISE_SAMPLE = 1000
_SAMPLES_A_POINT = 6
_FEWEST_POINTS = 40  # however noisy a line is


@dataclass(frozen=True)
class Bins:
    """Groups of neighbouring values in a series. Each group (bin) is drawn as one point."""

    rows: slice
    starts: NDArray[np.intp]
    sizes: NDArray[np.intp]
    x: Floats
    widest: float  # in units of x
    samples: int  # how many values `sample` takes from each bin

    def means(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self.starts) / self.sizes)

    def sample(self, values: Floats) -> Floats:
        """Return evenly spaced values from each bin, in an array of shape (samples, bins).

        This suits only a series without spikes, since a sample would miss them.
        """
        return values[self.rows][self._sampled_rows]

    @functools.cached_property
    def _sampled_rows(self) -> NDArray[np.intp]:
        halves = 2 * self.samples
        return self.starts + np.arange(1, halves, 2)[:, None] * self.sizes // halves


@dataclass(frozen=True)
class Thinned:
    """A figure's marks after long lines have been reduced to fewer points for drawing."""

    marks: list[Mark]
    note: str  # for the x label, if averaging has changed what is seen


def thinned(marks: Sequence[Mark], axis: Axis, span: Span, points: int) -> Thinned:
    """Smooth the lines among the marks, and reduce each to about `points` within `span`."""
    known: dict[int, Bins | None] = {}  # the series of a figure mostly share their x
    shown: list[Mark] = []
    widest = 0.0
    least = max((mark.least_averaged for mark in marks if isinstance(mark, Line)), default=1)
    # with fewer points, each gets more samples at the same cost
    samples = _SAMPLES_A_POINT * points
    if least > 1 and not axis.log:
        points = min(points, max(int((span[1] - span[0]) / least), _FEWEST_POINTS))
    for mark in marks:
        if not isinstance(mark, Line | Layer):
            shown.append(mark)
            continue
        if id(mark.x) not in known:
            known[id(mark.x)] = _bins(mark.x, axis, span, points, samples // points)
        bins = known[id(mark.x)]
        if isinstance(mark, Line) and mark.smoothing > 1:
            mark = _smoothed(mark)
        if bins is None:
            shown.append(mark)
        elif isinstance(mark, Layer):
            y, base = (bins.means(values[bins.rows]) for values in (mark.y, mark.base))
            shown.append(replace(mark, x=bins.x, y=y, base=base))
        elif mark.cumulative:
            rows = bins.rows.start + np.append(bins.starts, bins.sizes.sum() - 1)
            error = None if mark.error is None else mark.error[rows]
            shown.append(replace(mark, x=mark.x[rows], y=mark.y[rows], error=error))
        else:
            line, was_noisy = _thinned_line(mark, bins)
            shown.append(line)
            if was_noisy:
                widest = max(widest, bins.widest)
    return Thinned(shown, _note(axis, widest))


def _note(axis: Axis, widest: float) -> str:
    if not widest:
        return ""
    if not axis.whole:
        return "averaged"
    return f"means of {'up to ' if axis.log else ''}{widest:,.0f}"


def _bins(x: Floats, axis: Axis, span: Span, points: int, samples: int) -> Bins | None:
    """Divide x into about `points` bins. Return None if it needs no thinning."""
    rows = within(x, span)
    seen = x[rows]
    if len(seen) <= (3 if axis.whole else 2 * points):
        return None
    if axis.log:
        edges = np.geomspace(*span, points + 1)
    else:
        width = (span[1] - span[0]) / points
        if axis.whole:
            # An integer width makes all points equally noisy. An even width keeps the line from
            # zigzagging when two arms are pulled in turn.
            width = 1 if width < 1.5 else 2 * round(width / 2)
        edges = span[0] + width * np.arange(math.ceil((span[1] - span[0]) / width) + 1)
    begins = np.zeros(len(seen) + 1, bool)
    begins[seen.searchsorted(edges)] = True
    begins[0] = begins[-1] = True
    bounds = begins.nonzero()[0]
    if len(bounds) > len(seen):
        return None
    # Merge a small bin at either end into its neighbour, or its noise would look like a jump.
    if len(bounds) > 2 and 2 * (bounds[-1] - bounds[-2]) < bounds[-2] - bounds[-3]:
        bounds = np.delete(bounds, -2)
    if len(bounds) > 2 and 2 * bounds[1] < bounds[2] - bounds[1]:
        bounds = np.delete(bounds, 1)
    starts, sizes = bounds[:-1], bounds[1:] - bounds[:-1]
    middles = (seen[starts] + seen[bounds[1:] - 1]) / 2
    middles[0], middles[-1] = seen[0], seen[-1]
    last = min(max(int(edges.searchsorted(seen[-1])), 1), len(edges) - 1)
    return Bins(rows, starts, sizes, middles, float(edges[last] - edges[last - 1]), samples)


def _error_of_mean(lasting: float, squared_errors: Floats, counts: NDArray[np.intp]) -> Floats:
    """Return an upper bound on the error of a mean of `counts` values.

    The bound is `lasting`, the error that averaging cannot remove, plus one value's error divided
    by √counts. It is never more than the error of one value.
    """
    single = np.sqrt(np.maximum(squared_errors, 0))
    return np.minimum(single, lasting + single / np.sqrt(counts))


def _smoothed(line: Line) -> Line:
    error = line.error
    if error is not None and line.lasting_error is not None:
        first, last = _windows(len(error), line.smoothing)
        squares = moving_average(error**2, line.smoothing)
        error = _error_of_mean(line.lasting_error, squares, last - first)
    y = moving_average(line.y, line.smoothing)
    return replace(line, y=y, error=error, lasting_error=None, smoothing=1)


def _thinned_error(line: Line, bins: Bins) -> Floats | None:
    if line.error is None:
        return None
    some = bins.sample(line.error)
    if line.lasting_error is None:
        return np.asarray(some.sum(axis=0) / bins.samples)
    return _error_of_mean(line.lasting_error, (some**2).sum(axis=0) / bins.samples, bins.sizes)


def _noise(values: Floats) -> float:
    """Estimate the noise's standard deviation from a sample of changes between neighbours."""
    stride = len(values) // _NOISE_SAMPLE + 1
    changes = values[1::stride] - values[:-1:stride]
    changes = changes[np.isfinite(changes)]
    return math.sqrt(changes @ changes / (2 * len(changes))) if len(changes) else 0.0


def _thinned_line(line: Line, bins: Bins) -> tuple[Line, bool]:
    """Return the line with its values averaged in bins, and whether it was visibly noisy."""
    # a contiguous copy makes the three passes below quick
    seen = np.ascontiguousarray(line.y[bins.rows], float)
    with np.errstate(invalid="ignore"):
        x, y, error = bins.x, bins.means(seen), _thinned_error(line, bins)
        noise = _noise(seen)
        highest, lowest = np.fmax.reduce(y), np.fmin.reduce(y)
        rounding = 1e-12 * max(abs(highest), abs(lowest))
        was_noisy = noise > max(_VISIBLE_NOISE * (highest - lowest), rounding)
        if line.keeps_spikes:
            y, points = _with_spikes(y, seen, noise, line.standard_error, bins)
            x = x[points]
            error = None if error is None else error[points]
    return replace(line, x=x, y=y, error=error), bool(was_noisy)


def _with_spikes(
    means: Floats, seen: Floats, noise: float, errors: Floats | None, bins: Bins
) -> tuple[Floats, slice | NDArray[np.intp]]:
    """Replace the mean of each bin that has a spike by that spike.

    Return the new y values and the bin of each. A bin with both a peak and a dip gives two values.
    """
    # A spike is measured from the neighbouring bins too, so that a steep slope is not one.
    before = np.concatenate((means[:1], means[:-1]))
    after = np.concatenate((means[1:], means[-1:]))
    highest = np.maximum.reduceat(seen, bins.starts)
    lowest = np.minimum.reduceat(seen, bins.starts)
    above = highest - np.fmax(np.fmax(before, after), means)
    below = np.fmin(np.fmin(before, after), means) - lowest
    peaks = above > _SPIKE * noise
    dips = below > _SPIKE * noise
    if not 0 < np.count_nonzero(peaks | dips) <= max(_MOST_SPIKES * len(means), 2):
        return means, slice(None)
    if errors is not None:
        peaks = _significant(peaks, above, seen, errors[bins.rows], bins)
        dips = _significant(dips, below, -seen, errors[bins.rows], bins)
    points = np.repeat(np.arange(len(means)), 1 + (peaks & dips))
    y = np.where(peaks, highest, np.where(dips, lowest, means))[points]
    for earlier, at in enumerate(np.flatnonzero(peaks & dips).tolist()):
        own = seen[bins.starts[at] :][: bins.sizes[at]]
        in_order = sorted((own.argmin(), own.argmax()))
        y[at + earlier : at + earlier + 2] = own[in_order]
    return y, points


def _significant(
    peaks: NDArray[np.bool_], heights: Floats, values: Floats, errors: Floats, bins: Bins
) -> NDArray[np.bool_]:
    """Keep only the peaks that are large compared with their own standard error.

    Rare or heavy-tailed rewards make peaks by chance, and the standard error is then large too.
    """
    kept = peaks.copy()
    for at in np.flatnonzero(peaks):
        start = bins.starts[at]
        row = start + values[start : start + bins.sizes[at]].argmax()
        kept[at] = heights[at] > _SPIKE * errors[row]
    return kept


def _windows(count: int, window: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the start and the exclusive end of each value's moving-average window."""
    at = np.arange(count)
    reach = np.minimum(at, window // 2)
    return at - reach, np.minimum(at + reach + 1, count)


def moving_average(y: Floats, window: int) -> Floats:
    """Return a centred moving average. It narrows at the start, where learning is quick."""
    first, last = _windows(len(y), window)
    known = np.isfinite(y)
    # subtracted before summing, to limit rounding error
    level = y[known.argmax()] if known.any() else 0.0
    sums = np.append(0, np.cumsum(np.where(known, y - level, 0)))
    counts = np.append(0, np.cumsum(known))
    means = level + (sums[last] - sums[first]) / np.maximum(counts[last] - counts[first], 1)
    return np.where(known, means, np.nan)
