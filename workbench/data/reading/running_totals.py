"""Reading counts that may be running totals: finding their series, and asking about them."""

import numpy as np

from workbench.base.declare import refuse
from workbench.data.model.entries import Entries, all_differ, hashed
from workbench.data.model.running_totals import Series, times_of_periods
from workbench.data.proposing.proposal import is_numeric
from workbench.data.tables import names
from workbench.data.tables.table import Table, Whole


class SeriesFinder:
    """Sorts a log's rows into time series, such as one for each arm on each device.

    Args:
        table: the file.
        entries: its rows of counts.
        stated: the positions of the context columns and of the column of units.
        spare: the columns that have no role.
        period: the name of the column of periods, or "".
    """

    def __init__(
        self, table: Table, entries: Entries, stated: list[int], spare: list[int], period: str
    ) -> None:
        self._table, self._entries = table, entries
        is_period = {at: table.reference(at) == period for at in (*stated, *spare)}
        self._columns = [self._hashes(at) for at in stated if not is_period[at]]
        if "weight" in entries.numbers:  # each reward has a count of its own
            self._columns.append(entries.reward.view(np.uint64))
        # A timestamp distinguishes several readings on the same day.
        self._instants = [self._hashes(at) for at in is_period if is_period[at]]
        for at in spare:
            if not is_period[at] and not self._are_told_apart():
                self._consider(at)

    def _hashes(self, at: int) -> Whole:
        return self._table.hashes(at)[self._entries.index]

    def _are_told_apart(self) -> bool:
        return all_differ(self._entries.cells(*self._columns, *self._instants))

    def _consider(self, at: int) -> None:
        """Also split the series by the column at `at`, if it has repeating labels, not times."""
        name = self._table.names[at]
        is_named = name in names.IDENTIFIERS or name in names.CLUSTERS
        if name not in names.TIMES and (is_named or not is_numeric(self._table, at)):
            labels = self._hashes(at)
            if not all_differ(hashed([self._entries.arms.codes, *self._columns, labels])):
                self._columns.append(labels)

    def by_period(self) -> Entries:
        """Return what each period added, for counts that are known to be running totals."""
        entries = self._entries
        if entries.period and not self._are_told_apart():
            reason = "a variant has several rows in one period; name their column as the context"
            raise refuse("cumulative", f"cannot tell which rows build on which, since {reason}")
        return Series(entries, self._columns, times_of_periods(entries)).by_period(self._table)

    def are_in_doubt(self, for_verdict: bool) -> bool:
        """Tell whether the counts may be running totals, so that the user should be asked.

        Without a column of periods, the rows are tried in the file's order and in reverse.
        """
        entries = self._entries
        orders = [times_of_periods(entries)] if entries.period else [entries.index, -entries.index]
        found = [Series(entries, self._columns, times) for times in orders]
        return any(one.seem_running() or (for_verdict and one.may_be_running()) for one in found)
