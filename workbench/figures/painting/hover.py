"""The box of values that follows the pointer."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from workbench.figures.painting.canvas import width_of
from workbench.figures.painting.chart import Chart
from workbench.figures.painting.drawing import draw_key
from workbench.figures.painting.grid import Grid
from workbench.figures.painting.header import ROW
from workbench.figures.words import told_apart

_KEY = 21


def paint_reading(painter: QPainter, layout: Chart | Grid, point: QPointF) -> None:
    chart, place = layout.under(point)
    if not chart.contains(place):
        return
    reading = chart.figure.reading(chart.x.value(place.x()), chart.y.value(place.y()))
    if not reading:
        return
    canvas, theme, size = chart.canvas(painter), chart.theme, layout.size
    if chart.figure.x.whole and chart.figure.x.grid:
        top, bottom = (end + point.y() - place.y() for end in (chart.y.end, chart.y.start))
        canvas.segments(point.x(), top, point.x(), bottom, theme.muted, 1)
    texts = told_apart([text for _, text in reading], size.width() - _KEY - 20, width_of)
    lines = [
        (mark, text, _KEY if mark else 0) for (mark, _), text in zip(reading, texts, strict=True)
    ]
    width = max(indent + width_of(text) for _, text, indent in lines) + 14
    height = ROW * len(lines) + 8
    fits_right = point.x() + 14 + width < size.width()
    left = point.x() + 12 if fits_right else max(point.x() - 12 - width, 2)
    top = max(2, min(point.y() + 14, size.height() - height - 2))
    painter.setPen(QColor(theme.border))
    painter.setBrush(QColor(theme.panel))
    painter.drawRoundedRect(QRectF(left, top, width, height), 4, 4)
    for at, (mark, text, indent) in enumerate(lines):
        y = top + 4 + ROW * (at + 0.5)
        if mark:
            draw_key(mark, canvas, left + 15, y)
        canvas.text(left + 7 + indent, y, text, theme.ink)
