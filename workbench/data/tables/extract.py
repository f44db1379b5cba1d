"""Writing an extract: a CSV file of the data that a run used, in one unambiguous format."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from workbench.base.files import as_text
from workbench.data.tables.table import Floats, Labels

# The settings for reading an extract back.
PLAIN: dict[str, Any] = {
    "sheet": None,
    "encoding": "utf-8",
    "separator": "comma",
    "decimal": "point",
    "header": True,
    "skip_rows": "none",
    "missing": "none",
    "transpose": False,
    "hidden_rows": "auto",
    "guarded": True,
}
_FIELDS_AT_ONCE = 2**18


def write_columns(path: Path, columns: Mapping[str, Labels | Floats]) -> None:
    """Write columns of one length to a CSV file. NaN becomes an empty field."""
    first = next(iter(columns.values()))
    size = len(first.codes if isinstance(first, Labels) else first)
    step = max(_FIELDS_AT_ONCE // len(columns), 1)
    guarded = [
        Labels(tuple(map(_guarded, one.names)), one.codes) if isinstance(one, Labels) else one
        for one in columns.values()
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_guarded, columns))
        for start in range(0, size, step):
            fields = (_fields(one, slice(start, start + step)) for one in guarded)
            writer.writerows(zip(*fields, strict=True))


def _guarded(text: str) -> str:
    """Put an apostrophe before text that looks like a formula or starts with an apostrophe.

    Reading the extract removes that apostrophe again.
    """
    return f"'{text}" if text.startswith("'") else as_text(text)


def _fields(column: Labels | Floats, rows: slice) -> list[Any]:
    if isinstance(column, Labels):
        return [column.names[code] for code in column.codes[rows].tolist()]
    numbers = column[rows]
    fields = numbers.astype(object)
    whole = numbers % 1 == 0
    fields[whole] = numbers[whole].astype(np.int64)
    fields[np.isnan(numbers)] = ""
    return list(fields)
