"""Whether a row is the sum or the mean of other rows, more closely than chance explains."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.data.tables.table import Flags, Floats, Whole, is_whole

LONGEST_BLOCK = 2000  # of rows above a subtotal that has no label


@dataclass(frozen=True)
class Terms:
    """Some rows in brief. Each array has an entry for each column."""

    count: Whole
    nonzero: Whole
    total: Floats
    low: Floats
    high: Floats
    whole: Flags

    @classmethod
    def of(cls, values: Floats, rows: Flags | bool = True) -> Terms:
        """`values` has a row for each column of the file, with NaN for a gap."""
        given = ~np.isnan(values) & rows
        return cls(
            np.count_nonzero(given, axis=1),
            np.count_nonzero(given & (values != 0), axis=1),
            values.sum(axis=1, where=given),
            values.min(axis=1, where=given, initial=np.inf),
            values.max(axis=1, where=given, initial=-np.inf),
            np.array([is_whole(one).all(where=at) for one, at in zip(values, given, strict=True)]),
        )

    def joined(self, other: Terms) -> Terms:
        return Terms(
            self.count + other.count,
            self.nonzero + other.nonzero,
            self.total + other.total,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.whole & other.whole,
        )

    def add_up_to(self, row: Floats, least_terms: int = 5) -> bool:
        """A sum counts only if it has enough terms, and is larger than each of them."""
        # Spreadsheets add the exact numbers and save the rounded ones.
        slack = np.where(self.whole, 0, np.abs(row) / 100)
        if (np.abs(self.total - row) > slack).any():
            return False
        return self.terms_of(row) >= least_terms or self._add_up_exactly(row)

    def _add_up_exactly(self, row: Floats) -> bool:
        """Gains and losses make a small sum. It counts if it fits to the cent in two columns."""
        has_cents = np.array([rounding(value) < 0.01 for value in row])
        is_exact = np.abs(self.total - row) < 1e-9
        return bool(np.count_nonzero(has_cents & is_exact & (self.nonzero > 1)) >= 2)

    def terms_of(self, sums: Floats) -> int:
        """How many numbers make up those of the `sums` that are larger than each of them."""
        telling = np.maximum(self.high, -self.low) < np.abs(sums)
        return int(self.nonzero[telling].sum())

    def average(self, row: Floats) -> bool:
        """A mean counts only if a usual reward would hardly come as close."""
        if self.count.min() < 3 or not np.isfinite(row).all():
            return False
        slack = np.array([rounding(value) for value in row])
        error = np.abs(self.total / self.count - row)
        if (error > slack).any():
            return False
        closeness = np.maximum(error, slack.min())  # 10.00 is saved as 10, beside 10.02
        chances = 6 * closeness / np.maximum(self.high - self.low, closeness)
        chances[(row <= self.low) | (row >= self.high)] = 1  # as 0, where few visitors buy
        return bool(np.minimum(chances, 1).prod() < 1e-4 or (self.whole & ~is_whole(row)).any())

    def give(self, row: Floats, least_terms: int) -> bool:
        """Whether the row is their sum, their mean or their count."""
        is_count = ((row == self.count) & (row > self.high)).all() and self.count.max() >= 10
        return bool(is_count) or self.add_up_to(row, least_terms) or self.average(row)


def find_subtotals(values: Floats, rows: Whole, least_terms: int) -> list[int]:
    """Those of `rows` that add up every column since the last such row."""
    found = _evenly_spaced(values, rows, least_terms)
    if found:  # among few rewards, a sum by chance is common, so trust only the spacing
        rest = rows[rows > found[-1]]
        block = np.nan_to_num(values[:, rest])
        if len(rest) > 2 and Terms.of(block[:, :-1]).add_up_to(block[:, -1], 2):
            found.append(int(rest[-1]))
        return found
    while True:
        block = np.nan_to_num(values[:, rows[:LONGEST_BLOCK]])
        end = _first_subtotal(block, least_terms)
        if end is None:
            return found
        found.append(int(rows[end]))
        rows = rows[end + 1 :]
        least_terms = 2  # after one subtotal, chance is a poor explanation of the next


def _first_subtotal(block: Floats, least_terms: int) -> int | None:
    for end in _sums_so_far(block):
        row = block[:, end]
        if row.any() and Terms.of(block[:, :end]).add_up_to(row, least_terms):
            return end
    return None


def _sums_so_far(block: Floats) -> list[int]:
    alike = np.isclose(np.cumsum(block, axis=1) - block, block, rtol=1e-3).all(axis=0)
    return [int(end) for end in np.flatnonzero(alike)]


def _evenly_spaced(values: Floats, rows: Whole, least_terms: int) -> list[int]:
    """Subtotals after every so many rows, as weeks have."""

    def holds(some: Whole, size: int) -> bool:
        whole = some[: len(some) // size * size]
        blocks = np.nan_to_num(values[:, whole]).reshape(-1, size)
        return len(whole) > size and Terms.of(blocks[:, :-1]).add_up_to(blocks[:, -1], least_terms)

    head = rows[:LONGEST_BLOCK]
    for end in _sums_so_far(np.nan_to_num(values[:, head]))[:40]:
        if end > 1 and holds(head, end + 1) and holds(rows, end + 1):
            return [int(row) for row in rows[end :: end + 1]]
    return []


def last_rows(rows: Flags, count: int) -> list[int]:
    """The indices of the last few of these rows, found without listing them all."""
    end = len(rows) - int(rows[::-1].argmax())
    start = max(end - LONGEST_BLOCK, 0)
    return [start + int(at) for at in np.flatnonzero(rows[start:end])[-count:]]


def rounding(value: float) -> float:
    """Half a unit of the last decimal that a value shows."""
    decimals = next((places for places in range(9) if round(value, places) == value), 9)
    return 0.5001 * 10.0**-decimals
