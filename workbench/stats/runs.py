"""The mean of independent runs, its standard error, and Student's interval for it."""

import functools
import math
from statistics import NormalDist

import numpy as np

from workbench.stats.intervals import Floats

TAIL = 0.025  # the probability in each tail of a 95% interval
# From here on, a series has ten digits of t. Importing SciPy would take longer than a usual run.
_MANY_RUNS = 500


def mean_and_error(values: Floats) -> tuple[float, float]:
    """Return the mean and its standard error, which is NaN for a single run."""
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
    """Return the critical t for 95% confidence, Bonferroni-corrected for `comparisons`."""
    if runs >= _MANY_RUNS:
        return _t_by_series(runs - 1, TAIL / comparisons)
    from scipy.special import stdtrit

    return float(stdtrit(runs - 1, 1 - TAIL / comparisons)) if runs > 1 else math.nan


def _t_by_series(degrees: int, tail: float) -> float:
    """Return Student's upper quantile by the Cornish-Fisher expansion around the normal one."""
    z = -NormalDist().inv_cdf(tail)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / float(degrees) ** power for power, term in enumerate(terms))


def student_interval(mean: float, error: float, runs: int) -> tuple[float, float]:
    """Return the ends of the 95% confidence interval, which are NaN for a single run."""
    margin = critical(runs) * error
    return mean - margin, mean + margin
