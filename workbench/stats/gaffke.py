"""Gaffke's upper confidence bound for a mean.

Student's interval trusts a sample to show every kind of value. This bound adds one value that is
as large as any could be, so it also holds when rare, large values make most of the mean.
"""

import math

from workbench.stats.runs import TAIL


def gaffke_bound(
    count: float, mean: float, squares: float, cubes: float, largest: float, tail: float = TAIL
) -> float:
    """Return a number that the true mean is below, except with a chance of `tail`.

    The bound is a quantile of the mean of the values and `largest` under random weights. It is
    taken from a gamma distribution with the same first three moments.

    Args:
        count: how many values there are.
        mean: their mean.
        squares: the sum of their squared distances from the mean.
        cubes: the sum of their cubed distances from the mean.
        largest: the value to add.
        tail: the chance that the true mean lies above the bound.
    """
    from scipy.special import gammainccinv, ndtri

    size = count + 1
    shift = max(largest - mean, 0.0) / size  # of the mean, by the added value
    cubes += count * size * (count - 1) * shift**3 - 3 * shift * squares
    squares += count * size * shift**2
    spread = math.sqrt(squares / (size * (size + 1)))
    if not (spread**3):
        return mean + shift
    skew = min(2 * cubes / (size * (size + 1) * (size + 2)) / spread**3, 2)
    reach = -ndtri(tail)
    if skew > 1e-3:
        shape = 4 / skew**2
        reach = (gammainccinv(shape, tail) - shape) / math.sqrt(shape)
    return mean + shift + float(reach) * spread
