"""The tables that rank the agents and compare them in pairs, with confidence intervals."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSpinBox, QToolButton, QWidget

from workbench.base.numerals import numeral
from workbench.base.text_table import TextTable
from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.gui.running.display import Display
from workbench.gui.running.pacing import ReadingPace
from workbench.results.ranking import COLUMNS, Ranking, columns_for, rank
from workbench.results.ranks import Ranks, suits_ranks
from workbench.results.statistics import SETTLING_LEVEL
from workbench.results.verdicts import BOLD, cautions, runs_to_confirm
from workbench.stats.paired import AHEAD, BEHIND
from workbench.widgets.look import look
from workbench.widgets.table_view import TableView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    Dropdown,
    button,
    column,
    holder,
    label,
    link,
    make_selectable,
    row,
    say,
    tip,
)

_MOST_ROWS = 300
_LATER = "Names best", "Bias", "Settles at"  # these columns are shown only after "More scores"
_FORGONE = "Total reward behind"
_PAIRS = {
    "Agent": "",
    "Against": "",
    "Regret difference": "Agent minus the other, paired by run, ± 95%.",
    "Verdict": "It allows for the number of comparisons, so it is stricter than the interval. "
    "Better and worse would stand the worst run possible; ahead and behind only the worst seen.",
    "Runs to settle": "So many settle it four times in five, if the difference is what it seems.",
}


def _ranked(
    experiment: Experiment, outcomes: Sequence[Outcome], level: float
) -> tuple[Ranking, Ranks | None]:
    ranks = Ranks.of(outcomes) if suits_ranks(outcomes) else None
    return rank(experiment, outcomes, level, True), ranks


def _about(runs: float) -> str:
    return "" if math.isnan(runs) else f"about {numeral(runs)}"


def _scope_of(ranking: Ranking, display: Display) -> str:
    """Return the steps that a ranking covers, and say so if an edit has overtaken it."""
    is_outdated = display.transport.snapshot.done < 1 and display.results() is None
    return f"{ranking.scope}, before the edit" if is_outdated else ranking.scope


class Leaderboard(QWidget):
    """The table of the agents' scores, with a verdict. A click on a heading sorts by it."""

    ranked = Signal(object)

    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display = display
        self._columns = list(COLUMNS)
        self._judged = "Regret"  # the heading of the score that the verdict is about
        self._order = "Regret"
        self._descending = False
        self._ranking: Ranking | None = None
        self._ranked_from: object = None
        self._ranks: Ranks | None = None
        self.by_testbed = TableView("Ranks by testbed", wraps=True)
        self.form = Dropdown("Form of the table")
        self.form.offer([(True, "Ranks"), (False, "All scores")], True)
        self.form.activated.connect(lambda: self._show(self._ranking))
        self.table = TableView("Leaderboard", essential=2, later=_LATER, airy=True, wraps=True)
        self.table.horizontalHeader().sectionClicked.connect(self._on_heading_clicked)
        self.table.paged.connect(self._show_scope)
        self.turn = link(checkable=False)
        self.turn.clicked.connect(self.table.turn_page)
        self.verdict = label(role="lead")
        make_selectable(self.verdict)
        self._runs_to_settle = 0
        self.settle = button("", self._use_more_runs, "Set the experiment's runs to this number.")
        self.scope = label(role="muted")
        self.level = QSpinBox(minimum=1, maximum=100, suffix="%", value=round(100 * SETTLING_LEVEL))
        self.level.setAccessibleName("Level at which the optimal share has settled")
        self.level.setToolTip(tip(COLUMNS["Settles at"].help))
        self.level.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.level.valueChanged.connect(self.refresh)
        self.sd = QAction("Show the sd of the runs", self, checkable=True)
        self.sd.toggled.connect(lambda: self._show(self._ranking))
        self.table.addAction(self.sd)
        self.by_testbed.addAction(self.sd)
        more = QToolButton()
        more.setText("Copy…")
        more.setToolTip(tip("As CSV, Markdown or LaTeX, or with the sd."))
        more.clicked.connect(lambda: self._shown_table().menu().popup(more.mapToGlobal(QPoint())))
        self._settling = holder(row(label("Settled at", "muted", wrap=False), self.level))
        footer = row((self.scope, 1), self._settling, self.turn, self.form, more, gap=10)
        heading = row((self.verdict, 1), self.settle, gap=10)
        rows = column(heading, (self.table, 1), (self.by_testbed, 1), footer)
        rows.setContentsMargins(12, 4, 12, 8)
        self.setLayout(rows)
        self._task = Task(self, keep_stale=True)
        self._task.done.connect(self._on_ranked)
        ReadingPace(self, display.transport, self.refresh)
        self._show(None)

    def refresh(self) -> None:
        """Rank the latest results on a thread, if they have changed, and show the ranking."""
        results = self._display.results()
        level = self.level.value() / 100
        source = results and ([(one.cell, one.step) for one in results[1]], level)
        if source == self._ranked_from:
            if not (source and self._display.transport.request.is_flat_out):  # new scores are due
                self._show(self._ranking)
        elif results:
            self._task.start(functools.partial(_ranked, *results, level))
        elif self._display.transport.snapshot.outcomes:
            # Edited agents have not yet reached the others' step, so the old scores stay.
            self._show_scope()
            self.ranked.emit(self._ranking)
            return
        else:
            self._task.cancel()
            self._show(None)
        self._ranked_from = source

    def _on_ranked(self, found: tuple[Ranking, Ranks | None]) -> None:
        ranking, self._ranks = found
        self._show(ranking)

    def _shown_table(self) -> TableView:
        if self._ranking and self._ranks and self.form.value():
            return self.by_testbed
        return self.table

    def _show_ranks(self) -> None:
        """Show ranks in place of all the scores, if there are several testbeds or horizons."""
        shown = self._shown_table()
        self.form.setVisible(bool(self._ranking and self._ranks))
        self.table.setVisible(shown is self.table)
        self.by_testbed.setVisible(shown is self.by_testbed)
        if self._ranks and shown is self.by_testbed:
            table = self._ranks.text_table(self.sd.isChecked())
            self.by_testbed.fill(replace(table, helps=dict.fromkeys(table.headings, table.note)))
            found = self._ranks.standings
            self._say_verdict(" ".join(cautions(found)), runs_to_confirm(found))

    def _say_verdict(self, verdict: str, runs_to_settle: float) -> None:
        """Show the verdict, and a button that sets the experiment's runs to `runs_to_settle`.

        The button is hidden if that number is NaN or above the limit on runs.
        """
        say(self.verdict, verdict)
        is_possible = runs_to_settle <= Experiment.params()["runs"].high
        self._runs_to_settle = int(runs_to_settle) if is_possible else 0
        self.settle.setText(f"Use {self._runs_to_settle:,} runs")
        self.settle.setVisible(is_possible)

    def _use_more_runs(self) -> None:
        self._display.transport.document.set(("runs",), self._runs_to_settle, "change runs")

    def _on_heading_clicked(self, section: int) -> None:
        name = self._columns[section]
        if name == self._order:
            self._descending = not self._descending
        else:
            self._descending = COLUMNS[name].best_is_high
        self._order = name
        self._show(self._ranking)

    def _show(self, ranking: Ranking | None) -> None:
        self._ranking = ranking
        subject = self._display.subject(look().theme)
        rows = list(ranking.rows) if ranking else []
        self._columns = columns_for(subject.experiment if subject else None)
        judged = "Regret" if "Regret" in self._columns else "Reward"
        if judged != self._judged or self._order not in self._columns:
            self._judged = judged
            self._order = judged
            self._descending = COLUMNS[judged].best_is_high
        rows.sort(key=lambda one: one.values[self._order], reverse=self._descending)
        rows.sort(key=lambda one: one.values[self._order] == math.inf)
        shown = rows[:_MOST_ROWS]
        headings = {self._heading(name): COLUMNS[name].help for name in self._columns}
        worded = [one.texts_with_sd if self.sd.isChecked() else one.texts for one in shown]
        texts = [[words[name] for name in self._columns] for words in worded]
        bold = {(at, self._columns.index(judged)) for at, one in enumerate(shown) if one.is_best}
        colours = [subject.setting_colour(one.cell) for one in shown] if subject else []
        spread = "± is the sd of the runs." if self.sd.isChecked() else "Intervals are 95%."
        legend = f"{spread} {BOLD}" if bold else spread
        note = f"{ranking.scope}. {legend} {ranking.verdict}" if ranking else ""
        table = TextTable(list(headings), texts, bold=bold, note=note, helps=headings)
        self.table.fill(table, colours=colours)
        if ranking:
            self._say_verdict(ranking.headline, ranking.runs_to_settle)
            self.verdict.setToolTip(tip(ranking.verdict))
        else:
            self._say_verdict("", math.nan)
        self._show_ranks()
        self._show_scope()
        self.ranked.emit(ranking)

    def _heading(self, name: str) -> str:
        if name != self._order:
            return name
        return f"{name} ▾" if self._descending else f"{name} ▴"

    def _show_switches(self) -> None:
        table = self.table
        has_scores = self._ranking is not None and not table.isHidden()
        is_last_page = table.page == table.page_count - 1
        self.turn.setText("‹ First scores" if is_last_page else "More scores ›")
        self.turn.setVisible(has_scores and table.page_count > 1)
        self._settling.setVisible(has_scores and is_last_page and "Settles at" in self._columns)

    def _show_scope(self) -> None:
        """Update the footer, which says which steps the scores cover.

        The scores may go past the step that the plots show.
        """
        self._show_switches()
        ranking = self._ranking
        snapshot = self._display.transport.snapshot
        if ranking is None:
            self.scope.setText("Press Run, and the agents will be ranked here.")
            return
        if self._ranks and self.table.isHidden():
            self.scope.setText(f"{self._ranks.legend(self.sd.isChecked())} {BOLD}")
            return
        scope = _scope_of(ranking, self._display)
        if snapshot.position < snapshot.furthest:
            scope += " (furthest)"
        if self.sd.isChecked():
            scope += "; ± is the sd"
        if len(ranking.rows) > _MOST_ROWS:
            scope += f"; the first {_MOST_ROWS} rows"
        self.scope.setText(scope)


