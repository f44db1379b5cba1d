"""Reading a table's columns as numbers, and working out whether 1,200 or 1.200 has decimals."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.base.declare import LARGEST, Answer, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.numbers import MARKS, Form
from workbench.data.tables.table import Floats, Table

Forms = NDArray[np.uint8]
CODES = (99, -99, 999, -999, 9999, -9999)  # what surveys write for "no answer"
_CODE_DISTANCE = 5  # a code is at least this many times as large as every real reward
_FEWEST_OTHER_VALUES = 5  # among fewer, 99 may be one of a few prices
_ROWS_TO_COUNT_VALUES = 1000  # enough to find that many values, and quick to sort
_LARGE_WHOLE_NUMBER = 100  # next to a whole number this large, 1.200 may well mean 1200


def numbers(table: Table, positions: Sequence[int], counts: Collection[int] = ()) -> Floats:
    """Return the numbers in these columns, indexed by column and row.

    A value is NaN where the field is not a number or its row is left out. The columns at `counts`
    hold whole numbers, so their 1,234 has no decimals.
    """
    values, forms = table.parse(positions)
    is_open = table.reading.decimal == "auto" and not table.typed
    for column, at in enumerate(positions):
        if at not in counts or not is_open:
            continue
        for either, proven in ((Form.EITHER_COMMA, Form.POINT), (Form.EITHER_POINT, Form.COMMA)):
            grouped = forms[column] == either
            if (values[column, grouped] % 1000).any():
                forms[column, grouped] = proven
    return with_mark(table, positions, values, forms)


def with_mark(table: Table, positions: Sequence[int], values: Floats, forms: Forms) -> Floats:
    """Settle the decimal mark for the output of `Table.parse`, and return `values`.

    `values` is corrected in place. For example, 1.200 becomes 1.2 if the mark is a point.
    """
    decimal = table.reading.decimal
    mark = MARKS.get(decimal, decimal)
    if decimal == "auto":
        mark = _proven_mark(table, positions, values, forms)
    values[forms == (Form.EITHER_POINT if mark == "." else Form.EITHER_COMMA)] /= 1000
    values[forms == (Form.COMMA if mark == "." else Form.POINT)] = np.nan
    return values


def without_gaps(column: Floats) -> Floats:
    """Return the values that are not NaN."""
    gaps = np.isnan(column)
    return column[~gaps] if gaps.any() else column


def drop_missing(table: Table, rewards: Floats) -> None:
    """Replace the user's codes for a missing reward, such as 99, with NaN, in place."""
    for code in table.reading.missing or ():
        try:
            rewards[rewards == float(code.replace(",", "."))] = np.nan
        except ValueError:  # a word, which was never a number
            continue


def check_codes(table: Table, rewards: Floats) -> None:
    """Raise a `Question` if a repeated outlier such as 99 may be a code for "no answer"."""
    if table.reading.missing is not None:
        return
    for code in CODES:
        coded = rewards == code
        if np.count_nonzero(coded) <= 1:
            continue
        reach = abs(code) / _CODE_DISTANCE
        if (((rewards >= reach) | (rewards <= -reach)) & ~coded).any():
            continue
        first = np.s_[..., :_ROWS_TO_COUNT_VALUES]
        others = without_gaps(rewards[first][~coded[first]])
        if len(np.unique(others)) >= _FEWEST_OTHER_VALUES:
            raise ask(
                "missing",
                f"{code} occurs {np.count_nonzero(coded):,} times, far from all other rewards. "
                "What does it mean?",
                Answer("No reward", {"missing": [str(code)]}),
                Answer(f"A reward of {code}", {"missing": "none"}),
            )


def check_size(table: Table, at: int, values: Floats) -> None:
    """Raise `InputError` if the column at position `at` has a number beyond ±`LARGEST`."""
    huge = ((values > LARGEST) | (values < -LARGEST)) & table.kept
    if huge.any():
        index = int(huge.argmax())
        number = f"{quoted(table.field(index, at))} in row {table.first_row + index:,}"
        raise refuse("file", f"{number} is past the limit of ±{LARGEST:g}")


def _proven_mark(table: Table, positions: Sequence[int], values: Floats, forms: Forms) -> str:
    """Return the fields' decimal mark, "." or ",". Raise a `Question` if it is unclear."""

    def example(form: Form) -> str:
        found = forms == form
        if not found.any():
            return ""
        column, index = divmod(int(found.argmax()), table.size)
        return f"{quoted(table.field(index, positions[column]))} in row {table.first_row + index:,}"

    point, comma = example(Form.POINT), example(Form.COMMA)
    if table.typed:
        point = point or example(Form.EITHER_POINT)
    if point and comma:
        raise ask(
            "decimal",
            f"the file has both decimal points ({point}) and decimal commas ({comma}). Correct "
            "it, or keep one kind.",
            Answer("Keep those with points", {"decimal": "point"}),
            Answer("Keep those with commas", {"decimal": "comma"}),
        )
    if point or comma:
        return "." if point else ","
    as_decimals, as_thousands = "comma", "point"
    doubt = example(Form.EITHER_COMMA)
    if not doubt and (table.separator == ";" or _points_may_mark_thousands(values, forms)):
        as_decimals, as_thousands = "point", "comma"
        doubt = example(Form.EITHER_POINT)
    if doubt:
        raise ask(
            "decimal",
            f"{doubt} could have decimals or thousands. Which?",
            Answer("Thousands", {"decimal": as_thousands}),
            Answer("Decimals", {"decimal": as_decimals}),
        )
    return "."


def _points_may_mark_thousands(values: Floats, forms: Forms) -> bool:
    """Tell whether a field such as 1.200 may mean 1200, as whole numbers such as 950 occur.

    If the file wrote three decimals, it would have 950.000 instead.
    """
    dotted = forms == Form.EITHER_POINT
    if not dotted.any():
        return False
    bare = np.abs(values[forms == Form.WHOLE])
    ends_in_zero = (values[dotted] % 10 == 0).any()
    return bare.size > 0 and bool(bare.max() >= _LARGE_WHOLE_NUMBER or ends_in_zero)
