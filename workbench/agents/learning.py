"""Lets an agent make a learner of itself, although the engine that runs one lies above agents."""

import functools
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from workbench.engine.learner import Learner


class LearnerKeys(TypedDict, total=False):
    """What a learner may be told besides its number of arms. `Learner` describes each key."""

    bounds: tuple[float, float] | None
    noise_sd: float | None
    steps: int | None
    segments: int | None
    seed: int | None


@functools.singledispatch
def new_learner(agent: object, arms: int, **keys: Any) -> "Learner":
    """Return a learner for an agent. `engine/learner.py` registers the function that does it."""
    raise ImportError("import workbench.public or workbench.compiled before making a learner")
