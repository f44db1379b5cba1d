"""An agent that tests each arm's rewards for a change, and forgets them when it finds one."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.agents.base import RESTARTS, Agent, Group
from workbench.agents.beliefs import NormalBelief
from workbench.agents.choosing import ARM_LUCK, COIN, COIN_LUCK, any_on_offer, pick_largest
from workbench.agents.mixins import AssumesModel, Optimistic, scaled
from workbench.agents.moments import Moment, any_arm, largest_on_offer
from workbench.agents.rules import Feedback, Rules
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.bounds import entropy, kl_upper
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    State,
    any_lane,
    floor,
    lanes,
    maximum,
    sqrt,
    where,
)
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, clip, log
from workbench.kernels.streams import fork, uniform
from workbench.testbeds import Problem

# An arm keeps its running sum after each of its last 8 rewards, after the last 8 multiples of 4,
# of 16, and so on. Those are the splits; the oldest lies 30 million rewards back.
_RING, _THINNING, _LEVELS = 8, 4.0, 12


class _Family(NamedTuple):
    """The functions that depend on the rewards' distribution.

    A split divides an arm's `n` rewards into the first `early` ones and the rest.
    """

    value: Callable[[State, Lanes], Lanes]
    bound: Callable[[State, int, Lanes], Lanes]
    scale: Callable[[State, Lanes], Lanes]  # kl(p, mean) ≤ (p − mean)² / this
    evidence: Callable[[State, Lanes, Lanes, Lanes, Lanes], Lanes]


def _bernoulli_bound(s: State, a: int, budget: Lanes) -> Lanes:
    return kl_upper(s.mean[a], s.entropy[a], budget)


def _bernoulli_scale(s: State, mean: Lanes) -> Lanes:
    return mean * (1.0 - mean)


def _total_entropy(n: Lanes, total: Lanes) -> Lanes:
    return n * entropy(clip(total / n, 0.0, 1.0))


def _bernoulli_evidence(s: State, n: Lanes, total: Lanes, early: Lanes, early_sum: Lanes) -> Lanes:
    apart = _total_entropy(early, early_sum) + _total_entropy(n - early, total - early_sum)
    return _total_entropy(n, total) - apart


def _unscaled(s: State, reward: Lanes) -> Lanes:
    return reward


def _gaussian_bound(s: State, a: int, budget: Lanes) -> Lanes:
    return s.mean[a] + s.noise_sd * sqrt(2.0 * budget)


def _gaussian_scale(s: State, mean: Lanes) -> Lanes:
    return lanes(2.0 * s.noise_sd * s.noise_sd)


def _gaussian_evidence(s: State, n: Lanes, total: Lanes, early: Lanes, early_sum: Lanes) -> Lanes:
    excess = early_sum - early * total / n
    return excess * excess * n / (early * (n - early) * _gaussian_scale(s, total / n))


_BERNOULLI = _Family(scaled, _bernoulli_bound, _bernoulli_scale, _bernoulli_evidence)
_GAUSSIAN = _Family(_unscaled, _gaussian_bound, _gaussian_scale, _gaussian_evidence)


def _slot(ring: Lanes, multiple: Lanes) -> Lanes:
    return ring + multiple - floor(multiple / _RING) * _RING


@functools.cache
def _rules(family: _Family) -> Rules:
    value, bound, scale, evidence = family
    is_bernoulli = family is _BERNOULLI

    def choose(s: State, t: int, luck: Bits) -> Lanes:
        for a in range(s.arms):
            budget = log(t - s.restarted_at[a]) / maximum(s.count[a], 1.0)
            s.score[a] = where(s.count[a] > 0.0, bound(s, a, budget), INF)
        best = pick_largest(s, s.score, luck)
        s.coin = uniform(fork(luck, COIN_LUCK))
        s.reason = where(s.coin < s.explore, COIN, s.reason)
        return where(s.coin < s.explore, any_on_offer(s, fork(luck, ARM_LUCK)), best)

    def test_splits(s: State, arm: Lanes, n: Lanes, total: Lanes) -> Lanes:
        """Test an arm's rewards for a change point, and store their new running sum.

        Return the largest log-likelihood ratio that reaches the threshold, or 0 if none does.
        """
        mean = total / n
        found = lanes(0.0)
        spacing = 1.0
        needed = s.threshold * scale(s, mean) / n
        for level in range(_LEVELS):
            if not any_lane(n >= spacing):
                break
            ring = (arm * _LEVELS + level) * _RING
            latest = floor(n / spacing)
            for back in range(_RING):
                multiple = floor((n - 1.0) / spacing) - back
                early = multiple * spacing
                early_sum = s.buffer[_slot(ring, multiple)]
                excess = early_sum - early * mean
                # A cheap bound rules out nearly every split, and spares its logarithms.
                suspect = (early > 0.0) & (excess * excess > needed * early * (n - early))
                if any_lane(suspect):
                    measured = evidence(s, n, total, early, early_sum)
                    passes = suspect & (measured >= s.threshold)
                    found = where(passes, maximum(measured, found), found)
            slot = _slot(ring, latest)
            s.buffer[slot] = where(latest * spacing == n, total, s.buffer[slot])
            spacing *= _THINNING
        return found

    def learn(s: State, got: Feedback) -> None:
        arm = got.arm
        n, total = s.count[arm] + 1.0, s.sum[arm] + value(s, got.reward)
        s.threshold = 1.5 * log(n) + s.log_rarity
        s.evidence = test_splits(s, arm, n, total)
        changed = s.evidence > 0.0
        s.count[arm] = where(changed, 0.0, n)
        s.sum[arm] = where(changed, 0.0, total)
        s.mean[arm] = total / n
        if is_bernoulli:
            s.entropy[arm] = entropy(total / n)
        if any_lane(changed):
            s.restarts[arm] += lanes(changed)
            s.restarted_at[arm] = where(changed, got.step, s.restarted_at[arm])

    return Rules(Agent.start, choose, learn)


class GlrKlUcb(Optimistic, AssumesModel):
    """KL-UCB that starts an arm again when its rewards change. It needs no window or discount."""

    kind = "glr-kl-ucb"
    title = "GLR-KL-UCB"
    known_as = ("change detection", "change point", "generalised likelihood ratio", "restarts")
    group = Group.FORGETTING
    rule_text = rule(
        r"A = \text{any with chance }α\text{, else by kl-ucb}",
        r"\text{restart an arm if, for some }n",
        r"n\,\operatorname{kl}(p, m) + (N - n)\,\operatorname{kl}(q, m)",
        r"≥ 1.5 \ln N + 0.5 \ln T",
        α="the chance of pulling any arm, so that none changes unseen",
        N="how many rewards the arm has given since its restart",
        n="how many of them come before a split",
        p="the mean before the split",
        q="the mean after it",
        T="the number of steps",
    )
    source = "Besson, Kaufmann, Maillard and Seznec (2022)"
    traits = Traits(tosses_coin=True, restarts_arms=True)
    run_fields = ("coin", "threshold", "evidence")
    arm_fields = ("count", "sum", "mean", "entropy", "restarts", "restarted_at")
    explore: float = param(
        0.01,
        "Chance of pulling any arm, so that a change in a neglected one is seen.",
        label="Exploration α",
        symbol="α",
        low=0,
        high=1,
        slider=Slider(0, 0.2),
    )

    def rules(self, problem: Problem) -> Rules:
        return _rules(_BERNOULLI if self.is_bernoulli(problem) else _GAUSSIAN)

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"log_rarity": math.log(problem.horizon) / 2}

    def buffer_length(self, problem: Problem) -> int:
        return problem.arms * _LEVELS * _RING

    def _as_rewards(self, m: Moment, values: Floats) -> Floats:
        return np.asarray(m.low + m.span * values if self.is_bernoulli(m.problem) else values)

    def counts(self, m: Moment) -> Floats:
        return np.asarray(m.count)

    def estimates(self, m: Moment) -> Floats:
        return np.where(m.count > 0, self._as_rewards(m, m.mean), np.nan)

    def scores(self, m: Moment) -> Floats:
        return self._as_rewards(m, m.score)

    def belief(self, m: Moment) -> NormalBelief:
        spread = m.problem.noise_sd / np.sqrt(np.maximum(m.count, 1))
        return NormalBelief(self.estimates(m), np.where(m.count > 0, spread, np.inf))

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        return self.estimates(m), super().intervals(m)[1]

    def interval_name(self) -> str:
        return "estimate up to the agent's own bound"

    def chances(self, m: Moment) -> Floats:
        return (1 - self.explore) * largest_on_offer(m, m.score) + self.explore * any_arm(m)

    def held(self, m: Moment) -> dict[str, Floats]:
        return {"Rewards remembered N": m.count, RESTARTS: m.restarted_at}

    def working(self, m: Moment, arm: int) -> str:
        if m.reason == COIN:
            return f"coin {numeral(m.coin)} < α = {numeral(self.explore)}: any arm"
        mean, n, bound = (numeral(one[arm]) for one in (m.mean, m.count, m.score))
        age = numeral(m.t - m.restarted_at[arm])
        if self.is_bernoulli(m.problem):
            return f"{n}·kl({mean}, q) ≤ ln {age} up to q = {bound}"
        return f"{mean} + {numeral(m.noise_sd)}·√(2 ln {age} / {n}) = {bound}"

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        if after.restarts[arm] == before.restarts[arm]:
            return super().update_text(before, after, arm, reward)
        test = f"evidence {numeral(after.evidence)} ≥ {numeral(after.threshold)}"
        return f"Restart: {test}; it forgets {numeral(before.count[arm] + 1)} rewards"
