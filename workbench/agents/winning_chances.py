"""Each arm's probability of having the best sample mean, after equally many pulls of each."""

import math

import numpy as np

from workbench.kernels.layout import Floats
from workbench.testbeds import Testbed
from workbench.testbeds.families import Bernoulli, Gaussian

_MOST_EXACT_WORK = 300_000  # arms × points of the integral


def _sds(testbed: Gaussian) -> Floats:
    return np.broadcast_to(np.asarray(testbed.sd, float), testbed.arm_count())


def winning_chances(testbed: Testbed, pulls: int) -> Floats | None:
    """Return each arm's probability of having the best sample mean after `pulls` pulls of each.

    The result is None if it cannot be worked out exactly and quickly for this testbed.
    """
    from scipy.special import bdtr, ndtr

    means = np.array(testbed.listed())[:, None]
    if isinstance(testbed, Gaussian) and _sds(testbed).min() > 0 and len(means) <= 30:
        errors = _sds(testbed)[:, None] / math.sqrt(pulls)
        z = np.linspace(-8, 8, 321)
        # below[j, a, z]: the chance that arm j lies below the value z errors from arm a's mean.
        below = ndtr(((means + errors * z)[None] - means[:, None]) / errors[:, None])
        mass = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
    elif isinstance(testbed, Bernoulli) and pulls * len(means) ** 3 <= _MOST_EXACT_WORK:
        at_most = bdtr(np.arange(pulls + 1), pulls, means)
        exactly = np.diff(at_most, prepend=0)
        # A tie goes to the larger of uniform draws; Gauss's rule integrates that exactly.
        nodes, weights = np.polynomial.legendre.leggauss(len(means) // 2 + 1)
        beaten = at_most[..., None] - exactly[..., None] * (1 - nodes) / 2
        below = np.repeat(beaten.reshape(len(means), 1, -1), len(means), axis=1)
        mass = (exactly[..., None] * weights / 2).reshape(len(means), -1)
    else:
        return None
    below[np.diag_indices(len(means))] = 1
    return np.asarray((below.prod(axis=0) * mass).sum(axis=-1))
