"""Garbage collection on the GUI thread alone: in a worker it would destroy Qt objects there."""

import gc

from PySide6.QtCore import QObject, QTimer

_LASTING_OBJECTS = 20_000


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=250)
        self.timeout.connect(self._on_tick)
        gc.freeze()
        self.start()

    def _on_tick(self) -> None:
        """What starting up and compiling leave is set aside, or each pass would stall on it."""
        if gc.get_count()[0] > 2000:
            gc.collect()
            if len(gc.get_objects()) > _LASTING_OBJECTS:
                gc.freeze()
