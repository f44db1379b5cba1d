"""Starts a child process, calls functions in it, and kills it if they are cancelled."""

import contextlib
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing import resource_tracker
from types import ModuleType
from typing import Any, TypeVar

from workbench.base.background import CancelledError, current_supervisor
from workbench.base.declare import InputError
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.serving import ChildStatus, either, serve, workers
from workbench.engine.child_process.wire import Wire

T = TypeVar("T")
SILENT_SECONDS = 3.0  # after which the user is told that their code does not answer
_POLL_SECONDS = 0.05
_STARTING = "Starting a process for your code…"
# The libraries under NumPy read these as they load, and would start a thread for every core.
_THREAD_COUNTS = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")]
_ONE_THREAD = dict.fromkeys([*_THREAD_COUNTS, "VECLIB_MAXIMUM_THREADS"], "1")
_start_lock = threading.Lock()


class TimeLimitError(InputError):
    """Users' code took longer than it was allowed, and its process was killed."""


class Child:
    """A child process that calls the functions it is sent. It cannot be used after it has ended.

    Args:
        suspects: The names to blame for a hang or a crash, if the child has not said which agent
            or testbed is running.
        is_worker: Whether it is one of several that share the cores, so that it gets one thread.
    """

    def __init__(self, suspects: str, is_worker: bool = False) -> None:
        self._is_worker = is_worker
        self.suspects = suspects
        self.wire = Wire()
        self.has_ended = False
        context = multiprocessing.get_context("spawn")  # a fork would copy Qt's threads' locks
        self._status = context.RawValue(ChildStatus)
        self._status.write("notice", _STARTING)
        self._connection, other_end = context.Pipe()
        self._process = context.Process(target=serve, args=(other_end, self._status), daemon=True)
        variables = _ONE_THREAD if is_worker else {}
        with other_end, _start_lock, _starting_with(variables), _interrupts_held():
            self._process.start()
        if is_worker:
            workers[id(self)] = self._status

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    def call(
        self, function: Callable[[], T], limit_seconds: float = math.inf, grace_seconds: float = 0
    ) -> T:
        """Call `function` in the child, and return its result or raise its error.

        Meanwhile this thread's `Supervisor` is told of any delay, and may have the child killed.
        The time that the child takes to start, to compile or to make tables is never counted.

        Args:
            function: It is pickled, so it may be a closure, but it must hold no Qt object.
            limit_seconds: How long the call may take.
            grace_seconds: How long even a cancelled call may take. This spares a child that will
                be used again, since a new one is slow to start.

        Raises:
            CancelledError: The supervisor had the child killed.
            TimeLimitError: The call took longer than `limit_seconds`.
            InputError: The child crashed or exited.
        """
        self.send(function)
        self._wait_for_answer(limit_seconds, grace_seconds)
        result: T = self.receive()
        return result

    def send(self, function: Callable[[], Any]) -> None:
        """Have the child call `function`, without waiting. `receive` gives the result."""
        packed = self.wire.pack(function)
        with contextlib.suppress(OSError):  # the child has died, which `receive` reports
            self._connection.send_bytes(packed)

    def has_answered(self, seconds: float = 0) -> bool:
        """Tell whether the child has answered or died. Wait up to so many `seconds` for that."""
        try:
            return self._connection.poll(seconds) or not self._process.is_alive()
        except OSError:
            return True

    @property
    def pid(self) -> int:
        """The number of the process."""
        return self._process.pid or 0

    @property
    def running(self) -> str:
        """The name of the user's code that the child is running, or ""."""
        return str(self._status.read("names")).strip('"')

    def receive(self) -> Any:
        """Return the answer or raise its error, once `has_answered` is true."""
        try:
            if not self._connection.poll():  # a process that it started may hold the pipe open
                raise EOFError
            packed = self._connection.recv_bytes()
        except (EOFError, OSError):
            raise self._crash_error() from None
        result, error = self.wire.unpack(packed)
        if error is not None:
            raise error
        return result

    def end(self) -> None:
        """Kill the process and its workers, whatever they are doing."""
        import psutil

        self.has_ended = True
        workers.pop(id(self), None)
        started = []
        if not self._is_worker and self._process.is_alive():
            with contextlib.suppress(psutil.Error):
                started = psutil.Process(self.pid).children(recursive=True)
        self._process.kill()
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.join()
        self._connection.close()

    def _wait_for_answer(self, limit_seconds: float, grace_seconds: float) -> None:
        supervisor = current_supervisor()
        began = time.monotonic()
        shown = ""
        try:
            while not self.has_answered(_POLL_SECONDS):
                if notice := self._status.read("notice"):
                    began = time.monotonic()
                seconds = time.monotonic() - began
                if not notice and seconds >= SILENT_SECONDS:
                    notice = f"{self._complaint(seconds)} {supervisor.how_to_cancel}".rstrip()
                if notice != shown:
                    supervisor.show_notice(shown := notice)
                if seconds >= grace_seconds and supervisor.should_kill(seconds):
                    self.end()
                    raise CancelledError(f"{self._culprit()} was stopped before it had finished")
                if seconds > limit_seconds:
                    self.end()
                    raise TimeLimitError(f"{self._complaint(seconds)} It was stopped.")
        finally:
            if shown:
                supervisor.show_notice("")

    def _culprit(self) -> str:
        return str(self._status.read("names") or self.suspects)

    def _complaint(self, seconds: float) -> str:
        place = self._status.read("place")
        where = f" ({place})" if place else ""
        return f"{self._culprit()} has not answered for {seconds:,.0f} s{where}."

    def _crash_error(self) -> InputError:
        self._process.join(1)
        status = self._process.exitcode or 0
        self.end()
        if status < 0:
            how = f"crashed ({signal.strsignal(-status)})"
        elif status > 255:
            how = f"crashed (Windows status {status:#x})"
        else:
            how = f"ended its process (exit status {status})"
        return InputError(f"{self._culprit()} {how}")


@contextlib.contextmanager
def _starting_with(variables: dict[str, str]) -> Iterator[None]:
    """Set a child's environment variables, and hide `__main__` so that it runs no script again."""
    main, usual = sys.modules["__main__"], os.environ.copy()
    method = multiprocessing.get_start_method(allow_none=True)
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ.update(variables)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in variables:
            del os.environ[name]
        os.environ.update({name: usual[name] for name in variables if name in usual})
        # Starting a process settles the method, which a script may still want to choose.
        multiprocessing.set_start_method(method, force=True)


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Delay Ctrl-C. A child inherits that, and so prints no traceback while it is starting."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would let Ctrl-C through again
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def suspects_in(experiment: Any) -> str:
    """Return the names of an experiment's user-defined kinds, quoted and joined by "or"."""
    return either(getattr(kind, "kind", "") for kind in users_classes(experiment))


def run_isolated(experiment: Any, function: Callable[[], T], limit_seconds: float = math.inf) -> T:
    """Call `function` in a new child process if `experiment` has users' code, and here if not.

    Any function of the window that simulates or traces an experiment goes through this.
    `Child.call` describes the arguments and the errors.
    """
    if not users_classes(experiment):
        return function()
    with Child(suspects_in(experiment)) as child:
        return child.call(function, limit_seconds)
