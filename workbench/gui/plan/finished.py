"""The analysis of a finished test: what the document's data file shows."""

import functools
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedLayout, QWidget

from workbench.analysis.finished import words
from workbench.analysis.finished.analysis import MOST_DRAWN, Analysis
from workbench.datafiles.chances import SHARES
from workbench.datafiles.table import open_table
from workbench.declare import InputError, typed_numbers
from workbench.declare.errors import plain_message
from workbench.gui.common.grid import Grid
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    holder,
    label,
    make_selectable,
    paper_page,
    row,
    say,
    sentence,
    tip,
)
from workbench.gui.editing.document import Document
from workbench.gui.plan.chart import ChartView
from workbench.gui.plan.log_part import LogPart
from workbench.gui.plan.reporting import write_report
from workbench.testbeds import TESTBEDS
from workbench.testbeds.data import Data

_WIDEST = 940
_MOST_LISTED = 200
_CHOICES = ("control", "split", "period", "alpha")
_ALPHA = Data.params()["alpha"]
_FILE_ORDER = (None, "the file's order")
_PERSONALISING = "To see whether personalising would have paid, mark a Context under Columns…"
_INVITATION = (
    "Drop your test's data on this window: a log with a row for each visitor, or a workbook of "
    "daily visitors and conversions. You get who won, by how much, and how surely."
)


def _analysed(testbed: dict[str, Any]) -> Analysis:
    data = TESTBEDS.parse(testbed)
    assert isinstance(data, Data)
    if data.control not in (None, *data.arm_names()):  # the file's arms have changed
        data = data.replace(control=None)
    return Analysis(data)


def _spare_columns(data: Data) -> list[str]:
    """Those that might hold a period."""
    request = data.request()
    with open_table(request.reading, request.wanted()) as table:
        names = table.references(range(len(table.names)))
    return [name for name in names if name not in (*request.wanted(), *data.arm_names())]


def _sheet(*parts: Any) -> QWidget:
    return paper_page(column(*parts, STRETCH, margin=20, gap=10), _WIDEST)


