"""Weighted sums of a context, and the logistic link: for testbeds and agents alike."""

import numpy as np

from workbench.kernels.lanes import Field, Lanes, Row, fma, lanes
from workbench.kernels.layout import Floats
from workbench.kernels.maths import exp

Four = tuple[Lanes, Lanes, Lanes, Lanes]


def four_rows(rows: Field, at: int) -> tuple[Row, Row, Row, Row]:
    """Return four rows starting at index `at`. Past the end, the last row is repeated."""
    last = len(rows) - 1
    return rows[at], rows[min(at + 1, last)], rows[min(at + 2, last)], rows[min(at + 3, last)]


def four_products(rows: Field, at: int, x: Row) -> Four:
    """Return the dot product of `x` with each of four rows, starting at index `at`.

    They share the loads of x, and the processor can work on the four sums side by side.
    """
    four = four_rows(rows, at)
    first = second = third = fourth = lanes(0.0)
    for j in range(len(x)):
        first, second = fma(four[0][j], x[j], first), fma(four[1][j], x[j], second)
        third, fourth = fma(four[2][j], x[j], third), fma(four[3][j], x[j], fourth)
    return first, second, third, fourth


def set_four(into: Row, at: int, values: Four) -> None:
    """Write four values starting at index `at`. Any past the end go to the last element."""
    last = len(into) - 1
    into[at], into[min(at + 1, last)] = values[0], values[1]
    into[min(at + 2, last)], into[min(at + 3, last)] = values[2], values[3]


def set_products(into: Row, rows: Field, x: Row) -> None:
    """Set `into[a]` to `rows[a]`·x for each arm."""
    for a in range(0, len(into), 4):
        set_four(into, a, four_products(rows, a, x))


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
