"""Questions about a log that is a pivot table, which names each arm only once."""

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.base.declare.errors import quoted
from workbench.data.tables.table import Flags, Labels, Table


def check_headings(table: Table, arms: Labels, is_empty: Flags) -> None:
    """Raise a `Question` if rows without numbers seem to be a pivot table's group headings."""
    headings = np.flatnonzero(table.kept & is_empty)
    if (
        len(headings) <= 1
        or headings[0] != table.kept.argmax()
        or table.reading.skip_rows == "none"
    ):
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
    """Raise a `Question` if each arm seems to be named only in the first of its rows.

    `nameless` marks the rows that have a reward but no arm.
    """
    named = table.kept & (arms.codes > 0)
    names = len(arms.of(named).names)
    is_pivot = names == named.sum() or (are_counts and nameless.sum() >= named.sum())
    if is_pivot and 1 < names <= nameless.sum() and table.reading.skip_rows != "none":
        raise ask(
            "arm",
            f"each arm is named once, and row {table.first_row + nameless.argmax():,} and others "
            'have none. Fill the names down, or set skip_rows = "none" to use only the named rows.',
        )
