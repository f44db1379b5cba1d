"""Finding the column that says when each row happened. The order of the rows is never used."""

from dataclasses import dataclass

from workbench.base.declare import Answer, Fault, InputError, refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.request import NONE, Request
from workbench.data.tables import names
from workbench.data.tables.table import Labels, Table

_MOST_ANSWERS = 4  # more buttons than these and "None" would not fit in a row


@dataclass(frozen=True)
class Periods:
    """A table's column of periods, or the question of which column that is."""

    column: str = ""  # empty if there is none
    labels: Labels | None = None  # for every row of the table; dates are in order of time
    question: Fault | None = None


def find_periods(table: Table, request: Request, taken: set[int]) -> Periods:
    """Read the stated column of time, or else look for one among those that are not `taken`.

    A simulation does without periods that cannot be read.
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
    found = []
    for at in range(len(table.names)):
        if at not in taken and (periods := _try(table, at)):
            found.append(periods)
    if len(found) <= 1:
        return found[0] if found else Periods()
    columns = [periods.column for periods in found[:_MOST_ANSWERS]]
    answers = [Answer(column, {"period": column}) for column in columns]
    reason = f"both {quoted(columns[0])} and {quoted(columns[1])} tell a time. Which is the period?"
    none = Answer("None", {"period": NONE})
    return Periods(question=Fault(("period",), reason, answers=(*answers, none)))


def _try(table: Table, at: int) -> Periods | None:
    try:
        days = table.days("period", at)
        if days is None and table.names[at] not in names.PERIODS:
            return None
        return _without_gaps(table, at, days or table.labels("period", at))
    except InputError:
        return None


def _read(table: Table, at: int) -> Periods:
    return _without_gaps(table, at, table.days("period", at) or table.labels("period", at))


def _without_gaps(table: Table, at: int, labels: Labels) -> Periods:
    if not labels.names[0] and (gaps := (labels.codes == 0) & table.kept).any():
        raise refuse("period", f"is missing in {table.name_rows(gaps, at)}")
    table.check_saved([at])
    return Periods(table.reference(at), labels)
