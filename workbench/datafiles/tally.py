"""A file's pulls boiled down to a count, a mean and a spread for each arm in each period."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.kernels.layout import Floats

Indices = NDArray[np.integer[Any]]
PARTS = 10
_ROWS_AT_ONCE = 500_000
_MOST_ROWS_IN_ROUNDS = 100_000  # in a longer file, a round that is cut in two is of no account


@dataclass(frozen=True)
class Tally:
    """Each array is [period, arm], or [arm] once pooled."""

    pulls: Floats
    mean: Floats  # 0 where there is no pull
    squares: Floats  # the sum of squared distances from that mean

    def pooled(self) -> "Tally":
        """All periods taken as one."""
        pulls = self.pulls.sum(0)
        # Measured from one period's mean, so that equal rewards give exactly no spread.
        origin = np.take_along_axis(self.mean, self.pulls.argmax(0)[None], 0)[0]
        mean = origin + (self.pulls * (self.mean - origin)).sum(0) / _at_least_tiny(pulls)
        between = (self.pulls * (self.mean - mean) ** 2).sum(0)
        return Tally(pulls, mean, self.squares.sum(0) + between)

    @property
    def variance(self) -> Floats:
        """Of one reward; 0 where a single pull shows none."""
        return self.squares / np.maximum(self.pulls - 1, 1)


def _at_least_tiny(pulls: Floats) -> Floats:
    return np.where(pulls > 0, pulls, 1.0)


def tally(arms: int, arm: Indices, reward: Floats, weight: Floats | None, period: Indices) -> Tally:
    """Count up the rows.

    Args:
        arms: how many arms there are.
        arm: each row's arm, from 0.
        reward: each row's reward.
        weight: how many equal pulls each row stands for; None for one each.
        period: each row's period, from 0.
    """
    shape = (int(period.max()) + 1, arms)
    size = shape[0] * arms
    total = Tally(np.zeros(size), np.zeros(size), np.zeros(size))
    for start in range(0, len(arm), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        group = period[rows].astype(np.intp) * arms + arm[rows].astype(np.intp)
        piece = _tally_groups(size, group, reward[rows], None if weight is None else weight[rows])
        total = Tally(
            np.stack([total.pulls, piece.pulls]),
            np.stack([total.mean, piece.mean]),
            np.stack([total.squares, piece.squares]),
        ).pooled()
    return Tally(
        total.pulls.reshape(shape), total.mean.reshape(shape), total.squares.reshape(shape)
    )


def _tally_groups(size: int, group: Indices, reward: Floats, weight: Floats | None) -> Tally:
    def sums(values: Floats) -> Floats:
        weighed = values if weight is None else values * weight
        return np.asarray(np.bincount(group, weighed, size), np.float64)

    pulls = np.bincount(group, weight, size).astype(np.float64)
    mean = sums(reward) / _at_least_tiny(pulls)
    mean += sums(reward - mean[group]) / _at_least_tiny(pulls)  # takes out the rounding
    return Tally(pulls, mean, sums((reward - mean[group]) ** 2))


def parts_in_order(
    arms: int, arm: Indices, reward: Floats, weight: Floats | None, row: Indices
) -> Indices:
    """Each row's tenth of the file. A file sorted by arm or by reward has no time order: one part.

    The arguments are `tally`'s, and `row` holds the rows' numbers in the file.
    """
    count = len(arm)
    by_arm = np.count_nonzero(arm[1:] != arm[:-1]) < arms
    if by_arm or (reward[1:] >= reward[:-1]).all() or (reward[1:] <= reward[:-1]).all():
        return np.zeros(count, np.int8)
    if weight is not None and count <= _MOST_ROWS_IN_ROUNDS:
        return _round_starts(arm, reward, row) * PARTS // count
    ends = -(-np.arange(PARTS + 1) * count // PARTS)
    return np.repeat(np.arange(PARTS, dtype=np.int8), np.diff(ends))


def _round_starts(arm: Indices, reward: Floats, row: Indices) -> Indices:
    """Where each row's round began. A file of counts lists each arm once a day, say.

    Cutting between the arms of one day would look like a shift of traffic.
    """
    starts = []
    start = 0
    seen: dict[int, set[float]] = {}
    last_arm = last_row = -1
    for at, (one, paid, number) in enumerate(
        zip(arm.tolist(), reward.tolist(), row.tolist(), strict=True)
    ):
        if number != last_row and one in seen and (one != last_arm or paid in seen[one]):
            start = at
            seen = {}
        seen.setdefault(one, set()).add(paid)
        starts.append(start)
        last_arm, last_row = one, number
    return np.array(starts)


def shared_weights(periods: Tally, reference: int) -> Floats:
    """[period, arm]: each period's weight when that arm meets the `reference` arm.

    A period counts by its pulls, and only if both arms are in it. An arm's weights add up to 1,
    or to 0 if the two never ran together.
    """
    present = periods.pulls > 0
    weights = (present & present[:, [reference]]) * periods.pulls.sum(1, keepdims=True)
    return np.asarray(weights / _at_least_tiny(weights.sum(0)))


def lifts_within(periods: Tally, reference: int) -> Floats:
    """Each arm's mean less the `reference` arm's, period by period; NaN if they never met."""
    weights = shared_weights(periods, reference)
    lifts = (weights * (periods.mean - periods.mean[:, [reference]])).sum(0)
    return np.where(weights.any(0), lifts, np.nan)
