"""The bar above a lesson: the way back, its scenes, and who is working on it."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QWidget

from workbench.features.lessons.answers import LONGEST_NAME
from workbench.features.lessons.lesson import Lesson
from workbench.widgets.look import letters
from workbench.widgets.widgets import button, explain, label, row

_MOST_STEPS = 7  # buttons for scenes; a longer lesson shows those around the current one


class LessonHeader(QWidget):
    """The bar at the top of the Learn workspace."""

    left = Signal()
    scene_picked = Signal(int)
    handed_in = Signal()
    browsed = Signal()
    presented = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("header")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.home = button("‹ Lessons", self.left.emit, "Your answers are kept.")
        self.home.setObjectName("quiet")
        self.title = label(role="heading", wrap=False)
        self.title.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.title.setMinimumWidth(60)
        self.invitation = label(
            "Each scene asks first, then runs, then explains.", "muted", wrap=False
        )
        self.steps = [button("", functools.partial(self._on_step, at)) for at in range(_MOST_STEPS)]
        for step in self.steps:
            step.setObjectName("step")
        self.student = QLineEdit()
        self.student.setAccessibleName("Your name")
        self.student.setPlaceholderText("Your name")
        self.student.setMaxLength(LONGEST_NAME)
        self.student.setFixedWidth(letters(28))
        self.student.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        explain(self.student, "Your name sets your seed, so your numbers are your own.")
        self.hand_in = button(
            "Hand in…", self.handed_in.emit, "Save your answers and figures as one file."
        )
        self.present = button("Present", self.presented.emit, "Full screen, for a projector. (F9)")
        self.open = button("Open a lesson…", self.browsed.emit, "A lesson file of your own.")
        self.more = button("More", lambda: None)
        self.menu = QMenu(self)
        self.more.setMenu(self.menu)
        self.scenes = QMenu("Go to Scene", self)
        steps = row(*self.steps, gap=4)
        tools = row(self.student, self.hand_in, self.open, self.present, self.more)
        layout = row(self.home, self.title, self.invitation, steps, "stretch", tools, gap=14)
        layout.setContentsMargins(14, 6, 12, 6)
        self.setLayout(layout)
        self._first = 0
        self.show_place(None)

    def _on_step(self, at: int) -> None:
        self.scene_picked.emit(self._first + at)

    def show_place(
        self, lesson: Lesson | None, current: int = 0, done: Sequence[bool] = ()
    ) -> None:
        """Show a lesson's scenes, with the current one and those that are done.

        With no lesson, show the header for the list of lessons.
        """
        for part in (self.home, self.hand_in, self.present, self.more):
            part.setVisible(lesson is not None)
        self.open.setVisible(lesson is None)
        self.invitation.setVisible(lesson is None)
        self.title.setText(lesson.title if lesson else "Lessons")
        self.scenes.clear()
        for at, scene in enumerate(lesson.scenes if lesson else ()):
            title = f"{at + 1}. {scene.title}".replace("&", "&&")
            self.scenes.addAction(title, functools.partial(self.scene_picked.emit, at))
        self._first = max(0, min(current - _MOST_STEPS // 2, len(done) - _MOST_STEPS))
        for at, step in enumerate(self.steps, self._first):
            step.setVisible(at < len(done))
            if lesson and at < len(done):
                step.setText(str(at + 1))
                explain(step, lesson.scenes[at].title)
                step.setAccessibleName(f"Scene {at + 1}: {lesson.scenes[at].title}")
                state = "done" if done[at] else ""
                step.setProperty("state", "current" if at == current else state)
                step.style().polish(step)
