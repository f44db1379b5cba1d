"""The power and the size of a fixed test, by the normal approximation. It takes no time."""

import math
from statistics import NormalDist

import numpy as np

from workbench.agents.stopping.boundaries import one_look
from workbench.agents.stopping.significance import FEWEST_REWARDS
from workbench.analysis.planning.brief import Brief
from workbench.declare import refuse

MOST_DAYS = 3650
_Z = np.linspace(-6, 6, 97)
_WEIGHTS = np.exp(-(_Z**2) / 2) / np.exp(-(_Z**2) / 2).sum()
_below = np.vectorize(NormalDist().cdf)


def fixed_power(brief: Brief, each: float) -> float:
    """The chance that one look at `each` visitors a variant names a best one.

    Given a best variant's measured mean, the others are independent.
    """
    values = brief.values
    errors = [sd / math.sqrt(each) for sd in brief.spreads(values)]
    boundary = one_look(brief.alpha / (brief.variants - 1))
    power = 0.0
    for best in (at for at, value in enumerate(values) if value == max(values)):
        chance = _WEIGHTS
        for other in range(brief.variants):
            if other != best:
                lead = values[best] - values[other] + errors[best] * _Z
                if 0 in (best, other):
                    lead -= boundary * math.hypot(errors[best], errors[other])
                chance = chance * _below(lead / errors[other])
        power += float(chance.sum())
    return power


def visitors_each(brief: Brief) -> int:
    """That each variant needs in a fixed test. A test that would outlast any use is refused."""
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
    """Whole days of traffic, without the wait for late conversions."""
    return math.ceil(each * brief.variants / brief.per_day)
