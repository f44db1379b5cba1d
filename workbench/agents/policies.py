"""Agents that learn their action probabilities directly, and keep them in `s.score`."""

from typing import Any

import numpy as np

from workbench.agents.base import SUTTON_BARTO, Agent, Group
from workbench.agents.choosing import (
    argmax_on_offer,
    chance_on_offer,
    pick_by_chance,
    scale_to_one,
    softmax,
    softmax_from_top,
    softmax_on_offer,
)
from workbench.agents.mixins import AUTO, Estimating, ScalesRewards, scaled, update_estimate
from workbench.agents.moments import Moment
from workbench.agents.rules import Feedback, Rules
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, fma, lanes, maximum, where
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, flushed
from workbench.kernels.memory import has_offers
from workbench.testbeds import Problem

NARENDRA = "Narendra and Thathachar (1989)"


class PolicyAgent(Agent):
    """The base of agents that draw their arm at random, with the probabilities in `s.score`."""

    group = Group.POLICIES
    traits = Traits(keeps_chances=True)

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.score[a] = 1.0 / s.arms

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        return pick_by_chance(s, s.score, luck)

    def grounds(self, m: Moment) -> dict[str, Floats]:
        return super().grounds(m) if self.traits.keeps_estimates else {}

    def working(self, m: Moment, arm: int) -> str:
        return f"π = {numeral(m.score[arm])}"

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        return f"π: {numeral(before.score[arm])} → {numeral(after.score[arm])}"


def _rate(default: float, help: str, symbol: str, high: float = 1.0) -> float:
    slider = Slider(0.001, min(high, 4), log=True)
    declared: float = param(
        default, help, label=f"Rate {symbol}", symbol=symbol, low=0, high=high, slider=slider
    )
    return declared


class _Automaton(PolicyAgent, ScalesRewards):
    source = NARENDRA

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        x = scaled(s, got.reward)
        praise, blame = s.alpha * x, s.beta * (1.0 - x) * (s.arms > 1)
        shared = blame / max(s.arms - 1, 1)
        for a in range(s.arms):
            s.score[a] = flushed(s.score[a] * (1.0 - praise - blame)) + where(
                got.arm == a, praise, shared
            )


class RewardPenalty(_Automaton):
    """The linear automaton L(R−P). It never settles: in the tie game it matches the odds."""

    kind = "reward-penalty"
    title = "Linear reward-penalty"
    known_as = ("LRP", "learning automaton", "Bush-Mosteller")
    short_name = "reward-penalty"
    rule_text = rule(
        r"π ← π + α\,x\,(e(A) - π)",
        r"\quad + β\,(1 - x)\,\left(\frac{1 - e(A)}{k - 1} - π\right)",
        α="how far a success moves π towards the arm",
        β="how far a failure moves π towards the other arms",
    )
    alpha: float = _rate(0.1, "How far a success moves π towards the arm.", "α")
    beta: float | str = param(
        "auto",
        "How far a failure moves π towards the other arms. By default α.",
        label="Penalty β",
        symbol="β",
        words=AUTO,
        low=0,
        high=1,
        slider=Slider(0, 1),
    )

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"beta": self.alpha if self.beta == "auto" else self.beta}


class RewardInaction(_Automaton):
    """The linear automaton L(R−I). It locks on to one arm, the right one if α is small."""

    kind = "reward-inaction"
    title = "Linear reward-inaction"
    known_as = ("LRI", "learning automaton")
    short_name = "reward-inaction"
    rule_text = rule(r"π ← π + α\,x\,(e(A) - π)", α="how far a success moves π towards the arm")
    alpha: float = _rate(0.1, "How far a success moves π towards the arm.", "α")

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"beta": 0.0}


class WinStayLoseShift(_Automaton):
    """Remembers one reward: reward-penalty with α = 1. A common model of animals and people."""

    kind = "win-stay-lose-shift"
    title = "Win-stay, lose-shift"
    known_as = ("WSLS", "win-stay lose-switch", "play the winner")
    short_name = "win-stay, lose-shift"
    rule_text = rule(r"\text{Stay with probability }x\text{,}", r"\text{else take any other arm}")
    source = "Robbins (1952)"

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"alpha": 1.0, "beta": 1.0}


class ProbabilityMatching(PolicyAgent, ScalesRewards):
    """Pulls each arm in proportion to its success rate, as people tend to. It is not optimal."""

    kind = "probability-matching"
    title = "Probability matching"
    short_name = "probability matching"
    rule_text = rule(r"π(a) ∝ \frac{1 + Σx}{2 + N(a)}", Σ="the sum over the arm's rewards")
    source = "Vulkan (2000)"
    arm_fields = ("wins",)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.wins[got.arm] += scaled(s, got.reward)
        total = lanes(0.0)
        for a in range(s.arms):
            s.score[a] = (1.0 + s.wins[a]) / (2.0 + s.n[a])
            total += s.score[a]
        scale_to_one(s.score, total)

    def working(self, m: Moment, arm: int) -> str:
        wins, n = numeral(m.wins[arm]), numeral(m.n[arm])
        return f"π = (1 + {wins}) / (2 + {n}) / Σ = {numeral(m.score[arm])}"


