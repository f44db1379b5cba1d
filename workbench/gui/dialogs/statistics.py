"""Every score of every agent, and the differences between them."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.analysis.ranking import COLUMNS, Ranking
from workbench.analysis.statistics import plus_minus
from workbench.gui.common.widgets import Dialog, Grid, column, label
from workbench.gui.panels.leaderboard import Board
from workbench.gui.running.display import Display
from workbench.numerals import numeral

_PAIRS = {
    "Agent": "",
    "Against": "",
    "Regret difference": "Agent minus the other, paired by run, ± 95%.",
    "Verdict": "It allows for the number of comparisons, so it is stricter than the interval.",
    "Runs to settle": "For a verdict four times in five, if the difference is what it seems.",
}


class StatisticsDialog(Dialog):
    def __init__(self, parent: QWidget, display: Display) -> None:
        super().__init__(parent, "Statistics", 980, 520)
        self.pairs = Grid("Differences paired by run")
        self.board = Board(display, list(COLUMNS), pairs=True)
        self.board.ranked.connect(self._show_pairs)
        self.level = QSpinBox(minimum=1, maximum=100, suffix="%")
        self.level.setValue(round(100 * self.board.level))
        self.level.setAccessibleName("Level at which the optimal share has settled")
        self.level.valueChanged.connect(self._set_level)
        self.board.footer.addWidget(label("Settled means an optimal share of", wrap=False))
        self.board.footer.addWidget(self.level)
        heading = label("Differences, paired by run", "heading")
        parts = (self.board, 1), heading, (self.pairs, 1), self.buttons(close="Close")
        self.setLayout(column(*parts, margin=12))
        soon = QTimer(self, singleShot=True, interval=250)
        soon.timeout.connect(self.board.refresh)
        self._soon = soon
        display.changed.connect(self._refresh_soon)
        self.board.refresh()

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _set_level(self, percent: int) -> None:
        self.board.level = percent / 100
        self.board.refresh()

    def _show_pairs(self, ranking: Ranking | None) -> None:
        rows = [
            (
                one.agent.cell.label,
                one.other.cell.label,
                plus_minus(one.mean, one.margin),
                one.verdict,
                "" if math.isnan(one.runs_to_settle) else f"about {numeral(one.runs_to_settle)}",
            )
            for one in (ranking.pairs if ranking else ())
        ]
        self.pairs.fill(_PAIRS, rows, names=2)
