"""A file opened as a table: named columns, read as numbers or labels, with a spreadsheet's rows."""

from __future__ import annotations

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from workbench.datafiles import loading
from workbench.datafiles.fields import Fields
from workbench.datafiles.header import SEPARATORS, Rows, find_header, find_separator, first_rows
from workbench.datafiles.names import TOTAL_LABEL, folded
from workbench.datafiles.numbers import is_reward
from workbench.datafiles.origin import File, Frame, working_folder
from workbench.declare import Answer, InputError, ask, nearest, refuse
from workbench.declare.errors import quoted
from workbench.files import interruptible

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Whole = NDArray[np.integer[Any]]
T = TypeVar("T")

MOST_COLUMNS = 10_010
MOST_LABELS = 10_000
_MOST_NAMED = 10


@dataclass(frozen=True)
class Reading:
    """The keys that turn a file into a table. They are those of the `data` testbed."""

    origin: File | Frame
    sheet: str | None = None
    encoding: str = "auto"
    separator: str = "auto"
    decimal: str = "auto"
    header: bool | str = "auto"
    skip_rows: tuple[int, ...] | str | None = None
    missing: tuple[str, ...] | None = None
    transpose: bool = False

    @property
    def skipped(self) -> tuple[int, ...]:
        return self.skip_rows if isinstance(self.skip_rows, tuple) else ()


@dataclass(frozen=True)
class Labels:
    """A column of text. Each row's code is its place among the names; "" is a name too."""

    names: tuple[str, ...]
    codes: Whole

    def of(self, rows: Flags | Whole | slice) -> Labels:
        """These rows alone, with only the names that they have."""
        codes = self.codes[rows]
        present = np.zeros(len(self.names), bool)
        present[codes] = True
        names = tuple(name for name, kept in zip(self.names, present, strict=True) if kept)
        return Labels(names, (np.cumsum(present) - 1).astype(codes.dtype)[codes])


