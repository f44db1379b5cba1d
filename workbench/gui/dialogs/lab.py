"""A lab: a few sliders, and figures that set theory beside simulation."""

import functools

from PySide6.QtWidgets import QWidget

from workbench.gui.common.look import look
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import Dialog, Plot, button, column, holder, label, row
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.editing.draft import Draft
from workbench.gui.forms.field import Form, entries_of
from workbench.plots.export import ALL
from workbench.plots.figure import Figure
from workbench.plots.theme import Theme
from workbench.teaching.lab import Finding, Lab


class LabDialog(Dialog):
    def __init__(self, parent: QWidget, lab: type[Lab]) -> None:
        super().__init__(parent, f"Lab: {lab.title}", 1140, 620)
        self.draft = Draft(lab, self)
        self.form = Form(self.draft, (), entries_of(lab))
        self.finding: Finding | None = None
        self.words = label("Simulating…", "rule")
        self.plots = {name: Plot(title, zoomable=False) for name, title in lab.plots.items()}
        self._export = button("Export…", self._open_export)
        self._export.setEnabled(False)
        side = holder(column(label(lab.advice()), self.form, self.words, "stretch", gap=12))
        side.setFixedWidth(round(310 * look().magnification))
        first, *rest = (
            (column(label(lab.plots[name], "heading"), (plot, 1), gap=2), 1)
            for name, plot in self.plots.items()
        )
        figures = column(first, (row(*rest, gap=10), 1), gap=8)
        body = row(side, (figures, 1), gap=14)
        self.setLayout(column((body, 1), self.buttons(self._export, close="Close"), margin=12))
        self._export.setDefault(False)
        self._task = Task(self, keep_stale=True)
        self._task.done.connect(self._show)
        self.finished.connect(self._task.cancel)
        self.draft.changed.connect(self._refresh)
        look().changed.connect(self._draw)
        self.draft.take(lab().to_data())

    def _refresh(self) -> None:
        self.form.refresh()
        if self.draft.value:
            self._task.start(self.draft.value.work_out)

    def _show(self, finding: Finding) -> None:
        self.finding = finding
        self.words.setText(finding.words)
        self._export.setEnabled(True)
        self._draw()

    def _draw(self) -> None:
        for name, drawn in self.finding.draw(look().theme).items() if self.finding else ():
            self.plots[name].show_figure(drawn)

    def _open_export(self) -> None:
        assert self.finding is not None
        titles = self.draft.spec.plots  # type: ignore[attr-defined]
        figures = functools.partial(_chosen, self.finding)
        PictureDialog(self, titles, figures, next(iter(titles))).open()


def _chosen(finding: Finding, plot: str, theme: Theme) -> list[Figure]:
    return [drawn for name, drawn in finding.draw(theme).items() if plot in (name, ALL)]
