"""Starts a child process, calls functions in it, and kills it if they are cancelled."""

import contextlib
import math
import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, TypeVar

from workbench.base.background import CancelledError, current_supervisor
from workbench.base.declare import InputError
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.serving import ChildStatus, either, serve
from workbench.engine.child_process.wire import Wire

T = TypeVar("T")
SILENT_SECONDS = 3.0  # after which the user is told that their code does not answer
_POLL_SECONDS = 0.05
_STARTING = "Starting a process for your code…"
_start_lock = threading.Lock()


class TimeLimitError(InputError):
    """Users' code took longer than it was allowed, and its process was killed."""


class Child:
    """A child process that calls the functions it is sent. It cannot be used after it has ended.

    Args:
        suspects: The names to blame for a hang or a crash, if the child has not said which agent
            or testbed is running.
    """

    def __init__(self, suspects: str) -> None:
        self.suspects = suspects
        self.wire = Wire()
        self.has_ended = False
        context = multiprocessing.get_context("spawn")  # a fork would copy Qt's threads' locks
        self._status = context.RawValue(ChildStatus)
        self._status.write("notice", _STARTING)
        self._connection, other_end = context.Pipe()
        self._process = context.Process(target=serve, args=(other_end, self._status), daemon=True)
        with other_end, _start_lock, _main_module_hidden():
            self._process.start()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    def call(
        self, function: Callable[[], T], limit_seconds: float = math.inf, grace_seconds: float = 0
    ) -> T:
        """Call `function` in the child, and return its result or raise its error.

        Meanwhile this thread's supervisor hears why the call waits, and may have the child killed.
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
        packed = self.wire.pack(function)
        try:
            self._connection.send_bytes(packed)
            self._wait_for_answer(limit_seconds, grace_seconds)
            packed = self._connection.recv_bytes()
        except (EOFError, OSError):
            raise self._crash_error() from None
        result: T
        result, error = self.wire.unpack(packed)
        if error is not None:
            raise error
        return result

    def end(self) -> None:
        """Kill the process, whatever it is doing."""
        self.has_ended = True
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _wait_for_answer(self, limit_seconds: float, grace_seconds: float) -> None:
        supervisor = current_supervisor()
        began = time.monotonic()
        shown = ""
        try:
            while not self._connection.poll(_POLL_SECONDS):
                if not self._process.is_alive():  # a process that it started may hold the pipe open
                    raise EOFError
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
def _main_module_hidden() -> Iterator[None]:
    """Hide `__main__`, so that the child does not run the script that opened the window."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def suspects_in(experiment: Any) -> str:
    """Return the quoted kinds of the users' classes in an experiment, joined by "or"."""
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