class Table(Fields):
    """Fields under their names, with notes on the rows that are left out."""

    def __init__(self, reading: Reading, wanted: tuple[str, ...], folder: Path) -> None:
        self.reading = reading
        self.notes: list[str] = []  # what was left out
        self.roles: dict[int, str] = {}  # for columns that no key names one by one: their key
        name = reading.origin.name
        text, self.checksum = reading.origin.text(reading.sheet, reading.encoding)
        self.typed = text.typed
        self.encoding = text.encoding
        self.sheets = text.sheets
        self.sheet = text.sheet
        top = loading.top_of(text, name)
        if text.typed:
            self.separator = ","
        elif reading.separator == "auto":
            self.separator = find_separator(top, wanted)
        else:
            self.separator = SEPARATORS.get(reading.separator, reading.separator)
        if reading.transpose:
            text = loading.transposed(text, name, self.separator, MOST_COLUMNS)
            self.separator = self.separator.replace(" ", "\t")
            top = loading.top_of(text, name)
        loading.write_copy(text, name, self.separator, folder / "table.csv")
        self.top: Rows = first_rows(top, self.separator, set(reading.skipped))
        if not self.top:
            raise refuse("file", f"{name} is empty")
        if text.headed:
            begins, self.has_header = min(self.top), True
        else:
            begins, self.has_header = find_header(self.top, reading.header, wanted)
        first_row = begins + 1 if self.has_header else begins
        self.names = self._names(begins)  # "1", "2"… without a header; "" for no name
        super().__init__(folder / "table.csv", len(self.names), first_row, reading.missing or ())

    def _names(self, begins: int) -> tuple[str, ...]:
        if self.has_header:
            names = tuple(self.top[begins])
            widths = {len(fields) - len(names) for row, fields in self.top.items() if row > begins}
            if self.separator == " " and widths == {1}:  # R gives its row names no heading
                names = ("", *names)
            elif self.separator == " " and widths == {-1} and names[0] == "#":  # as NumPy writes
                names = names[1:]
        else:
            width = max(len(fields) for row, fields in self.top.items() if row >= begins)
            names = tuple(str(at + 1) for at in range(width))
        if len(names) > MOST_COLUMNS:
            raise refuse("file", f"has {len(names):,} columns; the limit is {MOST_COLUMNS:,}")
        return names

    def _survey(self) -> None:
        self.load(self.separator)
        rows = self.first_row - 1 + self.size
        for row in self.reading.skipped:
            if row > rows:
                raise refuse("skip_rows", f"names row {row:,}, but the file has {rows:,} rows")
            if row >= self.first_row:
                self.kept[row - self.first_row] = False
        if not self.kept.any():
            raise refuse("file", f"{self.reading.origin.name} has a header but no rows")
        too_long = self.contains(len(self.names), "[^ ]") & self.kept
        if too_long.any():
            self._check_marked_totals(too_long)
            raise refuse(
                "file",
                f"row {self.first_row + too_long.argmax():,} has more fields than the "
                f"{len(self.names):,} of the rows above; a field that holds the separator, such "
                "as a number with a comma, must be in quotes",
            )
        is_usual = self.encoding.lower().startswith(("utf", "windows-1252"))
        if self.reading.encoding == "auto" and not is_usual:
            self.notes.append(f"Read as {self.encoding}; if labels look wrong, set encoding.")

    def _check_marked_totals(self, too_long: Flags) -> None:
        """Google Analytics writes "Grand total" beyond the last column."""
        for label, indices in self.search(len(self.names), TOTAL_LABEL).items():
            if rows := (indices[too_long[indices]][:_MOST_NAMED] + self.first_row).tolist():
                answer = Answer("Leave it out", {"skip_rows": [*self.reading.skipped, *rows]})
                reason = f"row {rows[0]:,} has {quoted(label)} beyond the last column"
                raise ask("skip_rows", f"{reason}. Leave it out?", answer)

    def find(self, key: str, written: Iterable[str]) -> list[int]:
        """The positions of columns given by name, or else by number. `key` is the one at fault."""
        names = [folded(name) for name in self.names]
        times, positions = Counter(names), {name: at for at, name in enumerate(names)}

        def find(given: str) -> int:
            name = folded(given)
            if times[name] > 1:
                reason = f"{times[name]} columns are named {quoted(given)}; give its number"
                raise refuse(key, reason)
            if name in positions:
                return positions[name]
            if name.isdecimal() and 1 <= int(name) <= len(names):
                return int(name) - 1
            hint = nearest(name, filter(None, self.names))[:300]
            if not self.has_header:
                hint = f"it has no header, so give a number from 1 to {len(names):,}"
            raise refuse(key, f"the file has no column {quoted(given)}; {hint}")

        return [find(given) for given in written]

    def references(self, positions: Iterable[int]) -> list[str]:
        """What a key must hold to name each column: its name, or its number where that fails."""
        times = Counter(map(folded, self.names))

        def reference(at: int) -> str:
            name = " ".join(self.names[at].split())
            usable = name.isprintable() and 0 < len(name) < 200 and folded(name) != "none"
            return name if usable and times[folded(name)] == 1 else str(at + 1)

        return [reference(at) for at in positions]

    def reference(self, at: int) -> str:
        return self.references([at])[0]

    def title(self, at: int) -> str:
        return self.names[at] or f"column {at + 1}"

    def sample(self, at: int) -> list[str]:
        """A column's fields in the first rows."""
        rows = (fields for row, fields in self.top.items() if row >= self.first_row)
        return [fields[at] if at < len(fields) else "" for fields in rows]

    def labels(self, key: str, at: int) -> Labels:
        """A column as text, with its names in natural order. `key` is the one at fault."""
        if self.variety(at) > 2 * MOST_LABELS:  # a quick estimate, before any is held in memory
            raise self._too_many(key)
        spelt, codes = self.spellings(at)
        names = sorted(set(spelt), key=_natural)
        if len(set(names) - {""}) > MOST_LABELS:
            raise self._too_many(key)
        places = {name: place for place, name in enumerate(names)}
        return Labels(tuple(names), np.array([places[name] for name in spelt], codes.dtype)[codes])

    def _too_many(self, key: str) -> InputError:
        what = "arms" if key == "arm" else "different values"
        return refuse(key, f"gives more than {MOST_LABELS:,} {what}, which is the limit")

    def field(self, index: int, at: int) -> str:
        return self.rows([self.first_row + index])[self.first_row + index][at]

    def name_row(self, index: int) -> str:
        """For a message: 3 ("Total"), with the row's words, or else its numbers."""
        number = self.first_row + index
        fields = [field for field in self.rows([number], 6)[number] if field]
        words = [field for field in fields if not is_reward(field)]
        return f"{number:,} ({quoted(', '.join(words or fields))})"

    def name_rows(self, rows: Flags, shown: Sequence[int] | Whole | int) -> str:
        """For a message: row 3 ("NA"), 7 (empty). `shown` is a column, or one for each row."""
        indices = np.flatnonzero(rows)
        first = indices[:_MOST_NAMED].tolist()
        found = self.rows(self.first_row + index for index in first)
        named = []
        for index, (number, fields) in zip(first, found.items(), strict=True):
            text = fields[shown if isinstance(shown, int) else shown[index]]
            named.append(f"{number:,} ({quoted(text) if text else 'empty'})")
        return f"row {listed(named, len(indices))}"

    def leave_out(self, rows: Flags, lack: str, shown: Whole | int) -> None:
        """Drop rows, with a note that says what they lack and shows a column of theirs."""
        rows = rows & self.kept
        if count := int(rows.sum()):
            subject, verb = ("1 row has", "is") if count == 1 else (f"{count:,} rows have", "are")
            named = self.name_rows(rows, shown)
            self.notes.append(f"{subject} {lack} and {verb} left out: {named}.")
            self.kept &= ~rows

    def note_gaps(self, gaps: Flags, positions: Sequence[int]) -> None:
        """`gaps` has a row for each of these columns. Only a row with nothing left is dropped."""
        patchy = gaps.any(axis=0) & self.kept
        if count := int(patchy.sum()):
            subject = "1 row has" if count == 1 else f"{count:,} rows have"
            named = self.name_rows(patchy, np.array(positions)[gaps.argmax(axis=0)])
            lack = "no usable reward in some column"
            self.notes.append(f"{subject} {lack}, and those fields are left out: {named}.")
            self.kept &= ~gaps.all(axis=0)


