"""The part of a file that the import dialog shows, and which of its rows are left out."""

from dataclasses import dataclass, field

import numpy as np

from workbench.data.tables.header import Rows
from workbench.data.tables.table import Table

# The dialog makes a widget item for each field, so it shows only so many columns and rows.
MOST_COLUMNS = 200
_TOP, _FOOT, _LEFT_OUT = 200, 20, 100


@dataclass(frozen=True)
class Preview:
    """Some rows of a table, with its column names and the sheets of its workbook."""

    titles: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)  # how a setting can name each column
    rows: Rows = field(default_factory=dict)  # a selection of the rows below the header
    left_out: frozenset[int] = frozenset()
    size: int = 0
    sheets: tuple[str, ...] = ()
    sheet: str = ""
    is_text: bool = True


def preview_of(table: Table, also: list[int]) -> Preview:
    """Return a preview with the first and last rows, some left-out rows, and rows `also`."""
    numbers = range(table.first_row, table.first_row + table.size)
    left_out = np.flatnonzero(~table.kept)[:_LEFT_OUT] + table.first_row
    chosen = {*numbers[:_TOP], *numbers[-_FOOT:], *left_out.tolist(), *also[:_LEFT_OUT]}
    rows = table.rows((number for number in chosen if number in numbers), MOST_COLUMNS)
    every = range(len(table.names))
    return Preview(
        [table.title(at) for at in every],
        table.references(every),
        rows,
        frozenset(number for number in rows if not table.kept[number - table.first_row]),
        table.size,
        table.sheets,
        table.sheet,
        not table.typed,
    )
