"""Stopping boundaries for a sequential z-test that looks at its data at equal intervals.

The method is Armitage, McPherson and Rowe's recursive integration. After look i the statistic is
S/√i, where S is a sum of i standard normals. The density of S among the tests that have not stopped
is carried from look to look.
"""

import functools
import math
from statistics import NormalDist

import numpy as np

from workbench.stats.intervals import Floats

# After this many looks, each step of the integration covers 1% of the looks so far.
_EXACT_LOOKS = 100
_OVERSHOOT = 0.5826  # Siegmund's −ζ(½)/√(2π): a random walk's mean overshoot, in sds of a step
_NODES_PER_SD = 1.6
_FAR = 10.0  # standard deviations, past which no test is left


def one_look(alpha: float) -> float:
    """Return the critical |z| of an ordinary two-sided z-test at the level `alpha`."""
    return -NormalDist().inv_cdf(alpha / 2)


@functools.lru_cache(maxsize=4096)
def last_boundary(alpha: float, looks: int, shape: str) -> float:
    """Return the |z| that stops a test at its last look, for a two-sided level `alpha`.

    `shape` is a value of the z-test's `boundary`, such as "obrien-fleming".
    """
    least = one_look(alpha)
    if looks == 1 or shape == "none":
        return least
    from scipy.optimize import brentq

    def excess(constant: float) -> float:
        return math.log(crossing_chance(constant, looks, shape) / alpha)

    if excess(least) <= 0:  # the earlier looks are out of reach
        return least
    return float(brentq(excess, least, one_look(alpha / looks) + 0.1, xtol=1e-6))


def boundary_at(constant: float, look: Floats, looks: int, shape: str) -> Floats:
    """Return the |z| that stops the test at each `look`, counted from 1.

    `constant` is the boundary at the last look.
    """
    if shape == "obrien-fleming":
        return constant * np.sqrt(looks / look)
    return np.full(np.shape(look), constant)


def crossing_chance(constant: float, looks: int, shape: str, drift: float = 0.0) -> float:
    """Return the probability that a sequential test crosses its boundary at some look.

    `constant` is the boundary at the last look, and `drift` is the expected z there.
    """
    return sum(crossing_chances(constant, looks, shape, drift))


def crossing_chances(constant: float, looks: int, shape: str, drift: float) -> tuple[float, float]:
    """Return the probabilities of stopping at the lower boundary and at the upper one."""
    from scipy.special import ndtr

    places = np.zeros(1)
    masses = np.ones(1)
    below = above = 0.0
    look, stride = 0, 1
    if shape == "obrien-fleming":  # skip the first looks, whose boundaries are out of reach
        stride = max(1, min(int(looks * (constant / (_FAR + abs(drift) + 2)) ** 2), looks))
    while look < looks:
        look += stride
        sd = math.sqrt(stride)
        edge = float(boundary_at(constant, np.array(look), looks, shape)) * math.sqrt(look)
        edge -= _OVERSHOOT * (sd - 1)  # corrects for the looks that the stride skips
        centres = places + drift * stride / math.sqrt(looks)
        below += float(masses @ ndtr((-edge - centres) / sd))
        above += float(masses @ ndtr((centres - edge) / sd))
        reach = min(edge, (_FAR + abs(drift)) * math.sqrt(look))
        stride = max(1, min(look // _EXACT_LOOKS, looks - look))
        narrowest = min(sd, math.sqrt(max(1, look // _EXACT_LOOKS)))
        nodes, weights = _gauss_legendre(8 * math.ceil(2 + reach / narrowest * _NODES_PER_SD / 4))
        places = reach * nodes
        density = np.exp(-0.5 * ((places[:, None] - centres) / sd) ** 2) @ masses
        masses = density * weights * reach / (sd * math.sqrt(2 * math.pi))
    return below, above


@functools.cache
def _gauss_legendre(count: int) -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(count)
