"""The usable rows of a log, while it is being read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.declare import InputError, nearest, refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.table import Flags, Floats, Labels, Whole

_ODD = np.uint64(0x9E37_79B9_7F4A_7C15)  # 2⁶⁴ over the golden ratio, which mixes bits well
_MOST_OFFERED = 50  # names of arms that a message may list


@dataclass(frozen=True)
class Entries:
    """The usable rows of a log, called entries. Each array has one value for each entry."""

    index: Whole  # the index of each entry's row in the table's arrays
    arms: Labels
    numbers: Mapping[str, Floats]  # the numeric columns by their role, such as "reward" or "trials"
    period: Labels | None = None

    def of(self, rows: Flags | Whole | slice) -> "Entries":
        """Return the entries that `rows` selects."""
        return Entries(
            self.index[rows],
            self.arms.of(rows),
            {key: column[rows] for key, column in self.numbers.items()},
            self.period.of(rows) if self.period else None,
        )

    def with_numbers(self, **numbers: Floats) -> "Entries":
        """Return a copy in which `numbers` replaces all the numeric columns."""
        return replace(self, numbers=numbers)

    @property
    def reward(self) -> Floats:
        """Each entry's reward or mean reward, or its successes if the log counts trials."""
        if "rate" in self.numbers:
            return self.numbers["rate"] * self.numbers["trials"]
        return self.numbers["mean" if "mean" in self.numbers else "reward"]

    @property
    def are_counts(self) -> bool:
        """Whether each entry counts successes out of trials."""
        return "trials" in self.numbers and "mean" not in self.numbers

    @property
    def are_sized(self) -> bool:
        """Whether each entry may stand for many pulls, as it has trials or a weight."""
        return "trials" in self.numbers or "weight" in self.numbers

    @property
    def sizes(self) -> Floats:
        """How many pulls each entry stands for. It exists only if `are_sized` is true."""
        return self.numbers["trials" if "trials" in self.numbers else "weight"]

    def cells(self, *columns: Whole | Flags) -> Whole:
        """Return a hash of each entry's arm, its period and its values in `columns`."""
        return hashed([self.arms.codes, *columns, *([self.period.codes] if self.period else [])])


def hashed(columns: Sequence[Whole | Flags]) -> Whole:
    """Return a 64-bit hash of each row's values in these columns."""
    found = np.zeros(1, np.uint64)
    for column in columns:
        bits = column.astype(np.uint64)
        for _ in range(2):
            found = (found + bits) * _ODD
            found ^= found >> np.uint64(32)
    return found


def all_differ(values: Whole) -> bool:
    """Tell whether no value occurs twice."""
    ordered = np.sort(values)
    return not (ordered[1:] == ordered[:-1]).any()


def unknown_arm(key: str, name: str, arms: Sequence[str]) -> InputError:
    """Return the error for a setting `key` that names an arm which is not in the file."""
    return refuse(key, f"no arm is named {quoted(name)}; {nearest(name, arms[:_MOST_OFFERED])}")


def is_kept(arms: Sequence[str], keep: Sequence[str] | None) -> Flags:
    """Return a mask of the `arms` that are named in `keep`. None keeps all arms."""
    for name in keep or ():
        if name not in arms:
            raise unknown_arm("keep", name, arms)
    chosen = set(arms if keep is None else keep)
    return np.array([name in chosen for name in arms])
