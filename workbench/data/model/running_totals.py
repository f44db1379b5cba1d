"""Running totals, which build up from period to period as dashboards show them."""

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
    """Counts in order of time, for each arm and each value of some other columns."""

    def __init__(self, entries: Entries, columns: list[Whole]) -> None:
        self._entries = entries
        series = np.unique(hashed([entries.arms.codes, *columns]), return_inverse=True)[1]
        time = _times(entries)
        _, self._examples, cell = np.unique(
            series * (int(time.max()) + 1) + time, return_index=True, return_inverse=True
        )
        counts = (entries.reward, entries.numbers["trials"])
        self._successes, self._trials = (sums(cell, one) for one in counts)
        self._is_first = np.diff(series[self._examples], prepend=-1) != 0

    def _rises(self, counts: Floats) -> Floats:
        return np.where(self._is_first, counts, np.diff(counts, prepend=0.0))

    def _growth(self) -> float:
        """Return the last period's trials over the first's, or 0 if some count falls."""
        if min(self._rises(self._successes).min(), self._rises(self._trials).min()) < 0:
            return 0.0
        last = self._trials[np.roll(self._is_first, -1)].sum()
        return float(last / self._trials[self._is_first].sum())

    def may_be_running(self) -> bool:
        """Tell whether no count ever falls from period to period, and the trials grow much."""
        return self._entries.period is not None and self._growth() >= _GROWTH

    def seem_running(self) -> bool:
        """Tell whether they build up for so long that little else explains it."""
        periods = len(self._trials) / np.count_nonzero(self._is_first)
        are_rising = bool(self._rises(self._trials).all())
        return bool(periods >= _LONG and are_rising and self._growth() >= periods / 2)

    def by_period(self, table: Table) -> Entries:
        """Return what each period added to the running totals."""
        entries = self._entries.of(self._examples)
        trials = self._rises(self._trials)
        if (trials < 0).any():
            row = table.name_row(int(entries.index[trials.argmin()]))
            raise refuse("cumulative", f"cannot be, since the trials fall in row {row}")
        # A refund or a late sale corrects the periods before it, so that the last totals stand.
        successes, failures = (
            self._rises(self._never_falling(one))
            for one in (self._successes, self._trials - self._successes)
        )
        trials = successes + failures
        return entries.with_numbers(reward=successes, trials=trials).of(trials > 0)

    def _never_falling(self, counts: Floats) -> Floats:
        series = np.split(counts, np.flatnonzero(self._is_first)[1:])
        return np.concatenate([np.minimum.accumulate(one[::-1])[::-1] for one in series])


def _times(entries: Entries) -> Whole:
    """Number the entries by time. Where no label shows the order, the growing trials do."""
    period, trials = entries.period, entries.numbers["trials"]
    if period is None:
        return np.unique(trials, return_inverse=True)[1]
    if is_date(period.names[0]) or len({re.sub(r"\d", "", name) for name in period.names}) == 1:
        return period.codes.astype(np.intp)
    usual = np.bincount(period.codes, trials) / np.bincount(period.codes)
    return np.asarray(np.argsort(np.argsort(usual))[period.codes])
