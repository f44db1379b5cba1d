"""Each of some independent random numbers' chance to be the largest."""

from collections.abc import Callable

import numpy as np

from workbench.kernels.layout import Floats

_TAIL = 1e-7
_POINTS = 8000  # of the integration, over all arms


def chance_largest_normal(centres: Floats, spreads: Floats, points: int = _POINTS) -> Floats:
    """A spread may be 0."""
    from scipy.special import ndtr, ndtri

    centres = centres - centres.max()
    return chance_largest(
        lambda centre, spread, x: ndtr((x - centre) / spread),
        lambda centre, spread, share: centre + spread * ndtri(share),
        centres,
        np.maximum(spreads, 1e-12 * abs(centres) + 1e-100),
        points,
    )


def chance_largest(
    below: Callable[..., Floats],
    quantile: Callable[..., Floats],
    first: Floats,
    second: Floats,
    points: int = _POINTS,
) -> Floats:
    """By integration, for independent distributions with two parameters each."""
    from scipy.special import ndtr, ndtri

    floor = quantile(first, second, _TAIL).max()
    tops = quantile(first, second, 1 - _TAIL)
    contending = tops >= floor
    first = first[contending, None]
    second = second[contending, None]
    if len(first) <= 100:  # nodes of each arm's own, since one may be far narrower than the rest
        levels = ndtr(np.linspace(ndtri(_TAIL), -ndtri(_TAIL), points // len(first)))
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
