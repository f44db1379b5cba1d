"""Turns a kernel into LLVM code with numba. It is imported only when the cache lacks a kernel."""

import warnings
from collections.abc import Callable
from types import FunctionType
from typing import NamedTuple

import llvmlite.binding as llvm
from numba import NumbaError, NumbaPedanticWarning, UnsupportedBytecodeError

# Importing the two modules of types registers them with numba.
from workbench.kernels import reach, state_types, struct_types  # noqa: F401
from workbench.kernels.advice import NO_LIBRARIES, explain_report, explain_unplaced
from workbench.kernels.lanes import RuleError
from workbench.kernels.numba_internals import built_in_code, llvm_only, users_code
from workbench.kernels.rule_copy import RuleCopy

_registered: set[FunctionType] = set()


class Translation(NamedTuple):
    """A kernel as LLVM code, before it is optimised."""

    module: llvm.ModuleRef
    source: RuleCopy
    holds_addresses: bool  # true if numba refers to a large array by its address


def translate(rule: Callable[[int, int], int], name: str) -> Translation:
    """Translate a rule into a module that exports only the function `name`, and needs no numba.

    Raise `RuleError`, with the user's line, if the rule cannot be compiled.
    """
    try:
        with (
            llvm_only.compiling_unoptimised(),
            warnings.catch_warnings(action="ignore", category=NumbaPedanticWarning),
        ):
            source = RuleCopy(rule)
            for function in source.functions:
                _register(function)
            module, entry_name = built_in_code.kernel_module(source.kernel)
    except (NumbaError, UnsupportedBytecodeError, TypeError) as error:
        raise RuleError(explain_report(str(error), rule)) from error
    except (AttributeError, AssertionError, NotImplementedError) as error:
        # numba's versions of NumPy's functions take any argument for an array.
        cause = f"{NO_LIBRARIES} ({type(error).__name__}: {error})"
        raise RuleError(explain_unplaced(cause, rule)) from error
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "internal"
    for function in module.functions:
        if not function.is_declaration and function.name != entry_name:
            function.add_function_attribute("alwaysinline")
    entry = module.get_function(entry_name)
    entry.name, entry.linkage = name, "external"
    return Translation(module, source, llvm_only.holds_addresses(module))


def _register(function: FunctionType) -> None:
    if function in _registered:
        return
    if reach.is_built_in(function):
        built_in_code.register(function)
    else:
        users_code.register(function)
    _registered.add(function)
