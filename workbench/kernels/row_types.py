"""Teaches numba to index fields and lists of constants, with or without checking the index."""

import functools
import itertools
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from workbench.kernels import memory
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import CHECK_EVERYTHING
from workbench.kernels.numba_internals.new_types import declare_function
from workbench.kernels.vector_types import F64, I32, I64, INDICES, MACHINE, REAL, Emit, define

INT, FLOAT, NONE = types.int64, types.float64, types.none
POINTER = F64.as_pointer()
MOST_AXES = 4
# A span holds its start, its length, the address of its further axes' lengths, and the address
# at which a stray index is reported.
SPAN = ir.LiteralStructType([POINTER, I64, POINTER, I64.as_pointer()])
# A span, and how many vectors after its start each lane's own part begins.
_LANE_SPAN = ir.LiteralStructType([SPAN, MACHINE[REAL]])
_NOTHING = ir.IntType(8).as_pointer()(None)  # how numba returns None


class Span(types.Type):
    """numba's type for anything that a rule can index. `noun` names it in error messages."""

    def __init__(self, noun: str, checked: bool = False, axes: int = 1) -> None:
        self.checked = checked
        self.axes = axes
        super().__init__(noun if axes == 1 else f"{noun} with {axes} axes")

    @property
    def key(self) -> Any:
        return self.name, self.checked

    def __str__(self) -> str:
        return str(self.name)

    @property
    def mangling_args(self) -> Any:
        return f"{self.name}{self.checked}", ()


class LaneSpan(Span):
    """numba's type for `s.matrix[arm]` when `arm` differs between runs."""

    def __init__(self, checked: bool, axes: int) -> None:
        super().__init__("Row of each run", checked, axes)


register_model(Span)(lambda manager, kind: models.PrimitiveModel(manager, kind, SPAN))
register_model(LaneSpan)(lambda manager, kind: models.PrimitiveModel(manager, kind, _LANE_SPAN))


def packed(builder: Any, kind: Any, *values: Any) -> Any:
    """Emit code that puts values into the first members of an LLVM struct."""
    struct = kind(ir.Undefined)
    for position, value in enumerate(values):
        struct = builder.insert_value(struct, value, position)
    return struct


def load_vector(builder: Any, pointer: Any) -> Any:
    """Emit code that reads the vector at a pointer."""
    return builder.load(builder.bitcast(pointer, MACHINE[REAL].as_pointer()), align=8)


def store_vector(builder: Any, pointer: Any, value: Any) -> Any:
    """Emit code that writes a vector at a pointer."""
    builder.store(value, builder.bitcast(pointer, MACHINE[REAL].as_pointer()), align=8)
    return _NOTHING


def load_constant(builder: Any, pointer: Any, index: int = 0) -> Any:
    """Emit code that reads one of the packed constants."""
    # Marked invariant, so that what depends on constants alone moves out of the loops.
    value = builder.load(builder.gep(pointer, [I64(index)], inbounds=True))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _report(builder: Any, kind: Span, span: Any, outside: Any) -> None:
    """Emit code that reports an index out of range, if `outside` is true.

    For a user's rule, it sets the fault flag. Built-in rules are checked only in tests, and trap.
    """
    with builder.if_then(outside, likely=False):
        if kind.checked:
            builder.store(I64(1), builder.extract_value(span, 3))
        else:
            trap = ir.FunctionType(ir.VoidType(), [])
            builder.call(declare_function(builder.module, trap, "llvm.trap"), [])


def _place(builder: Any, kind: Span, span: Any, index: Any) -> Any:
    """Emit a bounds check. A bad index is reported and becomes 0, so the kernel can finish."""
    if not (kind.checked or CHECK_EVERYTHING):
        return index
    outside = builder.icmp_unsigned(">=", index, builder.extract_value(span, 1))
    _report(builder, kind, span, outside)
    return builder.select(outside, I64(0), index)


def _valid(builder: Any, kind: Span, span: Any, index: Any) -> Any:
    """Emit a bounds check for an index that differs between lanes. A bad index becomes 0."""
    if kind.checked or CHECK_EVERYTHING:
        length = builder.sitofp(builder.extract_value(span, 1), F64)
        lengths = packed_lanes(builder, [length] * WIDTH)
        below = builder.fcmp_unordered("<=", index, MACHINE[REAL](-1.0))
        outside = builder.or_(below, builder.fcmp_ordered(">=", index, lengths))
        as_number = builder.bitcast(outside, ir.IntType(WIDTH))
        _report(builder, kind, span, builder.icmp_unsigned("!=", as_number, as_number.type(0)))
        index = builder.select(outside, MACHINE[REAL](0.0), index)
    return index


