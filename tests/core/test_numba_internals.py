"""Each private name of numba that the compiler uses still does what the compiler needs."""

import ast
import math
import re
import warnings
from pathlib import Path

import numba
import numpy as np
import pytest
from llvmlite import ir
from numba import extending, types

from workbench.kernels import numba_internals as internals


def cfunc(function, kind="int64(int64)"):
    return numba.cfunc(kind, **internals.RULE_OPTIONS)(function)


class Seven:
    """A constant whose type says everything about it."""


class SevenType(types.Dummy):
    def can_convert_to(self, _, other):
        return internals.SAFE_CONVERSION if other == types.int64 else None


SEVEN = Seven()
extending.typeof_impl.register(Seven)(lambda *_: SevenType("seven"))
extending.register_model(SevenType)(extending.models.OpaqueModel)
extending.lower_cast(SevenType, types.int64)(lambda c, *_: c.get_constant(types.int64, 7))
internals.lower_as_placeholder(SevenType)


def test_no_other_file_imports_from_inside_numba():
    imported = {}
    for file in Path(internals.__file__).parents[1].rglob("*.py"):
        if "numba" in (text := file.read_text(encoding="utf-8")):
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    for name in node.names:
                        imported.setdefault(getattr(node, "module", name.name), set()).add(
                            file.name
                        )
    inside = {name for name in imported if name and name.startswith("numba.")} - {"numba.extending"}
    assert set().union(*(imported[name] for name in inside)) == {"numba_internals.py"}


def test_a_placeholder_constant_converts_safely():
    assert cfunc(lambda a: SEVEN).ctypes(0) == 7


def ones_in(a):
    """Count the bits that are set, in compiled code only."""


def test_a_call_can_be_typed_and_can_use_a_declared_function():
    def emit(context, builder, signature, args):
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(
            internals.declare_function(builder.module, kind, "llvm.ctpop.i64"), args
        )

    typed = internals.signature(types.int64, types.int64)
    internals.type_calls(ones_in, lambda given: typed if len(given) == 1 else None)
    extending.lower_builtin(ones_in, types.int64)(emit)
    assert cfunc(lambda a: ones_in(a)).ctypes(0b1011) == 3
    with pytest.raises(numba.TypingError):
        cfunc(lambda a: ones_in(a, a))


def test_an_attribute_can_be_typed():
    internals.type_attributes(SevenType, lambda _, name: types.int64 if name == "twice" else None)
    extending.lower_getattr(SevenType, "twice")(lambda c, *_: c.get_constant(types.int64, 14))
    assert cfunc(lambda a: SEVEN.twice).ctypes(0) == 14
    with pytest.raises(numba.TypingError):
        cfunc(lambda a: SEVEN.thrice)


def test_compiled_code_divides_by_zero_and_cannot_allocate():
    assert cfunc(lambda x: 1.0 / x, "float64(float64)").ctypes(0.0) == math.inf
    with pytest.raises(numba.NumbaError, match="NRT"):
        cfunc(lambda a: len([a] * a))


def test_a_helper_is_inlined_even_when_numba_does_not_optimise(monkeypatch):
    @extending.register_jitable(**internals.HELPER_OPTIONS)
    def helper(a):
        return a + 1

    numba.config.reload_config()
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    usual = numba.config.OPT
    with internals.compiling_unoptimised(), warnings.catch_warnings(action="ignore"):
        assert numba.config.OPT == 0
        compiled = cfunc(lambda a: helper(a))
    assert compiled.ctypes(1) == 2
    assert not re.search(r"call .*@_ZN.*6helperB", compiled.inspect_llvm())
    assert numba.config.DISABLE_JIT
    assert usual == numba.config.OPT


def test_only_a_large_array_is_held_by_its_address():
    small, large = np.zeros(10, np.int64), np.zeros(200_000, np.int64)
    assert not internals.holds_addresses(cfunc(lambda a: small[a]))
    assert internals.holds_addresses(cfunc(lambda a: large[a]))


def test_the_options_of_a_jitted_function_are_read():
    def same(a):
        return a

    lazy = internals.jit_options(numba.njit(fastmath=True, locals={"a": types.int32})(same))
    assert (lazy["fastmath"], lazy["locals"]) == (True, {"a": types.int32})
    assert "signature_or_function" not in lazy
    fixed = internals.jit_options(numba.njit("int64(int64)")(same))
    assert fixed["signature_or_function"] == [types.int64(types.int64)]


def test_an_overload_is_told_from_a_function_with_its_own_code():
    plain, jitable, overloaded = (lambda: 1), (lambda: 2), (lambda: 3)
    extending.register_jitable(jitable)
    extending.overload(overloaded)(lambda: lambda: 4)
    assert list(map(internals.has_overload, (plain, jitable, overloaded))) == [False, False, True]


def test_a_kernel_is_translated_without_making_machine_code():
    translated = numba.cfunc("int64(int64)", **internals.COMPILE_OPTIONS)(lambda x: 41 * x)
    assert (translated.address, " mul " in translated.inspect_llvm()) == (0, True)
