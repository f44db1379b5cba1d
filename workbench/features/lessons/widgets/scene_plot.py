"""A lesson's plot. The student sketches a prediction on it, and then its results are uncovered."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from workbench.features.lessons.painting.rich_text import Typography
from workbench.features.lessons.sketch import Pencil, Sketch
from workbench.features.lessons.widgets.parts import announce, sized_label
from workbench.figures.drawing.chart import Chart
from workbench.figures.figure import Figure
from workbench.figures.painting.view import PlotView
from workbench.widgets.widgets import column

UNCOVERING_MS = 1600
_PLOT_TEXT = 12.5  # at this size of the lesson's text, a plot is drawn at its usual scale
_KEY_STEPS_ACROSS, _KEY_STEPS_UP = 10, 20
_KEYS_HELP = "Right adds a point, Up and Down move it, and Left takes it back."
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


def _heights_along(sketch: Sketch, chart: Chart) -> list[int]:
    """Convert a sketch to heights on the arrow keys' grid, so that the keys can continue it."""
    if not sketch:
        return [0]
    x, y = np.array(sketch).T
    across = replace(chart.x, start=0, end=_KEY_STEPS_ACROSS)(x)
    up = replace(chart.y, start=0, end=_KEY_STEPS_UP)(y)
    last = min(max(round(across[-1]), 0), _KEY_STEPS_ACROSS)
    return [round(height) for height in np.interp(range(last + 1), across, up).tolist()]


class _Overlay(QWidget):
    """A transparent layer over a plot. It records the sketch, and hides results until the run."""

    sketched = Signal(object, bool)  # the points, and whether the stroke has ended

    def __init__(self, plot: PlotView, typography: Typography) -> None:
        super().__init__(plot)
        self.hint = ""
        self.sketch: Sketch | None = None  # None while there is nothing to sketch
        self.curtain = QPixmap()  # a picture of the plot before the run, which hides the results
        self.drawn = 0.0  # the share of the curtain that is drawn back
        self._plot, self._typography = plot, typography
        self._zoom = typography.pixels / _PLOT_TEXT
        self._pencil: Pencil | None = None
        self._heights = [0]  # the heights of the points that the arrow keys have placed
        self._keyed: Sketch = []  # the sketch that those heights made
        plot.setLayout(column(self))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._typography.theme
        with QPainter(self) as painter:
            if not self.curtain.isNull():
                left = self.drawn * self.width()
                painter.setClipRect(QRectF(left, 0, self.width(), self.height()))
                painter.drawPixmap(0, 0, self.curtain)
            elif self.hint and not self.sketch:
                font = painter.font()
                font.setPixelSize(self._typography.pixels)
                painter.setFont(font)
                words = QRectF(painter.fontMetrics().boundingRect(self.hint))
                words.moveCenter(QRectF(self.rect()).center())
                pill = words.adjusted(-16, -9, 16, 9)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(theme.border))
                painter.setBrush(QColor(theme.panel))
                painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
                painter.setPen(QColor(theme.muted))
                painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, self.hint)
            if self.hasFocus() and self.sketch is not None and self._plot.chart:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(theme.ink))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(self._key_point(len(self._heights) - 1) * self._zoom, 6, 6)

    def _key_point(self, at: int) -> QPointF:
        chart = self._plot.chart
        assert chart is not None
        across = (chart.x.end - chart.x.start) * at / _KEY_STEPS_ACROSS
        up = (chart.y.end - chart.y.start) * self._heights[at] / _KEY_STEPS_UP
        return QPointF(chart.x.start + across, chart.y.start + up)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Sketch by keys: Right adds a point, Left removes one, and Up and Down move the last."""
        chart, heights = self._plot.chart, self._heights
        if chart is None or self.sketch is None or event.key() not in _ARROWS:
            super().keyPressEvent(event)
            return
        if self.sketch != self._keyed:
            heights[:] = _heights_along(self.sketch, chart)
        across, up = _ARROWS[event.key()]
        if across > 0 and len(heights) <= _KEY_STEPS_ACROSS:
            heights.append(heights[-1])
        elif across < 0 and len(heights) > 1:
            heights.pop()
        heights[-1] = min(max(heights[-1] + up, 0), _KEY_STEPS_UP)
        pencil = Pencil(chart.x, chart.y, ())
        for point in map(self._key_point, range(len(heights))):
            pencil.move_to(point.x(), point.y())
        self.sketch = self._keyed = pencil.sketch
        self.sketched.emit(self.sketch, True)
        self.update()
        x, y = self.sketch[-1]
        axes = (chart.figure.x, round(x) if chart.figure.x.whole else x), (chart.figure.y, y)
        self.setAccessibleDescription(", ".join(f"{one.label} {one.text(at)}" for one, at in axes))
        announce(self, self.accessibleDescription())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        chart = self._plot.chart
        if chart and self.sketch is not None and event.button() == Qt.MouseButton.LeftButton:
            self._pencil = Pencil(chart.x, chart.y, self.sketch)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pencil:
            place = event.position() / self._zoom
            self._pencil.move_to(place.x(), place.y())
            self.sketch = self._pencil.sketch
            self.sketched.emit(self.sketch, False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pencil:
            self._pencil = None
            self.sketched.emit(self.sketch, True)


class PictureView(QWidget):
    """A picture, as large as fits. `name` is for screen readers."""

    def __init__(self, png: bytes, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._image = QImage.fromData(png)

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect()).adjusted(24, 24, -24, -24)
        size = self._image.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(room.topLeft(), size)
        place.moveCenter(room.center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self._image)


class ScenePlot(QWidget):
    """A plot with its title."""

    def __init__(self, title: str, typography: Typography) -> None:
        super().__init__()
        self.plot = PlotView(title, zoomable=False)
        self.plot.set_look(typography.theme, typography.pixels / _PLOT_TEXT)
        self.overlay = _Overlay(self.plot, typography)
        self.overlay.hide()
        heading = sized_label(title, 0.95 * typography.pixels, typography.theme.ink, bold=True)
        heading.setIndent(10)
        self.setLayout(column(heading, (self.plot, 1), gap=2))
        self._uncovering = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._uncovering.setEasingCurve(QEasingCurve.Type.InOutSine)
        self._uncovering.valueChanged.connect(self._draw_curtain)
        self._uncovering.finished.connect(self.overlay.hide)

    def await_run(self, hint: str, sketch: Sketch | None) -> None:
        """Show a hint until the run. If `sketch` is not None, the student can draw on the plot."""
        self.overlay.hint = hint
        self.overlay.setAccessibleName(hint)
        self.overlay.sketch = sketch
        if sketch is not None:
            self.overlay.setCursor(Qt.CursorShape.CrossCursor)
            self.overlay.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.overlay.setAccessibleDescription(_KEYS_HELP)
        self.overlay.show()

    def uncover(self, figure: Figure, curtain: Figure) -> None:
        """Change from the figure `curtain` to `figure`, in a sweep from left to right."""
        self.overlay.hide()
        self.plot.show_figure(curtain)
        self.overlay.curtain = self.plot.grab()
        self.overlay.sketch = None
        self.overlay.unsetCursor()
        self.overlay.show()
        self.plot.show_figure(figure)
        self._uncovering.setDuration(UNCOVERING_MS)
        self._uncovering.start()

    def _draw_curtain(self, share: float) -> None:
        self.overlay.drawn = share
        self.overlay.update()