def _places(builder: Any, index: Any) -> list[Any]:
    whole = builder.fptosi(index, INDICES)
    return [builder.zext(builder.extract_element(whole, I32(lane)), I64) for lane in range(WIDTH)]


def packed_lanes(builder: Any, values: list[Any]) -> Any:
    """Emit code that makes a vector from one number for each lane."""
    vector = MACHINE[REAL](ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, I32(lane))
    return vector


def _element(builder: Any, span: Any, place: Any, size: Any, lane: int = 0) -> Any:
    offset = builder.add(builder.mul(place, size), I64(lane))
    return builder.gep(builder.extract_value(span, 0), [offset], inbounds=True)


def _each(builder: Any, row: Any, index: Any) -> list[Any]:
    places = enumerate(_places(builder, index))
    return [_element(builder, row, place, I64(WIDTH), lane) for lane, place in places]


def _load_each(builder: Any, row: Any, index: Any) -> Any:
    return packed_lanes(builder, [builder.load(pointer) for pointer in _each(builder, row, index)])


def _store_each(builder: Any, row: Any, index: Any, value: Any) -> Any:
    for lane, pointer in enumerate(_each(builder, row, index)):
        builder.store(builder.extract_element(value, I32(lane)), pointer)
    return _NOTHING


# With two arms, blending whole vectors is several times as fast as moving lanes one by one.


def _has_two(builder: Any, row: Any) -> Any:
    return builder.icmp_signed("==", builder.extract_value(row, 1), I64(2))


def _both(builder: Any, row: Any) -> list[Any]:
    return [_element(builder, row, I64(place), I64(WIDTH)) for place in (0, 1)]


def _is_second(builder: Any, index: Any) -> Any:
    return builder.fcmp_ordered(">=", index, MACHINE[REAL](1.0))


def _define_row(kind: Span) -> None:
    def one(builder: Any, row: Any, index: Any) -> Any:
        return _element(builder, row, _place(builder, kind, row, index), I64(WIDTH))

    def gather(builder: Any, row: Any, index: Any) -> Any:
        index = _valid(builder, kind, row, index)
        with builder.if_else(_has_two(builder, row)) as (two, more):
            with two:
                first, second = (load_vector(builder, one) for one in _both(builder, row))
                blended = builder.select(_is_second(builder, index), second, first)
                blended_in = builder.block
            with more:
                gathered = _load_each(builder, row, index)
                gathered_in = builder.block
        result = builder.phi(MACHINE[REAL])
        result.add_incoming(blended, blended_in)
        result.add_incoming(gathered, gathered_in)
        return result

    def scatter(builder: Any, row: Any, index: Any, value: Any) -> Any:
        index = _valid(builder, kind, row, index)
        with builder.if_else(_has_two(builder, row)) as (two, more):
            with two:
                first, second = _both(builder, row)
                is_second = _is_second(builder, index)
                old_first, old_second = load_vector(builder, first), load_vector(builder, second)
                store_vector(builder, first, builder.select(is_second, old_first, value))
                store_vector(builder, second, builder.select(is_second, value, old_second))
            with more:
                _store_each(builder, row, index, value)
        return _NOTHING

    define(
        operator.getitem,
        (REAL, (kind, INT), lambda b, row, at: load_vector(b, one(b, row, at))),
        (REAL, (kind, REAL), gather),
    )
    define(
        operator.setitem,
        (NONE, (kind, INT, REAL), lambda b, row, at, x: store_vector(b, one(b, row, at), x)),
        (NONE, (kind, REAL, REAL), scatter),
    )


def _inner_axes(builder: Any, kind: Span, span: Any) -> tuple[Any, Any]:
    """Return the span without its first axis, and that axis's stride in vectors."""
    shape = builder.extract_value(span, 2)
    lengths = [builder.fptosi(load_constant(builder, shape, n), I64) for n in range(kind.axes - 1)]
    inner = builder.insert_value(span, lengths[0], 1)
    inner = builder.insert_value(inner, builder.gep(shape, [I64(1)], inbounds=True), 2)
    return inner, functools.reduce(builder.mul, lengths)


