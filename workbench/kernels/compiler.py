"""Turns a rule into a kernel that can be called.

The code is looked for in this process first, and then in the cache. Only then does numba compile
it.
"""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from workbench.base.background import waiting
from workbench.base.garbage import collection_paused
from workbench.kernels import cache, machine, processors
from workbench.kernels.advice import explain_unplaced
from workbench.kernels.fingerprint import Fingerprint, fingerprint
from workbench.kernels.lanes import RuleError
from workbench.kernels.memory import PROTOTYPE, KernelRule

T = TypeVar("T")

_COMPILING = "Compiling for this processor. Each rule needs this only once…"
_POLL_SECONDS = 0.01
_STACK_BYTES = 32 << 20  # LLVM overflows the 512 KB that a Mac gives a QThread


@dataclass(frozen=True)
class Kernel:
    """Compiled code that is loaded into this process."""

    address: int
    run: KernelRule  # calling it releases the interpreter lock


_lock = threading.Lock()
_by_symbol: dict[str, Kernel] = {}
_built_in: dict[KernelRule, Kernel] = {}
_kept_alive: list[Any] = []  # objects whose addresses are in loaded code or in its name
_in_other_process: dict[KernelRule, threading.Thread | None] = {}  # each waits for its process


def compiled(rule: KernelRule) -> Kernel:
    """Return a rule's compiled code, from the cache if possible. Raise `RuleError` if it fails.

    A rule that reaches a user's code is read again at each call, since a notebook may have changed
    it.
    """
    if rule in _built_in:
        return _built_in[rule]
    found = fingerprint(rule)
    symbol = cache.symbol_for(found.digest)
    if symbol not in _by_symbol:
        with _lock:
            if symbol not in _by_symbol:
                address = machine.load(_object_code(rule, found, symbol), symbol)
                _by_symbol[symbol] = Kernel(address, PROTOTYPE(address))
    if found.is_built_in:
        _built_in[rule] = _by_symbol[symbol]
    return _by_symbol[symbol]


def compile_in_other_process(*rules: KernelRule, then: Callable[[], None] | None = None) -> None:
    """Have a second process compile these rules into the cache, since numba uses only one core.

    `compiled` waits for that process to store a rule. If one is started, it also calls `then`.
    All must be functions at the top level of their modules.
    """
    new = [rule for rule in rules if rule not in _built_in and rule not in _in_other_process]
    if not new:
        return
    with _lock:
        _in_other_process.update(dict.fromkeys(new))
        lacking = [one for one in new if cache.lacks(cache.symbol_for(fingerprint(one).digest))]
        if lacking:
            lines = ["import gc; gc.disable()", f"from {__name__} import compiled"]
            for rule in lacking:
                lines.append(f"from {rule.__module__} import {rule.__name__} as r; compiled(r)")
            if then:
                lines.append(f"from {then.__module__} import {then.__name__} as then; then()")
            other = threading.Thread(target=_run_python, args=["; ".join(lines)], daemon=True)
            other.start()
            _in_other_process.update(dict.fromkeys(lacking, other))


def _run_python(code: str) -> None:
    quiet = subprocess.DEVNULL
    isolation = "-I" if sys.flags.isolated else "-P"  # it must find the same libraries
    command = [sys.executable, isolation, "-c", code]
    with contextlib.suppress(OSError):
        subprocess.call(command, stdin=quiet, stdout=quiet, stderr=quiet)


def assembly(rule: KernelRule) -> str:
    """Return the kernel's instructions as text, for checking that its loops use vectors."""
    from workbench.kernels.translate import translate

    return _on_large_stack(lambda: machine.assembly(translate(rule, "kernel").module))


def _object_code(rule: KernelRule, found: Fingerprint, symbol: str) -> bytes:
    if other := _in_other_process.get(rule):
        with waiting(_COMPILING):
            while other.is_alive() and not cache.read(symbol):
                other.join(_POLL_SECONDS)
    if not found.opaque and (code := cache.read(symbol)):
        return code
    with waiting(_COMPILING):
        return _on_large_stack(lambda: _compile(rule, found, symbol))


def _compile(rule: KernelRule, found: Fingerprint, symbol: str) -> bytes:
    with collection_paused():
        from workbench.kernels.translate import translate

        translation = translate(rule, symbol)
    try:
        codes = {one: machine.object_code(translation.module, one) for one in processors.targets()}
    except RuleError as error:
        raise RuleError(explain_unplaced(str(error), rule)) from error
    if found.opaque or translation.holds_addresses:
        _kept_alive.append((found, translation.source))
    else:
        cache.write(symbol, codes)
    return next(codes[one] for one in processors.usable() if one in codes)


def _on_large_stack(work: Callable[[], T]) -> T:
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, name="compiler")
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread.start()
    finally:
        threading.stack_size(usual)
    try:
        return result.result()
    finally:
        thread.join()  # even after Ctrl-C, since two threads must never use LLVM at once