class Gradient(PolicyAgent):
    """Learns preferences, not values: the policy gradient in its simplest form."""

    kind = "gradient"
    title = "Gradient bandit"
    known_as = ("policy gradient", "REINFORCE")
    short_name = "gradient"
    rule_text = rule(
        r"π = \operatorname{softmax}(H)",
        r"H ← H + α\,(R - b)\,(e(A) - π)",
        H="the preference for each arm; only their differences matter",
        α="the step size",
        b="the baseline: the mean of earlier rewards, or 0 without one",
    )
    source = SUTTON_BARTO
    always_named = ("alpha",)
    run_fields = ("average",)
    arm_fields = ("preference",)
    alpha: float = _rate(0.1, "Step size of the preferences.", "α", high=1e6)
    baseline: bool = param(True, "Compare each reward with the mean of earlier ones.", forms="flag")

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        if got.step == 1:
            s.average = got.reward
        if has_offers(s):  # use the probabilities among the arms that were available
            softmax_on_offer(s, s.score, s.preference, 1.0)
        push = s.alpha * (got.reward - s.baseline * s.average)
        s.average += (got.reward - s.average) * (1.0 / got.step)
        arm, best = lanes(0.0), lanes(-INF)
        for a in range(s.arms):
            moved = fma(-push, s.score[a], s.preference[a])
            moved = where(arm == got.arm, moved + push, moved)
            s.preference[a] = moved
            best = maximum(moved, best)
            arm += 1.0
        softmax_from_top(s.score, s.preference, 1.0, best)

    def grounds(self, m: Moment) -> dict[str, Floats]:
        return {"H": m.preference}

    def held(self, m: Moment) -> dict[str, Floats]:
        return {"Preference H": m.preference} | super().held(m)

    def working(self, m: Moment, arm: int) -> str:
        rule = f"π = exp({numeral(m.preference[arm])}) / Σ exp(H)"
        terms = np.exp(m.preference)
        if not np.isfinite(terms.sum()):
            return f"{rule} = {numeral(m.score[arm])}"
        return f"{rule}\n= {numeral(terms[arm])} / {numeral(terms.sum())} = {numeral(m.score[arm])}"

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        b = numeral(before.baseline * (before.average if before.n.any() else reward))
        change = f"H: {numeral(before.preference[arm])} → {numeral(after.preference[arm])}"
        return f"Against b = {b}, {change}; {super().update_text(before, after, arm, reward)}"


class Pursuit(PolicyAgent, Estimating):
    """Keeps estimates, and moves its probabilities steadily towards the greedy arm."""

    kind = "pursuit"
    title = "Pursuit"
    short_name = "pursuit"
    rule_text = rule(r"π ← π + β\,(e(\argmax_a Q(a)) - π)", β="how fast π pursues the greedy arm")
    source = "Thathachar and Sastry (1985)"
    beta: float = _rate(0.01, "How fast π pursues the greedy arm.", "β")

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        update_estimate(s, got)
        greedy = argmax_on_offer(s, s.q, got.luck)
        for a in range(s.arms):
            s.score[a] = flushed(s.score[a] + s.beta * (lanes(greedy == a) - s.score[a]))

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        steps = (
            base.update_text(self, before, after, arm, reward) for base in (Estimating, PolicyAgent)
        )
        return "\n".join(steps)


def _chance_of_pull(s: State, arm: Lanes) -> Lanes:
    return chance_on_offer(s, s.score, arm)


class Exp3(PolicyAgent, ScalesRewards):
    """Assumes nothing about the rewards, not even chance. On steady arms that caution costs."""

    kind = "exp3"
    title = "Exp3"
    known_as = ("exponential weights", "multiplicative weights", "adversarial")
    rule_text = rule(
        r"π = (1 - γ)\,\operatorname{softmax}(w) + \frac{γ}{k}",
        r"w(A) ← w(A) + \frac{γ\,x}{k\,π(A)}",
        γ="the share of uniform exploration",
        w="each arm's weight: its rewards, scaled up for being seldom seen",
    )
    source = "Auer, Cesa-Bianchi, Freund and Schapire (2002)"
    arm_fields = ("weight",)
    gamma: float = param(
        0.1,
        "Share of uniform exploration; also sets the learning rate.",
        label="Exploration γ",
        symbol="γ",
        above=0,
        high=1,
        slider=Slider(0.001, 1, log=True),
    )

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        arm = pick_by_chance(s, s.score, luck)
        s.note = _chance_of_pull(s, arm)
        return arm

    def rules(self, problem: Problem) -> Rules:
        return super().rules(problem)._replace(note_for=_chance_of_pull)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.weight[got.arm] += s.gamma * scaled(s, got.reward) / (s.arms * got.note)
        softmax(s.score, s.weight, 1.0)
        for a in range(s.arms):
            s.score[a] = (1.0 - s.gamma) * s.score[a] + s.gamma / s.arms

    def grounds(self, m: Moment) -> dict[str, Floats]:
        return {"w": m.weight}

    def working(self, m: Moment, arm: int) -> str:
        gamma, weight, chance = numeral(m.gamma), numeral(m.weight[arm]), numeral(m.score[arm])
        return f"π = (1 − {gamma})·exp({weight}) / Σ + {gamma}/{m.problem.arms} = {chance}"
