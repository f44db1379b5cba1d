"""The simplest distributions of rewards, as `Testbed.outline` gives them."""

import numpy as np

from workbench.kernels.layout import Floats


def spike(value: float) -> tuple[Floats, Floats, bool]:
    """Return the distribution of a constant reward, in the form of `Testbed.outline`."""
    return np.array([value]), np.ones(1), True


def coin(chance: float) -> tuple[Floats, Floats, bool]:
    """Return a Bernoulli distribution with mean `chance`, in the form of `Testbed.outline`."""
    return np.array([0.0, 1.0]), np.array([1 - chance, chance]), True
