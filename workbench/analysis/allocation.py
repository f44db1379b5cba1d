"""How Thompson sampling with a minimum share splits the traffic, and the chances behind it."""

from workbench.agents.largest import chance_largest
from workbench.kernels.layout import Floats

EVENLY_SHARED = 0.1  # of the traffic, so that a variant which starts badly can still recover


def minimum_share(arms: int) -> float:
    """The least share of the traffic that each of so many variants keeps: 5% each of two."""
    return EVENLY_SHARED / arms


def thompson_shares(chance_best: Floats) -> Floats:
    """Each variant's share of the traffic, given its chance of being best."""
    return minimum_share(len(chance_best)) + (1 - EVENLY_SHARED) * chance_best


def chance_best_rate(hits: Floats, trials: Floats) -> Floats:
    """Each arm's chance of having the highest rate, from a uniform prior."""
    from scipy.special import betainc, betaincinv

    return chance_largest(betainc, betaincinv, 1 + hits, 1 + trials - hits)
