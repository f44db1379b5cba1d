"""Testing whether a test kept to its shares of the traffic, and choosing a bandit's next shares."""

import numpy as np

from workbench.stats.chi_square import chance_of_fit
from workbench.stats.intervals import Floats

SPLIT_LEVEL = 0.001  # a strict significance level, since every test is checked and most are sound
_EVENLY_SHARED = 0.1  # the traffic that is split evenly, so an arm that starts badly can recover
_FEW = 5  # the smallest expected count for which the χ² approximation is fair


def chance_of_split(counts: Floats, shares: Floats) -> float:
    """Return the p-value of a sample ratio mismatch: these `counts`, under planned `shares`."""
    return chance_of_fit(counts, shares * counts.sum(), len(counts) - 1)


def chance_of_moves(counts: Floats) -> float:
    """Return the p-value of the hypothesis that the arms' shares were constant over time.

    `counts` is indexed by period and arm. Neighbouring periods are merged until every arm's
    expected count is at least `_FEW`.
    """
    counts = counts[:, counts.any(0)]
    shares = counts.sum(0) / counts.sum()
    starts, size = [0], 0.0
    for period, total in enumerate((counts.sum(1) * shares.min()).tolist()):
        size += total
        if size >= _FEW:
            starts.append(period + 1)
            size = 0.0
    merged = np.add.reduceat(counts, starts[:-1] or [0])  # small final periods join the last group
    freedom = (len(merged) - 1) * (len(shares) - 1)
    return chance_of_fit(merged, np.outer(merged.sum(1), shares), freedom)


def chance_of_steering(counts: Floats, expected: Floats) -> float:
    """Return the p-value of the hypothesis that a visitor's group did not affect their arm.

    Both arrays are indexed by group and arm. Groups that are too small are merged into one.
    """
    is_large = counts.sum(1) >= _FEW * counts.shape[1]
    counts, expected = (
        np.vstack([one[is_large], one[~is_large].sum(0)]) for one in (counts, expected)
    )
    freedom = (int(counts.any(1).sum()) - 1) * (int(counts.any(0).sum()) - 1)
    return chance_of_fit(counts[expected > 0], expected[expected > 0], freedom)


def minimum_share(arms: int) -> float:
    """Return each arm's default minimum share of the traffic, such as 5% with two arms."""
    return _EVENLY_SHARED / arms


def next_shares(chance_best: Floats, least: float) -> Floats:
    """Return each arm's next share of traffic under Thompson sampling, at least `least`.

    `chance_best` is each arm's probability of being best. NaN, as for a new arm, gives an even
    share.
    """
    arms = len(chance_best)
    is_known = ~np.isnan(chance_best)
    chances = np.where(is_known, chance_best * is_known.sum() / arms, 1 / arms)
    return least + (1 - arms * least) * chances
