"""Gaffke's upper confidence bound for a mean.

Student's interval assumes that the sample is typical. This bound adds one extra value, the largest
possible, so it also holds when rare, large values make up most of the mean.
"""

import math

from workbench.stats.runs import TAIL


def gaffke_bound(
    count: float,
    mean: float,
    squares: float,
    cubes: float,
    largest: float,
    tail: float = TAIL,
    low_enough: float = -math.inf,
) -> float:
    """Return an upper confidence bound for the mean, which fails with probability `tail`.

    The bound is a quantile of the mean of the values and `largest` under random weights. It is
    taken from a gamma distribution with the same first three moments.

    Args:
        count: how many values there are.
        mean: their mean.
        squares: the sum of their squared distances from the mean.
        cubes: the sum of their cubed distances from the mean.
        largest: the value to add.
        tail: the probability that the true mean lies above the bound.
        low_enough: if a looser bound, which needs no SciPy, is below this, it is returned.
    """
    size = count + 1
    shift = max(largest - mean, 0.0) / size  # how far the added value moves the mean
    cubes += count * size * (count - 1) * shift**3 - 3 * shift * squares
    squares += count * size * shift**2
    spread = math.sqrt(squares / (size * (size + 1)))
    if not (spread**3):
        return mean + shift
    loose = mean + shift - math.log(tail) * spread  # above the bound at the greatest skew, 2
    if loose < low_enough:
        return loose
    from scipy.special import gammainccinv, ndtri

    skew = min(2 * cubes / (size * (size + 1) * (size + 2)) / spread**3, 2)
    reach = -ndtri(tail)
    if skew > 1e-3:
        shape = 4 / skew**2
        reach = (gammainccinv(shape, tail) - shape) / math.sqrt(shape)
    return mean + shift + float(reach) * spread
