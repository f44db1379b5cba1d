"""Whether a row is the sum or the mean of other rows, more closely than chance explains."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.datafiles.table import Flags, Floats, Whole, is_whole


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
        telling = np.maximum(self.high, -self.low) < np.abs(row)
        return bool(self.nonzero[telling].sum() >= least_terms)

    def average(self, row: Floats) -> bool:
        """A mean counts only if a usual reward would hardly come as close."""
        if self.count.min() < 3 or not np.isfinite(row).all():
            return False
        slack = np.array([rounding(value) for value in row])
        if (np.abs(self.total / self.count - row) > slack).any():
            return False
        chance = np.prod(np.minimum(1, 6 * slack / np.maximum(self.high - self.low, slack)))
        return bool(chance < 1e-4 or (self.whole & ~is_whole(row)).any())


def rounding(value: float) -> float:
    """Half a unit of the last decimal that a value shows."""
    decimals = next((places for places in range(9) if round(value, places) == value), 9)
    return 0.5001 * 10.0**-decimals
