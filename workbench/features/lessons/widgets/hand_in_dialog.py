"""The dialog that asks for the student number and lists unanswered questions before a hand-in."""

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.features.lessons.answers import LessonAnswers, plain_name
from workbench.features.lessons.homework.progress import all_asked
from workbench.widgets import preferences
from workbench.widgets.widgets import Dialog, button, column, label, row

_LONGEST_NUMBER = 40
_MOST_LISTED = 10


class HandInDialog(Dialog):
    """Asks for the student number, and warns of the questions that need another look."""

    def __init__(self, parent: QWidget, answers: LessonAnswers) -> None:
        super().__init__(parent, "Hand in", 440, 0)
        self._name = plain_name(answers.student)  # several students may share a computer
        self._numbers = preferences.recall("student_numbers", dict[str, str]())
        self.number = QLineEdit(str(self._numbers.get(self._name, "")))
        self.number.setAccessibleName("Student number")
        self.number.setPlaceholderText("If you have one")
        self.number.setMaxLength(_LONGEST_NUMBER)
        asked = all_asked(answers)
        lines = [
            f"Scene {one.heading}: {one.caution or 'not answered'}"
            for one in asked
            if one.caution or not one.is_answered
        ]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED - 1 :] = [f"and {len(lines) - _MOST_LISTED + 1} more"]
        count = sum(one.is_answered for one in asked)
        progress = label(f"You have answered {count} of {len(asked)} questions.")
        self.warning = label("\n".join(lines), "fault")
        self.warning.setHidden(not lines)
        self.save = button("Save anyway…" if lines else "Save…", self.accept)
        self.setLayout(
            column(
                label(f"{answers.lesson.title}, by {answers.student}", "heading"),
                row(label("Student number", wrap=False), (self.number, 1), gap=10),
                progress,
                self.warning,
                label("Send the saved file as it is. A printed copy cannot be marked.", "muted"),
                "stretch",
                self.buttons(self.save, close="Go back"),
                margin=16,
                gap=10,
            )
        )
        self.setAccessibleDescription(f"{progress.text()} {self.warning.text()}")
        self.resize(self.width(), self.heightForWidth(self.width()))
        self.accepted.connect(self._remember)

    def _remember(self) -> None:
        preferences.remember(student_numbers=self._numbers | {self._name: self.number.text()})
