"""Agents that fit regressions: LinUCB, linear Thompson sampling, linear ε-greedy and SquareCB."""

import math

import numpy as np

from workbench.agents.choosing import (
    argmax_on_offer,
    entered,
    new_race,
    offer_count,
    on_offer,
    pick_by_chance,
    pick_largest,
    pick_winner,
)
from workbench.agents.coin import (
    coin_text,
    epsilon_chances,
    epsilon_param,
    explore_or_exploit,
    held_epsilon,
)
from workbench.agents.contextual import shared
from workbench.agents.contextual.base import LinearAgent, linear_rule
from workbench.agents.contextual.regression import response
from workbench.agents.moments import Moment, largest_on_offer
from workbench.agents.rules import Rules
from workbench.agents.schedules import Schedule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral, operand
from workbench.kernels.lanes import Bits, Lanes, State, fma, lanes, sqrt, where
from workbench.kernels.layout import Floats
from workbench.kernels.streams import fill_with_normals
from workbench.stats.largest import chance_largest_normal
from workbench.testbeds import Problem

_DOUBT = r"s = \sqrt{φ\cdot M^{-1}φ}"


class _AddsDoubt(LinearAgent):
    """The base of agents whose score is the prediction θ·φ plus a multiple of its uncertainty s."""

    def scores(self, m: Moment) -> Floats:
        return self.as_reward(m.score)

    def sum_text(self, m: Moment, arm: int, bonus: str) -> str:
        """Return text that shows an arm's score as its prediction plus the text `bonus`."""
        level, score = numeral(m.level[arm]), numeral(m.score[arm])
        terms = f"{level} + {bonus}"
        if self.link == "logistic":
            return f"σ({terms})\n= σ({score}) = {numeral(self.scores(m)[arm])}"
        return f"{terms}\n= {level} + {operand(m.score[arm] - m.level[arm])} = {score}"


class LinUcb(_AddsDoubt):
    """The standard choice with a context: it is optimistic where an arm has seldom been tried."""

    kind = "lin-ucb"
    title = "LinUCB"
    known_as = ("linear UCB", "OFUL", "contextual UCB")
    rule_text = linear_rule(
        r"A = \argmax_a \left[θ\cdot φ + α\,s\right]", _DOUBT, α="the weight of the bonus"
    )
    source = "Li, Chu, Langford and Schapire (2010)"
    always_named = ("alpha",)
    score_name = "Index"
    traits = Traits(adds_bonus=True)
    alpha: float = param(
        1.0,
        "Weight of the exploration bonus.",
        label="Confidence α",
        symbol="α",
        low=0,
        slider=Slider(0, 5),
    )

    @staticmethod
    def pick(s: State, t: int, luck: Bits) -> Lanes:
        race = new_race()
        arm = lanes(0.0)
        for a in range(s.arms):
            score = fma(s.alpha, sqrt(s.variance[a]), s.level[a])
            s.score[a] = score
            race = entered(race, arm, score)
            arm += 1.0
        return pick_winner(s, race, s.score, luck)

    def band_width(self, m: Moment) -> float:
        return self.alpha

    def bonus_weight(self) -> float:
        return self.alpha

    def interval_name(self) -> str:
        return "estimate ± the agent's own bonus"

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.score)

    def working(self, m: Moment, arm: int) -> str:
        return self.sum_text(m, arm, f"{numeral(self.alpha)}·{numeral(self.doubts(m)[arm])}")


def _pick_by_one_draw(s: State, t: int, luck: Bits) -> Lanes:
    shared.score_by_one_draw(s, t, luck)
    return pick_largest(s, s.score, luck)


