"""Chernoff's rule: a likelihood-ratio test of the leader against each other arm."""

import functools
from collections.abc import Callable
from typing import Any

from workbench.agents.stopping.contract import NO_ARM, Stopping, StopRules, observe_nothing
from workbench.agents.stopping.rule import (
    EVIDENCE_FIELDS,
    SequentialRule,
    at_every_multiple,
    reward_model,
    sample_mean,
)
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.bounds import entropy
from workbench.kernels.lanes import Bits, Lanes, State, lanes, minimum, where
from workbench.kernels.maths import INF, clip, log
from workbench.testbeds import Problem


def _entropy_of(s: State, mean: Lanes) -> Lanes:
    return entropy(clip((mean - s.low) / s.span, 0.0, 1.0))


def _bernoulli_ratio(s: State, n: Lanes, mean: Lanes, other_n: Lanes, other: Lanes) -> Lanes:
    """Return the log-likelihood ratio for two Bernoulli arms having different or equal means."""
    pooled = (n * mean + other_n * other) / (n + other_n)
    apart = n * _entropy_of(s, mean) + other_n * _entropy_of(s, other)
    return (n + other_n) * _entropy_of(s, pooled) - apart


def _gaussian_ratio(s: State, n: Lanes, mean: Lanes, other_n: Lanes, other: Lanes) -> Lanes:
    gap = (mean - other) / s.noise_sd
    return 0.5 * gap * gap * n * other_n / (n + other_n)


@functools.cache
def _rules(log_ratio: Callable[[State, Lanes, Lanes, Lanes, Lanes], Lanes]) -> StopRules:
    def measure(s: State, agent: State, t: int) -> None:
        lead, lead_n, fewest = lanes(-INF), lanes(0.0), lanes(INF)
        for a in range(s.arms):  # arms that tie for the lead give no evidence, whichever is taken
            mean = sample_mean(agent, a)
            s.leader = where(mean > lead, a, s.leader)
            lead_n = where(mean > lead, agent.n[a], lead_n)
            lead = where(mean > lead, mean, lead)
            fewest = minimum(fewest, agent.n[a])
        weakest = lanes(INF)
        for a in range(s.arms):
            ratio = log_ratio(s, lead_n, lead, agent.n[a], sample_mean(agent, a))
            weakest = where(s.leader == a, weakest, minimum(weakest, ratio))
        s.evidence = where(fewest > 0.0, weakest, 0.0)
        s.boundary = log((log(t) + 1.0) / s.delta)

    def look(s: State, agent: State, t: int, luck: Bits) -> Lanes:
        measure(s, agent, t)
        return where(s.evidence > s.boundary, s.leader, NO_ARM)

    return StopRules(observe_nothing, at_every_multiple, look, measure)


class Chernoff(SequentialRule):
    """Names the best of many arms, with no control, and is wrong with a chance of about δ."""

    kind = "chernoff"
    title = "Chernoff's rule"
    rule_text = "Stop if N(a)·kl(m(a), m) + N(b)·kl(m(b), m) > ln((ln t + 1)/δ) for each rival b"
    source = "Garivier and Kaufmann (2016)"
    evidence_name = "Log-likelihood ratio"
    delta: float = param(
        0.05,
        "The allowed chance of naming an arm that is not the best.",
        label="Risk δ",
        symbol="δ",
        low=1e-100,
        below=1,
        slider=Slider(0.001, 0.5, log=True),
    )

    def stopping(self, problem: Problem) -> Stopping:
        return Stopping(
            _rules(_bernoulli_ratio if problem.bounds else _gaussian_ratio),
            {"delta": self.delta} | reward_model(problem) | self.timing(),
            (*EVIDENCE_FIELDS, "leader"),
        )

    def why(self, state: Any, named: int, arms: int) -> str:
        if arms == 1:
            return "it has no rival"
        ratio = f"{numeral(state.evidence)} > {numeral(state.boundary)}"
        return f"it led even its closest rival by a log-likelihood ratio of {ratio}"
