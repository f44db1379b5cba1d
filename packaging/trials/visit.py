"""Drives the real window from inside the installed app, and writes down what it saw.

The trial has Python import this as the app starts, so the app is opened by its own icon. Only the
system's dialog for a file's name is replaced. Widgets are found by name, and never by position.
"""

import importlib
import json
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from workbench.base import folders
from workbench.base.exiting import exit_at_once
from workbench.base.qt import require_qt
from workbench.gui import app

HERE = Path(__file__).parent
LESSON = "softmax"
LOOKING_SECONDS = 2  # before a quick user presses Run
seen: dict[str, Any] = {}


def attach(name: str) -> None:
    """Have the visit of this name made as soon as the window is open."""
    usual = app.start

    def start(*arguments: Any, **more: Any) -> Any:
        from PySide6.QtCore import QTimer

        window = usual(*arguments, **more)
        QTimer.singleShot(0, lambda: Visit(window).make(name))
        return window

    def leave(status: int) -> NoReturn:
        (HERE / f"{name}.json").write_text(json.dumps(seen | {"status": status}), "utf-8")
        exit_at_once(status)

    require_qt(display=True)
    app.start = start
    vars(app)["exit_at_once"] = leave  # an icon does not pass on the exit status


class Visit:
    """One stay in the window."""

    def __init__(self, window: Any) -> None:
        self.window = window
        self.drive: Any = importlib.import_module("driving")  # the tests' helpers

    def make(self, name: str) -> None:
        """Take the steps of a visit, and quit."""
        first = self.run, self.take_lesson, self.hand_in, self.read_workbook, self.run_own_agent
        steps: tuple[Callable[[], None], ...] = first if name == "first" else (self.come_back,)
        try:
            for step in steps:
                step()
                self.drive.wait(0.5)
                self._photograph(step.__name__)
        except Exception:
            seen["failure"] = traceback.format_exc()
            self._photograph("failure")
        self.window.document.history.setClean()
        self.window.commands["quit"].trigger()

    def _photograph(self, name: str) -> None:
        self.window.screen().grabWindow(self.window.winId()).save(str(HERE / f"{name}.png"))

    def run(self) -> None:
        window, transport = self.window, self.window.transport
        self.drive.until(window.windowHandle().isExposed)
        shown = time.perf_counter()
        ready: list[float] = []

        def has_looked() -> bool:
            if not ready and transport.snapshot.stage_state:
                ready.append(time.perf_counter() - shown)
            return time.perf_counter() > shown + LOOKING_SECONDS

        self.drive.until(has_looked)
        began = time.perf_counter()
        window.commands["run"].trigger()
        self.drive.until(lambda: transport.snapshot.outcomes and not window.docks.is_behind)
        window.repaint()
        seen["first_curve_seconds"] = time.perf_counter() - began
        seen["ready_seconds"] = ready[0] if ready else time.perf_counter() - shown
        window.toolbar.speed.setValue(self.drive.FLAT_OUT)
        self.drive.until(lambda: transport.snapshot.finished)
        self.drive.settle(window)
        seen["compiled"] = "numba" in sys.modules or any(folders.cache().glob("kernel_*"))

    def take_lesson(self) -> None:
        learn, drive = self.window.workspaces.page("learn"), self.drive
        self.window.open_lesson(LESSON)
        drive.until(lambda: learn.view)
        drive.enter(learn.header.student, "Student 1")
        for scene in range(len(learn.answers.lesson.scenes)):
            learn.go(scene)
            drive.until(lambda: learn.view.visuals)
            if cards := learn.view.text_column.cards:
                drive.click(cards[0])
            if not learn.view.answer.has_run:
                view = learn.view
                drive.click(view.primary if view.primary.isEnabled() else view.aside)
            drive.until(lambda: learn.view.answer.has_run)
        seen["scenes_done"] = learn.answers.done

    def hand_in(self) -> None:
        from PySide6.QtWidgets import QApplication, QDialog

        from workbench.widgets import prompts

        report = HERE / "hand-in.pdf"

        def file_to_write(parent: Any, title: str, suggestion: Path) -> Path:
            seen["first_save"] = str(suggestion.parent)
            return report

        def is_written() -> bool:
            if isinstance(question := QApplication.activeModalWidget(), QDialog):
                question.accept()
            return report.exists()

        prompts.file_to_write = file_to_write
        self.drive.click(self.window.workspaces.page("learn").header.hand_in)
        self.drive.until(is_written)

    def read_workbook(self) -> None:
        from workbench.features.importing.widgets.dialog import DataDialog

        window = self.window
        window.filing.take(HERE / "test.xlsx")
        preview = self.drive.dialog(window, DataDialog)
        self.drive.until(preview.use.isEnabled)
        self.drive.click(preview.use)
        self.drive.settle(window)
        seen["workbook_means"] = list(window.document.value.testbed.first_means())

    def run_own_agent(self) -> None:
        import psutil

        import workbench

        window = self.window
        window.document.history.setClean()
        window.filing.start_from(workbench.load(runs=20, steps=200))
        window.workspaces.go_to("compare")
        window.commands["theme dark"].trigger()
        window.agent_files.load(HERE / "own_agent.py")
        self.drive.settle(window)
        window.commands["run"].trigger()
        self.drive.until(lambda: window.transport.snapshot.finished)
        self.drive.settle(window)
        seen["agents"] = [one.cell.agent.kind for one in window.transport.snapshot.outcomes]
        seen["agent_process"] = int((HERE / "agent-process").read_text())
        seen["children"] = [child.pid for child in psutil.Process().children(recursive=True)]

    def come_back(self) -> None:
        from workbench.widgets.look import look

        learn = self.window.workspaces.page("learn")
        self.window.open_lesson(LESSON)
        self.drive.until(lambda: learn.view and learn.view.visuals)
        seen.update(theme=look().mode, student=learn.header.student.text())
        seen["scenes_done"] = learn.answers.done
