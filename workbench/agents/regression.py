"""A ridge regression for each arm, on φ = (1, x), learned a reward at a time.

With u = A⁻¹φ and s² = φ·u, the step A ← A + w·φφᵀ is A⁻¹ ← A⁻¹ − uuᵀ·w/(1 + w·s²) (Sherman and
Morrison), and θ moves by u·(R − p)/(1 + w·s²).

Rules leave θ·φ in the arm field `level`, and s² in `variance`, both for the step's context.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from workbench.agents.base import Feedback, Moment
from workbench.agents.bases import draw_waves, fill_with_waves, waves_at
from workbench.agents.matrices import (
    eight_sums,
    inner_product,
    matrix_vectors,
    multiply,
    outer_product,
    padded,
    set_diagonal,
    subtract_outer,
    transpose,
    unpacked,
)
from workbench.kernels.lanes import (
    WIDTH,
    Bits,
    Lanes,
    Row,
    State,
    any_lane,
    fma,
    lane_of,
    lane_sum,
    lanes,
    maximum,
    sqrt,
    where,
)
from workbench.kernels.layout import Floats, Shapes
from workbench.kernels.memory import part_of
from workbench.testbeds.weighing import sigmoid, weigh


class Regression(NamedTuple):
    """One way to keep the regressions."""

    start: Callable[[State, Bits], None]
    predict: Callable[[State, int], None]  # sets `level`
    doubt: Callable[[State], None]  # sets `variance`, after `predict`
    learn: Callable[[State, Feedback], None]
    # For arrays: one run's fields from a block's, and θ·φ and s² at contexts, as [context, arm].
    first_run: Callable[[Mapping[str, Floats]], dict[str, Floats]]
    levels_at: Callable[[Moment, Floats], Floats]
    variances_at: Callable[[Moment, Floats], Floats]


def response(s: State, level: Lanes) -> tuple[Lanes, Lanes]:
    """p and w."""
    if s.is_logistic:
        p = sigmoid(level)
        return p, p * (1.0 - p)
    return level, lanes(1.0)


def matrix_shapes(arms: int, features: int, waves: int) -> Shapes:
    size = 1 + (waves or features)
    column = (padded(size),)
    return {
        "theta": (arms, size),
        "waves": (waves, 1 + features),
        # φ of the step's context, and of a late reward's.
        "phi": (2, *column),
        "phi_across": (2, *column),
        "u": column,
        "u_across": column,
        "spare": column,
        "partial": (arms * WIDTH,),
        "outer": (matrix_vectors(size),),
        "inverse": (WIDTH, arms, matrix_vectors(size)),  # the first axis is the run
    }


def _runs(s: State) -> int:
    return int(lane_sum(s.live))


def _start(s: State, luck: Bits) -> None:
    draw_waves(s, luck)
    for run in range(_runs(s)):
        for a in range(s.arms):
            set_diagonal(s.inverse[run][a], len(s.theta[0]), 1.0 / s.ridge)


def _read_context(s: State, slot: int) -> Row:
    """Sets φ, and returns it without its leading 1."""
    phi = s.phi[slot]
    x = part_of(phi, 1, len(s.theta[0]) - 1)
    phi[0] = 1.0
    if len(s.waves):
        fill_with_waves(x, s)
    else:
        for j in range(len(x)):
            x[j] = s.context[j]
    transpose(s.phi_across[slot], phi)
    return x


def _predict(s: State, t: int) -> None:
    s.context_of = t
    weigh(s.level, s.theta, _read_context(s, 0))


def _doubt(s: State) -> None:
    for run in range(_runs(s)):
        outer_product(s.outer, s.phi[0], s.phi_across[0], len(s.theta[0]), run)
        inverses = s.inverse[run]
        for a in range(s.arms):
            s.partial[a * WIDTH + run] = inner_product(inverses[a], s.outer)
    for a in range(s.arms):
        s.variance[a] = maximum(eight_sums(s.partial, a * WIDTH), 0.0)


def _dot(first: Row, second: Row, size: int) -> Lanes:
    total = first[0] * second[0]
    for j in range(1, size):
        total = fma(first[j], second[j], total)
    return total


def _learn(s: State, got: Feedback) -> None:
    size, runs, u = len(s.theta[0]), _runs(s), s.u
    # An early reward of a batch has changed θ, but `level` follows that for the step's context.
    is_late = any_lane(s.context_of != got.step)
    slot = 1 if is_late else 0
    phi = s.phi[slot]
    level = lanes(0.0)
    if is_late:
        _read_context(s, slot)
    for a in range(s.arms):
        level = where(got.arm == a, _dot(s.theta[a], phi, size) if is_late else s.level[a], level)

    for run in range(runs):
        inverse = s.inverse[run][int(lane_of(got.arm, run))]
        multiply(s.u_across, inverse, phi, s.phi_across[slot], s.spare, size, run)
    for left in range(0, size, WIDTH):
        for run in range(runs, WIDTH):
            s.u_across[left + run] = 0.0
    transpose(u, s.u_across)
    variance = maximum(_dot(u, phi, size), 0.0)
    overlap = _dot(u, s.phi[0], size) if is_late else variance
    p, w = response(s, level)
    damping = 1.0 / fma(w, variance, 1.0)
    step = (got.reward - p) * damping
    shrink = w * damping

    for a in range(s.arms):
        pulled = (got.arm == a) & (s.live > 0.0)
        if size > WIDTH and not any_lane(pulled):
            continue
        theta, own_step = s.theta[a], where(pulled, step, 0.0)
        for j in range(size):
            theta[j] = fma(own_step, u[j], theta[j])
        s.level[a] = fma(own_step, overlap, s.level[a])
        s.variance[a] = maximum(s.variance[a] - where(pulled, shrink * overlap * overlap, 0.0), 0.0)

    root = sqrt(shrink)
    for j in range(size):
        u[j] *= root
    transpose(s.u_across, u)
    for run in range(runs):
        subtract_outer(s.inverse[run][int(lane_of(got.arm, run))], u, s.u_across, size, run)


def _first_run(fields: Mapping[str, Floats]) -> dict[str, Floats]:
    theta, waves = fields["theta"][..., 0], fields["waves"][..., 0]
    return {"theta": theta, "waves": waves, "inverse": fields["inverse"][0]}


def _phis(m: Moment, contexts: Floats) -> Floats:
    x = waves_at(m.waves, contexts) if len(m.waves) else contexts
    return np.column_stack([np.ones(len(x)), x])


def _levels_at(m: Moment, contexts: Floats) -> Floats:
    return np.asarray(_phis(m, contexts) @ m.theta.T)


def _variances_at(m: Moment, contexts: Floats) -> Floats:
    phis = _phis(m, contexts)
    inverses = (unpacked(stored, phis.shape[1]) for stored in m.inverse)
    forms = [np.einsum("ij,ij->i", phis @ inverse, phis) for inverse in inverses]
    return np.asarray(np.maximum(np.column_stack(forms), 0.0))


MATRICES = Regression(_start, _predict, _doubt, _learn, _first_run, _levels_at, _variances_at)
