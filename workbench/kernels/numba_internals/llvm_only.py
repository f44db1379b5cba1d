"""Has numba stop at LLVM code that is not optimised, and that needs nothing of numba to run."""

import contextlib
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import cgutils, codegen
from numba.core.registry import cpu_target

# A division by 0 gives an infinity or NaN. Without numba's runtime, a rule cannot allocate.
RULE_OPTIONS = {"error_model": "numpy", "_nrt": False}


class _Unloaded:
    """A proxy for numba's code generator, for code that numba compiles but never loads."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def set_env(self, *_: object) -> None:
        """Skip storing a function's Python environment, which no kernel reads."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class LlvmOnlyLibrary(codegen.CodeLibrary):
    """Collects a function's LLVM code, and neither optimises it nor makes machine code of it.

    numba would do both for every helper, and copy into it all that it calls. Only the whole kernel
    is ever run, so it is linked once, and `machine` compiles that.
    """

    def __init__(self, name: str) -> None:
        super().__init__(_Unloaded(cpu_target.target_context.codegen()), name)
        self._modules: list[llvm.ModuleRef] = []
        self._called: dict[Any, None] = {}

    def add_ir_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not (function.is_declaration or function.linkage):
                function.linkage = "weak_odr"  # a user's `@njit` function brings its own copy
        self.add_llvm_module(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        self._modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        self._called[library] = None

    def linked(self) -> llvm.ModuleRef:
        """Return one module with this code and all that it calls."""
        whole = llvm.parse_assembly("")
        libraries: list[Any] = [self]
        for library in libraries:  # the list grows
            if isinstance(library, LlvmOnlyLibrary):
                libraries += [one for one in library._called if one not in libraries]
                for module in library._modules:
                    whole.link_in(module, preserve=True)
            else:  # numba forbids inlining what it has not optimised
                code = str(library._get_module_for_linking()).replace(" noinline", " alwaysinline")
                whole.link_in(llvm.parse_assembly(code))
        return whole

    _get_module_for_linking = linked  # numba calls this when a user's `@njit` function needs ours

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def finalize(self) -> None:
        pass

    get_function = get_llvm_str = get_asm_str = None  # abstract in numba, but never called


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


def holds_addresses(module: llvm.ModuleRef) -> bool:
    """Tell whether compiled code holds addresses of this process, and so cannot be cached."""
    return any(one.name.startswith("numba.dynamic.globals") for one in module.global_variables)
