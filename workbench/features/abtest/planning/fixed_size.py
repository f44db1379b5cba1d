"""The power and sample size of a fixed-length test, by the normal approximation."""

import math
from statistics import NormalDist

import numpy as np

from workbench.agents.stopping.significance import FEWEST_REWARDS
from workbench.base.declare import refuse
from workbench.features.abtest.planning.brief import Brief
from workbench.stats.boundaries import one_look
from workbench.stats.lifts import pooled_squares_of_rates, precision

MOST_DAYS = 3650
_Z = np.linspace(-6, 6, 97)
_WEIGHTS = np.exp(-(_Z**2) / 2) / np.exp(-(_Z**2) / 2).sum()
_below = np.vectorize(NormalDist().cdf)


def fixed_power(brief: Brief, each: float) -> float:
    """Return the power of a fixed-length test with `each` visitors per variant on average.

    That is the probability that the best variant beats the control. If the control is the best, it
    must beat all others; those comparisons are independent given its measured mean.
    """
    gains, best = brief.gains, brief.best
    counts = each * brief.variants * brief.shares
    variances = np.square(brief.spreads(brief.values))
    errors = np.sqrt(variances / counts)
    boundary = one_look(brief.alpha / (brief.variants - 1 if best else 1))
    chance = _WEIGHTS
    for other in [0] if best else range(1, brief.variants):
        pair = [best, other]
        gap, h = gains[best] - gains[other], precision(counts[best], counts[other])
        squares = counts[pair] @ variances[pair]
        if brief.rates:
            squares = pooled_squares_of_rates(squares, h, gap)
        error = max(math.hypot(*errors[pair]), math.sqrt(squares / counts[pair].sum() / h))
        if best:
            return NormalDist().cdf((gap - boundary * error) / math.hypot(*errors[pair]))
        chance = chance * _below((gap + errors[best] * _Z - boundary * error) / errors[other])
    return float(chance.sum())


def visitors_each(brief: Brief) -> int:
    """Return the visitors per variant, on average, that a fixed-length test needs."""
    low, high = FEWEST_REWARDS - 1, FEWEST_REWARDS
    while fixed_power(brief, high) < brief.power and high < 1e17:
        low, high = high, 8 * high
    while high - low > max(1, high // 100_000):
        middle = (low + high) // 2
        if fixed_power(brief, middle) < brief.power:
            low = middle
        else:
            high = middle
    if (days := high * brief.variants / brief.per_day) > MOST_DAYS:
        years = f"{days / 365:,.0f} years" if days < 365e6 else "millions of years"
        reason = (
            f"the test would take {years} at this traffic. It needs more visitors a day, "
            "fewer variants, or a larger difference"
        )
        raise refuse("per_day", reason)
    return high


def fixed_days(brief: Brief, each: int) -> int:
    """Return the days needed for `each` visitors per variant, not counting late conversions."""
    return math.ceil(each * brief.variants / brief.per_day)
