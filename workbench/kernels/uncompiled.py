"""A rule's state on NumPy arrays, for a debugger, for tests, and to find the line of a slip."""

import ctypes
import math
from numbers import Integral
from typing import Any

import numpy as np

from workbench.kernels.lanes import WIDTH, lanes
from workbench.kernels.layout import Floats, Layout

_EACH_LANE = np.arange(WIDTH)


def doubles_at(address: int, length: int) -> Floats:
    return np.asarray((ctypes.c_double * length).from_address(address), np.float64)


def vectors_at(address: int, shape: tuple[int, ...]) -> Floats:
    return doubles_at(address, math.prod(shape) * WIDTH).reshape(*shape, WIDTH)


class _Indexed:
    def __init__(self, name: str, values: Floats) -> None:
        self.name = name
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"{self.name} = {self.values!r}"

    def _checked(self, index: Any) -> Any:
        given = np.asarray(index)
        outside = ~((given > -1) & (given < len(self)))
        if outside.any():
            stray = np.ravel(given)[np.argmax(outside)]
            raise IndexError(
                f"{self.name} has {len(self):,} places, from 0, so it has no index {stray:g}"
            )
        if isinstance(index, Integral):
            return index
        return np.broadcast_to(given, WIDTH).astype(np.int64)


class ArrayRow(_Indexed):
    """An arm field or a shaped one. The last axis of `values` is the lanes."""

    def __getitem__(self, index: Any) -> Any:
        place = self._checked(index)
        if self.values.ndim > 2:
            return ArrayRow(f"{self.name}[…]", self.values[place])
        return lanes(self.values[place, _EACH_LANE])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.values[self._checked(index), _EACH_LANE] = value


class ArrayNumbers(_Indexed):
    def __getitem__(self, index: Any) -> Any:
        value = self.values[self._checked(index)]
        return value if isinstance(index, Integral) else lanes(value)


class ArrayState:
    """The arguments are those of `memory.state`."""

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
        lent = {"truth": (truth, (arms,)), "live": (live, ()), "segment": (context, ())}
        lent["context"] = context + 8 * WIDTH, (features,)
        vars(self).update(arms=arms, _layout=layout, _address=address, _constants=constants)
        vars(self).update(_lent=lent)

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
