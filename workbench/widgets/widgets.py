"""Small widgets that several panels share. None of them reads text as HTML."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAction,
    QColor,
    QMouseEvent,
    QResizeEvent,
    QStandardItemModel,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QStyle,
    QToolButton,
    QWidget,
)

from workbench.figures.painting.view import PlotView
from workbench.widgets.look import look
from workbench.widgets.spoken_slider import SpokenSlider
from workbench.widgets.style import HANDLE_WIDTH

STRETCH = "stretch"
_HEADING = object()  # in place of a value, in a drop-down list
_ROOMY_PLOT = QSize(540, 250)  # a larger plot may be magnified


def tip(text: str) -> str:
    """Return plain text as a tooltip that wraps, with any HTML in it escaped."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def explain(widget: QWidget, help: str) -> None:
    """Set `help` as the widget's tooltip, and as its plain description for screen readers."""
    widget.setToolTip(tip(help))
    widget.setAccessibleDescription(help)


def sentence(text: str) -> str:
    """Return a message with a capital and a full stop. A name or a path keeps its case."""
    first = text.split(" ")[0]
    opening = text[:1].upper() if first.isalpha() and first.isascii() else text[:1]
    ending = "" if text[-1:] in ".?!" else "."
    return f"{opening}{text[1:]}{ending}"


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    """Return a label for plain text. `role` chooses its style in the style sheet."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(40)  # so that one long word does not widen its panel
    return made


def say(target: QLabel, text: str) -> None:
    """Set a label's text, and hide the label if the text is empty."""
    target.setText(text)
    target.setVisible(bool(text))


def make_selectable(*labels: QLabel) -> None:
    """Let the user select and copy the text of these labels."""
    for one in labels:
        one.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


def mark_faulty(widget: QWidget, faulty: bool) -> None:
    """Turn on or off the style that shows that a widget's value is wrong."""
    if bool(widget.property("faulty")) != faulty:
        widget.setProperty("faulty", faulty)
        widget.style().polish(widget)


def button(text: str, pressed: Callable[[], Any], help: str = "") -> QPushButton:
    """Return a button that calls `pressed`, with `help` as its tooltip."""
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the space bar still means Run
    explain(made, help)
    made.clicked.connect(lambda: pressed())
    return made


def tool(action: QAction, *, text: bool = False) -> QToolButton:
    """Return a toolbar button for an action. With `text`, its text is shown beside its icon."""
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def menu_button(text: str, help: str, actions: Sequence[QAction]) -> QToolButton:
    """Return a button that opens a menu of these actions."""
    made = QToolButton()
    made.setText(text)
    explain(made, help)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(QMenu(made))
    made.menu().addActions(actions)
    return made


def link(text: str = "", *, checkable: bool = True) -> QToolButton:
    """Return a button that looks like a link. A `checkable` one stays down until the next click."""
    made = QToolButton()
    made.setText(text)
    made.setCheckable(checkable)
    made.setProperty("role", "link")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def _box(
    direction: QBoxLayout.Direction, parts: Sequence[Any], margin: int, gap: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for entry in parts:
        part, share = entry if isinstance(entry, tuple) else (entry, 0)
        if isinstance(part, QLayout):
            box.addLayout(part, share)
        elif isinstance(part, QWidget):
            box.addWidget(part, share)
        else:
            box.addStretch(1)
    return box


def row(*parts: Any, margin: int = 0, gap: int = 6) -> QBoxLayout:
    """Return a layout that puts its parts from left to right.

    A part is a widget, a layout or `STRETCH`, or a pair of a part and its share of the spare room.
    """
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: Any, margin: int = 0, gap: int = 6) -> QBoxLayout:
    """Return a layout that puts its parts from top to bottom. The parts are as for `row`."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def holder(layout: QLayout) -> QWidget:
    """Return a plain widget that holds this layout."""
    made = QWidget()
    made.setLayout(layout)
    return made


def on_paper(widget: QWidget) -> None:
    """Give a plain widget the same background colour as the plots."""
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    widget.setProperty("role", "paper")


def paper_page(content: QLayout, widest: int) -> QScrollArea:
    """Return a page that scrolls, with `content` in its middle and at most `widest` pixels wide."""
    sheet = holder(content)
    sheet.setMaximumWidth(round(widest * look().magnification))
    page = holder(row(STRETCH, (sheet, 100), STRETCH))
    on_paper(page)
    return scrolling(page)


def scrolling(content: QWidget) -> QScrollArea:
    """Return an area in which `content` scrolls up and down."""
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class JumpSlider(SpokenSlider):
    """A slider from 0 to `last` whose handle jumps straight to where the user clicks."""

    def __init__(self, name: str, last: int, value_text: Callable[[], str] | None = None) -> None:
        super().__init__(name, value_text)
        self.setRange(0, last)

    def show_value(self, value: int) -> None:
        """Move the handle without a signal, unless the user is holding it."""
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def show_range(self, last: int) -> None:
        """Set the last position without a signal."""
        self.blockSignals(True)
        self.setMaximum(last)
        self.setPageStep(max(1, last // 20))
        self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Move the handle to the pointer, so that the drag goes on from there."""
        span = self.width() - HANDLE_WIDTH
        place = round(event.position().x()) - HANDLE_WIDTH // 2
        handle = QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), span)
        if event.button() == Qt.MouseButton.LeftButton and abs(place - handle) > HANDLE_WIDTH // 2:
            self.setSliderDown(True)
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), place, span))
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its values


