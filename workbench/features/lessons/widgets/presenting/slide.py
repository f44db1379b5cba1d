"""One scene on a projector. Each step shows a page of its text, or runs it."""

import contextlib
import functools
from dataclasses import dataclass, replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.features.lessons.checking import check_maths
from workbench.features.lessons.lesson import PLAYED, Scene
from workbench.features.lessons.paging import TextPage
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.runner import SceneRunner
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.sketch import Sketch
from workbench.features.lessons.widgets.parts import sized_label
from workbench.features.lessons.widgets.presenting.hands import Hands
from workbench.features.lessons.widgets.presenting.pages import SlideText
from workbench.features.lessons.widgets.visuals import HandsOn, SceneVisuals
from workbench.features.stage.widgets.game import GamePanel
from workbench.features.stage.widgets.player import Playback, StagePlayer
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import column, row, sentence

LAST_STEP = 10**6  # stands for a scene's last step until its pages are known
MARGIN = 1.2  # around a slide, in units of the text's size
_TITLE, _TEXT_ALONE, _PLOT_TEXT = 1.45, 1.2, 0.84  # sizes of type, in the same units
_BESIDE, _ABOVE = 0.42, 0.36  # the text's share of the width, or of the height
_ABOVE_GAME = 0.22  # a game has words of its own


@dataclass(frozen=True)
class _Place:
    """How far a slide had got, in terms that do not depend on how its text was split into pages."""

    block: int | None  # the last block of text on show
    is_at_run: bool  # whether it was at the step that animates the run
    playback: Playback | None


