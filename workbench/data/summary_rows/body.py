"""The part of a table that is searched for summary rows, such as totals and means."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.data.tables.table import Flags, Floats, Labels, Table, Whole

Reasons = dict[int, str]  # for each row, the end of a sentence such as "Row 7 is a sum"

# A search from one row goes no further than this, so that a long file stays quick.
LONGEST_BLOCK = 2000
# People put a total and a mean above their data, and a few more statistics below it.
HEAD_ROWS, FOOT_ROWS = 2, 6
# A few small rewards often add up to another one by chance. Large counts do so less often.
_FEWEST_TERMS, _FEWEST_TERMS_OF_COUNTS = 5, 4


@dataclass(frozen=True, eq=False)
class Body:
    """The numeric columns of a table, which are searched for summary rows such as totals.

    A row is identified by its index in the table's arrays.
    """

    table: Table
    positions: Sequence[int]  # of the numeric columns in the table
    values: Floats  # indexed by column and row, with NaN for a gap
    arm_column: int | None = None  # the position of a log's column of arms; None if it is no log
    arms: Labels | None = None
    are_counts: bool = False

    @functools.cached_property
    def filled(self) -> Flags:
        """A read-only mask of the rows that are kept and hold a number."""
        filled: Flags = self.table.kept & ~np.isnan(self.values).all(axis=0)
        filled.flags.writeable = False
        return filled

    @functools.cached_property
    def first_column(self) -> int:
        """The position of the table's first column that is not empty."""
        return next((at for at in range(len(self.table.names)) if any(self.table.sample(at))), 0)

    @property
    def fewest_terms(self) -> int:
        """How many numbers must add up to a row before that is unlikely to be a coincidence."""
        return _FEWEST_TERMS_OF_COUNTS if self.are_counts else _FEWEST_TERMS

    def may_be_summary(self, row: int, data: Flags) -> bool:
        """Tell whether a row with no label could be a summary of the rows `data`.

        With one column for each arm, any row could. In a log, the row must name an arm that no
        other row has. A row with no arm is left out later in any case.
        """
        if self.arms is None:
            return True
        names, codes = self.arms.names, self.arms.codes
        is_alone = np.count_nonzero(codes == codes[row]) == 1 and bool(names[codes[row]])
        return is_alone and (self.are_counts or len(names) < data.sum())


def without(rows: Flags, *groups: Whole | Collection[int]) -> Flags:
    """Return a copy of the mask `rows`, set to False at the indices in `groups`."""
    rest = rows.copy()
    for group in groups:
        rest[group if isinstance(group, np.ndarray) else list(group)] = False
    return rest


def last_rows(rows: Flags, count: int) -> list[int]:
    """Return the indices of the last `count` true values in the mask `rows`."""
    end = len(rows) - int(rows[::-1].argmax())
    start = max(end - LONGEST_BLOCK, 0)
    return [start + int(at) for at in np.flatnonzero(rows[start:end])[-count:]]


def end_rows(rows: Flags) -> list[int]:
    """Return the indices of the first few and the last few true values in the mask `rows`."""
    head = np.flatnonzero(rows[:LONGEST_BLOCK])[:HEAD_ROWS]
    return sorted({*head.tolist(), *last_rows(rows, FOOT_ROWS)})
