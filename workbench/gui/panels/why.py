"""Explains why the watched agent pulled this arm at this step."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from workbench.base.numerals import aligned, numeral
from workbench.base.text_table import TextTable
from workbench.gui.panels.watched import WatchedBar
from workbench.gui.running.display import Display
from workbench.gui.running.pacing import ReadingPace
from workbench.kernels.layout import Floats
from workbench.results.watch import explain
from workbench.widgets.look import letters, look
from workbench.widgets.table_view import TableView
from workbench.widgets.widgets import STRETCH, column, label

_MOST_ROWS = 40
_USUAL_ROWS = 10
_LINES_OF_WORDS = 14  # lines of text that the panel needs besides the table, with the calculation
_LEAST_LETTERS = 48  # for UCB's six columns
_HELP = {
    "Arm": "",
    "N": "Rewards that the agent had from this arm when it chose.",
    "Q": "Its estimate of the arm's mean.",
    "Mean": "Of all the arm's rewards, those after the stop too.",
    "H": "Its preference for the arm. Only the differences matter.",
    "w": "The arm's weight: its rewards, each divided by its chance of being pulled.",
    "Bonus": "What it adds to the estimate for being unsure.",
    "Truth": "The arm's true mean, which the agent does not see.",
}


class WhyPanel(QWidget):
    """The agent's reason in words, and a table of the numbers that it had for each arm."""

    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display = display
        self.watched = WatchedBar(display.transport)
        self.headline = label(role="lead")
        self.reason = label()
        self.working = label(role="rule")
        self.outcome = label()
        self.arms = TableView("Each arm at this step")
        self._waiting = label(
            "Press Step or Run. This panel will show what the watched agent chose, and why.",
            "muted",
        )
        for part in (self.headline, self.reason, self.outcome, self._waiting):
            part.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._rows = column(
            self.watched,
            self.headline,
            self.reason,
            self.working,
            (self.arms, 1000),
            self.outcome,
            self._waiting,
            STRETCH,
            gap=4,
        )
        self._rows.setContentsMargins(12, 2, 12, 4)
        self.setLayout(self._rows)
        self._pace = ReadingPace(self, display.transport, self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pace.ask()

    def _has_room_for_sums(self, arms: int) -> bool:
        """Tell whether the worked calculation fits as well as a table of this many arms."""
        table = (min(arms, _USUAL_ROWS) + 1) * self.arms.verticalHeader().defaultSectionSize()
        return self.height() >= table + _LINES_OF_WORDS * self.fontMetrics().height()

    def minimumSizeHint(self) -> QSize:
        return QSize(letters(_LEAST_LETTERS), super().minimumSizeHint().height())

    def _refresh(self) -> None:
        watch = self._display.transport.snapshot.watch
        moving = self._display.transport.is_running
        subject = self._display.subject(look().theme)
        self._waiting.setVisible(watch is None)
        for part in (self.headline, self.reason, self.arms):
            part.setVisible(watch is not None)
        for part in (self.working, self.outcome):
            part.setVisible(watch is not None and self._has_room_for_sums(watch.cell.problem.arms))
        if watch is None or subject is None:
            return
        told = explain(watch)
        names = watch.cell.testbed.arm_names()
        texts = {
            self.headline: f"Step {watch.step:,}. {told.headline}",
            self.reason: told.reason,
            self.working: told.working,
            self.outcome: f"{told.outcome}\n{told.update}",
        }
        for part, text in texts.items():
            _set_steadily(part, text, moving)
        arms = np.arange(len(names))
        if len(arms) > _MOST_ROWS:
            merit = np.where(arms == told.arm, np.inf, told.columns["N"])
            arms = np.sort(np.argsort(-merit, kind="stable")[:_MOST_ROWS])
        columns = (_texts(name, values[arms]) for name, values in told.columns.items())
        rows = list(zip((names[arm] for arm in arms), *columns, strict=True))
        lit = int(np.searchsorted(arms, told.arm))
        headings = {
            name: _HELP.get(name, "What it judged the arm by.") for name in ("Arm", *told.columns)
        }
        self.arms.fill(
            TextTable.with_help(headings, rows), lit=lit, lit_colour=subject.colour(watch.cell)
        )
        table_height = self.arms.horizontalHeader().height() + self.arms.verticalHeader().length()
        scroll_bar = self.arms.horizontalScrollBar().sizeHint().height()  # of a table too wide
        self.arms.setMaximumHeight(max(table_height + scroll_bar, self.arms.minimumHeight()))
        if not moving:
            self._rows.activate()  # the labels have just changed the table's height
            self.arms.scrollTo(self.arms.model().index(lit, 0))


def _texts(name: str, values: Floats) -> list[str]:
    if name == "N" and (values[np.isfinite(values)] % 1 == 0).all():
        return [numeral(value) for value in values]
    return aligned(values)


def _set_steadily(target: QLabel, text: str, moving: bool) -> None:
    """Set a label's text. While `moving`, it never gets shorter, so the table stays still."""
    target.setMinimumHeight(target.height() if moving else 0)
    target.setText(text)
