"""The arms and the rewards of a run's steps, from the first step on."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from workbench.kernels.layout import Floats

Whole = NDArray[np.int64]


def _none() -> Whole:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Pulls:
    """A run's pulls, with an entry in each array for each step."""

    arm: Whole
    reward: Floats
    # Only where the testbed has a context:
    segment: Whole = field(default_factory=_none)
    best: Whole = field(default_factory=_none)  # a best arm; the pulled one, if that is as good

    def until(self, step: int) -> "Pulls":
        """Return the pulls up to and including a step."""
        return Pulls(*(column[:step] for column in vars(self).values()))

    def then(self, later: "Pulls") -> "Pulls":
        """Return these pulls followed by the `later` ones."""
        return Pulls(*map(np.append, vars(self).values(), vars(later).values()))


NO_PULLS = Pulls(_none(), np.empty(0))
