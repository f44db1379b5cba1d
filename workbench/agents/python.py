"""Agents written as plain Python classes."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

import numpy as np

from workbench.agents.base import Agent
from workbench.agents.beliefs import Belief, BetaBelief, NormalBelief
from workbench.agents.choosing import OWN
from workbench.agents.learning import LearnerKeys, new_learner
from workbench.agents.moments import Moment, sampling_distribution
from workbench.agents.traits import Traits, traits_of
from workbench.base.declare import InputError, refuse
from workbench.base.declare.hosting import description_of
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem

if TYPE_CHECKING:
    from workbench.engine.learner import Learner

_TOLD = ("choose", "learn")  # the methods that may ask for what the testbed shows
_REUSABLE = {"stop", "per_segment", "learner"}  # names that a user's parameter may also have


class Hosted(Agent):
    """The frozen description of a `PythonAgent`. The engine writes its choices into `pick`."""

    python_class: ClassVar[type["PythonAgent"]]
    run_fields: ClassVar[tuple[str, ...]] = ("pick",)

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = OWN
        return s.pick

    def values(self, problem: Problem) -> dict[str, Any]:
        return {"horizon": problem.horizon} if problem.has_horizon else {}

    def _arguments(self, method: str) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(getattr(self.python_class, method)).parameters

    def _names(self, argument: str) -> bool:
        return any(argument in self._arguments(method) for method in _TOLD)

    def _needs(self, argument: str) -> bool:
        """Tell whether `choose` or `learn` has this argument without a default value."""
        named = (self._arguments(method).get(argument) for method in _TOLD)
        return any(one and one.default is one.empty for one in named)

    def given_arguments(self, method: str, problem: Problem) -> list[str]:
        """Return which of `context`, `available` and `features` a method gets on this problem."""
        exists = {
            "context": problem.features,
            "available": problem.has_offers or self._needs("available"),
            "features": problem.arm_features,
        }
        return [name for name in exists if exists[name] and name in self._arguments(method)]

    def needs_context(self) -> bool:
        return self._needs("context")

    def needs_arm_features(self) -> bool:
        """Tell whether the agent cannot play without features for each arm."""
        return self._needs("features")

    def reads_arm_features(self) -> bool:
        return self._names("features")

    def context_vectors(self, problem: Problem) -> int:
        if problem.features and self._names("context"):
            return 1 + problem.features
        return 1 if self.has_copies() else 0

    def check_context(self, problem: Problem) -> None:
        if self.needs_arm_features() and not problem.arm_features:
            raise refuse(
                "kind",
                f"{self.kind} needs features for each arm, and the {problem.kind} testbed has "
                "none; use a testbed such as arm-features, or write features=None",
            )
        super().check_context(problem)

    def _remedy_for_offers(self) -> str:
        return "to be told which, give its choose an argument named available"

    def new_object(self, rng: np.random.Generator) -> "PythonAgent":
        """Return a new object of the user's class, for one run that will draw from `rng`."""
        made = self.python_class(**{name: getattr(self, name) for name in self.settings()})
        made._rng_of_run = rng
        return made

    def belief(self, m: Moment) -> Belief:
        if not self.traits.keeps_posterior:
            return sampling_distribution(m)
        # A segment's copy that has never played still holds zeros, so take the largest span.
        at = np.argmax(m.belief_span)
        low, span = float(np.ravel(m.belief_low)[at]), float(np.ravel(m.belief_span)[at])
        return BetaBelief(m.first, m.second, low, span) if span else NormalBelief(m.first, m.second)

    def working(self, m: Moment, arm: int) -> str:
        return f"{self.python_class.__name__}.choose({m.t}) returned {arm}"


