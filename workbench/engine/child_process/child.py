"""A process for users' code, so that a hang or a crash there leaves the window working."""

import contextlib
import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from workbench.agents.plugins import Plugin, classes_of
from workbench.base.declare import InputError
from workbench.base.declare.errors import quoted
from workbench.base.declare.origin import users_classes
from workbench.engine.child_process.serving import Board, Room, either, serve
from workbench.engine.child_process.wire import Wire

T = TypeVar("T")
PATIENCE_SECONDS = 10.0  # for a user's class to check its settings
_POLL_SECONDS = 0.05
_SILENT_SECONDS = 3.0
_starting = threading.Lock()


class AbandonedError(InputError):
    """The caller stopped waiting, and the child was killed."""


@dataclass(frozen=True)
class Waiting:
    """A call that has not returned yet."""

    seconds: float  # not counting the child's start, compiling or making tables
    is_starting: bool
    is_compiling: bool
    is_tabulating: bool
    who: str  # the agent at work, in quotes
    place: str  # its file and line, where they are known

    @property
    def complaint(self) -> str:
        """Empty until the call has taken so long that the user should be told."""
        if self.seconds < _SILENT_SECONDS:
            return ""
        place = f" ({self.place})" if self.place else ""
        return f"{self.who} has not answered for {self.seconds:,.0f} s{place}. Reset ends it."


GiveUp = Callable[[Waiting], bool]


class Child:
    """Once it has ended, it cannot be used again."""

    def __init__(self, suspects: str) -> None:
        """`suspects` is named for a hang or a crash when no one agent is known to be at work."""
        self.suspects = suspects
        self.wire = Wire()
        self.has_ended = False
        context = multiprocessing.get_context("spawn")  # a fork would copy Qt's threads' locks
        self._board = context.RawValue(Board)
        self._connection, other_end = context.Pipe()
        self._process = context.Process(target=serve, args=(other_end, self._board), daemon=True)
        with other_end, _starting, _main_hidden():
            self._process.start()

    def call(self, function: Callable[[Room], T], give_up: GiveUp) -> T:
        """`give_up` is asked many times a second; if it says so, the child is killed."""
        packed = self.wire.pack(function)
        try:
            self._connection.send_bytes(packed)
            self._wait(give_up)
            packed = self._connection.recv_bytes()
        except (EOFError, OSError):
            raise self._death() from None
        result: T
        result, error = self.wire.unpack(packed)
        if error is not None:
            raise error
        return result

    def end(self) -> None:
        self.has_ended = True
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _wait(self, give_up: GiveUp) -> None:
        board = self._board
        began = time.monotonic()
        while not self._connection.poll(_POLL_SECONDS):
            if not self._process.is_alive():  # a process of its own may hold the pipe open
                raise EOFError
            if board.compiling or board.tabulating or not board.started:
                began = time.monotonic()
            seconds = time.monotonic() - began
            place = board.read("place")
            causes = not board.started, board.compiling, board.tabulating
            if give_up(Waiting(seconds, *causes, self._who(), place)):
                self.end()
                raise AbandonedError(f"{self._who()} was stopped before it had finished")

    def _who(self) -> str:
        return self._board.read("names") or self.suspects

    def _death(self) -> InputError:
        self._process.join(1)
        status = self._process.exitcode or 0
        self.end()
        if status < 0:
            how = f"crashed ({signal.strsignal(-status)})"
        elif status > 255:
            how = f"crashed (Windows status {status:#x})"
        else:
            how = f"ended its process (exit status {status})"
        return InputError(f"{self._who()} {how}")


@contextlib.contextmanager
def _main_hidden() -> Iterator[None]:
    """Or the child would first run the script that opened the window, and open another."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def suspects_in(description: Any) -> str:
    return either(getattr(kind, "kind", "") for kind in users_classes(description))


def run_apart(experiment: Any, job: Callable[[], T], give_up: GiveUp) -> T:
    """Do a job that simulates or traces: in a child if the experiment has users' code, else here.

    The job is pickled, so it may be a closure, but must hold nothing of Qt's. A crash raises
    `InputError`, as does giving up.
    """
    if not users_classes(experiment):
        return job()
    return _once(suspects_in(experiment), job, give_up)


def try_plugin(path: Path, give_up: GiveUp) -> Plugin:
    """Read a user's file and run it in a child, to see that it neither hangs nor crashes."""
    plugin = Plugin.read(path)

    def load(room: Room) -> None:
        classes_of(plugin)

    def check(room: Room) -> None:
        for kind in classes_of(plugin):
            with contextlib.suppress(InputError):  # the form will show what is wrong
                kind()

    def give_up_checking(waiting: Waiting) -> bool:
        if waiting.seconds > PATIENCE_SECONDS:
            raise InputError(
                f"a class in {quoted(path.name)} did not finish being checked in "
                f"{PATIENCE_SECONDS:g} s; mend its code"
            )
        return give_up(waiting)

    child = Child(quoted(path.name))
    try:
        child.call(load, give_up)  # which has no time limit, since libraries may be slow to import
        child.call(check, give_up_checking)
    finally:
        child.end()
    return plugin


def _once(suspects: str, job: Callable[[], T], give_up: GiveUp) -> T:
    child = Child(suspects)
    try:
        return child.call(lambda room: job(), give_up)
    finally:
        child.end()
