"""An agent's state at one step of a traced run, and the plainest things to read from it."""

from typing import Any, TypeAlias

import numpy as np

from workbench.kernels.layout import Floats

# One run's state as NumPy arrays, under the names that the rules use, with `t` and `problem`.
# Arms are the last axis; a history has steps before it.
Moment: TypeAlias = Any


def sample_means(m: Moment) -> Floats:
    return np.where(m.n > 0, m.total / np.maximum(m.n, 1), np.nan)


def among_largest(values: Floats) -> Floats:
    best = values == np.max(values, axis=-1, keepdims=True)
    return np.asarray(best / best.sum(axis=-1, keepdims=True))
