"""Agents that explore by plan and then commit."""

import math
from typing import Any

import numpy as np

from workbench.agents.base import Agent, Group
from workbench.agents.choosing import COMMITTED, TURN, pick_largest, top
from workbench.agents.mixins import AUTO, AssumesWidth
from workbench.agents.moments import Moment, among_largest, only
from workbench.agents.rules import Feedback
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.agents.winning_chances import winning_chances
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    State,
    any_lane,
    floor,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, TINY, log
from workbench.testbeds import Problem, Testbed

NONE = -1.0


def fewest_rewards(s: State) -> Lanes:
    """Return the smallest number of rewards that any arm has given."""
    fewest = s.n[0]
    for a in range(1, s.arms):
        fewest = minimum(fewest, s.n[a])
    return fewest


class ExploreThenCommit(Agent):
    """The classic A/B test: an even split, then the winner for good."""

    kind = "explore-then-commit"
    title = "Explore, then commit"
    known_as = ("ETC", "epsilon-first", "explore first", "A/B test")
    short_name = "explore then commit"
    group = Group.PLANS
    handles_offers = False
    rule_text = rule(
        r"\text{Arms in turn until each has }N ≥ n",
        r"\text{then the best mean, for good}",
        n="the pulls that each arm gets before the decision",
    )
    source = "Lattimore and Szepesvári (2020), chapter 6"
    always_named = ("pulls",)
    run_fields = ("winner",)
    pulls: int = param(
        10,
        "Rewards to collect from each arm before committing.",
        label="Pulls per arm n",
        symbol="n",
        whole=True,
        low=1,
        slider=Slider(1, 500, log=True),
    )

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        s.winner = NONE

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        committed = s.winner != NONE
        if not any_lane(~committed):
            s.reason = COMMITTED
            return s.winner
        # Runs may commit at different steps: one may have stopped, or be in a rare segment.
        due = ~committed & (fewest_rewards(s) >= s.pulls)
        if any_lane(due):
            for a in range(s.arms):
                s.score[a] = where(due, s.total[a] / s.n[a], s.score[a])
            s.winner = where(due, pick_largest(s, s.score, luck), s.winner)
        s.reason = where(due, s.reason, where(committed, COMMITTED, TURN))
        return where(committed | due, s.winner, (t - 1) % s.arms)

    def predicted_regret(
        self, testbed: Testbed, problem: Problem, steps: Floats
    ) -> tuple[str, Floats] | None:
        chances = winning_chances(testbed, self.pulls)
        if chances is None:
            return None
        gaps = max(testbed.listed()) - np.array(testbed.listed())
        exploring = np.minimum(steps, self.pulls * len(gaps)).astype(np.int64)
        rounds, begun = np.divmod(exploring, len(gaps))
        regret = rounds * gaps.sum() + np.append(0, gaps.cumsum())[begun]
        return "exact", regret + (steps - exploring) * (chances @ gaps)

    def chances(self, m: Moment) -> Floats:
        arms = m.problem.arms
        if m.reason == TURN:
            return only((m.t - 1) % arms, arms)
        return only(m.winner, arms) if m.reason == COMMITTED else among_largest(m.score)

    def working(self, m: Moment, arm: int) -> str:
        if m.reason == TURN:
            return f"fewest rewards {numeral(m.n.min())} < n = {numeral(m.pulls)}: still exploring"
        return f"best mean when exploring ended: {numeral(m.score[arm])}"


def holland_pulls(b_squared: Lanes, horizon: Lanes, arms: int) -> Lanes:
    """Return Holland's n*, the pulls for each arm but the leader.

    The formula falls again for very noisy arms, so b² is capped where n* is largest.
    """
    rivals = max(arms - 1, 1)
    k = horizon * horizon / (8 * math.pi * log(horizon * horizon) * rivals * rivals)
    capped = maximum(minimum(b_squared, sqrt(k) / math.e), 1e-100)
    return capped * log(k / (capped * capped))


def _estimated_b_squared(s: State) -> Lanes:
    best, worst, count = lanes(-INF), lanes(INF), lanes(0.0)
    for a in range(s.arms):
        mean = s.total[a] / s.n[a]
        best = maximum(best, mean)
        worst = minimum(worst, mean)
        count = count + s.n[a]
    gap = best - worst
    return where(gap > 0.0, s.squares / (count - s.arms) / maximum(gap * gap, TINY), INF)


