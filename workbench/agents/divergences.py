"""Index agents that measure evidence by Kullback–Leibler divergence."""

import functools
from collections.abc import Callable

import numpy as np

from workbench.agents import anchored
from workbench.agents.base import Agent, Group
from workbench.agents.choosing import on_offer, pick_largest
from workbench.agents.mixins import AssumesModel, Optimistic, by_index, scaled
from workbench.agents.moments import Moment, largest_on_offer
from workbench.agents.rules import Feedback, Rules
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.numerals import numeral
from workbench.kernels.bounds import entropy, kl_upper
from workbench.kernels.lanes import Bits, Lanes, State, lanes, maximum, sqrt, where
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, log
from workbench.testbeds import Problem


def _learn_bernoulli(s: State, got: Feedback) -> None:
    wins = s.wins[got.arm] + scaled(s, got.reward)
    s.wins[got.arm] = wins
    s.mean[got.arm] = wins / got.n
    s.entropy[got.arm] = entropy(wins / got.n)


def _learn_gaussian(s: State, got: Feedback) -> None:
    s.mean[got.arm] = got.mean


class _Divergent(AssumesModel):
    group = Group.BOUNDS
    traits = Traits(keeps_estimates=True)

    def estimates(self, m: Moment) -> Floats:
        mean = m.low + m.span * m.mean if self.is_bernoulli(m.problem) else m.mean
        return np.where(m.n > 0, mean, np.nan)


def _bernoulli_bound(s: State, a: int | Lanes, t: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return the q that solves N·kl(m, q) = ln t, and its two derivatives by ln t."""
    mean = s.mean[a]
    per_pull = 1.0 / maximum(s.n[a], 1.0)
    q = kl_upper(mean, s.entropy[a], log(t) * per_pull)
    per_gap = where(q > mean, 1.0 / (q - mean), 0.0)
    rise = q * (1.0 - q) * per_gap
    slope = rise * per_pull
    return q, slope, slope * per_pull * (1.0 - 2.0 * q - rise) * per_gap


def _gaussian_bound(s: State, a: int, t: int) -> Lanes:
    return s.mean[a] + s.noise_sd * sqrt(2.0 * log(t) / s.n[a])


class KlUcb(Optimistic, _Divergent):
    """The tightest bound of the UCB family. Far better than UCB1 when successes are rare."""

    kind = "kl-ucb"
    title = "KL-UCB"
    known_as = ("Kullback-Leibler",)
    rule_text = rule(
        r"A = \argmax_a q(a)",
        r"q = \text{the largest with }N\,\operatorname{kl}(m, q) ≤ \ln t",
        r"\text{Gaussian: }q = m + σ\,\sqrt{\frac{2 \ln t}{N}}",
        q="a mean that the arm's rewards do not rule out",
        σ="the standard deviation that the agent assumes",
    )
    source = "Garivier and Cappé (2011)"
    run_fields = anchored.RUN_FIELDS
    arm_fields = ("mean", "wins", "entropy", *anchored.ARM_FIELDS)

    def rules(self, problem: Problem) -> Rules:
        if self.is_bernoulli(problem):
            return anchored.with_bounds(
                Rules(self.start, self.choose, _learn_bernoulli),
                _bernoulli_bound,
                untried_first=True,
            )
        return Rules(self.start, by_index(_gaussian_bound), _learn_gaussian)

    def scores(self, m: Moment) -> Floats:
        return np.asarray(m.low + m.span * m.score if self.is_bernoulli(m.problem) else m.score)

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        return self.estimates(m), super().intervals(m)[1]

    def interval_name(self) -> str:
        return "estimate up to the agent's own bound"

    def working(self, m: Moment, arm: int) -> str:
        mean, n, t, bound = (numeral(x) for x in (m.mean[arm], m.n[arm], m.t, m.score[arm]))
        if self.is_bernoulli(m.problem):
            return f"{n}·kl({mean}, q) ≤ ln {t} up to q = {bound}"
        return f"{mean} + {numeral(m.noise_sd)}·√(2 ln {t} / {n}) = {bound}"


def _bernoulli_kl(s: State, a: int, best: Lanes) -> Lanes:
    mean = s.mean[a]
    kl = -s.entropy[a] - mean * log(best) - (1.0 - mean) * log(1.0 - best)
    return where(mean < best, where(best < 1.0, kl, INF), 0.0)


def _gaussian_kl(s: State, a: int, best: Lanes) -> Lanes:
    gap = best - s.mean[a]
    return gap * gap * (0.5 / (s.noise_sd * s.noise_sd))


@functools.cache
def _imed_rules(kl: Callable[..., Lanes], learn_mean: Callable[..., None]) -> Rules:
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        best = lanes(-INF)
        for a in range(s.arms):
            best = maximum(best, where((s.n[a] > 0.0) & on_offer(s, a), s.mean[a], -INF))
        for a in range(s.arms):
            s.score[a] = where(s.n[a] > 0.0, -(s.n[a] * kl(s, a, best) + s.log_n[a]), INF)
        return pick_largest(s, s.score, luck)

    def learn(s: State, got: Feedback) -> None:
        learn_mean(s, got)
        s.log_n[got.arm] = log(got.n)

    return Rules(Agent.start, choose, learn)


class Imed(_Divergent):
    """Is as efficient as KL-UCB in the long run, with no equation to solve."""

    kind = "imed"
    title = "IMED"
    known_as = ("indexed minimum empirical divergence",)
    rule_text = rule(
        r"A = \argmin_a \left[N\,\operatorname{kl}(m, M) + \ln N\right]",
        M="the largest mean of any arm",
    )
    source = "Honda and Takemura (2015)"
    arm_fields = ("mean", "wins", "entropy", "log_n")
    score_name = "Index"

    def rules(self, problem: Problem) -> Rules:
        if self.is_bernoulli(problem):
            return _imed_rules(_bernoulli_kl, _learn_bernoulli)
        return _imed_rules(_gaussian_kl, _learn_gaussian)

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.score)

    def working(self, m: Moment, arm: int) -> str:
        n, best = numeral(m.n[arm]), numeral(m.mean[(m.n > 0) & m.available].max())
        return f"−({n}·kl({numeral(m.mean[arm])}, {best}) + ln {n}) = {numeral(m.score[arm])}"
