"""The five ways to run an A/B test that a plan compares, and the settings of each."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.agents import Agent
from workbench.agents.sampling import Thompson
from workbench.agents.stopping import Msprt, Posterior, StopRule, ZTest
from workbench.agents.stopping.significance import FEWEST_REWARDS, mixture_boundary
from workbench.agents.yardsticks import FixedMix, RoundRobin
from workbench.base.numerals import rounded
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.traffic import Traffic
from workbench.kernels.layout import Floats
from workbench.stats.boundaries import boundary_at, last_boundary, one_look
from workbench.stats.lifts import Lifts, compare
from workbench.stats.shares import minimum_share
from workbench.stats.tally import Indices, Tally
from workbench.stats.winners import Flags, is_ahead_of_control, is_beaten

MOST_LOOKS = 200  # the most looks that are simulated for a test that is checked daily
NO_WINNER = -1
# Visitors differ by weekday, so no advised test is shorter, and Thompson sampling waits as long.
WEEK = 7


class Strategy(NamedTuple):
    name: str  # in files
    title: str
    colour: str  # visible on both a light and a dark page
    holds_alpha: bool


FIXED = Strategy("fixed", "One look at the end", "#7d8ba1", True)
SEQUENTIAL = Strategy("group-sequential", "A few planned looks", "#2b7fd4", True)
ALWAYS_VALID = Strategy("always-valid", "Look any day", "#009e73", True)
THOMPSON = Strategy("thompson", "Thompson bandit", "#c86fa5", False)
PEEKING = Strategy("peeking", "Peeking daily", "#d9731a", False)
STRATEGIES = (FIXED, SEQUENTIAL, ALWAYS_VALID, THOMPSON, PEEKING)


class Ending(NamedTuple):
    """The simulated tests that end at one look."""

    runs: Indices
    beats: Flags  # for each of them, the variants that beat the control
    winner: Indices  # or `NO_WINNER`


def _lifts(brief: Brief, seen: Tally, reference: Indices | int = 0) -> Lifts:
    """Return each variant's lift over `reference` in each run. `seen` is by run and variant."""
    of_reference = seen[np.arange(len(seen.count)), reference]
    return compare(seen[None], of_reference[None, :, None], is_rate=bool(brief.rates))


def _always_valid_signs(brief: Brief, seen: Tally, reference: Indices | int) -> Floats:
    """Return 1 where a variant is clearly ahead of `reference`, −1 if behind, and else 0."""
    lifts = _lifts(brief, seen, reference)
    variance: Any = np.nan_to_num(lifts.error**2)
    log_threshold = math.log((brief.variants - 1) / brief.alpha)
    with np.errstate(all="ignore"):
        boundary = np.asarray(mixture_boundary(variance, brief.gap, log_threshold))
    is_ready = np.minimum(lifts.count, lifts.reference_count).round() >= FEWEST_REWARDS
    is_clear = is_ready & (np.abs(lifts.value) >= boundary * lifts.error)
    return np.where(is_clear, np.sign(lifts.value), 0.0)


def _daily(first: int, last: int) -> list[int]:
    days = np.linspace(last, first, min(last - first + 1, MOST_LOOKS))
    return [int(day) for day in days[::-1].round()]


def _splitting(brief: Brief, stop: StopRule) -> Agent:
    if brief.split is None:
        return RoundRobin(stop=stop)
    return FixedMix(probabilities=tuple(brief.shares.tolist()), stop=stop)


