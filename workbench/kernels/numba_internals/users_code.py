"""Reads what users have told numba about their functions, and gives those all of its passes."""

from types import FunctionType
from typing import Any

from numba.core import compiler
from numba.core.typing import templates
from numba.extending import register_jitable

from workbench.kernels.numba_internals.llvm_only import RULE_OPTIONS, LlvmOnlyLibrary


class _LlvmOnlyCompiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = LlvmOnlyLibrary("rule")


def jit_options(jitted: Any) -> dict[str, Any]:
    """Return the arguments of `numba.jit` that would compile a function as this one is."""
    options = jitted.targetoptions | {"locals": jitted.locals}
    if not jitted._can_compile:
        options["signature_or_function"] = list(jitted.nopython_signatures)
    return dict(options)


def has_overload(function: FunctionType) -> bool:
    """Tell whether an `@overload` gives numba other code than the function's own."""
    for known, numba_type in templates.builtin_registry.globals:
        if known is function:
            for template in numba_type.templates:
                overload = getattr(template, "_overload_func", None)
                # `register_jitable` makes an overload too, but with the function's own code.
                if getattr(overload, "__module__", None) != "numba.core.extending":
                    return True
    return False


def register(function: FunctionType) -> None:
    """Let compiled code call a user's function, in which all that numba knows may be used."""
    options = {"forceinline": True, "no_cfunc_wrapper": True, **RULE_OPTIONS}
    register_jitable(pipeline_class=_LlvmOnlyCompiler, **options)(function)
