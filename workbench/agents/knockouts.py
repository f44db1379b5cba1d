"""Agents that spend a fixed budget in rounds, and drop the worst arms after each.

The survivors are the first places of `order`. All runs have the same rounds.
"""

import math
from typing import Any, ClassVar

from workbench.agents.base import Agent, Group
from workbench.agents.choosing import COMMITTED, TURN, argmax
from workbench.agents.moments import Moment, only
from workbench.agents.rules import Feedback
from workbench.agents.stopping.contract import NO_ARM
from workbench.agents.symbols import rule
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, first_lane, lanes, where
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF
from workbench.kernels.streams import fork, uniform
from workbench.testbeds import Problem

_UNKNOWN = -1e300  # the mean of an arm without a reward: the worst, but still a number


def _judged_mean(s: State, arm: Lanes) -> Lanes:
    """Return the mean reward by which an arm is judged in this round.

    If rounds start afresh, only this round's rewards count, as soon as there is one.
    """
    n = s.n[arm]
    fresh = s.n[arm] - s.spent_n[arm]
    overall = where(n > 0.0, s.total[arm] / n, _UNKNOWN)
    return where(fresh > 0.0, (s.total[arm] - s.spent_total[arm]) / fresh, overall)


def _keep_best(s: State, survivors: int, kept: int, luck: Bits) -> None:
    """Reorder the `survivors` so that the best `kept` of them come first."""
    for place in range(s.arms):
        s.weakness[place] = -_judged_mean(s, s.order[place]) if place < survivors else lanes(-INF)
    for last in range(survivors - 1, kept - 1, -1):
        worst = argmax(s.weakness, fork(luck, last))
        dropped = s.order[worst]
        s.order[worst], s.weakness[worst] = s.order[last], s.weakness[last]
        s.order[last], s.weakness[last] = dropped, -INF


def _name_the_better(s: State, luck: Bits) -> None:
    """Set `s.winner` to the better of the last two arms, in case the run ends mid-round."""
    first, second = _judged_mean(s, s.order[0]), _judged_mean(s, s.order[1])
    wins = (first > second) | ((first == second) & (uniform(luck) < 0.5))
    s.winner = where(wins, s.order[0], s.order[1])


class _Knockout(Agent):
    group = Group.PLANS
    handles_offers = False
    run_fields = ("round", "winner")
    arm_fields = ("order", "weakness", "spent_n", "spent_total")
    naming_field = "winner"
    starts_afresh: ClassVar[bool] = False  # whether a round is judged by its own rewards alone

    def rounds(self, arms: int, budget: int) -> list[tuple[int, int]]:
        """Return, for each round, how many arms take part and how often each is pulled."""
        raise NotImplementedError

    def values(self, problem: Problem) -> dict[str, Any]:
        survivors, starts = [], [0]
        for count, pulls in self.rounds(problem.arms, problem.horizon):
            survivors.append(count)
            starts.append(starts[-1] + count * pulls)
        return {
            "survivors": [*survivors, 1],
            "starts": [*starts, INF],
            "starts_afresh": self.starts_afresh,
        }

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        s.winner = NO_ARM
        for a in range(s.arms):
            s.order[a] = a

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        at = int(first_lane(s.round))
        while s.starts[at + 1] < t:
            _keep_best(s, int(s.survivors[at]), int(s.survivors[at + 1]), fork(luck, at))
            at += 1
            if s.starts_afresh:
                for a in range(s.arms):
                    s.spent_n[a], s.spent_total[a] = s.n[a], s.total[a]
            s.winner = s.order[0] if s.survivors[at] <= 2 else lanes(NO_ARM)
        s.round = at
        s.reason = TURN if s.survivors[at] > 1 else COMMITTED
        return s.order[(t - 1 - int(s.starts[at])) % int(s.survivors[at])]

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        if s.survivors[int(first_lane(s.round))] == 2:
            _name_the_better(s, got.luck)

    def chances(self, m: Moment) -> Floats | None:
        at = int(m.round)
        turn = int(m.t - 1 - m.starts[at])
        if at and not turn:  # arms were dropped at this very step, and chance may have broken a tie
            return None
        return only(m.order[turn % int(m.survivors[at])], m.problem.arms)

    def working(self, m: Moment, arm: int) -> str:
        at = int(m.round)
        if m.survivors[at] == 1:
            return "it is the last arm left"
        left = f"{numeral(m.survivors[at])} of {m.problem.arms} arms are left"
        return f"round {at + 1}, up to step {numeral(m.starts[at + 1])}: {left}"


class SuccessiveRejects(_Knockout):
    """Drops one arm at a time within a fixed budget, so close rivals get the most pulls."""

    kind = "successive-rejects"
    title = "Successive rejects"
    known_as = ("best-arm identification", "fixed budget")
    short_name = "successive rejects"
    rule_text = rule(
        r"\text{With }j\text{ arms left, pull each up to}",
        r"N = \frac{T - k}{j\,L}\text{, then drop the worst}",
        j="how many arms are left",
        T="the horizon, which is its budget",
        L="1/2 + 1/2 + 1/3 + … + 1/k",
    )
    source = "Audibert, Bubeck and Munos (2010)"

    def rounds(self, arms: int, budget: int) -> list[tuple[int, int]]:
        harmonic = 0.5 + math.fsum(1 / left for left in range(2, arms + 1))
        rounds = []
        had = 0
        for left in range(arms, 1, -1):
            # Round first, or a whole quotient could come out slightly too high.
            goal = max(0, math.ceil(round((budget - arms) / (harmonic * left), 6)))
            rounds.append((left, goal - had))
            had = goal
        return rounds


class SequentialHalving(_Knockout):
    """Spends a fixed budget in equal rounds, and drops the worse half after each."""

    kind = "sequential-halving"
    title = "Sequential halving"
    known_as = ("successive halving", "best-arm identification", "fixed budget")
    short_name = "sequential halving"
    rule_text = rule(
        r"\text{With }j\text{ arms left, pull each }\frac{T}{j\,L}\text{ times,}",
        r"\text{then keep the half that did best in this round}",
        j="how many arms are left",
        T="the horizon, which is its budget",
        L="the number of rounds: log₂ k, rounded up",
    )
    source = "Karnin, Koren and Somekh (2013)"
    starts_afresh = True

    def rounds(self, arms: int, budget: int) -> list[tuple[int, int]]:
        count = (arms - 1).bit_length()
        survivors = [math.ceil(arms / 2**halvings) for halvings in range(count)]
        return [(left, budget // (left * count)) for left in survivors]
