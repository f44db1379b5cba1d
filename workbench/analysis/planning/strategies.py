"""The five strategies, and the numbers that set each up for one test."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.agents import Agent
from workbench.agents.sampling import Thompson
from workbench.agents.stopping import Msprt, Posterior, ZTest
from workbench.agents.stopping.boundaries import boundary_at, last_boundary
from workbench.agents.yardsticks import RoundRobin
from workbench.analysis.allocation import minimum_share
from workbench.analysis.planning.traffic import Traffic

# Visitors differ by weekday, so no advised test is shorter, and Thompson sampling waits as long.
WEEK = 7


class Strategy(NamedTuple):
    name: str  # in files
    title: str
    colour: str  # that shows on a light and on a dark page
    holds_alpha: bool


FIXED = Strategy("fixed", "One look at the end", "#7d8ba1", True)
SEQUENTIAL = Strategy("group-sequential", "A few planned looks", "#2b7fd4", True)
ALWAYS_VALID = Strategy("always-valid", "Look any day", "#009e73", True)
THOMPSON = Strategy("thompson", "Thompson bandit", "#c86fa5", False)
PEEKING = Strategy("peeking", "Peeking daily", "#d9731a", False)
STRATEGIES = (FIXED, SEQUENTIAL, ALWAYS_VALID, THOMPSON, PEEKING)


@dataclass(frozen=True)
class Looks:
    """Equally spaced looks at an even split. Its days leave out the wait for late conversions."""

    count: int
    spacing: int  # days
    alpha: float  # the plan's, or less where few visitors make the test too eager

    @property
    def days(self) -> int:
        return self.count * self.spacing

    def boundaries(self, variants: int) -> list[float]:
        shape = "obrien-fleming"
        constant = last_boundary(self.alpha / (variants - 1), self.count, shape)
        return list(boundary_at(constant, np.arange(1.0, self.count + 1), self.count, shape))

    def agent(self, traffic: Traffic, boundary: str = "obrien-fleming") -> Agent:
        lag = traffic.steps(traffic.brief.delay)
        by = traffic.steps(self.days)
        rule = ZTest(alpha=self.alpha, looks=self.count, boundary=boundary, by=by, lag=lag)
        return RoundRobin(stop=rule)


@dataclass(frozen=True)
class Vigil:
    """An always-valid test, read daily from its first day to its last."""

    first: int
    days: int

    def agent(self, traffic: Traffic) -> Agent:
        brief = traffic.brief
        after = traffic.steps(brief.delay + self.first)
        return RoundRobin(
            stop=Msprt(alpha=brief.alpha, effect=round(brief.gap * traffic.group, 12), after=after)
        )


@dataclass(frozen=True)
class Design:
    fixed: Looks
    sequential: Looks
    vigil: Vigil

    @property
    def days(self) -> int:
        """Of the longest strategy, without the wait for late conversions."""
        return max(self.fixed.days, self.sequential.days, self.vigil.days)

    def last_day(self, strategy: Strategy) -> int:
        """On which it gives up, without the wait for late conversions."""
        planned = {FIXED: self.fixed, SEQUENTIAL: self.sequential, PEEKING: self.fixed}
        return planned[strategy].days if strategy in planned else self.days

    def agents(self, traffic: Traffic) -> list[Agent]:
        """In the order of `STRATEGIES`."""
        brief = traffic.brief
        after = traffic.steps(brief.delay + WEEK)
        sure = Posterior(confidence=1 - brief.alpha, after=after)
        agents = [
            self.fixed.agent(traffic),
            self.sequential.agent(traffic),
            self.vigil.agent(traffic),
            Thompson(min_share=minimum_share(brief.variants), stop=sure),
            Looks(self.fixed.days, 1, brief.alpha).agent(traffic, "none"),
        ]
        pairs = zip(STRATEGIES, agents, strict=True)
        return [agent.replace(name=one.name, colour=one.colour) for one, agent in pairs]
