"""Tests of the hypothesis that all arms have the same mean."""

import numpy as np

from workbench.stats.chi_square import chance_above, pearson
from workbench.stats.intervals import Floats
from workbench.stats.tally import Indices, Tally

_FEW_EXPECTED = 10  # with a smaller expected count, the χ² approximation is poor
_SHUFFLES = 1999
_MOST_DRAWS = 2_000_000  # shuffles × arms, which keeps a test of many arms quick


def chance_if_equal(arms: Tally, values: tuple[float, float] | None) -> float:
    """Return the p-value of the hypothesis that all arms have the same mean.

    `values` is (low, high) if the rewards have only two values, such as (0, 1), and else None.
    """
    if not values:
        return _chance_of_means(arms, free_share=1.0)
    low, high = values
    hits = np.rint(arms.count * (arms.mean - low) / (high - low))
    return _chance_of_counts(arms.count, np.minimum(hits, arms.count))


def chance_if_equal_in_rows(table: Floats) -> float:
    """Return the p-value of equal arm means, for a `table` indexed by arm and row.

    Each row's mean is subtracted first, so that an effect on all arms, such as a good day, does not
    count as noise.
    """
    arms, rows = table.shape
    centred = table - table.mean(0)
    tally = Tally(np.full(arms, float(rows)), centred.mean(1), rows * centred.var(1))
    return _chance_of_means(tally, free_share=1 - 1 / arms)


def _chance_of_counts(pulls: Floats, hits: Floats) -> float:
    """Return the p-value of Pearson's χ² test, or of a permutation test where hits are few."""
    if hits.sum() > pulls.sum() / 2:
        hits = pulls - hits
    rate = hits.sum() / pulls.sum()
    if rate <= 0:
        return 1.0
    expected = pulls * rate

    def statistic(counts: Floats | Indices) -> Floats:
        return np.asarray(pearson(counts, expected) / (1 - rate))  # the divisor adds the misses

    if expected.min() >= _FEW_EXPECTED:
        return float(chance_above(statistic(hits), len(pulls) - 1))
    generator = np.random.default_rng(0)
    shuffles = min(_SHUFFLES, _MOST_DRAWS // len(pulls))
    if pulls.sum() < 10**9:  # NumPy's limit
        sizes = np.ceil(pulls).astype(np.int64)
        dealt = generator.multivariate_hypergeometric(sizes, int(hits.sum()), shuffles)
    else:
        dealt = generator.multinomial(int(hits.sum()), pulls / pulls.sum(), shuffles)
    as_large = np.count_nonzero(statistic(dealt) >= statistic(hits) * (1 - 1e-9))
    return float(as_large + 1) / (shuffles + 1)


def _chance_of_means(pooled: Tally, free_share: float) -> float:
    """Return the larger p-value of two analyses of variance.

    Fisher's test is unreliable when a small arm has the largest variance. Brown and Forsythe's,
    here with Mehrotra's degrees of freedom, is unreliable when a small arm has missed the rare
    large rewards. `free_share` is the fraction of the variance and of the degrees of freedom that
    remains after centring the rows.
    """
    from scipy.special import fdtrc

    pulls = pooled.count
    arms = len(pulls)
    share = pulls / pulls.sum()
    between = (pulls * (pooled.mean - share @ pooled.mean) ** 2).sum() * free_share
    if np.ptp(pooled.mean) <= 1e-13 * np.abs(pooled.mean).max():
        return 1.0
    if not pooled.squares.any():
        return 0.0
    freedom = max(pulls.sum() - arms, 1)
    common = pooled.squares.sum() / freedom
    fisher = fdtrc(arms - 1, freedom * free_share, between / (arms - 1) / common)
    variance = np.where(pulls > 1, pooled.variance / common, 1.0)
    terms = (1 - share) * variance
    above = terms.sum() ** 2 / (((1 - 2 * share) * variance**2).sum() + (share @ variance) ** 2)
    below = terms.sum() ** 2 / (terms**2 / np.maximum(pulls - 1, 1)).sum()
    return float(max(fisher, fdtrc(above, below * free_share, between / common / terms.sum())))
