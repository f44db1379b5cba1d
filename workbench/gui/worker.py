"""The thread that simulates."""

import math
import threading
import time

from PySide6.QtCore import QThread, Signal

from workbench.gui.session import Session, Wish

_FRAME_SECONDS, _SECONDS_PER_CELL = 0.018, 3e-4
_PATIENCE_SECONDS = 0.09


def _frame_seconds(wish: Wish) -> float:
    """Drawing and ranking a large study often would leave little time for running it."""
    cells = len(wish.swept.cells) if wish.swept and not wish.experiment else 0
    return max(_FRAME_SECONDS, cells * _SECONDS_PER_CELL)


class Worker(QThread):
    """Only the latest wish counts, and only one frame is on its way at a time."""

    framed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._changed = threading.Condition()
        self._wish = Wish()
        self._may_send = True
        self._stopping = False

    def ask(self, wish: Wish) -> None:
        with self._changed:
            self._wish = wish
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
        session = Session()
        unsent, busy, followed, sent = False, False, 0.0, 0.0
        while not self._stopping:
            wish = self._wish
            # A short job is finished and shown before the next is begun. Otherwise a moving
            # slider would cancel every one, and half-drawn curves would flicker.
            finishing = (
                busy
                and not session.wish.playing
                and time.monotonic() - followed < _PATIENCE_SECONDS
            )
            if wish is not session.wish and not finishing:
                session.follow(wish)
                followed, unsent = time.monotonic(), True
            playing = session.wish.playing
            unsent = unsent or busy or playing
            busy = session.work()
            now = time.monotonic()
            interval = _frame_seconds(session.wish)
            due = now - sent >= interval or not (busy or playing)
            worth_showing = playing or not busy or now - followed >= _PATIENCE_SECONDS
            if unsent and due and worth_showing and self._may_send:
                self._may_send, unsent, sent = False, False, now
                self.framed.emit(session.frame())
            if not busy:
                self._rest(session.wish, unsent, sent + interval if playing else math.inf)

    def _rest(self, wish: Wish, unsent: bool, until: float) -> None:
        with self._changed:
            if self._stopping or self._wish is not wish:
                return
            if not self._may_send:
                self._changed.wait()
            elif until < math.inf:
                self._changed.wait(until - time.monotonic())
            elif not unsent:
                self._changed.wait()
