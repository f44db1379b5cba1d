"""Looking for a column that may name the units of a test, such as its users or its stores."""

from collections.abc import Iterator

import numpy as np

from workbench.base.declare import Answer, Fault
from workbench.data.model.entries import Entries, all_differ, hashed
from workbench.data.model.request import NONE, ROW
from workbench.data.model.running_totals import RUNNING
from workbench.data.model.units import Units, units_in
from workbench.data.proposing.proposal import is_numeric
from workbench.data.tables import names
from workbench.data.tables.table import Table

_FEWEST_TO_AN_ARM = 5  # the fewest units per arm; a column with fewer more likely describes the arm
_SAMPLE = 2000  # rows, which are enough to rule out most columns quickly


def named_units(table: Table, spare: list[int], entries: Entries) -> Iterator[Units]:
    """Yield the entries grouped by each `spare` column that is named like users or stores.

    A column of groups such as stores is skipped if most of them had several arms.
    """
    for at in spare:
        if table.names[at] in names.UNITS or table.names[at] in names.CLUSTERS:
            units = units_in(table, at, entries, "")
            if units.hashes.any() and (units.are_people or not units.mostly_cross):
                yield units


def nested_units(table: Table, spare: list[int], entries: Entries, period: str) -> Units | None:
    """Look for a column of units by its values, whatever its name. Return None if none fits.

    Its labels must repeat, each label must belong to one arm, and there must be several per arm.
    """
    sample = slice(None, None, len(entries.index) // _SAMPLE + 1)
    sampled = entries.of(sample)
    fewest = _FEWEST_TO_AN_ARM * len(entries.arms.names)
    for at in spare if len(entries.index) > fewest else ():
        units = units_in(table, at, entries, period)
        if Units(sampled, "", units.hashes[sample]).crossing.any():
            continue
        labels = len(np.unique(units.codes[units.hashes != 0])) if units.recur else 0
        if labels >= fewest and not units.crossing.any():
            return units
    return None


def question_of_counts(table: Table, others: list[int], entries: Entries) -> Fault | None:
    """Return a question if an arm has several rows of counts for no visible reason, or None.

    A column such as a date or a device that distinguishes the rows is such a reason.
    """
    cells = entries.cells()
    for at in others:
        if all_differ(cells):
            break
        if not is_numeric(table, at) or names.is_counter(table.names[at]):
            units = units_in(table, at, entries, "")
            cells = hashed([cells, units.hashes]) if units.mostly_cross else cells
    if all_differ(cells):
        return None
    answers = [
        Answer("One user, or one store", {"unit": ROW}),
        Answer("Many different visitors", {"unit": NONE}),
    ]
    if entries.period is None:
        answers.append(RUNNING)
    reason = "a variant has several rows of counts, and no column tells them apart. What is a row?"
    return Fault(("unit",), reason, answers=tuple(answers))
