"""Tables of data, which are NumPy columns by name, and how they are written as CSV.

A table for people to read is a `TextTable`.
"""

import errno
import itertools
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.files import as_text, clear_drafts, database, draft_beside, replacing

Table = dict[str, NDArray[Any]]  # columns of equal length; NaN is an empty cell
_VALUES_AT_ONCE = 3_000_000


def table(rows: int, columns: Mapping[str, Any]) -> Table:
    """Make a table with this many rows. A column that is given as one value is filled with it."""
    return {name: _column(rows, value) for name, value in columns.items()}


def _column(rows: int, value: Any) -> NDArray[Any]:
    is_text = isinstance(value[0] if isinstance(value, list | tuple) and value else value, str)
    values = np.asarray(value, object if is_text else None)
    return values if values.ndim else values.repeat(rows)


def joined(pieces: Iterable[Table]) -> Table:
    """Concatenate the rows of several tables, which must have the same columns."""
    listed = list(pieces)
    return {name: np.concatenate([piece[name] for piece in listed]) for name in listed[0]}


def save_csv(path: Path, pieces: Iterable[Table]) -> None:
    """Write the tables' rows as one CSV file. An old file is replaced only if this succeeds."""
    clear_drafts(path.resolve().parent)
    with replacing(path) as draft:
        write_csv(draft, pieces)


def write_csv(path: Path, pieces: Iterable[Table]) -> None:
    """Write the pieces of a table, one after another, straight into a CSV file.

    DuckDB does the writing. It prints floats in their shortest exact form, several times as fast as
    Python.
    """
    import duckdb

    part = draft_beside(path)
    try:
        with database() as connection, path.open("wb") as file:
            for at, batch in enumerate(_batches(pieces)):
                if at == 0:
                    file.write(",".join(map(_header_cell, batch)).encode() + b"\n")
                _copy(connection, batch, part)
                with part.open("rb") as rows:
                    shutil.copyfileobj(rows, file)
                part.unlink()  # if the file existed, DuckDB would write under another name
    except duckdb.IOException as error:
        reason = str(error).rpartition(": ")[2].partition('"')[0]  # it may come as JSON
        raise OSError(errno.EIO, reason, str(path)) from None
    finally:
        part.unlink(missing_ok=True)


def _header_cell(name: str) -> str:
    text = as_text(name).replace('"', '""')
    return f'"{text}"' if set(text) & set(',"\n') else text


def _batches(pieces: Iterable[Table]) -> Iterator[Table]:
    """Concatenate small tables into larger ones, since each call to DuckDB has a fixed cost."""
    batch: list[Table] = []
    values = 0
    for piece in pieces:
        batch.append(piece)
        values += sum(map(len, piece.values()))
        if values >= _VALUES_AT_ONCE:
            yield joined(batch)
            batch = []
            values = 0
    if batch:
        yield joined(batch)


def _literal(text: str) -> str:
    """Return a text as an SQL string literal, or NULL if the text is empty."""
    return "'" + as_text(text).replace("'", "''") + "'" if text else "NULL"


def _copy(connection: Any, batch: Table, path: Path) -> None:
    """Write the rows of a table to a CSV file with DuckDB, without a header."""
    numbers = {}
    selected = []
    for at, column in enumerate(batch.values()):
        if column.dtype == object:
            # Text columns repeat one value many times in a row, so DuckDB gets it only once.
            begins = np.append(True, column[1:] != column[:-1])[: len(column)]
            texts = map(_literal, column[begins])
            numbers[f"c{at}"] = np.cumsum(begins)
            selected.append(f"[{', '.join(itertools.chain(texts, ['NULL']))}][c{at}]")
        else:
            numbers[f"c{at}"] = np.ascontiguousarray(column)
            selected.append(f"c{at}")
    connection.register("batch", numbers)
    connection.sql(f"SELECT {', '.join(selected)} FROM batch").write_csv(str(path), header=False)
    connection.unregister("batch")
