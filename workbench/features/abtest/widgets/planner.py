"""The page that plans an A/B test: a form, and a forecast that is refined as runs finish."""

import functools
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget

from workbench.base.declare import InputError
from workbench.base.declare.errors import plain_message
from workbench.features.abtest.planning import explaining
from workbench.features.abtest.planning.brief import MOST_VARIANTS, Brief, variants_of
from workbench.features.abtest.planning.charts import DASHES_NOTE
from workbench.features.abtest.planning.fixed_size import visitors_each
from workbench.features.abtest.planning.forecast import RUNS, forecasts
from workbench.features.abtest.planning.planned import PlannedTest
from workbench.features.abtest.planning.strategies import STRATEGIES
from workbench.features.abtest.widgets.brief_form import BriefForm
from workbench.features.abtest.widgets.chart import ChartView
from workbench.features.abtest.widgets.reporting import write_report
from workbench.features.abtest.widgets.side_form import side_form
from workbench.testbeds import TESTBEDS
from workbench.testbeds.data import Data
from workbench.widgets import prompts
from workbench.widgets.editing.document import Document
from workbench.widgets.table_view import TableView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    STRETCH,
    button,
    column,
    holder,
    label,
    link,
    make_selectable,
    paper_page,
    row,
    say,
    sentence,
)

_WIDEST = 1100
# The subject to put before an error message that has none, such as "must be above 0".
_SUBJECTS = {
    "sd": "The spread ",
    "split": "The split ",
    "alpha": "False wins ",
    "power": "The power ",
    "weekend": "The weekend's difference ",
}


def _stages(brief: Brief) -> Iterator[PlannedTest]:
    for forecast in forecasts(brief, in_stages=True):
        test = PlannedTest(forecast)
        _ = test.chart  # worked out here, off the GUI thread
        yield test


def _loaded_variants(testbed: dict[str, Any]) -> dict[str, Any]:
    data = TESTBEDS.parse(testbed)
    assert isinstance(data, Data)
    count = len(data.arm_names())
    if count > MOST_VARIANTS:
        raise InputError(
            f"the file has {count:,} variants, and a plan takes {MOST_VARIANTS} at most"
        )
    return variants_of(data)


