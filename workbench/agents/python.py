"""Agents written as plain Python classes."""

import inspect
import typing
from typing import Any, ClassVar

import numpy as np

from workbench.agents.base import Agent, Moment
from workbench.agents.choosing import OWN
from workbench.declare import param
from workbench.declare.param import plain_declaration
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.testbeds import Problem


class Hosted(Agent):
    """The frozen description of a `PythonAgent`. The engine writes its choices into `pick`."""

    python_class: ClassVar[type["PythonAgent"]]
    run_fields = ("pick",)

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = OWN
        return s.pick

    def values(self, problem: Problem) -> dict[str, Any]:
        return {"horizon": problem.horizon}

    def new_object(self) -> "PythonAgent":
        return self.python_class(**{name: getattr(self, name) for name in self.settings()})

    def working(self, m: Moment, arm: int) -> str:
        return f"{self.python_class.__name__}.choose({m.t}) returned {arm}"


class PythonAgent:
    """Subclass it, set `kind`, and write `choose` and `learn` for one run. Arms count from 0.

    An annotated class attribute with a default (int, float, bool or str) is a parameter. Give it
    bounds, help or a slider with `workbench.param`.
    """

    kind: ClassVar[str] = ""
    description: ClassVar[type[Hosted]]

    def __init_subclass__(cls) -> None:
        if vars(cls).get("kind"):
            cls.description = _describe(cls)

    def __init__(self, **parameters: Any) -> None:
        if "description" not in vars(type(self)):  # or its parent would run in its place
            raise TypeError(f'{type(self).__name__} needs a kind of its own, as kind = "my-agent"')
        self._described = self.description(**parameters)
        for name in self.description.settings():
            setattr(self, name, getattr(self._described, name))

    def start(self, arms: int, horizon: int, rng: np.random.Generator) -> None:
        """Called once per run. Draw only from `rng`, and the run can be repeated."""

    def choose(self, t: int) -> int:
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, t)")

    def learn(self, arm: int, reward: float) -> None:
        """Called for each reward, when it arrives."""


def described(agent: Any) -> Any:
    return agent._described if isinstance(agent, PythonAgent) else agent


def _describe(python_class: type[PythonAgent]) -> type[Hosted]:
    if "__init__" in vars(python_class):
        raise TypeError(f"{python_class.__name__} must set itself up in start(), not in __init__()")
    fields = {}
    for name, hint in typing.get_type_hints(python_class).items():
        declaration = plain_declaration(hint)
        is_private = name == "kind" or name.startswith("_")
        if declaration is None or is_private or not hasattr(python_class, name):
            continue
        is_taken = hasattr(Hosted, name) or hasattr(PythonAgent, name) or name == "description"
        if is_taken and name != "stop":  # its own `stop` takes the place of a stopping rule
            raise TypeError(f'{python_class.__name__} cannot have a parameter named "{name}"')
        default = getattr(python_class, name)
        if hasattr(default, "metadata"):
            declared = {**vars(default.metadata["param"]), **declaration}
            fields[name] = param(default.default, **declared)
        else:
            fields[name] = param(default, f"A parameter of {python_class.__name__}.", **declaration)
    namespace = {
        "__doc__": inspect.cleandoc(python_class.__doc__ or "A Python agent."),
        "__module__": python_class.__module__,
        "__qualname__": f"{python_class.__qualname__}.description",
        "__annotations__": dict.fromkeys(fields, Any),
        "kind": python_class.kind,
        "title": python_class.__name__,
        "short_name": python_class.kind,
        "rule_text": f"{python_class.__name__}.choose, in Python",
        "python_class": python_class,
    }
    return type(python_class.__name__, (Hosted,), namespace | fields)
