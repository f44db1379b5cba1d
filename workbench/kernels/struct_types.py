"""Teaches numba to reach a struct's members by name, and to call a kernel by its address."""

import ctypes
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
)

from workbench.kernels import memory
from workbench.kernels.numba_internals.new_types import (
    lower_as_placeholder,
    signature,
    type_attributes,
)
from workbench.kernels.vector_types import I64, define

INT = types.int64
_BYTE = ir.IntType(8)
_SCALARS = {ctypes.c_int64: INT, ctypes.c_double: types.float64}


class StructClass(types.Dummy):
    """numba's type for the class of a struct, as `struct_at` takes it."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"class {kind.__module__}.{kind.__name__}")


class StructType(types.Type):
    """numba's type for a pointer to a struct."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"{kind.__module__}.{kind.__name__}")

    def member(self, name: str) -> Any:
        """Return the type of a member, or None if the struct has none of that name."""
        declared = dict(self.kind._fields_).get(name)
        if declared is None:
            return None
        return _SCALARS.get(declared) or StructType(declared)


register_model(StructClass)(models.OpaqueModel)
register_model(StructType)(models.OpaqueModel)
typeof_impl.register(type(ctypes.Structure))(lambda value, _: StructClass(value))
lower_as_placeholder(StructClass)


@type_callable(memory.struct_at)
def _type_struct_at(_: Any) -> Any:
    return lambda kind, address, index: signature(StructType(kind.kind), kind, INT, INT)


@lower_builtin(memory.struct_at, StructClass, INT, INT)
def _struct_at(_: Any, builder: Any, call_signature: Any, args: Any) -> Any:
    offset = builder.mul(args[2], I64(ctypes.sizeof(call_signature.return_type.kind)))
    return builder.gep(builder.inttoptr(args[1], _BYTE.as_pointer()), [offset])


type_callable(memory.address_of)(lambda _: lambda value: INT)
lower_builtin(memory.address_of, StructType)(lambda _c, b, _s, args: b.ptrtoint(args[0], I64))


type_attributes(StructType, StructType.member)


def _member(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    place = builder.gep(pointer, [I64(getattr(struct.kind, name).offset)], inbounds=True)
    if isinstance(struct.member(name), StructType):
        return place
    return builder.bitcast(place, context.get_value_type(struct.member(name)).as_pointer())


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    place = _member(context, builder, struct, pointer, name)
    return place if isinstance(struct.member(name), StructType) else builder.load(place)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, call_signature: Any, args: Any, name: str) -> None:
    struct, given = call_signature.args
    value = context.cast(builder, args[1], given, struct.member(name))
    builder.store(value, _member(context, builder, struct, args[0], name))


def _call(builder: Any, kernel: Any, *args: Any) -> Any:
    kind = ir.FunctionType(I64, [I64] * len(args))
    return builder.call(builder.inttoptr(kernel, kind.as_pointer()), args)


def _count_up(builder: Any, address: Any) -> Any:
    counter = builder.inttoptr(address, I64.as_pointer())
    return builder.atomic_rmw("add", counter, I64(1), "monotonic")


define(memory.count_up, (INT, (INT,), _count_up))
define(memory.call, (INT, (INT, INT, INT), _call))
