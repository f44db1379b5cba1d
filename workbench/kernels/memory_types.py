"""Teaches numba to reach a `Layout`'s cells and constants by name."""

import operator
import os
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_constant, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.extending import lower_builtin, models, register_model, type_callable, typeof_impl

from workbench.kernels import layout
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Layout
from workbench.kernels.vector_types import F64, I32, I64, INDICES, MACHINE, REAL, define

CHECK_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
POINTER = F64.as_pointer()
SPAN = ir.LiteralStructType([POINTER, I64])  # start, length
RECORD = ir.LiteralStructType([POINTER, POINTER, I64, POINTER])  # cells, constants, arms, truth


class Span(types.Type):
    """A pointer and a length."""


class LayoutType(types.Dummy):
    def __init__(self, names: Layout) -> None:
        self.names = names
        super().__init__(repr(names))


class StateType(types.Type):
    def __init__(self, names: Layout) -> None:
        self.names = names
        super().__init__(f"State({', '.join(names.run_fields + names.arm_fields + names.numbers)})")

    @property
    def key(self) -> Layout:
        return self.names


ROW, NUMBERS, FLOATS, INTEGERS = (Span(name) for name in ("Row", "Numbers", "Floats", "Integers"))

register_model(Span)(lambda manager, kind: models.PrimitiveModel(manager, kind, SPAN))
register_model(StateType)(lambda manager, kind: models.PrimitiveModel(manager, kind, RECORD))
register_model(LayoutType)(models.OpaqueModel)
typeof_impl.register(Layout)(lambda value, _: LayoutType(value))
lower_constant(LayoutType)(lambda context, *_: context.get_dummy_value())


def _pack(builder: Any, kind: Any, *values: Any) -> Any:
    packed = kind(ir.Undefined)
    for position, value in enumerate(values):
        packed = builder.insert_value(packed, value, position)
    return packed


def _element(builder: Any, span: Any, index: Any, size: int = 1, lane: int = 0) -> Any:
    if CHECK_BOUNDS:
        outside = builder.icmp_unsigned(">=", index, builder.extract_value(span, 1))
        with builder.if_then(outside, likely=False):
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.trap"), [])
    offset = builder.add(builder.mul(index, I64(size)), I64(lane))
    return builder.gep(builder.extract_value(span, 0), [offset], inbounds=True)


def _each_lane(builder: Any, span: Any, index: Any, size: int) -> list[Any]:
    whole = builder.fptosi(index, INDICES)
    picks = (builder.zext(builder.extract_element(whole, I32(n)), I64) for n in range(WIDTH))
    return [_element(builder, span, pick, size, n % size) for n, pick in enumerate(picks)]


def _load_cell(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, MACHINE[REAL].as_pointer()), align=8)


def _store_cell(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, MACHINE[REAL].as_pointer()), align=8)


def _load_constant(builder: Any, pointer: Any) -> Any:
    # Marked invariant, so that what depends on constants alone moves out of the loops.
    value = builder.load(pointer)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _gather(builder: Any, span: Any, index: Any, size: int) -> Any:
    vector = MACHINE[REAL](ir.Undefined)
    for lane, pointer in enumerate(_each_lane(builder, span, index, size)):
        vector = builder.insert_element(vector, builder.load(pointer), I32(lane))
    return vector


def _scatter(builder: Any, row: Any, index: Any, value: Any) -> None:
    for lane, pointer in enumerate(_each_lane(builder, row, index, WIDTH)):
        builder.store(builder.extract_element(value, I32(lane)), pointer)


def _integer(builder: Any, span: Any, index: Any) -> Any:
    return builder.bitcast(_element(builder, span, index), I64.as_pointer())


def _statement(emit: Any) -> Any:
    def run(builder: Any, *args: Any) -> Any:
        emit(builder, *args)
        return cgutils.voidptr_t(None)

    return run


def _span_at(builder: Any, address: Any, length: Any) -> Any:
    return _pack(builder, SPAN, builder.inttoptr(address, POINTER), length)


def _call(builder: Any, kernel: Any, *args: Any) -> Any:
    kind = ir.FunctionType(I64, [I64] * len(args))
    return builder.call(builder.inttoptr(kernel, kind.as_pointer()), args)


def _count_up(builder: Any, address: Any) -> Any:
    return builder.atomic_rmw(
        "add", builder.inttoptr(address, I64.as_pointer()), I64(1), "monotonic"
    )


