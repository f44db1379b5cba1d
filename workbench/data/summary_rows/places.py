"""Finding rows that may not be data because they stand below a second header or a summary."""

import re

import numpy as np

from workbench.data.summary_rows.body import (
    FOOT_ROWS,
    LONGEST_BLOCK,
    Body,
    Reasons,
    end_rows,
    without,
)
from workbench.data.summary_rows.sums import SUBTOTAL
from workbench.data.tables.names import folded
from workbench.data.tables.numbers import is_missing
from workbench.data.tables.table import Floats

FOLLOWS = "follows a summary"

_GAP_REACH = 2  # rows; a title may stand between an empty row and the second header


def second_table(body: Body) -> Reasons:
    """Return the rows below a row of new column names that stands among the data."""
    table = body.table
    wordy = np.flatnonzero(table.kept & ~body.filled)
    wordy = wordy[wordy > body.filled.argmax()][-LONGEST_BLOCK:]
    names = [folded(name) for name in table.names]
    used = [*body.positions, *([] if body.arm_column is None else [body.arm_column])]
    for number, fields in table.rows(wordy + table.first_row).items():
        row = number - table.first_row
        texts = [folded(fields[at]) for at in used]
        is_new = len(set(texts)) == len(texts) > 1 and texts != [names[at] for at in used]
        is_set_off = not table.kept[max(row - _GAP_REACH, 0) : row].all() or set(texts) <= {*names}
        if is_new and is_set_off and not any(map(is_missing, texts)):
            below = row + np.flatnonzero(body.filled[row:])
            return dict.fromkeys(below.tolist(), f"stands below new names, in row {number:,}")
    return {}


def after_summary(body: Body, summaries: Reasons) -> Reasons:
    """Find the last few rows that come after a summary row and do not look like data."""
    foot = end_rows(body.filled)[-FOOT_ROWS:]
    first = min(summaries, default=None)
    if first is None or first not in foot or body.filled[:first].sum() <= 1:
        return {}
    if list(summaries.values()).count(SUBTOTAL) > 1:  # the data goes on after each subtotal
        return {}
    below = [row for row in foot if row > first and row not in summaries]
    if body.arms is not None:
        data, last = without(body.filled, summaries), max(summaries)
        below = [row for row in below if row > last and body.may_be_summary(row, data)]
    elif (at := body.first_column) not in body.positions:  # a date or an id shows it to be data
        below = [row for row in below if not re.search(r"\d", body.table.field(row, at))]
    above = body.values[:, :first]
    return {row: FOLLOWS for row in below if not _is_usual(body.values[:, row], above)}


def _is_usual(row: Floats, above: Floats) -> bool:
    """Tell whether a row looks like data: its values occur above, and are not the extremes."""
    is_seen = (above == row[:, None]).any(axis=1) | np.isnan(row)
    is_extreme = not (above > row[:, None]).any() or not (above < row[:, None]).any()
    has_range = ((above > 1) | (above < 0)).any()  # among zeros and ones, every row is an extreme
    return bool(is_seen.all() and not (is_extreme and has_range))
