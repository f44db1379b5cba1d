"""Deciding whether a possible summary row is left out, kept, or asked about."""

from collections.abc import Sequence

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.base.declare.param import LONGEST_LIST
from workbench.data.summary_rows import footer, labels, places, sums
from workbench.data.summary_rows.body import Body, Reasons, without
from workbench.data.tables.table import MOST_NAMED, Floats, Labels, Table, Whole, listed

_MOST_COLUMNS = 20  # the most columns that are checked; more would add time but no certainty


def settle_rows(
    table: Table,
    positions: Sequence[int],
    values: Floats,
    arm_column: int | None = None,
    arms: Labels | None = None,
    are_counts: bool = False,
) -> None:
    """Leave out the rows that are surely summaries, and raise a `Question` about doubtful ones.

    Once the user has listed rows in `skip_rows`, other doubtful rows are kept, with a note.

    Args:
        table: the table, whose `kept` and `notes` are updated.
        positions: the columns that a total would add up.
        values: their numbers, indexed by column and row.
        arm_column: the position of a log's column of arms.
        arms: the labels in that column.
        are_counts: whether the values count visitors, which seldom add up by chance.
    """
    if table.reading.skip_rows == "none":
        return
    body = Body(table, positions, values[:_MOST_COLUMNS], arm_column, arms, are_counts)
    words = labels.summary_words(body)
    wordless = without(body.filled, *(word.rows for word in words))
    can_be_listed = table.first_row + table.size <= LONGEST_LIST
    if can_be_listed and (pivot := sums.pivot(body, wordless)):
        raise _pivot_question(body, pivot)

    odd = labels.odd_labels(body, wordless)
    usual = without(wordless, odd)
    sure = labels.true_labels(body, words, usual)
    by_label = odd | labels.summary_labels(body, words, usual) | sure
    unlabelled = without(body.filled, by_label)
    statistics = footer.footer(body, unlabelled)
    by_value = statistics | sums.totals(body, without(unlabelled, statistics))
    signs = places.second_table(body) | by_value | by_label
    signs |= places.after_summary(body, signs)

    doubtful = {row: reason for row, reason in signs.items() if row not in sure}
    if doubtful and table.reading.skip_rows is None:
        raise _question(table, sorted(sure), doubtful)
    if sure:
        _leave_out(table, sorted(sure))
    if doubtful:
        _note_kept(table, doubtful)


def _leave_out(table: Table, rows: list[int]) -> None:
    named = listed([table.name_row(row) for row in rows[:MOST_NAMED]], len(rows))
    if len(rows) == 1:
        table.notes.append(f"Row {named} sums up other rows and is left out.")
    else:
        table.notes.append(f"Rows {named} sum up other rows and are left out.")
    table.kept[rows] = False


def _note_kept(table: Table, doubtful: Reasons) -> None:
    first, *others = sorted(doubtful)
    note = f"Row {table.name_row(first)} {doubtful[first]}, but is kept."
    if others:
        note += f" Also in doubt, and kept: {_numbered(table, others)}."
    table.notes.append(note)


def _numbered(table: Table, rows: list[int]) -> str:
    numbers = listed([f"{table.first_row + row:,}" for row in rows])
    return f"rows {numbers}" if len(rows) > 1 else f"row {numbers}"


def _question(table: Table, sure: list[int], doubtful: Reasons) -> Exception:
    first, *others = sorted(doubtful)
    reason = f"row {table.name_row(first)} {doubtful[first]}"
    if others:
        reason += f"; {_numbered(table, others)} may not be data either"
    them = "them" if others else "it"
    certain = [table.first_row + row for row in sure]
    every = sorted(certain + [table.first_row + row for row in doubtful])
    followers = {table.first_row + row for row in doubtful if doubtful[row] == places.FOLLOWS}
    answers = []
    if len(every) <= LONGEST_LIST:
        answers.append(Answer(f"Leave {them} out", {"skip_rows": every}))
        if 0 < len(followers) < len(doubtful):  # data may follow a subtotal
            summaries = [row for row in every if row not in followers]
            answers.append(Answer("Leave out only the summary", {"skip_rows": summaries}))
    answers.append(Answer(f"Keep {them}", {"skip_rows": certain[:LONGEST_LIST] or "none"}))
    return ask("skip_rows", f"{reason}. Leave {them} out?", *answers)


def _pivot_question(body: Body, pivot: sums.Pivot) -> Exception:
    table = body.table

    def only(level: Whole) -> Answer:
        others = np.flatnonzero(without(body.filled, level)) + table.first_row
        skipped = sorted([*table.reading.skipped, *others.tolist()])
        return Answer(f"Those like row {table.name_row(level[0])}", {"skip_rows": skipped})

    answers = [only(level) for level in (pivot.heads, pivot.inner) if level is not None]
    if not table.reading.skipped:
        answers.append(Answer("All rows", {"skip_rows": "none"}))
    return ask(
        "skip_rows",
        f"row {table.name_row(pivot.heads[0])} and others are the sums of the rows below them, as "
        "in a pivot table. Which rows are the data?",
        *answers,
    )