@contextlib.contextmanager
def open_table(reading: Reading, wanted: tuple[str, ...] = ()) -> Iterator[Table]:
    """`wanted` are column names that the header should have; they settle any doubt about it."""
    with (
        interruptible(),
        working_folder() as folder,
        contextlib.closing(Table(reading, wanted, folder)) as table,
    ):
        table._survey()
        yield table


def read_once(
    reading: Reading, wanted: tuple[str, ...], read: Callable[..., T], *arguments: Hashable
) -> T:
    """`read(table, *arguments)`, unless the same bytes were just read in the same way."""
    found = _read(reading, wanted, read, arguments, reading.origin.checksum())
    if isinstance(found, InputError):
        raise type(found)(*found.faults)
    return cast(T, found)


@functools.lru_cache(maxsize=2)
def _read(
    reading: Reading,
    wanted: tuple[str, ...],
    read: Callable[..., object],
    arguments: tuple[Hashable, ...],
    _checksum: str,
) -> object:
    """A refusal is kept too, since the window asks again after every edit."""
    try:
        with open_table(reading, wanted) as table:
            return read(table, *arguments)
    except InputError as error:
        return type(error)(*error.faults)  # without the traceback, which holds the whole table


def is_whole(values: Floats) -> Flags:
    """True for NaN too."""
    return ~(np.floor(values) < values)


def listed(first: list[str], total: int | None = None) -> str:
    """The first few of some names, and how many more there are."""
    named = first[:_MOST_NAMED]
    more = (total or len(first)) - len(named)
    return ", ".join(named) + (f" and {more:,} more" if more else "")


def _natural(label: str) -> tuple[list[int | str], str]:
    """A sort key that puts Ad 2 before Ad 10."""
    parts = re.split(r"(\d{1,18})", label.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], label
