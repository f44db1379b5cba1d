"""Uses LLVM to optimise a module, to make machine code for a processor, and to load it."""

import ctypes
import functools
from typing import Any

from workbench.kernels.advice import NO_EFFECTS, NO_LIBRARIES
from workbench.kernels.lanes import RuleError
from workbench.kernels.processors import Processor, host

_C_LIBRARY = (
    "memset",
    "memcpy",
    "memmove",
    "log",
    "exp",
    "pow",
    "sin",
    "cos",
    "tanh",
    "log1p",
    "sqrt",
)


def object_code(module: Any, processor: Processor) -> bytes:
    """Return a module's optimised machine code. Raise `RuleError` if it needs Python to run."""
    machine = _machine(processor)
    return bytes(machine.emit_object(_optimised(module.clone(), machine)))


def assembly(module: Any) -> str:
    """Return a module's optimised instructions as text."""
    machine = _machine(host())
    return str(machine.emit_assembly(_optimised(module, machine)))


def load(code: bytes, symbol: str) -> int:
    """Load object code into this process for good, and return the address of one of its symbols."""
    import llvmlite.binding as llvm

    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return int(engine.get_function_address(symbol))


def _optimised(module: Any, machine: Any) -> Any:
    import llvmlite.binding as llvm

    tuning = llvm.create_pipeline_tuning_options(3)
    tuning.loop_vectorization = False  # rules are vector code already
    tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    # Once every function is inlined, the paths of errors that cannot happen are dead code.
    builder.getModulePassManager().run(module, builder)
    for symbol in (*module.functions, *module.global_variables):
        is_available = symbol.name.startswith("llvm.") or symbol.name in _C_LIBRARY
        if symbol.is_declaration and not is_available:
            raise RuleError(f"{NO_EFFECTS} ({symbol.name}); {NO_LIBRARIES}")
    # Left alone, a store of `where(c, new, old)` becomes a masked store, which AMD processors
    # before AVX-512 take dozens of cycles over.
    return llvm.parse_assembly(str(module).replace("  store <", "  store volatile <"))


def _new_machine(processor: Processor) -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # The small code model would be 1% faster, but aborts if constants land 2 GB from their code.
    addressing = {"reloc": "static"} if target.name.startswith("x86") else {}
    return target.create_target_machine(cpu=name, features=features, opt=3, jit=True, **addressing)


_machine = functools.cache(_new_machine)


@functools.cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _new_machine(host()))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))  # a thread may be in a kernel at exit
    return engine
