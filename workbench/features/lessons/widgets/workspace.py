"""The Learn workspace: the list of lessons, one scene of a lesson, or a lesson's presentation."""

import dataclasses
import functools
import itertools
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.base.declare import InputError
from workbench.features.lessons.answers import LessonAnswers, StudentAnswer
from workbench.features.lessons.lesson import Lesson
from workbench.features.lessons.lessons import lectures, lessons
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.runner import SceneRunner
from workbench.features.lessons.widgets.contents import Contents
from workbench.features.lessons.widgets.files import LessonFiles
from workbench.features.lessons.widgets.header import LessonHeader
from workbench.features.lessons.widgets.presenting.presentation import TITLE_PAGE, Presentation
from workbench.features.lessons.widgets.scene_view import SceneView
from workbench.features.lessons.widgets.student import Student
from workbench.features.lessons.widgets.style import style_sheet, typography_for
from workbench.features.lessons.wording import filled
from workbench.widgets import prompts
from workbench.widgets.look import look
from workbench.widgets.widgets import button, column, holder, label, row, say, scrolling, sentence


class LearnWorkspace(QWidget):
    """The page of the window in which students work through lessons."""

    experiment_requested = Signal(object)  # a scene's experiment, to be opened for editing
    opened = Signal()
    told = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.view: SceneView | None = None
        self.contents: Contents | None = None
        self.presentation: Presentation | None = None
        self.at = 0
        self._student = Student(self)
        self._typography: Typography | None = None
        self._page: QWidget | None = None
        self.header = LessonHeader()
        self.header.student.setText(self._student.name)
        self.fault = label(role="fault")
        self.fault.setContentsMargins(20, 8, 20, 8)
        self.fault.hide()
        self.use_earlier = button("Use that answer", self._use_earlier_answer)
        earlier = label(
            "You answered another version of this scene, with other questions or settings.", "muted"
        )
        self._earlier = holder(row((earlier, 1), self.use_earlier))
        self._earlier.setContentsMargins(20, 6, 20, 6)
        self._earlier.hide()
        self._column = column(self.header, self.fault, self._earlier, gap=0)
        self.setLayout(self._column)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.files = LessonFiles(self)
        self._resized = QTimer(self, singleShot=True, interval=150)
        self._connect()

    def _connect(self) -> None:
        header, files = self.header, self.files
        header.left.connect(self.leave)
        header.scene_picked.connect(self.go)
        header.student.editingFinished.connect(self._on_named)
        header.student.returnPressed.connect(self.setFocus)
        header.handed_in.connect(self.hand_in)
        header.browsed.connect(files.browse)
        self._explore = header.menu.addAction("Open This Scene's Experiment", self._on_explore)
        header.menu.addMenu(header.scenes)
        header.menu.addSeparator()
        header.menu.addAction("Save a Copy to Edit or Share…", files.save_copy)
        header.menu.addAction("Check This Lesson", files.check)
        header.menu.addAction("Mark Hand-ins…", files.mark)
        header.menu.addAction("Open a Lesson…", files.browse)
        files.read.connect(self._on_read)
        files.reread.connect(self._on_reread)
        files.broken.connect(lambda error: say(self.fault, sentence(str(error))))
        files.told.connect(self.told)
        self._resized.timeout.connect(self._follow_look)
        look().changed.connect(self._follow_look)
        # A presenter's remote control sends the page keys.
        for key, act in (
            ("Space", self.proceed),
            ("PgDown", self.proceed),
            ("PgUp", self.go_back),
            ("Shift+PgDown", lambda: self._move(1)),
            ("Shift+PgUp", lambda: self._move(-1)),
        ):
            shortcut = QShortcut(QKeySequence(key), self, act)
            shortcut.setContext(Qt.ShortcutContext.WindowShortcut)

    @property
    def answers(self) -> LessonAnswers | None:
        """The student's answers to the open lesson, or None while no lesson is open."""
        return self._student.answers

    def open(self, source: str | Path) -> None:
        """Open a built-in lesson by its name, or a lesson's file."""
        self.files.open(source)

    def _on_read(self, lesson: Lesson) -> None:
        self._student.open(lesson)
        self.files.follow(lesson)
        self.fault.hide()
        assert self.answers is not None
        done = self.answers.done
        self.opened.emit()
        self.go(0 if all(done) or look().presenting else done.index(False))
        self._tell_warning(lesson)

    def _on_reread(self, lesson: Lesson) -> None:
        self._student.open(lesson)
        self.fault.hide()
        if self.presentation:
            self.presentation.replace_lesson(lesson)
        else:
            self.go(min(self.at, len(lesson.scenes) - 1))
        self._tell_warning(lesson)

    def _tell_warning(self, lesson: Lesson) -> None:
        """Put the first likely mistake in a lesson's file into the status bar, for its author."""
        warnings = (scene.origin + one for scene in lesson.scenes for one in scene.warnings)
        if first := next(warnings, ""):
            self.told.emit(sentence(first))

    def leave(self) -> None:
        """Go back to the list of lessons."""
        self._student.open(None)
        self.files.follow(None)
        self.fault.hide()
        self._show()

    def go(self, at: int) -> None:
        """Show a scene of the open lesson. Scenes count from 0."""
        self.at = at
        self.shut()
        self.presentation = None
        self._show()

    def proceed(self) -> None:
        """Do what the scene's main button offers, or take one step in a presentation."""
        if self.presentation:
            self.presentation.forward()
        elif self.view:
            self.view.proceed()

    def go_back(self) -> None:
        """Go to the scene before, or one step back in a presentation."""
        if self.presentation:
            self.presentation.back()
        else:
            self._move(-1)

    def _move(self, by: int) -> None:
        if self.presentation:
            self.presentation.go(self.presentation.at + by)
            return
        if self.answers is None:
            return
        lesson, at = self.answers.lesson, self.at + by
        if 0 <= at < len(lesson.scenes):
            self.go(at)
        elif at > 0 and (following := _after(lesson)):
            self._on_read(following)
        else:
            self.leave()

    def _follow_look(self) -> None:
        """Build the page again if the theme or the size of text has changed."""
        if not self.isVisible() or (self.presentation and look().presenting):
            return  # a presentation follows the look by itself
        is_switching = bool(self.presentation or (self.answers and look().presenting))
        if is_switching or self._fitting_typography() != self._typography:
            old = self.view
            self._show()
            if old and self.view:
                self.view.take_over(old)

    def _fitting_typography(self) -> Typography:
        return typography_for(look().theme, self.width(), self.devicePixelRatioF())

    def showEvent(self, event: QShowEvent) -> None:
        self.told.emit("")  # the status bar's last message was about another workspace
        self._follow_look()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._follow_answers()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Scroll the text with the arrow keys, unless a control has taken them."""
        if self.view and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.view.scroller.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def _show(self) -> None:
        typography = self._fitting_typography()
        self.shut()
        if self._page:
            self._page.hide()
            self._page.deleteLater()
        if typography != self._typography:
            self._typography = typography
            self.setStyleSheet(style_sheet(typography))
        presented = self.presentation
        if presented:
            self.at = max(presented.at, 0)
        self.view = self.contents = self.presentation = None
        if self.answers is None:
            self.contents = Contents(self._chapters(), self._student.name, typography)
            self.contents.picked.connect(self._on_picked)
            self._page = scrolling(self.contents)
        elif look().presenting:
            self._page = self.presentation = Presentation(
                self.answers.lesson, self.at or TITLE_PAGE
            )
        else:
            self._page = self.view = self._scene_view(self.answers, typography, bool(presented))
        self._column.addWidget(self._page, 1)
        self.header.setVisible(self.presentation is None)
        if self.presentation:
            self.presentation.resize(self.size())  # or its first page is made for another size
        self._follow_answers()
        (self.presentation or self).setFocus()

    def _chapters(self) -> dict[str, list[Lesson]]:
        chapters: dict[str, list[Lesson]] = {}
        for lesson in (*lessons(), *lectures()):
            chapters.setdefault(lesson.chapter, []).append(lesson)
        own = self.files.recent()
        return {"Opened from your files": own} | chapters if own else chapters

    def _on_picked(self, lesson: Lesson) -> None:
        self.open(lesson.path)

    def _scene_view(
        self, answers: LessonAnswers, typography: Typography, was_presented: bool
    ) -> SceneView:
        scenes = answers.lesson.scenes
        scene = scenes[self.at]
        onward = scene.wording.next
        if scene is scenes[-1]:
            onward = "Next lesson" if _after(answers.lesson) else scene.wording.finish
        place = filled(scene.wording.scene, number=self.at + 1, count=len(scenes))
        answer = answers[scene]
        if was_presented and not scene.waits:  # or showing it would store that the student read it
            answer = dataclasses.replace(answer, has_run=True)
        view = SceneView(SceneRunner(scene, answers.seed), answer, typography, place, onward)
        view.setObjectName("scene")
        view.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        view.answered.connect(functools.partial(self._keep, answers, self.at))
        view.moved.connect(self._move)
        self._explore.setEnabled(scene.has_experiment)
        return view

    def _earlier_answer(self) -> StudentAnswer | None:
        if self.answers is None or self.view is None:
            return None
        return self.answers.to_another_version(self.view.scene)

    def _use_earlier_answer(self) -> None:
        if self.answers and (earlier := self._earlier_answer()):
            self._keep(self.answers, self.at, StudentAnswer(), earlier)
            self._show()

    def _keep(
        self, answers: LessonAnswers, at: int, before: StudentAnswer, after: StudentAnswer
    ) -> None:
        try:
            answers.change(answers.lesson.scenes[at], before, after)
        except OSError as error:
            advice = "Hand them in before you leave this lesson."
            say(self.fault, f"Your answers cannot be stored: {error.strerror}. {advice}")
        self._follow_answers()

    def _follow_answers(self) -> None:
        """Show the answers as they are stored now, since another window may have changed them."""
        self._earlier.setVisible(self._earlier_answer() is not None)
        if self.answers and self.view:
            self.header.show_place(self.answers.lesson, self.at, self.answers.done)
            self.view.show_note(self.answers[self.view.scene].note)
        else:
            self.header.show_place(None)

    def _on_named(self) -> None:
        name = " ".join(self.header.student.text().split())
        if name != self._student.name:
            self._student.rename(name, [*lessons(), *lectures(), *self.files.recent()])
            self._show()

    def hand_in(self) -> None:
        """Save the student's hand-in, once they have typed their name."""
        self._on_named()
        if self.answers is None:
            return
        if not self._student.name:
            self.header.student.setFocus()
            prompts.tell(self, "Type your name first. It goes on the hand-in, and sets your seed.")
            return
        self.files.hand_in(self.answers)

    def _on_explore(self) -> None:
        try:
            if self.view and (experiment := self.view.runner.experiment(self.view.values)):
                self.experiment_requested.emit(experiment.replace(title=self.view.scene.title))
        except InputError as error:
            prompts.complain(self, "It could not be opened.", error)

    def shut(self) -> None:
        """Stop whatever the scene is simulating."""
        if self.view:
            self.view.shut()
        if self.presentation:
            self.presentation.shut()


def _after(lesson: Lesson) -> Lesson | None:
    """Return the built-in lesson that follows this one, or None."""
    return dict(itertools.pairwise(lessons())).get(lesson)
