"""Reading a log's context columns, such as device or age, as numbers or as text."""

from collections.abc import Sequence
from typing import SupportsInt

import numpy as np

from workbench.base.declare import InputError, refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.context import Column, Context
from workbench.data.tables import decimals
from workbench.data.tables.limits import check_memory
from workbench.data.tables.numbers import Form
from workbench.data.tables.table import Labels, Table, Whole, listed

_BYTES_FOR_A_FIELD = 3 * 8  # a run holds two more copies of each number
_NUMBERS_FOR_A_STRAY_WORD = 10  # with more numbers per word, the words are taken for errors
_MOST_CODES = 50  # a mixed column with at most this many values is text, like sizes 38 and XL
_FIELDS_AT_ONCE = 2**22


def read_context(table: Table, positions: Sequence[int], rows: Whole) -> Context:
    """Read the columns at `positions` as the context of the rows with these indices.

    A column is text unless all its fields in those rows are numbers.
    """
    needed = _BYTES_FOR_A_FIELD * len(rows) * len(positions)
    check_memory("context", needed, "the number of columns or of rows")
    columns: dict[int, Column] = {}
    step = max(_FIELDS_AT_ONCE // table.size, 1)
    for start in range(0, len(positions), step):
        columns |= _read_columns(table, positions[start : start + step], rows)
    names = table.references(positions)
    context = Context({name: columns[at] for name, at in zip(names, positions, strict=True)})
    context.check_features()
    gaps = [quoted(name) for name, column in context.columns.items() if _has_gaps(column)]
    if gaps:
        table.notes.append(f"As a feature, a gap in {listed(gaps)} counts as the column's mean.")
    return context


def _read_columns(table: Table, positions: Sequence[int], rows: Whole) -> dict[int, Column]:
    values, forms = table.parse(positions)
    words = np.count_nonzero(forms[:, rows] == Form.TEXT, axis=1)
    figures = np.count_nonzero(forms[:, rows] >= Form.WHOLE, axis=1)
    is_numeric = (words == 0) & (figures > 0)
    numeric = [at for at, holds in zip(positions, is_numeric, strict=True) if holds]
    numbers = decimals.with_mark(table, numeric, values[is_numeric], forms[is_numeric])
    columns: dict[int, Column] = {}
    for at, column in zip(numeric, numbers, strict=True):
        decimals.check_size(table, at, column)
        columns[at] = column[rows]
    for index, at in enumerate(positions):
        if is_numeric[index]:
            continue
        if not is_text(words[index], figures[index]) and table.variety(at) > _MOST_CODES:
            stray = table.name_rows(forms[index] == Form.TEXT, at)
            reason = f"{quoted(table.title(at))} holds numbers, but text in {stray}"
            raise refuse("context", f"{reason}; correct that, or list it under missing")
        try:
            columns[at] = table.labels("context", at).of(rows)
        except InputError:
            reason = f"{quoted(table.title(at))} has too many values for a feature each"
            raise refuse("context", f"{reason}; leave that column out") from None
    return columns


def is_text(words: SupportsInt, figures: SupportsInt) -> bool:
    """Tell whether a column is text, and not numbers with a few stray words.

    `words` and `figures` count its fields of text and its numbers.
    """
    return int(figures) <= _NUMBERS_FOR_A_STRAY_WORD * int(words)


def _has_gaps(column: Column) -> bool:
    return not isinstance(column, Labels) and bool(np.isnan(column).any())
