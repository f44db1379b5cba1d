"""The thread that simulates."""

import math
import threading
import time

from PySide6.QtCore import QThread, Signal

from workbench.base.background import checkpoint
from workbench.session.messages import Request
from workbench.session.session import Session

_SNAPSHOT_SECONDS = 0.015  # a little under a screen's refresh, since a wait ends late
_SECONDS_PER_CELL = 3e-4
_PATIENCE_SECONDS = 0.09


def _snapshot_seconds(request: Request) -> float:
    """Drawing and ranking a large study often would leave little time for running it."""
    cells = len(request.swept.cells) if request.swept and not request.experiment else 0
    return max(_SNAPSHOT_SECONDS, cells * _SECONDS_PER_CELL)


class Worker(QThread):
    """Only the latest request counts, and only one snapshot is on its way at a time."""

    updated = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._changed = threading.Condition()
        self._request = Request()
        self._may_send = True
        self._stopping = False
        self._session = Session(lambda: None if self._stopping else self._request)

    @property
    def notice(self) -> str:
        """Why the worker is silent: it compiles, or waits for users' code. Otherwise empty."""
        return self._session.notice

    def ask(self, request: Request) -> None:
        with self._changed:
            self._request = request
            self._changed.notify()

    def acknowledge(self) -> None:
        with self._changed:
            self._may_send = True
            self._changed.notify()

    def stop(self) -> None:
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
                and time.monotonic() - followed < _PATIENCE_SECONDS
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
            worth_showing = playing or not busy or now - followed >= _PATIENCE_SECONDS
            if unsent and due and worth_showing and self._may_send:
                self._may_send = unsent = False
                sent = began  # or the work for a frame would lengthen it
                self.updated.emit(session.snapshot())
            if not busy:
                self._rest(session.request, unsent, sent + interval if playing else math.inf)

    def _rest(self, request: Request, unsent: bool, until: float) -> None:
        """Until there is another request, or a snapshot is due and may be sent."""

        def has_news() -> bool:
            return self._stopping or self._request != request

        is_paced = until < math.inf
        with self._changed:
            if is_paced:
                self._changed.wait_for(has_news, until - time.monotonic())
            self._changed.wait_for(lambda: has_news() or (self._may_send and (unsent or is_paced)))
