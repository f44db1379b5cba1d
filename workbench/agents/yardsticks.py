"""Agents to measure the others against."""

import math
from typing import Any

import numpy as np

from workbench.agents.base import Agent, Group
from workbench.agents.choosing import (
    ARM_LUCK,
    SAMPLED,
    TURN,
    any_on_offer,
    nth_on_offer,
    offer_count,
    pick_largest,
)
from workbench.agents.moments import Moment, largest_on_offer, only
from workbench.agents.policies import PolicyAgent
from workbench.agents.rules import Feedback
from workbench.agents.symbols import rule
from workbench.agents.traits import Traits
from workbench.base.declare import param, refuse
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, floor, lanes, where
from workbench.kernels.layout import Floats
from workbench.kernels.memory import has_offers
from workbench.kernels.streams import fork
from workbench.testbeds import Problem


class Random(PolicyAgent):
    """Learns nothing. Any useful agent beats it."""

    kind = "random"
    traits = Traits(ignores_rewards=True)
    title = "Random"
    known_as = ("uniform",)
    short_name = "random"
    group = Group.YARDSTICKS
    rule_text = rule(r"π(a) = \frac{1}{k}")

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = SAMPLED
        return any_on_offer(s, fork(luck, ARM_LUCK))


class RoundRobin(Agent):
    """The even split of a classic A/B test, kept up to the end."""

    kind = "round-robin"
    traits = Traits(ignores_rewards=True)
    title = "Round robin"
    known_as = ("even split", "A/B test")
    short_name = "round robin"
    group = Group.YARDSTICKS
    rule_text = rule(r"A = (t - 1)\text{ mod }k + 1")

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = TURN
        if has_offers(s):
            count = offer_count(s)
            return nth_on_offer(s, (t - 1) - floor((t - 1) / count) * count)
        return lanes((t - 1) % s.arms)

    def chances(self, m: Moment) -> Floats:
        offered = np.flatnonzero(m.available)
        return only(offered[(m.t - 1) % len(offered)], m.problem.arms)

    def working(self, m: Moment, arm: int) -> str:
        count, place = np.count_nonzero(m.available), np.count_nonzero(m.available[: arm + 1])
        among = ", counting the arms on offer" if count < m.problem.arms else ""
        return f"({numeral(m.t)} − 1) mod {count} + 1 = {place}{among}"


class Oracle(Agent):
    """Sees the true means, so its regret is 0. No agent can do better on average."""

    kind = "oracle"
    title = "Oracle"
    known_as = ("genie", "best arm")
    short_name = "oracle"
    group = Group.YARDSTICKS
    rule_text = rule(r"A = \argmax_a μ(a)", μ="the arm's true mean")
    score_name = "True mean"
    traits = Traits(sees_truth=True)

    def check_fit(self, problem: Problem) -> None:
        if not problem.has_truth:
            lacking = f"the {problem.kind} testbed" if problem.has_states else "a replayed log"
            reason = f"{lacking} has no true means for an oracle to see"
            raise refuse("kind", reason, kind=Random.kind)
        super().check_fit(problem)

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        return pick_largest(s, s.truth, luck)

    def scores(self, m: Moment) -> Floats:
        return np.asarray(m.truth)

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.truth)


class FixedMix(PolicyAgent):
    """Pulls with probabilities that you set: an uneven split, or a matcher in the tie game."""

    kind = "fixed-mix"
    traits = Traits(ignores_rewards=True)
    title = "Fixed mix"
    short_name = "fixed mix"
    group = Group.YARDSTICKS
    rule_text = rule(r"π\text{ is given and never changes}")
    probabilities: tuple[float, ...] | str = param(
        "even",
        "One probability per arm; they sum to 1.",
        symbol="π",
        forms="list",
        words=("even",),
        low=0,
        high=1,
    )

    def values(self, problem: Problem) -> dict[str, Any]:
        even = (1 / problem.arms,) * problem.arms
        given = even if isinstance(self.probabilities, str) else self.probabilities
        if len(given) != problem.arms:
            reason = f"has {len(given)} values for {problem.arms} arms"
            raise refuse("probabilities", reason, probabilities="even")
        total = math.fsum(given)
        if abs(total - 1) > 2e-3:
            fitted = [value / total for value in given] if total else "even"
            raise refuse("probabilities", f"must sum to 1, not {total:g}", probabilities=fitted)
        return {"probabilities": [value / total for value in given]}

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.score[a] = s.probabilities[a]


class Majority(Agent):
    """Guesses the colour that it has seen most often. It plays only the tie game."""

    kind = "majority"
    title = "Majority"
    short_name = "majority"
    group = Group.YARDSTICKS
    rule_text = rule(r"A = \argmax_a S(a)", S="on how many days the tie has had this colour")
    score_name = "Times seen"

    def values(self, problem: Problem) -> dict[str, Any]:
        if problem.kind != "tie-game":
            reason = "majority plays only the tie game, where a wrong guess reveals the right one"
            raise refuse("kind", reason, kind="greedy")
        return {}

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        return pick_largest(s, s.score, luck)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        s.score[where(got.reward > 0.0, got.arm, 1.0 - got.arm)] += 1.0

    def chances(self, m: Moment) -> Floats:
        return largest_on_offer(m, m.score)
