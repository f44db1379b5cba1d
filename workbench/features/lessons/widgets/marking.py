"""Marks a folder of hand-ins from the window, in the background."""

import functools
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.features.lessons.homework.marks import WORKBOOK, Marks, earlier_marks
from workbench.features.lessons.lesson import Lesson
from workbench.widgets import preferences, prompts
from workbench.widgets.tasks import Task


def _marked(lesson: Lesson, folder: Path, out: Path, force: bool) -> tuple[Marks, Path]:
    marks = Marks(lesson, folder)
    marks.save(out, force=force)
    return marks, out


class Marker(QObject):
    """Asks where the hand-ins are and where the marks go, and reports how the marking went."""

    told = Signal(str)  # a message for the status bar

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.task = Task(self)
        self.task.notice_changed.connect(self.told)
        self.task.done.connect(self._on_marked)
        self.task.failed.connect(functools.partial(prompts.complain, window, "Nothing was marked."))

    def mark(self, lesson: Lesson) -> None:
        """Mark the hand-ins for a lesson."""
        if self.task.is_busy:
            prompts.tell(self._window, "Wait until the last folder is marked.")
            return
        start = preferences.last_folder()
        folder = prompts.folder(self._window, "Choose the folder of hand-ins", start)
        out = folder and prompts.folder(
            self._window, "Choose a folder for the marks", folder.parent
        )
        if not (folder and out):
            return
        earlier = earlier_marks(lesson, out)
        if prompts.may_replace(self._window, out, earlier):
            preferences.remember_folder(out)
            self.task.start(functools.partial(_marked, lesson, folder, out, bool(earlier)))

    def _on_marked(self, result: tuple[Marks, Path]) -> None:
        marks, out = result
        self.told.emit(f"Saved the marks in {out}")
        details = "\n\n".join(f"{one.file} {one.reason}." for one in marks.unmarked)
        box = prompts.tell(self._window, f"{marks}\n\nSee {out / WORKBOOK}.", details)
        box.setIcon(QMessageBox.Icon.Information)
