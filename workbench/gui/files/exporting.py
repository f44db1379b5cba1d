"""The commands that export results and pictures."""

import dataclasses
import functools
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from workbench.base.background import CancelledError, Supervisor, current_supervisor, supervised_by
from workbench.base.declare import InputError
from workbench.engine.child_process.child import SILENT_SECONDS, run_isolated
from workbench.features.plots.catalogue import PLOTS
from workbench.features.plots.finished import ALL, figures_of
from workbench.features.stage.staged_run import StagedRun
from workbench.features.stage.state import StageState
from workbench.features.stage.still import STAGE
from workbench.figures.figure import Figure
from workbench.figures.page import Page
from workbench.figures.painting.picture import image
from workbench.figures.subject import Subject
from workbench.figures.theme import Theme
from workbench.gui.running.display import Display
from workbench.gui.running.transport import Transport
from workbench.session.tracing import IsolatedReport
from workbench.widgets import prompts
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import sentence

_TITLES = {name: one.title for name, one in PLOTS.items()} | {STAGE: "The stage"}
_EXPORTING = "Exporting…"


class _EndedByReset(Supervisor):
    """Lets the Reset command cancel an export that is stuck in a user's code.

    The code counts as stuck when it has not responded for `SILENT_SECONDS`.
    """

    how_to_cancel = "Reset ends it."

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._epoch = transport.request.epoch

    def run(self, export: Callable[[], str]) -> str:
        """Call `export` on a task's thread, and raise `InputError` if Reset ends it."""
        self._task = current_supervisor()
        try:
            with supervised_by(self):
                return export()
        except CancelledError as error:
            raise InputError(str(error)) from None

    def should_kill(self, silent_seconds: float) -> bool:
        return silent_seconds >= SILENT_SECONDS and self._transport.request.epoch != self._epoch

    def show_notice(self, notice: str) -> None:
        self._task.show_notice(notice)


class Exporting(QObject):
    """Opens the export dialogs, and writes result folders one by one in the background."""

    told = Signal(str)

    def __init__(self, display: Display, window: QWidget) -> None:
        super().__init__(window)
        self._display = display
        self._window = window
        self._waiting: list[Callable[[], str]] = []
        self._afterwards: Callable[[], object] | None = None
        self._writer = Task(self)
        self._writer.done.connect(self._on_written)
        self._writer.failed.connect(self._on_failed)
        self._writer.notice_changed.connect(self._on_notice)

    @property
    def is_writing(self) -> bool:
        """Whether a folder of results is being written."""
        return self._writer.is_busy

    def once_written(self, do: Callable[[], object]) -> None:
        """Call `do` once all pending exports are on disk. It is not called if one fails."""
        self._afterwards = do

    def _subject(self) -> Subject:
        subject = self._display.subject()
        assert subject is not None
        return dataclasses.replace(subject, cursor=None)

    def results(self) -> None:
        """Open the dialog that exports a folder of results."""
        from workbench.gui.dialogs.results import ResultsDialog

        if report := self._display.report():
            transport = self._display.transport
            safe = IsolatedReport(report)
            dialog = ResultsDialog(self._window, safe, self._subject(), transport.document.path)
            dialog.chosen.connect(self._write)
            dialog.open()

    def _write(self, job: Callable[[], str]) -> None:
        self._waiting.append(functools.partial(_EndedByReset(self._display.transport).run, job))
        self._next()

    def _next(self) -> None:
        if self._writer.is_busy:
            return
        if self._waiting:
            self.told.emit(_EXPORTING)
            self._writer.start(self._waiting.pop(0))
        elif do := self._afterwards:
            self._afterwards = None
            do()

    def _on_notice(self, notice: str) -> None:
        self.told.emit(notice or _EXPORTING)

    def _on_written(self, message: str) -> None:
        self.told.emit(message)
        self._next()

    def _on_failed(self, error: Exception) -> None:
        self._afterwards = None
        self.told.emit("")
        prompts.complain(self._window, "Nothing was exported, and no file was changed.", error)
        self._next()

    def picture(self, plot: str) -> None:
        """Open the dialog that exports a picture, with this plot chosen."""
        from workbench.gui.dialogs.picture import PictureDialog

        if (report := self._display.report()) is None:
            return
        subject = self._subject()

        def figures(name: str, theme: Theme) -> list[Figure]:
            return figures_of(dataclasses.replace(subject, theme=theme), name)

        carried = dict.fromkeys((*PLOTS, STAGE, ALL), report.as_run)
        carried["study"] = subject.swept or report.as_run
        dialog = PictureDialog(self._window, _TITLES, figures, plot, carried, self._film())
        dialog.exported.connect(self.told)
        dialog.open()

    def _film(self) -> Callable[[], list[StageState]] | None:
        """Return a function that makes the frames of the stage's GIF, or None without a run."""
        snapshot = self._display.transport.snapshot
        experiment = snapshot.experiment
        if not (experiment and snapshot.watches):
            return None
        staged_run = StagedRun(experiment, [watch.cell for watch in snapshot.watches], snapshot.run)
        return lambda: run_isolated(experiment, staged_run.film, SILENT_SECONDS)

    def copy(self, plot: str) -> None:
        """Put a picture of this plot on the clipboard."""
        if not self._display.results():
            return
        try:
            picture = image(figures_of(self._subject(), plot), Page())
        except InputError as error:
            self.told.emit(f"Nothing was copied. {sentence(str(error))}")
        else:
            QGuiApplication.clipboard().setImage(picture)
            self.told.emit(f"Copied {_TITLES[plot]}.")
