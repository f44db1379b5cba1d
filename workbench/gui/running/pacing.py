"""Updates text and tables during a run no faster than they can be read."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from workbench.gui.running.transport import Transport
from workbench.widgets.look import look

_READING_SECONDS = 0.2


class ReadingPace(QObject):
    """Calls `refresh` as the run advances, at a readable rate and while `widget` is visible."""

    def __init__(self, widget: QWidget, transport: Transport, refresh: Callable[[], None]) -> None:
        super().__init__(widget)
        self._widget = widget
        self._transport = transport
        self._refresh = refresh
        self._refreshed_at = 0.0
        self._later = QTimer(self, singleShot=True, interval=round(1000 * _READING_SECONDS))
        self._later.timeout.connect(self.ask)
        widget.installEventFilter(self)
        transport.updated.connect(self.ask)
        look().changed.connect(self.ask)

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.ask()
        return False

    def ask(self) -> None:
        """Refresh now, or a little later if the last refresh was too recent."""
        if not self._widget.isVisible():
            return
        now = time.monotonic()
        is_fast = self._transport.request.speed * _READING_SECONDS > 1
        if is_fast and self._transport.is_running and now - self._refreshed_at < _READING_SECONDS:
            if not self._later.isActive():
                self._later.start()
            return
        self._refreshed_at = now
        self._refresh()
