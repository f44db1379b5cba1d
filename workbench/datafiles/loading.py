"""Delimited text, copied so that DuckDB reads it without losing a row."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from workbench.datafiles.header import records, single_spaced
from workbench.datafiles.origin import Text, as_csv
from workbench.declare import refuse

_PIECE = 2**18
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


def transposed(text: Text, name: str, separator: str, most_rows: int) -> Text:
    """Rows become columns. A row with a single field is a title or a remark, and is dropped."""
    lines = (line for piece in pieces(text, name) for line in io.StringIO(piece))
    found = records(map(single_spaced, lines) if separator == " " else lines, separator)
    rows = list(itertools.islice((row for row in found if sum(map(bool, row)) > 1), most_rows + 1))
    if len(rows) > most_rows:
        raise refuse("transpose", f"can turn at most {most_rows:,} rows into columns")
    content = as_csv(itertools.zip_longest(*rows), separator.replace(" ", "\t"))
    return replace(text, content=content, encoding="utf-8", headed=False)


def write_copy(text: Text, name: str, separator: str, path: Path) -> None:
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
