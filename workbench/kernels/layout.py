"""Where named values live in memory, for compiled rules and for NumPy alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.kernels.lanes import Numbers, State

Floats = NDArray[np.float64]
Constants = Mapping[str, float | Sequence[float] | Floats]


@dataclass(frozen=True)
class Layout:
    """The names that a rule reads and writes as attributes of its state.

    Memory is counted in cells, each holding one value for every lane. The run fields come first,
    then each arm field as a row of cells, then `buffer`, a row of any length. Constants sit in an
    array of their own, so changing a parameter compiles nothing.
    """

    run_fields: tuple[str, ...] = ()
    arm_fields: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, run_fields: Sequence[str], arm_fields: Sequence[str], constants: Constants
    ) -> "Layout":
        numbers = tuple(name for name, value in constants.items() if isinstance(value, int | float))
        lists = tuple(name for name in constants if name not in numbers)
        names = ["arms", "buffer", "truth", *run_fields, *arm_fields, *constants]
        if clashes := {name for name in names if names.count(name) > 1}:
            raise TypeError(f"{', '.join(sorted(clashes))}: the name is already in use")
        return cls(tuple(run_fields), tuple(arm_fields), numbers, lists)

    def cells(self, arms: int) -> int:
        return len(self.run_fields) + len(self.arm_fields) * arms

    def pack(self, constants: Constants, buffer: int = 0) -> Floats:
        """The buffer's length, the numbers, each list's start and length, then the lists."""
        lists = [np.asarray(constants[name], np.float64) for name in self.lists]
        head: list[Any] = [buffer, *(constants[name] for name in self.numbers)]
        start = len(head) + 2 * len(lists)
        for values in lists:
            head += [start, len(values)]
            start += len(values)
        return np.concatenate([np.array(head, np.float64), *lists])

    def field(self, name: str, cells: Floats, arms: int) -> Floats:
        """A view of one field, from an array whose last axis runs over this layout's cells."""
        if name in self.run_fields:
            return cells[..., self.run_fields.index(name)]
        start = len(self.run_fields) + self.arm_fields.index(name) * arms
        return cells[..., start : start + arms]


def state(layout: Layout, address: int, constants: int, arms: int, truth: int) -> State:
    """The cells at an address, by name. `truth` is the address of the arms' true means."""
    raise NotImplementedError("exists only in compiled rules")


def floats(address: int, length: int) -> Numbers:
    """The float64 array at an address."""
    raise NotImplementedError("exists only in compiled rules")


def integers(address: int, length: int) -> Numbers:
    """The int64 array at an address."""
    raise NotImplementedError("exists only in compiled rules")


def count_up(address: int) -> int:
    """The int64 at an address, which grows by one. No two threads get the same value."""
    raise NotImplementedError("exists only in compiled rules")


def call(kernel: int, arguments: int, operation: int) -> int:
    """Call another kernel by its address."""
    raise NotImplementedError("exists only in compiled rules")
