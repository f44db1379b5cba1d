"""The table in the import dialog. It shows each column's role, and strikes out unused rows."""

import functools
import re
from collections.abc import Collection
from typing import Any

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QMenu, QTableWidget, QTableWidgetItem

from workbench.data.tables.numbers import is_reward
from workbench.data.tables.preview import MOST_COLUMNS, Preview
from workbench.features.importing.roles import GROUPS, Role
from workbench.figures.theme import blend
from workbench.widgets.look import look
from workbench.widgets.widgets import tip

_UNUSED = "Not used"
_DELETE_KEYS = Qt.Key.Key_Delete, Qt.Key.Key_Backspace  # a Mac's "delete" key is the second
_WIDEST = 220  # pixels of a column
_LONGEST_FIELD = 80  # characters
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def _shown(field: str) -> str:
    """Shorten a field for display. A workbook keeps sixteen digits where its sheet shows three."""
    if re.fullmatch(r"-?\d{1,6}\.\d{10,}", field):
        return f"{float(field):.6g}"
    return field[:_LONGEST_FIELD]


class _Headings(QHeaderView):
    """The header, which draws each column's name above a button with its role."""

    def __init__(self, sheet: "PreviewTable") -> None:
        super().__init__(Qt.Orientation.Horizontal, sheet)
        self._sheet = sheet
        self.setSectionsClickable(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().height() + 22)

    def paintSection(self, painter: QPainter, rect: QRect, at: int) -> None:
        theme = look().theme
        role = self._sheet.roles[at]
        line = self.fontMetrics().height()
        painter.save()
        painter.fillRect(rect, QColor(self._sheet.background(at)))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), QColor(theme.border))
        font = QFont(self.font())
        font.setBold(bool(role))
        painter.setFont(font)
        painter.setPen(QColor(theme.ink if role else theme.muted))
        name = QRect(rect.left() + 6, rect.top() + 5, rect.width() - 12, line)
        title = self._sheet.titles[at]
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, name.width())
        painter.drawText(name, Qt.AlignmentFlag.AlignCenter, title)
        chip = QRectF(name.left() + 0.5, name.bottom() + 5.5, name.width() - 1, line + 5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme.accent if role else theme.border))
        painter.setBrush(QColor(theme.accent if role else theme.paper))
        painter.drawRoundedRect(chip, 4, 4)
        painter.setFont(self.font())
        painter.setPen(QPen(QColor(theme.paper if role else theme.muted), 1.3))
        painter.drawText(chip.adjusted(7, 0, 0, 0).toRect(), _MIDDLE, role or _UNUSED)
        x, y = round(chip.right()) - 10, round(chip.center().y())
        painter.drawPolyline([QPoint(x - 3, y - 1), QPoint(x, y + 2), QPoint(x + 3, y - 1)])
        painter.restore()


