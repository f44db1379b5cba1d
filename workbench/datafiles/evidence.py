"""What a file can support: whether its means may be taken for the truth."""

from collections.abc import Sequence

import numpy as np

from workbench.datafiles.tally import Indices, Tally, lifts_within, parts_in_order, tally
from workbench.declare.errors import quoted
from workbench.kernels.layout import Floats
from workbench.numerals import numeral

LEVEL = 0.05
NOISE = "The file cannot tell its arms apart: chance alone often gives gaps this large."
_FEW_EXPECTED = 10  # below so many, the χ² distribution is a poor guide to a count
_SHUFFLES = 1999
_HARMLESS_BIAS = 0.25  # of a gap between two means
_FAR_OUT = 6  # standard deviations of the arm's other rewards


def doubt(
    labels: Sequence[str], arm: Indices, reward: Floats, weight: Floats | None, row: Indices
) -> str:
    """Why the arms' means cannot be taken for the truth, as a sentence; empty if they can.

    Args:
        labels: the arms' names.
        arm: for each reward in the file's order, its arm as an index into `labels`.
        reward: the rewards, all finite.
        weight: how many equal pulls each reward stands for; None for one each.
        row: each reward's row, as a spreadsheet numbers it. Rewards may share a row.
    """
    arms = len(labels)
    if arms < 2:
        return ""
    periods = tally(arms, arm, reward, weight, parts_in_order(arms, arm, reward, weight, row))
    pooled = periods.pooled()
    if (pooled.pulls <= 1).all() and not np.isin(reward, (0, 1)).all():
        return ""  # a list of means
    if found := lone_reward(labels, pooled, arm, reward, weight, row) or _moved(labels, periods):
        return found
    return NOISE if is_noise(pooled, arm, reward, weight, row) else ""


def is_noise(
    pooled: Tally,
    arm: Indices,
    reward: Floats,
    weight: Floats | None,
    row: Indices,
    level: float = LEVEL,
) -> bool:
    """Whether a test of equal means passes. `pooled` is the tally of the other arrays."""
    return _chance_of_gaps(pooled, arm, reward, weight, row) > level


def is_tally_noise(pooled: Tally, values: tuple[float, float] | None, level: float = LEVEL) -> bool:
    """As `is_noise`, from a tally alone. `values` are from `two_values`."""
    return _chance_of_tally(pooled, values) > level


def two_values(reward: Floats) -> tuple[float, float] | None:
    """The lower and the higher reward, if there are just two."""
    low = float(reward.min())
    high = float(reward.max())
    if low < high and ((reward == low) | (reward == high)).all():
        return low, high
    return None


def lone_reward(
    labels: Sequence[str],
    pooled: Tally,
    arm: Indices,
    reward: Floats,
    weight: Floats | None,
    row: Indices,
) -> str:
    """Names a reward far from all others that makes most of the leader's lead, if there is one.

    `pooled` is the tally of the other arguments, which are `doubt`'s.
    """
    if two_values(reward) == (0, 1):
        return ""
    leader = int(pooled.mean.argmax())
    highest = reward.max(where=arm == leader, initial=-np.inf)
    for at in (((reward == highest) & (arm == leader)).argmax(), reward.argmin()):
        its = int(arm[at])
        pulls = pooled.pulls[its]
        if pulls < 5 or (weight is not None and weight[at] != 1):
            continue
        distance = reward[at] - pooled.mean[its]
        own_square = distance**2 * pulls / (pulls - 1)
        other_squares = pooled.squares[its] - own_square
        if own_square <= other_squares * max(1, _FAR_OUT**2 / (pulls - 2)):
            continue
        without = pooled.mean.copy()
        without[its] -= distance / (pulls - 1)
        if _lead(without, leader) < _lead(pooled.mean, leader) / 2:
            return (
                f"One reward, {numeral(float(reward[at]))} in row {int(row[at]):,}, makes most of "
                f"the gap by which {quoted(labels[leader])} leads; check that row."
            )
    return ""


def _lead(means: Floats, arm: int) -> float:
    return float(means[arm] - np.delete(means, arm).max())


def shares_moved(periods: Tally, level: float = LEVEL) -> bool:
    """Whether the split of the traffic differs between periods, by Pearson's χ²."""
    from scipy.special import chdtrc

    pulls = periods.pulls[periods.pulls.any(1)][:, periods.pulls.any(0)]
    freedom = (pulls.shape[0] - 1) * (pulls.shape[1] - 1)
    expected = np.outer(pulls.sum(1), pulls.sum(0)) / pulls.sum()
    return bool(freedom and chdtrc(freedom, ((pulls - expected) ** 2 / expected).sum()) <= level)


