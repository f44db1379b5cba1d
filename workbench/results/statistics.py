"""Groups outcomes by their testbed, and finds the step at which an agent settles."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import OPTIMAL

SETTLING_LEVEL = 0.8


def settles_at(outcome: Outcome, level: float = SETTLING_LEVEL) -> float:
    """Return the step from which the optimal share stays at or above a level, or NaN."""
    below = np.flatnonzero(outcome.curve(OPTIMAL.name) < level)
    row = below[-1] + 1 if len(below) else 0
    return float(row_steps(outcome.step)[row]) if row < len(outcome.curves) else math.nan


def by_testbed(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """Return the groups of rivals: outcomes with the same testbed, setting and horizon."""
    groups: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.cell.testbed_index, []).append(outcome)
    return list(groups.values())
