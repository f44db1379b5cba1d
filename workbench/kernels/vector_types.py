"""Teaches numba the types that have lanes, so that every rule becomes vector code.

Left to itself, LLVM vectorises a loop only when it can prove that this is safe and cheap. Explicit
vectors also give every run the same instructions. So a run that is simulated again alone has the
same bits as it had among the others.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, lower_cast, models, register_model

from workbench.kernels import lanes
from workbench.kernels.lanes import WIDTH
from workbench.kernels.numba_internals.new_types import (
    SAFE_CONVERSION,
    declare_function,
    signature,
    type_calls,
)

F64 = ir.DoubleType()
I64 = ir.IntType(64)
I32 = ir.IntType(32)
I1 = ir.IntType(1)


class VectorKind(types.Type):
    """numba's type for a value with lanes, each of the type `scalar`."""

    def __init__(self, name: str, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(name)

    def accepts(self, other: Any) -> bool:
        """Tell whether the type `other`, such as a plain number, converts to this vector type."""
        if isinstance(self.scalar, types.Float):
            return other == self or isinstance(other, types.Integer | types.Float | types.Boolean)
        kind = types.Integer if self.scalar == types.uint64 else types.Boolean
        return other == self or isinstance(other, kind)

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return SAFE_CONVERSION if self.accepts(other) else None

    def unify(self, _: Any, other: Any) -> Any:
        return self if self.accepts(other) else None


REAL, BITS = VectorKind("Lanes", types.float64), VectorKind("Bits", types.uint64)
MASK, SINGLE = VectorKind("Mask", types.boolean), VectorKind("Single", types.float32)
TWINS, TWIN_MASK = VectorKind("Twins", types.float32), VectorKind("TwinMask", types.boolean)
MACHINE = {
    REAL: ir.VectorType(F64, WIDTH),
    SINGLE: ir.VectorType(ir.FloatType(), WIDTH),
    BITS: ir.VectorType(I64, WIDTH),
    MASK: ir.VectorType(I1, WIDTH),
    TWINS: ir.VectorType(ir.FloatType(), 2 * WIDTH),
    TWIN_MASK: ir.VectorType(I1, 2 * WIDTH),
}
_FLOATS = REAL, SINGLE, TWINS
INDICES = ir.VectorType(I32, WIDTH)


@register_model(VectorKind)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorKind) -> None:
        super().__init__(manager, kind, MACHINE[kind])


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(I32, len(order))(order))


def _broadcast(context: Any, builder: Any, source: Any, target: VectorKind, value: Any) -> Any:
    scalar = context.cast(builder, value, source, target.scalar)
    single = builder.insert_element(MACHINE[target](ir.Undefined), scalar, I32(0))
    return _shuffle(builder, single, [0] * MACHINE[target].count)


for _scalar in (types.Number, types.Boolean, types.IntegerLiteral, types.BooleanLiteral):
    lower_cast(_scalar, VectorKind)(_broadcast)

Emit = Callable[..., Any]
Case = tuple[Any, tuple[Any, ...], Emit]  # result type, argument types, code generator


def define(function: Any, *cases: Case, builtin: bool = False) -> None:
    """Teach numba a function. Of its `cases`, the first whose argument types fit is taken.

    With `builtin`, it is one of Python's own operators, which keeps its meaning on plain numbers.
    """

    def fits(expected: Any, given: Any) -> bool:
        if isinstance(expected, VectorKind):
            return expected.accepts(given)
        return (
            isinstance(given, types.Integer) if expected == types.int64 else bool(expected == given)
        )

    def typer(given: tuple[Any, ...]) -> Any:
        if builtin and all(isinstance(one, types.Number | types.Boolean) for one in given):
            return None
        for result, expected, _emit in cases:
            if len(expected) == len(given) and all(map(fits, expected, given)):
                return signature(result, *expected)
        return None

    type_calls(function, typer)
    for _, expected, emit in cases:
        lower_builtin(function, *expected)(lambda _c, builder, _s, args, e=emit: e(builder, *args))


def _instruction(name: str) -> Emit:
    return lambda builder, *args: getattr(builder, name)(*args)


def _intrinsic(name: str) -> Emit:
    def emit(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        kind = ir.FunctionType(vector, [vector] * len(args))
        symbol = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        function = declare_function(builder.module, kind, symbol)
        return builder.call(function, args)

    return emit


def _compare(relation: str) -> Emit:
    method = "fcmp_unordered" if relation == "!=" else "fcmp_ordered"
    return lambda builder, a, b: getattr(builder, method)(relation, a, b)


def _keep(relation: str) -> Emit:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(relation, a, b), a, b)


def _lane_sum(builder: Any, vector: Any) -> Any:
    width = WIDTH
    while width > 1:
        width //= 2
        low, high = (_shuffle(builder, vector, [*range(at, at + width)]) for at in (0, width))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, I32(0))


def _every_other(start: int) -> Emit:
    order = ir.VectorType(I32, WIDTH)(list(range(start, 2 * WIDTH, 2)))
    return lambda builder, first, second: builder.shuffle_vector(first, second, order)


