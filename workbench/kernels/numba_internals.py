"""Holds every use of numba's private API, which may change in any release.

The other modules use only `numba`, `numba.types` and `numba.extending`. After an upgrade of numba,
the tests of this file show which name has changed.
"""

import contextlib
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numba
from numba.core import cgutils, codegen, compiler, imputils
from numba.core.typeconv import Conversion
from numba.core.typing import templates


class _Unloaded:
    """A proxy for numba's code generator, for code that numba compiles but never loads."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def set_env(self, *_: object) -> None:
        """Skip storing a function's Python environment, which no kernel reads."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class _LlvmOnlyLibrary(codegen.JITCodeLibrary):
    """Collects a function's LLVM code, and neither optimises it nor makes machine code of it.

    numba would do both for every helper, which takes a third of the time. Only the whole kernel is
    ever run, and `machine` compiles that.
    """

    @property
    def codegen(self) -> Any:
        return _Unloaded(self._codegen)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _LlvmOnlyCompiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _LlvmOnlyLibrary(self.state.targetctx.codegen(), "rule")


# A division by 0 gives an infinity or NaN. Without numba's runtime, a rule cannot allocate.
RULE_OPTIONS = {"error_model": "numpy", "_nrt": False}
# What is compiled with these can be read as LLVM code, but cannot be called.
COMPILE_OPTIONS = {"pipeline_class": _LlvmOnlyCompiler, **RULE_OPTIONS}
# A helper is always inlined, and never called from C.
HELPER_OPTIONS = {"forceinline": True, "no_cfunc_wrapper": True, **COMPILE_OPTIONS}
SAFE_CONVERSION = Conversion.safe

signature = templates.signature
declare_function = cgutils.get_or_insert_function


def type_calls(function: Any, typer: Callable[[tuple[Any, ...]], Any]) -> None:
    """Register `typer` with numba to type calls of `function`.

    It takes the argument types, and returns a `signature`, or None if they do not fit.
    """

    class Template(templates.AbstractTemplate):
        def generic(self, given: tuple[Any, ...], _: Any) -> Any:
            return typer(given)

    templates.infer_global(function)(Template)


def type_attributes(kind: type, typer: Callable[[Any, str], Any]) -> None:
    """Register `typer` with numba to type the attributes of values of the type `kind`.

    It returns None for an attribute that does not exist.
    """

    class Template(templates.AttributeTemplate):
        key = kind

        def generic_resolve(self, owner: Any, name: str) -> Any:
            return typer(owner, name)

    templates.infer_getattr(Template)


def lower_as_placeholder(kind: type) -> None:
    """Compile constants of the numba type `kind` to a dummy, since the type holds their data."""
    imputils.lower_constant(kind)(lambda context, *_: context.get_dummy_value())


@contextlib.contextmanager
def compiling_unoptimised() -> Iterator[None]:
    """Make numba compile even under NUMBA_DISABLE_JIT, and leave the optimising to us.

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


def holds_addresses(cfunc: Any) -> bool:
    """Tell whether compiled code holds addresses of this process, and so cannot be cached."""
    return bool(cfunc._library.has_dynamic_globals)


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
