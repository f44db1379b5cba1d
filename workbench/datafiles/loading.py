"""From delimited text to the DuckDB table `fields`, whose `rowid` + 1 is a spreadsheet's row."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.datafiles.header import records, single_spaced
from workbench.datafiles.origin import Text, connect, first_line
from workbench.declare import refuse

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

WIDE = 100  # more columns share one list, since DuckDB spends time and memory on each of its own
_PIECE = 2**18
_FITS_IN_MEMORY = 2**21
_NO_TABLE = re.compile(
    r"""\s*(<[!?]|<(html|head|body|table|div|meta|script)[\s>]|(\[\s*)?\{\s*"[^"]*"\s*:|%PDF-)""",
    re.IGNORECASE,
)


def pieces(text: Text, name: str) -> Iterator[str]:
    """The text in pieces of whole lines. `name` is the file's."""
    lines = text.lines()
    try:
        while piece := lines.read(_PIECE) + lines.readline():
            if "\0" in piece:
                reason = f"{name} is not a text file, since it holds binary bytes such as NUL"
                raise refuse("file", f"{reason}; save the table as CSV")
            yield piece.removeprefix("\ufeff").rstrip("\x1a")
    except UnicodeError:
        raise refuse("encoding", f"{name} is not all in {text.encoding}; name another") from None


def top_of(text: Text, name: str) -> str:
    top = next(pieces(text, name), "")
    if _NO_TABLE.match(top):
        raise refuse("file", f"{name} holds a web page, XML, JSON or PDF, not a table")
    return top


def write_copy(text: Text, name: str, separator: str, path: Path) -> None:
    """A copy in UTF-8, which DuckDB reads without losing a row."""
    has_quotes = False
    with path.open("w", encoding="utf-8", newline="") as copy:
        for piece in pieces(text, name):
            lines = single_spaced(piece) if separator == " " else piece
            if '"' in lines:
                has_quotes = True
                lines = re.sub(rf'" +(?=[{re.escape(separator)}\n]|$)', '"', lines)
            if "\n\n" in lines or lines.startswith("\n"):  # DuckDB would skip them uncounted
                lines = re.sub(r"(?m)^(?=\n)", '""', lines)
            copy.write(lines)
    if has_quotes and not text.typed:
        _check_quotes(path, separator)


def load(path: Path, separator: str, width: int) -> DuckDBPyConnection:
    """A column beyond `width` catches the fields of rows that are too long."""
    import duckdb

    size = path.stat().st_size
    if size < _FITS_IN_MEMORY:
        database = connect(threads=1)
    else:  # on disk, the memory that it takes has a limit
        megabytes = 12 + 3 * width if width <= WIDE else 2000
        database = connect(
            str(path.with_suffix(".duckdb")),
            memory_limit=f"{megabytes}MB",
            temp_directory=str(path.parent),
            threads=1,
            force_compression="uncompressed",  # packing takes longer than all the queries
        )
    # The query names columns by position, so none of the file's text becomes SQL.
    columns = {f"c{at}": "VARCHAR" for at in range(width + 1)}
    kept = "*" if width <= WIDE else "list_value(*COLUMNS(*)) AS listed"
    try:
        database.execute(
            f"""CREATE TABLE fields AS
            SELECT {kept}, CASE WHEN ascii(c0) BETWEEN 33 AND 126 THEN false
                ELSE trim(concat(*COLUMNS(*)), $spaces) = '' END AS blank
            FROM read_csv($path, auto_detect = false, header = false, delim = $separator,
                quote = '"', escape = '"', columns = $columns, null_padding = true,
                strict_mode = false, parallel = false, buffer_size = 2100000)""",
            {"path": str(path), "separator": separator, "columns": columns, "spaces": " \t\xa0"},
        )
    except duckdb.Error as error:
        database.close()
        raise refuse("file", f"cannot be read as a table: {first_line(error)}") from None
    return database


def _check_quotes(path: Path, separator: str) -> None:
    """DuckDB, once lenient enough for ragged rows, lets a stray quote swallow text unnoticed."""
    sound = 0
    try:
        with path.open(encoding="utf-8", newline="") as lines:
            for _ in records(lines, separator, strict=True):
                sound += 1
    except csv.Error:
        raise refuse(
            "file",
            f"a quote opens a field in row {sound + 1:,} but does not close it; put the whole "
            "field in quotes, and double those inside it",
        ) from None
