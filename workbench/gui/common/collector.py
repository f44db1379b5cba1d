"""Garbage collection on the GUI thread alone: in a worker it would destroy Qt objects there."""

import gc

from PySide6.QtCore import QObject, QTimer

from workbench.kernels.compiler import compiling


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=250)
        self._lasting = True
        self.timeout.connect(self._collect)
        gc.freeze()
        self.start()

    def _collect(self) -> None:
        """What starting up and compiling leave is set aside, or each pass would stall on it."""
        if self._lasting or compiling.is_set():
            gc.collect()
            gc.freeze()
        elif gc.get_count()[0] > 2000:
            gc.collect()
        self._lasting = compiling.is_set()
