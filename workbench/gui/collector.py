"""Collects garbage only on the GUI thread, since Qt objects must not be destroyed on another."""

import gc

from PySide6.QtCore import QObject, QTimer

_LASTING_OBJECTS = 20_000


class Collector(QTimer):
    """A timer that takes the place of Python's automatic garbage collection."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=250)
        self._survivors = 0
        self.timeout.connect(self._on_tick)
        gc.freeze()
        self.start()

    def _on_tick(self) -> None:
        """Collect garbage, and freeze long-lived objects so that later collections skip them."""
        made = gc.get_count()[0]
        if made > 2000:
            # Counted this way because `gc.get_objects` would hold on to a tuple that another
            # thread is still filling, which makes that thread fail.
            self._survivors += max(made - gc.collect(), 0)
            if self._survivors > _LASTING_OBJECTS:
                gc.freeze()
                self._survivors = 0
