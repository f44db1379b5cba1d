"""Whether a row is the sum, the mean or the count of other rows, and not just by chance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from workbench.data.tables.table import Flags, Floats, Whole, is_whole

# A match suggests a summary if ordinary data would match with less than this probability. The limit
# is low, so that users are seldom asked without need.
_RARE = 1e-4
# Rewards are densest in the middle of their range, and can be near a value on either side. So the
# probability of being within d of a statistic is at most about _CROWDING × d / range.
_CROWDING = 6
_FEWEST_FOR_A_RANGE = 3  # two rows say too little about how widely rewards spread
_FEWEST_COUNTED = 10  # a smaller count could well be a rating
_ROUNDED_SUM = 0.01  # relative tolerance; spreadsheets add exact numbers but save rounded ones
_CENT = 0.01
_FLOAT_ERROR = 1e-9
_MOST_DECIMALS = 9  # beyond these, the error of floating point is larger than the rounding
_SCALES = 10.0 ** np.arange(_MOST_DECIMALS + 1)
_HALF = 0.5001  # a little more than a half, for the error of floating point


@dataclass(frozen=True)
class Summands:
    """The counts, sums and extremes of some rows. Each array has one value for each column."""

    count: Whole
    nonzero: Whole
    total: Floats
    low: Floats
    high: Floats
    whole: Flags  # whether the column has only whole numbers

    @classmethod
    def of(cls, values: Floats, rows: Flags | bool = True) -> Summands:
        """Summarise the `rows` (a mask) of `values`, which is indexed by column and row."""
        given = ~np.isnan(values) & rows
        return cls(
            np.count_nonzero(given, axis=1),
            np.count_nonzero(given & (values != 0), axis=1),
            values.sum(axis=1, where=given),
            values.min(axis=1, where=given, initial=np.inf),
            values.max(axis=1, where=given, initial=-np.inf),
            np.array([is_whole(one).all(where=at) for one, at in zip(values, given, strict=True)]),
        )

    def joined(self, other: Summands) -> Summands:
        """Return the counts, sums and extremes of these rows and the `other` rows together."""
        return Summands(
            self.count + other.count,
            self.nonzero + other.nonzero,
            self.total + other.total,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.whole & other.whole,
        )

    def add_up_to(self, row: Floats, fewest_terms: int) -> bool:
        """Tell whether `row` is the sum of these rows, with enough terms to rule out chance."""
        slack = np.where(self.whole, 0, np.abs(row) * _ROUNDED_SUM)
        if (np.abs(self.total - row) > slack).any():
            return False
        return self.terms_of(row) >= fewest_terms or self._add_up_to_the_cent(row)

    def _add_up_to_the_cent(self, row: Floats) -> bool:
        """Tell whether `row` is the exact sum, to the cent, in at least two columns.

        This finds sums of gains and losses, which may be smaller than their terms.
        """
        has_cents = roundings(row) < _CENT
        is_exact = np.abs(self.total - row) < _FLOAT_ERROR
        return bool(np.count_nonzero(has_cents & is_exact & (self.nonzero > 1)) > 1)

    def terms_of(self, sums: Floats) -> int:
        """Count the nonzero numbers in the columns whose sum is larger than each of its terms."""
        is_larger = np.maximum(self.high, -self.low) < np.abs(sums)
        return int(self.nonzero[is_larger].sum())

    def are_counted_by(self, row: Floats) -> bool:
        """Tell whether `row` holds the count of these rows, and is larger than all their values."""
        is_count = ((row == self.count) & (row > self.high)).all()
        return bool(is_count and self.count.max() >= _FEWEST_COUNTED)

    def average_to(self, row: Floats) -> bool:
        """Tell whether `row` matches the mean of these rows too closely for a coincidence."""
        if not self.can_judge(row):
            return False
        slack = roundings(row)
        error = np.abs(self.total / self.count - row)
        if (error > slack).any():
            return False
        # 10.00 is saved as 10 beside 10.02, so the finest rounding holds for the whole row.
        distance = np.maximum(error, slack.min())
        is_extreme = (row <= self.low) | (row >= self.high)  # such as 0, where few visitors buy
        return self.is_rare_match(distance, is_extreme) or bool(self.new_fractions(row).any())

    def can_judge(self, row: Floats) -> bool:
        """Tell whether `row` has no NaN, and there are enough rows to compare it with."""
        return bool(self.count.min() >= _FEWEST_FOR_A_RANGE and np.isfinite(row).all())

    def is_rare_match(self, distance: Floats, least_chance: Floats | Flags) -> bool:
        """Tell whether ordinary data would rarely come within `distance` of a statistic.

        Args:
            distance: how close the row is in each column.
            least_chance: a lower limit on the probability of a match in each column.
        """
        by_range = _CROWDING * distance / np.maximum(self.high - self.low, distance)
        return bool(np.maximum(by_range, least_chance).clip(max=1).prod() < _RARE)

    def new_fractions(self, row: Floats) -> Flags:
        """Tell in which columns `row` has a fraction although these rows have none."""
        return self.whole & ~is_whole(row)


def roundings(row: Floats) -> Floats:
    """Return each value's largest rounding error, such as 0.005 for 1.25 and 0.5 for 3."""
    values = row[:, None]
    is_shown = np.rint(values * _SCALES) / _SCALES == values
    is_shown[:, -1] = True
    return np.asarray(_HALF / _SCALES[is_shown.argmax(axis=1)])