class Differences(QWidget):
    """The table of paired differences between every two agents."""

    def __init__(self, display: Display, leaderboard: Leaderboard) -> None:
        super().__init__()
        self._display = display
        self.table = TableView("Differences paired by run", airy=True, wraps=True)
        self.scope = label(role="muted")
        rows = column((self.table, 1), self.scope)
        rows.setContentsMargins(12, 4, 12, 8)
        self.setLayout(rows)
        leaderboard.ranked.connect(self._on_ranked)
        ReadingPace(self, display.transport, leaderboard.refresh)

    def _on_ranked(self, ranking: Ranking | None) -> None:
        if not self.isVisible():
            return
        rows = [
            (
                one.agent.cell.label,
                one.other.cell.label,
                one.interval.text,
                one.comparison.verdict,
                _about(one.comparison.runs_to_settle),
            )
            for one in (ranking.pairs if ranking else ())
        ]
        headings = _PAIRS
        paired = "Agents share their luck, so they are compared run by run."
        if ranking and any(not one.agent.cell.problem.has_truth for one in ranking.pairs):
            headings = {
                name.replace("Regret difference", _FORGONE): _PAIRS[name] for name in _PAIRS
            }
            paired = "All runs share one log, and the intervals allow for that."
        if any(verdict in (AHEAD, BEHIND) for _, _, _, verdict, _ in rows):
            paired += " Ahead and behind hold in these runs; a rare bad run could undo them."
        self.table.fill(TextTable.with_help(headings, rows, names=2))
        if ranking is None:
            self.scope.setText(paired)
        elif len(ranking.rows) == 1:
            self.scope.setText("Add a second agent, and the two will be compared here.")
        else:
            self.scope.setText(f"{_scope_of(ranking, self._display)}. {paired}")