class PythonAgent:
    """The base of agents in plain Python. Subclass it, set `kind`, and write `choose` and `learn`.

    One object plays one run. Arms count from 0. An annotated class attribute with a default (int,
    float, bool or str) is a parameter. Give it bounds, help or a slider with `workbench.param`.

    To be given the testbed's context as an array, write `choose(self, t, context)` and `learn(self,
    arm, reward, context)`. In the same way, an argument `available` gets the list of arms on offer,
    and `features` an array with a row for each arm. To have chances or a posterior drawn, set
    `traits` to a `workbench.Traits`.
    """

    kind: ClassVar[str] = ""
    description: ClassVar[type[Hosted]]
    _rng_of_run: np.random.Generator

    def __init_subclass__(cls) -> None:
        if vars(cls).get("kind"):
            taken = {*dir(Hosted), *dir(PythonAgent), "description"} - _REUSABLE
            cls.description = description_of(cls, Hosted, taken, "choose")
            cls.description.handles_offers = "available" in inspect.signature(cls.choose).parameters
            _pass_on_traits(cls)

    def __init__(self, **parameters: Any) -> None:
        if "description" not in vars(type(self)):  # otherwise its parent would run instead
            raise TypeError(f'{type(self).__name__} needs a kind of its own, as kind = "my-agent"')
        self._described = self.description(**parameters)
        for name in self.description.settings():
            setattr(self, name, getattr(self._described, name))

    def start(self, arms: int, horizon: int, rng: np.random.Generator) -> None:
        """Set the object up. This is called once, before its run.

        Args:
            arms: how many there are.
            horizon: how many steps the run will take.
            rng: draw only from this, and the run can be repeated.
        """

    def choose(self, t: int) -> int:
        """Return the arm to pull, from 0, at step `t`, from 1."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, t)")

    def learn(self, arm: int, reward: float) -> None:
        """Learn from one `reward` when it arrives. `arm` is the arm that paid it."""

    def learner(self, arms: int, **keys: Unpack[LearnerKeys]) -> "Learner":
        """Return this agent as an object that a program can step. See `workbench.Learner`."""
        return new_learner(self._described, arms, **keys)


def _pass_on_traits(kind: type[PythonAgent]) -> None:
    """Give a class's description the traits of the class, and the fields that these need."""
    traits = traits_of(kind)
    allowed = Traits(keeps_chances=traits.keeps_chances, keeps_posterior=traits.keeps_posterior)
    if traits != allowed:
        raise TypeError(f"{kind.__name__} can declare only keeps_chances and keeps_posterior")
    for trait, method in (("keeps_chances", "chances"), ("keeps_posterior", "belief")):
        if getattr(traits, trait) and not callable(getattr(kind, method, None)):
            raise TypeError(f"{kind.__name__} declares {trait}, so needs a method {method}(self)")
    description = kind.description
    description.traits = traits
    if traits.keeps_chances:
        description.score_name = "Probability"
    if traits.keeps_posterior:
        description.run_fields += ("belief_low", "belief_span")
        description.arm_fields += ("first", "second")


def shown_fields(agent: Any, traits: Traits, arms: int) -> dict[str, Floats | float]:
    """Ask one run's Python object for its chances and its posterior, and return them by field.

    What they draw from the run's generator is put back, so that watching a run does not change it.

    Raises:
        InputError: if a method returns something else, naming that method's file and line.
    """
    generator = agent._rng_of_run.bit_generator
    state = generator.state
    try:
        return _asked_fields(agent, traits, arms)
    finally:
        generator.state = state


def _asked_fields(agent: Any, traits: Traits, arms: int) -> dict[str, Floats | float]:
    fields: dict[str, Floats | float] = {}
    if traits.keeps_chances:
        chances = _per_arm(agent.chances(), arms)
        if chances is None or not ((chances >= 0).all() and abs(chances.sum() - 1) < 1e-6):
            raise _wrong_result(agent.chances, f"{arms} chances that sum to 1")
        fields["score"] = chances
    if traits.keeps_posterior:
        first = second = None
        match agent.belief():
            case BetaBelief(a, b, low, span) if span > 0:
                first, second = _per_arm(a, arms), _per_arm(b, arms)
                fields |= {"belief_low": low, "belief_span": span}
            case NormalBelief(centre, spread):
                first, second = _per_arm(centre, arms), _per_arm(spread, arms)
        if first is None or second is None:
            raise _wrong_result(agent.belief, f"a BetaBelief or a NormalBelief for {arms} arms")
        fields |= {"first": first, "second": second}
    return fields


def _per_arm(values: Any, arms: int) -> Floats | None:
    array = np.asarray(values)
    return array.astype(float) if array.shape == (arms,) and array.dtype.kind in "biuf" else None


def _wrong_result(method: Any, expected: str) -> InputError:
    code = method.__code__
    place = f"{code.co_filename}, line {code.co_firstlineno}"
    return InputError(f"{place}: {code.co_name} must return {expected}")


def described(agent: Any) -> Any:
    """Return the frozen description of a `PythonAgent`, and any other value as it is."""
    return agent._described if isinstance(agent, PythonAgent) else agent
