"""The optimal agent for two Bernoulli arms and a known horizon, found by backward induction."""

import math
from typing import Any

import numpy as np

from workbench.agents.base import Group
from workbench.agents.beliefs import BetaBelief
from workbench.agents.choosing import pick_largest
from workbench.agents.mixins import ScalesRewards, scaled
from workbench.agents.moments import Moment, among_largest
from workbench.agents.optimal.tables import Tabled, cached_table
from workbench.agents.rules import Feedback
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.background import checkpoint
from workbench.base.declare import param, refuse
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, lanes, minimum
from workbench.kernels.layout import Floats
from workbench.kernels.streams import fork, uniform
from workbench.testbeds import Problem

MOST_STEPS = 300  # the work grows with the fourth power
_TIE = 1e-11  # in expected wins; rounding stays well below it


def break_even_table(horizon: int, prior_wins: float, prior_losses: float) -> Floats:
    """Return, for each state, the number of wins at which an arm is as good to pull as the other.

    If no whole number is a tie, the entry ends in .5. The states are ordered by the total pulls,
    the other arm's pulls, and the other arm's wins. More wins never make an arm worse, so this one
    threshold decides the choice.
    """
    # Expected future wins, as [the rival's pulls][the rival's wins, this arm's wins].
    to_come = [np.zeros((n + 1, horizon - n + 1)) for n in range(horizon + 1)]
    means = [
        (prior_wins + np.arange(n + 1.0)[:, None]) / (prior_wins + prior_losses + n)
        for n in range(horizon)
    ]
    pieces = []
    for pulls in reversed(range(horizon)):
        checkpoint()
        by_rival = [
            after[:-1] + mean * (1 + after[1:] - after[:-1])
            for mean, after in zip(means, to_come[1:], strict=False)
        ]
        to_come = []
        rows = []
        for n, rival in enumerate(by_rival):
            own = by_rival[pulls - n].T  # the arms share a prior, so they can change places
            to_come.append(np.maximum(rival, own))
            lead = rival - own
            rows.append(((lead > _TIE).sum(axis=1) + (lead >= -_TIE).sum(axis=1) - 1) / 2)
        pieces.append(np.concatenate(rows))
    return np.concatenate(pieces[::-1])


class BayesOptimal(Tabled, ScalesRewards):
    """No rule wins more on two coins drawn from its prior. For games of up to 300 steps.

    A reward between 0 and 1 counts as a win with that chance. If rewards come late, it plays as if
    their pulls were still to be made, which is no longer the best possible.
    """

    kind = "bayes-optimal"
    title = "Bayes-optimal"
    known_as = ("dynamic programming", "DP", "backward induction", "exact optimum")
    group = Group.BAYES
    rule_text = rule(
        r"A = \argmax_a E\left[R + U\text{ after pulling }a\right]",
        r"U = \text{that largest value, and 0 at the end}",
        U="the wins still to come, with the best play",
        E="the expected value, by the arm's posterior",
    )
    source = "Bellman (1956); Jacko (2019)"
    score_name = "Margin"
    traits = Traits(keeps_posterior=True, scores_have_own_scale=True)
    arm_fields = ("wins",)
    prior: tuple[float, float] = param(
        (1.0, 1.0),
        "The Beta prior's successes and failures.",
        label="Beta prior",
        forms="list",
        length=2,
        low=1e-3,
        high=1e6,
    )

    def values(self, problem: Problem) -> dict[str, Any]:
        if problem.arms != 2:
            reason = f"bayes-optimal plays two arms, not {problem.arms:,}; gittins plays any number"
            raise refuse("kind", reason, kind="gittins")
        if problem.horizon > MOST_STEPS:
            reason = (
                f"bayes-optimal plans at most {MOST_STEPS} steps, not {problem.horizon:,}; "
                "lower the steps, or use gittins"
            )
            raise refuse("kind", reason, kind="gittins")
        return super().values(problem) | {"horizon": problem.horizon}

    def table(self, problem: Problem) -> Floats:
        return cached_table(break_even_table, problem.horizon, *self.prior)

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        pulls = s.n[0] + s.n[1]
        start = pulls * (pulls + 1.0) * (pulls + 2.0) / 6.0
        for a in range(2):
            rival = 1 - a
            place = start + s.n[rival] * (s.n[rival] + 1.0) / 2.0 + s.wins[rival]
            s.score[a] = s.wins[a] - s.table[minimum(place, len(s.table) - 1.0)]
        return pick_largest(s, s.score, luck)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.wins[got.arm] += lanes(uniform(fork(got.luck, 0)) < scaled(s, got.reward))

    def belief(self, m: Moment) -> BetaBelief:
        return BetaBelief(self.prior[0] + m.wins, self.prior[1] + m.n - m.wins, m.low, m.span)

    def chances(self, m: Moment) -> Floats:
        return among_largest(m.score)

    def working(self, m: Moment, arm: int) -> str:
        wins = m.wins[arm]
        margin = m.score[arm]
        left = m.horizon - m.n.sum()
        pulls = "1 pull" if left == 1 else f"{numeral(left)} pulls"
        has = f"{pulls} to go, and it has won {numeral(wins)} of {numeral(m.n[arm])}"
        if margin == 0:
            return f"{has}\nboth arms lead to as many wins"
        if margin > wins:
            return f"{has}\nit is the better pull even with no win"
        return f"{has}\nit is the better pull with {math.floor(wins - margin) + 1} or more"

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        old, new = (f"{numeral(m.wins[arm])} of {numeral(m.n[arm])}" for m in (before, after))
        return f"Wins: {old} → {new}"
