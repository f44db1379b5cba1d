"""Reducing long series to the points that a picture has room for.

Each point is the mean of a bin of values. Drawing each bin's extremes, as is usual, would
exaggerate the noise. A value far outside the noise is a spike, and is drawn in place of the mean.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.figures.marks import Layer, Line, Mark
from workbench.figures.scale import Axis, Span, within
from workbench.kernels.layout import Floats

Flags = NDArray[np.bool_]

_SPIKE = 5.0  # standard deviations of the noise
_MOST_SPIKES = 1 / 6  # the most spikes, as a fraction of the points; more count as noise
_VISIBLE_NOISE = 0.005  # noise below this fraction of a line's range cannot be seen
_NOISE_SAMPLE = 1000
_SAMPLES_A_POINT = 6
_FEWEST_POINTS = 40  # however noisy a line is
_VALUES_IN_A_BATCH = 100_000  # of lines that are averaged together, which then stay in the cache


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
        return np.asarray(np.add.reduceat(values, self.starts, axis=-1) / self.sizes)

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
    shown = [_smoothed(one) if isinstance(one, Line) else one for one in marks]
    least = max((mark.least_averaged for mark in marks if isinstance(mark, Line)), default=1)
    # with fewer points, each gets more samples at the same cost
    samples = _SAMPLES_A_POINT * points
    if least > 1 and not axis.log:
        points = min(points, max(int((span[1] - span[0]) / least), _FEWEST_POINTS))
    by_x: dict[int, list[Line | Layer]] = {}  # the series of a figure mostly share their x
    for mark in shown:
        if isinstance(mark, Line | Layer):
            by_x.setdefault(id(mark.x), []).append(mark)
    reduced: dict[Mark, Mark] = {}
    widest = 0.0
    for series in by_x.values():
        if bins := _bins(series[0].x, axis, span, points, samples // points):
            in_bins, was_noisy = _in_bins(series, bins)
            reduced |= in_bins
            widest = max(widest, bins.widest if was_noisy else 0.0)
    return Thinned([reduced.get(mark, mark) for mark in shown], _note(axis, widest))


def _in_bins(series: Sequence[Line | Layer], bins: Bins) -> tuple[dict[Mark, Mark], bool]:
    """Return each series reduced to these bins, and whether any was visibly noisy."""
    reduced: dict[Mark, Mark] = {}
    lines = []
    bounds = bins.rows.start + np.append(bins.starts, bins.sizes.sum() - 1)
    x_at_bounds = series[0].x[bounds]
    for mark in series:
        if isinstance(mark, Layer):
            y, base = (bins.means(values[bins.rows]) for values in (mark.y, mark.base))
            reduced[mark] = replace(mark, x=bins.x, y=y, base=base)
        elif mark.cumulative:
            error = None if mark.error is None else mark.error[bounds]
            reduced[mark] = mark.changed(x=x_at_bounds, y=mark.y[bounds], error=error)
        else:
            lines.append(mark)
    was_noisy = False
    size = max(1, _VALUES_IN_A_BATCH // (bins.rows.stop - bins.rows.start))
    for first in range(0, len(lines), size):
        batch = lines[first : first + size]
        averaged, is_noisy = _averaged(batch, bins)
        reduced |= zip(batch, averaged, strict=True)
        was_noisy |= is_noisy
    return reduced, was_noisy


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
    if line.smoothing <= 1:
        return line
    error = line.error
    if error is not None and line.lasting_error is not None:
        first, last = _windows(len(error), line.smoothing)
        squares = moving_average(error**2, line.smoothing)
        error = _error_of_mean(line.lasting_error, squares, last - first)
    y = moving_average(line.y, line.smoothing)
    return line.changed(y=y, error=error, lasting_error=None, smoothing=1)


def _thinned_error(line: Line, bins: Bins) -> Floats | None:
    if line.error is None:
        return None
    some = bins.sample(line.error)
    if line.lasting_error is None:
        return np.asarray(some.sum(axis=0) / bins.samples)
    return _error_of_mean(line.lasting_error, (some**2).sum(axis=0) / bins.samples, bins.sizes)


def _noise(values: Floats) -> Floats:
    """Estimate each row's noise, as a standard deviation, from changes between neighbours."""
    stride = values.shape[1] // _NOISE_SAMPLE + 1
    changes = values[:, 1::stride] - values[:, :-1:stride]
    known = np.isfinite(changes)
    changes[~known] = 0
    squares = np.einsum("ij,ij->i", changes, changes)
    return np.asarray(np.sqrt(squares / np.maximum(2 * known.sum(axis=1), 1)))


