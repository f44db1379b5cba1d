"""A file opened as a table, whose named columns can be read as numbers or as labels."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.declare import Answer, InputError, ask, nearest, refuse
from workbench.base.declare.errors import quoted
from workbench.base.encodings import is_code_page
from workbench.data.tables import dates, loading
from workbench.data.tables.fields import Fields
from workbench.data.tables.frames import Frame
from workbench.data.tables.grid import Grid
from workbench.data.tables.header import (
    MOST_ROWS,
    SEPARATORS,
    Rows,
    find_header,
    find_separator,
    first_rows,
)
from workbench.data.tables.limits import MOST_COLUMNS, check_size
from workbench.data.tables.names import TIMES, TOTAL_LABEL, folded
from workbench.data.tables.numbers import Form, is_missing, is_reward
from workbench.data.tables.origin import File, Text, as_csv
from workbench.data.tables.survey import Place, cell_name

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Whole = NDArray[np.integer[Any]]

MOST_LABELS = 10_000  # distinct labels in a column, which also limits the number of arms
MOST_NAMED = 10  # rows or names that a message lists
_NAMED_FIELDS = 6  # fields of a row that a message quotes, which are enough to recognise it
_NAMED_CELLS = 3  # all unsaved formulas have the same remedy, so a few examples do
_LONGEST_HINT = 300  # characters; a hint lists column names, which can be whole sentences
_LONGEST_REFERENCE = 200  # characters; a column with a longer name is easier to give by number
_ROWS_TO_FIND_A_DATE = 20  # the first filled field among these tells whether to read all as dates


@dataclass(frozen=True)
class Reading:
    """The settings that turn a file into a table. They are keys of the `data` testbed."""

    origin: File | Frame
    sheet: str | None = None
    encoding: str = "auto"
    separator: str = "auto"
    decimal: str = "auto"
    header: bool | str = "auto"
    skip_rows: tuple[int, ...] | str | None = None
    missing: tuple[str, ...] | None = None
    transpose: bool = False
    hidden_rows: str = "auto"
    guarded: bool = False

    @property
    def skipped(self) -> tuple[int, ...]:
        """The numbers of the rows that the user has asked to leave out."""
        return self.skip_rows if isinstance(self.skip_rows, tuple) else ()


@dataclass(frozen=True)
class Labels:
    """A column of text, in which row i has the label `names[codes[i]]`. A label may be ""."""

    names: tuple[str, ...]
    codes: Whole

    def of(self, rows: Flags | Whole | slice) -> Labels:
        """Return the labels of the selected rows, dropping the names that no longer occur."""
        codes = self.codes[rows]
        present = np.zeros(len(self.names), bool)
        present[codes] = True
        names = tuple(name for name, kept in zip(self.names, present, strict=True) if kept)
        return Labels(names, (np.cumsum(present) - 1).astype(codes.dtype)[codes])


class Table(Fields):
    """A file's fields under their column names, with notes on the rows that are left out.

    Args:
        reading: the file, and how to read it.
        expected: column names that the header should have. They settle any doubt about the header.
    """

    def __init__(self, reading: Reading, expected: tuple[str, ...] = ()) -> None:
        self.reading = reading
        self.notes: list[str] = []  # sentences that say which rows or columns were left out
        self.roles: dict[int, str] = {}  # the setting behind each column that was chosen in a group
        source, self.checksum = reading.origin.read(reading.sheet, reading.encoding)
        if isinstance(source, Frame) and (reading.transpose or 1 in reading.skipped):
            source = Text(as_csv(source.rows()), typed=True, headed=True)  # to get a new header
        about = Text(b"", typed=True) if isinstance(source, Frame) else source
        self.typed = about.typed
        self.encoding = about.encoding
        self.sheets = about.sheet.all_names
        self.sheet = about.sheet.name
        self._unsaved = about.sheet.unsaved
        if self._unsaved and reading.hidden_rows == "skip":
            hidden = set(about.sheet.hidden_rows)
            self._unsaved = [place for place in self._unsaved if place[0] not in hidden]
        self.separator = ","
        self.names: tuple[str, ...]  # "1", "2"… without a header; "" for no name
        if isinstance(source, Frame):
            self.names, self.has_header = source.names, True
            super().__init__(source.grid, 2, reading.missing or ())
        else:
            super().__init__(*self._split(source, expected), reading.missing or ())
        self._check_rows()
        if self.reading.encoding == "auto" and is_code_page(self.encoding):
            self.notes.append(self._encoding_note)

    @property
    def _encoding_note(self) -> str:
        return f"Read as {self.encoding}; if labels look wrong, set encoding."

    @functools.cached_property
    def top(self) -> Rows:
        """The first rows that hold something, including the header.

        A table that is split from text sets this itself.
        """
        return {1: list(self.names)} | self.rows((self._sampled + self.first_row).tolist())

    def _split(self, text: Text, expected: tuple[str, ...]) -> tuple[Grid, int]:
        """Split the text. Return the rows below the header, and the first such row's number."""
        reading, name = self.reading, self.reading.origin.name
        if text.sheet.hidden_rows:
            text = self._settle_hidden_rows(text)
        top = loading.top_of(text, name)
        if not text.typed and reading.separator == "auto":
            self.separator = find_separator(top, expected)
        elif not text.typed:
            self.separator = SEPARATORS.get(reading.separator, reading.separator)
        if reading.guarded:
            text = loading.unguarded(text, name, self.separator)
            top = loading.top_of(text, name)
        if reading.transpose:
            if self._unsaved:  # transposing loses their positions, so they cannot be checked later
                raise _unsaved_formulas(self._unsaved)
            text = loading.transposed(text, name, self.separator, MOST_COLUMNS)
            self.separator = self.separator.replace(" ", "\t")
            top = loading.top_of(text, name)
        self.top = first_rows(top, self.separator, set(reading.skipped))
        if not self.top:
            raise refuse("file", f"{name} is empty")
        check_size(1, max(map(len, self.top.values())))
        blocks = loading.blocks(text, name, self.separator)
        if text.headed:
            begins, self.has_header = min(self.top), True
        else:
            begins, self.has_header = find_header(self.top, reading.header, expected)
        above = begins if self.has_header else begins - 1
        self.names = self._names(begins)
        ignored = {*range(above), *(row - 1 for row in reading.skipped)}
        return Grid.of(blocks, len(self.names), ignored).below(above), above + 1

    def _settle_hidden_rows(self, text: Text) -> Text:
        """Handle a sheet's hidden rows as `hidden_rows` says, or raise a `Question` about them.

        Skipped rows are emptied and not removed, so that the other rows keep their numbers.
        """
        if self.reading.hidden_rows == "keep":
            return text
        hidden, filled = set(text.sheet.hidden_rows), []

        def shown() -> Iterator[list[str]]:
            for row, fields in enumerate(loading.rows_of(text, self.reading.origin.name, ",")):
                if row in hidden and any(fields):
                    filled.append(row + 1)
                yield [] if row in hidden else fields

        content = as_csv(shown())
        if not filled:
            return text
        rows = listed([f"{row:,}" for row in filled[:MOST_NAMED]], len(filled))
        count, them = ("1 row", "it") if len(filled) == 1 else (f"{len(filled):,} rows", "them")
        if self.reading.hidden_rows == "auto":
            raise ask(
                "hidden_rows",
                f"the sheet hides or filters out {count} (row {rows}). Leave {them} out?",
                Answer(f"Leave {them} out", {"hidden_rows": "skip"}),
                Answer(f"Keep {them}", {"hidden_rows": "keep"}),
            )
        self.notes.append(f"The sheet hides {count}, left out here too: row {rows}.")
        return replace(text, content=content)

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
        return names

    def _check_rows(self) -> None:
        rows = self.first_row - 1 + self.size
        for row in self.reading.skipped:
            if row > rows:
                raise refuse("skip_rows", f"names row {row:,}, but the file has {rows:,} rows")
            if row >= self.first_row:
                self.kept[row - self.first_row] = False
        if self._grid.overflows:
            raise self._too_many_fields()
        if not self.kept.any():
            self.check_saved(range(len(self.names)))
            raise refuse("file", f"{self.reading.origin.name} has a header but no rows")
        self._samples: dict[int, list[str]] = {}
        kept = itertools.compress(itertools.count(), self.kept.data)
        self._sampled = np.fromiter(itertools.islice(kept, MOST_ROWS - 1), np.intp)

    def _too_many_fields(self) -> InputError:
        beyond = {self.first_row + index: text for index, text in self._grid.overflows.items()}
        # Google Analytics writes "Grand total" beyond the last column.
        if rows := [row for row, text in beyond.items() if re.fullmatch(TOTAL_LABEL, text)]:
            answer = Answer("Leave it out", {"skip_rows": [*self.reading.skipped, *rows]})
            reason = f"row {rows[0]:,} has {quoted(beyond[rows[0]])} beyond the last column"
            return ask("skip_rows", f"{reason}. Leave it out?", answer)
        return refuse(
            "file",
            f"row {min(beyond):,} has more fields than the {len(self.names):,} of the rows above; "
            "a field that holds the separator, such as a number with a comma, must be in quotes",
        )

    def find(self, key: str, written: Iterable[str]) -> list[int]:
        """Return the positions of columns that are given by name, or else by number.

        An unknown column raises an `InputError` about the setting `key`.
        """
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
            hint = nearest(name, filter(None, self.names))[:_LONGEST_HINT]
            if not self.has_header:
                hint = f"it has no header, so give a number from 1 to {len(names):,}"
            if self._encoding_note in self.notes:
                hint += f"{'' if hint.endswith('?') else '.'} {self._encoding_note}"
            raise refuse(key, f"the file has no column {quoted(given)}; {hint}")

        found = [find(given) for given in written]
        self.check_saved(found)
        return found

    def check_saved(self, positions: Iterable[int]) -> None:
        """Raise `InputError` if these columns have formulas whose values were not saved."""
        used, skipped = set(positions), set(self.reading.skipped)
        unsaved = [
            (row, at)
            for row, at in self._unsaved
            if at in used and row + 1 >= self.first_row and row + 1 not in skipped
        ]
        if unsaved:
            raise _unsaved_formulas(unsaved)

    def references(self, positions: Iterable[int]) -> list[str]:
        """Return how a setting can refer to each column: by its name, or else by its number."""
        times = Counter(map(folded, self.names))

        def reference(at: int) -> str:
            name = " ".join(self.names[at].split())
            usable = (
                name.isprintable() and 0 < len(name) < _LONGEST_REFERENCE and folded(name) != "none"
            )
            return name if usable and times[folded(name)] == 1 else str(at + 1)

        return [reference(at) for at in positions]

    def reference(self, at: int) -> str:
        """Return how a setting can refer to one column: by its name, or else by its number."""
        return self.references([at])[0]

    def title(self, at: int) -> str:
        """Return a column's name for a message, even if it has no heading."""
        return self.names[at] or f"column {at + 1}"

    def sample(self, at: int) -> list[str]:
        """Return a column's fields in the first rows."""
        if at not in self._samples:
            (self._samples[at],) = self._grid.texts([at], self._sampled)
        return self._samples[at]

    def labels(self, key: str, at: int) -> Labels:
        """Read a column as labels, sorted so that "Ad 2" comes before "Ad 10".

        Too many distinct labels raise an `InputError` about the setting `key`.
        """
        spelt, codes = self.spellings(at, MOST_LABELS + 1)
        if len(spelt) - ("" in spelt) > MOST_LABELS:
            raise self._too_many(key)
        names = sorted(spelt, key=_natural)
        places = {name: place for place, name in enumerate(names)}
        return Labels(tuple(names), np.array([places[name] for name in spelt], codes.dtype)[codes])

    def days(self, key: str, at: int) -> Labels | None:
        """Read a column of dates or timestamps as days, or return None if it holds no dates.

        The names are ISO dates in order of time. A row with no date, or that is not kept, has "".
        Numbers count as Unix times only in a column that is named like a time.
        """
        rows = self._sampled[:_ROWS_TO_FIND_A_DATE]
        sample = zip(self._grid.texts([at], rows)[0], rows, strict=True)
        first = next((one for one, row in sample if self.kept[row] and not is_missing(one)), None)
        if first and not dates.is_date(first):
            return self._unix_days(at) if self.names[at] in TIMES else None
        spelt, codes = self.spellings(at, MOST_LABELS + 1, dates.without_times)
        if len(spelt) - ("" in spelt) > MOST_LABELS:
            return None
        if not self.kept.all():  # a row of totals has no date
            codes = np.where(self.kept, codes, np.uint16(len(spelt)))
        written = Labels((*spelt, ""), codes).of(slice(None))
        if (found := dates.day_names(key, written.names)) is None:
            return None
        return Labels(tuple(found[0]), np.array(found[1], codes.dtype)[written.codes])

    def _unix_days(self, at: int) -> Labels | None:
        (times,), (forms,) = self.parse([at])
        if (forms == Form.TEXT).any() or (found := dates.unix_days(times)) is None:
            return None
        return Labels(tuple(found[0]), found[1].astype(np.min_scalar_type(len(found[0]))))

    def _too_many(self, key: str) -> InputError:
        what = "arms" if key == "arm" else "different values"
        return refuse(key, f"gives more than {MOST_LABELS:,} {what}, which is the limit")

    def field(self, index: int, at: int) -> str:
        """Return the text in row `index` of the column at position `at`. Both count from 0."""
        return self.rows([self.first_row + index])[self.first_row + index][at]

    def name_row(self, index: int) -> str:
        """Describe a row for a message by its number and its words, as in: 3 ("Total")."""
        number = self.first_row + index
        fields = [field for field in self.rows([number], _NAMED_FIELDS)[number] if field]
        words = [field for field in fields if not is_reward(field)]
        return f"{number:,} ({quoted(', '.join(words or fields))})"

    def name_rows(self, rows: Flags, shown: Sequence[int] | Whole | int) -> str:
        """Describe rows for a message, as in: row 3 ("NA"), 7 (empty).

        `shown` is the position of the column to quote, or an array of one position for each row.
        """
        indices = np.flatnonzero(rows)
        first = indices[:MOST_NAMED].tolist()
        found = self.rows(self.first_row + index for index in first)
        named = []
        for index, (number, fields) in zip(first, found.items(), strict=True):
            text = fields[shown if isinstance(shown, int) else shown[index]]
            named.append(f"{number:,} ({quoted(text) if text else 'empty'})")
        return f"row {listed(named, len(indices))}"

    def leave_out(self, rows: Flags, lack: str, shown: Whole | int) -> None:
        """Drop the rows in the mask `rows`, and add a note that says why.

        `lack` is the reason, such as "no arm", and `shown` is the column that the note quotes.
        """
        rows = rows & self.kept
        if count := int(rows.sum()):
            subject, verb = ("1 row has", "is") if count == 1 else (f"{count:,} rows have", "are")
            named = self.name_rows(rows, shown)
            self.notes.append(f"{subject} {lack} and {verb} left out: {named}.")
            self.kept &= ~rows

    def note_gaps(self, gaps: Flags, positions: Sequence[int]) -> None:
        """Add a note about rows with missing rewards, and drop the rows that have no reward.

        `gaps` is indexed by the columns at `positions`, and then by row.
        """
        patchy = gaps.any(axis=0) & self.kept
        if count := int(patchy.sum()):
            subject = "1 row has" if count == 1 else f"{count:,} rows have"
            named = self.name_rows(patchy, np.array(positions)[gaps.argmax(axis=0)])
            lack = "no usable reward in some column"
            self.notes.append(f"{subject} {lack}, and those fields are left out: {named}.")
            self.kept &= ~gaps.all(axis=0)


def _unsaved_formulas(places: list[Place]) -> InputError:
    cells = listed([cell_name(place) for place in places[:_NAMED_CELLS]], len(places))
    return refuse(
        "file",
        f"the workbook holds formulas but not their values, in {cells}; open it in Excel or "
        "another spreadsheet program, have it calculate them, and save it",
    )


def is_whole(values: Floats) -> Flags:
    """Tell which values have no fraction. NaN counts as whole."""
    return ~(np.floor(values) < values)


def listed(first: list[str], total: int | None = None) -> str:
    """Join the first few names for a message, and say how many more of the `total` there are."""
    named = first[:MOST_NAMED]
    more = (total or len(first)) - len(named)
    return ", ".join(named) + (f" and {more:,} more" if more else "")


def _natural(label: str) -> tuple[list[int | str], str]:
    """Return a sort key that puts Ad 2 before Ad 10."""
    parts = re.split(r"(\d{1,18})", label.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], label
