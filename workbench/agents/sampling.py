"""Agents that choose from a posterior."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, cast

import numpy as np

from workbench.agents import anchored
from workbench.agents.choosing import (
    ARM_LUCK,
    COIN,
    COIN_LUCK,
    argmax,
    nth_on_offer,
    offer_count,
    on_offer,
    pick_largest,
    pick_winner,
)
from workbench.agents.moments import Moment, among_largest, largest_on_offer
from workbench.agents.posteriors import BETA, NORMAL, Bayesian, Model, bayes_rules
from workbench.agents.rules import Rules
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param, refuse
from workbench.base.numerals import numeral, short
from workbench.kernels.bounds import beta_quantile_one_in, log_beta
from workbench.kernels.lanes import Bits, Lanes, State, floor, maximum, sqrt, where
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, exp, log, normal_quantile_one_in
from workbench.kernels.streams import fork, uniform
from workbench.stats.largest import chance_largest_beta, chance_largest_normal
from workbench.testbeds import Problem

_SHARE_LUCK = -4
_MOST_ARMS_INTEGRATED = 50  # with more, the integral is too slow for every frame of the window
Choose = Callable[[State, int, Bits], Lanes]


@functools.cache
def _with_min_share(choose: Choose) -> Choose:
    """Wrap `choose` so that every arm is pulled with a probability of at least `s.min_share`."""

    def choose_or_share(s: State, t: int, luck: Bits) -> Lanes:
        arm = choose(s, t, luck)
        if s.min_share > 0.0:
            lot = floor(uniform(fork(luck, _SHARE_LUCK)) / s.min_share)
            s.lot = where(lot < offer_count(s), nth_on_offer(s, lot), maximum(lot, s.arms))
            s.reason = where(s.lot < s.arms, COIN, s.reason)
            arm = where(s.lot < s.arms, s.lot, arm)
        return arm

    return choose_or_share


def _was_shared_out(m: Moment) -> bool:
    return bool(m.min_share > 0 and m.lot < m.problem.arms)


class Thompson(Bayesian):
    """Pulls each arm as often as it is likely to be the best. A strong default, also in batches."""

    kind = "thompson"
    title = "Thompson sampling"
    known_as: ClassVar[tuple[str, ...]] = ("posterior sampling", "Bayesian bandit", "TS")
    short_name = "Thompson"
    rule_text = rule(r"θ(a) ∼ \text{posterior of arm }a", r"A = \argmax_a θ(a)")
    source = "Thompson (1933)"
    score_name = "Draw"
    run_fields: ClassVar[tuple[str, ...]] = ("lot",)  # an arm, if the minimum share decides
    min_share: float = param(
        0.0,
        "The least share of the pulls that every arm keeps, however bad it looks.",
        label="Least share",
        low=0,
        high=1,
        slider=Slider(0, 0.25),
        advanced=True,
    )

    def values(self, problem: Problem) -> dict[str, Any]:
        if self.min_share * problem.arms > 1 + 1e-9:
            most = 1 / problem.arms
            reason = f"{problem.arms:,} arms cannot each have more than {short(most)}"
            raise refuse("min_share", reason, min_share=most / 10)
        return super().values(problem)

    def rules(self, problem: Problem) -> Rules:
        rules = super().rules(problem)
        return rules._replace(choose=_with_min_share(rules.choose))

    @staticmethod
    @functools.cache
    def rules_for(model: Model) -> Rules:
        draw_scores = model.draw_scores

        def choose(s: State, t: int, luck: Bits) -> Lanes:
            return pick_winner(s, draw_scores(s, luck), s.score, luck)

        return bayes_rules(model)._replace(choose=choose)

    def chances(self, m: Moment) -> Floats | None:
        model = BETA if self.is_bernoulli(m.problem) else NORMAL
        among = self._chances_among(model, m.first[m.available], m.second[m.available])
        if among is None:
            return None
        chances = np.zeros(m.problem.arms)
        chances[m.available] = (1 - self.min_share * len(among)) * among + self.min_share
        return chances

    def _chances_among(self, model: Model, first: Floats, second: Floats) -> Floats | None:
        """Return each arm's probability of being chosen, or None if it is too hard to integrate.

        `first` and `second` are the two parameters of each arm's posterior.
        """
        if np.isinf(first).any():
            return among_largest(first)
        if len(first) > _MOST_ARMS_INTEGRATED:
            return None
        if model is NORMAL:
            return chance_largest_normal(first, second)
        is_smooth = min(first.min(), second.min()) >= 1
        return chance_largest_beta(first, second) if is_smooth else None

    def working(self, m: Moment, arm: int) -> str:
        if _was_shared_out(m):
            return f"one pull in {numeral(1 / m.min_share)} goes to this arm, whatever the draws"
        return f"θ ~ {self.posterior_text(m, arm)} came out at {numeral(m.score[arm])}"


def _beta_quantile(s: State, arm: int | Lanes, n: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return the 1 − 1/n quantile of an arm's Beta posterior, and its two derivatives by ln n."""
    a, b = s.first[arm], s.second[arm]
    log_norm = log_beta(a, b)
    q = beta_quantile_one_in(n, a, b, log_norm)
    slope = exp(log_norm - (a - 1.0) * log(q) - (b - 1.0) * log(1.0 - q)) / n
    bend = -slope * (1.0 + slope * ((a - 1.0) / q - (b - 1.0) / (1.0 - q)))
    is_inside = (q > 1e-100) & (q < 1.0)
    return q, where(is_inside, slope, 0.0), where(is_inside, bend, 0.0)


