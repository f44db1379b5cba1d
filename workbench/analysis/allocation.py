"""How Thompson sampling with a minimum share splits the traffic, and the chances behind it."""

from collections.abc import Callable

import numpy as np

from workbench.kernels.layout import Floats

EVENLY_SHARED = 0.1  # of the traffic, so that a variant which starts badly can still recover
_TAIL = 1e-7
_NODES = 8000  # over all arms


def minimum_share(arms: int) -> float:
    """The least share of the traffic that each of so many variants keeps: 5% each of two."""
    return EVENLY_SHARED / arms


def thompson_shares(chance_best: Floats) -> Floats:
    """Each variant's share of the traffic, given its chance of being best."""
    return minimum_share(len(chance_best)) + (1 - EVENLY_SHARED) * chance_best


def chance_best_rate(hits: Floats, trials: Floats) -> Floats:
    """Each arm's chance of having the highest rate, from a uniform prior."""
    from scipy.special import betainc, betaincinv

    return _chance_largest(betainc, betaincinv, 1 + hits, 1 + trials - hits)


def chance_best_mean(mean: Floats, error: Floats) -> Floats:
    """Each arm's chance of having the highest mean, if each is normal with this standard error."""
    from scipy.special import ndtr, ndtri

    return _chance_largest(
        lambda centre, spread, x: ndtr((x - centre) / spread),
        lambda centre, spread, share: centre + spread * ndtri(share),
        mean - mean.max(),
        error,
    )


def _chance_largest(
    below: Callable[..., Floats], quantile: Callable[..., Floats], first: Floats, second: Floats
) -> Floats:
    """By integration, for independent distributions with two parameters each."""
    from scipy.special import ndtr, ndtri

    floor = quantile(first, second, _TAIL).max()
    tops = quantile(first, second, 1 - _TAIL)
    contending = tops >= floor
    first = first[contending, None]
    second = second[contending, None]
    if len(first) <= 100:  # nodes of each arm's own, since one may be far narrower than the rest
        levels = ndtr(np.linspace(ndtri(_TAIL), -ndtri(_TAIL), _NODES // len(first)))
        nodes = np.unique(quantile(first, second, levels).clip(floor))
    else:
        nodes = np.linspace(floor, tops.max(), 300)
    shares = below(first, second, nodes).clip(1e-300)
    # Between two nodes, the largest value belongs to each arm as that arm's logarithm grows.
    growth = np.diff(np.log(shares)).clip(0)
    mass = np.diff(shares.prod(0))
    found = growth @ (mass / growth.sum(0).clip(1e-300))
    chances = np.zeros(len(contending))
    chances[contending] = found / found.sum()
    return chances
