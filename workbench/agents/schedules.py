"""Schedules: values that change with a count n.

For ε and the temperature, n is the step. For a step size, it is the arm's count of rewards.
"""

import functools
from collections.abc import Sequence
from typing import ClassVar, TypeGuard, cast

import numpy as np

from workbench.agents import typed_schedules
from workbench.agents.typed_schedules import evaluated
from workbench.base.declare import InputError, Kinds, Slider, Spec, param
from workbench.base.numerals import short
from workbench.kernels.lanes import Lanes, Numbers, Real, lanes, maximum, minimum
from workbench.kernels.layout import Floats
from workbench.kernels.maths import exp, log

CONSTANT, AVERAGE, POWER, EXPONENTIAL, LOGARITHMIC, LINEAR, UNBIASED, FORMULA = range(8)
LARGEST_STEP = 2  # a larger one overshoots by more than the error that it corrects


def scheduled(schedule: Numbers, n: Real) -> Lanes:
    """Return a schedule's value at n ≥ 1. `schedule` is a result of `encoded`."""
    code, start = schedule[0], schedule[1]
    count = lanes(n)
    if code == CONSTANT:
        return lanes(start)
    if code == AVERAGE:
        return 1.0 / count
    if code == FORMULA:
        return evaluated(schedule, count)
    second, third = schedule[2], schedule[3]
    if code == LINEAR:
        return start + (second - start) * minimum(1.0, (count - 1.0) / third)
    # The rest share one log and one exp, since the compiler works out every branch in advance.
    base, exponent = count, lanes(-second)
    if code == LOGARITHMIC:
        base = count + 1.0
    elif code == EXPONENTIAL:
        base, exponent = lanes(second), count - 1.0
    elif code == UNBIASED:
        base, exponent = lanes(1.0 - start), count
    log_base = log(base)
    if code == LOGARITHMIC:
        return maximum(second, start / log_base)
    power = exp(exponent * log_base)
    return start / (1.0 - power) if code == UNBIASED else maximum(third, start * power)


class Schedule(Spec):
    """The base of the built-in schedules. `code` tells `scheduled` which formula to use."""

    code: ClassVar[int]
    rule_text: ClassVar[str]

    def sums(self) -> tuple[bool, bool]:
        """Return the Robbins–Monro conditions for step sizes α: (Σα diverges, Σα² converges)."""
        raise NotImplementedError

    def peak(self) -> float:
        """Return the largest of the schedule's start, end and floor."""
        return max(getattr(self, name, 0.0) for name in ("start", "end", "floor"))


def _start() -> float:
    declared: float = param(1.0, "The scale of the first value.", low=0)
    return declared


def _floor() -> float:
    declared: float = param(0.0, "The value never falls below this.", low=0)
    return declared


class PowerSchedule(Schedule):
    kind = "power"
    title = "Power decay"
    code = POWER
    rule_text = "max(floor, start / n^power)"
    start: float = _start()
    power: float = param(1.0, "How fast it falls.", low=0, high=100, slider=Slider(0, 2))
    floor: float = _floor()

    def sums(self) -> tuple[bool, bool]:
        if self.floor or not self.start:
            return _constant_sums(self.floor)
        return self.power <= 1, self.power > 0.5


class ExponentialSchedule(Schedule):
    kind = "exponential"
    title = "Exponential decay"
    code = EXPONENTIAL
    rule_text = "max(floor, start · rate^(n − 1))"
    start: float = _start()
    rate: float = param(0.99, "Factor for each step.", above=0, high=1, slider=Slider(0.9, 1))
    floor: float = _floor()

    def sums(self) -> tuple[bool, bool]:
        return _constant_sums(max(self.floor, self.start if self.rate == 1 else 0))


class LogarithmicSchedule(Schedule):
    kind = "logarithmic"
    title = "Logarithmic decay"
    code = LOGARITHMIC
    rule_text = "max(floor, start / ln(n + 1))"
    start: float = _start()
    floor: float = _floor()

    def sums(self) -> tuple[bool, bool]:
        return _constant_sums(max(self.start, self.floor))


