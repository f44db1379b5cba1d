"""Runs functions that are too slow for the GUI thread on a thread of their own."""

import contextlib
import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any, ClassVar

import shiboken6
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.base.background import (
    CancelledError,
    Supervisor,
    pause_threads,
    resume_threads,
    supervised_by,
)
from workbench.base.declare.errors import plain_message


def pause_threads_until_painted() -> None:
    """Hold background work back until a large change to the window has been made and painted.

    The GUI thread drops the interpreter lock in most calls to Qt, and must then wait for any busy
    thread to give it back. Laying out a page beside such a thread takes three times as long.
    """
    pause_threads()
    QTimer.singleShot(0, lambda: QTimer.singleShot(0, resume_threads))


class _Courier(QObject):
    """Carries calls to the GUI thread.

    A background thread must not emit its task's signals, because the GUI thread may be deleting
    that task at the same moment.
    """

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._on_sent)

    def _on_sent(self, call: Callable[[], None]) -> None:
        call()


_the_courier = functools.cache(_Courier)


class _Call(Supervisor):
    """Supervises one function call that a `Task` runs in the background."""

    def __init__(self, on_notice: Callable[[str], None]) -> None:
        self.cancelled = False
        self._on_notice = on_notice

    def is_cancelled(self) -> bool:
        return self.cancelled

    def show_notice(self, notice: str) -> None:
        self._on_notice(notice)


class Task(QObject):
    """Runs one function at a time off the GUI thread, and emits its result on the GUI thread.

    Only the newest function counts. Starting another cancels the one that is running, which ends
    at its next `checkpoint()`, or has its child process killed. A cancelled call emits no result.

    Args:
        parent: The object that owns the task.
        keep_stale: Let the running function finish, and emit its result, before the newest starts.
            This keeps a view moving while a slider asks faster than it can be answered.
    """

    done = Signal(object)  # the function's result
    failed = Signal(object)  # an exception with a message for users; any other is raised
    notice_changed = Signal(str)  # why the function waits, or "" when it goes on
    _all: ClassVar[weakref.WeakSet["Task"]] = weakref.WeakSet()

    def __init__(self, parent: QObject | None, *, keep_stale: bool = False) -> None:
        super().__init__(parent)
        self._keep_stale = keep_stale
        self._running: _Call | None = None
        self._next: Callable[[], Any] | None = None
        self._thread: threading.Thread | None = None
        self._courier = _the_courier()
        self._all.add(self)

    @property
    def is_busy(self) -> bool:
        """Whether a function is running, even a cancelled one."""
        return self._running is not None

    def start(self, function: Callable[[], Any]) -> None:
        """Run `function` now, or as soon as the one that is running has ended."""
        if self._running:
            self._running.cancelled |= not self._keep_stale
            self._next = function
            return
        self._running = _Call(functools.partial(self._send, self._on_notice))
        # Only the thread holds the function, so its data is freed even if the task is deleted.
        work = functools.partial(self._run, function, self._running)
        self._thread = threading.Thread(target=work, name="task", daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Cancel the function that is running, and forget any that waits to start."""
        self._next = None
        if self._running:
            self._running.cancelled = True

    def _run(self, function: Callable[[], Any], call: _Call) -> None:
        try:
            with supervised_by(call):
                result = function()
        except (Exception, CancelledError) as error:
            self._send(self._on_ended, call, None, error)
        else:
            self._send(self._on_ended, call, result, None)

    def _send(self, handler: Callable[..., None], *arguments: Any) -> None:
        """Call `handler` on the GUI thread, unless the task has been deleted by then."""

        def deliver() -> None:
            if shiboken6.isValid(self):
                handler(*arguments)

        with contextlib.suppress(RuntimeError):  # the application has ended meanwhile
            self._courier.sent.emit(deliver)

    def _on_notice(self, notice: str) -> None:
        self.notice_changed.emit(notice)

    def _on_ended(self, call: _Call, result: Any, failure: Exception | None) -> None:
        following = self._next
        self._running = self._next = None
        if following:
            self.start(following)
        if call.cancelled:
            return
        if failure is None:
            self.done.emit(result)
        elif plain_message(failure):
            self.failed.emit(failure)
        else:
            raise failure

    @classmethod
    def end_all(cls, seconds: float) -> None:
        """Cancel every task, and wait up to `seconds` for each one's thread to end."""
        for task in list(cls._all):
            task.cancel()
        for task in list(cls._all):
            if task._thread:
                task._thread.join(seconds)
