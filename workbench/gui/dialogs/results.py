"""The dialog that exports a folder of results, like the one that the command line writes."""

import functools
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from workbench.base.declare import InputError
from workbench.base.declare.errors import plain_message
from workbench.features.plots.export import subject_pictures
from workbench.figures.subject import Subject
from workbench.results.report import Report, check_trace
from workbench.results.saving.binning import is_too_long
from workbench.results.saving.folder import ResultsFolder
from workbench.widgets import prompts
from workbench.widgets.preferences import last_folder, remember_folder
from workbench.widgets.widgets import STRETCH, Dialog, button, column, label, row, say, sentence


def _fresh_folder(title: str) -> Path:
    stem = prompts.file_stem(title)
    folder = last_folder() / f"{stem}-results"
    number = 1
    while folder.exists():
        number += 1
        folder = folder.with_name(f"{stem}-results-{number}")
    return folder


class ResultsDialog(Dialog):
    """Asks where to write the results, and which files to include.

    Args:
        parent: The window that owns the dialog.
        report: The results to write.
        subject: What the plots are made from.
        opened: The experiment's own file, which an export never replaces.
    """

    chosen = Signal(object)  # a function that writes the folder and returns a message

    def __init__(
        self, parent: QWidget, report: Report, subject: Subject, opened: Path | None
    ) -> None:
        super().__init__(parent, "Export results", 560, 200)
        self._report = report
        self._subject = subject
        self._opened = opened
        self.folder = QLineEdit(str(_fresh_folder(report.experiment.title)))
        self.folder.setAccessibleName("Folder")
        self.pictures = QCheckBox("The &plots, as PNG")
        self.traced = QCheckBox("Every &step of run")
        self.every_step = QCheckBox("&Every step of the curves, which is over a million rows")
        self.pictures.setChecked(True)
        self.carries = QCheckBox("which &carry the experiment")
        self.carries.setChecked(True)
        self.pictures.toggled.connect(self.carries.setEnabled)
        self.run = QSpinBox(minimum=1, maximum=report.experiment.runs)
        self.run.setEnabled(False)
        self.run.setValue(subject.watch.run + 1 if subject.watch else 1)
        self.run.setAccessibleName("Run to trace")
        self.traced.toggled.connect(self.run.setEnabled)
        self._message = label(role="fault")
        self._message.hide()
        what = f"Writes the summary, runs, curves and comparisons up to step {report.step:,} as CSV"
        intro = " ".join([f"{what}, and the experiment that gives them.", *report.notes])
        place = row(label("Folder", wrap=False), (self.folder, 1), button("Choose…", self._browse))
        trace = row(self.traced, self.run, label("as trace.csv", wrap=False), STRETCH)
        plots = row(self.pictures, self.carries, STRETCH)
        parts = label(intro), place, plots, trace, self.every_step, self._message, STRETCH
        self.setLayout(
            column(*parts, self.buttons(button("Export", self.export)), margin=12, gap=8)
        )
        self.every_step.setVisible(is_too_long(report.experiment))

    def _browse(self) -> None:
        if chosen := prompts.folder(self, "Export results to", last_folder()):
            self.folder.setText(str(chosen))

    def export(self) -> None:
        """Check the options, and emit `chosen` if they are valid."""
        report = self._report
        subject = self._subject
        with_pictures = self.pictures.isChecked()
        trace = self.run.value() if self.traced.isChecked() else None
        try:
            if not self.folder.text().strip():
                raise InputError("name a folder")
            folder = last_folder() / Path(self.folder.text().strip()).expanduser()
            if trace:
                check_trace(report.experiment, trace, report.step)
            results = ResultsFolder(
                folder,
                report.experiment,
                with_pictures,
                trace,
                self._opened,
                self.every_step.isChecked(),
                bare=not self.carries.isChecked(),
            )
        except (InputError, OSError, RuntimeError) as error:  # RuntimeError: an unknown ~user
            say(self._message, sentence(plain_message(error) or str(error)))
            return
        if not prompts.may_replace(self, folder, results.earlier):
            return

        def write() -> str:
            draw = functools.partial(subject_pictures, subject, report.as_run, results.bare)
            written = results.save(report, draw if with_pictures else None)
            return f"Wrote {len(written)} files to {folder}"

        remember_folder(folder.parent)
        self.chosen.emit(write)
        self.accept()
