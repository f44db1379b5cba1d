"""The list of lessons, as cards with a picture and the student's progress."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from workbench.base.numerals import counted
from workbench.features.lessons.answers import LessonAnswers
from workbench.features.lessons.covers import cover
from workbench.features.lessons.lesson import Lesson
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.verdicts import right_colour
from workbench.features.lessons.widgets.parts import sized_label, small_heading
from workbench.figures.canvas import Box
from workbench.figures.drawing.marks import draw_thumbnail
from workbench.figures.painting.canvas import QtCanvas
from workbench.widgets.widgets import column, row

_ACROSS = 4


class CoverPicture(QWidget):
    """The small picture on a lesson's card."""

    def __init__(self, lesson: Lesson, typography: Typography) -> None:
        super().__init__()
        self._theme, self._zoom = typography.theme, typography.pixels / 22
        self._figure = cover(lesson, typography.theme)
        self.setFixedWidth(round(5.4 * typography.pixels))

    def paintEvent(self, event: QPaintEvent) -> None:
        width, middle = self.width() / self._zoom, self.height() / self._zoom / 2
        box = Box(0, middle - 0.36 * width, width, 0.72 * width).grown(-3)
        with QPainter(self) as painter:
            canvas = QtCanvas(painter, self._theme)
            with canvas.moved(0, 0, self._zoom):
                draw_thumbnail(self._figure, canvas, box)


class SceneDots(QWidget):
    """A dot for each scene, filled once it has been run."""

    def __init__(self, done: Sequence[bool], typography: Typography) -> None:
        super().__init__()
        self._done, self._theme = done, typography.theme
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch = min(11, self.width() / len(self._done))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for at, is_done in enumerate(self._done):
                painter.setBrush(
                    QColor(right_colour(self._theme) if is_done else self._theme.border)
                )
                painter.drawEllipse(QPointF(4 + at * pitch, 4), 3.3, 3.3)


class LessonCard(QAbstractButton):
    """The button that opens a lesson, with its title, its summary and the student's progress."""

    def __init__(self, lesson: Lesson, student: str, typography: Typography) -> None:
        super().__init__()
        self.lesson = lesson
        theme = self._theme = typography.theme
        unit, done = typography.pixels, LessonAnswers(lesson, student).done
        self.setAccessibleName(lesson.title)
        scenes = counted(len(done), "scene")
        self.setAccessibleDescription(f"{sum(done)} of {scenes} run. {lesson.summary}")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        title = sized_label(lesson.title, 0.93 * unit, theme.ink, bold=True)
        summary = sized_label(lesson.summary, 0.78 * unit, theme.muted)
        words = column(title, summary, "stretch", SceneDots(done, typography), gap=3)
        layout = row((words, 1), margin=round(0.7 * unit), gap=round(0.7 * unit))
        if lesson.cover:
            layout.insertWidget(0, CoverPicture(lesson, typography))
        self.setLayout(layout)
        self.setMinimumHeight(round(6.4 * unit))

    def paintEvent(self, event: QPaintEvent) -> None:
        is_aimed = self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(self._theme.accent if is_aimed else self._theme.border))
            painter.setBrush(QColor(self._theme.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


class Contents(QWidget):
    """The page of all lessons' cards, by chapter."""

    picked = Signal(object)  # a Lesson

    def __init__(
        self, chapters: dict[str, list[Lesson]], student: str, typography: Typography
    ) -> None:
        super().__init__()
        self.cards: list[LessonCard] = []
        unit = typography.pixels
        page = column(gap=round(0.35 * unit))
        page.setContentsMargins(2 * unit, unit, 2 * unit, unit)
        for chapter, members in chapters.items():
            grid = QGridLayout()
            grid.setSpacing(round(0.7 * unit))
            for across in range(_ACROSS):
                grid.setColumnStretch(across, 1)
            for at, lesson in enumerate(members):
                card = LessonCard(lesson, student, typography)
                card.clicked.connect(lambda _, lesson=lesson: self.picked.emit(lesson))
                grid.addWidget(card, at // _ACROSS, at % _ACROSS)
                self.cards.append(card)
            for at in range(len(members), _ACROSS):
                grid.addWidget(QWidget(), 0, at)  # an empty column would lose its gap
            page.addWidget(small_heading(chapter, typography, typography.theme.muted))
            page.addLayout(grid)
            page.addSpacing(round(0.5 * unit))
        page.addStretch(1)
        self.setLayout(page)
