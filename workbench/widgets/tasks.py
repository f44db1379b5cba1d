"""Work that is too slow for the GUI thread, apart from the live run."""

import contextlib
import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any, ClassVar

import shiboken6
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.base import turns
from workbench.base.declare.errors import plain_message
from workbench.base.waits import COMPILING, FOR_COMPILER, FOR_TABLE, TABULATING


def go_ahead_of_threads() -> None:
    """Before a change of much of the window: they wait until it has been made and painted."""
    turns.hold_back()
    QTimer.singleShot(0, lambda: QTimer.singleShot(0, turns.release))


class _Courier(QObject):
    """Brings calls to the GUI thread. A job's thread must not signal through its own task, which
    the GUI thread may be deleting at that very moment."""

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._on_sent)

    def _on_sent(self, call: Callable[[], None]) -> None:
        call()


_the_courier = functools.cache(_Courier)


class Task(QObject):
    """Runs one job at a time. A job that is waiting gives way to a newer one."""

    done = Signal(object)
    failed = Signal(object)  # an exception that has a plain message
    waits = Signal(str)  # what the job waits for, or "" when it goes on
    _all: ClassVar[weakref.WeakSet["Task"]] = weakref.WeakSet()

    def __init__(self, parent: QObject, *, keep_stale: bool = False) -> None:
        """With `keep_stale`, a result is delivered even though a newer job has been started."""
        super().__init__(parent)
        self._keep_stale = keep_stale
        self._latest: Callable[[], Any] | None = None
        self._running: Callable[[], Any] | None = None
        self._thread: threading.Thread | None = None
        self._courier = _the_courier()
        self._all.add(self)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def is_stale(self) -> bool:
        """For a long job to ask, so that it can give up."""
        return self._latest is not self._running

    def start(self, job: Callable[[], Any]) -> None:
        self._latest = job
        if self._running is None:
            self._running = job
            self._thread = threading.Thread(target=self._run, args=[job], name="task", daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        self._latest = None

    def _run(self, job: Callable[[], Any]) -> None:
        def report(notice: str, is_waiting: bool) -> None:
            self._send(self._on_waiting, notice if is_waiting else "")

        try:
            with (
                FOR_COMPILER.reported_to(functools.partial(report, COMPILING)),
                FOR_TABLE.reported_to(functools.partial(report, TABULATING)),
            ):
                result = job()
        except Exception as error:
            self._send(self._on_ended, job, None, error)
        else:
            self._send(self._on_ended, job, result, None)

    def _send(self, handler: Callable[..., None], *arguments: Any) -> None:
        """From the job's thread to the GUI thread, unless the task has been deleted by then."""

        def deliver() -> None:
            if shiboken6.isValid(self):
                handler(*arguments)

        with contextlib.suppress(RuntimeError):  # the application has ended meanwhile
            self._courier.sent.emit(deliver)

    def _on_waiting(self, notice: str) -> None:
        self.waits.emit(notice)

    def _on_ended(self, job: Callable[[], Any], result: Any, failure: Exception | None) -> None:
        latest = self._latest
        self._running = None
        if latest is not None and latest is not job:
            self.start(latest)
        if latest is not job and not (self._keep_stale and latest):
            return
        if failure is None:
            self.done.emit(result)
        elif plain_message(failure):
            self.failed.emit(failure)
        else:
            raise failure

    @classmethod
    def end_all(cls, seconds: float) -> None:
        for task in list(cls._all):
            task.cancel()
        for task in list(cls._all):
            if task._thread:
                task._thread.join(seconds)
