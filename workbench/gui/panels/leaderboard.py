"""The agents ranked, with intervals and with what can be said for sure."""

import functools
import math
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.analysis.ranking import COLUMNS, Ranking, rank
from workbench.analysis.statistics import SETTLING_LEVEL
from workbench.gui.common.look import look
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import Grid, button, column, label, row, say
from workbench.gui.running.display import Display

_MOST_ROWS = 300


class Board(QWidget):
    """A click on a heading sorts by it."""

    ranked = Signal(object)

    def __init__(self, display: Display, columns: Sequence[str], *, pairs: bool) -> None:
        super().__init__()
        self._display, self._columns, self._pairs = display, list(columns), pairs
        self._order, self._descending, self.level = "Regret", False, SETTLING_LEVEL
        self._ranking: Ranking | None = None
        self._ranked_from: object = None
        self.table = Grid("Leaderboard")
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self.verdict, self.scope = label(), label(role="muted")
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.footer = row((self.scope, 1))
        self.setLayout(column((self.table, 1), self.verdict, self.footer, gap=4))
        self._task = Task(self, keep_stale=True)
        self._task.done.connect(self._show)
        self._show(None)

    def refresh(self) -> None:
        results = self._display.results()
        source = results and ([(one.cell, one.step) for one in results[1]], self.level)
        if source == self._ranked_from:
            self._show(self._ranking)
        elif results:
            self._task.start(functools.partial(rank, *results, self.level, self._pairs))
        elif self._display.transport.snapshot.outcomes:
            return  # an edit is being caught up with
        else:
            self._task.cancel()
            self._show(None)
        self._ranked_from = source

    def _sort(self, section: int) -> None:
        name = self._columns[section]
        self._descending = (
            not self._descending if name == self._order else COLUMNS[name].best_is_high
        )
        self._order = name
        self._show(self._ranking)

    def _show(self, ranking: Ranking | None) -> None:
        self._ranking, scene = ranking, self._display.scene(look().theme)
        rows = list(ranking.rows) if ranking else []
        rows.sort(key=lambda one: one.values[self._order], reverse=self._descending)
        rows.sort(key=lambda one: one.values[self._order] == math.inf)
        shown, arrow = rows[:_MOST_ROWS], " ▾" if self._descending else " ▴"
        headings = {
            name + arrow * (name == self._order): COLUMNS[name].help for name in self._columns
        }
        colours = [scene.colour(one.cell) for one in shown] if scene else []
        self.table.fill(
            headings, [[one.texts[c] for c in self._columns] for one in shown], colours=colours
        )
        say(self.verdict, ranking.verdict if ranking else "")
        scope = ranking.scope if ranking else "The agents will be ranked here."
        scope += " (furthest)" * bool(ranking and scene and scene.cursor)
        self.scope.setText(scope + f"; the first {_MOST_ROWS} rows" * (len(rows) > _MOST_ROWS))
        self.ranked.emit(ranking)


class LeaderboardPanel(QWidget):
    details_requested = Signal()

    def __init__(self, display: Display) -> None:
        super().__init__()
        self.board = Board(display, ("Agent", "Regret", "Optimal"), pairs=False)
        help = "Every score, and the differences paired by run."
        self.board.footer.addWidget(button("Statistics…", self.details_requested.emit, help))
        rows = column(self.board)
        rows.setContentsMargins(8, 2, 8, 8)
        self.setLayout(rows)
