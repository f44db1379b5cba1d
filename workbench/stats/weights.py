"""Rewards that have weights, such as the importance weights of off-policy evaluation."""

import numpy as np
from numpy.typing import NDArray

from workbench.stats.intervals import Floats
from workbench.stats.shares import SPLIT_LEVEL
from workbench.stats.tally import Indices

_SLACK = 0.05  # how far rounded propensities may move the mean weight from 1


def weighted_mean(values: Floats, weights: Floats) -> float:
    """Return the weighted mean. The order of the values does not affect even its rounding."""
    terms = values * weights
    terms.sort()
    return float(terms.sum()) / float(weights.sum())


def weighted_variance(values: Floats, weights: Floats, mean: float) -> float:
    """Return the weighted population variance of values whose weighted mean is `mean`."""
    return float(np.square(values - mean) @ weights) / float(weights.sum())


def balanced_weights(arm: Indices, repeats: Floats | None, propensity: Floats) -> Floats:
    """Return inverse-propensity weights, scaled to add up to each arm's number of pulls."""
    weight = (1.0 if repeats is None else repeats) / propensity
    return np.asarray(weight * (np.bincount(arm, repeats) / np.bincount(arm, weight))[arm])


def worst_coverage(
    arm: Indices, repeats: Floats | None, propensity: Floats
) -> tuple[int, float] | None:
    """Return the arm whose propensities fit worst and its coverage, or None if all fit.

    The sum of 1 / propensity over an arm's rows should be near the number of all rows. The coverage
    is that sum divided by that number.
    """
    counts = np.ones(len(arm)) if repeats is None else repeats
    total = counts.sum()
    weights = 1 / propensity
    means = np.bincount(arm, counts * weights) / total
    squares = np.bincount(arm, counts * weights**2) / total
    is_off = weights_are_off(means, squares, total, len(means))
    if not is_off.any():
        return None
    worst = int((np.abs(np.log(means)) * is_off).argmax())
    return worst, float(means[worst])


def weights_are_off(
    mean: Floats, square: Floats, rows: float, comparisons: int
) -> NDArray[np.bool_]:
    """Tell whether importance weights are further from an average of 1 than chance explains.

    Args:
        mean: the mean of the weights.
        square: the mean of their squares.
        rows: how many weights there are.
        comparisons: how many such checks are made together.
    """
    from scipy.special import ndtri

    with np.errstate(all="ignore"):
        # This is the variance that weights with a mean of 1 would have, with more rows like these.
        variance = np.maximum(np.maximum(square / mean - 1, square - mean**2), 0)
    reach = -ndtri(SPLIT_LEVEL / 2 / comparisons) * np.sqrt(variance / rows)
    return np.asarray(np.abs(mean - 1) > reach + _SLACK)


def normal_points(mean: Floats, variance: Floats, count: int) -> Floats:
    """Return `count` normal quantiles for each mean, with exactly that mean and variance."""
    from scipy.special import ndtri

    points = ndtri((np.arange(count) + 0.5) / count)
    return np.asarray(mean[:, None] + np.sqrt(variance)[:, None] * points / points.std())
