"""The probability that each of several independent random variables is the largest."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from workbench.stats.intervals import Floats

_NODES = 161  # points of the integration; odd, so that taking every second one keeps both ends
_NORMAL_REACH = np.linspace(-5.5, 5.5, _NODES)
# In standard deviations. The log-odds of a rate with few successes have a long tail.
_LOG_ODDS_REACH = 2 * np.sinh(np.linspace(-2.6, 2.6, _NODES))


def chance_largest_normal(centres: Floats, spreads: Floats) -> Floats:
    """Return each normal variable's probability of being the largest.

    `centres` are the means, and `spreads` the standard deviations, which may be 0.
    """
    from scipy.special import ndtr

    centres = (centres - centres.max())[:, None]
    spreads = np.maximum(spreads[:, None], 1e-12 * abs(centres) + 1e-100)
    return _integrate(
        centres + spreads * _NORMAL_REACH,
        lambda which, x: ndtr((x - centres[which]) / spreads[which]),
    )


def chance_largest_beta(first: Floats, second: Floats) -> Floats:
    """Return each Beta(first, second) variable's probability of being the largest.

    The parameters must be at least 1.
    """
    from scipy.special import betainc, digamma, expit

    first, second = first[:, None], second[:, None]
    centres = digamma(first) - digamma(second)
    spreads = np.sqrt(1 / (first - 0.4) + 1 / (second - 0.4))
    return _integrate(
        centres + spreads * _LOG_ODDS_REACH,
        lambda which, x: betainc(first[which], second[which], expit(x)),
    )


def _integrate(ranges: Floats, below: Callable[[NDArray[np.bool_], Floats], Floats]) -> Floats:
    """Return each variable's probability of being the largest, by numerical integration.

    Args:
        ranges: for each variable, rising values that cover its distribution.
        below: given a mask of variables and some values, returns their distribution functions.
    """
    floor = ranges[:, 0].max()
    contending = ranges[:, -1] >= floor
    # Each variable adds its own nodes, since one may be far narrower than the others.
    nodes = np.sort(ranges[ranges >= floor])
    nodes = nodes[np.linspace(0, len(nodes) - 1, _NODES).astype(int)]
    shares = below(contending, nodes).clip(1e-300)
    # The error falls with the square of the step, so two step sizes cancel most of it.
    found = (4 * _share_out(shares) - _share_out(shares[:, ::2])).clip(0)
    chances = np.zeros(len(ranges))
    chances[contending] = found / found.sum()
    return chances


def _share_out(shares: Floats) -> Floats:
    """Return each variable's probability of being largest, from its CDF values `shares`.

    The probability that the maximum lies between two nodes is divided among the variables, in
    proportion to how much the logarithm of each one's CDF grows there.
    """
    growth = np.diff(np.log(shares)).clip(0)
    return np.asarray(growth @ (np.diff(shares.prod(0)) / growth.sum(0).clip(1e-300)))
