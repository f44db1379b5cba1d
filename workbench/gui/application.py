"""The Qt application, which also hears of the files that macOS asks it to open."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """A `QApplication` that emits `file_opened` when macOS asks it to open a file.

    Other systems pass the file on the command line. macOS sends an event, even at launch.
    """

    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        # A Mac also sends each word of the command line, which has been read already.
        if event.file() and event.file() not in sys.orig_argv:
            self.file_opened.emit(Path(event.file()))
        return True
