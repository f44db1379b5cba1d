"""The thread that simulates the window's experiment and streams its results."""

import math
import threading
import time

from PySide6.QtCore import QThread, Signal

from workbench.base.background import checkpoint
from workbench.session.messages import SessionRequest
from workbench.session.session import Session

_SNAPSHOT_SECONDS = 0.015  # a little under one screen refresh, since timers fire late
_FLAT_OUT_SECONDS = 0.04  # fewer pictures leave more of the processor to the simulation
_SECONDS_PER_CELL = 3e-4
_SHORT_WORK_SECONDS = 0.09  # work that ends within this time is finished before it is shown


def _snapshot_seconds(request: SessionRequest) -> float:
    """Return the least seconds between updates of the window. A large sweep needs more."""
    if request.experiment:
        return _FLAT_OUT_SECONDS if request.is_flat_out else _SNAPSHOT_SECONDS
    cells = len(request.swept.cells) if request.swept else 0
    return max(_SNAPSHOT_SECONDS, cells * _SECONDS_PER_CELL)


class Worker(QThread):
    """A thread that drives a `Session`, and emits its snapshots through `updated`.

    Only the latest request counts. Qt queues signals without limit, so no snapshot is sent until
    the one before it has been acknowledged.
    """

    updated = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._changed = threading.Condition()
        self._request = SessionRequest()
        self._may_send = True
        self._stopping = False
        self._session = Session(lambda: None if self._stopping else self._request)

    @property
    def notice(self) -> str:
        """What the worker is waiting for, such as the compiler or a user's code, or ""."""
        return self._session.notice

    def ask(self, request: SessionRequest) -> None:
        """Give the worker a new request, in place of any that it has not yet taken."""
        with self._changed:
            self._request = request
            self._changed.notify()

    def acknowledge(self) -> None:
        """Say that the last snapshot has been drawn, so that the next may be sent."""
        with self._changed:
            self._may_send = True
            self._changed.notify()

    def stop(self) -> None:
        """Ask the thread to end. This does not wait for it."""
        with self._changed:
            self._stopping = True
            self._changed.notify()

    def run(self) -> None:
        try:
            self._follow(self._session)
        finally:
            self._session.close()

    def _follow(self, session: Session) -> None:
        unsent = busy = False
        followed = sent = 0.0  # when the last request was taken up, and the last snapshot begun
        while not self._stopping:
            checkpoint()
            request = self._request
            # A short job is finished and shown before the next is begun. Otherwise a moving
            # slider would cancel every one, and half-drawn curves would flicker.
            finishing = (
                busy
                and not session.request.playing
                and time.monotonic() - followed < _SHORT_WORK_SECONDS
            )
            if request != session.request and not finishing:
                session.follow(request)
                followed = time.monotonic()
                unsent = True
            playing = session.request.playing
            unsent = unsent or busy or playing
            began = time.monotonic()
            busy = session.work()
            now = time.monotonic()
            interval = _snapshot_seconds(session.request)
            due = now - sent >= interval or not (busy or playing)
            worth_showing = playing or not busy or now - followed >= _SHORT_WORK_SECONDS
            if unsent and due and worth_showing and self._may_send:
                self._may_send = unsent = False
                sent = began  # so that the time spent on a frame counts towards the interval
                self.updated.emit(session.snapshot())
            if not busy:
                self._rest(session.request, unsent, sent + interval if playing else math.inf)

    def _rest(self, request: SessionRequest, unsent: bool, until: float) -> None:
        """Wait until there is another request, or until a snapshot is due and may be sent."""

        def has_news() -> bool:
            return self._stopping or self._request != request

        is_paced = until < math.inf
        with self._changed:
            if is_paced:
                self._changed.wait_for(has_news, until - time.monotonic())
            self._changed.wait_for(lambda: has_news() or (self._may_send and (unsent or is_paced)))