def _twins(builder: Any, first: Any, second: Any) -> Any:
    order = [lane + start for lane in range(WIDTH) for start in (0, WIDTH)]
    singles = (builder.fptrunc(one, MACHINE[SINGLE]) for one in (first, second))
    return builder.shuffle_vector(*singles, ir.VectorType(I32, 2 * WIDTH)(order))


def _one_twin(shift: int) -> Emit:
    def emit(builder: Any, both: Any) -> Any:
        moved = builder.lshr(builder.bitcast(both, MACHINE[BITS]), MACHINE[BITS](shift))
        single = builder.bitcast(builder.trunc(moved, INDICES), MACHINE[SINGLE])
        return builder.fpext(single, MACHINE[REAL])

    return emit


def _halves(builder: Any, pattern: Any) -> Any:
    return builder.uitofp(builder.bitcast(pattern, ir.VectorType(I32, 2 * WIDTH)), MACHINE[TWINS])


def _any_lane(builder: Any, mask: Any) -> Any:
    whole = ir.IntType(WIDTH)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, whole), whole(0))


_OPERATORS = {
    "add": dict.fromkeys(_FLOATS, "fadd") | {BITS: "add"},
    "sub": dict.fromkeys(_FLOATS, "fsub") | {BITS: "sub"},
    "mul": dict.fromkeys(_FLOATS, "fmul") | {BITS: "mul"},
    "truediv": dict.fromkeys(_FLOATS, "fdiv"),
    "and": {MASK: "and_", BITS: "and_"},
    "or": {MASK: "or_", BITS: "or_"},
    "xor": {BITS: "xor"},
    "lshift": {BITS: "shl"},
    "rshift": {BITS: "lshr"},
}
for _name, _forms in _OPERATORS.items():
    _cases = [(kind, (kind, kind), _instruction(code)) for kind, code in _forms.items()]
    for _spelling in (f"__{_name}__", f"__i{_name}__"):
        define(getattr(operator, _spelling), *_cases, builtin=True)

_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
for _name, _relation in _RELATIONS.items():
    define(
        getattr(operator, _name),
        (MASK, (REAL, REAL), _compare(_relation)),
        (TWIN_MASK, (TWINS, TWINS), _compare(_relation)),
        builtin=True,
    )

define(operator.neg, (REAL, (REAL,), _instruction("fneg")), builtin=True)
define(operator.invert, (MASK, (MASK,), _instruction("not_")), builtin=True)
define(abs, *((kind, (kind,), _intrinsic("fabs")) for kind in _FLOATS), builtin=True)
define(lanes.sqrt, *((kind, (kind,), _intrinsic("sqrt")) for kind in _FLOATS))
define(lanes.single, (SINGLE, (REAL,), lambda b, x: b.fptrunc(x, MACHINE[SINGLE])))
define(lanes.floor, (REAL, (REAL,), _intrinsic("floor")))
define(lanes.ceil, (REAL, (REAL,), _intrinsic("ceil")))
define(lanes.fma, *((kind, (kind,) * 3, _intrinsic("fmuladd")) for kind in _FLOATS))
define(
    lanes.where,
    (REAL, (MASK, REAL, REAL), _instruction("select")),
    (TWINS, (TWIN_MASK, TWINS, TWINS), _instruction("select")),
)
define(lanes.maximum, *((kind, (kind, kind), _keep(">")) for kind in (REAL, TWINS)))
define(lanes.minimum, (REAL, (REAL, REAL), _keep("<")))
define(lanes.any_lane, (types.boolean, (MASK,), _any_lane))
define(lanes.lane_sum, (types.float64, (REAL,), _lane_sum))
define(lanes.first_lane, (types.float64, (REAL,), lambda b, x: b.extract_element(x, I32(0))))
define(lanes.lane_of, (types.float64, (REAL, types.int64), _instruction("extract_element")))
define(lanes.evens, (REAL, (REAL, REAL), _every_other(0)))
define(lanes.odds, (REAL, (REAL, REAL), _every_other(1)))
define(lanes.as_bits, (BITS, (REAL,), lambda b, x: b.bitcast(x, MACHINE[BITS])))
define(lanes.as_float, (REAL, (BITS,), lambda b, x: b.bitcast(x, MACHINE[REAL])))
define(lanes.twins, (TWINS, (REAL, REAL), _twins))
define(lanes.first_twin, (REAL, (TWINS,), _one_twin(0)))
define(lanes.second_twin, (REAL, (TWINS,), _one_twin(32)))
define(lanes.twin_bits, (BITS, (TWINS,), lambda b, x: b.bitcast(x, MACHINE[BITS])))
define(lanes.as_twins, (TWINS, (BITS,), lambda b, x: b.bitcast(x, MACHINE[TWINS])))
define(lanes.halves, (TWINS, (BITS,), _halves))
define(
    lanes.lanes,
    (REAL, (REAL,), lambda _, x: x),
    (REAL, (SINGLE,), lambda b, x: b.fpext(x, MACHINE[REAL])),
    (REAL, (MASK,), lambda b, x: b.select(x, MACHINE[REAL](1.0), MACHINE[REAL](0.0))),
)
define(
    lanes.bits,
    (BITS, (BITS,), lambda _, x: x),
    (BITS, (REAL,), lambda b, x: b.zext(b.fptosi(x, INDICES), MACHINE[BITS])),
)
