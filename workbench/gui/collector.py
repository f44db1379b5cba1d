"""Garbage collection on the GUI thread alone: in a worker it would destroy Qt objects there."""

import gc

from PySide6.QtCore import QObject, QTimer

_LASTING_OBJECTS = 20_000


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=250)
        self._survivors = 0
        self.timeout.connect(self._on_tick)
        gc.freeze()
        self.start()

    def _on_tick(self) -> None:
        """What starting up and compiling leave is set aside, or each pass would stall on it."""
        made = gc.get_count()[0]
        if made > 2000:
            # Counted this way because `gc.get_objects` would hold on to a tuple that another
            # thread is still filling, which makes that thread fail.
            self._survivors += max(made - gc.collect(), 0)
            if self._survivors > _LASTING_OBJECTS:
                gc.freeze()
                self._survivors = 0
