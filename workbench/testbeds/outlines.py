"""The simplest distributions of rewards, as `Testbed.outline` gives them."""

import numpy as np

from workbench.kernels.layout import Floats


def spike(value: float) -> tuple[Floats, Floats, bool]:
    """Return the outline of a reward that always has this value."""
    return np.array([value]), np.ones(1), True


def coin(chance: float) -> tuple[Floats, Floats, bool]:
    """Return the outline of a reward that is 1 with this chance, and otherwise 0."""
    return np.array([0.0, 1.0]), np.array([1 - chance, chance]), True
