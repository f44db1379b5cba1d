"""The page that analyses a finished A/B test: a form on how it was run, and the results."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from workbench.base.declare import Answer, InputError, Question
from workbench.base.declare.errors import plain_message
from workbench.data.model.request import SHARES
from workbench.data.tables.table import Table
from workbench.features.abtest.analysis import Analysis
from workbench.features.abtest.finished import views, wording
from workbench.features.abtest.finished.facts import Facts
from workbench.features.abtest.finished.protocol import Protocol
from workbench.features.abtest.widgets.chart import ChartView
from workbench.features.abtest.widgets.facts_form import KEYS, FactsForm
from workbench.features.abtest.widgets.log_part import LogPart
from workbench.features.abtest.widgets.reporting import write_report
from workbench.features.abtest.widgets.side_form import side_form
from workbench.testbeds import TESTBEDS
from workbench.testbeds.data import Data
from workbench.widgets import prompts
from workbench.widgets.answers import AnswerButtons
from workbench.widgets.editing.document import Document
from workbench.widgets.preferences import last_folder
from workbench.widgets.table_view import TableView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    STRETCH,
    button,
    column,
    holder,
    label,
    make_selectable,
    paper_page,
    row,
    say,
    sentence,
)

_WIDEST = 1000
_MOST_LISTED = 200
_TITLE = "What did my test show?"
_SUBJECTS = {"split": "The split ", "period": "The period ", "min_share": "The least next share "}
_PERSONALISING = "To see whether personalising would have paid, mark a Context under Columns…"
_INVITATION = (
    "Drop your test's data on this window: a log with a row for each visitor, or a workbook of "
    "daily visitors and conversions. You get who won, by how much, and how surely."
)


@dataclass(frozen=True)
class _Loaded:
    """The result of reading and analysing a test's file in the background."""

    facts: Facts
    columns: Sequence[str]  # the columns that might hold the period or the unit
    variants: Sequence[str]  # all variants in the file, even those that are left out
    outcome: Analysis | InputError


