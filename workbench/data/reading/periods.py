"""Finding the column that says when each row happened. The order of the rows is never used."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.base.declare import Answer, Fault, InputError, refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import Entries
from workbench.data.model.request import NONE, Request
from workbench.data.tables import names
from workbench.data.tables.table import MOST_LABELS, Flags, Labels, Table
from workbench.stats.shares import SPLIT_LEVEL, chance_of_moves
from workbench.stats.tally import MOST_CELLS, Rewards

_MOST_ANSWERS = 4  # more buttons than these would not fit in a row
_NO_PERIOD = Answer("Use no period", {"period": NONE})


@dataclass(frozen=True)
class Periods:
    """A table's column of periods, or the question of which column that is."""

    column: str = ""  # empty if there is none
    labels: Labels | None = None  # for every row of the table; dates are in order of time
    question: Fault | None = None
    # The columns that could hold the periods, if none of them was chosen.
    candidates: Mapping[str, Labels] = field(default_factory=dict)


def find_periods(table: Table, request: Request, taken: set[int]) -> Periods:
    """Read each row's day or week from the requested column, or from one that is not `taken`.

    If the named column cannot be read, a simulation gets no periods, and an A/B analysis an error.
    """
    if request.period == NONE:
        return Periods()
    if request.period is not None:
        try:
            return _read(table, *table.find("period", [request.period]))
        except InputError:
            if request.for_verdict:
                raise
            return Periods()
    found: dict[int, Labels] = {}
    doubt = None
    for at in (at for at in range(len(table.names)) if at not in taken):
        try:
            labels = table.days("period", at)
        except InputError as error:  # it is unclear whether the day or the month comes first
            doubt = Fault(("period",), f"{error.faults[0].reason}.", answers=(_NO_PERIOD,))
            continue
        if labels is None and table.names[at] in names.PERIODS and table.variety(at) <= MOST_LABELS:
            labels = table.labels("period", at)
        if labels is not None:
            found[at] = labels
    whole = [at for at, labels in found.items() if not _gaps(table, labels).any()]
    if len(whole) == 1:
        return _checked(table, whole[0], found[whole[0]])
    if whole:
        columns = table.references(whole[:_MOST_ANSWERS])
        answers = [Answer(column, {"period": column}) for column in columns]
        both = f"both {quoted(columns[0])} and {quoted(columns[1])} tell a time"
        doubt = Fault(("period",), f"{both}. Which is the period?", answers=(*answers, _NO_PERIOD))
    return Periods(question=doubt, candidates={table.reference(at): found[at] for at in found})


def question_of_gaps(table: Table, periods: Periods, entries: Entries) -> Fault | None:
    """Return a question if a date column has gaps and the arms' shares change with the date.

    The result is None if there is no such column.
    """
    sizes = entries.sizes if entries.are_sized else None
    rewards = Rewards(len(entries.arms.names), entries.arms.codes, entries.reward, sizes)
    for column, labels in periods.candidates.items():
        if len(labels.names) * rewards.arms > MOST_CELLS:
            continue
        dated = rewards.counts(labels.codes[entries.index])[1:]
        if dated.any() and chance_of_moves(dated) < SPLIT_LEVEL:
            gaps = table.name_rows(_gaps(table, labels), *table.find("period", [column]))
            reason = f"the split moved with {quoted(column)}, which is missing in {gaps}"
            return Fault(("period",), f"{reason}. Fill that in.", answers=(_NO_PERIOD,))
    return None


def _read(table: Table, at: int) -> Periods:
    return _checked(table, at, table.days("period", at) or table.labels("period", at))


def _gaps(table: Table, labels: Labels) -> Flags:
    return np.asarray((labels.codes == 0) & table.kept & (not labels.names[0]))


def _checked(table: Table, at: int, labels: Labels) -> Periods:
    table.check_saved([at])
    if (gaps := _gaps(table, labels)).any():
        raise refuse("period", f"is missing in {table.name_rows(gaps, at)}")
    return Periods(table.reference(at), labels)
