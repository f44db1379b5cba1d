"""Finding unlabelled rows at the end of a table that hold statistics of its columns."""

import numpy as np

from workbench.data.summary_rows.body import Body, Reasons, last_rows, without
from workbench.data.summary_rows.terms import Summands, roundings
from workbench.data.tables.decimals import without_gaps
from workbench.data.tables.table import Flags, Floats

_LONGEST = 12  # rows; pandas' `describe` writes eight, and people add a few
# A 1 among zeros and ones is not a rounded mean. So a statistic may differ from its row by no more
# than this share of the value, or by this amount where the value is below 1.
_MOST_ROUNDING = 0.05


def footer(body: Body, data: Flags) -> Reasons:
    """Find the last rows of the mask `data` that are statistics of the rows above them."""
    if body.arms is not None:
        return {}
    foot = last_rows(data, _LONGEST)
    found = _beside_a_total(body, data, foot) or _each_beyond_chance(body.values, data, foot)
    return dict.fromkeys(found, "is a statistic of the rows above it")


def _beside_a_total(body: Body, data: Flags, foot: list[int]) -> list[int]:
    """Return the last rows if all are statistics, and one is a sum, a mean or a count.

    A row of data may equal the maximum or the median by chance, but hardly next to such a row.
    `foot` lists the rows to consider. The result is [] if there are no such rows.
    """
    values = body.values
    bulk = Summands.of(values, without(data, foot))
    for start in reversed(range(len(foot))):
        terms = bulk.joined(Summands.of(values[:, foot[:start]]))
        rows = values[:, foot[start:]].T
        has_total = terms.count.min() > 1 and any(
            terms.are_counted_by(row)
            or terms.add_up_to(row, body.fewest_terms)
            or terms.average_to(row)
            for row in rows
        )
        if has_total and _are_statistics(rows, values, without(data, foot[start:])):
            return foot[start:]
    return []


def _each_beyond_chance(values: Floats, data: Flags, foot: list[int]) -> list[int]:
    """Return the last rows that match a statistic of the rows above too well for chance."""
    for start in reversed(range(len(foot))):
        row, above = values[:, foot[start]], without(data, foot[start:])
        if not (_would_be_rare(row, values, above) and _are_statistics(row[None], values, above)):
            return foot[start + 1 :]
    return foot


def _would_be_rare(row: Floats, values: Floats, above: Flags) -> bool:
    """Tell whether ordinary data, like the rows `above`, would rarely have the values `row`."""
    if len(row) == 1 or not (terms := Summands.of(values, above)).can_judge(row):
        return False
    is_same = (values == row[:, None]) & above
    if is_same.all(axis=0).any():
        return False  # it repeats an earlier row
    # A minimum or maximum always occurs once, so only further occurrences make a value likely.
    by_repeats = (is_same.sum(axis=1) - 1) / terms.count
    return terms.is_rare_match(roundings(row), by_repeats) or bool(terms.new_fractions(row).all())


def _are_statistics(rows: Floats, values: Floats, above: Flags) -> bool:
    """Tell whether each of `rows` is one statistic, such as the mean, of the rows `above`."""
    statistics = np.column_stack([_statistics(without_gaps(column[above])) for column in values])
    for row in rows:
        slack = np.minimum(roundings(row), _MOST_ROUNDING * np.maximum(np.abs(row), 1))
        if not (np.abs(statistics - row) <= slack).all(axis=1).any():
            return False
    return True


def _statistics(column: Floats) -> Floats:
    sd = column.std(ddof=1)
    spreads = [sd, sd**2, column.std(), column.var(), sd / np.sqrt(len(column)), np.ptp(column)]
    quartiles = np.quantile(column, [0, 0.25, 0.5, 0.75, 1])
    return np.array([len(column), column.sum(), column.mean(), *spreads, *quartiles])
