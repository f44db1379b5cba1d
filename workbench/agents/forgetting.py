"""Agents that forget old rewards, so that they can follow a change."""

import functools

import numpy as np

from workbench.agents.base import Group
from workbench.agents.choosing import pick_largest
from workbench.agents.mixins import AssumesWidth, Optimistic
from workbench.agents.moments import Moment
from workbench.agents.posteriors import Model
from workbench.agents.rules import Feedback, Rules
from workbench.agents.sampling import Thompson
from workbench.agents.symbols import rule
from workbench.base.declare import Slider, param
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State, lanes, minimum, sqrt, where
from workbench.kernels.layout import Floats
from workbench.kernels.maths import INF, flushed, log
from workbench.testbeds import Problem

GARIVIER = "Garivier and Moulines (2011)"


def _discount() -> float:
    declared: float = param(
        0.99,
        "Factor by which all counts and sums decay before each reward is added.",
        label="Discount γ",
        symbol="γ",
        above=0,
        high=1,
        slider=Slider(0.9, 1),
    )
    return declared


def decay_and_add(s: State, arm: Lanes, value: Lanes) -> None:
    """Discount every arm's count and sum, and then add one `value` to those of `arm`."""
    for a in range(s.arms):
        pulled = arm == a
        count = flushed(s.count[a] * s.discount)
        s.sum[a] = where(count > 0.0, s.sum[a] * s.discount, 0.0) + where(pulled, value, 0.0)
        s.count[a] = count + lanes(pulled)


class _ForgettingUcb(Optimistic, AssumesWidth):
    group = Group.FORGETTING
    source = GARIVIER
    run_fields = ("all_counts",)
    arm_fields = ("count", "sum")
    c: float = param(
        1.0, "Weight of the exploration bonus.", label="Confidence c", low=0, slider=Slider(0, 3)
    )

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        reach = s.c * s.width * sqrt(log(s.all_counts))
        for a in range(s.arms):
            count = s.count[a]
            s.score[a] = where(count > 0.0, (s.sum[a] + reach * sqrt(count)) / count, INF)
        return pick_largest(s, s.score, luck)

    def counts(self, m: Moment) -> Floats:
        return np.asarray(m.count)

    def estimates(self, m: Moment) -> Floats:
        return np.asarray(m.sum / np.where(m.count > 0, m.count, np.nan))

    def bonus_text(self, m: Moment, arm: int) -> str:
        level = f"ln {numeral(m.all_counts)} / {numeral(m.count[arm])}"
        return f"{numeral(m.c)}·{numeral(m.width)}·√({level})"


class SlidingWindowUcb(_ForgettingUcb):
    """UCB on the latest rewards only. Suits abrupt changes; the window should span a calm spell."""

    kind = "sliding-window-ucb"
    title = "Sliding-window UCB"
    known_as = ("SW-UCB",)
    short_name = "sliding-window UCB"
    rule_text = rule(
        r"A = \argmax_a \left[m + c\,W\,\sqrt{\frac{\ln ΣN}{N}}\right]",
        r"N\text{ and }m\text{ over the last rewards}",
        c="the weight of the bonus",
        Σ="the sum over all arms",
    )
    window: int = param(
        200,
        "How many of the latest rewards count.",
        whole=True,
        low=1,
        high=1e9,
        slider=Slider(10, 5000, log=True),
    )

    def buffer_length(self, problem: Problem) -> int:
        return 2 * min(self.window, problem.horizon)

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        slot = 2 * (got.step - 1) % len(s.buffer)
        if got.step > s.window:
            arm = s.buffer[slot]
            left = s.count[arm] - 1.0
            s.count[arm] = left
            s.sum[arm] = where(left > 0.0, s.sum[arm] - s.buffer[slot + 1], 0.0)
        s.buffer[slot], s.buffer[slot + 1] = got.arm, got.reward
        s.count[got.arm] += 1.0
        s.sum[got.arm] += got.reward
        s.all_counts = minimum(got.step, s.window)


class DiscountedUcb(_ForgettingUcb):
    """UCB with a fading memory. Suits gradual drift."""

    kind = "discounted-ucb"
    title = "Discounted UCB"
    known_as = ("D-UCB",)
    short_name = "discounted UCB"
    rule_text = rule(
        r"A = \argmax_a \left[m + c\,W\,\sqrt{\frac{\ln ΣN}{N}}\right]",
        r"\text{counts and sums decay by }γ\text{ at each reward}",
        c="the weight of the bonus",
        Σ="the sum over all arms",
        γ="the share of the past that is kept at each reward",
    )
    discount: float = _discount()

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        decay_and_add(s, got.arm, got.reward)
        s.all_counts = s.all_counts * s.discount + 1.0


class DiscountedThompson(Thompson):
    """Thompson sampling with a fading memory: an arm left alone grows uncertain again."""

    kind = "discounted-thompson"
    title = "Discounted Thompson"
    known_as = ("D-TS",)
    short_name = "discounted Thompson"
    group = Group.FORGETTING
    rule_text = rule(
        r"θ(a) ∼ \text{posterior of arm }a",
        r"A = \argmax_a θ(a)",
        r"\text{counts and sums decay by }γ\text{ at each reward}",
        γ="the share of the past that is kept at each reward",
    )
    source = "Raj and Kalyani (2017)"
    arm_fields = (*Thompson.arm_fields, "count")
    discount: float = _discount()

    @staticmethod
    @functools.cache
    def rules_for(model: Model) -> Rules:
        evidence, posterior = model.evidence, model.posterior

        def learn(s: State, got: Feedback) -> None:
            decay_and_add(s, got.arm, evidence(s, got.reward))
            for a in range(s.arms):
                s.first[a], s.second[a] = posterior(s, s.count[a], s.sum[a])

        return Thompson.rules_for(model)._replace(learn=learn)

    def counts(self, m: Moment) -> Floats:
        return np.asarray(m.count)
