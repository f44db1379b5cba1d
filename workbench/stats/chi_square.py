"""The χ² (chi-squared) test, on which the other tests of counts and variances here are built."""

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
    """Return the p-value of Pearson's χ² test of observed `counts` against `expected` ones."""
    return float(chance_above(pearson(counts.ravel(), expected.ravel()), freedom))
