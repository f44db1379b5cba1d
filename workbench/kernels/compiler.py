"""Compiles kernels once and keeps their machine code in the user's cache folder.

numba's own cache misses edits to a callee in another file and needs numba imported, which alone
takes most of a second. This one is keyed on every function that a kernel reaches.
"""

import contextlib
import ctypes
import functools
import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from workbench import folders
from workbench.files import replacing
from workbench.kernels import lanes, layout
from workbench.kernels.lanes import RuleError

# A kernel takes the address of an int64 array of arguments and an operation, and returns a status.
KernelRule = Callable[[int, int], int]
PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)

_PRIMITIVES = (lanes.__name__, layout.__name__)
_COMPILER_FILES = ("vector_types.py", "memory_types.py", "translate.py", "compiler.py", "lanes.py")
_C_LIBRARY = ("memset", "memcpy", "memmove", "log", "exp", "pow", "sin", "cos", "tanh", "log1p")
# Constants are then read in place; a JIT's usual model spends an instruction on each one's address.
_ADDRESSING = (
    {"reloc": "pic", "codemodel": "small"} if sys.platform == "linux" else {"reloc": "static"}
)
_CHECKSUM = hashlib.sha256().digest_size

_lock = threading.Lock()
_loaded: dict[KernelRule, "Kernel"] = {}
_aside: dict[KernelRule, subprocess.Popen[bytes] | None] = {}
compiling = threading.Event()  # set while numba works, so that a window can say why it waits


@dataclass(frozen=True)
class Kernel:
    address: int
    run: KernelRule  # releases the interpreter lock


def compiled(rule: KernelRule) -> Kernel:
    if rule not in _loaded:
        with _lock:
            if rule not in _loaded:
                _loaded[rule] = _load(rule)
    return _loaded[rule]


def compile_aside(rule: KernelRule) -> None:
    """Have another process put a module's kernel in the cache, since numba uses one core."""
    if rule in _loaded or rule in _aside or getattr(sys, "frozen", False):
        return
    with _lock, contextlib.suppress(OSError):
        _aside[rule] = None
        folders.cache().mkdir(parents=True, exist_ok=True)
        if os.access(folders.cache(), os.W_OK) and not _cached(_symbol(rule)).exists():
            code = f"import {__name__} as c, {rule.__module__} as m; c.compiled(m.{rule.__name__})"
            quiet = subprocess.DEVNULL
            command = [sys.executable, "-P", "-c", code]
            _aside[rule] = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)


def _symbol(rule: KernelRule) -> str:
    return f"kernel_{_fingerprint(rule)}"


def _cached(symbol: str) -> Path:
    return folders.cache() / f"{symbol}.o"


@contextlib.contextmanager
def _announced() -> Iterator[None]:
    compiling.set()
    try:
        yield
    finally:
        compiling.clear()


def assembly(rule: KernelRule) -> str:
    """The kernel's instructions, for checking that its loops are vectorised."""
    return str(_machine().emit_assembly(_translate(rule, "kernel")))


def _load(rule: KernelRule) -> Kernel:
    import llvmlite.binding as llvm

    name, engine = _symbol(rule), _engine()
    if other := _aside.get(rule):
        with _announced():
            other.wait()
    if not engine.get_function_address(name):
        engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(rule, name)))
        engine.finalize_object()
    address = engine.get_function_address(name)
    return Kernel(address, PROTOTYPE(address))


def _object_code(rule: KernelRule, name: str) -> bytes:
    path = _cached(name)
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_CHECKSUM:]).digest() == stored[:_CHECKSUM]:
            return stored[_CHECKSUM:]
    with _announced():
        code = bytes(_machine().emit_object(_translate(rule, name)))
    with contextlib.suppress(OSError):  # without a writable cache, each launch compiles again
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def _translate(rule: KernelRule, name: str) -> Any:
    import llvmlite.binding as llvm

    from workbench.kernels.translate import translate

    kernel, *helpers = _reached(rule)
    module = translate(kernel, helpers, name)
    builder = llvm.create_pass_builder(_machine(), llvm.create_pipeline_tuning_options(3))
    # Once the kernel is inlined into numba's wrapper, the wrapper's error path is dead code.
    builder.getModulePassManager().run(module, builder)
    for symbol in (*module.functions, *module.global_variables):
        if symbol.is_declaration and not (symbol.name[:5] == "llvm." or symbol.name in _C_LIBRARY):
            raise RuleError(f"a compiled rule cannot raise, print or allocate ({symbol.name})")
    # Left alone, a store of `where(c, new, old)` becomes a masked store, which AMD processors
    # before AVX-512 take dozens of cycles over.
    return llvm.parse_assembly(str(module).replace("  store <", "  store volatile <"))


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _outside_values(function: FunctionType) -> list[Any]:
    scope = function.__globals__
    names = [name for code in _codes(function.__code__) for name in code.co_names]
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    values += [scope[name] for name in names if name in scope]
    for module in values:  # for a rule that says `compiled.exp(x)`; numba knows NumPy already
        if isinstance(module, ModuleType) and module.__name__ != "numpy":
            found = (vars(module)[name] for name in names if name in vars(module))
            values += [value for value in found if not any(value is seen for seen in values)]
    return [*values, function.__defaults__]


def _reached(rule: Any) -> list[FunctionType]:
    found = [rule]
    for function in found:
        for value in _outside_values(function):
            is_rule = isinstance(value, FunctionType) and value.__module__ not in _PRIMITIVES
            if is_rule and value not in found:
                found.append(value)
    return found


def _fingerprint(rule: KernelRule) -> str:
    functions = _reached(rule)

    def described(value: Any) -> Any:
        if isinstance(value, np.ndarray):  # its repr leaves out digits and elements
            return value.dtype, value.shape, value.tobytes()
        if isinstance(value, ModuleType):
            return value.__name__
        if value is None or not callable(value):
            return "code" if isinstance(value, CodeType) else value
        return functions.index(value) if value in functions else getattr(value, "__name__", value)

    parts: list[Any] = [_toolchain()]
    for function in functions:
        for code in _codes(function.__code__):
            parts += [code.co_code, code.co_names, *map(described, code.co_consts)]
        parts += map(described, _outside_values(function))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@functools.cache
def _toolchain() -> str:
    import llvmlite  # each numba release pins its llvmlite
    import llvmlite.binding as llvm

    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in _COMPILER_FILES)
    facts = (
        hashlib.sha256(sources).hexdigest(),
        llvmlite.__version__,
        sys.version,
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
        os.environ.get("NUMBA_BOUNDSCHECK"),
    )
    return repr(facts)


def _new_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=3,
        jit=True,
        **_ADDRESSING if target.name.startswith("x86") else {},
    )


_machine = functools.cache(_new_machine)


@functools.cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _new_machine())
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))  # a thread may be in a kernel at exit
    return engine
