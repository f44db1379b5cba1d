"""Statistics that stand below a table's columns with no label: a count, a mean, a maximum."""

import numpy as np

from workbench.datafiles.decimals import without_gaps
from workbench.datafiles.table import Flags, Floats
from workbench.datafiles.terms import Terms, last_rows, rounding

_LONGEST = 12  # rows


def find_footer(values: Floats, rows: Flags, least_terms: int) -> list[int]:
    """The last few of `rows`, if each is a statistic of all the rows above them.

    A reward can well equal a maximum or a median, so one of them must be a sum, a mean or a count.
    `values` has a row for each column of the file.
    """
    foot = last_rows(rows, _LONGEST)
    bulk = rows.copy()
    bulk[foot] = False
    bulk_terms = Terms.of(values, bulk)
    for start in reversed(range(len(foot))):
        terms = bulk_terms.joined(Terms.of(values[:, foot[:start]]))
        footer = values[:, foot[start:]].T
        if terms.count.min() < 2 or not any(terms.give(row, least_terms) for row in footer):
            continue
        above = rows.copy()
        above[foot[start:]] = False
        statistics = np.column_stack([_statistics(column[above]) for column in values])
        if all(_is_among(row, statistics) for row in footer):
            return foot[start:]
    return []


def _statistics(column: Floats) -> Floats:
    given = without_gaps(column)
    sd = given.std(ddof=1)
    spreads = [sd, sd**2, given.std(), given.var(), sd / np.sqrt(len(given)), np.ptp(given)]
    quartiles = np.quantile(given, [0, 0.25, 0.5, 0.75, 1])
    return np.array([len(given), given.sum(), given.mean(), *spreads, *quartiles])


def _is_among(row: Floats, statistics: Floats) -> bool:
    """`statistics` is [statistic, column]."""
    # A 1 among zeros and ones is no rounded mean, so whole numbers must be close as well.
    slack = np.minimum([rounding(value) for value in row], np.maximum(np.abs(row) / 20, 0.05))
    return bool((np.abs(statistics - row) <= slack).all(axis=1).any())
