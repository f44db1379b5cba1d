"""A lesson's text, with the way to its lab and to the next one."""

import html

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTextBrowser, QWidget

from workbench.gui.common.widgets import button, column, row
from workbench.teaching.lessons import Lesson, lessons


class LessonPanel(QWidget):
    lesson_requested = Signal(object)
    lab_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.lesson: Lesson | None = None
        self.text = QTextBrowser()
        self.text.setAccessibleName("Lesson")
        self.text.document().setDocumentMargin(8)
        self.previous = button("‹ Back", lambda: self._move(-1), "The lesson before this one.")
        self.next = button("Next ›", lambda: self._move(1), "The next lesson.")
        self.lab = button("Open the lab", self._open_lab, "Theory and simulation together.")
        rows = column((self.text, 1), row(self.previous, (self.lab, 1), "stretch", self.next))
        rows.setContentsMargins(8, 2, 8, 8)
        self.setLayout(rows)

    def show_lesson(self, lesson: Lesson) -> None:
        self.lesson, number = lesson, lessons().index(lesson)
        sections = {"": lesson.text, "Try": lesson.task, "Notice": lesson.notice}
        body = "".join(
            f"<p>{f'<b>{heading}.</b> ' * bool(heading and not at)}{html.escape(paragraph)}</p>"
            for heading, text in sections.items()
            for at, paragraph in enumerate(text.strip().split("\n\n"))
        )
        self.text.setHtml(f"<h3>{number + 1}. {html.escape(lesson.title)}</h3>{body}")
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number < len(lessons()) - 1)
        self.lab.setVisible(bool(lesson.lab))

    def _move(self, by: int) -> None:
        if self.lesson:
            self.lesson_requested.emit(lessons()[lessons().index(self.lesson) + by])

    def _open_lab(self) -> None:
        if self.lesson:
            self.lab_requested.emit(self.lesson.lab)
