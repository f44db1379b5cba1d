"""Recognising cumulative counts (running totals), and converting them to counts per period."""

import re

import numpy as np

from workbench.base.declare import Answer, Fault, refuse
from workbench.data.model.entries import Entries, hashed
from workbench.data.tables.dates import is_date
from workbench.data.tables.table import Floats, Table, Whole
from workbench.stats.tally import sums

RUNNING = Answer("Running totals", {"cumulative": True})
QUESTION = Fault(
    ("cumulative",),
    "no count ever falls. Does each row include the ones before it?",
    answers=(RUNNING, Answer("Separate counts", {"cumulative": False})),
)
# Running totals about double from one period to two, and separate counts seldom grow by half.
_GROWTH = 1.5
_LONG = 5  # periods; separate counts hardly rise for so long by chance


class Series:
    """Rows of counts as time series, one for each arm and each value of some other columns.

    Args:
        entries: the rows, each with its trials or its weight.
        columns: hashes of the columns that define a series, such as the device.
        times: a number for each row that rises with time. Ties are sorted by trials.
    """

    def __init__(self, entries: Entries, columns: list[Whole], times: Whole) -> None:
        series = hashed([entries.arms.codes, *columns])
        order = np.lexsort((entries.sizes, times, series))
        self._entries = entries.of(order)
        self._sizes = self._entries.sizes
        self._is_first = np.r_[True, np.diff(series[order]) != 0]
        self._is_last = np.roll(self._is_first, -1)

    def _rises(self, counts: Floats) -> Floats:
        return np.where(self._is_first, counts, np.diff(counts, prepend=0.0))

    def _growth(self) -> float:
        """Return the last period's trials divided by the first's, or 0 if any count falls."""
        counts = [self._sizes, *([self._entries.reward] if self._entries.are_counts else [])]
        if any(self._rises(one).min() < 0 for one in counts):
            return 0.0
        return float(self._sizes[self._is_last].sum() / self._sizes[self._is_first].sum())

    def may_be_running(self) -> bool:
        """Tell whether no count ever falls from period to period, and the trials grow much."""
        return self._entries.period is not None and self._growth() >= _GROWTH

    def seem_running(self) -> bool:
        """Tell whether the counts rise for so long that they are very likely cumulative."""
        periods = len(self._sizes) / np.count_nonzero(self._is_first)
        are_rising = bool(self._rises(self._sizes).all())
        return bool(periods >= _LONG and are_rising and self._growth() >= periods / 2)

    def by_period(self, table: Table) -> Entries:
        """Convert running totals to counts per period. For means, keep each series' last row."""
        entries = self._entries
        added = self._rises(self._sizes)
        if (added < 0).any():
            row = table.name_row(int(entries.index[added.argmin()]))
            raise refuse("cumulative", f"cannot be, since the trials fall in row {row}")
        if "mean" in entries.numbers:
            entries, added = Entries(entries.index, entries.arms, entries.numbers), self._is_last
        elif entries.are_counts:
            # If a total falls, as after a refund, earlier totals are lowered so that the last one
            # stays right.
            successes, failures = (
                self._rises(self._never_falling(one))
                for one in (entries.reward, self._sizes - entries.reward)
            )
            added = successes + failures
            entries = entries.with_numbers(reward=successes, trials=added)
        else:
            entries = entries.with_numbers(reward=entries.reward, weight=added)
        entries = entries.of(added > 0)
        return entries.of(np.argsort(entries.index, kind="stable"))

    def _never_falling(self, counts: Floats) -> Floats:
        series = np.split(counts, np.flatnonzero(self._is_first)[1:])
        return np.concatenate([np.minimum.accumulate(one[::-1])[::-1] for one in series])


def times_of_periods(entries: Entries) -> Whole:
    """Return a number for each entry that puts its period in order of time.

    If the periods' names do not show the order, periods with fewer trials come first.
    """
    period = entries.period
    if period is None:
        return np.zeros(len(entries.index), np.intp)
    if is_date(period.names[0]) or len({re.sub(r"\d", "", name) for name in period.names}) == 1:
        return period.codes
    usual = sums(period.codes, entries.sizes) / np.bincount(period.codes)
    return np.asarray(np.argsort(np.argsort(usual))[period.codes])
