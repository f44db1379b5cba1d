"""The few shapes that the stage is made of. Pens, colours and text widths are kept, for speed."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintEngine, QPainter, QPen, QPolygonF

from workbench.figures.painting.canvas import font, polygon_of
from workbench.figures.theme import Theme
from workbench.kernels.layout import Floats

_SHADES = 32  # of opacity; few enough that every pen is soon in the cache
TEXT = 12


@functools.lru_cache(maxsize=2048)
def _colour(colour: str, shade: int) -> QColor:
    made = QColor(colour)
    made.setAlphaF(min(shade / _SHADES, 1.0))
    return made


@functools.lru_cache(maxsize=2048)
def _pen(colour: str, shade: int, width: float, dashed: bool = False) -> QPen:
    pen = QPen(_colour(colour, shade), width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setDashPattern([3 / width, 3 / width])
    return pen


@functools.cache
def _font(pixels: int, bold: bool) -> QFont:
    """Digits are all as wide, so that a running number does not shake."""
    made = QFont(font(pixels, bold))
    made.setFeature(QFont.Tag("tnum"), 1)
    return made


@functools.lru_cache(maxsize=4096)
def text_width(text: str, pixels: int = TEXT, bold: bool = False) -> float:
    return QFontMetricsF(_font(pixels, bold)).horizontalAdvance(text)


def shortened(text: str, width: float, pixels: int = TEXT, bold: bool = False) -> str:
    if text_width(text, pixels, bold) <= width:
        return text
    metrics = QFontMetricsF(_font(pixels, bold))
    return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width)


@dataclass(frozen=True)
class Brush:
    painter: QPainter
    theme: Theme

    def _use(self, fill: str, edge: str, width: float, opacity: float) -> None:
        shade = round(opacity * _SHADES)
        self.painter.setBrush(_colour(fill, shade) if fill else Qt.BrushStyle.NoBrush)
        self.painter.setPen(_pen(edge, shade, width) if edge else Qt.PenStyle.NoPen)

    def line(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        colour: str,
        width: float = 1.0,
        opacity: float = 1.0,
        dashed: bool = False,
    ) -> None:
        self.painter.setPen(_pen(colour, round(opacity * _SHADES), round(width, 1), dashed))
        self.painter.drawLine(QLineF(*start, *end))

    def discs(
        self,
        centres: Iterable[tuple[float, float]],
        radius: float,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._use(fill, edge, width, opacity)
        for x, y in centres:
            self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def oval(self, box: QRectF, fill: str, edge: str) -> None:
        self._use(fill, edge, 1.2, 1.0)
        self.painter.drawEllipse(box)

    def box(
        self,
        box: QRectF,
        radius: float,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._use(fill, edge, width, opacity)
        self.painter.drawRoundedRect(box, radius, radius)

    def bars(self, boxes: list[QRectF], fill: str, opacity: float = 1.0) -> None:
        self._use(fill, "", 0.0, opacity)
        self.painter.drawRects(boxes)

    def shape(
        self,
        corners: QPolygonF,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._use(fill, edge, width, opacity)
        self.painter.drawPolygon(corners)

    def bulge(
        self, spine: float, x: Floats, y: Floats, fill: str, edge: str, opacity: float = 1.0
    ) -> None:
        """A curve, filled as far as an upright line. `opacity` is that of the fill."""
        closed = np.concatenate(([spine], x, [spine])), np.concatenate((y[:1], y, y[-1:]))
        self.shape(polygon_of(*closed), fill, opacity=opacity)
        self.painter.setPen(self._curve_pen(edge))
        self.painter.drawPolyline(polygon_of(x, y))

    def _curve_pen(self, colour: str) -> QPen:
        """Qt strokes a curve many times faster if it is one pixel wide, which suits a screen."""
        is_raster = self.painter.paintEngine().type() == QPaintEngine.Type.Raster
        is_thin = is_raster and self.painter.deviceTransform().m11() < 2.1
        return _pen(colour, _SHADES, 0.0 if is_thin else 1.0)

    def diamond(self, x: float, y: float, radius: float, colour: str) -> None:
        corners = ((-radius, 0), (0, -radius), (radius, 0), (0, radius))
        self.shape(QPolygonF([QPointF(x + dx, y + dy) for dx, dy in corners]), colour)

    def pointer(self, x: float, y: float, size: float, colour: str, opacity: float = 1.0) -> None:
        """A triangle whose tip, on its right, is at the point."""
        corners = ((0, 0), (-1.6 * size, -size), (-1.6 * size, size))
        points = QPolygonF([QPointF(x + dx, y + dy) for dx, dy in corners])
        self.shape(points, colour, opacity=opacity)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        *,
        anchor: float = 0.0,
        pixels: int = TEXT,
        bold: bool = False,
        opacity: float = 1.0,
    ) -> float:
        """Centred on y, with the share `anchor` of it before x. Returns where it ends."""
        width = text_width(text, pixels, bold)
        self.painter.setFont(_font(pixels, bold))
        self.painter.setPen(_pen(colour, round(opacity * _SHADES), 1.0))
        self.painter.drawText(QPointF(x - anchor * width, y + 0.36 * pixels), text)
        return x + (1 - anchor) * width
