"""Pivot tables that put two levels in one column: an arm, and below it that arm's devices."""

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.base.declare.errors import quoted
from workbench.base.declare.param import LONGEST_LIST
from workbench.data.summary_rows.terms import LONGEST_BLOCK, Terms
from workbench.data.tables.table import Flags, Floats, Labels, Table, Whole

_MOST_INNER_LEVELS = 3


def check_subtotals_on_top(
    table: Table, values: Floats, rows: Flags, totals: Flags, least_terms: int
) -> None:
    """Ask which level is meant, if the table falls into groups that are headed by their sums.

    Args:
        table: the file.
        values: a row for each of its columns that a total would add up.
        rows: those that may be data.
        totals: those that are labelled as summaries.
        least_terms: how many numbers the sums must have in all, to be more than chance.
    """
    if table.first_row + table.size > LONGEST_LIST:  # no answer could list the rows
        return
    indices = np.flatnonzero(rows)
    block = np.nan_to_num(values[:, indices])
    if np.isin(block, (0, 1)).all():  # no sum is larger than its terms
        return
    for levels in range(1, _MOST_INNER_LEVELS + 1):
        groups = _groups(block, levels)
        terms = sum(Terms.of(block[:, one[1:]]).terms_of(block[:, one[0]]) for one in groups)
        if len(groups) < 2 or terms < least_terms:
            continue
        outer = indices[[group[0] for group in groups]]
        inner = indices[[at for group in groups for at in group[1:]]]
        every = np.flatnonzero(rows | totals)
        answers = [_use_only(table, outer, every)]
        if levels == 1:
            answers.append(_use_only(table, inner, every))
        if not table.reading.skipped:
            answers.append(Answer("All rows", {"skip_rows": "none"}))
        raise ask(
            "skip_rows",
            f"row {table.name_row(outer[0])} and others are the sums of the rows below them, as "
            "in a pivot table. Which rows are the data?",
            *answers,
        )


def _groups(block: Floats, levels: int) -> list[range]:
    """Each is a row and those that it sums up. Empty unless they fill the block.

    Each inner level adds up to the outer row once. A last row may be left, as a grand total.
    """
    groups = []
    head = 0
    while head < block.shape[1] - 1:
        wanted = levels * block[:, [head]]
        sums = np.cumsum(block[:, head + 1 : head + LONGEST_BLOCK], axis=1)
        errors = (np.abs(sums - wanted) / np.maximum(np.abs(wanted), 1e-9)).max(axis=0)
        if errors.min() > 1e-3:
            return []
        size = 1 + int(np.flatnonzero(errors == errors.min())[-1])  # the last, past rows of zeros
        groups.append(range(head, head + 1 + size))
        head += 1 + size
    return groups


def _use_only(table: Table, used: Whole, every: Whole) -> Answer:
    others = np.setdiff1d(every, used) + table.first_row
    skipped = sorted([*table.reading.skipped, *others.tolist()])
    return Answer(f"Those like row {table.name_row(used[0])}", {"skip_rows": skipped})


def check_headings(table: Table, arms: Labels, is_empty: Flags) -> None:
    """Ask about labels that have no numbers of their own, and stand above labels that recur."""
    headings = np.flatnonzero(table.kept & is_empty)
    if len(headings) < 2 or headings[0] != table.kept.argmax() or table.reading.skip_rows == "none":
        return
    outer = arms.of(headings).names
    inner = arms.of(table.kept & ~is_empty)
    are_apart = len(outer) == len(headings) and set(outer).isdisjoint(inner.names)
    if not are_apart or len(inner.codes) <= len(inner.names):
        return
    skipped = sorted([*table.reading.skipped, *(headings + table.first_row).tolist()])
    raise ask(
        "skip_rows",
        f"row {table.name_row(headings[0])} and others head the rows below them, as in a pivot "
        "table. If they are the arms, give them a column of their own, filled down.",
        Answer(f"{quoted(inner.names[0])} and its like are the arms", {"skip_rows": skipped}),
    )


def check_names_filled(table: Table, nameless: Flags, arms: Labels, are_counts: bool) -> None:
    """A pivot table names an arm once, above its other rows."""
    named = table.kept & (arms.codes > 0)
    names = len(arms.of(named).names)
    is_pivot = names == named.sum() or (are_counts and nameless.sum() >= named.sum())
    if is_pivot and 1 < names <= nameless.sum() and table.reading.skip_rows != "none":
        raise ask(
            "arm",
            f"each arm is named once, and row {table.first_row + nameless.argmax():,} and others "
            'have none. Fill the names down, or set skip_rows = "none" to use only the named rows.',
        )
