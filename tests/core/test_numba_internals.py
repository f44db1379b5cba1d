"""Each private name of numba that the compiler uses still does what the compiler needs."""

import ast
import math
from pathlib import Path

import numba
import numpy as np
import pytest
from llvmlite import ir
from numba import extending, types

from workbench.engine.driver import arrived_by
from workbench.kernels import machine, processors
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import RuleError
from workbench.kernels.memory import PROTOTYPE
from workbench.kernels.numba_internals import built_in_code, llvm_only, new_types, users_code
from workbench.kernels.translate import translate


def cfunc(function, kind="int64(int64)"):
    return numba.cfunc(kind, **llvm_only.RULE_OPTIONS)(function)


class Seven:
    """A constant whose type says everything about it."""


class SevenType(types.Dummy):
    def can_convert_to(self, _, other):
        return new_types.SAFE_CONVERSION if other == types.int64 else None


SEVEN = Seven()
extending.typeof_impl.register(Seven)(lambda *_: SevenType("seven"))
extending.register_model(SevenType)(extending.models.OpaqueModel)
extending.lower_cast(SevenType, types.int64)(lambda c, *_: c.get_constant(types.int64, 7))
new_types.lower_as_placeholder(SevenType)


def test_no_other_folder_imports_from_inside_numba():
    imported = {}
    for file in Path(machine.__file__).parents[1].rglob("*.py"):
        if "numba" in (text := file.read_text(encoding="utf-8")):
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    for name in node.names:
                        imported.setdefault(getattr(node, "module", name.name), set()).add(
                            file.parent.name
                        )
    inside = {name for name in imported if name and name.startswith("numba.")} - {"numba.extending"}
    assert set().union(*(imported[name] for name in inside)) == {"numba_internals"}


def test_a_placeholder_constant_converts_safely():
    assert cfunc(lambda a: SEVEN).ctypes(0) == 7


def ones_in(a):
    """Count the bits that are set, in compiled code only."""


def test_a_call_can_be_typed_and_can_use_a_declared_function():
    def emit(context, builder, signature, args):
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(
            new_types.declare_function(builder.module, kind, "llvm.ctpop.i64"), args
        )

    typed = new_types.signature(types.int64, types.int64)
    new_types.type_calls(ones_in, lambda given: typed if len(given) == 1 else None)
    extending.lower_builtin(ones_in, types.int64)(emit)
    assert cfunc(lambda a: ones_in(a)).ctypes(0b1011) == 3
    with pytest.raises(numba.TypingError):
        cfunc(lambda a: ones_in(a, a))


def test_an_attribute_can_be_typed():
    new_types.type_attributes(SevenType, lambda _, name: types.int64 if name == "twice" else None)
    extending.lower_getattr(SevenType, "twice")(lambda c, *_: c.get_constant(types.int64, 14))
    assert cfunc(lambda a: SEVEN.twice).ctypes(0) == 14
    with pytest.raises(numba.TypingError):
        cfunc(lambda a: SEVEN.thrice)


def test_compiled_code_divides_by_zero_and_cannot_allocate():
    assert cfunc(lambda x: 1.0 / x, "float64(float64)").ctypes(0.0) == math.inf
    with pytest.raises(numba.NumbaError, match="NRT"):
        cfunc(lambda a: len([a] * a))


def test_numba_compiles_even_when_disabled_and_does_not_optimise(monkeypatch):
    numba.config.reload_config()
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    usual = numba.config.OPT
    with llvm_only.compiling_unoptimised():
        assert (numba.config.OPT, numba.config.DISABLE_JIT) == (0, False)
    assert (usual, True) == (numba.config.OPT, numba.config.DISABLE_JIT)


def test_only_a_large_array_is_held_by_its_address():
    small, large = np.zeros(10, np.int64), np.zeros(200_000, np.int64)
    assert not translate(lambda a, b: small[a], "small").holds_addresses
    assert translate(lambda a, b: large[a], "large").holds_addresses


def test_the_options_of_a_jitted_function_are_read():
    def same(a):
        return a

    lazy = users_code.jit_options(numba.njit(fastmath=True, locals={"a": types.int32})(same))
    assert (lazy["fastmath"], lazy["locals"]) == (True, {"a": types.int32})
    assert "signature_or_function" not in lazy
    fixed = users_code.jit_options(numba.njit("int64(int64)")(same))
    assert fixed["signature_or_function"] == [types.int64(types.int64)]


def test_an_overload_is_told_from_a_function_with_its_own_code():
    plain, jitable, overloaded = (lambda: 1), (lambda: 2), (lambda: 3)
    extending.register_jitable(jitable)
    extending.overload(overloaded)(lambda: lambda: 4)
    assert list(map(users_code.has_overload, (plain, jitable, overloaded))) == [False, False, True]


def machine_code(kernel, *helpers):
    for function in (kernel, *helpers):
        built_in_code.register(function)
    with llvm_only.compiling_unoptimised():
        module, name = built_in_code.kernel_module(kernel)
    return machine.object_code(module, processors.host()), name


def test_the_short_way_computes_what_python_does():
    def scaled(value, by=3, plus=0.5):
        return value * by + plus, value > 4

    def kernel(a, b):
        total = 0
        for step in range(a, b, 2):
            size, is_large = scaled(step) if step % 3 else scaled(step, plus=2.0, by=step)
            if is_large and not scaled(b - step, 1)[1]:
                continue
            total += min(int(size), 40) + step**2
        return total

    run = PROTOTYPE(machine.load(*machine_code(kernel, scaled)))
    cases = [(0, 0), (0, 9), (-3, 20), (5, 6)]
    assert [run(*case) for case in cases] == [kernel(*case) for case in cases]


def test_the_short_way_refuses_a_kernel_that_may_raise():
    def kernel(a, b):
        if a > b:
            raise NotImplementedError
        return a

    with pytest.raises(RuleError, match="cannot raise"):
        machine_code(kernel)


def test_a_users_njit_function_can_call_a_built_in_one():
    counted = numba.njit(lambda t: arrived_by(t, 4, 1))
    assert compiled(lambda a, b: counted(a) + arrived_by(b, 4, 1)).run(10, 13) == 7 + 11
