"""The testbeds that differ in the distribution of their rewards."""

import math

import numpy as np

from workbench.base.declare import Slider, param, refuse
from workbench.kernels.beta import beta
from workbench.kernels.lanes import Bits, Lanes, Row, State, as_bits, lanes
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.samplers import exponential, poisson, student_t
from workbench.kernels.streams import fork, normal, normals_from_luck, uniform
from workbench.testbeds.draws import Draw, NormalDraw
from workbench.testbeds.family import Family, means_param
from workbench.testbeds.outlines import coin, spike
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import TestbedRules, paid_by_noise

_ACROSS = np.linspace(-1, 1, 61)


def normal_noise(s: State, steps: Row) -> None:
    """Replace the random bits in `steps` with normal noise, one value for each coming step."""
    normals_from_luck(steps)
    for at in range(len(steps)):
        steps[at] *= s.sd[0]


def uniform_noise(s: State, steps: Row) -> None:
    """Replace the random bits in `steps` with uniform numbers, one for each coming step."""
    for at in range(0, len(steps), 2):
        luck = as_bits(steps[at])
        steps[at], steps[at + 1] = uniform(luck), uniform(fork(luck, 0))


class Gaussian(Family):
    """The textbook testbed: a reward is the arm's mean plus normal noise."""

    kind = "gaussian"
    title = "Gaussian"
    rule_text = "R ~ N(μ, sd²)"
    means: tuple[float, ...] | Draw = means_param(NormalDraw())
    sd: float | tuple[float, ...] = param(
        1.0,
        "Standard deviation of the rewards: one number, or one per arm.",
        label="Reward sd",
        forms="number list",
        low=0,
        slider=Slider(0, 5),
    )

    def check(self) -> None:
        super().check()
        if len(self._sds()) not in (1, self.arm_count()):
            raise refuse("sd", f"has {len(self._sds())} values for {self.arm_count()} arms")

    def _sds(self) -> tuple[float, ...]:
        return self.sd if isinstance(self.sd, tuple) else (self.sd,)

    def constants(self) -> Constants:
        return {"sd": self._sds()}

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        sd = lanes(s.sd[0]) if len(s.sd) == 1 else s.sd[arm]
        return mean + sd * normal(luck)

    def rules(self) -> TestbedRules:
        if self.pay is Gaussian.pay and len(set(self._sds())) == 1:
            return super().rules()._replace(noise=normal_noise)
        return super().rules()

    def noise(self, mean: float) -> float:
        return max(self._sds())

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        sd = self._sds()[arm % len(self._sds())]
        z = 3 * _ACROSS
        return (mean + sd * z, np.exp(-z * z / 2), False) if sd else spike(mean)


class Bernoulli(Family):
    """Success or failure: clicks, conversions, cures."""

    kind = "bernoulli"
    title = "Bernoulli"
    rule_text = "R = 1 with probability μ, else 0"
    mean_range = (0.0, 1.0)

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return paid_by_noise(True, mean, uniform(luck))

    def rules(self) -> TestbedRules:
        if self.pay is Bernoulli.pay:
            return super().rules()._replace(noise=uniform_noise, is_coin=True)
        return super().rules()

    def bounds(self) -> Interval:
        return 0.0, 1.0

    def is_rate(self) -> bool:
        return True

    def noise(self, mean: float) -> float:
        return 0.5

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        return coin(mean)


class Beta(Family):
    """Continuous rewards between 0 and 1, such as ratings or shares."""

    kind = "beta"
    title = "Beta"
    rule_text = "R ~ Beta(μc, (1 − μ)c)"
    mean_range = (0.0, 1.0)
    concentration: float = param(
        4.0,
        "c: the larger, the closer rewards lie to the mean.",
        low=1e-6,
        slider=Slider(0.5, 200, log=True),
    )

    def constants(self) -> Constants:
        return {"c": self.concentration}

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return beta(luck, mean * s.c, (1.0 - mean) * s.c)

    def bounds(self) -> Interval:
        return 0.0, 1.0

    def noise(self, mean: float) -> float:
        return 0.5 / math.sqrt(self.concentration + 1)

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        c = self.concentration
        x = np.clip(mean + 8 * self.noise(mean) * _ACROSS, 0.01, 0.99)
        log_density = (mean * c - 1) * np.log(x) + ((1 - mean) * c - 1) * np.log1p(-x)
        return (x, np.exp(log_density - log_density.max()), False) if 0 < mean < 1 else spike(mean)


class Exponential(Family):
    """Positive, skewed rewards, such as waiting times or spend."""

    kind = "exponential"
    title = "Exponential"
    rule_text = "R ~ Exponential with mean μ"
    mean_range = (0.0, math.inf)

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return mean * exponential(luck)

    def noise(self, mean: float) -> float:
        return mean

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        z = 2 * (_ACROSS + 1)
        return (mean * z, np.exp(-z), False) if mean else spike(mean)


class Poisson(Family):
    """Counts, such as orders in an hour."""

    kind = "poisson"
    title = "Poisson"
    rule_text = "R ~ Poisson with mean μ"
    mean_range = (0.0, math.inf)

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return poisson(luck, mean)

    def noise(self, mean: float) -> float:
        return math.sqrt(mean)

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        if not mean:
            return spike(mean)
        counts = np.unique(np.maximum(0, np.round(mean + (3 * math.sqrt(mean) + 1) * _ACROSS)))
        chances = [math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in counts]
        return counts, np.array(chances), mean < 15


class StudentT(Family):
    """Heavy tails: now and then a reward lies far from the mean."""

    kind = "student-t"
    title = "Student's t"
    rule_text = "R = μ + scale · t(df)"
    means: tuple[float, ...] | Draw = means_param(NormalDraw())
    scale: float = param(1.0, "Width of the noise.", low=0, slider=Slider(0, 5))
    df: float = param(
        3.0,
        "Degrees of freedom: the fewer, the heavier the tails.",
        label="Degrees of freedom",
        low=0.5,
        slider=Slider(1, 30, log=True),
    )

    def constants(self) -> Constants:
        return {"scale": self.scale, "df": self.df}

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return mean + s.scale * student_t(luck, s.df)

    def noise(self, mean: float) -> float:
        return self.scale * math.sqrt(self.df / (self.df - 2)) if self.df > 2 else self.scale

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        z = 5 * _ACROSS
        density = (1 + z * z / self.df) ** (-(self.df + 1) / 2)
        return (mean + self.scale * z, density, False) if self.scale else spike(mean)
