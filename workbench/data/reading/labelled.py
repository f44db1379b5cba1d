"""Reading a classification data set: a label in each row, and columns to predict it from."""

import functools
from dataclasses import dataclass

import numpy as np

from workbench.base.declare import Answer, ask, refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.context import Context
from workbench.data.reading.context import is_text, read_context
from workbench.data.tables import names
from workbench.data.tables.cache import read_once
from workbench.data.tables.numbers import Form
from workbench.data.tables.table import Labels, Reading, Table, listed

_FEW_LABELS = 20  # up to this many distinct values can be classes, however short the file is
_NEARLY_ALL = 0.9  # of the rows; a column of ids may have a few repeats or skips
_SHORTEST_COUNT = 5  # rows; a shorter column may count up by chance


@dataclass(frozen=True, eq=False)
class Labelled:
    """A classification data set as it was read."""

    label_column: str
    labels: Labels
    context: Context
    notes: tuple[str, ...]  # sentences that say which rows or columns were left out
    checksum: str

    @functools.cached_property
    def counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.labels.codes).tolist())

    @property
    def shares(self) -> tuple[float, ...]:
        return tuple(count / len(self.labels.codes) for count in self.counts)


def read_labelled(reading: Reading, label: str, context: tuple[str, ...] | None) -> Labelled:
    """Read a file with `labelled_table`, or take the result from the cache."""
    return read_once(reading, (label, *(context or ())), labelled_table, label, context)


def labelled_table(table: Table, label: str, context: tuple[str, ...] | None) -> Labelled:
    """Read the column `label` and the columns `context` of an open table.

    Without `context`, every other column is used, except ids, row numbers and free text.
    """
    (at,) = table.find("label", [label])
    labels = table.labels("label", at)
    gaps = [code for code, name in enumerate(labels.names) if name in ("", "NA", "NaN", "?")]
    table.leave_out(np.isin(labels.codes, gaps), "no label", at)
    labels = labels.of(table.kept)
    count, rows = len(labels.names), len(labels.codes)
    if count <= 1:
        raise refuse("label", f"{quoted(table.title(at))} needs at least two different labels")
    if count > max(_FEW_LABELS, rows / 2):
        values = f"has {count:,} different values in {rows:,} rows"
        raise refuse("label", f"{quoted(table.title(at))} {values}, so it holds no classes")
    if context:
        positions = list(dict.fromkeys(table.find("context", context)))
    else:
        positions = _others(table, at)
    if at in positions:
        raise refuse("context", f"names {quoted(table.title(at))}, which is the label column")
    if not positions:
        raise refuse("context", "the file has no column to guess the label from")
    table.roles = dict.fromkeys(positions, "context") | {at: "label"}
    found = read_context(table, positions, np.flatnonzero(table.kept))
    return Labelled(table.reference(at), labels, found, tuple(table.notes), table.checksum)


def _others(table: Table, label: int) -> list[int]:
    """Return the positions of the feature columns: all but the label, ids and free text.

    In a sorted file, an id would give away the label.
    """
    others = [at for at in range(len(table.names)) if at != label]
    table.check_saved(others)
    others = [at for at in others if table.names[at] or any(table.sample(at))]
    numbering = []
    first_counts_up = False
    for at in others:
        is_named = table.names[at] in names.IDENTIFIERS or table.names[at] in names.COUNTERS
        if (is_named and _all_differ(table, at)) or _is_free_text(table, at):
            numbering.append(at)
        elif at == 0 and _counts_up(table, at):
            first_counts_up = True
    others = [at for at in others if at not in numbering]
    if first_counts_up and len(others) > 1:
        raise ask(
            "context",
            f"the column {quoted(table.title(0))} counts up, as row numbers do. Leave it out?",
            Answer("Leave it out", {"context": table.references(others[1:])}),
            Answer("Keep it", {"context": table.references(others)}),
        )
    if numbering:
        titles = listed([quoted(table.title(at)) for at in numbering])
        table.notes.append(f"Columns that only tell the rows apart are left out: {titles}.")
    return others


def _all_differ(table: Table, at: int) -> bool:
    if (table.parse([at])[0][0] % 1 > 0).any():  # a measure, such as t for a temperature
        return False
    hashes = table.hashes(at)[table.kept]
    return len(np.unique(hashes)) > _NEARLY_ALL * len(hashes)


def _is_free_text(table: Table, at: int) -> bool:
    """Tell whether a column is text that seldom repeats, as names and addresses are.

    An agent can learn nothing from it, and an export would pass it on.
    """
    _, (forms,) = table.parse([at])
    if not is_text(np.count_nonzero(forms == Form.TEXT), np.count_nonzero(forms >= Form.WHOLE)):
        return False
    hashes = table.hashes(at)[forms != Form.EMPTY]
    different = len(np.unique(hashes))
    return different > max(2, _NEARLY_ALL * len(hashes)) or different > max(
        _FEW_LABELS, len(hashes) / 2
    )


def _counts_up(table: Table, at: int) -> bool:
    values = table.parse([at])[0][0][table.kept]
    return len(values) >= _SHORTEST_COUNT and bool(np.mean(np.diff(values) == 1) > _NEARLY_ALL)
