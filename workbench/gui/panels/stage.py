"""The pane that holds the stage in the main window."""

import functools
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedWidget, QTabBar, QWidget

from workbench.experiment import Experiment
from workbench.features.stage.arms import noted
from workbench.features.stage.drawing.motion import LEISURELY
from workbench.features.stage.staged_run import cells_to_show, placeholder_state
from workbench.features.stage.state import MOST_ROWS
from workbench.features.stage.widgets.view import StageView
from workbench.gui.running.transport import USUAL_PACE, Transport
from workbench.testbeds.worlds.tic_tac_toe import TicTacToe
from workbench.widgets.look import letters
from workbench.widgets.widgets import STRETCH, column, holder, row, tip

if TYPE_CHECKING:
    from workbench.features.stage.widgets.by_hand import ByHandPanel
    from workbench.features.stage.widgets.game import GamePanel
    from workbench.features.stage.widgets.match import MatchPanel

WATCH, PLAY, BY_HAND = range(3)
_LEAST_LETTERS = 60


def _switch(text: str, help: str) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip(help))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the space bar still means Run
    return made


class StagePane(QWidget):
    """The pane with the animated stage.

    Its three tabs show an agent's run, a game for the user, and an agent's steps worked by hand.
    """

    hands_on = Signal(bool)  # true when the user starts to pull the arms, and false afterwards

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self._usual_pace = USUAL_PACE
        self._begun: dict[int, Experiment] = {}  # the experiment that each mode last began with
        self._seeks = 0  # the request's `seeks` when the mode was chosen
        self.view = StageView(may_shorten=True)
        self.view.agent_chosen.connect(lambda agent: transport.watch(agent, transport.request.run))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.view)
        self.modes = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.modes.setAccessibleName("Who pulls")
        self.modes.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for name in ("One run", "Play it yourself", "By hand"):
            self.modes.addTab(name)
        self.modes.currentChanged.connect(self._on_mode)
        self.slow = _switch("Slow motion", "See each pull's three beats: choose, reward, learn.")
        self.slow.clicked.connect(self._on_slow)
        self.truth = _switch("Truth", "Show the arms as they are. No agent sees this.")
        self.truth.setChecked(True)
        self.truth.toggled.connect(self.view.set_truth)
        self._switches = holder(row(self.slow, self.truth, gap=12))
        bar = row(self.modes, STRETCH, self._switches, gap=12)
        bar.setContentsMargins(0, 0, 10, 0)
        self.setLayout(column(bar, (self._pages, 1), gap=0))
        transport.updated.connect(self._show_snapshot)
        transport.commanded.connect(self._on_commanded)
        transport.document.replaced.connect(self.show_watch)

    @functools.cached_property
    def game(self) -> "GamePanel":
        """The game's panel, which is made on first use to keep the launch short."""
        from workbench.features.stage.widgets.game import GamePanel

        game = GamePanel()
        self._pages.addWidget(game)
        return game

    @functools.cached_property
    def by_hand(self) -> "ByHandPanel":
        """The panel of the "By hand" tab, which is made on first use."""
        from workbench.features.stage.widgets.by_hand import ByHandPanel

        by_hand = ByHandPanel()
        self._pages.addWidget(by_hand)
        return by_hand

    @functools.cached_property
    def match(self) -> "MatchPanel":
        """The panel for playing tic-tac-toe against the watched agent, also made on first use."""
        from workbench.features.stage.widgets.match import MatchPanel

        match = MatchPanel()
        self._pages.addWidget(match)
        return match

    def _is_match(self, mode: int) -> bool:
        watched = self._transport.watched
        return mode == PLAY and watched is not None and isinstance(watched.testbed, TicTacToe)

    def _start_match(self) -> None:
        """Start tic-tac-toe against the watched agent, as trained up to the current step.

        If the run has not begun, the agent is first trained on all its steps.
        """
        transport = self._transport
        experiment, cell = (
            transport.request.experiment or transport.request.swept,
            transport.watched,
        )
        assert experiment is not None
        assert cell is not None
        self.match.load(experiment, cell, transport.snapshot.run, transport.position or cell.steps)
        self.match.view.setFocus()

    def _page(self, mode: int) -> QWidget:
        if mode == WATCH:
            return self.view
        if self._is_match(mode):
            return self.match
        return self.game if mode == PLAY else self.by_hand

    def _show_page(self, shown: QWidget) -> None:
        """Show one page. The others ask for no room, or a finished game would squeeze the plots."""
        for page in map(self._pages.widget, range(self._pages.count())):
            assert page is not None
            policy = QSizePolicy.Policy.Preferred if page is shown else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)
        self._pages.setCurrentWidget(shown)

    def minimumSizeHint(self) -> QSize:
        return QSize(letters(_LEAST_LETTERS), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hide Slow motion if the bar is too narrow for it."""
        parts = (self.modes, self.slow, self.truth)
        fits = sum(part.sizeHint().width() + 12 for part in parts) <= self.width()
        self.slow.setVisible(fits)

    def show_watch(self) -> None:
        """Switch to the watched run."""
        self.modes.setCurrentIndex(WATCH)

    def start_game(self) -> None:
        """Switch to the game."""
        self.modes.setCurrentIndex(PLAY)

    def _on_mode(self, mode: int) -> None:
        transport = self._transport
        experiment = transport.request.experiment or transport.request.swept
        self._show_page(self._page(mode))
        self._switches.setVisible(mode == WATCH)
        self._seeks = transport.request.seeks
        if mode != WATCH and transport.is_running:
            transport.toggle()
        if self._is_match(mode):
            self._start_match()
        # An unfinished game or table is kept, unless the experiment has changed.
        elif experiment and self._begun.get(mode) is not experiment:
            self._begun[mode] = experiment
            if mode == PLAY:
                self.game.deal(experiment)
            elif mode == BY_HAND:
                self.by_hand.load(experiment, transport.request.agent)
        if mode == PLAY and not self._is_match(mode):
            self.game.view.setFocus()
        self._show_snapshot()
        self.hands_on.emit(mode != WATCH)

    def _on_slow(self, slow: bool) -> None:
        if slow:
            self._usual_pace = self._transport.pace
        self._transport.set_pace(0 if slow else self._usual_pace)

    def _on_commanded(self) -> None:
        request = self._transport.request
        if request.playing or request.seeks != self._seeks:
            self.show_watch()  # Run and Step are about the agents' run
        self.slow.setChecked(self._transport.pace == 0)
        watched = self._transport.watched
        self.truth.setEnabled(watched is None or watched.problem.has_truth)
        self.slow.setEnabled(not self._transport.is_study)
        if not request.playing:
            self._show_snapshot()

    def _show_snapshot(self) -> None:
        snapshot = self._transport.snapshot
        request = self._transport.request
        if self._transport.is_study:
            self.view.show_message("Click a point of the study to watch one of its runs.")
        elif snapshot.stage_state:
            state = snapshot.stage_state
            if len(state.rows) == MOST_ROWS < len(state.colours):
                left_out = f"{MOST_ROWS} of {len(state.colours):,} agents; select any in the list"
                state = noted(state, left_out)
            self.view.show_state(state, 1 / request.speed if request.playing else LEISURELY)
        elif request.experiment and (watched := self._transport.watched):
            cells = cells_to_show(request.experiment.cells, watched)
            self.view.show_state(placeholder_state(request.experiment, cells))