class FinishedTest(QWidget):
    import_asked = Signal()
    columns_asked = Signal()
    simulation_asked = Signal()
    told = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._file: object = None  # the keys that read what is shown
        self._periods: list[str] = []
        self._is_stale = True
        self.analysis: Analysis | None = None
        self._analyser = Task(self)
        self._analyser.done.connect(self._on_analysed)
        self._analyser.failed.connect(self._on_failed)
        self._lister = Task(self)
        self._lister.done.connect(self._on_columns_listed)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._make_message())
        self._pages.addWidget(self._make_findings())
        document.changed.connect(self._on_edited)

    def _make_message(self) -> QWidget:
        self.message = label(role="lead")
        self._columns_button = button("Choose the columns…", self.columns_asked.emit)
        buttons = row(button("Import data…", self.import_asked.emit), self._columns_button, STRETCH)
        return _sheet(label("What did my test show?", "title"), self.message, buttons)

    def _make_findings(self) -> QWidget:
        self.subject = label(role="muted")
        self.headline = label(role="title")
        self.reason = label(role="lead")
        self.advice = label(role="heading")
        self.chart = ChartView("Rates and lifts, with their intervals")
        self.table = Grid("Variants")
        self.passed = label(role="muted")
        self.cautions = label(role="caution")
        self.fault = label(role="fault")
        make_selectable(self.headline, self.reason, self.advice, self.cautions)
        self.control = Choice("Control", "The variant that the others are measured against.")
        self.period = Choice("Periods", "If the split moved, variants are compared within these.")
        self.period.setMinimumContentsLength(13)
        self.split = QLineEdit(placeholderText="even")
        self.split.setMaximumWidth(120)
        self.split.setAccessibleName("Planned split")
        self.split.setToolTip(tip("Each variant's planned share of the traffic, such as 90, 10."))
        self.alpha = QLineEdit(placeholderText=words.limit_text(Data.default("alpha")))
        self.alpha.setMaximumWidth(90)
        self.alpha.setAccessibleName("p-value limit")
        self.alpha.setToolTip(tip("What a winner needs. A plan gives a limit for each look."))
        self.alpha.editingFinished.connect(self._on_alpha_entered)
        self.control.activated.connect(lambda: self._choose("control", self.control.value()))
        self.period.activated.connect(lambda: self._choose("period", self.period.value()))
        self.split.editingFinished.connect(lambda: self._choose("split", self.split.text().strip()))
        self.report_button = button(
            "Write the report…", self.write_report, "One page to pass on, and the table as CSV."
        )
        self.simulate_button = button(
            "Race agents on this data",
            self.simulation_asked.emit,
            "What would a bandit have earned?",
        )
        choices = row(gap=6)
        for name, choice in (
            ("Control", self.control),
            ("Planned split", self.split),
            ("Periods", self.period),
            ("p-value limit", self.alpha),
        ):
            choices.addWidget(label(name, "muted", wrap=False))
            choices.addWidget(choice)
            choices.addSpacing(12)
        choices.addStretch(1)
        choices.addWidget(button("Columns…", self.columns_asked.emit, "How the file is read."))
        self.log = LogPart()
        self.log.split_was_fixed.connect(self._on_split_was_fixed)
        top = row((self.subject, 1), self.simulate_button, self.report_button)
        verdict = column(self.headline, self.reason, self.advice, self.cautions, gap=6)
        self._parts = column(
            holder(column(verdict, self.chart, self.table, self.passed, gap=10)), self.log, gap=28
        )
        return _sheet(top, self._parts, choices, self.fault)

    def _on_split_was_fixed(self) -> None:
        self._choose("propensity", SHARES)

    def _on_alpha_entered(self) -> None:
        text = self.alpha.text().strip()
        try:
            alpha = _ALPHA.parse(typed_numbers.number(text)) if text else None
        except InputError as error:  # it stays out of the document, which it would make invalid
            say(self.fault, sentence(f"The p-value limit {error}"))
            self.report_button.setEnabled(False)
            return
        self._choose("alpha", alpha)
        if self.fault.text():  # the limit that the document has may have been typed again
            self._analyse()

    def _choose(self, key: str, value: str | float | None) -> None:
        path = (*self._document.testbed_path, key)
        self._document.update_in_place({path: value or None}, f"change the {key}")

    def _on_edited(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self._analyse()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._analyse()

    def _analyse(self) -> None:
        self._is_stale = False
        testbed = self._document.testbed
        if testbed.get("kind") != Data.kind or not testbed.get("file"):
            self._analyser.cancel()
            self._file = None
            self._show_message(_INVITATION, has_file=False)
            return
        file = {key: value for key, value in testbed.items() if key not in _CHOICES}
        if file != self._file:
            self._file = file
            self._periods = []
            self._show_message(f"Reading {Path(testbed['file']).name}…", has_file=False)
        self.split.setText(str(testbed.get("split") or ""))
        alpha = testbed.get("alpha")
        self.alpha.setText(words.limit_text(alpha) if isinstance(alpha, float) else "")
        self._on_columns_listed(self._periods)
        self._analyser.start(functools.partial(_analysed, testbed))

    def _show_message(self, text: str, has_file: bool) -> None:
        self.analysis = None
        self.message.setText(text)
        self._columns_button.setVisible(has_file)
        self._pages.setCurrentIndex(0)

    def _on_failed(self, error: Exception) -> None:
        fault = error.faults[0] if isinstance(error, InputError) else None
        if fault and fault.path in (("split",), ("period",)) and self.analysis:
            name = "The planned split" if fault.path == ("split",) else "Periods:"
            say(self.fault, sentence(f"{name} {fault.reason}"))
            self.report_button.setEnabled(False)
        else:
            reason = fault.reason if fault else plain_message(error) or ""
            self._file = None
            self._show_message(sentence(reason), has_file=True)

    def _on_analysed(self, analysis: Analysis) -> None:
        if self.analysis is None:
            self._lister.start(functools.partial(_spare_columns, analysis.data))
        self.analysis = analysis
        found = analysis.findings
        self.subject.setText(analysis.subject)
        self.log.show_reading(analysis.log)
        # Whoever names a context wants to know first whether it matters.
        self._parts.removeWidget(self.log)
        self._parts.insertWidget(0 if analysis.data.context else 1, self.log)
        self.headline.setText(analysis.wording.headline)
        self.reason.setText(analysis.wording.reason)
        self.advice.setText(analysis.wording.advice)
        self.chart.show_chart(analysis.chart())
        say(self.cautions, "\n".join(analysis.notes))
        passed = [check.text for check in analysis.checks if check.passed]
        passed.append(words.shown_note(found, MOST_DRAWN))
        if analysis.log is None and analysis.data.arm:
            passed.append(_PERSONALISING)
        say(self.passed, " ".join(filter(None, passed)))
        say(self.fault, "")
        self.report_button.setEnabled(True)
        arms = words.arms_to_show(found, _MOST_LISTED)
        self.table.fill(*words.readable_table(found, arms))
        self.table.fit_height(MOST_DRAWN)
        self.control.offer([(name, name) for name in found.labels], found.labels[found.control])
        self._pages.setCurrentIndex(1)

    def _on_columns_listed(self, names: list[str]) -> None:
        self._periods = names
        chosen = self._document.testbed.get("period")
        self.period.offer([_FILE_ORDER, *((name, name) for name in names)], chosen)

    def write_report(self) -> None:
        if self.analysis and (done := write_report(self, self.analysis)):
            self.told.emit(done)
