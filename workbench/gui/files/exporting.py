"""The export commands."""

import dataclasses
import functools
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.engine.child_process.child import Waiting, run_apart
from workbench.features.plots.catalogue import PLOTS
from workbench.features.plots.finished import ALL, figures_of
from workbench.features.stage.director import Director
from workbench.features.stage.shot import Shot
from workbench.features.stage.still import STAGE
from workbench.figures.figure import Figure
from workbench.figures.page import Page
from workbench.figures.painting.picture import image
from workbench.figures.subject import Subject
from workbench.figures.theme import Theme
from workbench.gui.running.display import Display
from workbench.session.tracing import TracedApart
from workbench.widgets import prompts
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import sentence

_TITLES = {name: one.title for name, one in PLOTS.items()} | {STAGE: "The stage"}


class Exporting(QObject):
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

    @property
    def is_writing(self) -> bool:
        return self._writer.is_busy

    def once_written(self, do: Callable[[], object]) -> None:
        """Calls `do` when the exports under way are on disk, and never if one of them fails."""
        self._afterwards = do

    def _subject(self) -> Subject:
        subject = self._display.subject()
        assert subject is not None
        return dataclasses.replace(subject, cursor=None)

    def results(self) -> None:
        from workbench.gui.dialogs.results import ResultsDialog

        if report := self._display.report():
            transport = self._display.transport
            safe = TracedApart(report, functools.partial(self._give_up, transport.request.epoch))
            dialog = ResultsDialog(self._window, safe, self._subject(), transport.document.path)
            dialog.chosen.connect(self._write)
            dialog.open()

    def _give_up(self, epoch: int, waiting: Waiting) -> bool:
        """On the writer's thread. Reset ends an export only if users' code has long been silent."""
        if not waiting.complaint:
            return False
        self.told.emit(waiting.complaint)
        return self._display.transport.request.epoch != epoch

    def _write(self, job: Callable[[], str]) -> None:
        self._waiting.append(job)
        self._next()

    def _next(self) -> None:
        if self._writer.is_busy:
            return
        if self._waiting:
            self.told.emit("Exporting…")
            self._writer.start(self._waiting.pop(0))
        elif do := self._afterwards:
            self._afterwards = None
            do()

    def _on_written(self, message: str) -> None:
        self.told.emit(message)
        self._next()

    def _on_failed(self, error: Exception) -> None:
        self._afterwards = None
        self.told.emit("")
        prompts.complain(self._window, "Nothing was exported, and no file was changed.", error)
        self._next()

    def picture(self, plot: str) -> None:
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

    def _film(self) -> Callable[[], list[Shot]] | None:
        """A job that shoots the start of the run on the stage, if there is one."""
        snapshot = self._display.transport.snapshot
        experiment = snapshot.experiment
        if not (experiment and snapshot.watches):
            return None
        director = Director(experiment, [watch.cell for watch in snapshot.watches], snapshot.run)
        return lambda: run_apart(experiment, director.film, lambda waiting: bool(waiting.complaint))

    def copy(self, plot: str) -> None:
        if not self._display.results():
            return
        try:
            picture = image(figures_of(self._subject(), plot), Page())
        except InputError as error:
            self.told.emit(f"Nothing was copied. {sentence(str(error))}")
        else:
            QGuiApplication.clipboard().setImage(picture)
            self.told.emit(f"Copied {_TITLES[plot]}.")
