"""Bayesian stopping rules. They use the same posteriors as Thompson sampling's default prior.

Their integrals are slow, so most checks skip them. A rule's statistic can change only as fast as
the posteriors move in the Fisher information metric. Each integral therefore also gives a `slack`:
the distance that the posteriors must move before the rule could stop.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.agents.choosing import argmax, top
from workbench.agents.stopping import integrals
from workbench.agents.stopping.contract import NO_ARM, Stopping, StopRules, observe_nothing
from workbench.agents.stopping.rule import (
    EVIDENCE_FIELDS,
    SequentialRule,
    at_every_multiple,
    reward_model,
    sample_mean,
    scaled_wins,
)
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Mask,
    State,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.maths import INF
from workbench.testbeds import Problem

_CAUTION = 0.8  # the share of the slack that is used, since the distance is approximate
_CHANCE_ERROR, _LOSS_ERROR = 0.002, 0.05  # the second is relative


class _Posteriors(NamedTuple):
    """The compiled functions for one family of posteriors (Beta or normal) in a stopping rule."""

    shape: integrals.Shape
    update: Callable[[State, State], None]  # sets each arm's `first`, `second` and `mean`
    moved: Callable[[State, State, int], Lanes]  # an arm's squared Fisher distance since `update`
    variance: Callable[[State, int], Lanes]
    is_proper: Callable[[State, State], Mask]


def _update_beta(s: State, agent: State) -> None:
    for a in range(s.arms):
        wins = scaled_wins(s, agent, a)
        s.first[a], s.second[a] = 1.0 + wins, 1.0 + (agent.n[a] - wins)
        s.mean[a] = s.first[a] / (2.0 + agent.n[a])


def _beta_moved(s: State, agent: State, a: int) -> Lanes:
    wins = scaled_wins(s, agent, a)
    up = (1.0 + wins) / s.first[a] - 1.0
    down = (1.0 + (agent.n[a] - wins)) / s.second[a] - 1.0
    return (up - down) * (up - down) * s.mean[a] * s.second[a] + (up * up + down * down) * (2 / 3)


def _beta_variance(s: State, a: int) -> Lanes:
    return s.mean[a] * (1.0 - s.mean[a]) / (s.first[a] + s.second[a] + 1.0)


def _always(s: State, agent: State) -> Mask:
    return s.live == s.live


def _update_normal(s: State, agent: State) -> None:
    """Set each arm's normal posterior: `first` is its mean, and `second` its count of rewards.

    `first` is measured from the best arm's mean, in units of σ, to limit rounding errors.
    """
    for a in range(s.arms):
        s.mean[a] = sample_mean(agent, a)
    s.origin = top(s.mean)
    for a in range(s.arms):
        s.first[a] = (s.mean[a] - s.origin) / s.noise_sd
        s.second[a] = maximum(agent.n[a], 1.0)


def _normal_moved(s: State, agent: State, a: int) -> Lanes:
    shift = (sample_mean(agent, a) - s.mean[a]) / s.noise_sd
    growth = agent.n[a] / s.second[a] - 1.0
    return shift * shift * agent.n[a] + 0.5 * growth * growth


def _normal_variance(s: State, a: int) -> Lanes:
    return 1.0 / s.second[a]


def _all_tried(s: State, agent: State) -> Mask:
    """Tell whether every arm has a reward. Under a flat prior, an untried arm could be anything."""
    fewest = agent.n[0]
    for a in range(1, s.arms):
        fewest = minimum(fewest, agent.n[a])
    return fewest > 0.0


BETA = _Posteriors(integrals.BETA, _update_beta, _beta_moved, _beta_variance, _always)
NORMAL = _Posteriors(integrals.NORMAL, _update_normal, _normal_moved, _normal_variance, _all_tried)


def _screened(
    model: _Posteriors,
    integrate: Callable[[State], None],
    verdict: Callable[[State, Bits], Lanes],
) -> StopRules:
    """Build a stopping rule that skips its slow integral until the posteriors have moved enough.

    Args:
        model: the kind of posterior.
        integrate: sets the evidence, the boundary and the slack.
        verdict: returns the arm to name, or `NO_ARM`.
    """
    update, moved, is_proper = model.update, model.moved, model.is_proper

    def measure(s: State, agent: State, t: int) -> None:
        update(s, agent)
        integrate(s)
        s.slack = where(is_proper(s, agent), _CAUTION * s.slack, 0.0)
        s.evidence = where(is_proper(s, agent), s.evidence, s.unknown)

    def look(s: State, agent: State, t: int, luck: Bits) -> Lanes:
        distance = lanes(0.0)
        for a in range(s.arms):
            distance += moved(s, agent, a)
        is_open = (s.live > 0.0) & (s.has_fired == 0.0) & is_proper(s, agent)
        may_fire = is_open & ~(distance < s.slack * s.slack)
        if not any_lane(may_fire):
            return lanes(NO_ARM)
        measure(s, agent, t)
        named = where(may_fire, verdict(s, luck), NO_ARM)
        s.has_fired = where(named == NO_ARM, s.has_fired, 1.0)
        return named

    return StopRules(observe_nothing, at_every_multiple, look, measure)


def _surest(s: State, luck: Bits) -> Lanes:
    arm = argmax(s.chance, luck)
    return where(s.evidence >= s.boundary, arm, NO_ARM)


@functools.cache
def _chance_rules(model: _Posteriors) -> StopRules:
    find_chances = integrals.chances_of_being_best(model.shape)

    def integrate(s: State) -> None:
        find_chances(s)
        s.evidence = top(s.chance)
        s.boundary = s.confidence
        # For a probability p, arcsin √p changes at most half as fast as the posteriors move.
        # `gap` is the sine of the change that is needed to reach the confidence level.
        now = minimum(s.evidence + _CHANCE_ERROR, 1.0)
        gap = sqrt(s.confidence * (1.0 - now)) - sqrt(now * (1.0 - s.confidence))
        s.slack = 2.0 * maximum(gap, 0.0)

    return _screened(model, integrate, _surest)


def _safest(s: State, luck: Bits) -> Lanes:
    arm = argmax(s.mean, luck)
    return where(s.evidence <= s.boundary, arm, NO_ARM)


@functools.cache
def _loss_rules(model: _Posteriors) -> StopRules:
    find_loss = integrals.expected_loss(model.shape)
    variance = model.variance

    def integrate(s: State) -> None:
        lead = top(s.mean)
        leader = lanes(0.0)
        widest = lanes(0.0)
        for a in range(s.arms):
            leader = where(s.mean[a] == lead, a, leader)
            widest = maximum(widest, variance(s, a))
        loss = find_loss(s, leader)
        s.evidence = loss * s.unit
        s.boundary = s.loss
        # An expected value changes by at most the distance that the posteriors move, times the
        # quantity's standard deviation. For the loss, that is below √(loss·typical).
        typical = loss + 3.0 * sqrt(2.0 * widest)
        gap = sqrt(loss * (1.0 - _LOSS_ERROR)) - sqrt(s.loss / s.unit)
        s.slack = 2.0 * maximum(gap, 0.0) / sqrt(typical)

    return _screened(model, integrate, _safest)


_RUN_FIELDS = (*EVIDENCE_FIELDS, "slack", "has_fired", "origin")
_ARM_FIELDS = ("mean", *integrals.POSTERIOR_FIELDS, *integrals.SWEEP_FIELDS)


class Posterior(SequentialRule):
    """Stops when one arm is probably the best. Easy to explain, but it holds no false-win rate."""

    kind = "posterior"
    title = "Chance of being best"
    rule_text = "Stop if P(arm a is best) ≥ confidence"
    evidence_name = "Chance best"
    evidence_is_share = True
    confidence: float = param(
        0.95,
        "The chance of being best at which an arm is named.",
        above=0,
        below=1,
        slider=Slider(0.5, 0.999),
    )

    def stopping(self, problem: Problem) -> Stopping:
        constants = {"confidence": self.confidence, "unknown": 1 / problem.arms}
        return Stopping(
            _chance_rules(BETA if problem.bounds else NORMAL),
            constants | reward_model(problem) | self.timing(),
            _RUN_FIELDS,
            (*_ARM_FIELDS, *integrals.CHANCE_FIELDS),
        )

    def why(self, state: Any, named: int, arms: int) -> str:
        return f"its chance of being best reached {state.evidence:.1%}"


class ExpectedLoss(SequentialRule):
    """Stops when choosing the leader now would cost next to nothing, even if the arms are equal."""

    kind = "expected-loss"
    title = "Expected loss"
    rule_text = "Stop if E[max μ] − max E[μ] ≤ loss"
    evidence_name = "Expected loss"
    evidence_falls = True
    loss: float = param(
        0.001,
        "The expected loss of reward, on each later pull, that you do not care about.",
        above=0,
        slider=Slider(1e-5, 0.1, log=True),
    )

    def stopping(self, problem: Problem) -> Stopping:
        model = reward_model(problem)
        unit = model["span"] if problem.bounds else model["noise_sd"]
        return Stopping(
            _loss_rules(BETA if problem.bounds else NORMAL),
            {"loss": self.loss, "unit": unit, "unknown": INF} | model | self.timing(),
            _RUN_FIELDS,
            _ARM_FIELDS,
        )

    def why(self, state: Any, named: int, arms: int) -> str:
        loss = f"{numeral(state.evidence)} ≤ {numeral(state.boundary)}"
        return f"the expected loss of choosing it fell to {loss}"
