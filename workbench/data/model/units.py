"""The units of a test: the users or stores that were assigned to an arm, and may have many rows.

The rows of one unit are correlated, so counting them as independent overstates the evidence.
"""

import functools
from dataclasses import dataclass

import numpy as np

from workbench.base.declare import Answer, Fault
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import Entries, all_differ
from workbench.data.model.request import NONE
from workbench.data.tables import names
from workbench.data.tables.table import Flags, Floats, Table, Whole
from workbench.stats.tally import sums

_RECURRING = 0.1  # the least share of rows with a repeated unit; fewer are errors in the log
_TIE = 1e-12  # means that differ by less than this share differ only by rounding


@dataclass(frozen=True, eq=False)
class Units:
    """A log's entries, grouped into units (such as users or stores) by one column."""

    entries: Entries
    column: str
    hashes: Whole  # each entry's hashed label; an entry with no label has 0, and is its own unit

    @functools.cached_property
    def codes(self) -> Whole:
        """Each entry's unit, numbered from 0."""
        is_named = self.hashes != 0
        if all_differ(self.hashes[is_named]):
            return np.arange(len(self.hashes))
        codes = np.empty(len(self.hashes), np.intp)
        labels, codes[is_named] = np.unique(self.hashes[is_named], return_inverse=True)
        codes[~is_named] = len(labels) + np.arange(np.count_nonzero(~is_named))
        return codes

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def repeats(self) -> int:
        """How many entries belong to a unit that an earlier entry has."""
        return len(self.codes) - self.count

    @property
    def recur(self) -> bool:
        """Whether at least a tenth of the entries share their unit with another entry."""
        rows = np.bincount(self.codes)
        return bool(rows[rows > 1].sum() >= _RECURRING * len(self.codes))

    @functools.cached_property
    def crossing(self) -> Flags:
        """A mask of the units that have rows for more than one arm."""
        arm = self.entries.arms.codes
        one_arm = np.empty(self.count, arm.dtype)
        one_arm[self.codes] = arm
        return np.bincount(self.codes, arm != one_arm[self.codes]) > 0

    @property
    def mostly_cross(self) -> bool:
        return bool(2 * self.crossing.sum() > self.count)

    def merged(self, precedence: Whole, for_verdict: bool = False) -> Entries:
        """Merge each unit's rows for one arm into one entry, with their total reward.

        The entry keeps the other values of the row with the lowest `precedence`. With rewards of 0
        and 1, a unit converts at most once. With `for_verdict`, a unit gets its success rate
        instead if the units are groups such as stores, or if every unit had a success.
        """
        entries, unit = self.entries, self.codes
        if self.crossing.any():
            unit = unit * len(entries.arms.names) + entries.arms.codes
            unit = np.unique(unit, return_inverse=True)[1]
        lowest = np.full(int(unit.max()) + 1, precedence.max())
        np.minimum.at(lowest, unit, precedence)
        leading = np.flatnonzero(precedence == lowest[unit])
        first = np.empty(len(lowest), np.intp)
        first[unit[leading]] = leading
        first.sort()
        rewards = entries.reward
        if entries.are_sized and not entries.are_counts:
            rewards = rewards * entries.sizes
        rising = np.argsort(rewards)  # the rows' order must not change even the rounding
        totals = {"reward": sums(unit[rising], rewards[rising])[unit[first]]}
        flags = (1, -1) if for_verdict else (1,)  # a verdict is the same for negated rewards
        if entries.are_sized:
            totals["trials"] = sums(unit, entries.sizes)[unit[first]]
        elif any(((rewards == 0) | (rewards == flag)).all() for flag in flags):
            if for_verdict and (self.column in names.CLUSTERS or totals["reward"].all()):
                totals["trials"] = np.bincount(unit)[unit[first]].astype(np.float64)
            else:
                totals["reward"] = np.sign(totals["reward"])
        return entries.of(first).with_numbers(**totals)

    @property
    def are_people(self) -> bool:
        return self.column in names.UNITS

    @property
    def repeated(self) -> str:
        """The part of a message that says how many rows repeat a unit."""
        return f"{self.repeats:,} of {len(self.codes):,} rows repeat a {quoted(self.column)}"

    def question(self) -> Fault:
        """Return the question of whether this column names what was assigned to a variant."""
        each = Answer(f"Each {self.column}", {"unit": self.column})
        other = Answer("Each trial" if self.entries.are_sized else "Each row", {"unit": NONE})
        reason = f"{self.repeated}. What was assigned to a variant?"
        return Fault(("unit",), reason, answers=(each, other))

    def change_the_best(self) -> bool:
        """Tell whether another arm is the best when each unit counts once."""
        merged = self.merged(self.entries.index)
        return _best(self.entries.arms.codes, self.entries.reward) != _best(
            merged.arms.codes, merged.reward
        )


def _best(arm: Whole, rewards: Floats) -> list[int]:
    means = np.bincount(arm, rewards) / np.bincount(arm)
    return [int(best) for best in np.flatnonzero(np.isclose(means, means.max(), _TIE, 0))]


def units_in(table: Table, at: int, entries: Entries, period_column: str) -> Units:
    """Group the entries into units by the column at position `at`.

    If that column is `period_column`, each period is one unit.
    """
    column = table.reference(at)
    if column == period_column and entries.period:
        return Units(entries, column, entries.period.codes.astype(np.intp) + 1)
    return Units(entries, column, table.hashes(at)[entries.index])
