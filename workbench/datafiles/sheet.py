"""A delimited text file as a grid of text cells: its separator, its header and its rows."""

import csv
import hashlib
import io
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.declare import refuse
from workbench.files import decoded

LARGEST_FILE = 2**30
MOST_COLUMNS = 10_010
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "inf", "-inf"}
TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "wahr": 1, "falsch": 0, "vrai": 1, "faux": 0}
_NUMBER = re.compile(
    r"[-+−(]?[$€£]?\s?[-−]?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?\s?[%$€£]?\)?", re.IGNORECASE
)
_SAMPLE_LINES = 300

Rows = list[tuple[int, list[str]]]  # with their positions in the file, from 0


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def is_reward(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in TRUTHS


@dataclass(frozen=True)
class Sheet:
    text: str
    checksum: str
    separator: str
    names: tuple[str, ...]  # "1", "2"… without a header; "" for a column with no name
    first_row: int  # of the data, from 0
    sample: list[list[str]]  # the first rows of data

    def column(self, position: int) -> list[str]:
        """The sample's cells that hold something."""
        cells = (row[position] for row in self.sample if position < len(row))
        return [cell for cell in cells if cell.lower() not in MISSING]

    def is_numeric(self, position: int) -> bool:
        cells = self.column(position)
        return 2 * sum(map(is_reward, cells)) > len(cells)

    def load(self, database: Any, positions: list[int]) -> None:
        """Create the table `cells`: `line` and a text column c0, c1… per position; no empty rows."""
        import duckdb

        width = len(self.names)
        columns = {f"f{at}": "VARCHAR" for at in range(width + 1)}
        kept = ", ".join(
            f"trim(coalesce(f{at}, ''), ' \t\u00a0') AS c{n}" for n, at in enumerate(positions)
        )
        # Blank lines would be skipped uncounted, and the rows that we name must be the file's.
        text = re.sub(r"\n(?=\n)", f"\n{self.separator}", f"\n{self.text}")[1:]
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "data.csv")
            copy.write_text(text, encoding="utf-8", newline="")
            try:
                database.execute(
                    f"""CREATE TABLE cells AS SELECT * FROM (
                        SELECT row_number() OVER () AS line, {kept}, trim(f{width}) AS surplus,
                            trim(coalesce(f0, '')) AS lead, trim(concat({", ".join(columns)})) = '' AS blank
                        FROM read_csv($path, auto_detect = false, header = false, delim = $separator,
                            quote = '"', escape = '"', columns = $columns, null_padding = true,
                            strict_mode = false, parallel = false)
                    ) WHERE line > {self.first_row} AND NOT blank""",
                    {"path": str(copy), "separator": self.separator, "columns": columns},
                )
            except duckdb.Error as error:
                raise refuse(
                    "file", f"cannot be read as a table: {str(error).splitlines()[0]}"
                ) from None
        if wide := database.execute("SELECT min(line) FROM cells WHERE surplus <> ''").fetchone()[
            0
        ]:
            raise refuse(
                "file",
                f"row {wide:,} has more cells than the {width} of the header; a cell that holds "
                "the separator, such as a number with a comma, must be in quotes",
            )


def open_sheet(path: Path, separator: str, header: bool | str, wanted: tuple[str, ...]) -> Sheet:
    """`wanted` are column names that the header must have; they settle any doubt about it."""
    content = _content(path)
    text = decoded(content)
    if text is None or "\0" in text or content[:4] in (b"PK\x03\x04", b"%PDF", b"PAR1"):
        raise refuse("file", f"{path.name} is not a text file; save the table as CSV")
    if text.lstrip()[:1] in ("<", "{", "[") and re.match(
        r"\s*(<[!?]|<html|\{\s*\"|\[\s*[{\[])", text, re.IGNORECASE
    ):
        raise refuse("file", f"{path.name} holds a web page, XML or JSON, not a table")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a") + "\n"
    head = "\n".join(text[:5_000_000].split("\n", _SAMPLE_LINES)[:-1])
    chosen = SEPARATORS.get(separator, separator)
    if separator == "auto":
        chosen = _separator(head, wanted)
    if chosen == " ":
        text, head = _single_spaced(text), _single_spaced(head)
    rows = _rows(head, chosen)
    if not rows:
        raise refuse("file", f"{path.name} is empty")
    if text.count('"') % 2 and (opened := _unclosed_quote(text, chosen)):
        raise refuse("file", f"a quote opens in row {opened:,} and never closes")
    names, first_row = _header(rows, header, wanted)
    if len(names) > MOST_COLUMNS:
        raise refuse("file", f"has {len(names):,} columns; the limit is {MOST_COLUMNS:,}")
    sample = [cells for at, cells in rows if at >= first_row]
    if not sample:
        raise refuse("file", f"{path.name} has a header but no rows")
    return Sheet(text, hashlib.sha256(content).hexdigest()[:16], chosen, names, first_row, sample)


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


