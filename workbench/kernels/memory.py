"""The operations with which a kernel reaches memory, and other kernels, by address.

As in `lanes`, the bodies here run a kernel uncompiled. The `*_types` modules give the same
functions their machine instructions.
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
    """Decorate a ctypes structure whose members are annotations: `int`, `float` or a struct."""
    hints = inspect.get_annotations(kind)
    kind._fields_ = [(name, _C_TYPES.get(hint) or hint) for name, hint in hints.items()]
    return kind


def struct_at(kind: type[S], address: int, index: int) -> S:
    """Return element `index` of the array of structs at an address."""
    return kind.from_address(address + index * ctypes.sizeof(kind))


def address_of(value: ctypes.Structure) -> int:
    """Return the address of a struct."""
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
    """Return the object `s` that a rule gets, with the layout's names as its attributes.

    Args:
        layout: names the fields and the constants.
        address: where the first field is.
        constants: the address of the array from `Layout.pack`.
        arms: how many there are.
        truth: the address of the arms' true means.
        live: the address of the vector that is 0 in lanes without a run.
        context: the address of the segment. The context and the extras follow it.
        features: the length of the context.
        fault: the address of an int64 that a checked layout sets when an index is out of range.
    """
    return cast(State, ArrayState(layout, address, constants, arms, truth, live, context, features))


def row(address: int, length: int) -> Row:
    """Return the `length` vectors at an address."""
    return cast(Row, ArrayRow("a row", vectors_at(address, (length,))))


def floats(address: int, length: int) -> Floats:
    """Return the `length` doubles at an address, as an array."""
    return doubles_at(address, length)


def part_of(vectors: Row, start: int, length: int) -> Row:
    """Return a view of `length` vectors of a row, from `start` on. The range is not checked."""
    return cast(Row, ArrayRow("a row", cast(ArrayRow, vectors).values[start : start + length]))


def doubles_of(vectors: Row) -> Floats:
    """Return a flat view of a row, in which lane j of vector i is at `i * WIDTH + j`."""
    return cast(ArrayRow, vectors).values.reshape(-1)


def vectors_of(s: State, count: int) -> Row:
    """Return a view of the first `count` vectors of a state, whichever fields they hold."""
    return row(cast(ArrayState, s)._address, count)


def has_offers(s: State) -> bool:
    """Tell whether the testbed offers only some arms at a step. The compiler knows the answer."""
    return bool(cast(ArrayState, s)._layout.has_offers)


def has_states(s: State) -> bool:
    """Tell whether a pull decides the next segment. The compiler knows the answer."""
    return bool(cast(ArrayState, s)._layout.has_states)


def extras(s: State) -> State:
    """Return the state that holds the available arms, the next segment and the carry.

    These fields, `layout.EXTRAS`, exist only if `has_offers` or `has_states`.
    """
    return cast(State, cast(ArrayState, s)._extras())


def count_up(address: int) -> int:
    """Add 1 to the int64 at an address and return its old value. Compiled, this is atomic."""
    counter = ctypes.c_int64.from_address(address)
    counter.value += 1
    return counter.value - 1


def call(kernel: int, argument: int, operation: int) -> int:
    """Call another kernel by its address, or by its `stand_in_address`."""
    if kernel < 0:
        return _uncompiled[-kernel - 1](argument, operation)
    return int(PROTOTYPE(kernel)(argument, operation))


def stand_in_address(rule: KernelRule) -> int:
    """Return a fake, negative address, with which `call` runs this rule as plain Python."""
    if rule not in _uncompiled:
        _uncompiled.append(rule)
    return -_uncompiled.index(rule) - 1
