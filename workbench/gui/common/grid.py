"""A table of text to read and to copy: names on the left, numbers on the right."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem

from workbench.gui.common.look import look, swatch
from workbench.gui.common.widgets import tip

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
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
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
    ) -> None:
        """Headings come with their help. Rows may have `colours`, and the one at `lit` stands
        out. The first `names` columns hold names."""
        if headings != self._headings:
            self._set_headings(headings, names)
        self._rows = rows
        self.setRowCount(len(rows))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + self._row_padding)
        strong = QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)
        emphasis = QColor(lit_colour or look().theme.accent)
        for down, texts in enumerate(rows):
            for across, text in enumerate(texts):
                item = self.item(down, across) or self._new_item(down, across, across < names)
                item.setText(text)
                item.setData(Qt.ItemDataRole.FontRole, strong if down == lit else None)
                item.setData(Qt.ItemDataRole.ForegroundRole, emphasis if down == lit else None)
                if across == 0 and colours:
                    item.setIcon(swatch(colours[down]))
        self._measure(strong if lit >= 0 else self.font(), names, _SWATCH if colours else 0)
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self._as_text())
        else:
            super().keyPressEvent(event)

    def _as_text(self) -> str:
        """The selected rows, or all, under their headings, as a spreadsheet pastes them."""
        chosen = sorted({index.row() for index in self.selectedIndexes()})
        rows = [self._rows[down] for down in chosen] or self._rows
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(heading.rstrip(" ▾▴") for heading in self._headings)
        writer.writerows([_pasteable(one) for one in texts] for texts in rows)
        return text.getvalue()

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


def _pasteable(text: str) -> str:
    """A name that looks like a formula stays text, and a plain negative number a number."""
    if text.startswith(("=", "+", "-", "@")):
        return f"'{text}"
    if text.startswith("−") and text[1:].replace(",", "").replace(".", "").isdecimal():
        return f"-{text[1:]}"
    return text


def _item(is_name: bool) -> QTableWidgetItem:
    item = QTableWidgetItem()
    side = Qt.AlignmentFlag.AlignLeft if is_name else Qt.AlignmentFlag.AlignRight
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item
