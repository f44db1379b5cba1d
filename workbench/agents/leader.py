"""The simplest agent that tries every arm."""

import numpy as np

from workbench.agents.base import Agent, Group
from workbench.agents.choosing import pick_largest
from workbench.agents.moments import Moment, largest_on_offer
from workbench.agents.rules import Feedback
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF


class FollowTheLeader(Agent):
    """Tries each arm once, then never explores. One unlucky reward can bury the best arm."""

    kind = "follow-the-leader"
    title = "Follow the leader"
    known_as = ("FTL",)
    short_name = "follow the leader"
    group = Group.VALUES
    traits = Traits(keeps_estimates=True)
    rule_text = rule(r"\text{each arm once, then }A = \argmax_a m(a)")

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.score[a] = INF

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        return pick_largest(s, s.score, luck)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.score[got.arm] = got.mean

    def scores(self, m: Moment) -> Floats:
        return np.asarray(m.score)

    def grounds(self, m: Moment) -> dict[str, Floats]:
        return {"Q": self.scores(m)}

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.score)

    def working(self, m: Moment, arm: int) -> str:
        total, n, mean = (numeral(one[arm]) for one in (m.total, m.n, m.score))
        return f"largest mean = {total} / {n} = {mean}"
