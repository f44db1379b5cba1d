"""The pieces of a scene's text: paragraphs, choices and sliders."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QFont,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy, QWidget

from workbench.features.lessons.lesson import SceneSlider
from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.prose import Numbers, Passage
from workbench.features.lessons.verdicts import PredictionVerdict, right_colour
from workbench.figures.theme import blend
from workbench.widgets.widgets import JumpSlider, column, holder, label, row


def announce(widget: QWidget, words: str) -> None:
    """Have a screen reader say something at once, wherever the focus is."""
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, words))


def sized_label(text: str, pixels: float, colour: str, *, bold: bool = False) -> QLabel:
    """Make a label with its own size and colour."""
    made = label(text)
    weight = 600 if bold else 400
    made.setStyleSheet(f"font-size: {round(pixels)}px; font-weight: {weight}; color: {colour}")
    return made


def small_heading(text: str, typography: Typography, colour: str = "") -> QLabel:
    """Make a small heading in capitals."""
    made = sized_label(
        text.upper(), 0.74 * typography.pixels, colour or typography.theme.accent, bold=True
    )
    made.setAccessibleName(text)  # a screen reader may spell out capitals
    font = made.font()
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 1)
    made.setFont(font)
    return made


class PassageLabel(QLabel):
    """A label that shows a passage, and can show it again with other live numbers."""

    def __init__(self, passage: Passage, typography: Typography, numbers: Numbers) -> None:
        super().__init__()
        self.passage = passage
        self._typography = typography
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setMinimumWidth(40)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.show_numbers(numbers)

    def show_numbers(self, numbers: Numbers) -> None:
        body = self._typography.html(self.passage, numbers)
        if not body.startswith(("<p", "<table", "<ol", "<ul")):
            body = f"<p>{body}</p>"  # a choice's bare words need a paragraph's even lines too
        self.setText(f"<html><head>{self._typography.style}</head><body>{body}</body></html>")
        self.setAccessibleName(self.passage.spoken(numbers))


def callout(
    verdict: PredictionVerdict, reply: PassageLabel | None, typography: Typography
) -> QWidget:
    """Make the box that gives the verdict on a prediction, with the lesson's reply to it."""
    theme = typography.theme
    colour = right_colour(theme) if verdict.is_right else theme.caution
    lines = column(sized_label(verdict.words, 0.95 * typography.pixels, colour, bold=True), gap=3)
    if reply:
        lines.addWidget(reply)
    lines.setContentsMargins(12, 2, 0, 2)
    made = holder(lines)
    made.setObjectName("verdict")
    made.setStyleSheet(f"#verdict {{ border-left: 3px solid {colour}; }}")
    return made


class ChoiceCard(QAbstractButton):
    """The button for one choice of a prediction."""

    def __init__(self, words: PassageLabel, typography: Typography) -> None:
        super().__init__()
        self.is_right: bool | None = None  # it is None until the run
        self._theme, self._unit = typography.theme, typography.pixels
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setAccessibleName(words.accessibleName())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        words.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        layout = row(words)
        padding = round(0.6 * self._unit)
        layout.setContentsMargins(round(2.6 * self._unit), padding, padding, padding)
        self.setLayout(layout)

    def settle(self, is_right: bool) -> None:
        """Show whether this choice was right, and disable it."""
        self.is_right = is_right
        self.setEnabled(False)
        self.setAccessibleDescription("right" if is_right else "wrong")
        self.update()  # it may have been disabled already, and then nothing else repaints it

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._theme
        colour = ""
        if self.is_right:
            colour = right_colour(theme)
        elif self.isChecked():
            colour = theme.accent if self.is_right is None else theme.danger
        is_aimed = self.isEnabled() and (self.underMouse() or self.hasFocus())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colour or (theme.accent if is_aimed else theme.border)))
            painter.setBrush(QColor(blend(theme.paper, colour, 0.08) if colour else theme.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            painter.translate(1.35 * self._unit, self.height() / 2)
            painter.scale(self._unit / 15, self._unit / 15)
            self._paint_badge(painter, colour)

    def _paint_badge(self, painter: QPainter, colour: str) -> None:
        theme = self._theme
        painter.setPen(QPen(QColor(colour or theme.faded(theme.muted, 0.3)), 1.4))
        painter.setBrush(QColor(colour or theme.paper))
        painter.drawEllipse(QPointF(), 7.5, 7.5)
        painter.setPen(QPen(QColor(theme.paper), 1.9, c=Qt.PenCapStyle.RoundCap))
        if self.is_right:
            painter.drawPolyline([QPointF(-3.5, 0.3), QPointF(-1, 2.8), QPointF(3.6, -2.6)])
        elif colour and self.is_right is None:
            painter.setBrush(QColor(theme.paper))
            painter.drawEllipse(QPointF(), 2, 2)
        elif colour:
            painter.drawLine(QPointF(-2.8, -2.8), QPointF(2.8, 2.8))
            painter.drawLine(QPointF(-2.8, 2.8), QPointF(2.8, -2.8))


class SliderRow(QWidget):
    """A scene's slider, with its label and its value."""

    moved = Signal(float)

    def __init__(self, slider: SceneSlider, value: float, typography: Typography) -> None:
        super().__init__()
        self._slider, self._stops = slider, slider.stops()
        theme, size = typography.theme, 0.93 * typography.pixels
        self.reading = sized_label(slider.text(value), size, theme.accent, bold=True)
        self.reading.setWordWrap(False)
        self.reading.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.handle = JumpSlider(slider.label, len(self._stops) - 1, self.reading.text)
        self.handle.setValue(self._stops.index(value))
        self.handle.valueChanged.connect(self._on_moved)
        self.setObjectName("slider")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(f"#slider {{ background: {theme.panel}; border-radius: 7px; }}")
        name = sized_label(slider.label, size, theme.ink)
        layout = column(row((name, 1), self.reading), self.handle, gap=3)
        layout.setContentsMargins(12, 7, 12, 8)
        self.setLayout(layout)

    def _on_moved(self, stop: int) -> None:
        self.reading.setText(self._slider.text(self._stops[stop]))
        self.moved.emit(self._stops[stop])
