"""One scene on screen: predict, run, then the reveal."""

import contextlib
import dataclasses
import functools
import itertools

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.features.lessons.answers import StudentAnswer
from workbench.features.lessons.checking import check_maths
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.runner import SceneRunner
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.sketch import is_enough
from workbench.features.lessons.verdicts import chosen, verdict
from workbench.features.lessons.widgets.scene_text import SceneText
from workbench.features.lessons.widgets.style import across_the_page
from workbench.features.lessons.widgets.text_scroller import TextScroller
from workbench.features.lessons.widgets.visuals import HandsOn, SceneVisuals
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import button, column, holder, label, row, sentence

MARGINS = 4  # around the text and for its scroll bar, in units of the text's size


class SceneView(QWidget):
    """A scene's text and buttons on the left, and its plots on the right.

    With no plots, the text has the whole width, and a picture stands above it.

    Args:
        runner: what works out the scene's content.
        answer: what the student has done in it so far.
        typography: the colours and sizes.
        place: the line above its title, such as "Scene 2 of 5".
        onward: the text of the button that leads to the next scene.
    """

    answered = Signal(object, object)  # the StudentAnswer before and after a change
    moved = Signal(int)  # 1 for the next scene, −1 for the one before, 0 for this one again

    def __init__(
        self,
        runner: SceneRunner,
        answer: StudentAnswer,
        typography: Typography,
        place: str,
        onward: str,
    ) -> None:
        super().__init__()
        self.runner, self.answer = runner, answer
        self.scene: Scene = runner.scene
        self.visuals: SceneVisuals | None = None
        self.is_playing = False
        typography = typography if self.scene.show else across_the_page(typography)
        self._typography, self._onward = typography, onward
        self._has_text = False
        self._first: SceneContent | None = None  # with the sliders where they start
        self.values = self.scene.position(answer.sliders if answer.has_run else {})
        self._inherited: HandsOn | None = None
        self.text_column = SceneText(self.scene, place, typography)
        self.text_column.chose.connect(lambda source: self._answer(choice=source))
        self.text_column.noted.connect(lambda note: self._answer(note=note))
        self.text_column.slid.connect(self._on_slid)
        self.text_column.let_go.connect(self._keep_sliders)
        self.text_column.answered.connect(lambda graded: self._answer(graded=graded))
        self.fault = label(role="fault")
        self.fault.setContentsMargins(24, 12, 24, 12)
        self.fault.hide()
        self._waiting = label(self.scene.wording.simulating, "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._right = column(self.fault, (self._waiting, 1), gap=0)
        if self.scene.show:
            self.setLayout(row(self._reading_side(), (holder(self._right), 1), gap=0))
        else:
            above = holder(self._right), 2 * bool(self.scene.picture)
            self.setLayout(column(above, (self._reading_side(), 1), gap=0))
            self._waiting.setHidden(not self.scene.picture)
        self._reader = Task(self)
        self._reader.done.connect(self._on_read)
        self._reader.start(functools.partial(runner.numbers_before_run, self.values))
        self._task = Task(self, keep_stale=True)
        self._task.done.connect(self._on_shown)
        self._task.failed.connect(self._on_failed)
        self._task.start(functools.partial(runner.show, {}, typography.theme))
        self._follow_state()

    def take_over(self, old: "SceneView") -> None:
        """Take the game or worksheet from the view that this replaces, as after a new theme."""
        panel = old.visuals.live if old.visuals else old._inherited
        if isinstance(panel, HandsOn):
            panel.setParent(self)  # which hides it until the content is ready
            self._inherited = panel

    def _reading_side(self) -> QWidget:
        unit = self._typography.pixels
        self.scroller = TextScroller(self.text_column)
        self.back = button(self.scene.wording.back.replace("&", "&&"), lambda: self.moved.emit(-1))
        self.aside = button("", self._on_secondary)
        self.aside.setObjectName("quiet")
        self.primary = button("", self.proceed)
        self.primary.setObjectName("primary")
        buttons = row(self.back, "stretch", self.aside, self.primary)
        buttons.setContentsMargins(2 * unit, 10, round(1.6 * unit), 12)
        foot = holder(buttons)
        foot.setObjectName("foot")
        side = holder(column((self.scroller, 1), foot, gap=0))
        side.setObjectName("reading")
        width = self._typography.width + MARGINS * unit
        if self.scene.show:
            side.setFixedWidth(width + 10)
        else:
            self.text_column.setMaximumWidth(width)
            self.scroller.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        return side

    @property
    def _has_predicted(self) -> bool:
        if self.scene.question is None:
            return True
        return bool(chosen(self.scene, self.answer)) or is_enough(self.answer.sketch)

    def _follow_state(self) -> None:
        text, is_enabled, aside = self._buttons()
        self.primary.setText(text.replace("&", "&&"))
        self.primary.setEnabled(is_enabled)
        self.aside.setText(aside.replace("&", "&&"))
        self.aside.setVisible(bool(aside) and self.visuals is not None)

    def _buttons(self) -> tuple[str, bool, str]:
        """Return the main button's text, whether it is enabled, and the other button's text."""
        is_ready, wording = self.visuals is not None, self.scene.wording
        if self.answer.has_run:
            return self._onward, True, wording.again if self.scene.waits else ""
        if not is_ready and not self.fault.isHidden():
            return self._onward, True, ""
        if self.is_playing:
            return wording.skip, is_ready, ""
        if self.scene.is_game:
            return self._onward, False, wording.skip_game
        if not self._has_predicted:
            return wording.run, False, wording.run_anyway
        return wording.run, is_ready, ""

    def _answer(self, **changes: object) -> None:
        before = self.answer
        self.answer = dataclasses.replace(before, **changes)  # type: ignore[arg-type]
        self.answered.emit(before, self.answer)
        self._follow_state()

    def show_note(self, note: str) -> None:
        """Show the written answer as it is stored, which another window may have changed."""
        if note != self.answer.note:
            self.answer = dataclasses.replace(self.answer, note=note)
            self.text_column.show_note(note)

    def _on_read(self, numbers: Numbers) -> None:
        """Show the text that comes before the run, while the scene is still being simulated."""
        with contextlib.suppress(InputError):  # the simulation reports it
            check_maths(self.scene, numbers)
            self._ask(numbers)

    def _ask(self, numbers: Numbers) -> None:
        if not self._has_text:
            self._has_text = True
            self.text_column.ask(numbers, self.answer, self.values)
            self._order_tabs()

    def _on_shown(self, content: SceneContent) -> None:
        try:
            check_maths(self.scene, content.numbers)
        except InputError as error:
            self._on_failed(error)
            return
        self.fault.hide()
        if self.visuals:
            self.text_column.show_numbers(content.numbers)
            self.visuals.follow(content)
            self._show_goals(content)
            return
        self._first = content
        self.visuals = SceneVisuals(
            self.scene, content, self.answer.sketch, self._typography, self._inherited
        )
        self.visuals.sketched.connect(lambda sketch: self._answer(sketch=sketch))
        self.visuals.played.connect(self._on_played)
        self._waiting.hide()
        self._right.addWidget(self.visuals, 1)
        self.visuals.setVisible(bool(self.scene.show or self.scene.picture))
        self._ask(content.numbers)
        self.text_column.show_numbers(content.numbers)
        if self.answer.has_run or not self.scene.waits:
            self.visuals.show_results()
            self._reveal()
        if self.values != self.scene.starts:  # as the student left them
            self._follow_sliders()
        self._order_tabs()
        self._follow_state()

    def _on_failed(self, error: Exception) -> None:
        self.fault.setText(sentence(f"this scene cannot be shown: {self.scene.origin}{error}"))
        self.fault.show()
        self._waiting.setText("")
        self._follow_state()

    def _on_slid(self, name: str, value: float) -> None:
        self.scroller.follows_reveal = False
        self.values = self.values | {name: value}
        if not self.text_column.sliders[name].handle.isSliderDown():
            self._keep_sliders()
        self._follow_sliders()

    def _keep_sliders(self) -> None:
        starts = self.scene.starts
        self._answer(sliders={name: at for name, at in self.values.items() if at != starts[name]})

    def _show_goals(self, content: SceneContent) -> None:
        if self.text_column.questions:
            self.text_column.questions.show_reached(content)

    def _order_tabs(self) -> None:
        """Let Tab go from the page to what is asked, in reading order, and then to the buttons."""
        sketched = [self.visuals.plots[0].overlay] if self.visuals and self.scene.sketch else []
        stops = [*sketched, *self.text_column.findChildren(QWidget)]
        stops = [one for one in stops if one.focusPolicy() & Qt.FocusPolicy.TabFocus]
        chain = [self.parentWidget() or self, *stops, self.primary, self.aside, self.back]
        for earlier, later in itertools.pairwise(chain):
            QWidget.setTabOrder(earlier, later)

    def _follow_sliders(self) -> None:
        if self.text_column.questions:
            self.text_column.questions.position = self.values
        self._task.start(functools.partial(self.runner.show, self.values, self._typography.theme))

    def proceed(self) -> None:
        """Do what the main button offers: run, skip to the end, or go on."""
        if not self.primary.isEnabled():
            return
        if self.visuals is None or self.answer.has_run:
            self.moved.emit(1)
        elif self.is_playing:
            self.visuals.finish()
        else:
            self._run()

    def _on_secondary(self) -> None:
        if self.answer.has_run:
            self.answered.emit(self.answer, self.answer.restarted())
            self.moved.emit(0)
        elif self.scene.is_game:
            self._on_played("")
        else:
            self._run()

    def _run(self) -> None:
        assert self.visuals is not None
        self.is_playing = True
        (self.parentWidget() or self).setFocus()  # so that Tab leads on to what is revealed
        for card in self.text_column.cards:
            card.setEnabled(False)
        # It is stored as run already, since a student who leaves now has seen the answer.
        self.answered.emit(self.answer, dataclasses.replace(self.answer, has_run=True))
        self._follow_state()
        self.visuals.play()

    def _on_played(self, game: str) -> None:
        self.is_playing = False
        if self.answer.has_run:
            self._answer(game=self.answer.game or game)
            return
        self._answer(game=game)
        self._reveal()
        self.scroller.follows_reveal = True

    def _reveal(self) -> None:
        first = self._first
        assert first is not None
        found = verdict(self.scene, self.answer, first)
        self.text_column.judge(first.numbers, self.answer, list(first.right), found)
        self.text_column.reveal(first.numbers, self.answer, self.values, self.runner.seed)
        self._show_goals(first)
        self._order_tabs()
        if not self.answer.has_run:
            self._answer(has_run=True)

    def shut(self) -> None:
        """Stop simulating, and free the memory of the scene's runs."""
        self._reader.cancel()
        self._task.cancel()
        self.runner = SceneRunner(self.scene, self.runner.seed)
