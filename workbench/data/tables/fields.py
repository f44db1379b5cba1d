"""Reading and searching a table's columns, whatever the table came from."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.data.tables.grid import Grid, spelt
from workbench.data.tables.header import Rows
from workbench.data.tables.limits import check_memory
from workbench.data.tables.numbers import MISSING, Form, read_numbers
from workbench.data.tables.spans import DIGITS_ALIKE, WORD, Hashes, Indices, Spans, grouped

_AT_ONCE = 2**14  # fields handled at once; this many fit in the processor's cache
_LOWER_CASE = bytes(range(256)).lower()
_DIGITS = string.digits.encode()
_IN_NO_CODE = bytes(range(256)).translate(None, _DIGITS + string.ascii_letters.encode() + b"-+/=")
_MISSING_WORDS = np.sort(Spans.of(MISSING).word())
_BYTES_FOR_A_NUMBER = 9  # eight for the value, and one for its `Form`


class Fields:
    """The fields below a table's header, with their outer spaces removed.

    A column is known by its position `at`, counted from 0. Index i of an array is the row that a
    spreadsheet numbers `first_row` + i. Every array covers all rows from there on, and `kept` tells
    which of them are still in use.
    """

    def __init__(self, grid: Grid, first_row: int, missing: Sequence[str]) -> None:
        self.first_row = first_row
        self.size = len(grid.starts)
        self.kept = grid.filled()
        self._grid = grid
        self._missing = frozenset(word.strip().lower() for word in missing)

    def parse(self, positions: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """Read columns as numbers. Return the values and their `Form`s, by column and row.

        The decimal mark is not settled yet. `decimals.numbers` does both steps.
        """
        needed = _BYTES_FOR_A_NUMBER * len(positions) * self.size
        check_memory("file", needed, "the number of columns or of rows")
        values = np.empty((len(positions), self.size))
        forms = np.empty(values.shape, np.uint8)
        written = []
        for column, at in enumerate(positions):
            if at in self._grid.stored:
                values[column], forms[column] = self._stored_numbers(at)
            else:
                written.append(column)
        together = max(_AT_ONCE // max(self.size, 1), 1)
        for start in range(0, len(written), together):
            columns = written[start : start + together]
            for rows in self._slices():
                spans = self._grid.spans([positions[column] for column in columns], rows)
                found_values, found_forms = read_numbers(spans, self._missing)
                values[columns, rows] = found_values.reshape(len(columns), -1)
                forms[columns, rows] = found_forms.reshape(len(columns), -1)
        if not self.kept.all():
            forms[:, ~self.kept] = Form.EMPTY
            values[:, ~self.kept] = np.nan
        return values, forms

    def _stored_numbers(self, at: int) -> tuple[NDArray[Any], NDArray[Any]]:
        numbers = self._grid.stored[at]
        usable = np.isfinite(numbers)
        if self._missing:
            usable &= ~self._where(at, self._missing.__contains__, digits_alike=False)
        form = Form.POINT if numbers.dtype.kind == "f" else Form.WHOLE
        return np.where(usable, numbers, np.nan), usable * np.uint8(form)

    def variety(self, at: int) -> int:
        """Count the different fields of a column. All that mean "missing" count as one."""
        ordered = np.sort(self.hashes(at))
        return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1

    def hashes(self, at: int) -> Hashes:
        """Return a hash of each field in the column at `at`. A missing value gets 0.

        Unlike `spellings`, this suits a column with any number of different fields.
        """
        if at in self._grid.stored:
            numbers = self._grid.stored[at]
            # Only one rare kind of NaN has these bits, so no number gets the hash 0.
            bits = numbers.view(np.uint64) ^ np.uint64(0x7FF8_5A5A_5A5A_5A5A)
            return np.where(np.isfinite(numbers), bits, np.uint64(0))
        hashes = np.empty(self.size, np.uint64)
        for rows in self._slices():
            spans = self._grid.spans([at], rows)
            lowered = spans.word(0, _LOWER_CASE)
            nearest = _MISSING_WORDS.take(_MISSING_WORDS.searchsorted(lowered), mode="clip")
            hashes[rows] = spans.hashes() * ((nearest != lowered) | (spans.lengths > WORD))
        return hashes

    def contains(self, at: int, pattern: str) -> NDArray[np.bool_]:
        """Tell which rows of a column hold a match of a pattern."""
        if pattern == "[0-9]" and at not in self._grid.stored:  # a quick way for columns of ids
            parts = [self._grid.spans([at], rows).holds(_DIGITS) for rows in self._slices()]
            return np.concatenate(parts)
        return self._where(at, re.compile(pattern).search, _treats_digits_alike(pattern))

    def search(self, at: int, pattern: str) -> dict[str, NDArray[np.integer[Any]]]:
        """Map each field of a column that fully matches `pattern` to the indices of its rows.

        Numbers, and codes such as u7f3 or 2026-03-04, are skipped, so a column of ids is quick.
        """
        if at in self._grid.stored:
            return {}
        matches = np.zeros(self.size, bool)
        for rows in self._slices():
            spans = self._grid.spans([at], rows)
            is_words = ~spans.holds(_DIGITS) | spans.holds(_IN_NO_CODE)
            alike = DIGITS_ALIKE if _treats_digits_alike(pattern) else None
            texts, among = spans[is_words].distinct(alike)
            matches[rows][is_words] = _passing(re.compile(pattern).fullmatch, texts)[among]
        groups: dict[str, list[int]] = {}
        if len(indices := np.flatnonzero(matches)):
            (texts,) = self._grid.texts([at], indices)
            for text, index in zip(texts, indices.tolist(), strict=True):
                groups.setdefault(text, []).append(index)
        return {text: np.array(indices) for text, indices in groups.items()}

    def rows(self, numbers: Iterable[int], width: int | None = None) -> Rows:
        """Return the first `width` fields of some rows, by the rows' spreadsheet numbers."""
        last = self.first_row + self.size - 1
        chosen = sorted({int(number) for number in numbers if self.first_row <= number <= last})
        if not chosen:
            return {}
        positions = range(self._grid.ends.shape[1])[:width]
        columns = self._grid.texts(positions, np.array(chosen) - self.first_row)
        return dict(zip(chosen, map(list, zip(*columns, strict=True)), strict=True))

    def spellings(
        self, at: int, most: int | None = None, shorten: Callable[[Spans], Spans] | None = None
    ) -> tuple[list[str], NDArray[Any]]:
        """Return a column's distinct fields, and each row's index in that list.

        Once more than `most` are found, it returns those found so far, with no indices. `shorten`
        can cut off the part of each field that is to be ignored, such as the time of day.
        """
        known: dict[str, int] = {}
        places = np.empty(self.size, np.min_scalar_type(most or self.size))
        for rows in self._slices():
            if shorten and at not in self._grid.stored:
                texts, among = shorten(self._grid.spans([at], rows)).distinct()
            else:
                texts, among = self._distinct(at, rows, digits_alike=False)
            normal = (unicodedata.normalize("NFC", text) for text in texts)
            codes = [known.setdefault(text, len(known)) for text in normal]
            if most is not None and len(known) > most:
                return list(known), places[:0]
            places[rows] = np.array(codes, places.dtype)[among]
        return list(known), places.astype(np.min_scalar_type(len(known)))

    def _where(
        self, at: int, test: Callable[[str], object], digits_alike: bool
    ) -> NDArray[np.bool_]:
        passes = np.empty(self.size, bool)
        for rows in self._slices():
            texts, among = self._distinct(at, rows, digits_alike)
            passes[rows] = _passing(test, texts)[among]
        return passes

    def _distinct(self, at: int, rows: slice, digits_alike: bool) -> tuple[list[str], Indices]:
        """Return the distinct fields in these rows, and each row's index in that list.

        With `digits_alike`, fields that differ only in their digits count as one.
        """
        if at not in self._grid.stored:
            return self._grid.spans([at], rows).distinct(DIGITS_ALIKE if digits_alike else None)
        numbers = self._grid.stored[at][rows]
        if digits_alike:  # a stored number has no spelling of its own, so only its kind matters
            keys = np.isnan(numbers) + 2 * np.isinf(numbers) + 4 * (numbers < 0)
        else:
            keys = numbers.view(np.uint64)
        examples, among = grouped(keys)
        return spelt(numbers[examples]), among

    def _slices(self) -> Iterator[slice]:
        return (slice(start, start + _AT_ONCE) for start in range(0, self.size, _AT_ONCE))


def _passing(test: Callable[[str], object], texts: list[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(bool, map(test, texts)), bool, len(texts))


def _treats_digits_alike(pattern: str) -> bool:
    return re.search("[0-9]", pattern.replace("0-9", "")) is None
