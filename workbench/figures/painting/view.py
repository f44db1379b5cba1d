"""The widget that shows a figure, with zoom, a hover read-out and clicks."""

import time
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
)

from workbench.figures.canvas import Box, Point, Size
from workbench.figures.drawing.chart import Chart
from workbench.figures.drawing.hover import draw_reading
from workbench.figures.drawing.panels import SmallMultiples, laid_out
from workbench.figures.figure import Figure
from workbench.figures.painting.canvas import QT_RULER, QtCanvas
from workbench.figures.painting.keys import stops_in
from workbench.figures.scale import Scale, Span
from workbench.figures.spoken import in_words
from workbench.figures.theme import LIGHT, Theme

_CLICK_TOLERANCE = 4  # pixels that the pointer may move before a click becomes a drag
_MOVES: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_ZOOMS: dict[int, float] = {Qt.Key.Key_Plus: 0.5, Qt.Key.Key_Equal: 0.5, Qt.Key.Key_Minus: 2}


class _FigureItem(pg.GraphicsWidget):
    """A graphics item that draws the whole figure. One item per curve would be much slower."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | SmallMultiples | None = None
        self.theme = LIGHT
        self.pointer: Point | None = None
        self.is_focused = False
        self.seconds = 0.0  # the processor time of the last paint
        self._frame = QPixmap()
        self._frame_key: object = None

    def boundingRect(self) -> QRectF:
        """Return the whole area. pyqtgraph's own is too small when the item is magnified."""
        return QRectF(QPointF(), self.size())

    def _framed(self, chart: Chart | SmallMultiples, ratio: float) -> QPixmap:
        """Return a cached picture of the title, legend and axes, which seldom change."""
        key = chart.frame_key, self.theme, ratio
        if key != self._frame_key:
            self._frame_key = key
            self._frame = QPixmap((QSizeF(*chart.size) * ratio).toSize())
            self._frame.setDevicePixelRatio(ratio)
            self._frame.fill(QColor(self.theme.paper))
            with QPainter(self._frame) as painter:
                chart.draw_frame(QtCanvas(painter, self.theme, is_live=True))
        return self._frame

    def paint(self, painter: QPainter, *_: Any) -> None:
        began = time.thread_time()
        if self.chart:
            ratio = painter.device().devicePixelRatioF() * self.scale()
            painter.drawPixmap(0, 0, self._framed(self.chart, ratio))
            canvas = QtCanvas(painter, self.theme, is_live=True)
            self.chart.draw_marks(canvas)
            if self.is_focused:
                canvas.box(Box(0, 0, *self.chart.size).grown(-2), 5, edge=self.theme.accent)
            if self.pointer:
                draw_reading(canvas, self.chart, *self.pointer)
        self.seconds = time.thread_time() - began


def _area(chart: Chart) -> tuple[Scale, float, float]:
    return chart.x, chart.y.start, chart.y.end


def _as_drawn(layout: Chart | SmallMultiples) -> Figure:
    """Return the figure with the averaged curves that are drawn, in place of the raw ones."""
    if isinstance(layout, Chart):
        return replace(layout.figure, marks=layout.marks)
    return replace(layout.figure, panels=[_as_drawn(chart) for _, chart in layout.charts])


