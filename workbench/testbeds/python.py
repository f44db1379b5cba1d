"""Testbeds written as plain Python classes."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, ClassVar

import numpy as np

from workbench.base.declare import InputError, param
from workbench.base.declare.errors import quoted
from workbench.base.declare.hosting import description_of
from workbench.base.declare.own_files import blame
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.reach import places_of
from workbench.testbeds import showing
from workbench.testbeds.base import Testbed
from workbench.testbeds.contextual import place_nothing
from workbench.testbeds.draws import Draw
from workbench.testbeds.drifts import Drift, OwnMotion
from workbench.testbeds.problem import Feature, Interval, round_interval
from workbench.testbeds.returned import Returned, floats
from workbench.testbeds.rules import TestbedRules, stay

_TRIAL_RUNS = 4
_TRIAL_PULLS = 50
_METHODS = ("start", "pay", "move")


class PythonTestbed:
    """The base class of a testbed that is written in plain Python.

    Subclass it, set `kind`, and write `start` and `pay` for one run. Arms count from 0.

    An annotated class attribute with a default (int, float, bool or str) is a parameter. Give it
    bounds, help or a slider with `workbench.param`.

    `bounds`, the lowest and highest reward, and `noise_sd` are told to the agents that need them.
    Each may be a value or a property. They are never guessed.

    Three more methods may tell the agents about each step. They take `(self, t, rng)`, and are
    called in this order before `move`. `context` returns a list of numbers, or a segment's number
    if the class sets `segments`. `available` returns a list of the arms on offer, and `features` a
    row of numbers for each arm.
    """

    kind: ClassVar[str] = ""
    description: ClassVar[type["HostedTestbed"]]
    bounds: Interval | None = None
    noise_sd: float | None = None

    def __init_subclass__(cls) -> None:
        if vars(cls).get("kind"):
            taken = {*dir(HostedTestbed), *_METHODS, "description"}
            cls.description = description_of(cls, HostedTestbed, taken, "pay")

    def __init__(self, **parameters: Any) -> None:
        if "description" not in vars(type(self)):  # or its parent would run in its place
            raise TypeError(f'{type(self).__name__} needs a kind of its own, as kind = "my-own"')
        self._described = self.description(**parameters)
        for name in self.description.own_params():
            setattr(self, name, getattr(self._described, name))

    def start(self, rng: np.random.Generator) -> Sequence[float] | Floats:
        """Set up one run, and return the arms' true means. Draw only from `rng`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method start(self, rng)")

    def move(self, t: int, rng: np.random.Generator) -> Sequence[float] | Floats | None:
        """Return the true means at step `t`, from 1, or None if they stay as they are.

        It is called before each step. Draw only from `rng`.
        """
        return None

    def pay(self, arm: int, t: int, rng: np.random.Generator) -> float:
        """Return the reward of `arm`, from 0, at step `t`, from 1.

        `rng` belongs to the run and the step, so all agents meet the same random numbers.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method pay(self, arm, t, rng)")


def described(testbed: Any) -> Any:
    """Return the frozen description of a `PythonTestbed`, and any other value as it is."""
    return testbed._described if isinstance(testbed, PythonTestbed) else testbed


class _OwnDraw(Draw):
    """Describes the random means of a user's `start`, by their mean and sd in a few trial runs."""

    mean: float = param(0.0, "Of the trial runs' means.")
    sd: float = param(0.0, "Of the trial runs' means.")

    def support(self) -> Interval:
        return -math.inf, math.inf

    def moments(self) -> Interval:
        return self.mean, self.sd


@dataclass(frozen=True)
class _Trial:
    """What a few short trial runs reveal about a user's testbed.

    `span` is the range of its rewards. It only scales plots, and changes no result.
    """

    arms: int
    means: tuple[float, ...] | Draw
    span: Interval
    bounds: Interval | None
    noise_sd: float
    shown: showing.Shown


@dataclass
class _Sightings:
    """Collects what a testbed's `context`, `available` and `features` return in the trial runs."""

    returned: Returned
    segments: showing.Shown | None = None
    contexts: list[Floats] = field(default_factory=list)
    arm_features: int | None = None

    def look(self, one: PythonTestbed, arms: int, t: int, rng: np.random.Generator) -> list[int]:
        """Call `context`, `available` and `features` for step `t`. Return the available arms."""
        methods = showing.methods_of(type(one), showing.IN_PYTHON)
        offered = list(range(arms))
        if "context" in methods:
            self.segments = showing.shown_segments(one)
            context = methods["context"](one, t, rng)
            if self.segments:
                self.returned.segment(context, len(self.segments.segments))
            else:
                size = len(self.contexts[0]) if self.contexts else None
                self.contexts.append(self.returned.context(context, size))
        if "available" in methods:
            offered = self.returned.available(methods["available"](one, t, rng), arms)
        if "features" in methods:
            rows = methods["features"](one, t, rng)
            self.arm_features = self.returned.features(rows, arms, self.arm_features).shape[1]
        return offered

    def shown(self) -> showing.Shown:
        """Return the sizes of the context and features seen, with ranges for scaling plots."""
        context = tuple(
            Feature(f"x{at}", *round_interval(min(seen), max(seen)), float(np.mean(seen)))
            for at, seen in enumerate(zip(*self.contexts, strict=True), 1)
        )
        shown = self.segments or showing.Shown(context)
        return shown._replace(arm_features=self.arm_features or 0)


