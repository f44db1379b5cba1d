"""One ridge regression for all arms, on each arm's own features φ.

It keeps a triangular root C of the inverse, with M⁻¹ = CCᵀ. The doubt is then s = |Cᵀφ|, and
θ + C·z is a draw from N(θ, M⁻¹) if z is standard normal. `s.root[j]` is column j of C, which is 0
below the diagonal.

With u = M⁻¹φ for the pulled arm, a reward moves θ along u. So every arm's θ·φ and s² change by an
amount that follows from its own u·φ. While the arms keep their features, that one product for each
arm is all the work of a step.
"""

import functools
from collections.abc import Callable, Mapping

import numpy as np

from workbench.agents.contextual.features import draw_waves, fill_with_waves
from workbench.agents.contextual.inverses import copy_pulled, runs_in
from workbench.agents.contextual.regression import dot, response
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback, Rules
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Row,
    State,
    fma,
    lanes,
    maximum,
    sqrt,
)
from workbench.kernels.layout import Floats, Shapes
from workbench.kernels.memory import part_of
from workbench.kernels.streams import fill_with_normals
from workbench.testbeds import Problem
from workbench.testbeds.weighing import four_products, set_four, set_products

Pick = Callable[[State, int, Bits], Lanes]


def shapes(problem: Problem, waves: int) -> Shapes:
    """Return the shapes of the regression's fields, for so many Fourier `waves` (0 for none)."""
    size = waves or problem.arm_features
    return {
        "theta": (size,),
        "root": (size, size),
        "waves": (waves, 1 + problem.arm_features),
        "phi": (problem.arms, size),
        "pulled_features": (problem.arm_features,),
        "pulled_phi": (size,),
        "u": (size,),
    }


def first_run(fields: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the fields that a trace saves: θ, the root of M⁻¹ and φ, for a block's first run."""
    return {name: fields[name][..., 0] for name in ("theta", "root", "phi")}


def variances(m: Moment) -> Floats:
    """Return s², the variance of each arm's prediction, at one step."""
    return np.asarray(np.square(m.phi @ m.root.T).sum(axis=1))


def _set_variances(s: State) -> None:
    for a in range(0, s.arms, 4):
        first = second = third = fourth = lanes(0.0)
        for j in range(len(s.root)):
            f = four_products(s.phi, a, part_of(s.root[j], 0, j + 1))
            first, second = fma(f[0], f[0], first), fma(f[1], f[1], second)
            third, fourth = fma(f[2], f[2], third), fma(f[3], f[3], fourth)
        set_four(s.variance, a, (first, second, third, fourth))


def _set_phi(s: State, into: Row, features: Row) -> None:
    if len(s.waves):
        fill_with_waves(into, s, features)
    else:
        for j in range(len(into)):
            into[j] = features[j]


def score_by_one_draw(s: State, t: int, luck: Bits) -> None:
    """Draw weights from N(θ, `s.scale`²·M⁻¹), and put each arm's prediction in `s.score`."""
    drawn = s.u
    fill_with_normals(drawn, luck)
    for j in range(len(drawn)):
        column, step = s.root[j], s.scale * drawn[j]
        drawn[j] = s.theta[j]
        for i in range(j + 1):
            drawn[i] = fma(step, column[i], drawn[i])
    for a in _to_and_fro(s.arms, t):
        set_four(s.score, a, four_products(s.phi, a, drawn))


def _start(s: State, luck: Bits) -> None:
    draw_waves(s, luck)
    for j in range(len(s.theta)):
        s.root[j][j] = 1.0 / sqrt(lanes(s.ridge))


def _pulled_phi(s: State, arm: Lanes) -> Row:
    """Return the arm's features φ at the time of the pull, which matters for a delayed reward."""
    if s.has_steady_features:
        copy_pulled(s, s.pulled_phi, s.phi, arm)
    else:
        copy_pulled(s, s.pulled_features, s.arm_features, arm)
        _set_phi(s, s.pulled_phi, s.pulled_features)
    return s.pulled_phi


def _add_outer(s: State, phi: Row, w: Lanes) -> Lanes:
    """Update C, the triangular root of M⁻¹, for M ← M + w·φφᵀ, by Carlson's method (1973).

    Leave M⁻¹φ in `s.u`, and return 1 + w·s². Both are for M as it was.
    """
    size = len(phi)
    for j in range(0, size, 4):  # for now, `s.u` holds Cᵀφ
        set_four(s.u, j, four_products(s.root, j, part_of(phi, 0, min(j + 4, size))))
    total = root = inverse_root = lanes(1.0)
    for j in range(size):
        column, f = s.root[j], s.u[j]
        total = fma(w * f, f, total)
        earlier_root, earlier_inverse = root, inverse_root
        root = sqrt(total)
        inverse_root = 1.0 / root
        kept, taken = earlier_root * inverse_root, -w * f * earlier_inverse * inverse_root
        for i in range(j):
            entry, u = column[i], s.u[i]
            column[i] = fma(taken, u, kept * entry)
            s.u[i] = fma(f, entry, u)
        s.u[j] = f * column[j]
        column[j] *= kept
    return total


def _to_and_fro(count: int, t: int) -> range:
    """Return every fourth arm, in an order that reverses at each step to reuse the CPU cache."""
    return range(0, count, 4) if t % 2 else range((count - 1) // 4 * 4, -1, -4)


def _is_time_to_renew(t: int) -> bool:
    """Tell whether to work out θ·φ and s² afresh, so that rounding errors cannot add up."""
    return t == 1 or t == 32 or t % 1024 == 0


@functools.cache
def rules(pick: Pick, uses_levels: bool, uses_doubt: bool) -> Rules:
    """Return the rules of an agent whose `pick` may read `s.level` and `s.variance`.

    A run that is alone in its block may be the watched one. So it always keeps `s.level` up to
    date, for the views.
    """

    def choose(s: State, t: int, luck: Bits) -> Lanes:
        if t == 1 or not s.has_steady_features:
            for a in range(s.arms):
                _set_phi(s, s.phi[a], s.arm_features[a])
        if _is_time_to_renew(t) or not s.has_steady_features:
            if uses_levels or runs_in(s) == 1:
                set_products(s.level, s.phi, s.theta)
            if uses_doubt:
                _set_variances(s)
        return pick(s, t, luck)

    def follow(s: State, a: int, overlap: Lanes, step: Lanes, shrink: Lanes) -> None:
        """Update arm `a`'s prediction and variance after a reward. `overlap` is its u·φ."""
        if a < s.arms:
            s.level[a] = fma(step, overlap, s.level[a])
            if uses_doubt:
                s.variance[a] = maximum(fma(-shrink * overlap, overlap, s.variance[a]), 0.0)

    def learn(s: State, got: Feedback) -> None:
        phi = _pulled_phi(s, got.arm)
        p, w = response(s, dot(s.theta, phi, len(phi)))
        damping = 1.0 / _add_outer(s, phi, w)
        step, shrink = (got.reward - p) * damping, w * damping
        for j in range(len(phi)):
            s.theta[j] = fma(step, s.u[j], s.theta[j])
        if (uses_levels and s.has_steady_features > 0.0) or runs_in(s) == 1:
            for a in _to_and_fro(s.arms, got.step):
                overlaps = four_products(s.phi, a, s.u)
                follow(s, a, overlaps[0], step, shrink)
                follow(s, a + 1, overlaps[1], step, shrink)
                follow(s, a + 2, overlaps[2], step, shrink)
                follow(s, a + 3, overlaps[3], step, shrink)

    return Rules(_start, choose, learn)
