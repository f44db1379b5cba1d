"""A scene's column of text. The text that follows the run is added only after the run."""

import functools
from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.features.lessons.answers import StudentAnswer
from workbench.features.lessons.lesson import Scene
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers, Passage, Prose
from workbench.features.lessons.verdicts import PredictionVerdict, chosen
from workbench.features.lessons.widgets.parts import (
    ChoiceCard,
    PassageLabel,
    SliderRow,
    announce,
    callout,
    sized_label,
    small_heading,
)
from workbench.features.lessons.widgets.questions import QuestionList
from workbench.widgets.widgets import column


class SceneText(QWidget):
    """The text of a scene. `place` is the line above its title, such as "Scene 2 of 5"."""

    chose = Signal(str)  # the chosen words, as the lesson's file has them
    slid = Signal(str, float)
    let_go = Signal()  # a slider that was dragged
    noted = Signal(str)
    answered = Signal(object)  # all of the scene's graded answers

    def __init__(self, scene: Scene, place: str, typography: Typography) -> None:
        super().__init__()
        self.cards: list[ChoiceCard] = []
        self.sliders: dict[str, SliderRow] = {}
        self.note: QPlainTextEdit | None = None
        self.questions: QuestionList | None = None
        self.landmarks: list[QWidget] = []  # good places to scroll to, up to the reveal
        self._scene, self._typography = scene, typography
        self._following: list[PassageLabel] = []  # the text whose numbers follow the sliders
        self._column = column(gap=0)
        unit = typography.pixels
        outer = column(self._column, "stretch")
        outer.setContentsMargins(2 * unit, round(1.4 * unit), round(1.6 * unit), unit)
        self.setLayout(outer)
        self._add(small_heading(place, typography, typography.theme.muted), 0.25)
        self._add(sized_label(scene.title, 1.6 * unit, typography.theme.ink, bold=True), 0.8)

    def _add(self, widget: QWidget, space: float = 0) -> None:
        """Add a widget, and after it a space that is given in units of the font's size."""
        self._column.addWidget(widget)
        widget.show()  # now, so that all of a reveal is laid out at once
        self._column.addSpacing(round(space * self._typography.pixels))

    def _add_words(self, passage: Passage, numbers: Numbers) -> PassageLabel:
        words = PassageLabel(passage, self._typography, numbers)
        self._add(words, 0.7)
        return words

    def _add_prose(self, prose: Prose, numbers: Numbers, values: Mapping[str, float]) -> None:
        for block in prose:
            if isinstance(block, Passage):
                self._following.append(self._add_words(block, numbers))
                continue
            slider = SliderRow(
                self._scene.sliders[block.name], values[block.name], self._typography
            )
            slider.moved.connect(functools.partial(self.slid.emit, block.name))
            slider.handle.sliderReleased.connect(self.let_go)
            self.sliders[block.name] = slider
            self._add(slider, 0.6)

    def ask(self, numbers: Numbers, answer: StudentAnswer, values: Mapping[str, float]) -> None:
        """Add all that comes before the run. `values` are where the sliders stand."""
        scene = self._scene
        self._add_prose(scene.opening, numbers, values)
        if scene.waits:
            self._following.clear()  # the question stays as it was asked
        if scene.question is None:
            return
        self._column.addSpacing(self._typography.pixels // 2)
        self.landmarks.append(small_heading(scene.wording.predict, self._typography))
        self._add(self.landmarks[-1], 0.35)
        self._add_words(scene.question, numbers)
        for choice in scene.choices:
            card = ChoiceCard(
                PassageLabel(choice.words, self._typography, numbers), self._typography
            )
            card.setChecked(choice.source == answer.choice)
            card.clicked.connect(lambda _, source=choice.source: self.chose.emit(source))
            self.cards.append(card)
            self._add(card, 0.4)
        self.landmarks += self.cards[:1]

    def judge(
        self,
        numbers: Numbers,
        answer: StudentAnswer,
        right: list[bool],
        verdict: PredictionVerdict | None,
    ) -> None:
        """Mark each choice as right or wrong, and add the verdict on the prediction."""
        for card, is_right in zip(self.cards, right, strict=True):
            card.settle(is_right)
        if not self._scene.waits:
            return
        self._column.addSpacing(round(0.7 * self._typography.pixels))
        heading = small_heading(self._scene.wording.reveal, self._typography)
        self._add(heading, 0.35)
        self.landmarks.append(heading)
        if verdict is None:
            return
        choice = chosen(self._scene, answer)
        reply = None
        if choice and choice.reply.pieces:
            reply = PassageLabel(choice.reply, self._typography, numbers)
        self._add(callout(verdict, reply, self._typography), 0.8)
        announce(self, verdict.words)

    def reveal(
        self, numbers: Numbers, answer: StudentAnswer, values: Mapping[str, float], seed: int | None
    ) -> None:
        """Add the text that follows the run, and the questions. `seed` is the student's."""
        self._add_prose(self._scene.reveal, numbers, values)
        if self._scene.graded:
            self.questions = QuestionList(self._scene, numbers, answer, seed, self._typography)
            self.questions.answered.connect(self.answered)
            self._add(self.questions)
        if self._scene.reflection is None:
            return
        self._column.addSpacing(self._typography.pixels // 2)
        self._add(small_heading(self._scene.wording.explain, self._typography), 0.35)
        question = self._add_words(self._scene.reflection, numbers)
        theme, unit = self._typography.theme, self._typography.pixels
        note = self.note = QPlainTextEdit(answer.note)
        note.setAccessibleName(question.accessibleName())
        note.setPlaceholderText(self._scene.wording.how_to_explain)
        note.setTabChangesFocus(True)
        note.setFixedHeight(6 * unit)
        note.setStyleSheet(
            f"QPlainTextEdit {{ font-size: {unit - 1}px; border: 1px solid {theme.border}; "
            f"border-radius: 7px; padding: 4px; background: {theme.paper}; }} "
            f"QPlainTextEdit:focus {{ border-color: {theme.accent}; }}"
        )
        note.textChanged.connect(lambda: self.noted.emit(note.toPlainText()))
        self._add(note)

    def show_note(self, text: str) -> None:
        """Replace the student's written answer, without emitting `noted`."""
        if self.note:
            with QSignalBlocker(self.note):
                self.note.setPlainText(text)
            self.note.moveCursor(QTextCursor.MoveOperation.End)

    def show_numbers(self, numbers: Numbers) -> None:
        """Update the live numbers after a slider has moved."""
        for words in self._following:
            words.show_numbers(numbers)