def add_heading(menu: QMenu, text: str) -> None:
    """Start a group of entries in a menu. Qt's own sections show no text in most styles."""
    menu.addSeparator()
    heading, font = menu.addAction(text), menu.font()
    font.setBold(True)  # or it would look like an entry that cannot be chosen now
    heading.setFont(font)
    heading.setEnabled(False)


class Dropdown(QComboBox):
    """A drop-down list whose entries each have a value. `name` is for screen readers."""

    def __init__(self, name: str, help: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        explain(self, help or name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(9)
        self.setMaxVisibleItems(25)
        self._offered: list[tuple[Any, str]] = []

    def offer(self, choices: Sequence[tuple[Any, str]], current: Any) -> None:
        """List these pairs of value and text, and select `current`. `activated` is not emitted."""
        if list(choices) != self._offered:
            self._offered = list(choices)
            self.clear()
            self.addItems([text for _, text in choices])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 500))
        values = [value for value, _ in choices]
        self.setCurrentIndex(values.index(current) if current in values else 0)

    def offer_groups(self, groups: Mapping[str, Sequence[tuple[Any, str]]], current: Any) -> None:
        """Do as `offer` does, with each group of choices under its heading."""
        choices = [one for title, group in groups.items() for one in ((_HEADING, title), *group)]
        self.offer(choices, current)
        model, font = self.model(), self.font()
        assert isinstance(model, QStandardItemModel)
        font.setBold(True)
        for at, (value, _) in enumerate(choices):
            if value is _HEADING:
                model.item(at).setEnabled(False)
                model.item(at).setFont(font)
                model.item(at).setForeground(QColor(look().theme.muted))

    def value(self) -> Any:
        """Return the value of the selected entry, or None if the list is empty."""
        return self._offered[self.currentIndex()][0] if self._offered else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ThemedPlot(PlotView):
    """A plot that follows the application's look."""

    def __init__(self, name: str, *, zoomable: bool = True) -> None:
        self._grows = False
        super().__init__(name, zoomable=zoomable)
        look().changed.connect(self._on_look_changed)
        self._on_look_changed()

    def set_growing(self, grows: bool) -> None:
        """Choose whether text and lines grow with the plot, so that they can be read from afar."""
        if grows != self._grows:
            self._grows = grows
            self._on_look_changed()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._grows:
            self._on_look_changed()

    def _on_look_changed(self) -> None:
        room = min(self.width() / _ROOMY_PLOT.width(), self.height() / _ROOMY_PLOT.height())
        self.set_look(look().theme, max(look().magnification, room if self._grows else 1))


class Dialog(QDialog):
    """A dialog that fits on the screen, grows with the text size and is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size = QSize(width, height) * look().magnification
        self.resize(size.boundedTo(parent.screen().availableSize() * 0.94))

    def buttons(self, *offered: QPushButton, close: str = "Cancel") -> QBoxLayout:
        """Return a row with a close button and the `offered` buttons. Enter presses the last."""
        if offered:
            offered[-1].setDefault(True)
        return row(STRETCH, button(close, self.reject), *offered)
