"""How the marks of maps are painted."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from workbench.figures.map_marks import Borders, Cells, Dots, Frames, Region, Tag, Veil
from workbench.figures.painting.canvas import Canvas, fitted, font, polygon_of, width_of, write
from workbench.figures.theme import ink_on

_GAP = 1.5  # to each side of a cell
_LARGE_TEXT = 16
_ENLARGED = 5


def draw_region(mark: Region, canvas: Canvas) -> None:
    path = QPainterPath()
    for ring in mark.rings:
        path.addPolygon(polygon_of(canvas.x(ring[:, 0]), canvas.y(ring[:, 1])))
    canvas.painter.fillPath(path, QColor(mark.colour))


def draw_borders(mark: Borders, canvas: Canvas) -> None:
    for path in mark.paths:
        canvas.line(canvas.x(path[:, 0]), canvas.y(path[:, 1]), mark.colour, mark.width)


def draw_borders_key(mark: Borders, canvas: Canvas, x: float, y: float) -> None:
    canvas.segments(x - 5, y, x + 5, y, mark.colour, mark.width)


def draw_veil(mark: Veil, canvas: Canvas) -> None:
    rows, columns = mark.opacity.shape
    alpha = np.round(255 * mark.opacity[::-1]).astype(np.uint32)
    pixels = np.ascontiguousarray(alpha << 24 | int(mark.colour[1:], 16))
    picture = QImage(pixels.data, columns, rows, QImage.Format.Format_ARGB32)
    picture = picture.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    if canvas.fine:  # some viewers of PDF files would show its pixels
        smooth = Qt.TransformationMode.SmoothTransformation
        picture = picture.scaledToWidth(_ENLARGED * columns, smooth)
    (left, right), (bottom, top) = canvas.x(mark.x).tolist(), canvas.y(mark.y).tolist()
    # A place of the grid is the middle of its pixel.
    across, down = (right - left) / (columns - 1) / 2, (bottom - top) / (rows - 1) / 2
    box = QRectF(left, top, right - left, bottom - top).adjusted(-across, -down, across, down)
    painter = canvas.painter
    painter.save()
    painter.setClipRect(canvas.area, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawImage(box, picture)
    painter.restore()


def draw_dots(mark: Dots, canvas: Canvas) -> None:
    if not len(mark.x):
        return
    x, y = canvas.x(mark.x), canvas.y(mark.y)
    # They shrink with a small map, which they would otherwise cover.
    scale = min(max(canvas.area.height() / 420, 0.45), 1.25)
    size = mark.size * scale
    for colour, more in ((mark.rim, 2 * mark.rim_width * min(scale, 1)), (mark.colour, 0)):
        if mark.crossed:
            half = 0.55 * size
            for slope in (half, -half):
                canvas.segments(x - half, y - slope, x + half, y + slope, colour, 0.3 * size + more)
        else:
            pen = QPen(QColor(colour), size + more, c=Qt.PenCapStyle.RoundCap)
            canvas.painter.setPen(pen)
            canvas.painter.drawPoints(polygon_of(x, y))


def draw_dots_key(mark: Dots, canvas: Canvas, x: float, y: float) -> None:
    canvas.painter.setPen(QPen(QColor(mark.rim), mark.rim_width))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
    canvas.painter.drawEllipse(QRectF(x - 4.5, y - 4.5, 9, 9))


def draw_tag(mark: Tag, canvas: Canvas) -> None:
    area, text = canvas.area, fitted(mark.text, canvas.area.width() / 3)
    half = max(width_of(text, bold=True) / 2 + 6, 9)
    x = min(max(canvas.x.pixel(mark.x), area.left() + half + 2), area.right() - half - 2)
    y = min(max(canvas.y.pixel(mark.y), area.top() + 11), area.bottom() - 11)
    painter = canvas.painter
    painter.setPen(QPen(QColor(canvas.theme.ink), 1.2))
    painter.setBrush(QColor(mark.colour))
    painter.drawRoundedRect(QRectF(x - half, y - 9, 2 * half, 18), 5, 5)
    painter.setFont(font(bold=True))
    write(painter, x - width_of(text, bold=True) / 2, y, text, ink_on(mark.colour))
    painter.setFont(font())


def _cell_size(canvas: Canvas) -> tuple[float, float, float]:
    """Its width and its height, and the gap to leave on each side."""
    width, height = canvas.x.pixel(1) - canvas.x.pixel(0), canvas.y.pixel(0) - canvas.y.pixel(1)
    smaller = min(width, height)
    if smaller > 24:
        return width, height, _GAP
    return width, height, 0.5 if smaller > 6 else 0.0


def draw_cells(mark: Cells, canvas: Canvas) -> None:
    width, height, gap = _cell_size(canvas)
    across, down = canvas.x(mark.x).tolist(), canvas.y(mark.y).tolist()
    half_wide, half_high = max(width / 2 - gap, 0.5), max(height / 2 - gap, 0.5)
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing, canvas.fine and gap > 0)
    for x, y, colour in zip(across, down, mark.colours, strict=True):
        if canvas.x.start - width < x < canvas.x.end + width:
            canvas.box(x - half_wide, y - half_high, x + half_wide, y + half_high, colour)
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if not mark.texts or height < 12 or max(map(width_of, mark.texts)) > width - 2:
        return
    has_notes = height > 30 and max(map(width_of, mark.notes), default=math.inf) < width - 8
    is_large = height > 54 and width > 80
    pixels = _LARGE_TEXT if is_large else font().pixelSize()
    shift = (9 if is_large else 6) if has_notes else 0
    canvas.painter.setFont(font(pixels, has_notes))
    for x, y, text, colour in zip(across, down, mark.texts, mark.colours, strict=True):
        left = x - width_of(text, pixels, has_notes) / 2
        write(canvas.painter, left, y - shift, text, ink_on(colour))
    canvas.painter.setFont(font())
    if has_notes:
        for x, y, note, colour in zip(across, down, mark.notes, mark.colours, strict=True):
            canvas.text(x, y + shift, note, ink_on(colour), 0.5)


def draw_frames(mark: Frames, canvas: Canvas) -> None:
    width, height, gap = _cell_size(canvas)
    for left, right, bottom, top in mark.boxes:
        corner = canvas.x.pixel(left - 0.5), canvas.y.pixel(top + 0.5)
        box = QRectF(*corner, (right - left + 1) * width, (top - bottom + 1) * height)
        canvas.outline(box.adjusted(gap, gap, -gap, -gap), mark.colour, mark.width, radius=2)


def draw_frames_key(mark: Frames, canvas: Canvas, x: float, y: float) -> None:
    canvas.outline(QRectF(x - 4.5, y - 4.5, 9, 9), mark.colour, 1.4, radius=1.5)


DRAWINGS = (draw_region, draw_borders, draw_veil, draw_dots, draw_tag, draw_cells, draw_frames)
KEYS = (draw_borders_key, draw_dots_key, draw_frames_key)
