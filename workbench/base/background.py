"""Lets long work be cancelled, say why it waits, and give way to the window.

The work itself needs only two things from here. It calls `checkpoint()` in each round of a long
loop, and it puts a slow step that the user should hear of inside `with waiting(...)`. The code
that starts the work does so inside `with supervised_by(...)`. Where there is no supervisor, as
in a script, both do nothing.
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
    """Decides whether some work goes on, and hears why it waits. This base class never cancels.

    Its methods are called on the thread that does the work.
    """

    how_to_cancel = ""  # a sentence for a user whose code does not answer

    def is_cancelled(self) -> bool:
        """Tell whether the work should end at its next checkpoint."""
        return False

    def should_kill(self, silent_seconds: float) -> bool:
        """Tell whether to kill a child process in which users' code has been silent so long."""
        return self.is_cancelled()

    def show_notice(self, notice: str) -> None:
        """Tell the user why the work waits. An empty notice means that it goes on."""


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
    """Put the work that this thread does inside the block under `supervisor`."""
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
    """Let the threads that `pause_threads` stopped go on."""
    _may_run.set()
