"""Finding text that a real widget has no room to show."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QLabel,
    QLineEdit,
    QListView,
    QStyle,
    QStyleOptionComboBox,
    QStyleOptionFrame,
    QTabBar,
    QTableView,
    QToolButton,
    QWidget,
)

_LONGEST_VALUE = 20  # a path, a list or a formula can be of any length, and scrolls in its box
_CELL_MARGINS = 6
_NO_BAR = Qt.ScrollBarPolicy.ScrollBarAlwaysOff
_WITH_TEXT = QLabel | QAbstractButton | QComboBox | QLineEdit | QTabBar | QTableView | QListView


def clipped(root):
    """A line for each widget on show whose text is cut, with the pixels that it lacks."""
    found = []
    for widget in root.findChildren(QWidget):
        if isinstance(widget, _WITH_TEXT) and widget.isVisible():
            lacks = [*_lacks(widget), *_overhangs(widget)]
            found += [f"{_name(widget)} lacks {size} {what}" for size, what in lacks if size > 0]
    return found


def _name(widget):
    owners, parent = [], widget
    while parent := parent.parentWidget():
        if type(parent).__module__.startswith("workbench"):
            owners.append(type(parent).__name__)
    text = widget.text() if hasattr(widget, "text") else widget.accessibleName()
    return f"{type(widget).__name__} {text[:40]!r} in {'/'.join(owners[:2])}"


def _lacks(widget):
    advance = widget.fontMetrics().horizontalAdvance
    if isinstance(widget, QLabel) and widget.text():
        if widget.wordWrap():
            yield widget.heightForWidth(widget.width()) - widget.height(), "down"
            if widget.textFormat() == Qt.TextFormat.PlainText:
                yield max(map(advance, widget.text().split())) - widget.width(), "for a word"
        else:
            yield widget.sizeHint().width() - widget.width(), "across"
            yield widget.sizeHint().height() - widget.height(), "down"
    elif isinstance(widget, QAbstractButton | QTabBar):
        is_icon = isinstance(widget, QToolButton) and isinstance(widget.parent(), QLineEdit)
        if isinstance(widget, QTabBar) or (widget.text() and not (widget.layout() or is_icon)):
            yield widget.sizeHint().width() - widget.width(), "across"
            yield widget.fontMetrics().height() - widget.height(), "down"
    elif isinstance(widget, QComboBox):
        option = QStyleOptionComboBox()
        widget.initStyleOption(option)
        part = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        field = widget.style().subControlRect(*part, widget)
        text = widget.currentText()
        yield widget.fontMetrics().boundingRect(text).width() - field.width(), f"for {text!r}"
        yield widget.fontMetrics().height() - field.height(), "down"
    elif isinstance(widget, QLineEdit):
        text = widget.text() or widget.placeholderText()
        option = QStyleOptionFrame()
        widget.initStyleOption(option)
        field = widget.style().subElementRect(QStyle.SubElement.SE_LineEditContents, option, widget)
        right = min([field.right(), *(one.x() for one in widget.findChildren(QToolButton))])
        if len(widget.text()) <= _LONGEST_VALUE:
            yield advance(text) - (right - field.left()), f"for {text!r}"
        yield widget.fontMetrics().height() - field.height(), "down"
    elif isinstance(widget, QTableView):
        yield from _table_lacks(widget)
    elif isinstance(widget, QListView) and not widget.wordWrap():
        yield widget.sizeHintForColumn(0) - widget.viewport().width(), "across"


def _table_lacks(table):
    header = table.horizontalHeader()
    yield header.length() - table.viewport().width(), "across"
    model = table.model()
    flags = Qt.TextFlag.TextWordWrap if table.wordWrap() else 0
    for across in range(header.count()):
        if table.isColumnHidden(across):
            continue
        room = table.columnWidth(across) - _CELL_MARGINS
        heading = str(model.headerData(across, Qt.Orientation.Horizontal))
        yield header.fontMetrics().horizontalAdvance(heading) - room, f"for {heading!r}"
        for down in range(min(model.rowCount(), 30)):
            cell = model.index(down, across)
            metrics = QFontMetrics(cell.data(Qt.ItemDataRole.FontRole) or table.font())
            has_icon = cell.data(Qt.ItemDataRole.DecorationRole) is not None
            width = room - has_icon * (table.iconSize().width() + _CELL_MARGINS)
            needed = metrics.boundingRect(QRect(0, 0, width, 0), flags, str(cell.data() or ""))
            yield needed.width() - width, f"across in {heading!r}"
            yield needed.height() - table.rowHeight(down), f"down in {heading!r}"


def _overhangs(widget):
    """How far it reaches out of the widgets that hold it, where no scroll bar can bring it in."""
    across = down = True
    parent = widget
    while parent is not widget.window():
        parent = parent.parentWidget()
        area = parent.parentWidget()
        if isinstance(area, QAbstractScrollArea) and parent is area.viewport():
            across &= area.horizontalScrollBarPolicy() == _NO_BAR
            down &= area.verticalScrollBarPolicy() == _NO_BAR
        box = QRect(widget.mapTo(parent, QPoint()), widget.size())
        outside = box.right() + 1 - parent.width(), box.bottom() + 1 - parent.height()
        if across and outside[0] > 0:
            yield outside[0], "to its right"
            return
        if down and outside[1] > 0:
            yield outside[1], "below it"
            return
