"""A rule's state as NumPy arrays, for running the rule as plain Python.

That serves debuggers and the by-hand mode, and finds the line of an index that is out of range.
"""

import ctypes
import math
from numbers import Integral
from typing import Any

import numpy as np

from workbench.kernels.lanes import WIDTH, lanes
from workbench.kernels.layout import ARM_FEATURE_COUNT, EXTRAS, Floats, Layout

_EACH_LANE = np.arange(WIDTH)


def doubles_at(address: int, length: int) -> Floats:
    """Return a view of the doubles at an address."""
    return np.asarray((ctypes.c_double * length).from_address(address), np.float64)


def vectors_at(address: int, shape: tuple[int, ...]) -> Floats:
    """Return a view of the vectors at an address, with the lanes as a last axis after `shape`."""
    return doubles_at(address, math.prod(shape) * WIDTH).reshape(*shape, WIDTH)


def _checked(name: str, length: int, index: Any) -> Any:
    """Return the index as an integer, or one for each lane. Raise `IndexError` if out of range."""
    given = np.asarray(index)
    outside = ~((given > -1) & (given < length))
    if outside.any():
        stray = np.ravel(given)[np.argmax(outside)]
        raise IndexError(f"{name} has {length:,} places, from 0, so it has no index {stray:g}")
    if isinstance(index, Integral):
        return index
    return np.broadcast_to(given, WIDTH).astype(np.int64)


class ArrayRow:
    """An arm field or a shaped field of an uncompiled rule.

    The last axis of `values` is the lanes. `taken` holds the indexes that were already given for
    the first axes, as in `s.matrix[arm]`.
    """

    def __init__(self, name: str, values: Floats, taken: tuple[Any, ...] = ()) -> None:
        self.name = name
        self.values = values
        self._taken = taken

    def __len__(self) -> int:
        return int(self.values.shape[len(self._taken)])

    def __repr__(self) -> str:
        return f"{self.name} = {self.values!r}"

    def __getitem__(self, index: Any) -> Any:
        place = _checked(self.name, len(self), index)
        if self.values.ndim == len(self._taken) + 2:
            return lanes(self.values[*self._taken, place, _EACH_LANE])
        if isinstance(place, Integral) and not self._taken:
            return ArrayRow(f"{self.name}[…]", self.values[place])
        return ArrayRow(f"{self.name}[…]", self.values, (*self._taken, place))

    def __setitem__(self, index: Any, value: Any) -> None:
        self.values[*self._taken, _checked(self.name, len(self), index), _EACH_LANE] = value


class ArrayNumbers:
    """A list of constants of an uncompiled rule."""

    def __init__(self, name: str, values: Floats) -> None:
        self.name = name
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"{self.name} = {self.values!r}"

    def __getitem__(self, index: Any) -> Any:
        value = self.values[_checked(self.name, len(self), index)]
        return value if isinstance(index, Integral) else lanes(value)


class ArrayState:
    """The state `s` of an uncompiled rule. Its arguments are those of `memory.state`."""

    def __init__(
        self,
        layout: Layout,
        address: int,
        constants: int,
        arms: int,
        truth: int,
        live: int,
        context: int,
        features: int,
    ) -> None:
        lent: dict[str, tuple[int, tuple[int, ...]]]
        lent = {"truth": (truth, (arms,)), "live": (live, ()), "segment": (context, ())}
        lent["context"] = context + 8 * WIDTH, (features,)
        vars(self).update(arms=arms, _layout=layout, _address=address, _constants=constants)
        vars(self).update(_lent=lent, _extras_address=context + 8 * WIDTH * (1 + features))
        if ARM_FEATURE_COUNT in layout.numbers:
            start = self._extras_address + 8 * WIDTH * EXTRAS.plain_vectors(arms)
            lent["arm_features"] = start, (arms, int(getattr(self, ARM_FEATURE_COUNT)))

    def _extras(self) -> "ArrayState":
        return ArrayState(EXTRAS, self._extras_address, 0, self.arms, 0, 0, 0, 0)

    def __dir__(self) -> list[str]:
        return ["arms", *self._layout.names, *self._lent]

    def __getattr__(self, name: str) -> Any:
        layout = self._layout
        if name in layout.numbers:
            return self._entries(name, 1)[0]
        if name in layout.lists:
            start, length = map(int, self._entries(name, 2))
            return ArrayNumbers(f"s.{name}", doubles_at(self._constants + 8 * start, length))
        values = self._field(name)
        return lanes(values.copy()) if values.ndim == 1 else ArrayRow(f"s.{name}", values)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in (*self._layout.run_fields, "segment"):
            raise AttributeError(f"{name} is not a run field, so it cannot be assigned")
        self._field(name)[:] = value

    def _entries(self, name: str, count: int) -> Floats:
        return doubles_at(self._constants + 8 * self._layout.entry(name), count)

    def _field(self, name: str) -> Floats:
        layout = self._layout
        if name in layout.run_fields + layout.arm_fields:
            start, shape = layout.place(name, self.arms, None)
        elif axes := dict(layout.shaped_fields).get(name):
            start, *shape = map(int, self._entries(name, 1 + axes))
        elif name in self._lent:
            return vectors_at(*self._lent[name])
        else:
            raise AttributeError(f"s has no {name}; it has {', '.join(dir(self))}")
        return vectors_at(self._address + 8 * WIDTH * start, tuple(shape))
