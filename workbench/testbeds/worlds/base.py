"""What the testbeds with states have in common."""

import dataclasses

import numpy as np

from workbench.base.declare import InputError
from workbench.kernels.lanes import Bits, State
from workbench.kernels.layout import Floats
from workbench.kernels.memory import has_offers
from workbench.testbeds.base import Testbed
from workbench.testbeds.contextual import Contextual
from workbench.testbeds.problem import Interval, Problem

_TIE = 1e-9


def with_exact_ties(values: Floats) -> Floats:
    """Return `values` with those within rounding error of their row's maximum set equal to it."""
    best = np.fmax.reduce(values, axis=-1, keepdims=True)
    return np.where(best - values <= _TIE, best, values)


def show_values(s: State, t: int, luck: Bits) -> bool:
    """Make the means the optimal values of this step's state. This is a world's `move`."""
    first = s.segment * s.arms
    for a in range(s.arms):
        s.means[a] = s.optimal_values[first + a]
    return not has_offers(s)  # with offers, the engine finds the best mean anyway


class World(Contextual):
    """A testbed with states. Each state is a segment, and an arm's true mean is its optimal value.

    That value, Q*, is the expected discounted return of pulling the arm and playing as well as
    possible until the episode ends.
    """

    def check(self) -> None:
        super().check()
        for name, place in self.own_rules().items():
            reason = "a testbed with states has rules of its own; extend Family instead"
            raise InputError(f"`{name}` in {place} would never run, since {reason}")

    def optimal_values(self, discount: float) -> Floats | None:
        """Return the true means, as [state, arm], or None if they are unknown.

        They depend on the experiment's `discount`. The rules read them as `s.optimal_values`.
        """
        return None

    def bounds(self) -> Interval:
        raise NotImplementedError

    def mean_span(self) -> Interval:
        return self.bounds()

    def noise(self, mean: float) -> float:
        low, high = self.bounds()
        return (high - low) / 2

    def problem(self, horizon: int) -> Problem:
        has_truth = self.optimal_values(1.0) is not None
        return dataclasses.replace(super().problem(horizon), has_truth=has_truth)


def optimal_values_of(testbed: Testbed, problem: Problem) -> Floats | None:
    """Return the optimal values Q* of a `World`, as [state, arm], or None for other testbeds."""
    return testbed.optimal_values(problem.discount) if isinstance(testbed, World) else None
