"""Working out which of a table's columns are arms, when the user has not said.

A numeric column is left out without asking if both its name and its values show that it is no arm.
If only one of the two does, a `Question` is raised.
"""

import numpy as np

from workbench.base.declare import Answer, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.proposing.shape import check_names, check_shape
from workbench.data.tables import names
from workbench.data.tables.decimals import CODES, with_mark, without_gaps
from workbench.data.tables.numbers import Form
from workbench.data.tables.table import Floats, Table, is_whole, listed

_ENOUGH = 20_000  # values to judge a column by; more would add time but no certainty
_WORDS_FOR_A_NUMBER = 4  # with more words per number, a column is plain text
# A counter is at least this long, since a few ratings can rise by 1 by chance. A first column is
# likelier to be a counter, so one row less will do there.
_SHORTEST_COUNTER = 5
_FEWEST_IDS = 3  # two numbers differ nearly always
_LEAST_COUNTING_STEPS = 0.7  # the share of steps that are +1 in a counter that sometimes restarts
# A time or a running total never falls in this many rows, and rises in this share of them.
_SHORTEST_RISE, _LEAST_RISING_STEPS = 10, 0.4
# An id has four digits or more, and is this many times as large as the rewards of some column.
_LEAST_ID, _ID_OVER_REWARD = 1000, 20
_ROUNDING = 0.006  # the rounding error allowed for each term of a sum: just over half a cent
_ROUNDINGS_IN_A_SPREAD = 20  # the tolerance is at most the column's standard deviation over this
_FLOAT_ERROR = 1e-9
# The share of the rows in which a column must be the others' sum. The rest may be summary rows.
# Without a name such as "Total", it takes more, and also several rows.
_AGREEING_IF_NAMED, _AGREEING_IF_UNNAMED, _FEWEST_IF_UNNAMED = 0.75, 0.97, 4


def choose_arms(table: Table) -> tuple[list[int], Floats]:
    """Return the positions of the columns that are arms, and their numbers."""
    check_names(table)
    numeric, values, mixed = numeric_columns(table)
    columns = dict(zip(numeric, values, strict=True))
    sure, doubtful = _judge(table, columns)
    arms = [at for at in numeric if at not in sure]
    if not arms:
        raise refuse("file", f"{table.reading.origin.name} has no column of rewards")
    texts = [at for at in range(len(table.names)) if at not in columns]
    check_shape(table, texts, {at: columns[at] for at in arms}, doubtful)
    doubtful |= dict.fromkeys(_side_table(table, columns), "stands apart from the table")
    doubtful |= dict.fromkeys(mixed, "holds some numbers among its text")
    if doubtful:
        raise _question(table, sorted({*arms, *mixed}), doubtful)
    note_others(table, arms)
    return arms, values if arms == numeric else values[[numeric.index(at) for at in arms]]


def numeric_columns(table: Table) -> tuple[list[int], Floats, list[int]]:
    """Return the positions of the mostly numeric columns, their values, and the mixed ones.

    A mixed column is mostly text, but holds some numbers.
    """
    every = list(range(len(table.names)))
    table.check_saved(every)
    values, forms = table.parse(every)
    count = np.count_nonzero(forms >= Form.WHOLE, axis=1)
    words = np.count_nonzero(forms == Form.TEXT, axis=1)
    numeric = [at for at in every if count[at] > 0 and count[at] >= words[at]]
    if not numeric:
        reason = "has no column of rewards: numbers, or TRUE and FALSE"
        raise refuse("file", f"{table.reading.origin.name} {reason}")
    mixed = [at for at in every if 1 < count[at] < words[at] <= _WORDS_FOR_A_NUMBER * count[at]]
    if numeric != every:
        values, forms = values[numeric], forms[numeric]
    # The bare numbers of a counter say nothing about the decimal mark.
    for column, at in enumerate(numeric):
        if names.is_counter(table.names[at]):
            forms[column][forms[column] == Form.WHOLE] = Form.EMPTY
    values = with_mark(table, numeric, values, forms)
    return numeric, values, [at for at in mixed if not names.is_counter(table.names[at])]


def note_others(table: Table, arms: list[int]) -> None:
    """Add a note that lists the columns which are not taken as arms."""
    others = sorted(set(range(len(table.names))) - set(arms))
    titles = [quoted(table.title(at)) for at in others if table.names[at] or any(table.sample(at))]
    if titles:
        table.notes.append(f"Columns not taken as arms: {listed(titles)}.")


def _side_table(table: Table, columns: dict[int, Floats]) -> list[int]:
    """Return the short columns to the right of an empty one, which often hold statistics."""
    beyond = range(min(columns), max(columns))
    gap = next((at for at in beyond if not table.names[at] and not any(table.sample(at))), None)
    if gap is None:
        return []
    lengths = {at: np.count_nonzero(~np.isnan(column)) for at, column in columns.items()}
    longest = max(length for at, length in lengths.items() if at < gap)
    return [at for at, length in lengths.items() if at > gap and 2 * length <= longest]


def _question(table: Table, arms: list[int], doubtful: dict[int, str]) -> Exception:
    first, *others = sorted(doubtful)
    reason = f"the column {quoted(table.title(first))} {doubtful[first]}"
    if others:
        reason += f"; {listed([quoted(table.title(at)) for at in others])} may not be an arm either"
    them = "them" if others else "it"
    answers = [Answer(f"Keep {them}", {"columns": table.references(arms)})]
    if rest := [at for at in arms if at not in doubtful]:
        answers.insert(0, Answer(f"Leave {them} out", {"columns": table.references(rest)}))
    return ask("columns", f"{reason}. Leave {them} out?", *answers)


