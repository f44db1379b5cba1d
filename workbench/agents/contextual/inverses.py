"""Two ways to store the inverse matrix A⁻¹ of each arm's regression, in the field `inverse`.

Large matrices are stored a run at a time, as `matrices` describes. Small ones would leave most of
each vector empty, so they have a run in each lane like any other field, as lower triangles.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.agents.contextual import matrices
from workbench.kernels.lanes import (
    WIDTH,
    Field,
    Lanes,
    Mask,
    Row,
    State,
    any_lane,
    first_lane,
    fma,
    lane_of,
    lane_sum,
    lanes,
    where,
)
from workbench.kernels.layout import Floats, Shapes
from workbench.kernels.memory import doubles_of, part_of
from workbench.testbeds.weighing import four_rows, weigh

LARGEST_SMALL = 6  # the most entries of φ for which the matrices count as small


class Inverses(NamedTuple):
    """The operations on the regressions' inverse matrices A⁻¹, for one way of storing them.

    In their arguments, `size` is the length of φ, which is `s.phi[slot]`, and `arm` is the arm that
    each run pulled.
    """

    shapes: Callable[[int, int], Shapes]  # (arms, size)
    start: Callable[[State, int], None]  # (s, size): I / ridge
    prepare: Callable[[State, int], None]  # (s, slot): after φ has changed
    forms: Callable[[State, int], None]  # (s, size): each arm's φᵀA⁻¹φ in `variance`, for slot 0
    multiply: Callable[[State, int, Lanes, int], None]  # (s, size, arm, slot): A⁻¹φ in `s.u`
    subtract: Callable[[State, int, Lanes], None]  # (s, size, arm): A⁻¹ ← A⁻¹ − uuᵀ
    first_run: Callable[[Floats], Floats]  # takes one run's matrices from a block's field
    unpacked: Callable[[Floats, int], Floats]  # makes one arm's matrix [size, size]


def runs_in(s: State) -> int:
    """Return how many lanes hold a run. The lanes after them only pad the block."""
    return int(lane_sum(s.live))


def copy_pulled(s: State, into: Row, rows: Field, arm: Lanes) -> None:
    """Copy the row of each run's own arm, which is `rows[arm]`, in the fastest way."""
    if runs_in(s) == 1:
        own = rows[int(first_lane(arm))]
        for at in range(len(own)):
            into[at] = own[at]
    elif s.arms <= WIDTH:
        for at in range(len(into)):
            value: Lanes = rows[0][at]
            other = lanes(0.0)
            for a in range(1, s.arms):
                other += 1.0
                value = where(arm == other, rows[a][at], value)
            into[at] = value
    else:
        values = doubles_of(into)
        for run in range(WIDTH):
            pulled = doubles_of(rows[int(lane_of(arm, run))])
            for at in range(run, len(pulled), WIDTH):
                values[at] = pulled[at]


def is_worth_skipping(s: State, pulled: Mask, work: int) -> bool:
    """Tell whether to skip an arm's update: no run pulled it, and the `work` is large enough.

    For little work, a mispredicted branch costs more than it saves.
    """
    return (work > 24 or s.arms > 2 * WIDTH or runs_in(s) == 1) and not any_lane(pulled)


def _large_shapes(arms: int, size: int) -> Shapes:
    room = matrices.padded(size)
    vectors = matrices.matrix_vectors(size)
    return {
        "phi": (2, room),
        "phi_across": (2, room),
        "u": (room,),
        "u_across": (room,),
        "spare": (room,),
        "partial": (arms * WIDTH,),
        "outer": (vectors,),
        "inverse": (WIDTH, arms, vectors),  # the first axis is the run
    }


def _start_large(s: State, size: int) -> None:
    for run in range(runs_in(s)):
        for a in range(s.arms):
            matrices.set_diagonal(s.inverse[run][a], size, 1.0 / float(s.ridge))


def _prepare_large(s: State, slot: int) -> None:
    matrices.transpose(s.phi_across[slot], s.phi[slot])


