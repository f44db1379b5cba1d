"""A table of text to read and to copy: names on the left, numbers on the right."""

import functools
from collections.abc import Collection, Sequence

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

from workbench.analysis.text_table import FORMATS, TextTable
from workbench.declare import InputError
from workbench.gui.common.look import look, swatch
from workbench.gui.common.preferences import last_folder, remember_folder
from workbench.gui.common.widgets import tip
from workbench.gui.dialogs import prompts

_PADDING, _SWATCH, _MOST_SPARE = 10, 16, 70


class Grid(QTableWidget):
    """Nothing is elided: columns that do not fit are left out whole, or the table scrolls."""

    fitted = Signal()  # `columns_left_out` has changed

    def __init__(self, name: str, *, essential: int | None = None, airy: bool = False) -> None:
        """Columns after the `essential` first ones may be left out. `airy` rows are taller."""
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setIconSize(QSize(10, 10))
        self.setMinimumHeight(60)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.columns_left_out = 0
        self.note = ""  # goes with a copy
        self._names = 1
        self._bold: Collection[tuple[int, int]] = ()
        self._essential = essential
        self._row_padding = 11 if airy else 3
        self._headings: dict[str, str] = {}
        self._rows: Sequence[Sequence[str]] = ()
        self._widths: list[int] = []

    def fill(
        self,
        headings: dict[str, str],
        rows: Sequence[Sequence[str]],
        *,
        colours: Sequence[str] = (),
        lit: int = -1,
        lit_colour: str = "",
        names: int = 1,
        bold: Collection[tuple[int, int]] = (),
    ) -> None:
        """Headings come with their help. Rows may have `colours`, and the one at `lit` stands
        out. The first `names` columns hold names. `bold` has rows and columns."""
        if headings != self._headings:
            self._set_headings(headings, names)
        self._rows = rows
        self._names = names
        self._bold = bold
        self.setRowCount(len(rows))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + self._row_padding)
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
        for across, texts in enumerate(zip(self._headings, *self._rows, strict=True)):
            longest = texts if across < names else sorted(texts, key=len)[-3:]
            needed = max(map(advance, longest)) + _PADDING
            if across == 0:
                needed += indent
            # Columns shrink only when much too wide, so that they keep still as numbers change.
            if not self._widths[across] - 8 <= needed <= self._widths[across]:
                self._widths[across] = needed

    def _fit(self) -> None:
        room, count = self.viewport().width(), len(self._widths)
        while self._essential and count > self._essential and sum(self._widths[:count]) > room:
            count -= 1
        spare = max(0, room - sum(self._widths[:count])) // max(count, 1)
        for across, width in enumerate(self._widths):
            self.setColumnHidden(across, across >= count)
            self.setColumnWidth(across, width + min(spare, _MOST_SPARE))
        if self.columns_left_out != len(self._widths) - count:
            self.columns_left_out = len(self._widths) - count
            self.fitted.emit()

    def sizeHint(self) -> QSize:
        """It scrolls, so the words around it get their room first."""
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
        """All rows, or `only` some, with the columns that are left out too."""
        chosen = only or range(len(self._rows))
        return TextTable(
            [heading.rstrip(" ▾▴") for heading in self._headings],
            [self._rows[down] for down in chosen],
            self._names,
            frozenset((chosen.index(down), at) for down, at in self._bold if down in chosen),
            self.note,
        )

    def menu(self) -> QMenu:
        """Ways to take the table along, under the actions that its owner has added."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        for verb, dots, act in (("Copy", "", self._copy), ("Save", "…", self._save)):
            menu.addSeparator()
            for suffix, name in FORMATS.items():
                action = menu.addAction(f"{verb} as {name}{dots}", functools.partial(act, suffix))
                action.setEnabled(bool(self._rows))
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

    def _set_headings(self, headings: dict[str, str], names: int) -> None:
        self._headings = headings
        self._widths = [0] * len(headings)
        self.setRowCount(0)
        self.setColumnCount(len(headings))
        for at, (heading, help) in enumerate(headings.items()):
            item = _item(at < names)
            item.setText(heading)
            item.setToolTip(tip(help))
            self.setHorizontalHeaderItem(at, item)

    def _new_item(self, down: int, across: int, is_name: bool) -> QTableWidgetItem:
        item = _item(is_name)
        self.setItem(down, across, item)
        return item


def _item(is_name: bool) -> QTableWidgetItem:
    item = QTableWidgetItem()
    side = Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item
