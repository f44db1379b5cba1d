"""The boxes in which a student answers the questions that earn points."""

import functools
from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.base.declare.typed_numbers import advice
from workbench.features.lessons.answers import GradedAnswer, StudentAnswer, depends_on_name
from workbench.features.lessons.homework.progress import RENAMED, conditions, question_heading
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers
from workbench.features.lessons.questions import LONGEST_NUMBER, NumberQuestion, Question
from workbench.features.lessons.scene_content import SceneContent
from workbench.features.lessons.verdicts import right_colour
from workbench.features.lessons.widgets.parts import PassageLabel, announce, sized_label
from workbench.features.lessons.wording import filled
from workbench.widgets.widgets import button, column, row, say

_SMALL = 0.87  # the size of hints, relative to that of the text


class NumberBox(QWidget):
    """The field for a number. It never says whether the number is right, or it could be guessed.

    Args:
        scene, question: what is asked.
        words: the question's text, for screen readers.
        given: the stored answer, if there is one.
        is_stale: whether that was given under another name, and so for another run.
        typography: the colours and sizes.
    """

    typed = Signal(str)

    def __init__(
        self,
        scene: Scene,
        question: NumberQuestion,
        words: str,
        given: GradedAnswer | None,
        is_stale: bool,
        typography: Typography,
    ) -> None:
        super().__init__()
        self._question, self._is_stale = question, is_stale
        theme, unit = typography.theme, typography.pixels
        terms = conditions(scene, question)
        self.field = QLineEdit(given.typed if given else "")
        self.field.setAccessibleName(words)
        self.field.setAccessibleDescription(terms)
        self.field.setMaxLength(LONGEST_NUMBER)
        self.field.setFixedWidth(8 * unit)
        self.field.setStyleSheet(
            f"QLineEdit {{ font-size: {unit}px; border: 1px solid {theme.border}; "
            f"border-radius: 7px; padding: 4px 6px; background: {theme.paper}; }} "
            f"QLineEdit:focus {{ border-color: {theme.accent}; }} "
            f"QLineEdit:disabled {{ background: {theme.panel}; }}"
        )
        self.fault = sized_label("", _SMALL * unit, theme.danger)
        entry = row(self.field, gap=unit // 2)
        if question.unit:
            entry.addWidget(sized_label(question.unit, unit, theme.ink))
        entry.addWidget(sized_label(terms, _SMALL * unit, theme.muted), 1)
        self.setLayout(column(entry, self.fault, gap=4))
        self._check()
        self.field.textEdited.connect(self._on_typed)
        self.field.returnPressed.connect(self._on_typed)
        self.field.editingFinished.connect(self._check)

    def _on_typed(self) -> None:
        self._is_stale = False
        self.fault.hide()
        self.typed.emit(self.field.text().strip())

    def _check(self) -> None:
        text = self.field.text().strip()
        if text and self._question.number_in(text) is None:
            remedy = advice(text).partition(", and ")[0]  # the rest is about lists
            say(self.fault, f"This cannot be read as one number{remedy}.")
        else:
            say(self.fault, f"{RENAMED} Check it, and press Enter." if self._is_stale else "")


class GoalBox(QWidget):
    """Says whether the sliders reach a goal, and takes their position as the answer.

    The arguments are those of `NumberBox`. The answer stays as it is while the sliders move on.
    """

    used = Signal()

    def __init__(
        self,
        scene: Scene,
        words: str,
        given: GradedAnswer | None,
        is_stale: bool,
        typography: Typography,
    ) -> None:
        super().__init__()
        self._scene, self._typography = scene, typography
        self._is_reached = False
        theme, size = typography.theme, _SMALL * typography.pixels
        self.status = sized_label("", size, theme.muted, bold=True)
        self.use = button(scene.wording.use.replace("&", "&&"), self.used.emit)
        self.use.setAccessibleDescription(words)
        self.use.setStyleSheet(f"font-size: {round(size)}px; padding: 5px 10px; border-radius: 6px")
        self.answer = sized_label("", size, theme.ink)
        self.fault = sized_label("", size, theme.danger)
        top = row(self.use, (self.status, 1), gap=round(size))
        top.setAlignment(self.use, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(top, self.answer, self.fault, gap=6))
        self.show_answer(given.sliders if given else {})
        say(self.fault, f"{RENAMED} Check it, and give it again." if is_stale else "")

    def show_answer(self, sliders: Mapping[str, float]) -> None:
        """Show the slider values that the student gave as the answer. {} means unanswered."""
        wording = self._scene.wording
        given = filled(wording.answer, answer=self._scene.position_text(sliders))
        self.answer.setText(given if sliders else wording.unanswered)
        self.fault.hide()

    def show_state(self, is_reached: bool, sliders: Mapping[str, float]) -> None:
        """Show whether these slider values reach the goal. They may differ from the answer's."""
        theme, wording = self._typography.theme, self._scene.wording
        size = round(_SMALL * self._typography.pixels)
        colour = right_colour(theme) if is_reached else theme.muted
        outcome = wording.reached if is_reached else wording.not_reached
        self.status.setText(f"{self._scene.position_text(sliders)}: {outcome}")
        self.status.setStyleSheet(f"font-size: {size}px; font-weight: 600; color: {colour}")
        self.use.setEnabled(sliders != self._scene.starts)  # the starting values are no answer
        if is_reached != self._is_reached:
            self._is_reached = is_reached
            announce(self, self.status.text())


class QuestionList(QWidget):
    """The widgets of a scene's graded questions. `seed` is stored with each answer."""

    answered = Signal(object)  # all of the scene's graded answers, by title

    def __init__(
        self,
        scene: Scene,
        numbers: Numbers,
        answer: StudentAnswer,
        seed: int | None,
        typography: Typography,
    ) -> None:
        super().__init__()
        self.boxes: dict[str, NumberBox | GoalBox] = {}
        self.position = scene.starts  # where the sliders stand now
        self._scene, self._seed, self._graded = scene, seed, answer.graded
        unit, layout = typography.pixels, column(gap=0)
        self.reminder = sized_label(
            scene.wording.name_first, _SMALL * unit, typography.theme.caution
        )
        layout.addWidget(self.reminder)
        # An answer that was given before the name would be marked against another run.
        can_answer = seed is not None or not depends_on_name(scene)
        if can_answer:
            self.reminder.hide()
        for question in scene.graded:
            words = PassageLabel(question.words, typography, numbers)
            given = answer.given_to(question)
            is_stale = bool(given and given.is_stale(scene, seed))
            box: NumberBox | GoalBox
            if isinstance(question, NumberQuestion):
                box = NumberBox(
                    scene, question, words.accessibleName(), given, is_stale, typography
                )
                box.typed.connect(functools.partial(self._on_typed, question))
            else:
                box = GoalBox(scene, words.accessibleName(), given, is_stale, typography)
                box.used.connect(functools.partial(self._on_used, question, box))
            box.setEnabled(can_answer)
            self.boxes[question.title] = box
            # Capitals would turn an ε in the title into another letter.
            title = question_heading(scene, question)
            heading = sized_label(title, _SMALL * unit, typography.theme.accent, bold=True)
            for widget, space in ((heading, 0.5), (words, 0.35), (box, 0.4)):
                layout.addSpacing(round(space * unit))
                layout.addWidget(widget)
            layout.addSpacing(round(0.7 * unit))
        self.setLayout(layout)

    def show_reached(self, content: SceneContent) -> None:
        """Show which goals are reached with the slider values of `content`."""
        for title, box in self.boxes.items():
            if isinstance(box, GoalBox):
                box.show_state(content.reached[title], content.sliders)

    def _give(self, question: Question, given: GradedAnswer) -> None:
        self._graded = self._graded | {question.title: given}
        self.answered.emit(self._graded)

    def _on_typed(self, question: Question, typed: str) -> None:
        self._give(question, GradedAnswer(question.source, self._seed, typed))

    def _on_used(self, question: Question, box: GoalBox) -> None:
        if self.position != self._scene.starts:
            self._give(question, GradedAnswer(question.source, self._seed, sliders=self.position))
            box.show_answer(self.position)
            announce(self, box.answer.text())