def _judge(table: Table, columns: dict[int, Floats]) -> tuple[set[int], dict[int, str]]:
    """Return the columns that are surely not arms, and the doubtful ones with a reason each."""
    sure: set[int] = set()
    doubtful: dict[int, str] = {}
    if len(columns) == 1:
        return sure, doubtful
    filled = {at: without_gaps(column) for at, column in columns.items()}
    smallest = min(max(column.max(initial=0), -column.min(initial=0)) for column in filled.values())
    rising = {at for at, column in filled.items() if _counts_up(column, at == min(columns))}
    for at, column in filled.items():
        if names.is_counter(table.names[at]):
            if _numbers_rows(column, table.names[at]):
                sure.add(at)
            else:
                doubtful[at] = "is named like a counter, a time or an identifier"
                if not table.names[at]:
                    doubtful[at] = "has no name"
        elif at in rising and len(rising) < len(columns):
            doubtful[at] = "counts up"
        elif _is_identifier(column, smallest):
            doubtful[at] = "holds large whole numbers that all differ, as identifiers do"
    rest = {at: column for at, column in columns.items() if at not in sure and at not in doubtful}
    for family, reason in (
        (names.AUDIENCES, "is named like a count of visitors, not like an arm"),
        (names.DERIVED, "is named like a comparison of arms"),
        (names.SUMMARIES, "is named like a summary"),
    ):
        alike = [at for at in rest if table.names[at] in family and len(table.names[at]) > 1]
        if len(alike) < len(rest):  # "Total A" and "Total B" are arms
            doubtful |= dict.fromkeys(alike, reason)
    plain = {at: column for at, column in rest.items() if at not in doubtful}
    for at in [at for at in rest if at in doubtful and table.names[at] in names.SUMMARIES]:
        if _sums_up(rest[at], list(plain.values()), is_named=True):
            sure.add(at)
            del doubtful[at]
    if len(plain) > 2 and _counts_entries(*plain.values()):
        doubtful[next(iter(plain))] = "counts the rewards in its row"
    # People put a total first, or last, or before a mean that is last.
    for at in {*list(plain)[:1], *list(plain)[-2:]}:
        others = [column for other, column in plain.items() if other != at]
        if len(others) > 1 and _sums_up(plain[at], others, is_named=False):
            doubtful[at] = "is the sum or the mean of the others"
    return sure, doubtful


def _numbers_rows(column: Floats, name: str) -> bool:
    """Tell whether a column named like a counter, a time or an id has values that fit."""
    steps = np.diff(column)
    if ((steps >= 0).all() or (steps <= 0).all()) and len(column) > 1:
        return bool(steps.all() or np.count_nonzero(steps) > 1)
    are_whole = bool(is_whole(column).all())
    if name in names.IDENTIFIERS or not name:
        return are_whole and len(np.unique(column)) == len(column) >= _FEWEST_IDS
    is_long = len(column) >= _SHORTEST_COUNTER
    return are_whole and is_long and bool(np.mean(steps == 1) > _LEAST_COUNTING_STEPS)


def _counts_up(column: Floats, leads: bool) -> bool:
    steps = np.diff(column[:_ENOUGH])
    if len(column) >= _SHORTEST_COUNTER - leads and (steps == 1).all():
        return True
    never_falls = len(column) >= _SHORTEST_RISE and (steps >= 0).all()
    return bool(never_falls and np.mean(steps > 0) > _LEAST_RISING_STEPS)


def _is_identifier(column: Floats, smallest: float) -> bool:
    """Tell whether a column looks like ids. `smallest` is the least of the columns' maxima."""
    column = _thinned(column)
    if (
        len(column) < _FEWEST_IDS
        or not is_whole(column).all()
        or np.median(column) < max(_LEAST_ID, _ID_OVER_REWARD * smallest)
    ):
        return False
    return len(np.unique(column)) == len(column)


def _sums_up(column: Floats, others: list[Floats], is_named: bool) -> bool:
    """Tell whether a column is the sum or the mean of the `others` in nearly all rows.

    `is_named` says that it has a name such as "Total", and then fewer rows need to agree.
    """
    column, others = _thinned(column), [_thinned(other) for other in others]
    total, terms = np.zeros(len(column)), np.zeros(len(column))
    varies = np.zeros(len(column), bool)
    for other in others:
        total += np.nan_to_num(other)
        terms += ~np.isnan(other)
        varies |= other != column
    rows = ~np.isnan(column) & (terms > 0) & varies
    could_be_chance = rows.sum() < _FEWEST_IF_UNNAMED or (terms[rows] == 1).all()
    if not rows.any() or (could_be_chance and not is_named):
        return False
    slack = _ROUNDING * (len(others) + 1) if (column[rows] % 1).any() else 0
    slack = min(slack, float(np.std(column[rows])) / _ROUNDINGS_IN_A_SPREAD)
    share = _AGREEING_IF_NAMED if is_named else _AGREEING_IF_UNNAMED
    return any(
        np.mean(np.abs(column[rows] - made) <= slack + _FLOAT_ERROR * np.abs(made)) >= share
        for made in (total[rows], total[rows] / terms[rows])
    )


def _counts_entries(column: Floats, *others: Floats) -> bool:
    """Tell whether a column counts the filled `others` in each row, as in files of ratings.

    A code for a missing value, such as 99, does not count as filled.
    """
    entries = sum(~np.isnan(one) & ~np.isin(one, CODES) for one in map(_thinned, others))
    return bool(np.ptp(entries) > 0 and (_thinned(column) == entries).all())


def _thinned(column: Floats) -> Floats:
    """Return an evenly spaced sample of at most `_ENOUGH` values."""
    return column[:: len(column) // _ENOUGH + 1]
