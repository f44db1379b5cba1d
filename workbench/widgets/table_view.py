"""Shows a table of text that can be copied, with names on the left and numbers on the right."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QMenu, QSizePolicy, QTableWidget, QTableWidgetItem

from workbench.base.declare import InputError
from workbench.base.text_table import FORMATS, TextTable
from workbench.widgets import prompts
from workbench.widgets.look import look, swatch
from workbench.widgets.preferences import last_folder, remember_folder
from workbench.widgets.widgets import tip

_PADDING = 10
_SWATCH = 16
_MOST_SPARE = 70
_ARROWS = " ▾▴"  # sort arrows, which follow the heading of the sorted column


class TableView(QTableWidget):
    """A table that never cuts text short. If it is too wide, it has pages, wraps or scrolls.

    Args:
        name: Its name for screen readers.
        essential: If above 0, a wide table has pages, and each repeats this many first columns.
        later: The headings of columns that are never on the first page.
        airy: Whether rows are taller.
        wraps: Whether cells may take two lines when there is too little room.
    """

    paged = Signal()  # the page of columns, or the number of pages, has changed

    def __init__(
        self,
        name: str,
        *,
        essential: int = 0,
        later: Sequence[str] = (),
        airy: bool = False,
        wraps: bool = False,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(wraps)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setIconSize(QSize(10, 10))
        self.setMinimumHeight(60)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.page = 0
        self.page_count = 1
        self._table = TextTable([], [])
        self._essential = essential
        self._later = later
        self._row_padding = 11 if airy else 3
        self._widths: list[int] = []
        self._wrapped_widths: dict[int, int] = {}  # by column, if it wraps

    def fill(
        self, table: TextTable, *, colours: Sequence[str] = (), lit: int = -1, lit_colour: str = ""
    ) -> None:
        """Show a table. Its note is not shown, but is included when the table is copied.

        Args:
            table: the text.
            colours: for each row, the colour of a small square before its name.
            lit: the row that stands out, counted from 0.
            lit_colour: the colour of that row's text; the theme's accent by default.
        """
        old, self._table = self._table, table
        if (old.headings, old.helps, old.names) != (table.headings, table.helps, table.names):
            self._set_headings()
        rows, names, bold = table.rows, table.names, table.bold
        self.setRowCount(len(rows))
        strong = QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)
        emphasis = QColor(lit_colour or look().theme.accent)
        for down, texts in enumerate(rows):
            for across, text in enumerate(texts):
                item = self.item(down, across) or self._new_item(down, across, across < names)
                item.setText(text)
                is_strong = down == lit or (down, across) in bold
                item.setData(Qt.ItemDataRole.FontRole, strong if is_strong else None)
                item.setData(Qt.ItemDataRole.ForegroundRole, emphasis if down == lit else None)
                if across == 0 and colours:
                    item.setIcon(swatch(colours[down]))
        self._measure(strong if lit >= 0 or bold else self.font(), names, _SWATCH if colours else 0)
        self._fit()

    def _measure(self, font: QFont, names: int, indent: int) -> None:
        advance = QFontMetrics(font).horizontalAdvance
        columns = zip(self._table.headings, *self._table.rows, strict=True)
        for across, (heading, *texts) in enumerate(columns):
            longest = set(texts if across < names else sorted(texts, key=len)[-3:])
            around = _PADDING + (indent if across == 0 else 0)
            needed = max(map(advance, (heading, *longest))) + around
            # Columns shrink only when much too wide, so that they keep still as numbers change.
            if not self._widths[across] - 8 <= needed <= self._widths[across]:
                self._widths[across] = needed
            if self.wordWrap():
                wrapped = (_two_line_width(text, advance) for text in longest)
                self._wrapped_widths[across] = max([advance(heading), *wrapped]) + around

    def _widths_within(self, room: int) -> list[int]:
        """Return column widths that fit `room`, wrapping text onto two lines where needed.

        Columns of names wrap first, and then the columns that save the most width.
        """
        widths = list(self._widths)
        least, names = self._wrapped_widths, self._table.names
        for across in sorted(least, key=lambda one: (one >= names, least[one] - widths[one])):
            if any(sum(widths[one] for one in page) > room for page in self._pages(widths, room)):
                widths[across] = least[across]
        return widths

    def _pages(self, widths: Sequence[int], room: int) -> list[list[int]]:
        """Split the columns into pages that fit `room`, and return each page's column indices.

        Every page repeats the essential first columns, and has at least one more.
        """
        columns = list(range(len(widths)))
        if not self._essential:
            return [columns]
        is_later = [heading.rstrip(_ARROWS) in self._later for heading in self._table.headings]
        columns.sort(key=is_later.__getitem__)
        pages = [columns[: self._essential + 1]]
        for across in columns[self._essential + 1 :]:
            is_put_off = is_later[across] and len(pages) == 1
            if is_put_off or sum(widths[one] for one in (*pages[-1], across)) > room:
                pages.append(columns[: self._essential])
            pages[-1].append(across)
        return pages

    def _fit(self) -> None:
        room = self.viewport().width()
        widths = self._widths_within(room)
        lines = 1 if widths == self._widths else 2
        row_height = lines * self.fontMetrics().height() + self._row_padding
        self.verticalHeader().setDefaultSectionSize(row_height)
        pages = self._pages(widths, room)
        self.page = min(self.page, len(pages) - 1)
        shown = pages[self.page]
        spare = max(0, room - sum(widths[one] for one in shown)) // max(len(shown), 1)
        for across, width in enumerate(widths):
            self.setColumnHidden(across, len(pages) > 1 and across not in shown)
            self.setColumnWidth(across, width + min(spare, _MOST_SPARE))
        if self.page_count != len(pages):
            self.page_count = len(pages)
            self.paged.emit()

    def turn_page(self) -> None:
        """Show the next page of columns, or the first after the last."""
        self.page = (self.page + 1) % self.page_count
        self._fit()
        self.paged.emit()

    def fit_height(self, most_rows: int | None = None) -> None:
        """Make the table tall enough for all its rows, or for `most_rows` of them."""
        count = self.rowCount() if most_rows is None else min(self.rowCount(), most_rows)
        rows = count * self.verticalHeader().defaultSectionSize()
        scroll_bar = self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + scroll_bar)

    def sizeHint(self) -> QSize:
        """Ask for little height, since the table can scroll and the text around it cannot."""
        return QSize(super().sizeHint().width(), self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            selected = sorted({index.row() for index in self.selectedIndexes()})
            QGuiApplication.clipboard().setText(self.as_table(selected).csv("\t"))
        else:
            super().keyPressEvent(event)

    def as_table(self, only: Sequence[int] = ()) -> TextTable:
        """Return the table's text with all columns. `only` selects rows; empty means all rows."""
        table = self._table.only(only or range(len(self._table.rows)))
        return replace(table, headings=[heading.rstrip(_ARROWS) for heading in table.headings])

    def menu(self) -> QMenu:
        """Return the context menu: the widget's actions, and ways to copy or save the table."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        for verb, dots, act in (("Copy", "", self._copy), ("Save", "…", self._save)):
            menu.addSeparator()
            for suffix, name in FORMATS.items():
                action = menu.addAction(f"{verb} as {name}{dots}", functools.partial(act, suffix))
                action.setEnabled(bool(self._table.rows))
        return menu

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu().popup(event.globalPos())

    def _copy(self, suffix: str) -> None:
        QGuiApplication.clipboard().setText(self.as_table().text_for(suffix))

    def _save(self, suffix: str) -> None:
        table = self.as_table()
        if path := prompts.file_to_write(self, "Save the table", last_folder() / f"table{suffix}"):
            remember_folder(path.parent)
            try:
                table.save(path)
            except (InputError, OSError) as error:
                prompts.complain(self, "The table was not saved.", error)

    def _set_headings(self) -> None:
        table = self._table
        self._widths = [0] * len(table.headings)
        self._wrapped_widths = {}
        self.setRowCount(0)
        self.setColumnCount(len(table.headings))
        for at, heading in enumerate(table.headings):
            item = _item(at < table.names)
            item.setText(heading)
            item.setToolTip(tip(table.helps.get(heading, "")))
            self.setHorizontalHeaderItem(at, item)

    def _new_item(self, down: int, across: int, is_name: bool) -> QTableWidgetItem:
        item = _item(is_name)
        self.setItem(down, across, item)
        return item


def _two_line_width(text: str, advance: Callable[[str], int]) -> int:
    """Return the width of the text when it is broken at the space nearest to its middle."""
    spaces = [at for at, letter in enumerate(f"{text} ") if letter == " "]
    at = min(spaces, key=lambda space: abs(2 * space - len(text)))
    return max(advance(text[:at]), advance(text[at + 1 :]))


def _item(is_name: bool) -> QTableWidgetItem:
    item = QTableWidgetItem()
    side = Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item