class LinThompson(_AddsDoubt):
    """Draws the weights from their posterior. It copes well with late rewards."""

    kind = "lin-thompson"
    title = "Linear Thompson"
    known_as = ("LinTS", "contextual Thompson sampling")
    short_name = "linear Thompson"
    rule_text = linear_rule(
        r"A = \argmax_a \left[θ\cdot φ + v\,s\,Z\right]",
        _DOUBT,
        v="the scale of the draws",
        Z="a standard normal number for each arm; arms with features get theirs from one draw of θ",
    )
    source = "Agrawal and Goyal (2013)"
    score_name = "Draw"
    traits = Traits(keeps_posterior=True)
    blind_kind = "thompson"
    scale: float = param(
        1.0,
        "How widely it draws. The rewards' standard deviation gives the exact posterior.",
        label="Scale v",
        symbol="v",
        low=0,
        slider=Slider(0, 3),
    )

    @staticmethod
    def pick(s: State, t: int, luck: Bits) -> Lanes:
        fill_with_normals(s.score, luck)
        for a in range(s.arms):
            s.score[a] = fma(s.scale * sqrt(s.variance[a]), s.score[a], s.level[a])
        return pick_largest(s, s.score, luck)

    def keeps_doubt(self, problem: Problem) -> bool:
        return not problem.arm_features

    def shared_rules(self) -> Rules:
        return shared.rules(_pick_by_one_draw, uses_levels=False, uses_doubt=False)

    def noise(self, m: Moment) -> float:
        return self.scale

    def interval_name(self) -> str:
        return "where 95% of the agent's draws fall"

    def belief_name(self) -> str:
        return "posterior"

    def chances(self, m: Moment) -> Floats | None:
        if m.problem.arm_features:  # the arms' draws depend on each other
            return None
        chances = np.zeros(m.problem.arms)
        spreads = self.scale * self.doubts(m)
        chances[m.available] = chance_largest_normal(m.level[m.available], spreads[m.available])
        return chances

    def working(self, m: Moment, arm: int) -> str:
        doubt = self.doubts(m)[arm]
        z = (m.score[arm] - m.level[arm]) / (self.scale * doubt or 1.0)
        return self.sum_text(m, arm, f"{numeral(self.scale)}·{numeral(doubt)}·{operand(z)}")


class LinGreedy(LinearAgent):
    """ε-greedy on the regressions. It is the fastest, since it never works out its doubt."""

    kind = "lin-greedy"
    title = "Linear ε-greedy"
    known_as = ("LinGreedy", "contextual epsilon-greedy")
    short_name = "linear ε-greedy"
    rule_text = linear_rule(
        r"A = \text{any arm, with probability }ε",
        r"A = \argmax_a θ\cdot φ\text{, otherwise}",
        ε="the chance of exploring at each step",
    )
    source = "Langford and Zhang (2007)"
    always_named = ("epsilon",)
    run_fields = (*LinearAgent.run_fields, "coin")
    traits = Traits(tosses_coin=True)
    uses_doubt = False
    blind_kind = "epsilon-greedy"
    epsilon: float | Schedule = epsilon_param()

    @staticmethod
    def pick(s: State, t: int, luck: Bits) -> Lanes:
        return explore_or_exploit(s, pick_largest(s, s.level, luck), t, luck)

    def chances(self, m: Moment) -> Floats:
        return epsilon_chances(m, m.level)

    def held(self, m: Moment) -> dict[str, Floats]:
        return held_epsilon(m)

    def working(self, m: Moment, arm: int) -> str:
        return coin_text(m, self.estimates(m)[arm])


class SquareCb(LinearAgent):
    """Tries an arm the less often, the further its estimate lags. It needs no measure of doubt."""

    kind = "square-cb"
    title = "SquareCB"
    known_as = ("inverse gap weighting", "IGW")
    rule_text = linear_rule(
        r"π(a) = \frac{1}{k + γ\,\sqrt{t}\,(\max Q - Q(a))}",
        r"\text{The leader has the rest}",
        γ="how fast exploration fades",
        Q="the arm's estimated mean at this context",
    )
    source = "Foster and Rakhlin (2020)"
    always_named = ("gamma",)
    traits = Traits(keeps_chances=True)
    run_fields = (*LinearAgent.run_fields, "leader")
    uses_doubt = False
    blind_kind = "softmax"
    gamma: float = param(
        10.0,
        "The larger, the less it explores. At 0 every arm is as likely.",
        label="Greed γ",
        symbol="γ",
        low=0,
        slider=Slider(0.1, 1000, log=True),
    )

    @staticmethod
    def pick(s: State, t: int, luck: Bits) -> Lanes:
        leader = argmax_on_offer(s, s.level, luck)
        for a in range(s.arms):
            s.score[a] = response(s, s.level[a])[0]
        lead = s.score[leader]
        rest = lanes(1.0)
        greed, count = s.gamma * math.sqrt(t), offer_count(s)
        for a in range(s.arms):
            chance = 1.0 / fma(greed, lead - s.score[a], count)
            s.score[a] = where((leader == a) | ~on_offer(s, a), 0.0, chance)
            rest -= s.score[a]
        s.score[leader] = rest
        s.leader = leader
        return pick_by_chance(s, s.score, luck)

    def working(self, m: Moment, arm: int) -> str:
        chance = numeral(m.score[arm])
        if arm == m.leader:
            return f"the leader has the rest: π = 1 − {numeral(1 - m.score[arm])} = {chance}"
        estimates = self.estimates(m)
        gap = numeral(estimates[int(m.leader)] - estimates[arm])
        count = np.count_nonzero(m.available)
        return f"π = 1 / ({count} + {numeral(self.gamma)}·√{numeral(m.t)}·{gap}) = {chance}"
