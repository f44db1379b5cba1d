"""The panel in which a user plays one run against the agents."""

import functools
import random

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from workbench.base.data_table import save_csv
from workbench.base.numerals import aligned
from workbench.base.text_table import TextTable
from workbench.engine.child_process.child import run_isolated
from workbench.experiment import Experiment
from workbench.features.fitting.likeness import Likeness
from workbench.features.stage.game import YOU, Game
from workbench.features.stage.game_figure import colours_by_player, race
from workbench.features.stage.game_likeness import likeness_of
from workbench.features.stage.game_state import game_state
from workbench.features.stage.widgets.view import StageView
from workbench.widgets import prompts
from workbench.widgets.look import letters, look
from workbench.widgets.preferences import last_folder, remember_folder
from workbench.widgets.table_view import TableView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    Dropdown,
    ThemedPlot,
    button,
    column,
    holder,
    label,
    row,
    say,
    sentence,
)

_LENGTHS = (20, 50, 100, 200)
_MOST_LISTED = 8  # players, before their table scrolls
_DEALING = "Dealing…"
_PULL_SECONDS = 1.1


class GamePanel(QWidget):
    """The stage with arms to click, and the ranking once the game is over."""

    finished = Signal(object)  # the Game, when its truth is revealed

    def __init__(self) -> None:
        super().__init__()
        self.game: Game | None = None
        self.revealed = False
        self._experiment: Experiment | None = None
        self.view = StageView()
        self.view.arm_pulled.connect(self.pull)
        # the digits work wherever the focus is, except in a text box
        for place, digit in enumerate("1234567890"):
            QShortcut(QKeySequence(digit), self.view, functools.partial(self.view.pull, place))
        self.headline = label(role="heading")
        self.news = label(role="muted")
        self.length = Dropdown("Length of the game")
        self.length.activated.connect(self._deal_again)
        self.reveal = button("Stop and reveal", self._reveal)
        self.export = button("Export my pulls…", self._export)
        self.again = button("New game", self._deal_again)
        self.race = ThemedPlot("Regret", zoomable=False)
        self.likeness = label()
        self.fits = TableView("How well simple agents explain your pulls")
        self.ranking = TableView("Ranking")
        self._results = holder(
            column(self.ranking, (self.race, 1), self.likeness, self.fits, margin=6)
        )
        self._results.setMinimumWidth(letters(40))
        top = row((self.headline, 1), self.reveal, self.export, self.length, self.again)
        self.setLayout(
            column(
                column(top, self.news, margin=8, gap=2),
                (row((self.view, 7), (self._results, 3), gap=0), 1),
                gap=0,
            )
        )
        self._task = Task(self)
        self._task.done.connect(self._on_dealt)
        self._task.failed.connect(self._on_refused)
        self._task.notice_changed.connect(self._on_waiting)
        self._fitting = Task(self)
        self._fitting.done.connect(self._show_likeness)
        self._fitting.failed.connect(lambda _: self._show_likeness(None))
        look().changed.connect(self._show_words)
        self._show_words()

    def deal(self, experiment: Experiment, steps: int = 50, run: int | None = None) -> None:
        """Start a new game of at most `steps` pulls.

        `run` counts from 0. By default it is a random run other than the first, whose true means
        the user has already seen.
        """
        self._experiment = experiment
        lengths = sorted({min(pulls, experiment.steps) for pulls in (*_LENGTHS, steps)})
        self.length.offer([(n, f"{n} pulls") for n in lengths], min(steps, experiment.steps))
        if run is None:
            run = random.randrange(1, experiment.runs) if experiment.runs > 1 else 0
        self.game = None
        self.revealed = False
        self._fitting.cancel()
        self.view.show_message(_DEALING)
        job = functools.partial(Game.deal, experiment, run, steps)
        self._task.start(lambda: run_isolated(experiment, job))
        self._show_words()

    def _deal_again(self) -> None:
        if self._experiment:
            self.deal(self._experiment, self.length.value())

    def _on_waiting(self, notice: str) -> None:
        self.view.show_message(notice or _DEALING)

    def _on_refused(self, error: Exception) -> None:
        self.view.show_message(sentence(str(error)))

    def _on_dealt(self, game: Game) -> None:
        self.game = game
        self._show_game(game)
        self.view.setFocus()

    def pull(self, arm: int) -> None:
        """Pull an arm, counted from 0, for the person."""
        if self.game and not self.revealed:
            self.game.pull(arm)
            if self.game.is_over:
                self._reveal()
            else:
                self._show_game(self.game)

    def _reveal(self) -> None:
        if self.game:
            self.revealed = True
            self._show_game(self.game)
            say(self.likeness, "Finding out which agent you played like…")
            self.fits.hide()
            self._fitting.start(functools.partial(likeness_of, self.game))
            self.finished.emit(self.game)

    def _show_likeness(self, likeness: Likeness | None) -> None:
        say(self.likeness, likeness.verdict if likeness else "")
        if likeness and len(likeness.alike) < len(likeness.gaps):  # or the table shows nothing
            self.fits.fill(likeness.table())
            self.fits.fit_height(_MOST_LISTED)
            self.fits.show()

    def _show_game(self, game: Game) -> None:
        self.view.set_pullable(not self.revealed)
        self.view.show_state(game_state(game, self.revealed), _PULL_SECONDS)
        self._show_words()

    def _show_words(self) -> None:
        game = self.game
        self._results.setVisible(self.revealed)
        self.export.setVisible(self.revealed)
        self.reveal.setVisible(not self.revealed)
        self.reveal.setEnabled(bool(game and game.pulls))
        if game is None:
            self.headline.setText("Play it yourself")
            self.news.setText("")
        elif self.revealed:
            self._show_results(game)
        else:
            is_tie = game.testbed.kind == "tie-game"
            turn = "Day" if is_tie else "Pull"
            goal = "Guess the colour of today's tie" if is_tie else "Earn all you can"
            headline = f"{turn} {len(game.pulls) + 1} of {len(game.rewards)}"
            if context := game.context(len(game.pulls) + 1):
                headline += f", for {context}"
            self.headline.setText(headline)
            self.news.setText(
                f"{goal}: click a {'tie' if is_tie else 'machine'}, or press its number. "
                "The agents play the same arms, with the same luck."
            )

    def _show_results(self, game: Game) -> None:
        ranking = game.ranking()
        theme = look().theme
        mine = game.regret()[-1]
        place = sum(regret < mine for _, regret in ranking)
        my_row = ranking.index((YOU, mine))
        names = [name for name, _ in ranking]
        regrets = aligned([regret for _, regret in ranking])
        self.headline.setText(
            f"Your rank is {place + 1} of {len(ranking)}, with a regret of {regrets[my_row]} "
            f"in run {game.run + 1:,}."
        )
        usual = "Regret is what the best arm would have paid on average, minus what yours would."
        self.news.setText(game.tie_verdict() if game.testbed.kind == "tie-game" else usual)
        colours = colours_by_player(game, theme)
        self.ranking.fill(
            TextTable(["Player", "Regret"], list(zip(names, regrets, strict=True))),
            colours=[colours[name] for name in names],
            lit=my_row,
        )
        self.ranking.fit_height(_MOST_LISTED)
        self.race.show_figure(race(game, theme))

    def _export(self) -> None:
        path = prompts.file_to_write(self, "Export my pulls", last_folder() / "my-pulls.csv")
        if not (path and self.game):
            return
        remember_folder(path.parent)
        try:
            save_csv(path, [self.game.table()])
        except OSError as error:
            prompts.complain(self, "Your pulls were not saved.", error)
