"""The z-test and the mSPRT, which compare each variant with the control (arm 0).

They differ only in when they check the z statistic, and in its threshold. z is computed as in
`stats.lifts`, which analyses a finished test.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.agents.choosing import argmax
from workbench.agents.stopping.contract import NO_ARM, Stopping, StopRules, observe_nothing
from workbench.agents.stopping.rule import (
    EVIDENCE_FIELDS,
    SequentialRule,
    StopRule,
    at_every_multiple,
    sample_mean,
)
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param, refuse
from workbench.base.numerals import numeral
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Real,
    State,
    any_lane,
    first_lane,
    lanes,
    maximum,
    sqrt,
    where,
)
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.maths import INF, log
from workbench.stats.boundaries import boundary_at, last_boundary
from workbench.stats.lifts import pooled_squares_of_rates, precision, welch_freedom
from workbench.testbeds import Problem

FEWEST_REWARDS = 30
_FEW_ARMS = 4  # up to here, passing over every arm costs less than picking one out in each lane
_MOST_DRAWN_LOOKS = 2000

Boundary = Callable[[State, Lanes, int], Lanes]  # (state, variance, step) -> threshold for |z|


def _add_square(s: State, arm: Lanes, reward: Lanes) -> None:
    """Add a reward to its arm's sum of squares, from which the variance is computed.

    Each reward is measured from the arm's first reward, so equal rewards give a variance of exactly
    0.
    """
    if not first_lane(s.all_tried):
        is_first = s.is_tried[arm] == 0.0
        s.origin[arm] = where(is_first, reward, s.origin[arm])
        s.is_tried[arm] = 1.0
        s.tried += lanes(is_first)
        s.all_tried = not any_lane(s.tried < s.arms)
    if s.arms <= _FEW_ARMS:
        for a in range(s.arms):
            offset = reward - s.origin[a]
            s.squares[a] += where(arm == a, offset * offset, 0.0)
    elif not any_lane(arm != first_lane(arm)):  # as in an even split
        a = int(first_lane(arm))
        offset = reward - s.origin[a]
        s.squares[a] += offset * offset
    else:
        offset = reward - s.origin[arm]
        s.squares[arm] += offset * offset


def _squares(s: State, agent: State, a: int) -> Lanes:
    """Return the sum of squared deviations of arm `a`'s rewards from their mean.

    For rewards with only two values, such as 0 and 1, it is computed from the mean alone.
    """
    mean = sample_mean(agent, a)
    if s.is_rate:
        return maximum(agent.n[a] * (mean - s.low) * (s.high - mean), 0.0)
    offset = mean - s.origin[a]
    return maximum(s.squares[a] - agent.n[a] * offset * offset, 0.0)


def _against_control(s: State, agent: State, a: int, lift: Lanes) -> tuple[Lanes, Lanes]:
    """Return the z statistic and the variance of `lift`: arm `a`'s mean minus the control's."""
    n, other_n = maximum(agent.n[a], 2.0), maximum(agent.n[0], 2.0)
    squares, other_squares = _squares(s, agent, a), _squares(s, agent, 0)
    h = precision(n, other_n)
    if s.is_rate:
        pooled = pooled_squares_of_rates(squares + other_squares, h, lift) / (n + other_n - 1.0)
        v = maximum(squares / (n * n) + other_squares / (other_n * other_n), pooled / h)
        return lift / sqrt(v), v
    own, other_own = squares / (n * (n - 1.0)), other_squares / (other_n * (other_n - 1.0))
    v = maximum(own + other_own, (squares + other_squares) / ((n + other_n - 2.0) * h))
    freedom = welch_freedom(own, n - 1.0, other_own, other_n - 1.0)
    # Wallace's (1959) formula gives the z that has the p-value of Student's t.
    z = sqrt((freedom - 0.5) * log(1.0 + lift * lift / (v * freedom)))
    return where(lift < 0.0, -z, z), v


@functools.cache
def _test_rules(
    boundary_for: Boundary, is_due: Callable[[State, int, int], bool], is_rate: bool
) -> StopRules:
    def measure(s: State, agent: State, t: int) -> None:
        """Compute each variant's z, and set `s.evidence` to the z that is highest for its boundary.

        The evidence is therefore below the lower boundary only when every variant's z is.
        """
        control = sample_mean(agent, 0)
        nearest = lanes(-INF)
        s.clear_lift[0] = -INF
        for a in range(1, s.arms):
            lift = sample_mean(agent, a) - control
            z, v = _against_control(s, agent, a, lift)
            is_ready = (agent.n[0] >= FEWEST_REWARDS) & (agent.n[a] >= FEWEST_REWARDS) & (v > 0.0)
            s.z[a] = where(is_ready, z, 0.0)
            boundary = boundary_for(s, where(is_ready, v, 0.0), t)
            s.clear_lift[a] = where(s.z[a] >= boundary, lift, -INF)
            progress = s.z[a] / boundary
            s.evidence = where(progress > nearest, s.z[a], s.evidence)
            s.boundary = where(progress > nearest, boundary, s.boundary)
            nearest = maximum(progress, nearest)

    def look(s: State, agent: State, t: int, luck: Bits) -> Lanes:
        measure(s, agent, t)
        named = where(s.evidence <= -s.boundary, 0.0, NO_ARM)
        if any_lane(s.evidence >= s.boundary):
            winner = argmax(s.clear_lift, luck)
            named = where(s.evidence >= s.boundary, winner, named)
        return named

    return StopRules(observe_nothing if is_rate else _add_square, is_due, look, measure)


class _AgainstControl(StopRule):
    evidence_name = "z against control"
    is_two_sided = True
    alpha: float = param(
        0.05,
        "The chance of naming a winner among equal arms that its boundary is set for.",
        label="False wins α",
        symbol="α",
        low=1e-12,
        below=1,
        slider=Slider(0.001, 0.2, log=True),
    )

    def check_fit(self, problem: Problem, traits: Traits) -> None:
        if problem.arms < 2:
            raise refuse("stop", f"{self.kind} needs a control and a variant: two arms", stop=None)

    def _stopping(
        self,
        problem: Problem,
        boundary_for: Boundary,
        is_due: Callable[[State, int, int], bool],
        constants: Constants,
    ) -> Stopping:
        low, high = problem.bounds or (0.0, 1.0)
        return Stopping(
            _test_rules(boundary_for, is_due, problem.is_rate),
            {"is_rate": problem.is_rate, "low": low, "high": high, **constants},
            (*EVIDENCE_FIELDS, "tried", "all_tried"),
            ("z", "clear_lift", "is_tried", "origin", "squares"),
        )

    def why(self, state: Any, named: int, arms: int) -> str:
        z, boundary = numeral(state.evidence), numeral(state.boundary)
        if named == 0:
            return f"every variant was clearly worse than the control: z = {z} ≤ −{boundary}"
        if state.z[named] != state.evidence:
            return "it was the furthest ahead of the variants that clearly beat the control"
        return f"it clearly beat the control: z = {z} ≥ {boundary}"


def _looks_before(s: State, t: int) -> int:
    """Return how many planned checks come before step `t`. Check i is at lag + ⌊i·by/looks⌋."""
    looks = (max(t - int(s.lag), 1) * int(s.looks) - 1) // int(s.by)
    return min(looks, int(s.looks))


def _at_planned_looks(s: State, t: int, batch: int) -> bool:
    return _looks_before(s, t + 1) > _looks_before(s, t)


def _planned_boundary(s: State, v: Lanes, t: int) -> Lanes:
    if s.narrows:
        return s.constant * sqrt(s.looks / maximum(_looks_before(s, t + 1), 1.0))
    return lanes(s.constant)


class ZTest(_AgainstControl):
    """The classic A/B test: one look at the end, or a few planned ones with stricter boundaries."""

    kind = "z-test"
    title = "z-test"
    rule_text = "At steps ⌊i·by/looks⌋, stop if |D|/√v reaches the boundary"
    source = "Pocock (1977); O'Brien and Fleming (1979)"
    looks: int = param(
        1,
        "How many equally spaced looks it takes.",
        whole=True,
        low=1,
        high=1e9,
        slider=Slider(1, 100, log=True),
    )
    boundary: str = param(
        "obrien-fleming",
        "How the looks share α: strict at first, the same at each, or not at all, as in peeking.",
        forms="",
        words=("obrien-fleming", "pocock", "none"),
    )
    by: int | None = param(
        None,
        "The step of the last look.",
        label="Last look",
        whole=True,
        low=1,
        high=1e9,
        unset="the horizon",
        advanced=True,
    )
    lag: int = param(
        0,
        "Steps by which every look is put off, to wait for late rewards.",
        whole=True,
        low=0,
        high=1e9,
        advanced=True,
    )

    def caution(self, traits: Traits) -> str:
        if traits.ignores_rewards:
            return ""
        return (
            "A z-test cannot hold α on an agent that moves traffic to the leader, so it may name "
            "false winners more often. msprt can."
        )

    def _by(self, problem: Problem) -> int:
        return self.by or max(problem.horizon - self.lag, 1)

    def _constant(self, problem: Problem) -> float:
        return last_boundary(self.alpha / (problem.arms - 1), self.looks, self.boundary)

    def stopping(self, problem: Problem) -> Stopping:
        constants = {
            "looks": self.looks,
            "by": self._by(problem),
            "lag": self.lag,
            "constant": self._constant(problem),
            "narrows": self.boundary == "obrien-fleming",
        }
        return self._stopping(problem, _planned_boundary, _at_planned_looks, constants)

    def planned_looks(self, problem: Problem) -> tuple[Floats, Floats]:
        looks = np.linspace(1, self.looks, min(self.looks, _MOST_DRAWN_LOOKS)).round()
        steps = self.lag + np.floor(looks * self._by(problem) / self.looks)
        boundaries = boundary_at(self._constant(problem), looks, self.looks, self.boundary)
        taken = (steps > self.lag) & (steps <= problem.horizon)
        return steps[taken], boundaries[taken]


def mixture_boundary(v: Lanes, effect: Real, log_threshold: Real) -> Lanes:
    """Return the |z| at which the mSPRT stops. It is infinite if the variance `v` is 0."""
    ratio = effect * effect / v
    squared = (1.0 + 1.0 / ratio) * (2.0 * log_threshold + log(1.0 + ratio))
    return where(v > 0.0, sqrt(squared), INF)


def _mixture_boundary(s: State, v: Lanes, t: int) -> Lanes:
    return mixture_boundary(v, s.effect, s.log_threshold)


class Msprt(_AgainstControl, SequentialRule):
    """Always valid: look as often as you like and α still holds. It pays with a longer test."""

    kind = "msprt"
    title = "Always-valid test (mSPRT)"
    rule_text = "Stop if √(v/(v + τ²))·exp(τ²D²/(2v(v + τ²))) ≥ (k − 1)/α"
    source = "Johari, Koomen, Pekelis and Walsh (2017)"
    effect: float = param(
        0.1,
        "τ: about the difference in means that you expect. The test is quickest to find that one.",
        label="Effect τ",
        symbol="τ",
        low=1e-12,
        slider=Slider(0.001, 2, log=True),
    )

    def stopping(self, problem: Problem) -> Stopping:
        threshold = (problem.arms - 1) / self.alpha
        constants = {"effect": self.effect, "log_threshold": math.log(threshold)}
        constants |= self.timing()
        return self._stopping(problem, _mixture_boundary, at_every_multiple, constants)
