"""The bases of contextual bandits, where each step has its own context and its own best arm."""

import numpy as np

from workbench.base.declare import InputError, refuse
from workbench.kernels.lanes import Bits, State
from workbench.kernels.layout import Constants, Floats
from workbench.testbeds.base import Testbed
from workbench.testbeds.families import Bernoulli, Gaussian, normal_noise, uniform_noise
from workbench.testbeds.outlines import coin, spike
from workbench.testbeds.problem import Interval, Problem, round_interval
from workbench.testbeds.rules import Move, Place, TestbedRules


def place_nothing(s: State, luck: Bits) -> None:
    """Start a run without setting the means, which `move` sets at every step."""


class Contextual(Testbed):
    """A testbed whose `move` draws the context, and sets the means for that context.

    An arm has no fixed mean, so `first_means` is empty.
    """

    def mean_span(self) -> Interval:
        """Return a range that holds nearly all true means."""
        raise NotImplementedError

    def first_means(self) -> tuple[float, ...]:
        return ()

    def values(self) -> Constants:
        return {**self._own_values(), **self.offer_values(), **self.constants()}

    def likely(self, horizon: int) -> Interval:
        low, high = self.mean_span()
        margin = 2 * self.noise(high)
        return self.bounds() or round_interval(low - margin, high + margin)

    def problem(self, horizon: int) -> Problem:
        low, high = self.mean_span()
        return Problem(
            kind=self.kind,
            arms=self.arm_count(),
            horizon=horizon,
            bounds=self.bounds(),
            noise_sd=self.noise(high),
            likely=self.likely(horizon),
            best_mean=(low + high) / 2,
            features=self.feature_count(),
            segments=len(self.segment_names()),
            is_one_hot=self.is_one_hot(),
            **self._extras(),
        )


class PlainRewards(Testbed):
    """A testbed whose rewards are Gaussian or Bernoulli, as `reward_sd` says."""

    def reward_sd(self) -> float | None:
        """Return the standard deviation of the noise, or None for rewards that are 0 or 1."""
        raise NotImplementedError

    def check(self) -> None:
        super().check()
        for name, place in self.own_rules().items():
            having = "arm features" if self.arm_feature_count() else "a context"
            reason = f"a testbed with {having} has rules of its own; extend Family instead"
            raise InputError(f"`{name}` in {place} would never run, since {reason}")

    def rules_with(self, start: Place, move: Move) -> TestbedRules:
        """Return the testbed's rules, from `start`, `move` and Gaussian or Bernoulli rewards."""
        if self.reward_sd() is None:
            rules = TestbedRules(start, Bernoulli.pay, move, noise=uniform_noise, is_coin=True)
        else:
            rules = TestbedRules(start, Gaussian.pay, move, noise=normal_noise)
        return self.with_offers(rules)

    def values(self) -> Constants:
        return {**super().values(), "sd": (self.reward_sd() or 0.0,)}

    def bounds(self) -> Interval | None:
        return (0.0, 1.0) if self.reward_sd() is None else None

    def is_rate(self) -> bool:
        return self.reward_sd() is None

    def noise(self, mean: float) -> float:
        sd = self.reward_sd()
        return 0.5 if sd is None else sd

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        sd = self.reward_sd()
        if sd is None:
            return coin(mean)
        z = np.linspace(-3, 3, 61)
        return (mean + sd * z, np.exp(-z * z / 2), False) if sd else spike(mean)


class Synthetic(PlainRewards, Contextual):
    """A contextual testbed whose contexts and rewards are drawn, and not read from a file."""


def check_rows(key: str, rows: tuple[tuple[float, ...], ...]) -> None:
    """Raise `InputError` for the parameter `key` unless all its rows have the same length."""
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise refuse(key, f"row {number} has {len(row)} values, but row 1 has {len(rows[0])}")
