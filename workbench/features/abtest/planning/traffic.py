"""Turning a test plan's daily visitors into a testbed that can be simulated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.agents import Agent
from workbench.experiment import Experiment
from workbench.features.abtest.planning.brief import Brief
from workbench.testbeds import Testbed
from workbench.testbeds.drifts import Cycle
from workbench.testbeds.families import Bernoulli, Gaussian, Poisson

_RARE_RATE, _FEW_CONVERSIONS = 0.02, 2.0  # below both, a group's count is Poisson and not normal


@dataclass(frozen=True)
class Traffic:
    """A plan's daily visitors as pulls. A pull is one visitor, or the sum of a group of them.

    The strategies see only daily totals, so groups change next to nothing, and a test of millions
    of visitors costs no more than one of thousands.
    """

    brief: Brief
    pulls_per_day: int

    @classmethod
    def within(cls, brief: Brief, days: int, exact_steps: int, grouped_steps: int) -> "Traffic":
        """Choose the pulls per day for simulating `days` days.

        A pull is one visitor if all of them fit in `exact_steps`. Otherwise visitors are grouped,
        to take about `grouped_steps`.
        """
        pulls = brief.variants * math.ceil(grouped_steps / days / brief.variants)
        is_exact = days * brief.per_day <= exact_steps or pulls > brief.per_day / 2
        return cls(brief, brief.per_day if is_exact else pulls)

    @property
    def group(self) -> float:
        """How many visitors one pull stands for."""
        return self.brief.per_day / self.pulls_per_day

    def steps(self, days: int) -> int:
        return days * self.pulls_per_day

    def testbed(self, values: tuple[float, ...]) -> Testbed:
        """Return the testbed in which the variants have these rates or means."""
        brief = self.brief
        is_exact = bool(brief.rates) and self.group == 1
        means = tuple(brief.sign * value * self.group for value in values)
        factors = brief.weekday_factors
        if is_exact and brief.sign < 0:  # a visitor pays 1 unless the unwanted thing happens
            means = tuple(1 - value for value in values)
            least = min(values)
            factors = tuple((1 - least * factor) / (1 - least) for factor in factors)
        drift = Cycle(factors=factors, every=self.pulls_per_day)
        shared: dict[str, Any] = {
            "means": means,
            "labels": brief.labels,
            "batch": self.pulls_per_day,
            "delay": self.steps(brief.delay),
            "drift": drift if brief.weekend else None,
        }
        if is_exact:
            return Bernoulli(**shared)
        if (
            brief.rates
            and brief.sign > 0
            and max(values) <= min(_RARE_RATE, _FEW_CONVERSIONS / self.group)
        ):
            return Poisson(**shared)
        sds = tuple(sd * math.sqrt(self.group) for sd in brief.spreads(values))
        return Gaussian(sd=sds, **shared)

    def experiment(
        self, values: tuple[float, ...], agents: Sequence[Agent], days: int, runs: int
    ) -> Experiment:
        testbed = self.testbed(values)
        return Experiment(testbed=testbed, agents=agents, steps=self.steps(days), runs=runs)