def _lane_part(builder: Any, kind: Span, span: Any, offsets: Any, index: Any) -> Any:
    """Index the first axis with each lane's own index, and return a `LaneSpan`."""
    inner, size = _inner_axes(builder, kind, span)
    whole = builder.fptosi(_valid(builder, kind, span, index), INDICES)
    sizes = packed_lanes(builder, [builder.sitofp(size, F64)] * WIDTH)
    further = builder.fmul(builder.sitofp(whole, MACHINE[REAL]), sizes)
    return packed(builder, _LANE_SPAN, inner, builder.fadd(offsets, further))


def _define_rows(kind: Span) -> None:
    """Teach numba to index a field with several axes. Each index removes the first axis."""

    def part(builder: Any, span: Any, index: Any) -> Any:
        inner, size = _inner_axes(builder, kind, span)
        doubles = builder.mul(size, I64(WIDTH))
        start = _element(builder, span, _place(builder, kind, span, index), doubles)
        return builder.insert_value(inner, start, 0)

    def lane_part(builder: Any, span: Any, index: Any) -> Any:
        return _lane_part(builder, kind, span, MACHINE[REAL](0.0), index)

    define(
        operator.getitem,
        (Span("Row", kind.checked, kind.axes - 1), (kind, INT), part),
        (LaneSpan(kind.checked, kind.axes - 1), (kind, REAL), lane_part),
    )


def _define_lane_spans(checked: bool) -> None:
    """Teach numba `[]` and `len` for a `LaneSpan`: a field already indexed by each run's value."""
    kinds = [LaneSpan(checked, axes) for axes in range(1, MOST_AXES)]
    last = kinds[0]

    def parts(builder: Any, both: Any) -> tuple[Any, Any]:
        return builder.extract_value(both, 0), builder.extract_value(both, 1)

    def located(builder: Any, both: Any, index: Any) -> tuple[Any, Any]:
        span, offsets = parts(builder, both)
        return span, builder.fadd(offsets, _valid(builder, last, span, index))

    def store(builder: Any, both: Any, index: Any, value: Any) -> Any:
        return _store_each(builder, *located(builder, both, index), value)

    def length(builder: Any, both: Any) -> Any:
        return builder.extract_value(both, [0, 1])

    def narrowing(kind: Span) -> Emit:
        return lambda b, both, index: _lane_part(b, kind, *parts(b, both), index)

    define(
        operator.getitem,
        (REAL, (last, REAL), lambda b, both, index: _load_each(b, *located(b, both, index))),
        *((inner, (kind, REAL), narrowing(kind)) for inner, kind in itertools.pairwise(kinds)),
    )
    define(operator.setitem, (NONE, (last, REAL, REAL), store))
    define(len, *((INT, (kind,), length) for kind in kinds))


def _define_numbers(kind: Span) -> None:
    def one(builder: Any, span: Any, index: Any) -> Any:
        place = _place(builder, kind, span, index)
        return load_constant(builder, _element(builder, span, place, I64(1)))

    def gather(builder: Any, span: Any, index: Any) -> Any:
        places = _places(builder, _valid(builder, kind, span, index))
        values = [builder.load(_element(builder, span, place, I64(1))) for place in places]
        return packed_lanes(builder, values)

    define(operator.getitem, (FLOAT, (kind, INT), one), (REAL, (kind, REAL), gather))


def _define_floats(kind: Span) -> None:
    def one(builder: Any, span: Any, index: Any) -> Any:
        return _element(builder, span, _place(builder, kind, span, index), I64(1))

    def store(builder: Any, span: Any, index: Any, value: Any) -> Any:
        builder.store(value, one(builder, span, index))
        return _NOTHING

    define(operator.getitem, (FLOAT, (kind, INT), lambda b, span, at: b.load(one(b, span, at))))
    define(operator.setitem, (NONE, (kind, INT, FLOAT), store))


def _span_at(builder: Any, address: Any, length: Any) -> Any:
    return packed(builder, SPAN, builder.inttoptr(address, POINTER), length)


def _define_all() -> None:
    kinds = [Span("Floats")]
    _define_floats(kinds[0])
    for checked in (False, True):
        rows = [Span("Row", checked, axes) for axes in range(1, MOST_AXES + 1)]
        _define_row(rows[0])
        for several in rows[1:]:
            _define_rows(several)
        _define_lane_spans(checked)
        _define_numbers(Span("Numbers", checked))
        kinds += [*rows, Span("Numbers", checked)]
    define(len, *((INT, (kind,), lambda b, span: b.extract_value(span, 1)) for kind in kinds))
    define(memory.floats, (Span("Floats"), (INT, INT), _span_at))
    define(memory.row, (Span("Row"), (INT, INT), _span_at))


_define_all()
