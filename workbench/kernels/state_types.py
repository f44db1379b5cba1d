"""Teaches numba to reach a `Layout`'s fields and constants by name."""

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
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import ARM_FEATURE_COUNT, EXTRAS, Layout
from workbench.kernels.numba_internals.new_types import (
    lower_as_placeholder,
    signature,
    type_attributes,
)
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
    """numba's type for a `Layout` that a kernel uses as a constant."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(repr(layout))


class StateType(types.Type):
    """numba's type for a rule's state `s`. Each layout gives another type."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"State({', '.join(layout.names)})")

    @property
    def key(self) -> Layout:
        return self.layout


register_model(StateType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _RECORD))
register_model(LayoutType)(models.OpaqueModel)
typeof_impl.register(Layout)(lambda value, _: LayoutType(value))
lower_as_placeholder(LayoutType)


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


def _attribute_type(kind: StateType, name: str) -> Any:
    layout = kind.layout
    row = Span("Row", layout.checked)
    known = {"arms": INT, "truth": row, "context": row, "live": REAL, "segment": REAL}
    if ARM_FEATURE_COUNT in layout.numbers:
        known["arm_features"] = Span("Row", layout.checked, axes=2)
    # The layout's own names come last, so that they win over those that the engine provides.
    known |= dict.fromkeys(layout.run_fields, REAL)
    known |= dict.fromkeys(layout.arm_fields, row)
    known |= {field: Span("Row", layout.checked, axes) for field, axes in layout.shaped_fields}
    known |= dict.fromkeys(layout.numbers, FLOAT)
    known |= dict.fromkeys(layout.lists, Span("Numbers", layout.checked))
    return known.get(name)


type_attributes(StateType, _attribute_type)


class _FieldFinder:
    """Emits the instructions that find the fields and constants of one state."""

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

    def extras_address(self) -> Any:
        """Return the address of the `EXTRAS` fields, which follow the segment and the context."""
        vectors = self._builder.add(self._member("features"), I64(1))
        return self._offset("context", self._builder.mul(vectors, I64(WIDTH)))

    def _arm_features(self) -> Any:
        builder, arms = self._builder, self._member("arms")
        rows = builder.mul(arms, I64(len(EXTRAS.arm_fields) * WIDTH))
        doubles = builder.add(rows, I64(len(EXTRAS.run_fields) * WIDTH))
        start = builder.gep(self.extras_address(), [doubles], inbounds=True)
        second_axis = self._offset("constants", I64(self._layout.entry(ARM_FEATURE_COUNT)))
        return self._span(start, arms, second_axis)

    def run_field(self, name: str) -> Any:
        """Return the address of a field that can be assigned."""
        if name in self._layout.run_fields:
            return self._vector(I64(self._layout.run_fields.index(name)))
        if name == "segment":
            return self._member("context")
        raise TypeError(f"{name} is not a run field, so it cannot be assigned")

    def attribute(self, name: str) -> Any:
        """Return the value of `s.name`."""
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
        if name == "arm_features":
            return self._arm_features()
        if name == "arms":
            return arms
        return load_vector(builder, self._member("context" if name == "segment" else "live"))


@lower_getattr_generic(StateType)
def _get(_: Any, builder: Any, kind: StateType, record: Any, name: str) -> Any:
    return _FieldFinder(builder, kind.layout, record).attribute(name)


@lower_setattr_generic(StateType)
def _set(context: Any, builder: Any, call_signature: Any, args: Any, name: str) -> None:
    kind, given = call_signature.args
    place = _FieldFinder(builder, kind.layout, args[0]).run_field(name)
    store_vector(builder, place, context.cast(builder, args[1], given, REAL))


@type_callable(memory.vectors_of)
def _type_vectors_of(_: Any) -> Any:
    return lambda s, count: signature(Span("Row"), s, INT)


@lower_builtin(memory.vectors_of, StateType, INT)
def _vectors_of(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
    return packed(builder, SPAN, builder.extract_value(args[0], 0), args[1])


@type_callable(memory.extras)
def _type_extras(_: Any) -> Any:
    return lambda s: StateType(EXTRAS)


@lower_builtin(memory.extras, StateType)
def _extras(_: Any, builder: Any, call_signature: Any, args: Any) -> Any:
    address = _FieldFinder(builder, call_signature.args[0].layout, args[0]).extras_address()
    return builder.insert_value(args[0], address, 0)


def _define_flag(flag: Any) -> None:
    """Compile a function such as `has_offers` to a constant: the layout's flag of that name."""

    def emit(context: Any, _builder: Any, call_signature: Any, _args: Any) -> Any:
        layout = call_signature.args[0].layout
        return context.get_constant(types.boolean, getattr(layout, flag.__name__))

    type_callable(flag)(lambda _: lambda s: types.boolean)
    lower_builtin(flag, StateType)(emit)


_define_flag(memory.has_offers)
_define_flag(memory.has_states)


def _doubles_of(builder: Any, row: Any) -> Any:
    length = builder.mul(builder.extract_value(row, 1), I64(WIDTH))
    return packed(builder, SPAN, builder.extract_value(row, 0), length)


def _part_of(builder: Any, row: Any, start: Any, length: Any) -> Any:
    first = builder.gep(builder.extract_value(row, 0), [builder.mul(start, I64(WIDTH))])
    return builder.insert_value(builder.insert_value(row, first, 0), length, 1)


_ROWS = Span("Row"), Span("Row", checked=True)
define(memory.doubles_of, *((Span("Floats"), (row,), _doubles_of) for row in _ROWS))
define(memory.part_of, *((row, (row, INT, INT), _part_of) for row in _ROWS))
