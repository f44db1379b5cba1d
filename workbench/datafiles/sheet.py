"""A delimited text file, opened far enough to know its separator, columns and first rows."""

import csv
import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workbench.datafiles.header import Rows, body, find_header, row_naming, usual_width
from workbench.datafiles.numbers import is_reward
from workbench.declare import refuse
from workbench.files import decoded

LARGEST_FILE = 2**30
MOST_COLUMNS = 10_010
# In order of preference: decimal commas must not pass for separators.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 100_000
_NO_TABLE = re.compile(
    r"""\s*(<[!?]|<(html|head|body|table|div|meta|script)[\s>]|(\[\s*)?\{\s*"[^"]*"\s*:|%PDF-)""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sheet:
    text: str = field(repr=False)
    checksum: str
    separator: str
    has_header: bool
    names: tuple[str, ...]  # "1", "2"… without a header; "" for a column with no name
    first_row: int  # of the data, from 1
    sample: list[list[str]]  # the first rows of data, each with a cell for every name


def open_sheet(
    path: Path, separator: str = "auto", header: bool | str = "auto", wanted: tuple[str, ...] = ()
) -> Sheet:
    """`wanted` are column names that the header should have; they settle any doubt about it."""
    content = _content(path)
    text = _text(content, path.name)
    mark = _separator(text, wanted) if separator == "auto" else SEPARATORS.get(separator, separator)
    if mark == " ":
        text = _single_spaced(text)
    if '"' in text:
        _check_quotes(text, mark)
    rows = _first_rows(text, mark)
    if not rows:
        raise refuse("file", f"{path.name} is empty")
    found, first_row = find_header(rows, header, wanted)
    names = found or tuple(str(at + 1) for at in range(usual_width(rows)))
    if (width := len(names)) > MOST_COLUMNS:
        raise refuse("file", f"has {width:,} columns; the limit is {MOST_COLUMNS:,}")
    sample = [(cells + [""] * width)[:width] for line, cells in rows.items() if line >= first_row]
    if not sample:
        raise refuse("file", f"{path.name} has a header but no rows")
    checksum = hashlib.sha256(content).hexdigest()[:16]
    return Sheet(text, checksum, mark, found is not None, names, first_row, sample)


def _content(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise refuse("file", f"{path} is not a file")
        if path.stat().st_size > LARGEST_FILE:
            raise refuse("file", f"{path.name} is larger than the limit of {LARGEST_FILE >> 30} GB")
        return path.read_bytes()
    except FileNotFoundError:
        raise refuse("file", f"the data file is missing: {path}") from None
    except OSError as error:
        raise refuse("file", f"cannot read {path}: {error.strerror}") from None


def _text(content: bytes, name: str) -> str:
    text = decoded(content)
    if text is None or "\0" in text:
        reason = f"{name} is not a text file, since it holds binary bytes such as NUL"
        raise refuse("file", f"{reason}; save the table as CSV")
    if _NO_TABLE.match(text):
        raise refuse("file", f"{name} holds a web page, XML, JSON or PDF, not a table")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a") + "\n"


def _single_spaced(text: str) -> str:
    """Columns lined up with runs of spaces, with one space between them."""
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def _records(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _check_quotes(text: str, separator: str) -> None:
    """DuckDB, once lenient enough for ragged rows, lets a stray quote swallow text unnoticed."""
    unpadded = re.sub(rf'" +(?=[{re.escape(separator)}\n])', '"', text)
    sound = 0
    try:
        for _ in _records(unpadded, separator, strict=True):
            sound += 1
    except csv.Error:
        raise refuse(
            "file",
            f"a quote opens a cell in row {sound + 1:,} but does not close it; put the whole cell "
            "in quotes, and double those inside it",
        ) from None


def _first_rows(text: str, separator: str) -> Rows:
    """DuckDB's sniffer refuses titles and ragged rows, so the top of the file is sampled here."""
    rows: Rows = {}
    try:
        for line, record in enumerate(_records(text, separator), 1):
            if any(cells := [cell.strip() for cell in record]):
                rows[line] = cells
            if len(rows) >= _SAMPLE_ROWS or len(rows) * len(cells) > _SAMPLE_CELLS:
                break
    except csv.Error as error:
        raise refuse("file", f"cannot be read as a table: {error}") from None
    return rows


def _separator(text: str, wanted: tuple[str, ...]) -> str:
    head = text[: text.find("\n", _SAMPLE_CELLS) + 1 or None]

    def merit(separator: str) -> tuple[bool, bool, int]:
        rows = _first_rows(_single_spaced(head) if separator == " " else head, separator)
        if not rows:  # nothing but this separator, as an empty spreadsheet saves
            return True, True, 0
        if usual_width(rows) == 1:
            return False, False, 0
        rewards = sum(is_reward(cell) for cells in body(rows) for cell in cells)
        return row_naming(rows, wanted) is not None, separator != " ", rewards

    return max(SEPARATORS.values(), key=merit)