INT, FLOAT, NONE = types.int64, types.float64, types.none
define(
    operator.getitem,
    (REAL, (ROW, INT), lambda b, row, at: _load_cell(b, _element(b, row, at, WIDTH))),
    (REAL, (ROW, REAL), lambda b, row, at: _gather(b, row, at, WIDTH)),
    (FLOAT, (NUMBERS, INT), lambda b, span, at: _load_constant(b, _element(b, span, at))),
    (REAL, (NUMBERS, REAL), lambda b, span, at: _gather(b, span, at, 1)),
    (FLOAT, (FLOATS, INT), lambda b, span, at: b.load(_element(b, span, at))),
    (INT, (INTEGERS, INT), lambda b, span, at: b.load(_integer(b, span, at))),
)
define(
    operator.setitem,
    (
        NONE,
        (ROW, INT, REAL),
        _statement(lambda b, row, at, x: _store_cell(b, _element(b, row, at, WIDTH), x)),
    ),
    (NONE, (ROW, REAL, REAL), _statement(_scatter)),
    (NONE, (FLOATS, INT, FLOAT), _statement(lambda b, s, at, x: b.store(x, _element(b, s, at)))),
    (NONE, (INTEGERS, INT, INT), _statement(lambda b, s, at, x: b.store(x, _integer(b, s, at)))),
)
define(len, *((INT, (kind,), lambda b, span: b.extract_value(span, 1)) for kind in (ROW, NUMBERS)))
define(layout.floats, (FLOATS, (INT, INT), _span_at))
define(layout.integers, (INTEGERS, (INT, INT), _span_at))
define(layout.count_up, (INT, (INT,), _count_up))
define(layout.call, (INT, (INT, INT, INT), _call))


@type_callable(layout.state)
def _type_state(_: Any) -> Any:
    def typer(kind: Any, address: Any, constants: Any, arms: Any, truth: Any) -> Any:
        return signature(StateType(kind.names), kind, INT, INT, INT, INT)

    return typer


@lower_builtin(layout.state, LayoutType, INT, INT, INT, INT)
def _make_state(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
    cells, constants, truth = (builder.inttoptr(args[at], POINTER) for at in (1, 2, 4))
    return _pack(builder, RECORD, cells, constants, args[3], truth)


@infer_getattr
class _StateAttributes(AttributeTemplate):
    key = StateType

    def generic_resolve(self, kind: StateType, name: str) -> Any:
        names = kind.names
        groups = [
            (("arms",), INT),
            (names.run_fields, REAL),
            ((*names.arm_fields, "buffer", "truth"), ROW),
            (names.numbers, FLOAT),
            (names.lists, NUMBERS),
        ]
        return next((result for group, result in groups if name in group), None)


def _cell(builder: Any, record: Any, index: Any) -> Any:
    offset = builder.mul(index, I64(WIDTH))
    return builder.gep(builder.extract_value(record, 0), [offset], inbounds=True)


@lower_getattr_generic(StateType)
def _get(_: Any, builder: Any, kind: StateType, record: Any, name: str) -> Any:
    names = kind.names
    constants, arms, truth = (builder.extract_value(record, at) for at in (1, 2, 3))

    def constant(index: int) -> Any:
        return _load_constant(builder, builder.gep(constants, [I64(index)], inbounds=True))

    def row(position: int, length: Any) -> Any:
        start = builder.add(I64(len(names.run_fields)), builder.mul(arms, I64(position)))
        return _pack(builder, SPAN, _cell(builder, record, start), length)

    if name in names.run_fields:
        return _load_cell(builder, _cell(builder, record, I64(names.run_fields.index(name))))
    if name in names.arm_fields:
        return row(names.arm_fields.index(name), arms)
    if name in names.numbers:
        return constant(1 + names.numbers.index(name))
    if name in names.lists:
        entry = 1 + len(names.numbers) + 2 * names.lists.index(name)
        start, length = (builder.fptosi(constant(entry + at), I64) for at in (0, 1))
        return _pack(builder, SPAN, builder.gep(constants, [start], inbounds=True), length)
    if name == "buffer":
        return row(len(names.arm_fields), builder.fptosi(constant(0), I64))
    return arms if name == "arms" else _pack(builder, SPAN, truth, arms)


@lower_setattr_generic(StateType)
def _set(context: Any, builder: Any, call_signature: Any, args: Any, name: str) -> None:
    kind, given = call_signature.args
    if name not in kind.names.run_fields:
        raise TypeError(f"{name} is not a run field, so it cannot be assigned")
    pointer = _cell(builder, args[0], I64(kind.names.run_fields.index(name)))
    _store_cell(builder, pointer, context.cast(builder, args[1], given, REAL))
