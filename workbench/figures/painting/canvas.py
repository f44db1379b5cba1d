"""Painting arrays of pixel coordinates.

A call into Qt costs more than most of what it draws, so pens, fonts and widths are kept.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF

from workbench.figures.painting.typeset import Formula, typeset
from workbench.figures.scale import Scale
from workbench.figures.theme import TYPEFACE, Theme
from workbench.figures.words import WithMaths, cut
from workbench.kernels.layout import Floats

# Of each marker: its corners, the share of a turn at which the first lies, and their distance.
_CORNERS = ((12, 0.0, 1.0), (4, 0.125, 1.2), (3, 0.75, 1.35), (4, 0.0, 1.3), (3, 0.25, 1.35))
_MANY_MARKERS = 150
TEXT = 11  # the size of a figure's text, in the units that it is laid out in
_SMOOTH, _NO_PEN = QPainter.RenderHint.Antialiasing, Qt.PenStyle.NoPen


@functools.cache
def font(pixels: int = TEXT, bold: bool = False) -> QFont:
    """Not hinted across, so that text keeps its proportions at every scale."""
    sized = QFont()
    sized.setFamilies([TYPEFACE, sized.family()])  # the first that is installed
    sized.setPixelSize(pixels)
    sized.setBold(bold)
    sized.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return sized


@functools.lru_cache(maxsize=4096, typed=True)
def width_of(text: str, pixels: int = TEXT, bold: bool = False) -> float:
    if not isinstance(text, WithMaths):
        return QFontMetricsF(font(pixels, bold)).horizontalAdvance(text)
    return sum(
        _formula(piece, pixels).width if is_maths else width_of(piece, pixels, bold)
        for piece, is_maths in text.pieces()
    )


def _formula(tex: str, pixels: int) -> Formula:
    return typeset(tex, 1.12 * pixels, inline=True)  # its letters are smaller than the text's


def overhang(text: str, pixels: int = TEXT) -> tuple[int, int]:
    """How far its mathematics reaches above and below a plain line of text."""
    pieces = text.pieces() if isinstance(text, WithMaths) else []
    formulas = [_formula(piece, pixels) for piece, is_maths in pieces if is_maths]
    above = max((formula.ascent - 0.85 * pixels for formula in formulas), default=0)
    below = max((formula.descent - 0.25 * pixels for formula in formulas), default=0)
    return max(math.ceil(above), 0), max(math.ceil(below), 0)


def fitted(text: str, width: float) -> str:
    return cut(text, width, width_of)


@functools.cache
def _outline(shape: int, size: float) -> QPolygonF:
    corners, turn, reach = _CORNERS[shape % len(_CORNERS)]
    angles = (2 * math.pi * (turn + at / corners) for at in range(corners))
    return QPolygonF([QPointF(math.cos(a), math.sin(a)) * (reach * size / 2) for a in angles])


@functools.lru_cache(maxsize=512)
def _pen(colour: str, width: float, dashed: bool = False, capped: bool = False) -> QPen:
    cap = Qt.PenCapStyle.SquareCap if capped else Qt.PenCapStyle.FlatCap
    pen = QPen(QColor(colour), width, c=cap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setDashPattern([5 / width, 3.5 / width])
    return pen


@functools.lru_cache(maxsize=512)
def _brush(colour: str, opacity: float = 1.0) -> QBrush:
    paint = QColor(colour)
    paint.setAlphaF(opacity)
    return QBrush(paint)


def polygon_of(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(x))
    points = pg.functions.ndarray_from_qpolygonf(polygon)
    points[:, 0], points[:, 1] = x, y
    return polygon


@dataclass(frozen=True)
class Canvas:
    painter: QPainter
    theme: Theme
    x: Scale
    y: Scale
    fine: bool  # for a file: joined lines and smooth bands, whatever they cost
    _written: list[QRectF] = field(default_factory=list)

    @property
    def area(self) -> QRectF:
        return QRectF(QPointF(self.x.start, self.y.end), QPointF(self.x.end, self.y.start))

    def line(self, x: Floats, y: Floats, colour: str, width: float, dashed: bool = False) -> None:
        """With gaps where y is NaN."""
        if len(x) < 2:
            return
        if len(x) == 2 or not (self.fine or dashed or width <= 1):
            # Qt's cost for a wide, smooth path grows with its crossings; separate lines have none.
            self.segments(
                x[:-1], y[:-1], x[1:], y[1:], colour, width, dashed=dashed, capped=not dashed
            )
        elif math.isfinite(y.sum() + x.sum()):
            self.painter.setPen(_pen(colour, width, dashed))
            self.painter.drawPolyline(polygon_of(x, y))
        else:
            self.painter.strokePath(pg.arrayToQPath(x, y, "finite"), _pen(colour, width, dashed))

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
        lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
        lines.resize(np.broadcast(x0, y0, x1, y1).size)
        ends = lines.ndarray()
        ends[:, 0], ends[:, 1], ends[:, 2], ends[:, 3] = x0, y0, x1, y1
        if not math.isfinite(ends.sum()):
            whole = ends[np.isfinite(ends.sum(axis=1))]
            lines.resize(len(whole))
            lines.ndarray()[:] = whole
        if len(lines):
            self.painter.setPen(_pen(colour, width, dashed, capped))
            self.painter.drawLines(*lines.drawargs())

    def stroke(self, start: QPointF, end: QPointF, colour: str, width: float) -> None:
        """One segment, without the cost of an array."""
        self.painter.setPen(_pen(colour, width))
        self.painter.drawLine(start, end)

    def fill(self, x: Floats, y: Floats, colour: str, opacity: float, smooth: bool = False) -> None:
        known = np.isfinite(x + y)
        self.painter.setRenderHint(_SMOOTH, smooth or self.fine)
        self.painter.setPen(_NO_PEN)
        self.painter.setBrush(_brush(colour, opacity))
        self.painter.drawPolygon(polygon_of(x[known], y[known]))
        self.painter.setRenderHint(_SMOOTH)

    def band(self, x: Floats, low: Floats, high: Floats, colour: str, opacity: float) -> None:
        self.fill(np.concatenate((x, x[::-1])), np.concatenate((low, high[::-1])), colour, opacity)

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.painter.fillRect(QRectF(left, top, right - left, bottom - top), _brush(colour))

    def boxes(
        self,
        left: Floats,
        top: Floats,
        width: float,
        height: float,
        colours: Sequence[str],
        smooth: bool,
    ) -> None:
        """Of one size. Boxes that touch show seams if they are `smooth`."""
        self.painter.setRenderHint(_SMOOTH, smooth)
        for x, y, colour in zip(left.tolist(), top.tolist(), colours, strict=True):
            self.painter.fillRect(QRectF(x, y, width, height), _brush(colour))
        self.painter.setRenderHint(_SMOOTH)

    def outline(self, box: QRectF, colour: str, width: float, radius: float = 4) -> None:
        self.painter.setPen(_pen(colour, width))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(box, radius, radius)

    def markers(self, x: Floats, y: Floats, colour: str, shape: int, size: float) -> None:
        """Shapes from the sixth on are the first ones again, hollow."""
        if len(x) > _MANY_MARKERS:
            self.segments(x - size / 4, y, x + size / 4, y, colour, size / 2)
            return
        is_hollow = shape // len(_CORNERS) % 2 == 1
        self.painter.setPen(_pen(colour, 1.4) if is_hollow else _pen(self.theme.paper, 0.8))
        self.painter.setBrush(_brush(self.theme.paper if is_hollow else colour))
        outline = _outline(shape, size - 1 if is_hollow else size)
        for across, down in zip(x.tolist(), y.tolist(), strict=True):
            if math.isfinite(across + down):
                self.painter.drawConvexPolygon(outline.translated(across, down))

    def text_if_clear(self, x: float, y: float, text: str, colour: str) -> None:
        """Centred, and moved up a line, or left out, if it would lie over another such text."""
        half = width_of(text) / 2
        x = min(max(x, self.x.start + half), self.x.end - half)
        for height in (y, y - TEXT):
            box = QRectF(x - half - 1, height - 5, 2 * half + 2, 10)
            if not any(box.intersects(other) for other in self._written):
                self._written.append(box)
                self.text(x, height, text, colour, 0.5)
                return

    def text(
        self, x: float, y: float, text: str, colour: str, anchor: float = 0, upright: bool = False
    ) -> None:
        """Centred on y. `anchor` is the share of the text that comes before x."""
        back = anchor * width_of(text) if anchor else 0
        if upright:
            self.painter.save()
            self.painter.translate(x, y)
            self.painter.rotate(-90)
            write(self.painter, -back, 0, text, colour)
            self.painter.restore()
        else:
            write(self.painter, x - back, y, text, colour)


def write(painter: QPainter, x: float, y: float, text: str, colour: str) -> None:
    """In the painter's font, from x, and centred on y."""
    baseline = y + 4
    if not isinstance(text, WithMaths):
        painter.setPen(_pen(colour, 1))
        painter.drawText(QPointF(x, baseline), text)
        return
    pixels, bold = painter.font().pixelSize(), painter.font().bold()
    for piece, is_maths in text.pieces():
        if is_maths:
            _formula(piece, pixels).paint(painter, x, baseline, colour)
            x += _formula(piece, pixels).width
        else:
            write(painter, x, y, piece, colour)
            x += width_of(piece, pixels, bold)
