"""Lets `Agent.learner` create a `Learner` without importing the engine, a higher layer."""

import functools
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from workbench.engine.learner import Learner


class LearnerKeys(TypedDict, total=False):
    """The optional keyword arguments of `Agent.learner`. `Learner` describes each of them."""

    bounds: tuple[float, float] | None
    noise_sd: float | None
    steps: int | None
    segments: int | None
    seed: int | None


@functools.singledispatch
def new_learner(agent: object, arms: int, **keys: Any) -> "Learner":
    """Return a learner for an agent. `engine/learner.py` registers the function that does it."""
    raise ImportError("import workbench.public or workbench.compiled before making a learner")
