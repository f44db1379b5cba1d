"""The χ² (chi-squared) test, which every other test of counts or of spreads here goes through."""

import numpy as np

from workbench.stats.intervals import Floats
from workbench.stats.tally import Indices


def pearson(counts: Floats | Indices, expected: Floats) -> Floats:
    """Return Pearson's statistic for the counts along the last axis."""
    return np.asarray(((counts - expected) ** 2 / expected).sum(-1))


def chance_above(statistic: Floats | float, freedom: Floats | Indices | int) -> Floats:
    """Return the p-value of a χ² statistic. With no degrees of freedom it is 1."""
    from scipy.special import chdtrc

    return np.where(np.equal(freedom, 0), 1.0, chdtrc(freedom, statistic))


def chance_of_fit(counts: Floats, expected: Floats, freedom: int) -> float:
    """Return the p-value of `counts` that should be near `expected`, in a table of any shape."""
    return float(chance_above(pearson(counts.ravel(), expected.ravel()), freedom))
