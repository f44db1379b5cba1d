"""The canvas for Qt, which draws in a widget, an image or a vector file.

A call into Qt costs more than most of what it draws, so pens, fonts and text widths are cached.
"""

import contextlib
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from workbench.figures.canvas import PLAIN, Box, Canvas, Font, Pen, Point, Ruler, Size
from workbench.figures.painting.typeset import TypesetFormula, typeset
from workbench.figures.text import WithMaths
from workbench.figures.theme import TYPEFACE, Theme
from workbench.kernels.layout import Floats

_SMOOTH = QPainter.RenderHint.Antialiasing
_NO_PEN = QPen(Qt.PenStyle.NoPen)
_NO_BRUSH = QBrush()
_CAPS = {
    "butt": Qt.PenCapStyle.FlatCap,
    "square": Qt.PenCapStyle.SquareCap,
    "round": Qt.PenCapStyle.RoundCap,
}
_SHADING_ENLARGEMENT = 5


def _qt_colour(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(min(max(opacity, 0.0), 1.0))
    return made


@functools.lru_cache(maxsize=2048)
def _qt_pen(pen: Pen) -> QPen:
    colour = _qt_colour(pen.colour, pen.opacity)
    made = QPen(colour, pen.width, c=_CAPS[pen.cap], j=Qt.PenJoinStyle.RoundJoin)
    if pen.dashes:
        made.setDashPattern([length / pen.width for length in pen.dashes])
    return made


@functools.lru_cache(maxsize=2048)
def _solid_pen(colour: str, width: float, opacity: float) -> QPen:
    return _qt_pen(Pen(colour, width, opacity)) if colour else _NO_PEN


@functools.lru_cache(maxsize=2048)
def _qt_brush(colour: str, opacity: float = 1.0) -> QBrush:
    return QBrush(_qt_colour(colour, opacity)) if colour else _NO_BRUSH


@functools.cache
def _qt_font(font: Font) -> QFont:
    made = QFont()
    made.setFamilies([TYPEFACE, made.family()])  # Qt uses the first that is installed
    made.setPixelSize(font.pixels)
    made.setBold(font.bold)
    # Without horizontal hinting, text keeps its proportions at every scale.
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    if font.tabular:
        made.setFeature(QFont.Tag("tnum"), 1)
    return made


def _formula(tex: str, font: Font) -> TypesetFormula:
    # the maths font looks smaller than the text font
    return typeset(tex, 1.12 * font.pixels, inline=True)


@functools.lru_cache(maxsize=8192, typed=True)
def _width(text: str, font: Font) -> float:
    if not isinstance(text, WithMaths):
        return QFontMetricsF(_qt_font(font)).horizontalAdvance(text)
    return sum(
        _formula(piece, font).width if is_maths else _width(piece, font)
        for piece, is_maths in text.pieces()
    )


def _are_finite(x: Floats, y: Floats) -> bool:
    return math.isfinite(np.add.reduce(x + y))


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(x))
    points = pg.functions.ndarray_from_qpolygonf(polygon)
    points[:, 0], points[:, 1] = x, y
    return polygon


@functools.lru_cache(maxsize=256)
def _stamp(corners: tuple[Point, ...]) -> QPolygonF:
    return QPolygonF([QPointF(*corner) for corner in corners])


class QtRuler(Ruler):
    """Measures text in the font that Qt has found. It needs a running `QApplication`."""

    def width(self, text: str, font: Font = PLAIN) -> float:
        return _width(text, font)

    def overhang(self, text: str, font: Font = PLAIN) -> tuple[int, int]:
        pieces = text.pieces() if isinstance(text, WithMaths) else []
        formulas = [_formula(piece, font) for piece, is_maths in pieces if is_maths]
        above = max((formula.ascent - 0.85 * font.pixels for formula in formulas), default=0)
        below = max((formula.descent - 0.25 * font.pixels for formula in formulas), default=0)
        return max(math.ceil(above), 0), max(math.ceil(below), 0)


QT_RULER = QtRuler()


