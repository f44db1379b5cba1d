"""Turns a kernel into LLVM code with numba. Imported only when the cache lacks a kernel."""

import warnings
from collections.abc import Iterable
from types import FunctionType

import llvmlite.binding as llvm
import numba
from numba.core.errors import NumbaError, NumbaPedanticWarning
from numba.extending import register_jitable

import workbench.kernels.memory_types  # noqa: F401  (registers the lane and state types)
from workbench.kernels.lanes import RuleError

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_registered: set[FunctionType] = set()


def translate(kernel: FunctionType, helpers: Iterable[FunctionType], name: str) -> llvm.ModuleRef:
    """An optimised module that needs nothing from numba and exports only `name`."""
    for helper in helpers:
        if helper not in _registered:
            register_jitable(forceinline=True, **_OPTIONS)(helper)
            _registered.add(helper)
    try:
        with warnings.catch_warnings(action="ignore", category=NumbaPedanticWarning):
            compiled = numba.cfunc("int64(int64, int64)", **_OPTIONS)(kernel)
    except (NumbaError, TypeError) as error:
        raise RuleError(str(error)) from error
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "internal"
    for function in module.functions:
        if not function.is_declaration and function.name != compiled.native_name:
            function.add_function_attribute("alwaysinline")
    entry = module.get_function(compiled.native_name)
    entry.name, entry.linkage = name, "external"
    return module
