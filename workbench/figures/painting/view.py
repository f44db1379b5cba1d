"""The widget that shows a figure, with zoom, a hover read-out and clicks."""

import time
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap, QResizeEvent

from workbench.figures.canvas import Point, Size
from workbench.figures.drawing.chart import Chart
from workbench.figures.drawing.hover import draw_reading
from workbench.figures.drawing.panels import SmallMultiples, laid_out
from workbench.figures.figure import Figure
from workbench.figures.painting.canvas import QT_RULER, QtCanvas
from workbench.figures.scale import Scale, Span
from workbench.figures.theme import LIGHT, Theme

_SLIP = 4  # pixels that the pointer may move in a click


class _Picture(pg.GraphicsWidget):
    """All marks in one item: an item per curve and band costs several times as much a frame."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | SmallMultiples | None = None
        self.theme = LIGHT
        self.pointer: Point | None = None
        self.seconds = 0.0  # that the last paint took
        self._frame = QPixmap()
        self._frame_key: object = None

    def boundingRect(self) -> QRectF:
        """pyqtgraph's own is too small for a magnified item, whose edges are then not repainted."""
        return QRectF(QPointF(), self.size())

    def _framed(self, chart: Chart | SmallMultiples, ratio: float) -> QPixmap:
        """The frame changes far less often than the marks, and costs as much."""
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
            if self.pointer:
                draw_reading(canvas, self.chart, *self.pointer)
        self.seconds = time.thread_time() - began


def _area(chart: Chart) -> tuple[Scale, float, float]:
    return chart.x, chart.y.start, chart.y.end


class PlotView(pg.GraphicsView):
    """The wheel zooms x and dragging pans it; y follows. A double click shows everything again."""

    zoomed = Signal(object)  # a span of x, or None
    picked = Signal(object)  # a mark's target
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
        self._grip: float | None = None
        self._pressed: QPointF | None = None
        self._zoomable = zoomable
        self._picture = _Picture()
        self.addItem(self._picture)
        self._box = pg.ViewBox(self._picture, enableMenu=False)
        self._box.setMouseEnabled(x=True, y=False)
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._follow_box)

    @property
    def chart(self) -> Chart | None:
        """None for small multiples, which have one each."""
        return self._picture.chart if isinstance(self._picture.chart, Chart) else None

    @property
    def paint_seconds(self) -> float:
        return self._picture.seconds

    def set_look(self, theme: Theme, magnification: float) -> None:
        self._picture.theme, self._magnification = theme, magnification
        self.setBackground(theme.paper)
        self._picture.setScale(magnification)
        if self._picture.chart:
            self._lay_out()

    def show_figure(self, figure: Figure, moving: bool = False, window: Span | None = None) -> None:
        """While it is `moving`, the y axis keeps still for as long as it can. A new x axis
        starts out zoomed to `window`."""
        if figure.x != self.figure.x:
            self._window = window
        self.figure, self._moving = figure, moving
        self.setAccessibleDescription(figure.empty or figure.caption)
        self._lay_out()

    def zoom(self, window: Span | None) -> None:
        self._window = window
        self._lay_out()

    def _lay_out(self) -> None:
        size = Size(self.width() / self._magnification, self.height() / self._magnification)
        old = self.chart
        steady = (old.y.low, old.y.high) if old and self._moving and not old.figure.empty else None
        chart = laid_out(self.figure, size, QT_RULER, window=self._window, steady=steady)
        self._picture.chart = chart
        self._picture.resize(*size)
        is_zoomable = self._zoomable and not self.figure.is_square
        self._box.setVisible(is_zoomable and isinstance(chart, Chart))
        if isinstance(chart, Chart) and (old is None or _area(old) != _area(chart)):
            x, y = chart.x, chart.y
            self._box.setGeometry(QRectF(x.start, y.end, x.end - x.start, y.start - y.end))
            self._align_box(x)
        self._picture.update()

    def _align_box(self, scale: Scale) -> None:
        self._box.setXRange(*map(float, scale.straightened((scale.low, scale.high))), padding=0)
        self._box.updateMatrix()

    def _follow_box(self) -> None:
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
        place, layout = self._place(event), self._picture.chart
        return layout.under(*place) if layout else (None, place)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # The base class resizes itself as it is built.
        if hasattr(self, "_box") and self._picture.chart:
            self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        chart, (x, y) = self._under(event)
        if chart and event.button() == Qt.MouseButton.LeftButton and chart.contains(x, y):
            if self.draggable:
                self._grip = chart.x.value(x)
                self.dragged.emit(self._grip, chart.y.value(y), True)
                return
            if (target := chart.target(x, y)) is not None:
                self.picked.emit(target)
                return
            self._pressed = event.position()
        super().mousePressEvent(event)
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chart, (x, y) = self._under(event)
        if chart and self._grip is not None:
            height = min(max(y, chart.y.end), chart.y.start)
            self.dragged.emit(self._grip, chart.y.value(height), False)
            return
        super().mouseMoveEvent(event)
        if self._pressed and (event.position() - self._pressed).manhattanLength() > _SLIP:
            self._pressed = None
        self._picture.pointer = self._place(event)
        self._picture.update()
        shape = Qt.CursorShape.ArrowCursor
        if chart and chart.contains(x, y) and self.draggable:
            shape = Qt.CursorShape.SizeVerCursor
        elif chart and chart.target(x, y) is not None:
            shape = Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        super().mouseReleaseEvent(event)
        chart, (x, y) = self._under(event)
        if self._pressed and chart and chart.contains(x, y):
            self.clicked.emit(chart.x.value(x))
        self._pressed = None
        event.accept()

    @property
    def is_dragging(self) -> bool:
        return self._grip is not None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom(None)
        self.zoomed.emit(None)

    def leaveEvent(self, event: QEvent) -> None:
        self._picture.pointer = None
        self._picture.update()
