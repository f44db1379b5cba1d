"""Agents written as plain Python classes."""

import inspect
from typing import Any, ClassVar

import numpy as np

from workbench.agents.base import Agent
from workbench.agents.choosing import OWN
from workbench.agents.moments import Moment
from workbench.base.declare.hosting import description_of
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.testbeds import Problem


class Hosted(Agent):
    """The frozen description of a `PythonAgent`. The engine writes its choices into `pick`."""

    python_class: ClassVar[type["PythonAgent"]]
    run_fields = ("pick",)
    handles_offers = False

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = OWN
        return s.pick

    def values(self, problem: Problem) -> dict[str, Any]:
        return {"horizon": problem.horizon}

    def _context_parameter(self, method: str) -> inspect.Parameter | None:
        return inspect.signature(getattr(self.python_class, method)).parameters.get("context")

    def takes_context(self, method: str) -> bool:
        return self._context_parameter(method) is not None

    def needs_context(self) -> bool:
        """With a default, as in `context=None`, it can do without."""
        parameters = (self._context_parameter(method) for method in ("choose", "learn"))
        return any(one and one.default is one.empty for one in parameters)

    def context_vectors(self, problem: Problem) -> int:
        if problem.features and any(map(self.takes_context, ("choose", "learn"))):
            return 1 + problem.features
        return 1 if self.has_copies() else 0

    def new_object(self) -> "PythonAgent":
        return self.python_class(**{name: getattr(self, name) for name in self.settings()})

    def working(self, m: Moment, arm: int) -> str:
        return f"{self.python_class.__name__}.choose({m.t}) returned {arm}"


class PythonAgent:
    """Subclass it, set `kind`, and write `choose` and `learn` for one run. Arms count from 0.

    An annotated class attribute with a default (int, float, bool or str) is a parameter. Give it
    bounds, help or a slider with `workbench.param`.

    To be given the testbed's context as an array, write `choose(self, t, context)` and
    `learn(self, arm, reward, context)`.
    """

    kind: ClassVar[str] = ""
    description: ClassVar[type[Hosted]]

    def __init_subclass__(cls) -> None:
        if vars(cls).get("kind"):
            # A parameter of its own with one of these two names takes the place of ours.
            taken = {*dir(Hosted), *dir(PythonAgent), "description"} - {"stop", "per_segment"}
            cls.description = description_of(cls, Hosted, taken, "choose")

    def __init__(self, **parameters: Any) -> None:
        if "description" not in vars(type(self)):  # or its parent would run in its place
            raise TypeError(f'{type(self).__name__} needs a kind of its own, as kind = "my-agent"')
        self._described = self.description(**parameters)
        for name in self.description.settings():
            setattr(self, name, getattr(self._described, name))

    def start(self, arms: int, horizon: int, rng: np.random.Generator) -> None:
        """Called once per run.

        Args:
            arms: how many there are.
            horizon: how many steps the run will take.
            rng: draw only from this, and the run can be repeated.
        """

    def choose(self, t: int) -> int:
        """The arm to pull, from 0, at step `t`, from 1."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, t)")

    def learn(self, arm: int, reward: float) -> None:
        """Called for each `reward` when it arrives, with the `arm` that paid it."""


def described(agent: Any) -> Any:
    return agent._described if isinstance(agent, PythonAgent) else agent
