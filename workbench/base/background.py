"""Lets long work be cancelled, report what it is waiting for, and leave time for the GUI thread.

The work calls `checkpoint()` in each round of a long loop, and wraps a slow step in `with
waiting(...)` to tell the user about it. The code that starts the work wraps it in `with
supervised_by(...)`. Without a supervisor, as in a script, nothing is cancelled or shown.
"""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar

_CHECKPOINTS_PER_SLEEP = 16
_SLEEP_SECONDS = 1e-4
_LONGEST_PAUSE_SECONDS = 0.25  # in case the window waits for a thread that it has paused


class CancelledError(BaseException):
    """Ends work whose result is no longer needed.

    Like `KeyboardInterrupt`, it is not a failure, so `except Exception` lets it pass.
    """


class Supervisor:
    """Can cancel background work, and receives its status messages. This base class does nothing.

    Its methods are called on the thread that does the work.
    """

    how_to_cancel = ""  # tells the user how to stop code that hangs

    def is_cancelled(self) -> bool:
        """Tell whether the work should end at its next checkpoint."""
        return False

    def should_kill(self, silent_seconds: float) -> bool:
        """Tell whether to kill a child process whose user code has not answered for this long."""
        return self.is_cancelled()

    def show_notice(self, notice: str) -> None:
        """Show a status message about a slow step. An empty `notice` clears the message."""


_NO_SUPERVISOR = Supervisor()
_supervisor = ContextVar("supervisor", default=_NO_SUPERVISOR)
_notice = ContextVar("notice", default="")
_checkpoints_passed = itertools.count(1)
_may_run = threading.Event()
_may_run.set()


def current_supervisor() -> Supervisor:
    """Return the supervisor of this thread's work."""
    return _supervisor.get()


@contextlib.contextmanager
def supervised_by(supervisor: Supervisor) -> Iterator[None]:
    """Let `supervisor` cancel the work in this block, and receive its status messages."""
    token = _supervisor.set(supervisor)
    try:
        yield
    finally:
        _supervisor.reset(token)


@contextlib.contextmanager
def waiting(notice: str) -> Iterator[None]:
    """Show `notice` to the user while the block runs."""
    token = _notice.set(notice)
    current_supervisor().show_notice(notice)
    try:
        yield
    finally:
        _notice.reset(token)
        current_supervisor().show_notice(_notice.get())


def checkpoint() -> None:
    """Let other threads run, and raise `CancelledError` if this work has been cancelled."""
    if threading.current_thread() is not threading.main_thread():
        if not _may_run.is_set() and not _may_run.wait(_LONGEST_PAUSE_SECONDS):
            resume_threads()
        # Small NumPy calls drop the interpreter lock and take it back at once. That restarts the
        # wait of any thread that wants the lock, so only a real sleep hands it over.
        if next(_checkpoints_passed) % _CHECKPOINTS_PER_SLEEP == 0:
            time.sleep(_SLEEP_SECONDS)
    if current_supervisor().is_cancelled():
        raise CancelledError


def pause_threads() -> None:
    """Stop every thread but the main one at its next checkpoint, until `resume_threads`."""
    _may_run.clear()


def resume_threads() -> None:
    """Resume the threads that `pause_threads` paused."""
    _may_run.set()