def _single_spaced(text: str) -> str:
    return re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]{2,}|\t", " ", text))


def _unclosed_quote(text: str, separator: str) -> int:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, strict=True), 0
    try:
        for _ in reader:
            line = reader.line_num
    except csv.Error:
        return line + 1
    return 0


def _rows(head: str, separator: str) -> Rows:
    try:
        rows = list(csv.reader(io.StringIO(head), delimiter=separator))
    except csv.Error as error:
        raise refuse("file", f"cannot be read as a table: {error}") from None
    stripped = ((at, [cell.strip() for cell in row]) for at, row in enumerate(rows))
    return [(at, cells) for at, cells in stripped if any(cells)]


def _usual_width(rows: Rows) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it. Titles are few, and come first."""
    late = Counter(len(cells) for _, cells in rows[len(rows) // 2 :])
    width = late.most_common(1)[0][0] if rows else 0
    return width, sum(len(cells) == width for _, cells in rows)


def _has_all(cells: list[str], wanted: tuple[str, ...]) -> bool:
    return bool(wanted) and set(map(folded, wanted)) <= set(map(folded, cells))


def _separator(head: str, wanted: tuple[str, ...]) -> str:
    def merit(separator: str) -> tuple[bool, bool, bool, int]:
        rows = _rows(_single_spaced(head) if separator == " " else head, separator)
        width, regular = _usual_width(rows)
        named = any(_has_all(cells, wanted) for _, cells in rows) and width > 1
        return named, width > 1, separator != " ", regular * (width > 1)

    return max(SEPARATORS.values(), key=merit)


def _header(rows: Rows, header: bool | str, wanted: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
    width, _ = _usual_width(rows)
    # A title or a note fills few of the columns.
    full = [(at, cells) for at, cells in rows if 2 * sum(map(bool, cells)) > width] or rows
    by_number = all(name.isdecimal() for name in wanted)
    named = [row for row in rows if _has_all(row[1], wanted) and (header is True or not by_number)]
    found = None if header is False else named[0] if named else _guess_header(full, width)
    if found is None and header is True:
        found = full[0]
    if found is not None:
        return tuple(found[1]) + ("",) * (width - len(found[1])) * _padded(rows, found), found[
            0
        ] + 1
    first_at, first = full[0]
    could_be_names = len(set(first)) == len(first) > 1 and all(map(str.isdecimal, first))
    if header == "auto" and not wanted and (could_be_names or first_at > rows[0][0]):
        raise refuse(
            "header",
            f"cannot tell whether row {first_at + 1} ({', '.join(first[:4])}) holds names or "
            "rewards; set header to true or false, and check the separator",
        )
    return tuple(str(at + 1) for at in range(width)), first_at


def _padded(rows: Rows, header: tuple[int, list[str]]) -> bool:
    """Whether the cells to the right of the header are all empty."""
    return not any(any(cells[len(header[1]) :]) for at, cells in rows if at > header[0])


def _guess_header(rows: Rows, width: int) -> tuple[int, list[str]] | None:
    """The fullest of the top rows that have text where the rows below have numbers."""
    below = [cells for _, cells in rows[len(rows) // 2 :]]
    numeric = [
        at
        for at in range(width)
        if 2 * sum(is_reward(c[at]) for c in below if at < len(c)) > len(below)
    ] or range(width)

    def names_in(cells: list[str]) -> int:
        texts = (cells[at] for at in numeric if at < len(cells))
        return sum(cell.lower() not in MISSING and not is_reward(cell) for cell in texts)

    top = []
    for row in rows[:20]:
        if names_in(row[1]):
            top.append(row)
        elif top or len(row[1]) >= width:
            break
    return max(reversed(top), key=lambda row: (names_in(row[1]), len(row[1])), default=None)
