"""The primitives that reach memory by its address.

As in `lanes`, the bodies here run a kernel uncompiled, and the `*_types` modules compile them.
"""

import ctypes
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from workbench.kernels.lanes import Row, State
from workbench.kernels.layout import Floats, Layout
from workbench.kernels.uncompiled import ArrayRow, ArrayState, doubles_at, vectors_at

S = TypeVar("S", bound=ctypes.Structure)

# A kernel takes the address of a struct and an operation, and returns a status.
KernelRule = Callable[[int, int], int]
PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)

_C_TYPES: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double}
_uncompiled: list[KernelRule] = []


def struct(kind: type[S]) -> type[S]:
    """Lay out a class's annotations: each is an `int`, a `float` or another struct."""
    hints = inspect.get_annotations(kind)
    kind._fields_ = [(name, _C_TYPES.get(hint) or hint) for name, hint in hints.items()]
    return kind


def struct_at(kind: type[S], address: int, index: int) -> S:
    """One of an array of structs."""
    return kind.from_address(address + index * ctypes.sizeof(kind))


def address_of(value: ctypes.Structure) -> int:
    return ctypes.addressof(value)


def state(
    layout: Layout,
    address: int,
    constants: int,
    arms: int,
    truth: int,
    live: int,
    context: int,
    features: int,
    fault: int,
) -> State:
    """The vectors at an address, by name.

    `truth` and `live` are the addresses of those fields; `context` is that of the segment, which
    the features follow. A checked layout sets the int64 at `fault` when an index is out of range.
    """
    return cast(State, ArrayState(layout, address, constants, arms, truth, live, context, features))


def row(address: int, length: int) -> Row:
    """So many vectors at an address."""
    return cast(Row, ArrayRow("a row", vectors_at(address, (length,))))


def floats(address: int, length: int) -> Floats:
    """The float64 array at an address."""
    return doubles_at(address, length)


def part_of(vectors: Row, start: int, length: int) -> Row:
    """The same memory, from an index on. That it lies within the row is not checked."""
    return cast(Row, ArrayRow("a row", cast(ArrayRow, vectors).values[start : start + length]))


def doubles_of(vectors: Row) -> Floats:
    """The same memory, a number at a time: lane j of vector i is at `i * WIDTH + j`."""
    return cast(ArrayRow, vectors).values.reshape(-1)


def vectors_of(s: State, count: int) -> Row:
    """The first so many vectors of a state, whichever fields they belong to."""
    return row(cast(ArrayState, s)._address, count)


def has_offers(s: State) -> bool:
    """Tell whether the testbed offers only some arms at a step. The compiler knows the answer."""
    return cast(ArrayState, s)._layout.has_offers


def has_states(s: State) -> bool:
    """Tell whether a pull decides the next segment. The compiler knows the answer."""
    return cast(ArrayState, s)._layout.has_states


def extras(s: State) -> State:
    """Return the fields of `layout.EXTRAS`. They exist only if `has_offers` or `has_states`."""
    return cast(State, cast(ArrayState, s)._extras())


def count_up(address: int) -> int:
    """The int64 at an address, which grows by one. No two threads get the same value."""
    counter = ctypes.c_int64.from_address(address)
    counter.value += 1
    return counter.value - 1


def call(kernel: int, argument: int, operation: int) -> int:
    """Call another kernel by its address."""
    if kernel < 0:
        return _uncompiled[-kernel - 1](argument, operation)
    return int(PROTOTYPE(kernel)(argument, operation))


def stand_in_address(rule: KernelRule) -> int:
    """What an uncompiled `call` takes for a kernel that is to run uncompiled too."""
    if rule not in _uncompiled:
        _uncompiled.append(rule)
    return -_uncompiled.index(rule) - 1
