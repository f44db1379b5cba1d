"""What a table's columns are for, when the user has not said.

A column of numbers is left out unasked on two signs, its name and its values. One sign raises a
question.
"""

import numpy as np

from workbench.base.declare import Answer, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.shape import check_names, check_shape
from workbench.data.tables import names
from workbench.data.tables.decimals import CODES, with_mark, without_gaps
from workbench.data.tables.numbers import Form
from workbench.data.tables.table import Floats, Table, is_whole, listed

_ENOUGH = 20_000


def choose_arms(table: Table) -> tuple[list[int], Floats]:
    """The positions of the columns that are arms, and their numbers."""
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
    """The columns that are mostly numbers, their numbers, and the columns with a fair few."""
    every = list(range(len(table.names)))
    table.check_saved(every)
    values, forms = table.parse(every)
    count = np.count_nonzero(forms >= Form.WHOLE, axis=1)
    words = np.count_nonzero(forms == Form.TEXT, axis=1)
    numeric = [at for at in every if count[at] > 0 and count[at] >= words[at]]
    if not numeric:
        reason = "has no column of rewards: numbers, or TRUE and FALSE"
        raise refuse("file", f"{table.reading.origin.name} {reason}")
    mixed = [at for at in every if 1 < count[at] < words[at] <= 4 * count[at]]
    if numeric != every:
        values, forms = values[numeric], forms[numeric]
    # The bare numbers of a counter say nothing about the decimal mark.
    for column, at in enumerate(numeric):
        if names.is_counter(table.names[at]):
            forms[column][forms[column] == Form.WHOLE] = Form.EMPTY
    values = with_mark(table, numeric, values, forms)
    return numeric, values, [at for at in mixed if not names.is_counter(table.names[at])]


def note_others(table: Table, arms: list[int]) -> None:
    others = sorted(set(range(len(table.names))) - set(arms))
    titles = [quoted(table.title(at)) for at in others if table.names[at] or any(table.sample(at))]
    if titles:
        table.notes.append(f"Columns not taken as arms: {listed(titles)}.")


def _side_table(table: Table, columns: dict[int, Floats]) -> list[int]:
    """The short columns beyond an empty one, where people work out their statistics."""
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
    """The columns with two signs, and those with one, each with the reason."""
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
        if _sums_up(rest[at], list(plain.values()), least_rows=1):
            sure.add(at)
            del doubtful[at]
    if len(plain) > 2 and _counts_entries(*plain.values()):
        doubtful[next(iter(plain))] = "counts the rewards in its row"
    for at in {*list(plain)[:1], *list(plain)[-2:]}:
        others = [column for other, column in plain.items() if other != at]
        if len(others) > 1 and _sums_up(plain[at], others, least_rows=4):
            doubtful[at] = "is the sum or the mean of the others"
    return sure, doubtful


def _numbers_rows(column: Floats, name: str) -> bool:
    """The second sign of a column with a counter's name."""
    steps = np.diff(column)
    if ((steps >= 0).all() or (steps <= 0).all()) and len(column) > 1:
        return bool(steps.all() or np.count_nonzero(steps) > 1)
    are_whole = bool(is_whole(column).all())
    if name in names.IDENTIFIERS or not name:
        return are_whole and len(np.unique(column)) == len(column) > 2
    return are_whole and len(column) > 4 and bool(np.mean(steps == 1) > 0.7)  # it starts again


def _counts_up(column: Floats, leads: bool) -> bool:
    steps = np.diff(column[:_ENOUGH])
    if len(column) >= (4 if leads else 5) and (steps == 1).all():
        return True
    return len(column) >= 10 and bool((steps >= 0).all() and np.mean(steps > 0) > 0.4)


def _is_identifier(column: Floats, smallest: float) -> bool:
    """`smallest` is the least that any column's largest number is."""
    column = _spread(column)
    if (
        len(column) < 3
        or not is_whole(column).all()
        or np.median(column) < max(1000, 20 * smallest)
    ):
        return False
    return len(np.unique(column)) == len(column)


def _sums_up(column: Floats, others: list[Floats], least_rows: int) -> bool:
    """Whether a column is the others' sum or mean. A few summary rows may disagree."""
    column, others = _spread(column), [_spread(other) for other in others]
    total, terms = np.zeros(len(column)), np.zeros(len(column))
    varies = np.zeros(len(column), bool)
    for other in others:
        total += np.nan_to_num(other)
        terms += ~np.isnan(other)
        varies |= other != column
    rows = ~np.isnan(column) & (terms > 0) & varies
    if rows.sum() < least_rows or (least_rows > 1 and (terms[rows] < 2).all()):
        return False
    slack = 0.006 * (len(others) + 1) if (column[rows] % 1).any() else 0
    slack = min(slack, float(np.std(column[rows])) / 20)
    share = 0.75 if least_rows == 1 else 0.97
    return any(
        np.mean(np.abs(column[rows] - made) <= slack + 1e-9 * np.abs(made)) >= share
        for made in (total[rows], total[rows] / terms[rows])
    )


def _counts_entries(column: Floats, *others: Floats) -> bool:
    """As in files of ratings, where a code such as 99 may fill the gaps."""
    entries = sum(~np.isnan(one) & ~np.isin(one, CODES) for one in map(_spread, others))
    return bool(np.ptp(entries) > 0 and (_spread(column) == entries).all())


def _spread(column: Floats) -> Floats:
    """Enough values to judge by, from all over the file."""
    return column[:: len(column) // _ENOUGH + 1]