def rates_moved(periods: Tally) -> bool:
    """Whether the arms paid more in some periods than in others: Mantel's test, arm by arm."""
    from scipy.special import chdtrc

    pooled = periods.pooled()
    excess = (periods.pulls * (periods.mean - pooled.mean)).sum(1)
    weighed = periods.pulls * pooled.variance
    covariance = np.diag(weighed.sum(1)) - weighed @ (periods.pulls / pooled.pulls).T
    spreads, directions = np.linalg.eigh(covariance)
    free = spreads > 1e-9 * weighed.sum()
    statistic = ((excess @ directions[:, free]) ** 2 / spreads[free]).sum()
    return bool(free.any() and chdtrc(free.sum(), statistic) <= LEVEL)


def _moved(labels: Sequence[str], periods: Tally) -> str:
    if not (shares_moved(periods) and rates_moved(periods)):
        return ""
    means = periods.pooled().mean
    leader = int(means.argmax())
    overall = means - means[leader]
    within = lifts_within(periods, leader)
    true_leader = int(np.nanargmax(within))
    opening = "Traffic and rates moved together, so the file's means mislead"
    if within[true_leader] > 0:
        return (
            f"{opening}: {quoted(labels[leader])} is ahead overall, but "
            f"{quoted(labels[true_leader])} leads within the parts of the file."
        )
    if (np.abs(within - overall) <= _HARMLESS_BIAS * np.abs(overall)).all():
        return ""
    return f"{opening}: the gaps between its arms are not those within the parts of the file."


def _chance_of_gaps(
    pooled: Tally, arm: Indices, reward: Floats, weight: Floats | None, row: Indices
) -> float:
    """The p-value of "all arms have one mean"."""
    arms = len(pooled.pulls)
    values = two_values(reward)
    if not values and weight is None and len(row) > arms and _is_full_table(arms, row):
        # What a row's rewards have in common, such as a good day, is no noise between its arms.
        rows = reward.reshape(-1, arms)
        centred = (rows - rows.mean(1, keepdims=True)).ravel()
        paired = tally(arms, arm, centred, None, np.zeros(len(arm), np.int8)).pooled()
        return _chance_of_means(paired, free_share=1 - 1 / arms)
    return _chance_of_tally(pooled, values)


def _chance_of_tally(pooled: Tally, values: tuple[float, float] | None) -> float:
    if not values:
        return _chance_of_means(pooled)
    low, high = values
    hits = np.rint(pooled.pulls * (pooled.mean - low) / (high - low))
    return _chance_of_counts(pooled.pulls, np.minimum(hits, pooled.pulls))


def _is_full_table(arms: int, row: Indices) -> bool:
    return len(row) % arms == 0 and bool((row[::arms] == row[arms - 1 :: arms]).all())


def _chance_of_counts(pulls: Floats, hits: Floats) -> float:
    """Pearson's χ². Where hits are few, it is judged against the same hits dealt out at random."""
    from scipy.special import chdtrc

    if hits.sum() > pulls.sum() / 2:
        hits = pulls - hits
    rate = hits.sum() / pulls.sum()
    if rate <= 0:
        return 1.0
    expected = pulls * rate

    def statistic(counts: Floats | Indices) -> Floats:
        return np.asarray(((counts - expected) ** 2 / expected).sum(-1) / (1 - rate))

    if expected.min() >= _FEW_EXPECTED:
        return float(chdtrc(len(pulls) - 1, statistic(hits)))
    luck = np.random.default_rng(0)
    shuffles = min(_SHUFFLES, 2_000_000 // len(pulls))
    if pulls.sum() < 10**9:  # NumPy's limit
        sizes = np.ceil(pulls).astype(np.int64)
        dealt = luck.multivariate_hypergeometric(sizes, int(hits.sum()), shuffles)
    else:
        dealt = luck.multinomial(int(hits.sum()), pulls / pulls.sum(), shuffles)
    as_large = np.count_nonzero(statistic(dealt) >= statistic(hits) * (1 - 1e-9))
    return float(as_large + 1) / (shuffles + 1)


def _chance_of_means(pooled: Tally, free_share: float = 1.0) -> float:
    """The larger p-value of two analyses of variance.

    Fisher's errs when a small arm varies most. Brown and Forsythe's, here with Mehrotra's degrees
    of freedom, errs when a small arm has missed the rare large rewards. `free_share` is the part
    of the variance and of the degrees of freedom that centring the rows has left.
    """
    from scipy.special import fdtrc

    pulls = pooled.pulls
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
