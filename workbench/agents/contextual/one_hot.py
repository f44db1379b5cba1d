"""Ridge regressions for a context that is a segment's one-hot vector, in constant time.

Off its diagonal, A then has only the intercept's row and column. Let W be the sum of the weights w
in a segment, r = ridge / (ridge + W), and S = ridge + Σ W·r over the segments. In that segment

    s² = r/ridge + r²/S,    and the intercept's entry of A⁻¹φ is r/S.

A reward moves every other segment's weight by −(1 − r) times the intercept's move. So its θ·φ is
`offset` + r·intercept, with an offset that changes only at the segment's own rewards.
"""

from collections.abc import Mapping

import numpy as np

from workbench.agents.contextual.regression import RegressionRules, response
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback
from workbench.kernels.lanes import Bits, Lanes, State, fma
from workbench.kernels.layout import Floats, Shapes


def _shapes(arms: int, segments: int, waves: int) -> Shapes:
    """Return the fields' shapes. `r` and `offset` have an entry for each arm of each segment."""
    table = (segments * arms,)
    return {"intercept": (arms,), "schur": (arms,), "r": table, "offset": table}


def _start(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.schur[a] = s.ridge
    for at in range(len(s.r)):
        s.r[at] = 1.0


def _variance(s: State, r: Lanes, schur: Lanes) -> Lanes:
    return r * (1.0 / s.ridge + r / schur)


def _predict(s: State, t: int) -> None:
    s.context_of = s.segment
    first = s.segment * s.arms
    for a in range(s.arms):
        s.level[a] = fma(s.r[first + a], s.intercept[a], s.offset[first + a])


def _doubt(s: State) -> None:
    first = s.segment * s.arms
    for a in range(s.arms):
        s.variance[a] = _variance(s, s.r[first + a], s.schur[a])


def _learn(s: State, got: Feedback) -> None:
    arm = got.arm
    at = s.segment * s.arms + arm
    earlier_r = s.r[at]
    level = fma(earlier_r, s.intercept[arm], s.offset[at])
    p, w = response(s, level)
    r = earlier_r / (1.0 + earlier_r * w / s.ridge)
    schur = fma(w, r * earlier_r, s.schur[arm])
    error = got.reward - p
    intercept = fma(error, r / schur, s.intercept[arm])
    s.offset[at] = fma(error, _variance(s, r, schur), level) - r * intercept
    s.r[at] = r
    s.schur[arm] = schur
    s.intercept[arm] = intercept

    shown = s.context_of * s.arms + arm  # the step's segment, which a late reward's need not be
    s.level[arm] = fma(s.r[shown], intercept, s.offset[shown])
    s.variance[arm] = _variance(s, s.r[shown], schur)


def _first_run(fields: Mapping[str, Floats]) -> dict[str, Floats]:
    return {name: values[..., 0] for name, values in fields.items()}


def _in_segments(m: Moment, table: Floats, contexts: Floats) -> Floats:
    return np.asarray(table.reshape(-1, m.problem.arms)[contexts.argmax(axis=1)])


def _levels_at(m: Moment, contexts: Floats) -> Floats:
    r, offset = _in_segments(m, m.r, contexts), _in_segments(m, m.offset, contexts)
    return np.asarray(offset + r * m.intercept)


def _variances_at(m: Moment, contexts: Floats) -> Floats:
    r = _in_segments(m, m.r, contexts)
    return np.asarray(r * (1.0 / m.ridge + r / m.schur))


ONE_HOT = RegressionRules(
    _shapes, _start, _predict, _doubt, _learn, _first_run, _levels_at, _variances_at
)
