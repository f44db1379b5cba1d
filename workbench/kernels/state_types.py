"""Teaches numba to reach a `Layout`'s fields and constants by name."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_constant, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.extending import lower_builtin, models, register_model, type_callable, typeof_impl

from workbench.kernels import memory
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Layout
from workbench.kernels.row_types import (
    FLOAT,
    INT,
    POINTER,
    SPAN,
    Span,
    load_constant,
    load_vector,
    packed,
    store_vector,
)
from workbench.kernels.vector_types import I64, REAL, define

# The arguments of `memory.state` after the layout.
_MEMBERS = {
    "address": POINTER,
    "constants": POINTER,
    "arms": I64,
    "truth": POINTER,
    "live": POINTER,
    "context": POINTER,
    "features": I64,
    "fault": I64.as_pointer(),
}
_RECORD = ir.LiteralStructType(list(_MEMBERS.values()))


class LayoutType(types.Dummy):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(repr(layout))


class StateType(types.Type):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"State({', '.join(layout.names)})")

    @property
    def key(self) -> Layout:
        return self.layout


register_model(StateType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _RECORD))
register_model(LayoutType)(models.OpaqueModel)
typeof_impl.register(Layout)(lambda value, _: LayoutType(value))
lower_constant(LayoutType)(lambda context, *_: context.get_dummy_value())


@type_callable(memory.state)
def _type_state(_: Any) -> Any:
    def typer(  # type: ignore[no-untyped-def]  # numba reads the names, and wants no annotations
        kind, address, constants, arms, truth, live, context, features, fault
    ):
        return signature(StateType(kind.layout), kind, *[INT] * len(_MEMBERS))

    return typer


@lower_builtin(memory.state, LayoutType, *[INT] * len(_MEMBERS))
def _make_state(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
    members = (
        value if kind == I64 else builder.inttoptr(value, kind)
        for value, kind in zip(args[1:], _MEMBERS.values(), strict=True)
    )
    return packed(builder, _RECORD, *members)


@infer_getattr
class _StateAttributes(AttributeTemplate):
    key = StateType

    def generic_resolve(self, kind: StateType, name: str) -> Any:
        layout = kind.layout
        row = Span("Row", layout.checked)
        # A rule's own names win over those that it is lent.
        known = {"arms": INT, "truth": row, "context": row, "live": REAL, "segment": REAL}
        known |= dict.fromkeys(layout.run_fields, REAL)
        known |= dict.fromkeys(layout.arm_fields, row)
        known |= {field: Span("Row", layout.checked, axes) for field, axes in layout.shaped_fields}
        known |= dict.fromkeys(layout.numbers, FLOAT)
        known |= dict.fromkeys(layout.lists, Span("Numbers", layout.checked))
        return known.get(name)


class _Reader:
    """Writes the instructions that find one state's parts."""

    def __init__(self, builder: Any, layout: Layout, record: Any) -> None:
        self._builder = builder
        self._layout = layout
        self._record = record

    def _member(self, name: str) -> Any:
        return self._builder.extract_value(self._record, list(_MEMBERS).index(name))

    def _offset(self, member: str, doubles: Any) -> Any:
        return self._builder.gep(self._member(member), [doubles], inbounds=True)

    def _vector(self, index: Any) -> Any:
        return self._offset("address", self._builder.mul(index, I64(WIDTH)))

    def _entry(self, name: str, index: int) -> Any:
        constants = self._member("constants")
        place = self._layout.entry(name) + index
        return self._builder.fptosi(load_constant(self._builder, constants, place), I64)

    def _span(self, start: Any, length: Any, shape: Any = None) -> Any:
        return packed(self._builder, SPAN, start, length, shape or start, self._member("fault"))

    def run_field(self, name: str) -> Any:
        if name in self._layout.run_fields:
            return self._vector(I64(self._layout.run_fields.index(name)))
        if name == "segment":
            return self._member("context")
        raise TypeError(f"{name} is not a run field, so it cannot be assigned")

    def attribute(self, name: str) -> Any:
        builder = self._builder
        layout = self._layout
        arms = self._member("arms")
        if name in layout.run_fields:
            return load_vector(builder, self.run_field(name))
        if name in layout.arm_fields:
            rows_before = builder.mul(arms, I64(layout.arm_fields.index(name)))
            start = builder.add(I64(len(layout.run_fields)), rows_before)
            return self._span(self._vector(start), arms)
        if name in layout.numbers:
            return load_constant(builder, self._member("constants"), layout.entry(name))
        if name in layout.lists:
            return self._span(self._offset("constants", self._entry(name, 0)), self._entry(name, 1))
        if name in dict(layout.shaped_fields):
            further_axes = self._offset("constants", I64(layout.entry(name) + 2))
            return self._span(
                self._vector(self._entry(name, 0)), self._entry(name, 1), further_axes
            )
        if name == "truth":
            return self._span(self._member("truth"), arms)
        if name == "context":
            return self._span(self._offset("context", I64(WIDTH)), self._member("features"))
        if name == "arms":
            return arms
        return load_vector(builder, self._member("context" if name == "segment" else "live"))


@lower_getattr_generic(StateType)
def _get(_: Any, builder: Any, kind: StateType, record: Any, name: str) -> Any:
    return _Reader(builder, kind.layout, record).attribute(name)


@lower_setattr_generic(StateType)
def _set(context: Any, builder: Any, call_signature: Any, args: Any, name: str) -> None:
    kind, given = call_signature.args
    place = _Reader(builder, kind.layout, args[0]).run_field(name)
    store_vector(builder, place, context.cast(builder, args[1], given, REAL))


@type_callable(memory.vectors_of)
def _type_vectors_of(_: Any) -> Any:
    return lambda s, count: signature(Span("Row"), s, INT)


@lower_builtin(memory.vectors_of, StateType, INT)
def _vectors_of(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
    return packed(builder, SPAN, builder.extract_value(args[0], 0), args[1])


def _doubles_of(builder: Any, row: Any) -> Any:
    length = builder.mul(builder.extract_value(row, 1), I64(WIDTH))
    return packed(builder, SPAN, builder.extract_value(row, 0), length)


def _part_of(builder: Any, row: Any, start: Any, length: Any) -> Any:
    first = builder.gep(builder.extract_value(row, 0), [builder.mul(start, I64(WIDTH))])
    return builder.insert_value(builder.insert_value(row, first, 0), length, 1)


_ROWS = Span("Row"), Span("Row", checked=True)
define(memory.doubles_of, *((Span("Floats"), (row,), _doubles_of) for row in _ROWS))
define(memory.part_of, *((row, (row, INT, INT), _part_of) for row in _ROWS))
