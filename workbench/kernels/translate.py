"""Turns a kernel into LLVM code with numba. Imported only when the cache lacks a kernel."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import NamedTuple

import llvmlite.binding as llvm
import numba
from numba.core.errors import NumbaError, NumbaPedanticWarning
from numba.extending import register_jitable

from workbench.kernels import state_types, struct_types  # noqa: F401  (they register their types)
from workbench.kernels.advice import NO_LIBRARIES, gist
from workbench.kernels.lanes import RuleError
from workbench.kernels.snapshot import Snapshot

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_registered: set[FunctionType] = set()


class Translation(NamedTuple):
    module: llvm.ModuleRef
    source: Snapshot
    holds_addresses: bool  # numba points at a large array, where it copies a small one


@contextlib.contextmanager
def _our_settings() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for other code; `workbench.compiled.debug` is for rules.

    numba would optimise each helper on its own, and then again in each caller. Doing it once, for
    the whole kernel, takes half the time.
    """
    config = numba.config
    config.reload_config()
    usual = config.DISABLE_JIT, config.OPT
    config.DISABLE_JIT, config.OPT = False, type(config.OPT)(0)
    try:
        yield
    finally:
        config.DISABLE_JIT, config.OPT = usual


def translate(rule: Callable[[int, int], int], name: str) -> Translation:
    """A module that needs nothing from numba and exports only the rule, as `name`."""
    try:
        with (
            _our_settings(),
            warnings.catch_warnings(action="ignore", category=NumbaPedanticWarning),
        ):
            source = Snapshot(rule)
            for helper in source.helpers:
                if helper not in _registered:
                    register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(helper)
                    _registered.add(helper)
            compiled = numba.cfunc("int64(int64, int64)", **_OPTIONS)(source.kernel)
    except (NumbaError, TypeError) as error:
        raise RuleError(gist(str(error))) from error
    except (AttributeError, AssertionError, NotImplementedError) as error:
        # numba's versions of NumPy's functions take any argument for an array.
        raise RuleError(f"{NO_LIBRARIES} ({type(error).__name__}: {error})") from error
    module = llvm.parse_assembly(compiled.inspect_llvm().replace(" noinline", " alwaysinline"))
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "internal"
    for function in module.functions:
        if not function.is_declaration and function.name != compiled.native_name:
            function.add_function_attribute("alwaysinline")
    entry = module.get_function(compiled.native_name)
    entry.name, entry.linkage = name, "external"
    return Translation(module, source, compiled._library.has_dynamic_globals)
