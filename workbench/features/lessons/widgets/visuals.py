"""What stands beside a scene's text: its plots, and the stage, the game or the by-hand mode."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from workbench.base.numerals import numeral
from workbench.features.lessons.lesson import BY_HAND, GAME, Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.scene_content import SceneContent, StageSetup
from workbench.features.lessons.sketch import Sketch, with_sketch
from workbench.features.lessons.widgets import scene_plot
from workbench.features.lessons.widgets.scene_plot import PictureView, ScenePlot
from workbench.features.lessons.wording import filled
from workbench.features.stage.drawing.motion import LEISURELY
from workbench.features.stage.game import Game
from workbench.features.stage.widgets.by_hand import ByHandPanel
from workbench.features.stage.widgets.diagram_view import DiagramView
from workbench.features.stage.widgets.game import GamePanel
from workbench.features.stage.widgets.match import MatchPanel
from workbench.features.stage.widgets.player import Playback, StagePlayer
from workbench.figures.figure import Figure
from workbench.testbeds.worlds.tic_tac_toe import TicTacToe
from workbench.widgets.widgets import column, holder

HandsOn = GamePanel | MatchPanel | ByHandPanel  # the panels in which the student plays
_MOST_SLOW_STEPS = 15
_PLAYING_SECONDS = 10  # for a stage with more steps than that


def _speed_for(steps: int) -> float:
    """Return the speed, in steps per second, at which to play this number of steps."""
    return 1 / LEISURELY if steps <= _MOST_SLOW_STEPS else round(steps / _PLAYING_SECONDS)


class SceneVisuals(QWidget):
    """The right side of a scene. Its results are hidden until `play` or `show_results`.

    `inherited` is a game or worksheet in progress, which is used instead of a new one.
    """

    sketched = Signal(object)  # when a stroke ends
    played = Signal(str)  # the run has ended; after a game, the text says how it went

    def __init__(
        self,
        scene: Scene,
        content: SceneContent,
        sketch: Sketch,
        typography: Typography,
        inherited: HandsOn | None = None,
    ) -> None:
        super().__init__()
        self.plots: list[ScenePlot] = []
        self.live: StagePlayer | HandsOn | None = None
        self._scene = scene
        self._content = content
        self._sketch = sketch
        self._typography = typography
        self._is_playing = False
        self._grid = QGridLayout()
        self._grid.setSpacing(typography.pixels)
        self._column = column()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holder(self._column))
        if content.picture:
            self._pages.setCurrentIndex(
                self._pages.addWidget(PictureView(content.picture, scene.title))
            )
        if content.stage:
            self.live = inherited or self._live_view(content.stage)
            self._column.addWidget(self.live, 3)
        if isinstance(self.live, GamePanel):
            self.live.finished.connect(self._on_game_over)
        if isinstance(self.live, MatchPanel):
            self.live.finished.connect(self._on_match_over)
        if content.figures:
            unit = typography.pixels
            self._grid.setContentsMargins(unit, round(1.4 * unit), unit, unit)
            self._column.addLayout(self._grid, 2)
        self._lay_out(content.before_run)
        self._await_run()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.finish)

    def _live_view(self, stage: StageSetup) -> StagePlayer | HandsOn:
        agents = [cell.agent_index for cell in stage.cells]
        if stage.kind == GAME and isinstance(stage.cells[0].testbed, TicTacToe):
            match = MatchPanel()
            match.load(stage.experiment, stage.cells[0], stage.run, stage.step)
            return match
        if stage.kind == GAME:
            game = GamePanel()
            game.deal(stage.experiment, stage.experiment.steps, stage.run)
            return game
        if stage.kind == BY_HAND:
            by_hand = ByHandPanel()
            by_hand.load(stage.experiment, agents[0], [])
            by_hand.setEnabled(False)
            return by_hand
        view = DiagramView(stage.diagram) if stage.diagram else None
        player = StagePlayer(controls=False, view=view)
        player.position = min(self._scene.from_step, stage.step - 1)
        player.load(stage.experiment, stage.run, agents)
        # In a world, the optimal values would give the answer away.
        player.set_truth(not (self._scene.choices and stage.cells[0].problem.has_states))
        player.reached.connect(self._on_reached)
        return player

    def _lay_out(self, figures: Sequence[Figure]) -> None:
        if [one.plot.accessibleName() for one in self.plots] != [one.title for one in figures]:
            for old in self.plots:
                old.hide()
                old.deleteLater()
            self.plots = [ScenePlot(figure.title, self._typography) for figure in figures]
            has_square = any(figure.is_square for figure in figures)
            across = 2 if len(figures) > 2 or self.live or has_square else 1
            for at, one in enumerate(self.plots):
                self._grid.addWidget(one, at // across, at % across)

    def _with_sketch(self, figures: Sequence[Figure]) -> list[Figure]:
        if not figures:
            return []
        theme, name = self._typography.theme, self._scene.wording.sketch
        return [with_sketch(figures[0], self._sketch, theme, name), *figures[1:]]

    def _draw(self, figures: Sequence[Figure]) -> None:
        for one, figure in zip(self.plots, self._with_sketch(figures), strict=True):
            one.plot.show_figure(figure)

    def _await_run(self) -> None:
        self._draw(self._content.before_run)
        for at, one in enumerate(self.plots):
            if self._scene.sketch and at == 0:
                one.await_run(self._scene.wording.how_to_sketch, self._sketch)
                one.overlay.sketched.connect(self._on_sketched)
            elif not self._content.before_run[at].marks:
                one.await_run(self._scene.wording.not_yet, None)

    def _on_sketched(self, sketch: Sketch, has_ended: bool) -> None:
        self._sketch = sketch
        figure = self._with_sketch(self._content.before_run)[0]
        # A label for the sketch would move the axes under the pencil.
        marks = [replace(mark, keyed=mark.name in self._scene.given) for mark in figure.marks]
        self.plots[0].plot.show_figure(replace(figure, marks=marks))
        if has_ended:
            self.sketched.emit(sketch)

    def play(self) -> None:
        """Uncover the results gradually. The signal `played` follows at the end."""
        content, stage = self._content, self._content.stage
        self._is_playing = True
        self._hide_picture()
        self._lay_out(content.figures)
        curtains = content.before_run
        if self._scene.before:
            curtains = [Figure(figure.title) for figure in content.figures]
        pairs = zip(self._with_sketch(content.figures), self._with_sketch(curtains), strict=True)
        for one, (figure, curtain) in zip(self.plots, pairs, strict=True):
            one.uncover(figure, curtain)
        if isinstance(self.live, StagePlayer) and stage:
            self.live.show_controls(True)
            self.live.set_truth(True)
            self.live.play(stage.step, _speed_for(stage.step - self._scene.from_step))
        else:
            self._timer.start(scene_plot.UNCOVERING_MS if self.plots else 0)

    def play_on(self) -> None:
        """Play the stage from where it stands to the end of the run. A diagram keeps its pace."""
        stage, player = self._content.stage, self.live
        if isinstance(player, StagePlayer) and stage and player.position < stage.experiment.steps:
            player.play(speed=_speed_for(stage.step if stage.diagram else stage.experiment.steps))

    def _hide_picture(self) -> None:
        if self._scene.show:
            self._pages.setCurrentIndex(0)

    def _on_reached(self, step: int) -> None:
        if self._content.stage and step >= self._content.stage.step:
            self._end()

    def finish(self) -> None:
        """Skip to the end of the animation that `play` started."""
        self.show_results()
        self._end()

    def _end(self) -> None:
        if self._is_playing:
            self._is_playing = False
            self.played.emit("")

    def _on_match_over(self) -> None:
        self.show_results()
        self.played.emit("")

    def _on_game_over(self, game: Game) -> None:
        self.show_results()
        earned, regret = numeral(game.earned().sum()), numeral(game.regret()[-1])
        words = self._scene.wording.game
        self.played.emit(filled(words, reward=earned, regret=regret, pulls=len(game.pulls)))

    def show_results(self) -> None:
        """Show the results at once."""
        stage = self._content.stage
        self._uncover_plots()
        if isinstance(self.live, StagePlayer) and stage:
            self.live.show_controls(True)
            self.live.seek(stage.step)
            self.live.set_truth(True)
        if isinstance(self.live, ByHandPanel) and stage and not self.live.isEnabled():
            pulls = [(arm - 1, reward) for arm, reward in self._scene.pulls]
            self.live.load(stage.experiment, stage.cells[0].agent_index, pulls)
            self.live.setEnabled(True)

    def _uncover_plots(self) -> None:
        self._hide_picture()
        self._lay_out(self._content.figures)
        self._draw(self._content.figures)
        for one in self.plots:
            one.overlay.hide()

    def resume(self, playback: Playback, is_playing: bool) -> None:
        """Show the results, with the stage where it was in the visuals that these replace.

        If `is_playing`, the signal `played` follows when the stage reaches the scene's step.
        """
        assert isinstance(self.live, StagePlayer)
        self._is_playing = is_playing
        self._uncover_plots()
        self.live.show_controls(True)
        self.live.resume(playback)

    def follow(self, content: SceneContent) -> None:
        """Show new content, after a slider has moved."""
        self._content = content
        self._lay_out(content.figures)
        self._draw(content.figures)
        stage = content.stage
        if isinstance(self.live, StagePlayer) and stage:
            agents = [cell.agent_index for cell in stage.cells]
            self.live.load(stage.experiment, stage.run, agents)
            self.live.seek(stage.step)
