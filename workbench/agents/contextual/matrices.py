"""Symmetric matrices, one for each run and arm.

Runs pull different arms, and eight runs' matrices side by side outgrow the cache. So here, unlike
anywhere else, runs take turns, and the lanes hold eight neighbouring columns of one run's matrix.
Runs that only pad a block are skipped. Every run has the same sums in the same order, whichever
lane it is in.

A matrix is stored as bands of eight columns, each from its diagonal down, with a vector a row:

    band 0: rows 0…n−1   band 1: rows 8…n−1   …   then zeros, if that makes the count even

A column φ comes in two forms: `phi[i]` holds entry i of every run, as usual, and after `transpose`,
`across[i + run]` holds entries i…i+7 of one run, for i a multiple of 8.
"""

import numpy as np

from workbench.kernels.lanes import WIDTH, Lanes, Row, evens, fma, lanes, odds
from workbench.kernels.layout import Floats
from workbench.kernels.memory import doubles_of
from workbench.testbeds.weighing import Four

_Two = tuple[Lanes, Lanes]
_Eight = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]


def padded(size: int) -> int:
    """Return `size` rounded up to a multiple of 8. The entries that pad a column must stay 0."""
    return -(-size // WIDTH) * WIDTH


def matrix_vectors(size: int) -> int:
    """Return how many vectors one stored matrix takes."""
    return -(-sum(range(size, 0, -WIDTH)) // 2) * 2


def unpacked(stored: Floats, size: int) -> Floats:
    """Return whole matrices [..., size, size] from stored ones [..., vector, lane]."""
    lower = np.zeros((*stored.shape[:-2], size, padded(size)))
    at = 0
    for left in range(0, size, WIDTH):
        lower[..., left:, left : left + WIDTH] = stored[..., at : at + size - left, :]
        at += size - left
    lower = lower[..., :size]
    return np.asarray(np.tril(lower) + np.tril(lower, -1).swapaxes(-1, -2))


def _eight(row: Row, at: int) -> _Eight:
    return (
        row[at], row[at + 1], row[at + 2], row[at + 3],
        row[at + 4], row[at + 5], row[at + 6], row[at + 7],
    )  # fmt: skip


def _dealt(v: _Eight) -> _Eight:
    return (
        evens(v[0], v[1]), evens(v[2], v[3]), evens(v[4], v[5]), evens(v[6], v[7]),
        odds(v[0], v[1]), odds(v[2], v[3]), odds(v[4], v[5]), odds(v[6], v[7]),
    )  # fmt: skip


def transpose(into: Row, row: Row) -> None:
    """Copy `row` to `into`, transposing each group of eight vectors as an 8 × 8 matrix."""
    for at in range(0, len(row), WIDTH):
        v = _dealt(_dealt(_dealt(_eight(row, at))))
        into[at], into[at + 1], into[at + 2], into[at + 3] = v[0], v[1], v[2], v[3]
        into[at + 4], into[at + 5], into[at + 6], into[at + 7] = v[4], v[5], v[6], v[7]


def _paired(first: Lanes, second: Lanes) -> Lanes:
    return evens(first, second) + odds(first, second)


def eight_sums(row: Row, at: int) -> Lanes:
    """Return a vector whose lane j is the sum over the lanes of `row[at + j]`."""
    v = _eight(row, at)
    low = _paired(_paired(v[0], v[1]), _paired(v[2], v[3]))
    return _paired(low, _paired(_paired(v[4], v[5]), _paired(v[6], v[7])))


def set_diagonal(matrix: Row, size: int, value: float) -> None:
    """Set every entry on a stored matrix's diagonal to `value`."""
    entries = doubles_of(matrix)
    at = 0
    for left in range(0, size, WIDTH):
        for j in range(min(WIDTH, size - left)):
            entries[(at + j) * WIDTH + j] = value
        at += size - left


def outer_product(into: Row, phi: Row, across: Row, size: int, run: int) -> None:
    """Write one run's φφᵀ to `into`, for `inner_product`.

    An entry that also stands for its mirror image across the diagonal is doubled.
    """
    entries = doubles_of(phi)
    at = 0
    for left in range(0, size, WIDTH):
        columns = across[left + run]
        doubled = columns + columns
        for i in range(left, size):
            into[at] = entries[i * WIDTH + run] * (columns if i < left + WIDTH else doubled)
            at += 1


def _added(sums: _Two, matrix: Row, outer: Row, at: int) -> _Two:
    return fma(matrix[at], outer[at], sums[0]), fma(matrix[at + 1], outer[at + 1], sums[1])


def inner_product(matrix: Row, outer: Row) -> Lanes:
    """Return lanes that add up to φᵀMφ, for the matrix M and the `outer_product` of φ.

    There are two running sums, so that the processor need not wait for one addition to end.
    """
    sums = lanes(0.0), lanes(0.0)
    for at in range(0, len(outer), 2):
        sums = _added(sums, matrix, outer, at)
    return sums[0] + sums[1]


def four_inner_products(four: tuple[Row, Row, Row, Row], outer: Row) -> Four:
    """Return the `inner_product` of each of four matrices. They share the loads of `outer`."""
    a = b = c = d = lanes(0.0), lanes(0.0)
    for at in range(0, len(outer), 2):
        a, b = _added(a, four[0], outer, at), _added(b, four[1], outer, at)
        c, d = _added(c, four[2], outer, at), _added(d, four[3], outer, at)
    return a[0] + a[1], b[0] + b[1], c[0] + c[1], d[0] + d[1]


def multiply(
    into: Row, matrix: Row, phi: Row, across: Row, spare: Row, size: int, run: int
) -> None:
    """Write one run's `matrix` times φ to `into`, in transposed form. `spare` is scratch space."""
    entries = doubles_of(phi)
    at = 0
    for left in range(0, size, WIDTH):
        columns = across[left + run]
        # `spare` has gathered the rows of earlier bands, whose mirror images lie above this one.
        total = eight_sums(spare, left) if left else lanes(0.0)
        below = min(left + WIDTH, size)
        for i in range(left, below):
            total = fma(entries[i * WIDTH + run], matrix[at], total)
            at += 1
        rest = lanes(0.0)
        for i in range(below, size):
            row = matrix[at]
            rest, total = total, fma(entries[i * WIDTH + run], row, rest)
            spare[i] = fma(row, columns, spare[i] if left else lanes(0.0))
            at += 1
        into[left + run] = total + rest


def subtract_outer(matrix: Row, v: Row, across: Row, size: int, run: int) -> None:
    """Subtract vvᵀ from the matrix, which stays symmetric to the last bit."""
    entries = doubles_of(v)
    at = 0
    for left in range(0, size, WIDTH):
        columns = -across[left + run]
        for i in range(left, size):
            matrix[at] = fma(entries[i * WIDTH + run], columns, matrix[at])
            at += 1