class LinearSchedule(Schedule):
    kind = "linear"
    title = "Linear ramp"
    code = LINEAR
    rule_text = "start + (end − start) · min(1, (n − 1) / steps)"
    start: float = _start()
    end: float = param(0.01, "The final value.", low=0)
    steps: int = param(500, "Length of the ramp.", whole=True, low=1)

    def sums(self) -> tuple[bool, bool]:
        return _constant_sums(self.end)


class UnbiasedSchedule(Schedule):
    kind = "unbiased"
    title = "Unbiased constant"
    code = UNBIASED
    rule_text = "α / (1 − (1 − α)ⁿ): a constant step that forgets the starting value at once"
    alpha: float = param(
        0.1,
        "The step size that it settles at.",
        label="α",
        low=1e-9,
        high=1,
        slider=Slider(0.01, 1, log=True),
    )

    def sums(self) -> tuple[bool, bool]:
        return _constant_sums(self.alpha)


_DECAYS = (PowerSchedule, ExponentialSchedule, LogarithmicSchedule, LinearSchedule)
SCHEDULES: Kinds[Schedule] = Kinds(
    Schedule, "schedule", *_DECAYS, check_formula=typed_schedules.check_in_t
)
STEP_SIZES: Kinds[Schedule] = Kinds(
    Schedule, "schedule", *_DECAYS, UnbiasedSchedule, check_formula=typed_schedules.check_in_n
)


def _constant_sums(value: float) -> tuple[bool, bool]:
    return value > 0, value == 0


def is_formula(value: object) -> TypeGuard[str]:
    """Tell whether a parameter's value is a typed formula."""
    return isinstance(value, str) and value != "average"


def encoded(value: float | str | Schedule) -> tuple[float, ...]:
    """Return a number, "average" or a schedule as the four numbers that a rule reads."""
    if isinstance(value, Schedule):
        return (value.code, *(getattr(value, name) for name in value.params()), 0.0, 0.0)[:4]
    return (AVERAGE, 0.0, 0.0, 0.0) if isinstance(value, str) else (CONSTANT, value, 0.0, 0.0)


@functools.lru_cache(256)
def encoded_formula(text: str, arms: int, horizon: int, is_step_size: bool) -> tuple[float, ...]:
    """Encode a schedule that a user typed as a formula, such as "1/t", for `scheduled`.

    The formula is tried at many steps up to the horizon, and refused if a value is out of range.
    """
    variable = "n" if is_step_size else "t"
    schedule = (FORMULA, *typed_schedules.program(text, arms, horizon))
    spread = np.append(np.geomspace(1, horizon, 500), np.linspace(1, horizon, 500))
    counts = np.union1d(np.arange(1, min(horizon, 1000) + 1), spread.round())
    values = values_over(schedule, counts)
    most = LARGEST_STEP if is_step_size else np.inf
    is_fit = (values >= 0) & (values <= most)
    if not is_fit.all():
        at = is_fit.argmin()
        found = short(values[at]) if np.isfinite(values[at]) else "no number"
        remedy = "; max(0, …) would hold it there" if values[at] < 0 else ""
        allowed = f"from 0 to {LARGEST_STEP}" if is_step_size else "at least 0"
        raise InputError(
            f"gives {found} at {variable} = {short(counts[at])}, but must be {allowed}{remedy}"
        )
    return schedule


def values_over(schedule: Sequence[float], n: Floats) -> Floats:
    """Return a schedule's value for each n of an array."""
    with np.errstate(all="ignore"):  # a rule works out both sides of a choice
        return np.broadcast_to(scheduled(cast(Numbers, schedule), lanes(n)), np.shape(n))


def convergence(step_size: float | str | Schedule) -> str:
    """Return a sentence on whether a step size meets Robbins and Monro's conditions."""
    if is_formula(step_size):
        return ""  # trying some values cannot show whether a formula's sums converge
    if isinstance(step_size, Schedule):
        reaches, settles = step_size.sums()
    elif isinstance(step_size, str):  # the sample average
        reaches, settles = True, True
    else:
        reaches, settles = _constant_sums(step_size)
    if reaches and settles:
        return "Meets the convergence conditions, but only for arms that keep being pulled."
    if reaches:
        return "Misses a convergence condition: Σα² = ∞. In return Q can follow a drift."
    return "Misses a convergence condition: Σα < ∞, so Q may stop short of the truth."