class PlotView(pg.GraphicsView):
    """A live plot. The wheel zooms x, dragging pans it, and a double click shows everything.

    The y axis follows what is visible. `name` is what a screen reader says. If the plot is
    given the focus, ← and → move the read-out, Enter clicks there, and + and − zoom.
    """

    zoomed = Signal(object)  # a span of x, or None
    picked = Signal(object)  # the object that a click on a mark selects
    clicked = Signal(float)  # x, for a click that picks nothing and does not drag
    dragged = Signal(float, float, bool)  # x where it began, y now, and whether it has just begun

    def __init__(self, name: str, *, zoomable: bool = True) -> None:
        super().__init__(background=LIGHT.paper)
        self.setAccessibleName(name)
        self.setMinimumSize(120, 90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.figure = Figure()
        self.draggable = False
        self._magnification = 1.0
        self._moving = False
        self._window: Span | None = None
        self._drag_x: float | None = None
        self._pressed: QPointF | None = None
        self._zoomable = zoomable
        self._stop = 0  # the position that the arrow keys have reached, from 1; 0 for none
        self._item = _FigureItem()
        self.addItem(self._item)
        self._box = pg.ViewBox(self._item, enableMenu=False)
        self._box.setMouseEnabled(x=True, y=False)
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._follow_box)

    @property
    def chart(self) -> Chart | None:
        """The figure's layout, or None for small multiples."""
        return self._item.chart if isinstance(self._item.chart, Chart) else None

    @property
    def paint_seconds(self) -> float:
        """The processor time that the last frame took."""
        return self._item.seconds

    def set_look(self, theme: Theme, magnification: float) -> None:
        self._item.theme, self._magnification = theme, magnification
        self.setBackground(theme.paper)
        self._item.setScale(magnification)
        if self._item.chart:
            self._lay_out()

    def show_figure(self, figure: Figure, moving: bool = False, window: Span | None = None) -> None:
        """Show a figure in place of the last one.

        Args:
            moving: whether more frames will follow. The y axis then keeps still while it can,
                and a crowd of lines is only sketched.
            window: the span of x to zoom to, if the figure has a new x axis.
        """
        if figure.x != self.figure.x:
            self._window = window
        self.figure, self._moving = figure, moving
        self._lay_out()

    def zoom(self, window: Span | None) -> None:
        """Show only this span of x, or everything if it is None."""
        self._window = window
        self._lay_out()

    def _lay_out(self) -> None:
        size = Size(self.width() / self._magnification, self.height() / self._magnification)
        old = self.chart
        steady = (old.y.low, old.y.high) if old and self._moving and not old.figure.empty else None
        chart = laid_out(
            self.figure, size, QT_RULER, window=self._window, steady=steady, moving=self._moving
        )
        self._item.chart = chart
        if self._moving:
            self.setAccessibleDescription("It is changing.")
        else:  # a narrow plot is drawn without the name of its y axis
            self.setAccessibleDescription(in_words(replace(_as_drawn(chart), y=self.figure.y)))
        self._item.resize(*size)
        is_zoomable = self._zoomable and not self.figure.is_square
        self._box.setVisible(is_zoomable and isinstance(chart, Chart))
        if isinstance(chart, Chart) and (old is None or _area(old) != _area(chart)):
            x, y = chart.x, chart.y
            self._box.setGeometry(QRectF(x.start, y.end, x.end - x.start, y.start - y.end))
            self._align_box(x)
        self._item.update()

    def _align_box(self, scale: Scale) -> None:
        self._box.setXRange(*map(float, scale.straightened((scale.low, scale.high))), padding=0)
        self._box.updateMatrix()

    def _follow_box(self) -> None:
        """Zoom to the range that the user has given pyqtgraph's view box."""
        if not self.chart or self.figure.empty:
            return
        scale, box = self.chart.x, self._box.viewRange()[0]
        whole = Chart(self.figure, self.chart.size, QT_RULER).x
        first, last = scale.straightened((whole.low, whole.high))
        width = min(max(box[1] - box[0], (last - first) * 1e-9), last - first)
        low = min(max(box[0], first), last - width)
        window = (10**low, 10 ** (low + width)) if scale.log else (low, low + width)
        if self.figure.x.whole and window[1] - window[0] < 4:
            window = (scale.low, scale.high)
        self.zoom(window if width < last - first else None)
        self._align_box(self.chart.x)
        self.zoomed.emit(self._window)

    def _place(self, event: QMouseEvent) -> Point:
        place = event.position() / self._magnification
        return place.x(), place.y()

    def _under(self, event: QMouseEvent) -> tuple[Chart | None, Point]:
        place, layout = self._place(event), self._item.chart
        return layout.under(*place) if layout else (None, place)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # The base class resizes itself as it is built.
        if hasattr(self, "_box") and self._item.chart:
            self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        chart, (x, y) = self._under(event)
        if chart and event.button() == Qt.MouseButton.LeftButton and chart.contains(x, y):
            if self.draggable:
                self._drag_x = chart.x.value(x)
                self.dragged.emit(self._drag_x, chart.y.value(y), True)
                return
            if (target := chart.target(x, y)) is not None:
                self.picked.emit(target)
                return
            self._pressed = event.position()
        super().mousePressEvent(event)
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chart, (x, y) = self._under(event)
        if chart and self._drag_x is not None:
            height = min(max(y, chart.y.end), chart.y.start)
            self.dragged.emit(self._drag_x, chart.y.value(height), False)
            return
        super().mouseMoveEvent(event)
        if (
            self._pressed
            and (event.position() - self._pressed).manhattanLength() > _CLICK_TOLERANCE
        ):
            self._pressed = None
        self._item.pointer = self._place(event)
        self._item.update()
        shape = Qt.CursorShape.ArrowCursor
        if chart and chart.contains(x, y) and self.draggable:
            shape = Qt.CursorShape.SizeVerCursor
        elif chart and chart.target(x, y) is not None:
            shape = Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_x = None
        super().mouseReleaseEvent(event)
        chart, (x, y) = self._under(event)
        if self._pressed and chart and chart.contains(x, y):
            self.clicked.emit(chart.x.value(x))
        self._pressed = None
        event.accept()

    @property
    def is_dragging(self) -> bool:
        return self._drag_x is not None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom(None)
        self.zoomed.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        layout, pointer, key = self._item.chart, self._item.pointer, event.key()
        if layout and key in _MOVES and (stops := stops_in(layout)):
            self._stop = (self._stop + _MOVES[key] - 1) % len(stops) + 1 if self._stop else 1
            self._item.pointer = stops[self._stop - 1]
            self._item.update()
            chart, (x, y) = layout.under(*self._item.pointer)
            reading = chart.figure.reading(chart.x.value(x), chart.y.value(y))
            words = ". ".join(text for _, text in reading)
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, words))
        elif layout and pointer and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            chart, (x, y) = layout.under(*pointer)
            if (target := chart.target(x, y)) is not None:
                self.picked.emit(target)
            elif chart.contains(x, y):
                self.clicked.emit(chart.x.value(x))
        elif key in _ZOOMS and self._box.isVisible():
            centre = self._box.mapFromItemToView(self._item, QPointF(*pointer)) if pointer else None
            self._box.scaleBy(x=_ZOOMS[key], center=centre)
            self._follow_box()
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._item.is_focused = True
        self._item.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._item.is_focused, self._stop = False, 0
        self.leaveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._item.pointer = None
        self._item.update()