def _choose_by_normal_quantile(s: State, t: int, luck: Bits) -> Lanes:
    z = normal_quantile_one_in(t + 1)
    for a in range(s.arms):
        s.score[a] = s.first[a] + z * s.second[a]
    return pick_largest(s, s.score, luck)


class BayesUcb(Bayesian):
    """Optimism with a posterior: a quantile that rises with time. It uses no randomness."""

    kind = "bayes-ucb"
    title = "Bayes-UCB"
    rule_text = rule(
        r"A = \argmax_a q(a)",
        r"q = \text{posterior quantile at }1 - \frac{1}{t + 1}",
        q="a value that the arm's mean is unlikely to exceed",
    )
    source = "Kaufmann, Cappé and Garivier (2012)"
    score_name = "Quantile"
    run_fields = anchored.RUN_FIELDS
    arm_fields = (*Bayesian.arm_fields, *anchored.ARM_FIELDS)

    @staticmethod
    def rules_for(model: Model) -> Rules:
        if model is BETA:
            return anchored.with_bounds(bayes_rules(model), _beta_quantile, steps_ahead=1)
        return bayes_rules(model)._replace(choose=_choose_by_normal_quantile)

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.score)

    def working(self, m: Moment, arm: int) -> str:
        level = f"1 − 1/{numeral(m.t + 1)}"
        return f"{self.posterior_text(m, arm)} at {level} is {numeral(m.score[arm])}"


class TopTwoThompson(Thompson):
    """Aims to find the winner rather than to earn: it keeps testing the closest challenger."""

    kind = "top-two-thompson"
    title = "Top-two Thompson"
    known_as = ("TTTS", "best-arm identification")
    short_name = "top-two Thompson"
    rule_text = rule(
        r"I = \text{Thompson’s arm}",
        r"A = I\text{ with probability }β\text{, else}",
        r"A = \argmin_a \frac{\max(0, μ(I) - μ(a))}{\sqrt{v(I) + v(a)}}",
        I="the leader: the arm with the largest draw",
        β="the leader's share of the pulls",
        μ="the posterior's mean",
        v="the posterior's variance",
    )
    source = "Russo (2016); a normal approximation to T3C of Shang et al. (2020)"
    traits = Traits(tosses_coin=True)
    run_fields = (*Thompson.run_fields, "leader", "coin")
    arm_fields = (*Bayesian.arm_fields, "closeness")
    beta: float = param(
        0.5,
        "Chance of pulling the leader rather than its challenger.",
        label="Leader's share β",
        symbol="β",
        low=0,
        high=1,
        slider=Slider(0, 1),
    )

    @staticmethod
    @functools.cache
    def rules_for(model: Model) -> Rules:
        moments = model.moments
        choose_leader = Thompson.rules_for(model).choose

        def choose(s: State, t: int, luck: Bits) -> Lanes:
            s.leader = choose_leader(s, t, luck)
            lead, lead_variance = moments(s.first[s.leader], s.second[s.leader])
            for a in range(s.arms):
                mean, variance = moments(s.first[a], s.second[a])
                distance = maximum(lead - mean, 0.0) / sqrt(lead_variance + variance)
                s.closeness[a] = where((s.leader == a) | ~on_offer(s, a), -INF, -distance)
            challenger = argmax(s.closeness, fork(luck, ARM_LUCK))
            s.coin = uniform(fork(luck, COIN_LUCK))
            challenge = (s.coin >= s.beta) & (lead < INF) & (offer_count(s) > 1.0)
            s.reason = where(challenge, COIN, s.reason)
            return where(challenge, challenger, s.leader)

        return bayes_rules(model)._replace(choose=choose)

    def _chances_among(self, model: Model, first: Floats, second: Floats) -> Floats | None:
        leads = super()._chances_among(model, first, second)
        if leads is None or np.isinf(first).any() or len(first) == 1:
            return leads
        mean, variance = map(np.asarray, model.moments(cast(Lanes, first), cast(Lanes, second)))
        # Each row is for one leader, and each column for one challenger.
        distance = np.maximum(mean[:, None] - mean, 0) / np.sqrt(variance[:, None] + variance)
        np.fill_diagonal(distance, np.inf)
        return self.beta * leads + (1 - self.beta) * (leads @ among_largest(-distance))

    def working(self, m: Moment, arm: int) -> str:
        if _was_shared_out(m):
            return super().working(m, arm)
        coin, beta = numeral(m.coin), numeral(m.beta)
        if m.reason == COIN:
            distance = numeral(-m.closeness[arm])
            return (
                f"coin {coin} ≥ β = {beta}: the closest challenger, {distance} sd behind the leader"
            )
        return f"coin {coin}, β = {beta}: the leader\n{super().working(m, arm)}"