class Holland(Agent):
    """Holland's allocation, in stages: top every arm up to n*, then back the leader."""

    kind = "holland"
    title = "Holland's allocation"
    short_name = "Holland"
    group = Group.PLANS
    handles_offers = False
    rule_text = rule(
        r"n^{*} = b^{2}\,\ln\left(\frac{H^{2}}{8π\,(k - 1)^{2}\,b^{4}\,\ln H^{2}}\right)",
        n="the pulls that each arm is topped up to, before the leader gets the rest",
        b="the noise, divided by the gap between the arms",
        H="the last step of this stage",
        π="3.14159…",
    )
    source = "Holland (1975), chapter 5"
    run_fields = ("stage", "target", "leader", "squares")
    arm_fields = ("mean",)
    block: int = param(
        100, "Steps in a stage.", whole=True, low=4, slider=Slider(4, 1000, log=True)
    )
    b: float | str = param(
        "auto",
        "Noise sd divided by the gap between the best and the worst mean. By default estimated.",
        label="Noise ratio b",
        words=AUTO,
        low=0,
        slider=Slider(0.1, 10, log=True),
    )

    def values(self, problem: Problem) -> dict[str, Any]:
        return super().values(problem) | {"b": NONE if self.b == "auto" else self.b}

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        stage = (t - 1) // int(s.block) + 1
        if any_lane(s.stage != stage):  # a segment's copy may not be asked at a stage's first step
            s.stage, s.target, s.leader = stage, 0.0, NONE
        if not any_lane(s.leader == NONE):
            s.reason = COMMITTED
            return s.leader
        fewest = fewest_rewards(s)
        due = (s.target == 0.0) & ((fewest >= 2.0) | (s.b != NONE))
        if any_lane(due):
            end = stage * s.block
            b_squared = _estimated_b_squared(s) if s.b == NONE else lanes(s.b * s.b)
            planned = -floor(-holland_pulls(b_squared, end, s.arms))
            s.target = where(due, maximum(minimum(planned, floor(end / s.arms)), 1.0), s.target)
        committed = s.leader != NONE
        exploring = (s.target == 0.0) | (fewest < s.target)
        for a in range(s.arms):
            s.score[a] = where(committed, s.score[a], where(exploring, -s.n[a], s.mean[a]))
        arm = pick_largest(s, s.score, luck)
        s.reason = where(committed, COMMITTED, where(exploring, TURN, s.reason))
        s.leader = where(committed | exploring, s.leader, arm)
        return where(committed, s.leader, arm)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.squares += maximum((got.reward - s.mean[got.arm]) * (got.reward - got.mean), 0.0)
        s.mean[got.arm] = got.mean

    def chances(self, m: Moment) -> Floats:
        return only(m.leader, m.problem.arms) if m.reason == COMMITTED else among_largest(m.score)

    def working(self, m: Moment, arm: int) -> str:
        if m.reason != TURN:
            target, mean = numeral(m.target), numeral(m.score[arm])
            return f"every arm has n* = {target}; the leader's mean was {mean}"
        goal = f"n* = {numeral(m.target)}" if m.target else "2, needed to estimate b"
        return f"fewest rewards {numeral(m.n[arm])} < {goal}"


def _next_survivor(s: State, after: Lanes) -> Lanes:
    """Return the first arm after `after` that has not been dropped, or `NONE`."""
    found = lanes(NONE)
    for a in range(s.arms - 1, -1, -1):
        found = where((s.dropped[a] == 0.0) & (after < a), a, found)
    return found


class SuccessiveElimination(AssumesWidth):
    """Drops an arm once it is surely worse. Slow to earn, but wrong with probability under δ."""

    kind = "successive-elimination"
    title = "Successive elimination"
    known_as = ("action elimination", "racing")
    short_name = "successive elimination"
    group = Group.PLANS
    handles_offers = False
    rule_text = rule(
        r"\text{Surviving arms in turn;}",
        r"\text{drop one if }m + r < \max(m - r)",
        r"r = W\,\sqrt{\frac{\ln(4kN^{2}/δ)}{2N}}",
        r="how far the true mean may lie from m",
        δ="the chance of ever dropping the best arm",
    )
    source = "Even-Dar, Mannor and Mansour (2006)"
    traits = Traits(has_own_intervals=True)
    run_fields = ("last",)
    arm_fields = ("lower", "upper", "dropped")
    delta: float = param(
        0.05,
        "Allowed chance of dropping the best arm.",
        label="Risk δ",
        symbol="δ",
        low=1e-100,
        below=1,
        slider=Slider(0.001, 0.5, log=True),
    )

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        s.last = NONE
        for a in range(s.arms):
            s.lower[a], s.upper[a] = -INF, INF

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        arm = _next_survivor(s, s.last)
        round_over = arm == NONE
        if any_lane(round_over):
            for a in range(s.arms):
                s.score[a] = where(s.dropped[a] == 0.0, s.lower[a], -INF)
            bar = top(s.score)
            for a in range(s.arms):
                s.dropped[a] = where(round_over & (s.upper[a] < bar), 1.0, s.dropped[a])
            arm = where(round_over, _next_survivor(s, lanes(NONE)), arm)
        s.last, s.reason = arm, TURN
        return arm

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        radius = s.width * sqrt(log(4 * s.arms * got.n * got.n / s.delta) / (2.0 * got.n))
        s.lower[got.arm], s.upper[got.arm] = got.mean - radius, got.mean + radius

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        return np.where(m.n > 0, m.lower, np.nan), np.where(m.n > 0, m.upper, np.nan)

    def interval_name(self) -> str:
        return "estimate ± the agent's own radius"

    def chances(self, m: Moment) -> Floats:
        return only(m.last, m.problem.arms)

    def working(self, m: Moment, arm: int) -> str:
        left = f"{numeral((m.dropped == 0).sum())} of {m.problem.arms} arms survive"
        return f"{left}; this one lies in [{numeral(m.lower[arm])}, {numeral(m.upper[arm])}]"
