"""Statistics that stand below a table's columns with no label: a count, a mean, a maximum."""

import numpy as np

from workbench.data.summary_rows.terms import Terms, last_rows, rounding
from workbench.data.tables.decimals import without_gaps
from workbench.data.tables.table import Flags, Floats, is_whole

_LONGEST = 12  # rows
_RARE = 1e-4


def find_footer(values: Floats, rows: Flags, least_terms: int) -> list[int]:
    """The last few of `rows`, if each is a statistic of all the rows above them.

    `values` has a row for each column of the file.
    """
    foot = last_rows(rows, _LONGEST)
    return _with_a_total(values, rows, foot, least_terms) or _past_chance(values, rows, foot)


def _with_a_total(values: Floats, rows: Flags, foot: list[int], least_terms: int) -> list[int]:
    """A reward can well equal a maximum or a median, but hardly beside a sum, a mean or a count."""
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


def _past_chance(values: Floats, rows: Flags, foot: list[int]) -> list[int]:
    """Rows that each give one statistic of several columns, too closely to be rewards."""
    found: list[int] = []
    above = rows.copy()
    for index in reversed(foot):
        above[index] = False
        if not _is_lone_statistic(values[:, index], values, above):
            break
        found.insert(0, index)
    return found


def _is_lone_statistic(row: Floats, values: Floats, above: Flags) -> bool:
    if len(row) < 2 or not np.isfinite(row).all():
        return False
    terms = Terms.of(values, above)
    if terms.count.min() < 3:
        return False
    is_same = (values == row[:, None]) & above
    if is_same.all(axis=0).any():
        return False  # a row that was merely repeated
    # A reward hits a value as often as its digits allow, or as the column has done before.
    slack = np.array([rounding(value) for value in row])
    by_digits = 6 * slack / np.maximum(terms.high - terms.low, slack)
    by_repeats = (is_same.sum(axis=1) - 1) / terms.count
    chances = np.maximum(by_digits, by_repeats).clip(max=1)
    if chances.prod() >= _RARE and not (terms.whole & ~is_whole(row)).all():
        return False
    return _is_among(row, np.column_stack([_statistics(column[above]) for column in values]))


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
