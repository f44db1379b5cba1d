"""One pane with its title. The title is used to drag, maximise or replace the pane."""

from pyqtgraph.dockarea.Dock import Dock, DockLabel
from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent

from workbench.widgets.look import icon, look

_MARGIN = 12
_ARROW = 16


class Title(DockLabel):
    """A dock's title bar, with an arrow that opens a menu of panes to show instead."""

    maximised = Signal(str)
    others_requested = Signal(str, QPoint)

    def updateStyle(self) -> None:
        self.update()

    def _font(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(self._font())
        width = _MARGIN + metrics.horizontalAdvance(self.text()) + _ARROW + 2
        return QSize(width, metrics.height() + 12)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _arrow(self) -> QRect:
        return QRect(self.sizeHint().width() - _ARROW, self.height() // 2 - 6, _ARROW, _ARROW)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = look().theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            painter.setFont(self.font() if self.dim else self._font())
            painter.setPen(QColor(theme.muted if self.dim else theme.ink))
            place = self.rect().adjusted(_MARGIN, 4, 0, 0)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, self.text())
            if not self.dim:
                icon("menu", theme.muted).paint(painter, self._arrow())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if not self.dim and self._arrow().contains(event.position().toPoint()):
            below = self.mapToGlobal(QPoint(_MARGIN, self.height()))
            self.others_requested.emit(self.dock.name(), below)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.maximised.emit(self.dock.name())


class PaneDock(Dock):
    """A pyqtgraph dock with no frame and a `Title`."""

    def __init__(self, name: str, title: str) -> None:
        label = Title(title)
        label.setToolTip("The arrow offers other plots. Drag to move; double-click to maximise.")
        super().__init__(name, autoOrientation=False, label=label)
        self.hStyle = self.vStyle = self.nStyle = ""  # no frame, whichever way it lies
        self.dragStyle = f"Dock > QWidget {{ border: 2px solid {look().theme.accent}; }}"
        self.updateStyle()
