"""The panel in which a user plays tic-tac-toe against an agent, as it is at any step."""

import functools
import random
from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from workbench.engine.child_process.child import run_isolated
from workbench.experiment import Cell, Experiment
from workbench.features.stage.match import Match, Opponent
from workbench.features.stage.widgets.board_view import BoardView
from workbench.figures.theme import agent_colours
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import Dropdown, JumpSlider, button, column, label, row, sentence

_SIDES = [("X", "You move first"), ("O", "It moves first")]
_HOW = "Click a square, or press its number. The agent trusts its estimates, and learns nothing."


class MatchPanel(QWidget):
    """A tic-tac-toe board, with the score and a slider for how long the agent has trained."""

    finished = Signal()  # a game has ended

    def __init__(self) -> None:
        super().__init__()
        self.match: Match | None = None
        self._watched: tuple[Experiment, Cell, int] | None = None
        self._score: Counter[str] = Counter()
        self._rng = random.Random()
        self.view = BoardView()
        self.view.square_chosen.connect(self.take)
        for square in range(9):  # the digits work wherever the focus is, except in a text box
            QShortcut(QKeySequence(str(square + 1)), self, functools.partial(self.take, square))
        self.headline = label(role="heading")
        self.news = label(role="muted")
        self.side = Dropdown("Who moves first")
        self.side.activated.connect(self.start_game)
        self.again = button("New game", self.start_game)
        self.timeline = JumpSlider("Steps of practice", 1)
        self.timeline.valueChanged.connect(self._meet)
        self._practice = label(wrap=False)
        top = column(row((self.headline, 1), self.side, self.again), self.news, margin=8, gap=2)
        bottom = row((self.timeline, 1), self._practice, margin=8, gap=12)
        self.setLayout(column(top, (self.view, 1), bottom, gap=0))
        self._task = Task(self)
        self._task.done.connect(self._on_met)
        self._task.failed.connect(lambda error: self.news.setText(sentence(str(error))))

    def load(self, experiment: Experiment, cell: Cell, run: int, step: int) -> None:
        """Start a game against the cell's agent, trained for `step` steps in run index `run`."""
        self._watched = experiment, cell, run
        colours = agent_colours([agent.colour for agent in experiment.agents])
        self.view.colour = colours[cell.agent_index]
        self.match = None
        self.view.show_match(None)
        self.headline.setText("Play it yourself")
        self.news.setText("The agent is practising…")
        self.timeline.show_range(cell.steps)
        self.timeline.show_value(step)
        widest = f"after {cell.steps:,} steps of practice"
        self._practice.setMinimumWidth(self._practice.fontMetrics().horizontalAdvance(widest))
        self._meet(step)

    def _meet(self, step: int) -> None:
        if self._watched:
            experiment, cell, run = self._watched
            self._practice.setText(f"after {step:,} step{'s' * (step != 1)} of practice")
            job = functools.partial(Opponent.of, experiment, cell, run, step)
            self._task.start(lambda: run_isolated(experiment, job))

    def _on_met(self, opponent: Opponent) -> None:
        self._score.clear()
        self.side.offer(_SIDES, self.side.value() if opponent.can_move_second else "X")
        self.side.setVisible(opponent.can_move_second)
        self._show(Match(opponent, self.side.value() or "X"))

    def start_game(self) -> None:
        """Clear the board, and keep the opponent."""
        if self.match:
            self._show(Match(self.match.opponent, self.side.value()))
            self.view.setFocus()

    def take(self, square: int) -> None:
        """Play the person's move on a square from 0 to 8. If the game is over, start another."""
        if self.match and self.match.is_over:
            self.start_game()
        elif self.match and (played := self.match.played(square)) is not self.match:
            self._show(played)

    def _show(self, match: Match) -> None:
        """Let the agent move if it is its turn, and show the board and the score."""
        assert self._watched is not None
        self.match = match = match.answered(self._rng)
        self.view.show_match(match)
        headline = f"Your move, against {self._watched[1].label}"
        if match.is_over:
            headline = {"": "A draw", match.person: "You win"}.get(match.winner, "It wins")
            self._score[headline] += 1
        self.headline.setText(headline)
        won, drawn, lost = (self._score[one] for one in ("You win", "A draw", "It wins"))
        score = f"You have won {won}, drawn {drawn} and lost {lost}."
        self.news.setText(score if self._score.total() else _HOW)
        if match.is_over:
            self.finished.emit()