def _read(testbed: dict[str, Any], earlier: _Loaded | None) -> _Loaded:
    """Analyse a `data` testbed. The lists of columns and variants are reused from `earlier`."""
    data = TESTBEDS.parse(testbed)
    assert isinstance(data, Data)
    facts = Facts.of(data)
    if data.control not in (None, *facts.variants):  # the file's arms have changed
        facts = Facts.of(data.replace(control=None))
    outcome: Analysis | InputError
    try:
        outcome = Analysis(facts)
        _ = outcome.conclusion, outcome.cautions, outcome.arms, outcome.policies
    except InputError as error:
        outcome = error
    if earlier:
        return _Loaded(facts, earlier.columns, earlier.variants, outcome)
    variants = Facts.of(data.replace(keep=None)).variants if data.keep else facts.variants
    request = data.replace(unit=None, context=None).request()
    table = Table(request.reading, request.expected_names())
    names = table.references(range(len(table.names)))
    columns = [name for name in names if name not in (*request.expected_names(), *variants)]
    return _Loaded(facts, columns, variants, outcome)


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
        self._file: object = None  # the settings with which the shown file was read
        self._loaded: _Loaded | None = None
        self._plan: Protocol | None = None  # a plan that waits for the user to answer a question
        self._is_stale = True
        self.analysis: Analysis | None = None
        self._analyser = Task(self)
        self._analyser.done.connect(self._on_read)
        self._analyser.failed.connect(self._show_error)
        self.form = FactsForm()
        self.form.stated.connect(self._state)
        self.form.plan_asked.connect(self._on_plan_asked)
        self.form.columns_asked.connect(self.columns_asked)
        self._questions = side_form(self.form)
        self._pages = QStackedLayout()
        pages = holder(self._pages)  # a page without a parent would flash up as a window
        self._pages.addWidget(self._make_message())
        self._pages.addWidget(self._make_findings())
        self.setLayout(row(self._questions, (pages, 1), gap=0))
        document.changed.connect(self._on_edited)

    def _make_message(self) -> QWidget:
        self.title = label(role="title")
        self.message = label(role="lead")
        self.answers = AnswerButtons()
        self.answers.chosen.connect(self._on_answer)
        self._import_button = button("Import data…", self.import_asked.emit)
        self._columns_button = button("Choose the columns…", self.columns_asked.emit)
        buttons = row(self.answers, self._import_button, self._columns_button, STRETCH)
        return _sheet(self.title, self.message, buttons)

    def _make_findings(self) -> QWidget:
        self.subject = label(role="muted")
        self.headline = label(role="title")
        self.reason = label(role="lead")
        self.advice = label(role="heading")
        self.explanations = AnswerButtons()
        self.explanations.chosen.connect(self._state)
        self.chart = ChartView("Rates and lifts, with their intervals")
        self.table = TableView("Variants")
        self.facts = label(role="muted")
        self.cautions = label(role="caution")
        make_selectable(self.headline, self.reason, self.advice, self.cautions)
        self.report_button = button(
            "Write the report…", self.write_report, "One page to pass on, and the table as CSV."
        )
        self.simulate_button = button(
            "Race agents on this data",
            self.simulation_asked.emit,
            "What would a bandit have earned?",
        )
        self.log = LogPart()
        self.log.split_was_fixed.connect(lambda: self._state({"propensity": SHARES}))
        top = row((self.subject, 1), self.simulate_button, self.report_button)
        explanations = row(self.explanations, STRETCH)
        verdict = column(
            self.headline, self.reason, self.advice, explanations, self.cautions, gap=6
        )
        self._parts = column(
            holder(column(verdict, self.chart, self.table, self.facts, gap=10)), self.log, gap=28
        )
        return _sheet(top, self._parts)

    def _state(self, keys: Mapping[str, Any]) -> None:
        path = self._document.testbed_path
        values = {(*path, key): value for key, value in keys.items()}
        self._document.update_in_place(values, f"change the {next(iter(keys))}")

    def _on_answer(self, keys: Mapping[str, Any]) -> None:
        if self._plan:
            self._use_plan(self._plan, keys)
        else:
            self._state(keys)

    def _on_plan_asked(self) -> None:
        if path := prompts.file_to_open(self, "Use a plan", last_folder(), "Plans (*.toml)"):
            try:
                self._use_plan(Protocol.load(path), {})
            except InputError as error:
                prompts.complain(self, "The plan cannot be used.", error)

    def _use_plan(self, plan: Protocol, answered: Mapping[str, Any]) -> None:
        assert self._loaded
        known = self._loaded.facts
        control = answered.get("control", known.data.control)
        facts = Facts(known.data.replace(control=control), known.log, known.notes)
        try:
            keys, told = plan.keys_for(facts, answered.get("look"))
        except Question as question:
            fault = question.faults[0]
            answers = [Answer(one.text, {**answered, **one.values}) for one in fault.answers]
            self._show_message("About the plan", sentence(fault.reason), answers)
            self._plan = plan
            return
        self._state(keys)
        self._analyse()  # even if the plan changed nothing, its question must go
        self.told.emit(told)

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
            self._file = self._loaded = None
            self._show_message(_TITLE, _INVITATION)
            return
        file = {key: value for key, value in testbed.items() if key not in KEYS}
        if file != self._file:
            self._file, self._loaded = file, None
            self._show_message(_TITLE, f"Reading {Path(testbed['file']).name}…")
        self._analyser.start(functools.partial(_read, testbed, self._loaded))

    def _show_message(self, title: str, text: str, answers: Sequence[Answer] = ()) -> None:
        self.analysis = self._plan = None
        self.title.setText(title)
        self.message.setText(text)
        self.answers.offer(answers)
        self._questions.setVisible(self._loaded is not None)
        self._import_button.setVisible(self._loaded is None and not answers)
        self._columns_button.hide()
        self._pages.setCurrentIndex(0)

    def _show_error(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self._show_message(_TITLE, sentence(plain_message(error) or ""))
        elif (fault := error.faults[0]).answers:
            self._show_message("A question first", sentence(fault.reason), fault.answers)
        else:
            subject = _SUBJECTS.get(str(fault.path[0]), "") if fault.path else ""
            self._show_message("No verdict yet", sentence(subject + fault.reason))
        self._columns_button.setVisible(self._loaded is None)

    def _on_read(self, loaded: _Loaded) -> None:
        self._loaded = loaded
        self.form.show_facts(loaded.facts, loaded.columns, loaded.variants)
        if isinstance(loaded.outcome, InputError):
            self._show_error(loaded.outcome)
        else:
            self._show_analysis(loaded.outcome)

    def _show_analysis(self, analysis: Analysis) -> None:
        self.analysis = analysis
        found = analysis.findings
        self.subject.setText(analysis.subject)
        self.log.show_reading(analysis.log)
        # Whoever names a context wants to know first whether it matters.
        self._parts.removeWidget(self.log)
        self._parts.insertWidget(0 if analysis.data.context and not found.flaw else 1, self.log)
        self.headline.setText(analysis.conclusion.headline)
        self.reason.setText(analysis.conclusion.reason)
        self.advice.setText(analysis.advice)
        self.explanations.offer(found.flaw.answers if found.flaw else ())
        chart = views.chart(found)
        self.chart.show_figure(chart.figure, chart.height)
        say(self.cautions, "\n".join(analysis.cautions))
        hint = _PERSONALISING if analysis.log is None and analysis.data.arm else ""
        notes = *wording.checks_of(found), views.shown_note(found), hint
        self.facts.setText(" ".join(filter(None, notes)))
        self.table.fill(views.readable_table(found, views.arms_to_show(found, _MOST_LISTED)))
        self.table.fit_height(views.MOST_DRAWN)
        self._questions.show()
        self._pages.setCurrentIndex(1)

    def write_report(self) -> None:
        if self.analysis and (done := write_report(self, self.analysis)):
            self.told.emit(done)
