"""Small widgets that several panels share. None of them reads text as HTML."""

import html
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QBrush, QColor, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSlider,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QWidget,
)

from workbench.gui.common.look import look, swatch
from workbench.plots.painting.view import PlotView

STRETCH = "stretch"


def tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def sentence(text: str) -> str:
    """A message as the window shows it. One that starts with a name or a path keeps its case."""
    first = text.split(" ")[0]
    opening = text[:1].upper() if first.isalpha() and first.isascii() else text[:1]
    return f"{opening}{text[1:]}{'.' * (text[-1:] not in '.?!')}"


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(40)  # or one long word would widen its panel
    return made


def say(target: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    target.setText(text)
    target.setVisible(bool(text))


def mark_faulty(widget: QWidget, faulty: bool) -> None:
    if bool(widget.property("faulty")) != faulty:
        widget.setProperty("faulty", faulty)
        widget.style().polish(widget)


def button(text: str, pressed: Callable[[], Any], help: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the space bar still means Run
    made.setToolTip(tip(help))
    made.clicked.connect(lambda: pressed())
    return made


def tool(action: QAction, *, text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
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
    """Of widgets, layouts and `STRETCH`; a pair is a part and its share of spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: Any, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class Slide(QSlider):
    def __init__(self, name: str, last: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(0, last)

    def show_value(self, value: int) -> None:
        """Without a signal, and never against the user's hand."""
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its values


class Choice(QComboBox):
    def __init__(self, name: str, help: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(help or name))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(9)
        self._offered: list[tuple[Any, str]] = []

    def offer(self, choices: Sequence[tuple[Any, str]], current: Any) -> None:
        """Pairs of value and text. `activated` tells of the user's choices only."""
        if list(choices) != self._offered:
            self._offered = list(choices)
            self.clear()
            self.addItems([text for _, text in choices])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 500))
        values = [value for value, _ in choices]
        self.setCurrentIndex(values.index(current) if current in values else 0)

    def value(self) -> Any:
        return self._offered[self.currentIndex()][0] if self._offered else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Grid(QTableWidget):
    """A table of text to read: names on the left, numbers on the right."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ most at their ends
        self.setIconSize(QSize(9, 9))
        self.setMinimumHeight(60)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.horizontalHeader().setMinimumSectionSize(34)
        self.horizontalHeader().setHighlightSections(False)
        self._headings: dict[str, str] = {}
        self._widths: list[float] = []

    def fill(
        self,
        headings: dict[str, str],
        rows: Sequence[Sequence[str]],
        *,
        colours: Sequence[str] = (),
        lit: int = -1,
        names: int = 1,
    ) -> None:
        """Headings come with their help. The first `names` columns share the spare width."""
        if headings != self._headings:
            self._set_headings(headings, names)
        self.setRowCount(len(rows))
        metrics, shine = self.fontMetrics(), QBrush(QColor(look().theme.lit))
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 4)
        for down, texts in enumerate(rows):
            for across, text in enumerate(texts):
                item = self.item(down, across) or self._new_item(down, across, across < names)
                if item.text() != text:
                    item.setText(text)
                    item.setToolTip(tip(text) if across < names else "")
                item.setBackground(shine if down == lit else QBrush())
                if across == 0 and colours:
                    item.setIcon(swatch(colours[down]))
        for across, texts in list(enumerate(zip(headings, *rows, strict=True)))[names:]:
            # Columns shrink only when much too wide, so that they keep still as numbers change.
            needed = max(map(metrics.horizontalAdvance, sorted(texts, key=len)[-3:])) + 10
            if not self.columnWidth(across) - 8 <= needed <= self.columnWidth(across):
                self.setColumnWidth(across, needed)

    def _set_headings(self, headings: dict[str, str], names: int) -> None:
        self._headings = headings
        self.setRowCount(0)
        self.setColumnCount(len(headings))
        for at, (heading, help) in enumerate(headings.items()):
            item = _item(at < names)
            item.setText(heading)
            item.setToolTip(tip(help))
            self.setHorizontalHeaderItem(at, item)
            mode = QHeaderView.ResizeMode.Stretch if at < names else QHeaderView.ResizeMode.Fixed
            self.horizontalHeader().setSectionResizeMode(at, mode)

    def _new_item(self, down: int, across: int, is_name: bool) -> QTableWidgetItem:
        item = _item(is_name)
        self.setItem(down, across, item)
        return item


def _item(is_name: bool) -> QTableWidgetItem:
    item = QTableWidgetItem()
    side = Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item


class Plot(PlotView):
    """A plot that follows the application's look."""

    def __init__(self, name: str, *, zoomable: bool = True) -> None:
        super().__init__(name, zoomable=zoomable)
        look().changed.connect(self._follow_look)
        self._follow_look()

    def _follow_look(self) -> None:
        self.set_look(look().theme, look().magnification)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        wanted = QSize(width, height) * look().magnification
        self.resize(wanted.boundedTo(parent.screen().availableSize() * 0.94))

    def buttons(self, *offered: QPushButton, close: str = "Cancel") -> QBoxLayout:
        """The last one offered answers to Enter."""
        if offered:
            offered[-1].setDefault(True)
        return row(STRETCH, button(close, self.reject), *offered)