class QtCanvas(Canvas):
    """Draws with a `QPainter`. `Canvas` explains the arguments and the methods."""

    ruler = QT_RULER

    def __init__(self, painter: QPainter, theme: Theme, *, is_live: bool = False) -> None:
        self.theme = theme
        self.is_live = is_live
        self._painter = painter
        # The painter's font and pen, where known. Setting them again would take time.
        self._font: Font | None = None
        self._pen: QPen | None = None
        painter.setRenderHint(_SMOOTH)

    @functools.cached_property
    def hairline(self) -> float:
        # Qt draws a curve of width 0, which means one pixel of the device, many times faster.
        is_raster = self._painter.paintEngine().type() == QPaintEngine.Type.Raster
        return 0.0 if is_raster and self._painter.deviceTransform().m11() < 2.1 else 1.0

    @contextlib.contextmanager
    def _saved(self) -> Iterator[QPainter]:
        self._painter.save()
        try:
            yield self._painter
        finally:
            self._painter.restore()
            self._font = self._pen = None

    @contextlib.contextmanager
    def moved(self, x: float, y: float, scale: float = 1.0) -> Iterator[None]:
        with self._saved() as painter:
            painter.translate(x, y)
            painter.scale(scale, scale)
            yield

    @contextlib.contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        with self._saved() as painter:
            painter.setClipRect(QRectF(*box), Qt.ClipOperation.IntersectClip)
            yield

    def _set_pen(self, pen: QPen) -> None:
        if pen is not self._pen:
            self._pen = pen
            self._painter.setPen(pen)

    def _use(self, fill: str, edge: str = "", width: float = 1.0, opacity: float = 1.0) -> None:
        self._painter.setBrush(_qt_brush(fill, opacity))
        self._set_pen(_solid_pen(edge, width, opacity))

    def line(self, start: Point, end: Point, pen: Pen) -> None:
        self._set_pen(_qt_pen(pen))
        self._painter.drawLine(QLineF(*start, *end))

    def lines(self, x0: Any, y0: Any, x1: Any, y1: Any, pen: Pen) -> None:
        lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
        lines.resize(np.broadcast(x0, y0, x1, y1).size)
        ends = lines.ndarray()
        ends[:, 0], ends[:, 1], ends[:, 2], ends[:, 3] = x0, y0, x1, y1
        if not math.isfinite(ends.sum()):
            finite = ends[np.isfinite(ends.sum(axis=1))]
            lines.resize(len(finite))
            lines.ndarray()[:] = finite
        if len(lines):
            self._set_pen(_qt_pen(pen))
            self._painter.drawLines(*lines.drawargs())

    def curve(self, x: Floats, y: Floats, pen: Pen) -> None:
        if len(x) < 2:
            return
        if self.is_live and pen.width > 1 and not pen.dashes:
            # Separate segments are quicker: Qt is slow to smooth a wide path that crosses itself.
            self.lines(x[:-1], y[:-1], x[1:], y[1:], pen._replace(cap="square"))
        elif _are_finite(x, y):
            self._set_pen(_qt_pen(pen))
            self._painter.drawPolyline(_polygon(x, y))
        else:
            self._painter.strokePath(pg.arrayToQPath(x, y, "finite"), _qt_pen(pen))

    def hairlines(self, x: Floats, rows: Floats, colours: Sequence[str]) -> None:
        if len(x) < 2 or not _are_finite(x, rows.sum(axis=0)):
            super().hairlines(x, rows, colours)
            return
        polygon = _polygon(x, x)  # making one takes as long as drawing it
        heights = pg.functions.ndarray_from_qpolygonf(polygon)[:, 1]
        pens = {colour: _qt_pen(Pen(colour, self.hairline)) for colour in set(colours)}
        for y, colour in zip(rows, colours, strict=True):
            heights[:] = y
            self._set_pen(pens[colour])
            self._painter.drawPolyline(polygon)

    def polygon(
        self,
        x: Floats,
        y: Floats,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
        smooth: bool = True,
    ) -> None:
        if not _are_finite(x, y):
            known = np.isfinite(x + y)
            x, y = x[known], y[known]
        self._use(fill, edge, width, opacity)
        self._painter.setRenderHint(_SMOOTH, smooth)
        self._painter.drawPolygon(_polygon(x, y))
        self._painter.setRenderHint(_SMOOTH)

    def stamps(
        self,
        corners: tuple[Point, ...],
        centres: Iterable[Point],
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._use(fill, edge, width, opacity)
        stamp = _stamp(corners)
        for x, y in centres:
            self._painter.drawConvexPolygon(stamp.translated(x, y))

    def region(self, rings: Iterable[tuple[Floats, Floats]], fill: str) -> None:
        path = QPainterPath()
        for x, y in rings:
            path.addPolygon(_polygon(x, y))
        self._painter.fillPath(path, _qt_brush(fill))

    def box(
        self,
        box: Box,
        radius: float = 0.0,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._use(fill, edge, width, opacity)
        self._painter.drawRoundedRect(QRectF(*box), radius, radius)

    def boxes(self, boxes: Sequence[Box], fill: str, opacity: float = 1.0) -> None:
        self._use(fill, opacity=opacity)
        self._painter.drawRects([QRectF(*box) for box in boxes])

    def tiles(
        self, left: Floats, top: Floats, size: Size, fills: Sequence[str], smooth: bool
    ) -> None:
        self._painter.setRenderHint(_SMOOTH, smooth)
        for x, y, fill in zip(left.tolist(), top.tolist(), fills, strict=True):
            self._painter.fillRect(QRectF(x, y, *size), _qt_brush(fill))
        self._painter.setRenderHint(_SMOOTH)

    def oval(self, box: Box, fill: str = "", edge: str = "", width: float = 1.0) -> None:
        self._use(fill, edge, width)
        self._painter.drawEllipse(QRectF(*box))

    def discs(
        self,
        centres: Iterable[Point],
        radius: float,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._use(fill, edge, width, opacity)
        for x, y in centres:
            self._painter.drawEllipse(QPointF(x, y), radius, radius)

    def dots(self, x: Floats, y: Floats, radius: float, fill: str) -> None:
        self._set_pen(_qt_pen(Pen(fill, 2 * radius, cap="round")))
        self._painter.drawPoints(_polygon(x, y))

    def shading(self, box: Box, colour: str, opacity: Floats) -> None:
        rows, columns = opacity.shape
        alpha = np.round(255 * opacity).astype(np.uint32)
        pixels = np.ascontiguousarray(alpha << 24 | int(colour[1:], 16))
        picture = QImage(pixels.data, columns, rows, QImage.Format.Format_ARGB32)
        picture = picture.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        if not self.is_live:  # some viewers of PDF files would show its pixels
            smoothly = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(_SHADING_ENLARGEMENT * columns, smoothly)
        with self._saved() as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(_SMOOTH, False)
            painter.drawImage(QRectF(*box), picture)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        font: Font = PLAIN,
        *,
        anchor: float = 0.0,
        opacity: float = 1.0,
        upright: bool = False,
    ) -> None:
        if upright:
            with self.moved(x, y):
                self._painter.rotate(-90)
                self.text(0, 0, text, colour, font, anchor=anchor, opacity=opacity)
            return
        if anchor:
            x -= anchor * _width(text, font)
        if isinstance(text, WithMaths):
            self._text_with_maths(x, y, text, colour, font)
            return
        if font != self._font:
            self._font = font
            self._painter.setFont(_qt_font(font))
        self._set_pen(_solid_pen(colour, 1.0, opacity))
        self._painter.drawText(QPointF(x, y + font.baseline), text)

    def _text_with_maths(
        self, x: float, y: float, text: WithMaths, colour: str, font: Font
    ) -> None:
        for piece, is_maths in text.pieces():
            if is_maths:
                formula = _formula(piece, font)
                formula.paint(self._painter, x, y + font.baseline, colour)
                x += formula.width
            else:
                self.text(x, y, piece, colour, font)
                x += _width(piece, font)
