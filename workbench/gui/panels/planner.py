"""Planning an A/B test."""

import functools
import string
from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from workbench.analysis.planning import Answer, in_words, plan_test
from workbench.declare import InputError
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.experiment import Experiment
from workbench.gui.common.grid import Grid
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import button, column, holder, label, on_paper, row, sentence

_MOST_VARIANTS, _EXAMPLE_RATES = 10, (4.0, 5.0, 3.5)
_HEADINGS = {
    "Strategy": "",
    "Conversions": "Expected over the whole test.",
    "Conversions lost": "Against showing every visitor the best variant, ± 95%.",
    "Picks the winner": "The chance that the variant which ends ahead is the true best, ± 95%.",
}


def _answers(experiment: Experiment, is_stale: Callable[[], bool]) -> list[Answer]:
    answers = []
    for outcome in study(experiment, experiment.cells, Threads()):
        if is_stale():
            break
        answers += [Answer.of(outcome)] if outcome else []
    return answers


class PlannerPage(QWidget):
    chosen = Signal(object)  # the experiment

    def __init__(self) -> None:
        super().__init__()
        on_paper(self)
        self._soon = QTimer(self, singleShot=True, interval=250)
        self._soon.timeout.connect(self._simulate)
        self.variants: list[tuple[QWidget, QLineEdit, QDoubleSpinBox]] = []
        self._rows = column(gap=3)
        self.more, self.fewer = button("Add a variant", self._add), button("Remove", self._remove)
        self.visitors, self.batch = (
            QSpinBox(minimum=1, maximum=10**7, value=value, singleStep=step)
            for value, step in ((10_000, 1000), (500, 100))
        )
        self.batch.setSuffix(" visitors")
        form = QFormLayout()
        form.addRow("&Visitors in all", self.visitors)
        form.addRow("&Results update every", self.batch)
        self.table, self.words = Grid("Strategies"), label()
        self.table.setMinimumHeight(7 * self.fontMetrics().height())
        self.open_button = button("Open as an experiment", self._choose)
        sheet = holder(
            column(
                label("Plan an A/B test", "title"),
                label("Variants, and the conversion rate that you expect of each", "heading"),
                self._rows,
                row(self.more, self.fewer, "stretch"),
                form,
                self.table,
                self.words,
                row(self.open_button, "stretch"),
                "stretch",
                margin=24,
                gap=12,
            )
        )
        sheet.setMaximumWidth(760)
        self.setLayout(row("stretch", (sheet, 100), "stretch"))
        self._task = Task(self)
        self._task.done.connect(self._show)
        self._task.failed.connect(self._refuse)
        for box in (self.visitors, self.batch):
            box.setGroupSeparatorShown(True)
            box.valueChanged.connect(self._edited)
        for _ in _EXAMPLE_RATES:
            self._add()
        self.variants[0][1].setFocus()

    def _add(self) -> None:
        count = len(self.variants)
        name = QLineEdit(string.ascii_uppercase[count], maxLength=100)
        rate = QDoubleSpinBox(decimals=3, maximum=100, singleStep=0.1, suffix=" %")
        rate.setValue(_EXAMPLE_RATES[count % len(_EXAMPLE_RATES)])
        name.setAccessibleName(f"Name of variant {count + 1}")
        rate.setAccessibleName(f"Conversion rate of variant {count + 1}")
        name.textChanged.connect(self._edited)
        rate.valueChanged.connect(self._edited)
        self.variants.append((holder(row((name, 2), (rate, 1))), name, rate))
        self._rows.addWidget(self.variants[-1][0])
        for earlier, later in (
            (self.variants[count - 1][2], name),
            (name, rate),
            (rate, self.more),
        ):
            QWidget.setTabOrder(earlier, later)
        self._edited()

    def _remove(self) -> None:
        self.variants.pop()[0].deleteLater()
        self._edited()

    def _edited(self) -> None:
        self.more.setEnabled(len(self.variants) < _MOST_VARIANTS)
        self.fewer.setEnabled(len(self.variants) > 2)
        self._task.cancel()
        self.table.fill(_HEADINGS, [])
        self.words.setText("Simulating…")
        self._soon.start()

    def _plan(self) -> Experiment | None:
        names = [name.text().strip() for _, name, _ in self.variants]
        rates = [round(rate.value() / 100, 9) for _, _, rate in self.variants]
        try:
            return plan_test(names, rates, self.visitors.value(), self.batch.value())
        except InputError as error:
            self._refuse(error)
            return None

    def _simulate(self) -> None:
        if experiment := self._plan():
            self._task.start(functools.partial(_answers, experiment, self._task.is_stale))
        self.open_button.setEnabled(experiment is not None)

    def _show(self, answers: list[Answer]) -> None:
        rows = [
            (
                one.strategy,
                f"{one.conversions:,.0f}",
                f"{one.lost:,.1f} ± {one.lost_margin:,.1f}",
                f"{one.right:.1%} ± {100 * one.right_margin:.1f}",
            )
            for one in answers
        ]
        self.table.fill(_HEADINGS, rows)
        self.words.setText(in_words(answers))

    def _refuse(self, error: Exception) -> None:
        reason = error.faults[0].reason if isinstance(error, InputError) else str(error)
        self.words.setText(sentence(reason.replace("arms", "variants")))

    def _choose(self) -> None:
        if experiment := self._plan():
            self.chosen.emit(experiment)