@dataclass(frozen=True)
class Looks:
    """A test with a fixed split, whose results are checked at `count` equally spaced looks.

    Its days do not include the wait for late conversions.
    """

    count: int
    spacing: int  # days
    alpha: float  # the plan's α, or less if few visitors would give too many false wins
    shape: str = "obrien-fleming"  # of the boundary; "none" for peeking

    @property
    def days(self) -> int:
        return self.count * self.spacing

    def look_days(self) -> list[int]:
        return [look * self.spacing for look in _daily(1, self.count)]

    def limits(self, variants: int) -> list[float]:
        """Return the p-value that each look needs, with the two digits that the plan shows."""
        if self.count == 1 or self.shape == "none":
            return [rounded(self.alpha, 6)] * min(self.count, MOST_LOOKS)
        constant = last_boundary(self.alpha / (variants - 1), self.count, self.shape)
        boundaries = boundary_at(constant, np.arange(1.0, self.count + 1), self.count, self.shape)
        return [rounded(math.erfc(z / math.sqrt(2)) * (variants - 1), 2) for z in boundaries]

    def judge(self, brief: Brief, seen: Tally, look: int) -> Ending:
        """Find the tests in which a variant wins or beats the control at this look's limit."""
        alpha = self.limits(brief.variants)[look]
        lifts = _lifts(brief, seen)
        # Both outcomes need a clear gap to the control, so the other runs need no p-values.
        runs = np.flatnonzero((np.abs(lifts.value) >= one_look(alpha) * lifts.error).any(1))
        seen = seen[runs]
        beats = is_ahead_of_control(_lifts(brief, seen), brief.variants, alpha)
        leader = seen.mean.argmax(1)
        wins = is_beaten(_lifts(brief, seen, leader), alpha).sum(1) == brief.variants - 1
        beats[wins, leader[wins]] = True
        ends = beats.any(1)
        return Ending(runs[ends], beats[ends], np.where(wins, leader, NO_WINNER)[ends])

    def agent(self, traffic: Traffic) -> Agent:
        lag = traffic.steps(traffic.brief.delay)
        by = traffic.steps(self.days)
        rule = ZTest(alpha=self.alpha, looks=self.count, boundary=self.shape, by=by, lag=lag)
        return _splitting(traffic.brief, rule)


@dataclass(frozen=True)
class AlwaysValid:
    """An always-valid test (mSPRT), which is checked daily from day `first` to day `days`."""

    first: int
    days: int

    def look_days(self) -> list[int]:
        return _daily(self.first, self.days)

    def judge(self, brief: Brief, seen: Tally, look: int) -> Ending:
        """Find the tests in which a variant beats the control, or all lose to it."""
        signs = _always_valid_signs(brief, seen, 0)
        beats = signs > 0
        beats[:, 0] = (signs[:, 1:] < 0).all(1)
        runs = np.flatnonzero(beats.any(1))
        leader = seen.mean[runs].argmax(1)
        wins = (_always_valid_signs(brief, seen[runs], leader) < 0).sum(1) == brief.variants - 1
        return Ending(runs, beats[runs], np.where(wins, leader, NO_WINNER))

    def agent(self, traffic: Traffic) -> Agent:
        brief = traffic.brief
        after = traffic.steps(brief.delay + self.first)
        effect = round(brief.gap * traffic.group, 12)
        return _splitting(brief, Msprt(alpha=brief.alpha, effect=effect, after=after))


def bandit(traffic: Traffic) -> Agent:
    brief = traffic.brief
    sure = Posterior(confidence=1 - brief.alpha, after=traffic.steps(brief.delay + WEEK))
    return Thompson(min_share=minimum_share(brief.variants), stop=sure)


@dataclass(frozen=True)
class Design:
    fixed: Looks
    sequential: Looks
    always_valid: AlwaysValid

    @property
    def days(self) -> int:
        """The days of the longest strategy, without the wait for late conversions."""
        return max(self.fixed.days, self.sequential.days, self.always_valid.days)

    def tests(self, brief: Brief) -> dict[Strategy, Looks | AlwaysValid]:
        """Return the strategies that keep to the planned split."""
        peeking = Looks(self.fixed.days, 1, brief.alpha, "none")
        return {
            FIXED: self.fixed,
            SEQUENTIAL: self.sequential,
            ALWAYS_VALID: self.always_valid,
            PEEKING: peeking,
        }

    def agents(self, traffic: Traffic) -> list[Agent]:
        """Return the strategies as agents, in the order of `STRATEGIES`."""
        agents = {one: test.agent(traffic) for one, test in self.tests(traffic.brief).items()}
        agents[THOMPSON] = bandit(traffic)
        return [agents[one].replace(name=one.name, colour=one.colour) for one in STRATEGIES]
