"""Painting arrays of pixel coordinates."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from workbench.kernels.layout import Floats
from workbench.plots.scale import Scale
from workbench.plots.theme import Theme

CIRCLE, SQUARE, TRIANGLE, DIAMOND = range(4)
_CORNERS = ((16, 0.0, 1.0), (4, 0.125, 1.2), (3, 0.75, 1.35), (4, 0.0, 1.3), (3, 0.25, 1.35))
_MANY_MARKERS = 150


@functools.cache
def _outline(shape: int, size: float) -> QPolygonF:
    corners, turn, reach = _CORNERS[shape % len(_CORNERS)]
    angles = (2 * math.pi * (turn + at / corners) for at in range(corners))
    return QPolygonF([QPointF(math.cos(a), math.sin(a)) * (reach * size / 2) for a in angles])


def _pen(colour: str, width: float, dashed: bool = False) -> QPen:
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setDashPattern([5 / width, 3.5 / width])
    return pen


@dataclass(frozen=True)
class Canvas:
    painter: QPainter
    theme: Theme
    x: Scale
    y: Scale
    fine: bool  # for a file: joined lines and smooth bands, whatever they cost

    @property
    def area(self) -> QRectF:
        return QRectF(QPointF(self.x.start, self.y.end), QPointF(self.x.end, self.y.start))

    def line(self, x: Floats, y: Floats, colour: str, width: float, dashed: bool = False) -> None:
        """With gaps where y is NaN."""
        if len(x) < 2:
            return
        if self.fine or dashed or width <= 1:
            self.painter.strokePath(pg.arrayToQPath(x, y, "finite"), _pen(colour, width, dashed))
        else:
            # Qt's cost for a wide, smooth path grows with its crossings; separate lines have none.
            self.segments(x[:-1], y[:-1], x[1:], y[1:], colour, width, capped=True)

    def segments(
        self,
        x0: Any,
        y0: Any,
        x1: Any,
        y1: Any,
        colour: str,
        width: float,
        *,
        dashed: bool = False,
        capped: bool = False,
    ) -> None:
        ends = np.stack(np.broadcast_arrays(x0, y0, x1, y1), axis=-1).reshape(-1, 4)
        ends = ends[np.isfinite(ends.sum(axis=1))]
        if not len(ends):
            return
        lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
        lines.resize(len(ends))
        lines.ndarray()[:] = ends
        pen = _pen(colour, width, dashed)
        pen.setCapStyle(Qt.PenCapStyle.SquareCap if capped else Qt.PenCapStyle.FlatCap)
        self.painter.setPen(pen)
        self.painter.drawLines(*lines.drawargs())

    def fill(self, x: Floats, y: Floats, colour: str, opacity: float, smooth: bool = False) -> None:
        known = np.isfinite(x + y)
        polygon = pg.functions.create_qpolygonf(int(known.sum()))
        pg.functions.ndarray_from_qpolygonf(polygon)[:] = np.stack([x[known], y[known]], axis=1)
        paint = QColor(colour)
        paint.setAlphaF(opacity)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth or self.fine)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(paint)
        self.painter.drawPolygon(polygon)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def band(self, x: Floats, low: Floats, high: Floats, colour: str, opacity: float) -> None:
        self.fill(np.append(x, x[::-1]), np.append(low, high[::-1]), colour, opacity)

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.painter.fillRect(QRectF(left, top, right - left, bottom - top), QColor(colour))

    def markers(self, x: Floats, y: Floats, colour: str, shape: int, size: float) -> None:
        """Shapes from the sixth on are the first ones again, hollow."""
        if len(x) > _MANY_MARKERS:
            self.segments(x - size / 4, y, x + size / 4, y, colour, size / 2)
            return
        hollow = shape // len(_CORNERS) % 2
        self.painter.setPen(_pen(colour, 1.4) if hollow else _pen(self.theme.paper, 0.8))
        self.painter.setBrush(QColor(self.theme.paper if hollow else colour))
        outline = _outline(shape, size - hollow)
        for across, down in zip(x.tolist(), y.tolist(), strict=True):
            if math.isfinite(across + down):
                self.painter.drawPolygon(outline.translated(across, down))

    def text(
        self, x: float, y: float, text: str, colour: str, anchor: float = 0, upright: bool = False
    ) -> None:
        """Centred on y. `anchor` is the share of the text that comes before x."""
        metrics = QFontMetricsF(self.painter.font())
        offset = QPointF(-anchor * metrics.horizontalAdvance(text), metrics.capHeight() / 2)
        self.painter.setPen(QColor(colour))
        if upright:
            self.painter.save()
            self.painter.translate(x, y)
            self.painter.rotate(-90)
            self.painter.drawText(offset, text)
            self.painter.restore()
        else:
            self.painter.drawText(QPointF(x, y) + offset, text)

    def width_of(self, text: str) -> float:
        return QFontMetricsF(self.painter.font()).horizontalAdvance(text)