class Planner(QWidget):
    chosen = Signal(object)  # the experiment
    told = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.test: PlannedTest | None = None  # the plan for the form's current values
        self._brief: Brief | None = None
        self._stages: Iterator[PlannedTest] = iter(())
        self._simulator = Task(self)
        self._simulator.done.connect(self._on_stage)
        self._simulator.failed.connect(self._refuse)
        self._simulator.notice_changed.connect(self._on_waiting)
        self._reader = Task(self)
        self._reader.failed.connect(self._on_data_refused)
        self.form = BriefForm()
        self._reader.done.connect(self.form.take)
        self.form.changed.connect(self._on_edited)
        self.form.data_asked.connect(self._on_data_asked)
        questions = side_form(self.form)
        self.setLayout(row(questions, (self._make_sheet(), 1), gap=0))
        document.changed.connect(self._offer_data)
        self._offer_data()

    def _make_sheet(self) -> QWidget:
        self.size_line = label(role="muted")
        self.notice = label(role="muted")
        self.notice.hide()
        self.refusal = label(role="lead")
        self.headline = label(role="title")
        self.promise = label(role="lead")
        self.price = label()
        self.cautions = label(role="caution")
        self.steps = label()
        self.notes = label(role="muted")
        self.progress = label(role="muted", wrap=False)
        make_selectable(self.headline, self.promise, self.price, self.steps)
        self.table = TableView("Strategies")
        self.schedule = TableView("When to look, and when to stop")
        self.chart = ChartView(
            "The chance that the best variant beats the control, by day and by true lift"
        )
        self.open_button = button("Open as an experiment", self._on_open, "Watch the five race.")
        self.report_button = button(
            "Write the report…", self._on_report, "One page to pass on, and the table as CSV."
        )
        self.how = link("What to do, day by day")
        instructions = holder(column(self.steps, self.schedule))
        instructions.hide()
        self.how.toggled.connect(instructions.setVisible)
        self.about = link("How the five strategies work")
        self.about.toggled.connect(self.notes.setVisible)
        self.notes.hide()
        advice = column(
            self.headline, self.promise, self.price, self.cautions, row(self.how, STRETCH), gap=4
        )
        self._answer = holder(
            column(
                advice,
                instructions,
                self.table,
                self.chart,
                row(self.about, STRETCH, label(DASHES_NOTE, "muted", wrap=False)),
                self.notes,
                gap=12,
            )
        )
        self._fading = QGraphicsOpacityEffect(self._answer, opacity=0.45)
        self._answer.setGraphicsEffect(self._fading)
        self._answer.hide()
        top = row((self.size_line, 1), self.progress, self.open_button, self.report_button, gap=8)
        parts = top, self.notice, self.refusal, self._answer, STRETCH
        return paper_page(column(*parts, margin=20, gap=4), _WIDEST)

    def showEvent(self, event: QShowEvent) -> None:
        self._on_edited()

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop simulating, since the page that is shown now needs the processor."""
        if not (self.test and self.test.is_final):
            self._simulator.cancel()
            self._brief = None

    def _offer_data(self) -> None:
        testbed = self._document.testbed
        self.form.from_data.setVisible(testbed.get("kind") == Data.kind)

    def _on_data_asked(self) -> None:
        self._reader.start(functools.partial(_loaded_variants, self._document.testbed))

    def _on_data_refused(self, error: Exception) -> None:
        prompts.complain(self, "The loaded data cannot start a plan.", error)

    def _on_edited(self) -> None:
        try:
            brief = Brief(**self.form.keys())
            if brief == self._brief:
                return
            each = visitors_each(brief)
        except InputError as error:
            self._refuse(error)
            return
        self._brief = brief
        self.form.mark(None)
        say(self.refusal, "")
        self.size_line.setText(f"{explaining.fixed_size(brief, each)}.")
        self._show_progress(None, "Simulating…")
        self._stages = _stages(brief)
        self._simulator.start(functools.partial(next, self._stages, None))

    def _on_waiting(self, notice: str) -> None:
        say(self.notice, notice)

    def _refuse(self, error: Exception) -> None:
        self._simulator.cancel()
        self._brief = None
        reason = plain_message(error) or ""
        if isinstance(error, InputError) and error.faults[0].path:
            key, *_ = error.faults[0].path
            self.form.mark(key)
            reason = error.faults[0].reason
            if reason.startswith(("must", "cannot", "would", "needs")):
                reason = _SUBJECTS.get(str(key), "") + reason
        say(self.refusal, sentence(reason))
        self.size_line.setText("This test cannot be planned.")
        self._answer.hide()
        self._show_progress(None, "")

    def _show_progress(self, test: PlannedTest | None, text: str) -> None:
        """Show the progress `text`. While `test` is None, the previous results are faded."""
        self.test = test
        self._fading.setEnabled(test is None)
        self.progress.setText(text)
        self.open_button.setEnabled(test is not None)
        self.report_button.setEnabled(test is not None and test.is_final)

    def _on_stage(self, test: PlannedTest | None) -> None:
        if test is None:
            return
        forecast = test.forecast
        advice = test.advice
        self._show_progress(test, "" if test.is_final else f"{forecast.runs:,} of {RUNS:,} runs…")
        self.headline.setText(advice.headline)
        self.promise.setText(advice.promise)
        self.price.setText(advice.price)
        say(self.cautions, " ".join(explaining.cautions(forecast)))
        steps = enumerate(explaining.steps(forecast), 1)
        self.steps.setText("\n".join(f"{number}.  {text}" for number, text in steps))
        self.schedule.fill(explaining.schedule(forecast))
        self.table.fill(
            explaining.comparison(forecast),
            colours=[strategy.colour for strategy in STRATEGIES],
            lit=STRATEGIES.index(advice.strategy),
            lit_colour=advice.strategy.colour,
        )
        self.table.fit_height()
        self.schedule.fit_height()
        self.chart.show_figure(test.chart, height=258)
        self.notes.setText(
            "\n".join([*explaining.alternatives(forecast), explaining.method(forecast)])
        )
        self._answer.show()
        if not test.is_final:
            self._simulator.start(functools.partial(next, self._stages, None))

    def _on_open(self) -> None:
        if self.test:
            self.chosen.emit(self.test.experiment)

    def _on_report(self) -> None:
        if self.test and (done := write_report(self, self.test)):
            self.told.emit(done)
