"""Reading a wide table, which has one column for each arm."""

from collections import Counter

import numpy as np

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import is_kept
from workbench.data.model.log import About
from workbench.data.model.request import Request
from workbench.data.model.wide import Wide
from workbench.data.proposing.columns import choose_arms, note_others, numeric_columns
from workbench.data.proposing.shape import check_no_arm_numbers
from workbench.data.reading.gaps import check_holes
from workbench.data.reading.periods import find_periods
from workbench.data.summary_rows.settle import settle_rows
from workbench.data.tables import decimals
from workbench.data.tables.names import folded
from workbench.data.tables.table import MOST_LABELS, Floats, Table

_MEANS_NOTE = (
    "The file is one column of means, so each line is an arm that always pays that number. "
    "For random rewards, paste the numbers as the means of another testbed; for one arm, set "
    'columns = ["1"].'
)


def read_wide(table: Table, request: Request) -> Wide:
    """Read a table with one column for each arm.

    If the request names no `columns`, they are detected, or a `Question` is raised.
    """
    columns = request.columns
    if isinstance(columns, tuple):
        positions = table.find("columns", columns)
        values = decimals.numbers(table, positions)
    elif columns == "all":
        positions, values, _ = numeric_columns(table)
        note_others(table, positions)
    else:
        positions, values = choose_arms(table)
    table.roles = dict.fromkeys(positions, "columns")
    labels = tuple(table.title(at) for at in positions)
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        key = "columns" if columns else "file"
        raise refuse(key, f"{times} columns are named {quoted(label)}; each arm needs its own name")
    decimals.drop_missing(table, values)
    of_means = columns is None and _lists_means(table)
    if not of_means:
        decimals.check_codes(table, values)
        settle_rows(table, positions, values)
    for at, column in zip(positions, values, strict=True):
        decimals.check_size(table, at, column)
        if np.isnan(column[table.kept]).all():
            raise refuse("file", f"the column {quoted(table.title(at))} has no usable reward")
    if request.keep and not of_means:
        kept = np.flatnonzero(is_kept(labels, request.keep))
        positions, labels = [positions[at] for at in kept], tuple(labels[at] for at in kept)
        values = values[kept]
    _leave_out_gaps(table, positions, values, request.whole_rows)
    if not table.kept.all():
        values = values[:, table.kept]
    if request.for_verdict and columns is None:
        check_no_arm_numbers(table, dict(zip(positions, values, strict=True)))
    if request.for_verdict and request.gaps != "skip":
        check_holes(values)
    row = np.arange(table.first_row, table.first_row + table.size, dtype=np.int32)[table.kept]
    if of_means:
        table.notes.append(_MEANS_NOTE)
        values, row = values.T, row[:1]
        labels = tuple(str(arm + 1) for arm in range(len(values)))
    elif not table.has_header and table.reading.header == "auto":
        note = f"Row {table.first_row} is read as rewards; if it holds names, set header = true."
        table.notes.append(note)
    if len(labels) > MOST_LABELS:
        raise refuse("file", f"gives more than {MOST_LABELS:,} arms, which is the limit")
    periods = find_periods(table, request, set(table.roles))
    about = About(labels, periods.column, questions=(periods.question,) if periods.question else ())
    return Wide(labels, values, row, about, periods.labels and periods.labels.of(table.kept))


def _lists_means(table: Table) -> bool:
    """Tell whether the file is a single column that lists each arm's mean reward."""
    if len(table.names) > 1:
        return False
    return not table.has_header or folded(table.names[0]) in ("mean", "means")


def _leave_out_gaps(table: Table, positions: list[int], values: Floats, whole_rows: bool) -> None:
    gaps = np.isnan(values)
    if not whole_rows:
        table.note_gaps(gaps, positions)
    elif gaps.any():
        shown = np.array(positions)[gaps.argmax(axis=0)]
        table.leave_out(np.asarray(gaps.any(axis=0)), "no usable reward in some column", shown)
        if not table.kept.any():
            raise refuse("mode", "replay needs rows with a reward for every arm", mode="resample")