class Slide(QWidget):
    """A scene's title, a page of its text, and what it shows.

    The text stands beside plots, and above the stage or a picture. With nothing to show, it has the
    whole width.

    Args:
        scene: what to show.
        hands: the show of hands for its question, which the slide changes.
        typography: the colours, and the usual size of text.
        size: the room for the slide.
        step: the step to start at, from 0.
    """

    def __init__(
        self, scene: Scene, hands: Hands, typography: Typography, size: QSize, step: int
    ) -> None:
        super().__init__()
        self.scene, self.step = scene, step
        self.visuals: SceneVisuals | None = None
        self.has_run = False
        self.is_playing = False
        self.has_failed = False
        self._hands, self._typography = hands, typography
        self._content: SceneContent | None = None  # with the sliders where they start
        self._values = scene.starts
        self._sketch: Sketch = []
        self._hands_on: HandsOn | None = None
        self._earlier: _Place | None = None  # of the slide that this replaces, until it is reached
        self._runner = SceneRunner(scene, None)
        self._is_alone = not (scene.show or scene.picture)
        self._is_beside = bool(scene.show) and scene.show[0] not in PLAYED
        self.note = sized_label(scene.wording.simulating, typography.pixels, typography.theme.muted)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.skipped = sized_label(
            scene.wording.game_skipped, _PLOT_TEXT * typography.pixels, typography.theme.caution
        )
        self.skipped.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.skipped.hide()
        self._has_game_ended = False
        self._shown = column((self.note, 1), self.skipped)
        self.text = self._lay_out(size)
        self.note.setHidden(self._is_alone)
        self.text.slid.connect(self._on_slid)
        self._reader = Task(self)
        self._reader.done.connect(self._on_read)
        self._follower = Task(self, keep_stale=True)
        self._follower.done.connect(self._on_followed)
        self._follower.failed.connect(self.show_fault)

    def _lay_out(self, size: QSize) -> SlideText:
        usual, unit = self._typography, self._typography.pixels
        margin = round(MARGIN * unit)
        width = size.width() - 2 * margin
        title = sized_label(self.scene.title, _TITLE * unit, usual.theme.ink, bold=True)
        title.ensurePolished()
        title.setFixedSize(width, title.heightForWidth(width))
        top, gap = round(0.8 * unit), round(0.6 * unit)
        room = max(size.height() - top - title.height() - gap, 4 * unit)
        if self._is_beside:
            text = SlideText(self.scene, replace(usual, width=round(_BESIDE * width)), room - unit)
        elif self._is_alone:
            large = replace(usual, pixels=round(_TEXT_ALONE * unit), width=width)
            text = SlideText(self.scene, large, room)
        else:
            share = _ABOVE_GAME if self.scene.is_game else _ABOVE
            text = SlideText(self.scene, replace(usual, width=width), round(share * room))
        heading, words = row(title, "stretch"), row(text)
        heading.setContentsMargins(margin, top, 0, gap)
        words.setContentsMargins(margin, 0, 0, 0)
        if not self._is_beside:
            words.addStretch()
        if not (self._is_beside or self._is_alone):
            self._shown.setContentsMargins(unit // 2, unit // 3, unit // 2, 0)
        arrange = row if self._is_beside else column
        body = arrange((words, int(self._is_alone)), (self._shown, int(not self._is_alone)), gap=0)
        self.setLayout(column(heading, (body, 1), gap=0))
        return text

    def take_over(self, old: "Slide") -> None:
        """Go on from where a slide of the same scene is, which had another size or theme."""
        self._earlier = old._earlier or old._place()
        self._values, self._sketch, self._hands_on = old._values, old._sketch, old._hands_on
        self.has_run, self.is_playing = old.has_run, old.is_playing
        self._has_game_ended = old._has_game_ended
        if self._hands_on:
            self._hands_on.setParent(self)  # which hides it until the content is ready

    def _place(self) -> _Place | None:
        if self.visuals is None:
            return None
        live = self.visuals.live
        playback = live.playback if isinstance(live, StagePlayer) and self.has_run else None
        return _Place(self.text.last_shown, self._is_at_run, playback)

    def await_content(self) -> None:
        """Show the text that needs no results, while the scene is being simulated."""
        self._reader.start(functools.partial(self._runner.numbers_before_run, self._values))

    def _on_read(self, numbers: Numbers) -> None:
        with contextlib.suppress(InputError):  # the simulation reports it
            check_maths(self.scene, numbers)
            self._ask(numbers)

    def _ask(self, numbers: Numbers) -> None:
        if not self.text.before:
            self.text.ask(numbers, self._values, self._hands)
            self._fit_text()
            self._show_step()

    def show_content(self, content: SceneContent) -> None:
        """Show the scene's results. `content` is for the sliders' starting values."""
        self._ask(content.numbers)
        self._content = content
        self.text.show_numbers(content.numbers)
        self.text.reveal(content.numbers, self._values)
        self._fit_text()
        smaller = replace(self._typography, pixels=round(_PLOT_TEXT * self._typography.pixels))
        wording = replace(self.scene.wording, how_to_sketch="")  # it would cover the given curves
        scene = replace(self.scene, wording=wording)
        self.visuals = SceneVisuals(scene, content, self._sketch, smaller, self._hands_on)
        if isinstance(self.visuals.live, HandsOn):
            self._hands_on = self.visuals.live
        self.visuals.sketched.connect(self._on_sketched)
        self.visuals.played.connect(self._on_played)
        if self.scene.is_game:
            self.visuals.played.connect(self._on_game_ended)
        self._shown.addWidget(self.visuals, 1)
        self.visuals.setVisible(not self._is_alone)
        self.note.hide()
        if self._earlier:
            self.step = self._step_at(self._earlier)
        self._show_step()
        if self._values == self.scene.starts:
            self._resume()
        else:
            self._follow_sliders()

    def _step_at(self, place: _Place) -> int:
        if place.is_at_run:
            return len(self.text.before)
        steps = (step for step, page in enumerate(self._pages) if place.block in page.blocks)
        return next(steps, 0)

    def _resume(self) -> None:
        """Show as much of the run as the slide that this replaces had shown."""
        earlier, self._earlier = self._earlier, None
        if not (earlier and self.visuals and (self.has_run or self._has_game_ended)):
            return
        if earlier.playback:
            self.visuals.resume(earlier.playback, self.is_playing)
        else:
            self.visuals.show_results()
        if not (earlier.playback and self.is_playing):
            self._on_played()

    def _fit_text(self) -> None:
        """Give the text the height of its tallest page, so that what is below it never moves."""
        if not (self._is_beside or self._is_alone):
            pages = *self.text.before, *self.text.after
            self.text.setFixedHeight(max(map(self.text.height_of, pages)))

    def show_fault(self, error: Exception) -> None:
        self.has_failed = self._content is None
        self.note.setText(sentence(f"this scene cannot be shown: {self.scene.origin}{error}"))
        self.note.show()

    @property
    def _plays(self) -> bool:
        """Whether one step is used to animate the run. That is not so for a game alone."""
        return self.scene.waits and bool(
            self.scene.choices or (self.scene.show and not self.scene.is_game)
        )

    @property
    def _is_at_run(self) -> bool:
        return self._plays and self.step == len(self.text.before)

    @property
    def _pages(self) -> list[TextPage]:
        """The page for each step. The question stays on show during the run."""
        before = self.text.before
        return [*before, *before[-1:] * self._plays, *self.text.after]

    @property
    def _last_step(self) -> int:
        return len(self._pages) - 1

    def forward(self) -> bool:
        """Take the next step, or end the run that is playing. Return False if there is no more."""
        if self.has_failed:
            return False
        if self.visuals is None:  # the step after the question waits for the content
            self.step = max(self.step, min(self.step + 1, len(self.text.before)))
        elif self.is_playing:
            self.visuals.finish()
        elif self.step < self._last_step:
            self.step += 1
        else:
            return False
        self._show_step()
        return True

    def back(self) -> bool:
        """Take a step back. Return False at the start, or if the run would have to be undone."""
        undoes_run = self._plays and self.has_run and self.step <= len(self.text.before)
        if self.step == 0 or undoes_run or self.step == LAST_STEP or self.has_failed:
            return False
        self.step -= 1
        self._show_step()
        return True

    def _show_step(self) -> None:
        before, visuals = self.text.before, self.visuals
        if not before:
            return
        if visuals is None:
            self.text.show_page(before[min(self.step, len(before) - 1)])
            return
        self.step = min(self.step, self._last_step)
        is_due = self.step >= len(before) or not self.scene.waits
        if is_due and not self.has_run:
            self.has_run = self.is_playing = True
            if self._is_at_run:
                visuals.play()
            else:
                visuals.finish()
                self._on_played()
        elif self.scene.waits and self.step == len(before) + 1:
            visuals.play_on()
        is_past_game = self.scene.is_game and self.step >= len(before)
        if is_past_game and isinstance(visuals.live, GamePanel) and not self._has_game_ended:
            visuals.live.reveal.click()  # this ends the game, if it has begun
        self.skipped.setVisible(is_past_game and not self._has_game_ended)
        self.text.show_page(self._pages[self.step])

    def _on_played(self) -> None:
        self.is_playing = False
        if self.text.hands and self._content:
            for card, is_right in zip(self.text.hands.cards, self._content.right, strict=True):
                card.settle(is_right)

    def _on_game_ended(self) -> None:
        self._has_game_ended = True
        self.skipped.hide()

    def _on_sketched(self, sketch: Sketch) -> None:
        self._sketch = sketch

    def _on_slid(self, name: str, value: float) -> None:
        self._values = self._values | {name: value}
        self._follow_sliders()

    def _follow_sliders(self) -> None:
        theme = self._typography.theme
        self._follower.start(functools.partial(self._runner.show, self._values, theme))

    def _on_followed(self, content: SceneContent) -> None:
        try:
            check_maths(self.scene, content.numbers)
        except InputError as error:
            self.show_fault(error)
            return
        if self.visuals:
            self.note.hide()
            self.text.show_numbers(content.numbers)
            self.visuals.follow(content)
            self._resume()

    def shut(self) -> None:
        """Stop simulating, and free the memory of the scene's runs."""
        self._reader.cancel()
        self._follower.cancel()
        self._runner = SceneRunner(self.scene, None)
