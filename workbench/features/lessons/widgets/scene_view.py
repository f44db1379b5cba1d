"""One scene on screen: predict, run, then the reveal."""

import dataclasses
import functools

from PySide6.QtCore import QEasingCurve, QPropertyAnimation, Qt, Signal
from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.features.lessons.answers import Answer
from workbench.features.lessons.checking import check_maths
from workbench.features.lessons.lesson import GAME, Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.runner import Runner
from workbench.features.lessons.showing import Showing
from workbench.features.lessons.sketch import is_enough
from workbench.features.lessons.verdicts import chosen, verdict
from workbench.features.lessons.widgets.exhibit import Exhibit
from workbench.features.lessons.widgets.script import Script
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import button, column, holder, label, row, scrolling, sentence

MARGINS = 4  # around the text and for its scroll bar, in units of the text's size


class SceneView(QWidget):
    answered = Signal(object, object)  # the Answer before and after a change
    moved = Signal(int)  # by one scene, on or back

    def __init__(
        self, runner: Runner, answer: Answer, typography: Typography, place: str, onward: str
    ) -> None:
        """`place` says which scene this is, and `onward` is the label of the way on."""
        super().__init__()
        self.runner, self.answer = runner, answer
        self.scene: Scene = runner.scene
        self.exhibit: Exhibit | None = None
        self.is_playing = False
        self._follows_reveal = False  # until the student takes over
        self._type, self._onward = typography, onward
        self._first: Showing | None = None  # with the sliders where they start
        self.values = self.scene.starts
        self.script = Script(self.scene, place, typography)
        self.script.chose.connect(lambda source: self._answer(choice=source))
        self.script.noted.connect(lambda note: self._answer(note=note))
        self.script.slid.connect(self._on_slid)
        self.fault = label(role="fault")
        self.fault.setContentsMargins(24, 12, 24, 12)
        self.fault.hide()
        self._waiting = label("Simulating…", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._right = column(self.fault, (self._waiting, 1), gap=0)
        self.setLayout(row(self._reading_side(), (holder(self._right), 1), gap=0))
        self._task = Task(self, keep_stale=True)
        self._task.done.connect(self._on_shown)
        self._task.failed.connect(self._on_failed)
        self._task.start(functools.partial(runner.show, self.values, typography.theme))
        self._follow_state()

    def _reading_side(self) -> QWidget:
        unit = self._type.pixels
        self.scroller = scrolling(self.script)
        self.script.setAutoFillBackground(False)
        self.scroller.viewport().setAutoFillBackground(False)
        self.back = button("Back", lambda: self.moved.emit(-1))
        self.aside = button("", self._step_aside)
        self.aside.setObjectName("quiet")
        self.primary = button("", self.proceed)
        self.primary.setObjectName("primary")
        buttons = row(self.back, "stretch", self.aside, self.primary)
        buttons.setContentsMargins(2 * unit, 10, round(1.6 * unit), 12)
        foot = holder(buttons)
        foot.setObjectName("foot")
        side = holder(column((self.scroller, 1), foot, gap=0))
        side.setObjectName("reading")
        side.setFixedWidth(self._type.width + MARGINS * unit + 10)
        self._scrolling = QPropertyAnimation(self.scroller.verticalScrollBar(), b"value", self)
        self._scrolling.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._scrolling.setDuration(450)
        self.scroller.verticalScrollBar().rangeChanged.connect(self._scroll_to_reveal)
        return side

    @property
    def _is_game(self) -> bool:
        return self.scene.show[:1] == (GAME,)

    @property
    def _has_predicted(self) -> bool:
        if self.scene.question is None:
            return True
        return bool(chosen(self.scene, self.answer)) or is_enough(self.answer.sketch)

    def _follow_state(self) -> None:
        text, is_enabled, aside = self._buttons()
        self.primary.setText(text)
        self.primary.setEnabled(is_enabled)
        self.aside.setText(aside)
        self.aside.setVisible(bool(aside) and self.exhibit is not None)

    def _buttons(self) -> tuple[str, bool, str]:
        """The main button's text, whether it can be pressed, and the text of the one beside it."""
        is_ready = self.exhibit is not None
        if self.answer.has_run:
            return self._onward, True, "Try again" if self.scene.waits else ""
        if not is_ready and not self.fault.isHidden():
            return self._onward, True, ""
        if self.is_playing:
            return "Skip to the end", is_ready, ""
        if self._is_game:
            return self._onward, False, "Skip the game"
        if not self._has_predicted:
            return "Run", False, "Run without predicting"
        return "Run", is_ready, ""

    def _answer(self, **changes: object) -> None:
        before = self.answer
        self.answer = dataclasses.replace(before, **changes)  # type: ignore[arg-type]
        self.answered.emit(before, self.answer)
        self._follow_state()

    def show_note(self, note: str) -> None:
        """Show the written answer as it is stored, which another window may have changed."""
        if note != self.answer.note:
            self.answer = dataclasses.replace(self.answer, note=note)
            self.script.show_note(note)

    def _on_shown(self, showing: Showing) -> None:
        try:
            check_maths(self.scene, showing)
        except InputError as error:
            self._on_failed(error)
            return
        self.fault.hide()
        if self.exhibit:
            self.script.show_numbers(showing.numbers)
            self.exhibit.follow(showing)
            return
        self._first = showing
        self.exhibit = Exhibit(self.scene, showing, self.answer.sketch, self._type)
        self.exhibit.sketched.connect(lambda sketch: self._answer(sketch=sketch))
        self.exhibit.played.connect(self._on_played)
        self._waiting.hide()
        self._right.addWidget(self.exhibit, 1)
        self.script.ask(showing.numbers, self.answer, self.values)
        if self.answer.has_run or not self.scene.waits:
            self.exhibit.unveil()
            self._reveal()
        self._follow_state()

    def _on_failed(self, error: Exception) -> None:
        self.fault.setText(sentence(f"this scene cannot be shown: {error}"))
        self.fault.show()
        self._waiting.setText("")
        self._follow_state()

    def _on_slid(self, name: str, value: float) -> None:
        self._follows_reveal = False
        self.values = self.values | {name: value}
        self._task.start(functools.partial(self.runner.show, self.values, self._type.theme))

    def proceed(self) -> None:
        """What the main button does."""
        if not self.primary.isEnabled():
            return
        if self.exhibit is None or self.answer.has_run:
            self.moved.emit(1)
        elif self.is_playing:
            self.exhibit.finish()
        else:
            self._run()

    def _step_aside(self) -> None:
        if self.answer.has_run:
            self.answered.emit(self.answer, self.answer.restarted())
            self.moved.emit(0)
        elif self._is_game:
            self._on_played("")
        else:
            self._run()

    def _run(self) -> None:
        assert self.exhibit is not None
        self.is_playing = True
        for card in self.script.cards:
            card.setEnabled(False)
        # Stored as run already: whoever leaves now has seen the answer.
        self.answered.emit(self.answer, dataclasses.replace(self.answer, has_run=True))
        self._follow_state()
        self.exhibit.play()

    def _on_played(self, game: str) -> None:
        self.is_playing = False
        if self.answer.has_run:
            self._answer(game=self.answer.game or game)
            return
        self._answer(game=game)
        self._reveal()
        self._follows_reveal = True

    def _reveal(self) -> None:
        first = self._first
        assert first is not None
        found = verdict(self.scene, self.answer, first)
        self.script.judge(first.numbers, self.answer, list(first.right), found)
        self.script.reveal(first.numbers, self.answer, self.values)
        if not self.answer.has_run:
            self._answer(has_run=True)

    def _scroll_to_reveal(self) -> None:
        """With as much of the question above it as fits in the upper half."""
        tops = [landmark.y() - 12 for landmark in self.script.landmarks]
        if tops and self._follows_reveal:
            top = next(one for one in tops if tops[-1] - one < self.scroller.height() / 2)
            self._scrolling.stop()
            self._scrolling.setEndValue(min(top, self.scroller.verticalScrollBar().maximum()))
            self._scrolling.start()

    def shut(self) -> None:
        self._task.cancel()
        self.runner = Runner(self.scene, self.runner.seed)  # frees the runs kept for the sliders
