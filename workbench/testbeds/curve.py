"""Arms that are points on a smooth curve: prices, doses, or settings of a machine."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np

from workbench.base.declare import InputError, Slider, param, refuse
from workbench.base.declare.errors import inside
from workbench.base.declare.param import LARGEST
from workbench.base.expressions.evaluator import Evaluator
from workbench.base.expressions.syntax import Vocabulary, parse
from workbench.base.numerals import short
from workbench.data.observed import MOST_ARMS
from workbench.kernels import operations
from workbench.kernels.lanes import Bits, State, fma
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.maths import sin_turns
from workbench.kernels.streams import fork, normal_radius, uniform
from workbench.testbeds.arm_features import Featured
from workbench.testbeds.draws import Draw, NormalDraw
from workbench.testbeds.problem import Problem
from workbench.testbeds.rules import TestbedRules, place_listed

_REACH = 8.0  # a normal density is 10⁻¹⁴ of its peak at this many sds


def wave_heights(scale: float) -> tuple[float, Floats]:
    """Return (period, sds) for drawing a smooth random curve as a sum of sine waves.

    `sds[k]` is the standard deviation of the wave that has k cycles in one period.

    With random heights and phases, the waves add up to a Gaussian process. Its kernel is
    exp(−d²/(2·scale²)) to 14 digits, since the period is so long that no two points from 0 to 1
    meet again around it.
    """
    period = 1 + _REACH * scale
    spacing = 2 * math.pi * scale / period
    turns = np.arange(math.ceil(_REACH / spacing) + 1)
    variances = np.exp(-((spacing * turns) ** 2) / 2) * np.where(turns > 0, 2, 1)
    return period, np.sqrt(variances / variances.sum())


def _place_points(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.arm_features[a][0] = a / max(s.arms - 1, 1)


def _draw_curve(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.means[a] = 0.0
    for k in range(len(s.heights)):
        height = s.heights[k] * normal_radius(fork(luck, 2 * k))
        phase = uniform(fork(luck, 2 * k + 1))
        for a in range(s.arms):
            wave = sin_turns(fma(k / s.wave_period, s.arm_features[a][0], phase))
            s.means[a] = fma(height, wave, s.means[a])


class _AlongTheLine(Evaluator[Any]):
    """Evaluates a formula for an array of x values."""

    def __init__(self, x: Floats) -> None:
        super().__init__()
        self._x = x

    def constant(self, value: float | str) -> float:
        return float(value)

    def named(self, name: str) -> Floats:
        return self._x

    def applied(self, function: str, arguments: list[Any]) -> Floats:
        return np.asarray(operations.OPERATIONS[function].on_arrays(*arguments), float)


class Curve(Featured):
    """Bayesian optimisation: the arms lie along a line, and neighbours have similar means."""

    kind = "curve"
    kind_gives_way = True
    title = "Curve"
    rule_text = "Arms are points x from 0 to 1; R ~ N(f(x), sd²), where f is smooth"
    arms: int = param(
        100, "How many points there are, evenly from 0 to 1.", whole=True, low=1, high=MOST_ARMS
    )
    sd: float = param(
        0.1, "Standard deviation of the rewards.", label="Reward sd", low=0, slider=Slider(0, 1)
    )
    scale: float = param(
        0.2,
        "The distance over which the mean changes. Agents with a regression assume it too.",
        low=1e-3,
        high=1e3,
        slider=Slider(0.02, 1, log=True),
    )
    formula: str | None = param(
        None,
        "The mean as a formula in x, such as x * (1 - x). Otherwise each run draws a curve from a "
        "Gaussian process.",
        forms="text",
        unset="drawn for each run",
    )

    def check(self) -> None:
        self.first_means()
        super().check()

    def places(self) -> Floats:
        """Return each arm's position x, evenly spaced from 0 to 1."""
        return np.arange(self.arms) / max(self.arms - 1, 1)

    @functools.cached_property
    def _formula_means(self) -> tuple[float, ...]:
        x, text = self.places(), (self.formula or "").strip()
        if not text:
            raise refuse("formula", "is empty; try x * (1 - x)", formula=None)
        with inside("formula"), np.errstate(all="ignore"):
            whole = parse(text, Vocabulary(["x"], operations.FUNCTIONS))
            means = np.broadcast_to(_AlongTheLine(x).value(whole), x.shape)
            for at in np.flatnonzero(~(np.abs(means) <= LARGEST))[:1]:
                raise InputError(f"gives {means[at]:g} at x = {short(x[at])}, which is no mean")
        return tuple(means.tolist())

    def first_means(self) -> tuple[float, ...] | Draw:
        return NormalDraw() if self.formula is None else self._formula_means

    def arm_count(self) -> int:
        return self.arms

    def arm_feature_count(self) -> int:
        return 1

    def has_steady_features(self) -> bool:
        return True

    def problem(self, horizon: int) -> Problem:
        return dataclasses.replace(super().problem(horizon), curve_scale=self.scale)

    def reward_sd(self) -> float:
        return self.sd

    def constants(self) -> Constants:
        period, heights = wave_heights(self.scale)
        return {"wave_period": period, "heights": heights}

    def rules(self) -> TestbedRules:
        means = _draw_curve if self.formula is None else place_listed
        return self.drifting_rules(_place_points, means)
