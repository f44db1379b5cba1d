"""A ridge regression for each arm, on φ = (1, x), learned a reward at a time.

With u = A⁻¹φ and s² = φ·u, the step A ← A + w·φφᵀ is A⁻¹ ← A⁻¹ − uuᵀ·w/(1 + w·s²) (Sherman and
Morrison), and θ moves by u·(R − p)/(1 + w·s²).

Rules leave θ·φ in the arm field `level`, and s² in `variance`, both for the step's context.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from workbench.agents.contextual.features import draw_waves, fill_with_waves, waves_at
from workbench.agents.contextual.inverses import (
    LARGE,
    LARGEST_SMALL,
    SMALL,
    Inverses,
    is_worth_skipping,
)
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Row,
    State,
    any_lane,
    fma,
    lanes,
    maximum,
    sqrt,
    where,
)
from workbench.kernels.layout import Floats, Shapes
from workbench.kernels.memory import part_of
from workbench.testbeds.weighing import sigmoid, weigh


class RegressionRules(NamedTuple):
    """The functions of one way to store and update the regressions."""

    shapes: Callable[[int, int, int], Shapes]  # (arms, features, waves)
    start: Callable[[State, Bits], None]
    predict: Callable[[State, int], None]  # sets `level`
    doubt: Callable[[State], None]  # sets `variance`, after `predict`
    learn: Callable[[State, Feedback], None]
    # For arrays: one run's fields from a block's, and θ·φ and s² at contexts, as [context, arm].
    first_run: Callable[[Mapping[str, Floats]], dict[str, Floats]]
    levels_at: Callable[[Moment, Floats], Floats]
    variances_at: Callable[[Moment, Floats], Floats]


def response(s: State, level: Lanes) -> tuple[Lanes, Lanes]:
    """Return the predicted reward p for a value of θ·φ, and the weight w of a reward there."""
    if s.is_logistic:
        p = sigmoid(level)
        return p, p * (1.0 - p)
    return level, lanes(1.0)


def _read_context(s: State, slot: int) -> Row:
    """Compute the feature vector φ from the context, and return it without its leading 1.

    `slot` is 0 for the current step's context, and 1 for that of a delayed reward.
    """
    phi = s.phi[slot]
    x = part_of(phi, 1, len(s.theta[0]) - 1)
    phi[0] = 1.0
    if len(s.waves):
        fill_with_waves(x, s, s.context)
    else:
        for j in range(len(x)):
            x[j] = s.context[j]
    return x


def dot(first: Row, second: Row, size: int) -> Lanes:
    """Return the inner product of the first `size` values of two rows."""
    total = first[0] * second[0]
    for j in range(1, size):
        total = fma(first[j], second[j], total)
    return total


def _late_level(s: State, arm: Lanes, size: int) -> Lanes:
    level = lanes(0.0)
    for a in range(s.arms):
        if not is_worth_skipping(s, arm == a, size):
            level = where(arm == a, dot(s.theta[a], s.phi[1], size), level)
    return level


def _move_weights(s: State, arm: Lanes, step: Lanes, shrink: Lanes, overlap: Lanes) -> None:
    """Update the pulled arm's weights θ, and its prediction `level` and `variance`.

    `overlap` is u·φ for the step's context.
    """
    for a in range(s.arms):
        pulled = (arm == a) & (s.live > 0.0)
        theta = s.theta[a]
        if is_worth_skipping(s, pulled, len(theta)):
            continue
        own_step = where(pulled, step, 0.0)
        for j in range(len(theta)):
            theta[j] = fma(own_step, s.u[j], theta[j])
        s.level[a] = fma(own_step, overlap, s.level[a])
        s.variance[a] = maximum(s.variance[a] - where(pulled, shrink * overlap * overlap, 0.0), 0.0)


def _phis(m: Moment, contexts: Floats) -> Floats:
    x = waves_at(m.waves, contexts) if len(m.waves) else contexts
    return np.column_stack([np.ones(len(x)), x])


def _levels_at(m: Moment, contexts: Floats) -> Floats:
    return np.asarray(_phis(m, contexts) @ m.theta.T)


def _keeping(inverses: Inverses) -> RegressionRules:
    own_shapes, start_inverses, prepare, forms, multiply, subtract, _, _ = inverses

    def shapes(arms: int, features: int, waves: int) -> Shapes:
        size = 1 + (waves or features)
        return {"theta": (arms, size), "waves": (waves, 1 + features), **own_shapes(arms, size)}

    def start(s: State, luck: Bits) -> None:
        draw_waves(s, luck)
        start_inverses(s, len(s.theta[0]))

    def predict(s: State, t: int) -> None:
        s.context_of = t
        weigh(s.level, s.theta, _read_context(s, 0))
        prepare(s, 0)

    def doubt(s: State) -> None:
        forms(s, len(s.theta[0]))
        for a in range(s.arms):
            s.variance[a] = maximum(s.variance[a], 0.0)

    def learn(s: State, got: Feedback) -> None:
        size = len(s.theta[0])
        slot = 0
        level: Lanes = s.level[got.arm]
        if any_lane(s.context_of != got.step):
            slot = 1
            _read_context(s, slot)
            prepare(s, slot)
            level = _late_level(s, got.arm, size)
        multiply(s, size, got.arm, slot)
        variance = maximum(dot(s.u, s.phi[slot], size), 0.0)
        p, w = response(s, level)
        damping = 1.0 / fma(w, variance, 1.0)
        overlap = dot(s.u, s.phi[0], size) if slot else variance
        _move_weights(s, got.arm, (got.reward - p) * damping, w * damping, overlap)
        root = sqrt(w * damping)
        for j in range(size):
            s.u[j] *= root
        subtract(s, size, got.arm)

    def first_run(fields: Mapping[str, Floats]) -> dict[str, Floats]:
        theta = fields["theta"][..., 0]
        waves = fields["waves"][..., 0]
        return {"theta": theta, "waves": waves, "inverse": inverses.first_run(fields["inverse"])}

    def variances_at(m: Moment, contexts: Floats) -> Floats:
        phis = _phis(m, contexts)
        whole = (inverses.unpacked(stored, phis.shape[1]) for stored in m.inverse)
        by_arm = [np.einsum("ij,ij->i", phis @ inverse, phis) for inverse in whole]
        return np.asarray(np.maximum(np.column_stack(by_arm), 0.0))

    return RegressionRules(
        shapes, start, predict, doubt, learn, first_run, _levels_at, variances_at
    )


_WITH_SMALL, _WITH_LARGE = _keeping(SMALL), _keeping(LARGE)


def with_matrices(size: int) -> RegressionRules:
    """Return the regression functions that are fastest for a feature vector of this `size`."""
    return _WITH_SMALL if size <= LARGEST_SMALL else _WITH_LARGE
