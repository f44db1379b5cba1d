"""How the marks of maps are drawn."""

import math

from workbench.figures.canvas import PLAIN, Box, Canvas, Font, Pen, Size
from workbench.figures.drawing.axes import Axes
from workbench.figures.map_marks import Borders, Cells, Dots, Frames, Region, Tag, Veil
from workbench.figures.theme import ink_on

_GAP = 1.5  # on each side of a cell
_LARGE_TEXT = 16
_BOLD = Font(bold=True)


def _region(mark: Region, axes: Axes) -> None:
    rings = [(axes.x(ring[:, 0]), axes.y(ring[:, 1])) for ring in mark.rings]
    axes.canvas.region(rings, mark.colour)


def _borders(mark: Borders, axes: Axes) -> None:
    for path in mark.paths:
        axes.canvas.curve(axes.x(path[:, 0]), axes.y(path[:, 1]), Pen(mark.colour, mark.width))


def _borders_key(mark: Borders, canvas: Canvas, x: float, y: float) -> None:
    canvas.line((x - 5, y), (x + 5, y), Pen(mark.colour, mark.width))


def _veil(mark: Veil, axes: Axes) -> None:
    rows, columns = mark.opacity.shape
    (left, right), (bottom, top) = axes.x(mark.x).tolist(), axes.y(mark.y).tolist()
    # Each point of the grid is the middle of its cell, so the outer cells stick out by half.
    width, height = (right - left) / (columns - 1), (bottom - top) / (rows - 1)
    box = Box(left - width / 2, top - height / 2, columns * width, rows * height)
    with axes.canvas.clipped(axes.box):
        axes.canvas.shading(box, mark.colour, mark.opacity[::-1])


def _dots(mark: Dots, axes: Axes) -> None:
    if not len(mark.x):
        return
    canvas, x, y = axes.canvas, axes.x(mark.x), axes.y(mark.y)
    # The dots shrink with a small map, which they would otherwise cover.
    scale = min(max(axes.box.height / 420, 0.45), 1.25)
    size = mark.size * scale
    for colour, extra in ((mark.rim, 2 * mark.rim_width * min(scale, 1)), (mark.colour, 0)):
        if mark.crossed:
            half, pen = 0.55 * size, Pen(colour, 0.3 * size + extra)
            for slope in (half, -half):
                canvas.lines(x - half, y - slope, x + half, y + slope, pen)
        else:
            canvas.dots(x, y, (size + extra) / 2, colour)


def _dots_key(mark: Dots, canvas: Canvas, x: float, y: float) -> None:
    canvas.discs([(x, y)], 4.5, edge=mark.rim, width=mark.rim_width)


def _tag(mark: Tag, axes: Axes) -> None:
    canvas, box = axes.canvas, axes.box
    text = canvas.ruler.cut_end(mark.text, box.width / 3)
    half = max(canvas.ruler.width(text, _BOLD) / 2 + 6, 9)
    x = min(max(axes.x.pixel(mark.x), box.left + half + 2), box.right - half - 2)
    y = min(max(axes.y.pixel(mark.y), box.top + 11), box.bottom - 11)
    canvas.box(Box(x - half, y - 9, 2 * half, 18), 5, mark.colour, canvas.theme.ink, 1.2)
    canvas.text(x, y, text, ink_on(mark.colour), _BOLD, anchor=0.5)


def _cell_size(axes: Axes) -> tuple[float, float, float]:
    """Return a cell's width, its height, and the gap to leave on each of its sides."""
    width, height = axes.x.pixel(1) - axes.x.pixel(0), axes.y.pixel(0) - axes.y.pixel(1)
    smaller = min(width, height)
    if smaller > 24:
        return width, height, _GAP
    return width, height, 0.5 if smaller > 6 else 0.0


def _cells(mark: Cells, axes: Axes) -> None:
    canvas, x, y = axes.canvas, axes.x(mark.x), axes.y(mark.y)
    width, height, gap = _cell_size(axes)
    size = Size(max(width - 2 * gap, 1), max(height - 2 * gap, 1))
    (seen,) = ((axes.x.start - width < x) & (x < axes.x.end + width)).nonzero()
    colours = [mark.colours[at] for at in seen.tolist()]
    left, top = x[seen] - size.width / 2, y[seen] - size.height / 2
    canvas.tiles(left, top, size, colours, smooth=gap > 0 and not canvas.is_live)

    width_of = canvas.ruler.width
    if not mark.texts or height < 12 or max(map(width_of, mark.texts)) > width - 2:
        return
    has_notes = height > 30 and max(map(width_of, mark.notes), default=math.inf) < width - 8
    is_large = height > 54 and width > 80
    font = Font(_LARGE_TEXT if is_large else PLAIN.pixels, bold=has_notes)
    shift = (9 if is_large else 6) if has_notes else 0
    for across, down, text, colour in zip(x, y, mark.texts, mark.colours, strict=True):
        canvas.text(across, down - shift, text, ink_on(colour), font, anchor=0.5)
    if has_notes:
        for across, down, note, colour in zip(x, y, mark.notes, mark.colours, strict=True):
            canvas.text(across, down + shift, note, ink_on(colour), anchor=0.5)


def _frames(mark: Frames, axes: Axes) -> None:
    width, height, gap = _cell_size(axes)
    for left, right, bottom, top in mark.boxes:
        corner = axes.x.pixel(left - 0.5), axes.y.pixel(top + 0.5)
        box = Box(*corner, (right - left + 1) * width, (top - bottom + 1) * height)
        axes.canvas.box(box.grown(-gap), 2, edge=mark.colour, width=mark.width)


def _frames_key(mark: Frames, canvas: Canvas, x: float, y: float) -> None:
    canvas.box(Box(x - 4.5, y - 4.5, 9, 9), 1.5, edge=mark.colour, width=1.4)


DRAWINGS = (_region, _borders, _veil, _dots, _tag, _cells, _frames)
KEYS = (_borders_key, _dots_key, _frames_key)
