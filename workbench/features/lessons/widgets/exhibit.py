"""What stands beside a scene's text: its plots, and the stage, the game or the by-hand mode."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from workbench.base.numerals import numeral
from workbench.features.lessons.lesson import BY_HAND, GAME, Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.showing import Showing, Staging, with_sketch
from workbench.features.lessons.sketch import Sketch
from workbench.features.lessons.widgets import sheet
from workbench.features.lessons.widgets.sheet import Poster, Sheet
from workbench.features.stage.drawing.motion import LEISURELY
from workbench.features.stage.game import Game
from workbench.features.stage.widgets.by_hand import ByHandPanel
from workbench.features.stage.widgets.game import GamePanel
from workbench.features.stage.widgets.player import StagePlayer
from workbench.figures.figure import Figure
from workbench.widgets.widgets import column, holder

_MOST_SLOW_STEPS = 15
_PLAYING_SECONDS = 10  # for a stage with more steps than that


class Exhibit(QWidget):
    sketched = Signal(object)  # when a stroke ends
    played = Signal(str)  # the run has been seen; with how it went, if it was a game

    def __init__(
        self, scene: Scene, showing: Showing, sketch: Sketch, typography: Typography
    ) -> None:
        """It starts veiled."""
        super().__init__()
        self.sheets: list[Sheet] = []
        self.live: StagePlayer | GamePanel | ByHandPanel | None = None
        self._scene = scene
        self._showing = showing
        self._sketch = sketch
        self._type = typography
        self._is_playing = False
        self._grid = QGridLayout()
        self._grid.setSpacing(typography.pixels)
        self._column = column()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holder(self._column))
        if showing.picture:
            self._pages.setCurrentIndex(self._pages.addWidget(Poster(showing.picture)))
        if showing.staging:
            self.live = self._stage(showing.staging)
            self._column.addWidget(self.live, 3)
        if showing.figures:
            unit = typography.pixels
            self._grid.setContentsMargins(unit, round(1.4 * unit), unit, unit)
            self._column.addLayout(self._grid, 2)
        self._lay_out(showing.veiled)
        self._veil()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.finish)

    def _stage(self, staging: Staging) -> StagePlayer | GamePanel | ByHandPanel:
        agents = [cell.agent_index for cell in staging.cells]
        if staging.kind == GAME:
            game = GamePanel()
            game.deal(staging.experiment, staging.experiment.steps, staging.run)
            game.finished.connect(self._on_game_over)
            return game
        if staging.kind == BY_HAND:
            by_hand = ByHandPanel()
            by_hand.load(staging.experiment, agents[0], [])
            by_hand.setEnabled(False)
            return by_hand
        player = StagePlayer(controls=False)
        player.load(staging.experiment, staging.run, agents)
        player.reached.connect(self._on_reached)
        return player

    @property
    def is_in_a_game(self) -> bool:
        if not isinstance(self.live, GamePanel) or self.live.revealed:
            return False
        return bool(self.live.game and self.live.game.pulls)

    def _lay_out(self, figures: Sequence[Figure]) -> None:
        if [one.plot.accessibleName() for one in self.sheets] != [one.title for one in figures]:
            for old in self.sheets:
                old.hide()
                old.deleteLater()
            self.sheets = [Sheet(figure.title, self._type) for figure in figures]
            has_square = any(figure.is_square for figure in figures)
            across = 2 if len(figures) > 2 or self.live or has_square else 1
            for at, one in enumerate(self.sheets):
                self._grid.addWidget(one, at // across, at % across)

    def _with_sketch(self, figures: Sequence[Figure]) -> list[Figure]:
        if not figures:
            return []
        return [with_sketch(figures[0], self._sketch, self._type.theme), *figures[1:]]

    def _draw(self, figures: Sequence[Figure]) -> None:
        for one, figure in zip(self.sheets, self._with_sketch(figures), strict=True):
            one.plot.show_figure(figure)

    def _veil(self) -> None:
        self._draw(self._showing.veiled)
        for at, one in enumerate(self.sheets):
            if self._scene.sketch and at == 0:
                one.veil("Drag across the plot to sketch your curve", self._sketch)
                one.overlay.sketched.connect(self._on_sketched)
            elif not self._showing.veiled[at].marks:
                one.veil("The run will appear here", None)

    def _on_sketched(self, sketch: Sketch, has_ended: bool) -> None:
        self._sketch = sketch
        figure = self._with_sketch(self._showing.veiled)[0]
        # A label for the sketch would move the axes under the pencil.
        marks = [replace(mark, keyed=mark.name in self._scene.given) for mark in figure.marks]
        self.sheets[0].plot.show_figure(replace(figure, marks=marks))
        if has_ended:
            self.sketched.emit(sketch)

    def play(self) -> None:
        """Uncover the results as the run goes. `played` follows."""
        showing, staging = self._showing, self._showing.staging
        self._is_playing = True
        self._drop_poster()
        self._lay_out(showing.figures)
        curtains = showing.veiled
        if self._scene.before:
            curtains = [Figure(figure.title) for figure in showing.figures]
        pairs = zip(self._with_sketch(showing.figures), self._with_sketch(curtains), strict=True)
        for one, (figure, curtain) in zip(self.sheets, pairs, strict=True):
            one.uncover(figure, curtain)
        if isinstance(self.live, StagePlayer) and staging:
            is_slow = staging.step <= _MOST_SLOW_STEPS
            speed = 1 / LEISURELY if is_slow else round(staging.step / _PLAYING_SECONDS)
            self.live.show_controls(True)
            self.live.play(staging.step, speed)
        else:
            self._timer.start(sheet.UNCOVERING_MS if self.sheets else 0)

    def _drop_poster(self) -> None:
        if self._scene.show:
            self._pages.setCurrentIndex(0)

    def _on_reached(self, step: int) -> None:
        if self._showing.staging and step >= self._showing.staging.step:
            self._end()

    def finish(self) -> None:
        """Go straight to the end of what `play` began."""
        self.unveil()
        self._end()

    def _end(self) -> None:
        if self._is_playing:
            self._is_playing = False
            self.played.emit("")

    def _on_game_over(self, game: Game) -> None:
        self.unveil()
        earned, regret = numeral(game.earned().sum()), numeral(game.regret()[-1])
        self.played.emit(
            f"You earned {earned} in {len(game.pulls)} pulls, with a regret of {regret}."
        )

    def unveil(self) -> None:
        """Show the results at once."""
        staging = self._showing.staging
        self._drop_poster()
        self._lay_out(self._showing.figures)
        self._draw(self._showing.figures)
        for one in self.sheets:
            one.overlay.hide()
        if isinstance(self.live, StagePlayer) and staging:
            self.live.show_controls(True)
            self.live.seek(staging.step)
        if isinstance(self.live, ByHandPanel) and staging:
            pulls = [(arm - 1, reward) for arm, reward in self._scene.pulls]
            self.live.load(staging.experiment, staging.cells[0].agent_index, pulls)
            self.live.setEnabled(True)

    def follow(self, showing: Showing) -> None:
        """A slider has moved."""
        self._showing = showing
        self._lay_out(showing.figures)
        self._draw(showing.figures)
        staging = showing.staging
        if isinstance(self.live, StagePlayer) and staging:
            agents = [cell.agent_index for cell in staging.cells]
            self.live.load(staging.experiment, staging.run, agents)
            self.live.seek(staging.step)
