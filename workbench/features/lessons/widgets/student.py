"""Who is working in the Learn workspace, and what happens to answers when the name changes."""

import contextlib
from collections.abc import Iterable

from PySide6.QtWidgets import QWidget

from workbench.features.lessons.answers import LessonAnswers, plain_name
from workbench.features.lessons.lesson import Lesson
from workbench.widgets import preferences, prompts


class Student:
    """The student's name, and their answers to the open lesson. `window` shows any question."""

    def __init__(self, window: QWidget) -> None:
        self.name: str = preferences.recall("student", "")
        self.answers: LessonAnswers | None = None  # None while no lesson is open
        self._window = window

    def open(self, lesson: Lesson | None) -> None:
        """Switch to the answers for this lesson, or to none."""
        self.answers = LessonAnswers(lesson, self.name) if lesson else None

    def rename(self, name: str, lessons: Iterable[Lesson]) -> None:
        """Switch to another name, and move the answers to these lessons and the open one along.

        Answers that were given with no name always move. Those under another name move only if the
        student agrees. None move in a lesson that has answers under the new name already.
        """
        old, self.name = self.name, name
        preferences.remember(student=name)
        if plain_name(name) == plain_name(old):  # the seed and the stored answers are the same
            if self.answers:
                self.answers.student = name
            return
        # Lessons of one title share their file of answers.
        pairs = {one.title: (LessonAnswers(one, old), LessonAnswers(one, name)) for one in lessons}
        if given := self.answers:  # it may hold answers that could not be written
            self.answers = LessonAnswers(given.lesson, name)
            pairs[given.lesson.title] = given, self.answers
        moves = [
            (one, target) for one, target in pairs.values() if target.is_empty and not one.is_empty
        ]
        if name and moves and (not old or self._is_same_student(old)):
            for source, target in moves:
                with contextlib.suppress(OSError):  # they stay where they are
                    target.adopt(source)

    def _is_same_student(self, old: str) -> bool:
        choice = prompts.Button
        question = f"Are the answers given as “{old}” yours? Yes moves them to “{self.name}”."
        return prompts.ask(self._window, question, choice.Yes | choice.No, choice.No) == choice.Yes
