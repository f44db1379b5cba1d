"""Testing whether a log's segments prefer different arms."""

from dataclasses import dataclass

import numpy as np

from workbench.stats.chi_square import chance_above
from workbench.stats.intervals import Floats
from workbench.stats.tally import Tally

FEWEST_ROWS = 10  # rows that an arm needs in a segment to be compared there


@dataclass(frozen=True)
class SegmentGaps:
    """Each arm's lift over a reference arm, by segment and arm. NaN means too few rows."""

    lift: Floats  # over the reference arm
    error: Floats
    z: Floats  # this lift minus the lift in all other segments, in standard errors

    @property
    def comparisons(self) -> int:
        """The number of comparisons. Two segments are compared with each other only once."""
        counts = np.count_nonzero(~np.isnan(self.z), axis=0)
        return int(np.where(counts == 2, 1, counts).sum())


def segment_gaps(cells: Tally, reference: int) -> SegmentGaps:
    """Compare each segment's lifts with those elsewhere. `cells` is by segment and arm."""
    of_mean = _variances(cells) / np.maximum(cells.count, 1)
    has_enough = cells.count >= FEWEST_ROWS
    is_compared = has_enough & has_enough[:, [reference]]
    is_compared[:, reference] = False
    lift = np.where(is_compared, cells.mean - cells.mean[:, [reference]], 0.0)
    variance = of_mean + of_mean[:, [reference]]
    pulls = np.maximum(cells.count, 1)
    weight = is_compared / (1 / pulls + 1 / pulls[:, [reference]])
    others = weight.sum(0) - weight
    with np.errstate(all="ignore"):
        elsewhere = ((weight * lift).sum(0) - weight * lift) / others
        its_variance = ((weight**2 * variance).sum(0) - weight**2 * variance) / others**2
        gap = lift - elsewhere
        is_rounding = np.abs(gap) <= 1e-12 * np.abs(cells.mean).max()
        z = np.where(is_rounding, 0.0, gap / np.sqrt(variance + np.maximum(its_variance, 0)))
    has_rival = is_compared & (is_compared.sum(0) > 1)
    return SegmentGaps(
        np.where(is_compared, lift, np.nan),
        np.where(is_compared, np.sqrt(variance), np.nan),
        np.where(has_rival, z, np.nan),
    )


def _variances(cells: Tally) -> Floats:
    """Return the variance by segment and arm, raised to what similar data suggests.

    The floor comes from the whole segment and the whole arm. Without it, a small group that missed
    the rare clicks would show too little variance.
    """
    freedom = np.maximum(cells.count - 1, 0)
    overall = cells.squares.sum() / max(freedom.sum(), 1)
    if not overall:
        return cells.variance
    of_segment = (cells.squares.sum(1) + FEWEST_ROWS * overall) / (freedom.sum(1) + FEWEST_ROWS)
    of_arm = (cells.squares.sum(0) + FEWEST_ROWS * overall) / (freedom.sum(0) + FEWEST_ROWS)
    return np.asarray(np.maximum(cells.variance, np.outer(of_segment, of_arm) / overall))


def chance_if_alike(cells: Tally, reference: int) -> float:
    """Return the p-value of "every segment has the same lifts over the `reference` arm"."""
    from scipy.special import ndtr

    gaps = segment_gaps(cells, reference)
    if not gaps.comparisons:
        return 1.0
    one_stands_out = 2 * ndtr(-np.nanmax(np.abs(gaps.z))) * gaps.comparisons
    segments = np.count_nonzero(~np.isnan(gaps.z), axis=0)
    many_differ = chance_above(np.nansum(gaps.z**2, axis=0), segments)[segments > 2]
    return float(min(one_stands_out, many_differ.min(initial=1) * max(len(many_differ), 1)))
