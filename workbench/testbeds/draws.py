"""Numbers that are drawn afresh for each run: arms' means and agents' starting values."""

import math
from typing import ClassVar

import numpy as np

from workbench.base.declare import Kinds, Spec, param, refuse
from workbench.kernels.beta import beta
from workbench.kernels.lanes import Bits, Lanes, Numbers
from workbench.kernels.streams import normal, uniform


class Draw(Spec):
    """A distribution that a number is drawn from at the start of each run."""

    tag: ClassVar[str] = "draw"

    @staticmethod
    def sample(values: Numbers, luck: Bits) -> Lanes:
        """Draw one value for each run, from the random bits `luck`. This function is compiled.

        `values` are the parameters in their declared order.
        """
        raise NotImplementedError

    def values(self) -> tuple[float, ...]:
        """Return the parameters in their declared order."""
        return tuple(getattr(self, name) for name in self.params())

    def support(self) -> tuple[float, float]:
        """Return the lowest and the highest value that a draw can have."""
        raise NotImplementedError

    def moments(self) -> tuple[float, float]:
        """Return the mean and the standard deviation."""
        raise NotImplementedError


class NormalDraw(Draw):
    kind = "normal"
    title = "Normal draw"
    mean: float = param(0.0, "Centre of the draw.")
    sd: float = param(1.0, "Standard deviation of the draw.", low=0)

    @staticmethod
    def sample(values: Numbers, luck: Bits) -> Lanes:
        return values[0] + values[1] * normal(luck)

    def support(self) -> tuple[float, float]:
        return (-math.inf, math.inf) if self.sd else (self.mean, self.mean)

    def moments(self) -> tuple[float, float]:
        return self.mean, self.sd


class UniformDraw(Draw):
    kind = "uniform"
    title = "Uniform draw"
    low: float = param(0.0, "Smallest value.")
    high: float = param(1.0, "Largest value.")

    def check(self) -> None:
        if self.high < self.low:
            raise refuse("high", "must not be below low")

    @staticmethod
    def sample(values: Numbers, luck: Bits) -> Lanes:
        return values[0] + (values[1] - values[0]) * uniform(luck)

    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def moments(self) -> tuple[float, float]:
        return (self.low + self.high) / 2, (self.high - self.low) / math.sqrt(12)


class BetaDraw(Draw):
    kind = "beta"
    title = "Beta draw"
    a: float = param(1.0, "First shape; the draw's mean is a / (a + b).", label="a", low=1e-6)
    b: float = param(1.0, "Second shape.", label="b", low=1e-6)

    @staticmethod
    def sample(values: Numbers, luck: Bits) -> Lanes:
        return beta(luck, values[0], values[1])

    def support(self) -> tuple[float, float]:
        return 0.0, 1.0

    def moments(self) -> tuple[float, float]:
        mean = self.a / (self.a + self.b)
        return mean, math.sqrt(mean * (1 - mean) / (self.a + self.b + 1))


class Spaced(UniformDraw):
    """Not drawn at all: the means are even from low to high, both included, in every run."""

    kind = "spaced"
    title = "Evenly spaced"

    def among(self, arms: int) -> tuple[float, ...]:
        """Return `arms` means, evenly spaced from `low` to `high`."""
        return tuple(np.linspace(self.low, self.high, arms).tolist())


DRAWS: Kinds[Draw] = Kinds(Draw, "draw", NormalDraw, UniformDraw, BetaDraw)
MEANS: Kinds[Draw] = Kinds(Draw, "draw", *DRAWS.members.values(), Spaced)