class PreviewTable(QTableWidget):
    """A file's rows, in which a click sets a column's role or leaves a row out."""

    role_chosen = Signal(int, object)  # a column's position, and its Role or None
    row_toggled = Signal(int)  # as a spreadsheet numbers it

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The file's rows")
        self.setAccessibleDescription("Space chooses a column's role; Delete leaves a row out.")
        self.titles: list[str] = []
        self.roles: list[str] = []  # the title of each column's role, or ""
        self.numbers: list[int | None] = []  # each row's number, or None for a gap
        self.setHorizontalHeader(_Headings(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        paper = look().theme.paper
        grid = look().theme.grid
        self.setStyleSheet(
            f"QTableCornerButton::section, QHeaderView {{ background: {paper}; border: none; }}"
            f"QTableView {{ gridline-color: {grid}; }}"
            "QHeaderView::section:vertical { border: none; padding: 0 8px; }"
        )
        numbers = self.verticalHeader()
        numbers.setMinimumSectionSize(10)
        numbers.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        numbers.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | _MIDDLE)
        numbers.setToolTip(tip("Click a row's number to leave the row out, or to keep it."))
        numbers.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        numbers.sectionClicked.connect(self._on_row)
        self.horizontalHeader().sectionClicked.connect(self._on_heading)

    def background(self, at: int) -> str:
        """Return a column's colour, which is tinted if the column has a role."""
        theme = look().theme
        return blend(theme.paper, theme.accent, 0.07) if self.roles[at] else theme.paper

    def show_preview(self, preview: Preview, roles: dict[int, Role], asked: list[int]) -> None:
        """Show these rows and roles, and mark the rows `asked`, which a question is about."""
        self.titles = [" ".join(title.split()) for title in preview.titles[:MOST_COLUMNS]]
        self.roles = [roles[at].title if at in roles else "" for at in range(len(self.titles))]
        self.numbers = []
        for number in preview.rows:
            if self.numbers and self.numbers[-1] != number - 1:
                self.numbers.append(None)
            self.numbers.append(number)
        self.setColumnCount(len(self.titles))
        self.setRowCount(len(self.numbers))
        self.setHorizontalHeaderLabels(self.titles)
        self.setVerticalHeaderLabels([f"{row:,}" if row else "⋮" for row in self.numbers])
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        for at in range(len(self.titles)):
            self._fill_column(at, preview, set(asked))
        self.horizontalHeader().viewport().update()
        if asked and asked[0] in self.numbers:
            first = self.model().index(self.numbers.index(asked[0]), 0)
            self.scrollTo(first, QTableWidget.ScrollHint.PositionAtCenter)

    def _fill_column(self, at: int, preview: Preview, asked: Collection[int]) -> None:
        theme = look().theme
        metrics = self.fontMetrics()
        struck = QFont(self.font())
        struck.setStrikeOut(True)
        fields = [_shown(preview.rows[row][at]) if row else "" for row in self.numbers]
        is_numeric = 2 * sum(map(is_reward, fields[:20])) > sum(map(bool, fields[:20]))
        side = Qt.AlignmentFlag.AlignRight if is_numeric else Qt.AlignmentFlag.AlignLeft
        usual = self.background(at)
        marked = blend(theme.paper, theme.caution, 0.22)
        for place, (row, text) in enumerate(zip(self.numbers, fields, strict=True)):
            item = QTableWidgetItem(text)
            item.setTextAlignment(side | _MIDDLE)
            item.setBackground(QColor(marked if row in asked else usual))
            is_used = self.roles[at] and row not in preview.left_out
            item.setForeground(QColor(theme.ink if is_used else theme.muted))
            if row in preview.left_out:
                item.setFont(struck)
            self.setItem(place, at, item)
        longest = sorted(fields, key=len)[-3:]
        widths = [metrics.horizontalAdvance(text) + 16 for text in longest]
        widths += [metrics.horizontalAdvance(self.titles[at]) * 9 // 8 + 16]
        least = max(map(metrics.horizontalAdvance, (_UNUSED, self.roles[at]))) + 44
        self.setColumnWidth(at, max(least, min(max(widths), _WIDEST)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentColumn() >= 0:
            self._on_heading(self.currentColumn())
        elif event.key() in _DELETE_KEYS and self.currentRow() >= 0:
            self._on_row(self.currentRow())
        else:
            super().keyPressEvent(event)

    def _on_row(self, place: int) -> None:
        if number := self.numbers[place]:
            self.row_toggled.emit(number)

    def _on_heading(self, at: int) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in (*GROUPS, (None,)):
            menu.addSeparator()
            for role in group:
                action = menu.addAction(f"{role.title}: {role.meaning}" if role else _UNUSED)
                action.setCheckable(True)
                action.setChecked(self.roles[at] == (role.title if role else ""))
                action.triggered.connect(functools.partial(self._on_role, at, role))
        header = self.horizontalHeader()
        corner = QPoint(header.sectionViewportPosition(at) + 6, header.height() - 4)
        menu.popup(header.mapToGlobal(corner))

    def _on_role(self, at: int, role: Role | None, *_: Any) -> None:
        self.role_chosen.emit(at, role)