def _moved(s: State, t: int, luck: Bits) -> bool:
    return True


class HostedTestbed(Testbed):
    """The frozen description of a `PythonTestbed`, which is what an experiment holds.

    The engine writes the object's means into `s.means`. It passes the reward through `s.loss`,
    which is free until the pull has been paid.
    """

    python_class: ClassVar[type[PythonTestbed]]

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return s.loss

    @classmethod
    def own_rules(cls) -> dict[str, str]:
        return places_of(cls.python_class, "pay", "move", *cls.showing_methods())

    @classmethod
    def showing_methods(cls) -> dict[str, FunctionType]:
        """Return whichever of `context`, `available` and `features` the user's class defines."""
        return showing.methods_of(cls.python_class, showing.IN_PYTHON)

    def rules(self) -> TestbedRules:
        methods = self.showing_methods()
        rules = TestbedRules(place_nothing, self.pay, _moved if self.motion() or methods else stay)
        if "available" in methods:
            return rules._replace(available=showing.offers_as_they_are)
        return rules

    def _shown(self) -> showing.Shown:
        return self._trial.shown

    def cautions(self) -> list[str]:
        return showing.uncalled(self.python_class, showing.IN_PYTHON)

    def values(self) -> Constants:
        return {}

    def motion(self) -> Drift | None:
        return None if self.python_class.move is PythonTestbed.move else OwnMotion()

    def unnamed(self) -> tuple[Any, ...]:
        """Return a cache key: the class and its parameters, without the testbed's name."""
        return type(self), *(getattr(self, name) for name in self.own_params())

    def new_object(self) -> PythonTestbed:
        """Return a new object for one run. It skips `__init__`, which would repeat the trials."""
        made = self.python_class.__new__(self.python_class)
        vars(made).update({name: getattr(self, name) for name in self.own_params()})
        return made

    def check(self) -> None:
        super().check()
        _ = self._trial

    def first_means(self) -> tuple[float, ...] | Draw:
        return self._trial.means

    def arm_count(self) -> int:
        return self._trial.arms

    def bounds(self) -> Interval | None:
        return self._trial.bounds

    def noise(self, mean: float) -> float:
        return self._trial.noise_sd

    def likely(self, horizon: int) -> Interval:
        return self.bounds() or self._trial.span

    @functools.cached_property
    def _trial(self) -> _Trial:
        try:
            return self._tried()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(self.blame(error)) from error

    def _tried(self) -> _Trial:
        returned = Returned(self.python_class)
        sightings = _Sightings(returned)
        starts: list[Floats] = []
        seen: list[float] = []
        is_drawn = False
        for run in range(_TRIAL_RUNS):
            one = self.new_object()
            rng = np.random.default_rng(run)
            unused = rng.bit_generator.state
            means = returned.means("start", one.start(rng), len(starts[0]) if starts else None)
            starts.append(means)
            is_drawn |= rng.bit_generator.state != unused or (means != starts[0]).any()
            bounds, noise_sd = self._declared(one)
            pulls = 1 if bounds and "context" not in self.showing_methods() else _TRIAL_PULLS
            for t in range(1, pulls + 1):
                offered = sightings.look(one, len(means), t, rng)
                one.move(t, rng)
                arm = offered[(t - 1) % len(offered)]
                seen.append(returned.reward(one.pay(arm, t, rng), bounds))
        drawn = _OwnDraw(mean=float(np.mean(starts)), sd=float(np.std(starts)))
        low, high = np.quantile(seen, [0.01, 0.99])
        span = round_interval(min(low, np.min(starts)), max(high, np.max(starts)))
        first = drawn if is_drawn else tuple(starts[0].tolist())
        return _Trial(len(starts[0]), first, span, bounds, noise_sd, sightings.shown())

    def _declared(self, one: PythonTestbed) -> tuple[Interval | None, float]:
        name = self.python_class.__name__
        bounds, noise_sd = floats(one.bounds), floats(one.noise_sd)
        if one.bounds is not None and not (bounds.shape == (2,) and bounds[0] < bounds[1]):
            raise InputError(f"{name}.bounds must be (lowest, highest), not {quoted(one.bounds)}")
        if one.noise_sd is not None and not (noise_sd.shape == () and noise_sd >= 0):
            raise InputError(f"{name}.noise_sd must be a number, not {quoted(one.noise_sd)}")
        limits = None if one.bounds is None else (float(bounds[0]), float(bounds[1]))
        return limits, math.nan if one.noise_sd is None else float(noise_sd)

    def blame(self, error: BaseException) -> str:
        """Describe an error, with its file and line in the user's code."""
        files = [getattr(self.python_class, name).__code__.co_filename for name in _METHODS]
        return blame(error, next((file for file in files if file != __file__), files[0]))
