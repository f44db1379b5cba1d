"""Weighted sums of a context, and the logistic link: for testbeds and agents alike."""

import numpy as np

from workbench.kernels.lanes import Field, Lanes, Row, fma
from workbench.kernels.layout import Floats
from workbench.kernels.maths import exp


def weigh(into: Row, weights: Field, x: Row) -> None:
    """Set `into[a]` to `weights[a]`·(1, x) for each arm."""
    last = len(into) - 1
    for a in range(0, len(into), 2):  # two arms at a time share the loads of x
        b = min(a + 1, last)
        first, second = weights[a], weights[b]
        one: Lanes = first[0]
        other: Lanes = second[0]
        for j in range(len(x)):
            one = fma(first[j + 1], x[j], one)
            other = fma(second[j + 1], x[j], other)
        into[a] = one
        into[b] = other


def sigmoid(x: Lanes) -> Lanes:
    """Return the logistic function σ(x) = 1 / (1 + exp(−x))."""
    return 1.0 / (1.0 + exp(-x))


def sigmoids(x: Floats) -> Floats:
    """Return the logistic function of each value of an array."""
    return np.asarray(np.exp(-np.logaddexp(0.0, -x)))
