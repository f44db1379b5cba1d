"""Groups results by testbed, and finds the step from which an agent mostly pulls a best arm."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import OPTIMAL

SETTLING_LEVEL = 0.8


def settles_at(outcome: Outcome, level: float = SETTLING_LEVEL) -> float:
    """Return the step from which the share of runs on a best arm stays at `level` or more.

    Return NaN if the share is below `level` at the end.
    """
    below = np.flatnonzero(outcome.curve(OPTIMAL.name) < level)
    row = below[-1] + 1 if len(below) else 0
    return float(row_steps(outcome.step)[row]) if row < len(outcome.curves) else math.nan


def by_testbed(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """Group the outcomes that can be compared: those with the same testbed setting and horizon."""
    groups: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.cell.testbed_index, []).append(outcome)
    return list(groups.values())
