"""Means over runs, their errors and their intervals."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import OPTIMAL
from workbench.kernels.layout import Floats
from workbench.numerals import numeral
from workbench.turns import give_way

SETTLING_LEVEL = 0.8


def mean_and_error(values: Floats) -> tuple[float, float]:
    """The error is NaN for a single run."""
    give_way()  # a ranking of a million runs is here most of its time
    # Shifted, so that equal values have exactly their mean, and no error.
    shifted = np.subtract(values, values[0], dtype=float)
    runs = len(values)
    mean = float(shifted.sum()) / runs
    shifted -= mean
    squares = float(np.square(shifted, out=shifted).sum())
    error = math.sqrt(squares / (runs * (runs - 1))) if runs > 1 else math.nan
    return float(values[0]) + mean, error


@functools.lru_cache
def critical(runs: int, comparisons: int = 1) -> float:
    """Student's t for 95% confidence in so many comparisons at once, by Bonferroni's rule."""
    from scipy.special import stdtrit

    return float(stdtrit(runs - 1, 1 - 0.025 / comparisons)) if runs > 1 else math.nan


def gaffke_bound(
    count: float, centre: float, squares: float, cubes: float, tail: float = 0.025
) -> float:
    """A quantile of some values' mean under random weights, taken from its first three moments.

    Args:
        count: how many values there are, the worst possible one among them.
        centre: their mean.
        squares: the sum of their squared distances from it.
        cubes: the sum of the cubed ones.
        tail: the chance that the true mean lies above the bound.
    """
    from scipy.special import gammainccinv, ndtri

    spread = math.sqrt(squares / (count * (count + 1)))
    if not (spread**3):
        return centre
    skew = min(2 * cubes / (count * (count + 1) * (count + 2)) / spread**3, 2)
    reach = -ndtri(tail)
    if skew > 1e-3:
        shape = 4 / skew**2
        reach = (gammainccinv(shape, tail) - shape) / math.sqrt(shape)
    return centre + float(reach) * spread


def settles_at(outcome: Outcome, level: float = SETTLING_LEVEL) -> float:
    """The step from which the optimal share stays at or above a level; NaN for never."""
    below = np.flatnonzero(outcome.curve(OPTIMAL.name) < level)
    row = below[-1] + 1 if len(below) else 0
    return float(row_steps(outcome.step)[row]) if row < len(outcome.curves) else math.nan


def by_testbed(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    groups: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.cell.testbed_index, []).append(outcome)
    return list(groups.values())


def decimals_for(margin: float) -> int:
    """How many decimals a number with that margin supports."""
    return min(9, max(0, -math.floor(math.log10(margin / 3))))


def plus_minus(mean: float, margin: float) -> str:
    """With as many digits as the margin supports."""
    if math.isnan(mean) or not margin > min(1e-6, 1e-10 * abs(mean)):  # or it is only rounding
        return numeral(mean)
    digits = decimals_for(margin)
    return f"{mean:,.{digits}f} ± {margin:,.{digits}f}".replace("-", "−")