def _averaged(lines: Sequence[Line], bins: Bins) -> tuple[list[Line], bool]:
    """Return the lines with their values averaged in bins, and whether any was visibly noisy.

    They are the rows of one array, since a call to NumPy costs more than a line's arithmetic.
    """
    seen = np.array([line.y[bins.rows] for line in lines], float)
    with np.errstate(invalid="ignore"):
        means, noise = bins.means(seen), _noise(seen)
        highest, lowest = np.fmax.reduce(means, axis=1), np.fmin.reduce(means, axis=1)
        rounding = 1e-12 * np.maximum(abs(highest), abs(lowest))
        was_noisy = noise > np.maximum(_VISIBLE_NOISE * (highest - lowest), rounding)
        peaks = dips = np.zeros(means.shape, bool)
        y = means
        if any(line.keeps_spikes for line in lines):
            y, peaks, dips = _with_spikes(lines, means, seen, noise, bins)
        errors = [_thinned_error(line, bins) for line in lines]
    averaged = [
        line.changed(x=bins.x, y=row, error=error)
        for line, row, error in zip(lines, y, errors, strict=True)
    ]
    twice = peaks & dips
    for at in np.flatnonzero(twice.any(axis=1)):
        averaged[at] = _with_both_spikes(averaged[at], twice[at], seen[at], bins)
    return averaged, bool(was_noisy.any())


def _with_spikes(
    lines: Sequence[Line], means: Floats, seen: Floats, noise: Floats, bins: Bins
) -> tuple[Floats, Flags, Flags]:
    """Replace the mean of each bin that has a spike by that spike.

    Return the new values, which bins have a peak, and which have a dip. All are [line, bin].
    """
    # A spike is measured from the neighbouring bins too, so that a steep slope is not one.
    before = np.concatenate((means[:, :1], means[:, :-1]), axis=1)
    after = np.concatenate((means[:, 1:], means[:, -1:]), axis=1)
    highest = np.maximum.reduceat(seen, bins.starts, axis=1)
    lowest = np.minimum.reduceat(seen, bins.starts, axis=1)
    above = highest - np.fmax(np.fmax(before, after), means)
    below = np.fmin(np.fmin(before, after), means) - lowest
    peaks = above > _SPIKE * noise[:, None]
    dips = below > _SPIKE * noise[:, None]
    are_few = (peaks | dips).sum(axis=1) <= max(_MOST_SPIKES * len(bins.x), 2)
    keeps = (are_few & [line.keeps_spikes for line in lines])[:, None]
    peaks = _significant(peaks & keeps, above, np.ndarray.argmax, lines, seen, bins)
    dips = _significant(dips & keeps, below, np.ndarray.argmin, lines, seen, bins)
    return np.where(peaks, highest, np.where(dips, lowest, means)), peaks, dips


def _significant(
    spikes: Flags,
    heights: Floats,
    find: Callable[[Floats], np.intp],
    lines: Sequence[Line],
    seen: Floats,
    bins: Bins,
) -> Flags:
    """Keep only the spikes that are large compared with their standard error.

    Rare or heavy-tailed rewards make spikes by chance, and their own error is then large too. If
    all runs pay alike by chance, it is 0, so the mean error of the bin counts if that is larger.
    `find` gives the place of a spike among the values of its bin.
    """
    kept = spikes.copy()
    for line, at in np.argwhere(spikes).tolist():
        if (errors := lines[line].standard_error) is not None:
            own = slice(bins.starts[at], bins.starts[at] + bins.sizes[at])
            in_bin = errors[bins.rows][own]
            error = max(in_bin[find(seen[line, own])], in_bin.mean())
            kept[line, at] = heights[line, at] > _SPIKE * error
    return kept


def _with_both_spikes(line: Line, twice: Flags, seen: Floats, bins: Bins) -> Line:
    """Give an averaged line two points, in their order, in each bin with a peak and a dip."""
    points = np.repeat(np.arange(len(twice)), 1 + twice)
    y = line.y[points]
    for earlier, at in enumerate(np.flatnonzero(twice).tolist()):
        own = seen[bins.starts[at] :][: bins.sizes[at]]
        in_order = sorted((own.argmin(), own.argmax()))
        y[at + earlier : at + earlier + 2] = own[in_order]
    error = None if line.error is None else line.error[points]
    return line.changed(x=line.x[points], y=y, error=error)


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