def _large_forms(s: State, size: int) -> None:
    in_fours = s.arms - s.arms % 4
    runs = runs_in(s)
    # The order alternates, so that each step begins with the matrices still in the cache.
    is_reversed = int(first_lane(s.context_of)) % 2 == 1
    for turn in range(runs):
        run = runs - 1 - turn if is_reversed else turn
        matrices.outer_product(s.outer, s.phi[0], s.phi_across[0], size, run)
        inverses = s.inverse[run]
        for a in range(0, in_fours, 4):
            forms = matrices.four_inner_products(four_rows(inverses, a), s.outer)
            for at in range(4):
                s.partial[(a + at) * WIDTH + run] = forms[at]
        for a in range(in_fours, s.arms):
            s.partial[a * WIDTH + run] = matrices.inner_product(inverses[a], s.outer)
    for a in range(s.arms):
        s.variance[a] = matrices.eight_sums(s.partial, a * WIDTH)


def _multiply_large(s: State, size: int, arm: Lanes, slot: int) -> None:
    for run in range(runs_in(s)):
        inverse = s.inverse[run][int(lane_of(arm, run))]
        matrices.multiply(s.u_across, inverse, s.phi[slot], s.phi_across[slot], s.spare, size, run)
    matrices.transpose(s.u, s.u_across)


def _subtract_large(s: State, size: int, arm: Lanes) -> None:
    matrices.transpose(s.u_across, s.u)
    for run in range(runs_in(s)):
        inverse = s.inverse[run][int(lane_of(arm, run))]
        matrices.subtract_outer(inverse, s.u, s.u_across, size, run)


LARGE = Inverses(
    _large_shapes,
    _start_large,
    _prepare_large,
    _large_forms,
    _multiply_large,
    _subtract_large,
    lambda field: field[0],
    matrices.unpacked,
)


def _small_shapes(arms: int, size: int) -> Shapes:
    triangle = size * (size + 1) // 2
    return {"phi": (2, size), "u": (size,), "spare": (triangle,), "inverse": (arms, triangle)}


def _start_small(s: State, size: int) -> None:
    for a in range(s.arms):
        for i in range(size):
            s.inverse[a][i * (i + 3) // 2] = 1.0 / s.ridge


def _prepare_small(s: State, slot: int) -> None:
    pass


def _small_forms(s: State, size: int) -> None:
    phi = s.phi[0]
    at = 0
    for i in range(size):
        for j in range(i + 1):
            s.spare[at] = phi[i] * phi[j] * (1.0 if i == j else 2.0)
            at += 1
    weigh(s.variance, s.inverse, part_of(s.spare, 1, at - 1))  # φφᵀ starts with a 1, as φ does


def _multiply_small(s: State, size: int, arm: Lanes, slot: int) -> None:
    phi = s.phi[slot]
    copy_pulled(s, s.spare, s.inverse, arm)
    at = 0
    for i in range(size):
        total = lanes(0.0)
        for j in range(i + 1):
            entry = s.spare[at]
            total = fma(entry, phi[j], total)
            s.u[j] = fma(entry, phi[i], s.u[j]) if j < i else total
            at += 1


def _subtract_small(s: State, size: int, arm: Lanes) -> None:
    at = 0
    for i in range(size):
        for j in range(i + 1):
            s.spare[at] = s.u[i] * s.u[j]
            at += 1
    for a in range(s.arms):
        pulled = arm == a
        inverse = s.inverse[a]
        if not is_worth_skipping(s, pulled, len(inverse)):
            for at in range(len(inverse)):
                inverse[at] -= where(pulled, s.spare[at], 0.0)


def _small_unpacked(triangle: Floats, size: int) -> Floats:
    rows, columns = np.tril_indices(size)
    matrix = np.empty((size, size))
    matrix[rows, columns] = matrix[columns, rows] = triangle
    return matrix


SMALL = Inverses(
    _small_shapes,
    _start_small,
    _prepare_small,
    _small_forms,
    _multiply_small,
    _subtract_small,
    lambda field: field[..., 0],
    _small_unpacked,
)
