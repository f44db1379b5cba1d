"""Playing a run by hand."""

import functools
import random

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from workbench.analysis.csvfile import save_csv
from workbench.analysis.game import YOU, Game
from workbench.experiment import Experiment
from workbench.gui.common.look import look
from workbench.gui.common.preferences import last_folder
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import (
    Choice,
    Dialog,
    Grid,
    Plot,
    button,
    column,
    label,
    row,
    sentence,
)
from workbench.gui.dialogs import prompts
from workbench.numerals import numeral
from workbench.plots import game as plots
from workbench.plots.figure import Figure
from workbench.testbeds.tie_game import COLOURS

_PER_ROW = 10


class GameDialog(Dialog):
    def __init__(self, parent: QWidget, experiment: Experiment) -> None:
        super().__init__(parent, "Play it yourself", 960, 580)
        self._experiment, self._is_tie = experiment, experiment.testbed.kind == "tie-game"
        self.game: Game | None = None
        self.revealed = False
        self.length = Choice("Length of the game")
        lengths = sorted({min(pulls, experiment.steps) for pulls in (20, 50, 100, 200)})
        self.length.offer([(n, f"{n} pulls") for n in lengths], min(50, lengths[-1]))
        self.length.activated.connect(self.deal)
        self.headline, self.news = label(role="heading"), label()
        self.arms: list[QPushButton] = []
        self._buttons = QGridLayout()
        self.seen, self.race = (Plot(name, zoomable=False) for name in ("Your rewards", "Regret"))
        self.ranking = Grid("Ranking")
        self.reveal = button("Stop and reveal", self._reveal)
        self.export = button("Export my pulls…", self._export)
        results = column((self.race, 3), (self.ranking, 2))
        self._results = QWidget()
        self._results.setLayout(results)
        closing = self.buttons(close="Close")
        self.setLayout(
            column(
                row((self.headline, 1), self.length, button("New game", self.deal)),
                self.news,
                (row((self.seen, 1), (self._results, 1), gap=10), 1),
                self._buttons,
                row(self.reveal, self.export, closing),
                margin=12,
                gap=8,
            )
        )
        self._task = Task(self)
        self._task.done.connect(self._begin)
        self._task.failed.connect(self._refuse)
        self.deal()

    def deal(self) -> None:
        """Any run but, where possible, the first, whose truth the window has been showing."""
        runs = self._experiment.runs
        run = random.randrange(1, runs) if runs > 1 else 0
        self.game, self.revealed = None, False
        self._task.start(functools.partial(Game.deal, self._experiment, run, self.length.value()))
        self._refresh()

    def _refuse(self, error: Exception) -> None:
        self.headline.setText(sentence(str(error)))

    def _begin(self, game: Game) -> None:
        self.game = game
        for arm, name in list(enumerate(game.testbed.arm_names()))[len(self.arms) :]:
            key = f"Key {(arm + 1) % 10}" if arm < 10 else ""
            pull = button("", functools.partial(self.pull, arm), key)
            pull.setAccessibleName(f"Pull {name}")
            pull.setMinimumSize(30, round(54 * look().magnification))
            self._buttons.addWidget(pull, arm // _PER_ROW, arm % _PER_ROW)
            self.arms.append(pull)
        self._refresh()
        self.setFocus()

    def pull(self, arm: int) -> None:
        if self.game and not self.revealed and arm < len(self.arms):
            self.game.pull(arm)
            self.revealed = self.game.is_over
            self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_9:
            self.pull((event.key() - Qt.Key.Key_1) % 10)
        else:
            super().keyPressEvent(event)

    def _reveal(self) -> None:
        self.revealed = True
        self._refresh()

    def _refresh(self) -> None:
        game, theme = self.game, look().theme
        self._results.setVisible(self.revealed)
        self.reveal.setEnabled(bool(game and game.pulls) and not self.revealed)
        self.export.setEnabled(self.revealed)
        if game is None:
            self.headline.setText("Dealing…")
            self.seen.show_figure(Figure(empty=" "))
            return
        for arm, (pull, name) in enumerate(zip(self.arms, game.testbed.arm_names(), strict=True)):
            got = [r for a, r in zip(game.pulls, game.seen(), strict=False) if a == arm]
            record = f"{len(got)} × {numeral(round(sum(got) / len(got), 2))}" if got else "untried"
            pull.setText(f"{name[:14].replace('&', '&&')}\n{record}")
            pull.setEnabled(not self.revealed)
        drawn = plots.ties if self._is_tie and not self.revealed else plots.rewards
        self.seen.show_figure(drawn(game, theme, self.revealed))
        if self.revealed:
            self._show_results(game)
        else:
            day = "Day" if self._is_tie else "Pull"
            total = f"Earned so far: {numeral(game.seen().sum())}"
            self.headline.setText(f"{day} {len(game.pulls) + 1} of {len(game.rewards)}. {total}")
            self.news.setText(self._latest(game))

    def _latest(self, game: Game) -> str:
        seen = game.seen()
        if not game.pulls:
            goal = "Guess the colour of today's tie" if self._is_tie else "Earn all you can"
            return f"{goal}: click below, or press a number key. The agents get the same rewards."
        if len(seen) < len(game.pulls):
            return f"{len(game.pulls) - len(seen)} of your rewards are still on their way."
        if self._is_tie:
            verdict = "right" if seen[-1] else "wrong"
            return f"The tie was {COLOURS[game.ties()[-1]]}: you were {verdict}."
        return f"Arm {game.testbed.arm_names()[game.pulls[-1]]} paid {numeral(seen[-1])}."

    def _show_results(self, game: Game) -> None:
        ranking = game.ranking()
        mine = game.regret()[-1]
        place = sum(regret < mine for _, regret in ranking)
        self.headline.setText(
            f"Your rank is {place + 1} of {len(ranking)}, with a regret of {numeral(mine)} "
            f"in run {game.run + 1:,}."
        )
        usual = "Regret is what the best arm would have paid on average, minus what yours would."
        self.news.setText(game.tie_verdict() if self._is_tie else usual)
        rows = [(name, numeral(regret)) for name, regret in ranking]
        self.ranking.fill({"Player": "", "Regret": ""}, rows, lit=ranking.index((YOU, mine)))
        self.race.show_figure(plots.race(game, self._experiment, look().theme))

    def _export(self) -> None:
        path = prompts.file_to_write(self, "Export my pulls", last_folder() / "my-pulls.csv")
        try:
            if path and self.game:
                save_csv(path, [self.game.table()])
        except OSError as error:
            prompts.complain(self, "Your pulls were not saved.", error)
