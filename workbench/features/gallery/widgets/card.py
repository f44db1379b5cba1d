"""A card: a button with a picture, a title and a sentence."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from workbench.figures.canvas import Box
from workbench.figures.drawing.marks import draw_thumbnail
from workbench.figures.figure import Figure
from workbench.figures.painting.canvas import QtCanvas
from workbench.figures.theme import Theme
from workbench.widgets.look import look
from workbench.widgets.style import hairline
from workbench.widgets.widgets import STRETCH, column, label


@dataclass(frozen=True)
class CardContent:
    """What a card shows, and what a click on it does."""

    title: str
    summary: str
    picture: Callable[[Theme], Figure]
    on_click: Callable[[], object]


class _Thumbnail(QWidget):
    def __init__(self, figure: Callable[[Theme], Figure]) -> None:
        super().__init__()
        self._figure = figure

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = look().theme
        box = Box(0, 0, self.width(), self.height()).grown(-2)
        with QPainter(self) as painter:
            draw_thumbnail(self._figure(theme), QtCanvas(painter, theme), box)


class Card(QAbstractButton):
    """A button with a picture, a title and a summary."""

    def __init__(self, content: CardContent) -> None:
        super().__init__()
        self.setText(content.title.replace("&", "&&"))
        self.setAccessibleDescription(content.summary)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: content.on_click())
        picture = _Thumbnail(content.picture)
        words = label(content.title, "heading"), label(content.summary, "muted")
        picture.setFixedHeight(76)
        self.setLayout(column(picture, (column(*words, STRETCH, gap=3), 1), margin=13, gap=10))

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = look().theme
        lit = self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            box = Box(0, 0, self.width(), self.height()).grown(-0.5)
            edge = theme.accent if lit else hairline(theme)
            QtCanvas(painter, theme).box(box, 9, theme.paper, edge)
