"""How each kind of mark is drawn, in a plot and in a legend."""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from workbench.figures.canvas import LONG_DASHES, Box, Canvas, Pen, Point, Size
from workbench.figures.drawing import maps
from workbench.figures.drawing.axes import Axes
from workbench.figures.figure import Figure
from workbench.figures.labelling import rows_with_shapes
from workbench.figures.marks import (
    CIRCLE,
    HAIRLINE,
    Area,
    Bars,
    Guides,
    HeatTile,
    Layer,
    Line,
    Mark,
    Points,
    banded,
)
from workbench.figures.scale import Scale, covering
from workbench.figures.theme import ink_on
from workbench.kernels.layout import Floats

_MOST_BANDS = 100  # with more, each is too faint for a screen to show
_MOST_MARKERS = 150  # more are drawn as small squares, which is quicker
# Each marker is a regular polygon, given by its number of corners, the angle of the first corner as
# a fraction of a full turn, and the corners' distance from the centre.
_MARKERS = ((12, 0.0, 1.0), (4, 0.125, 1.2), (3, 0.75, 1.35), (4, 0.0, 1.3), (3, 0.25, 1.35))


def draw_marks(marks: Sequence[Mark], axes: Axes) -> None:
    """Draw the error bands, heat-map tiles and hairlines, and then the other marks in order."""
    _draw_bands(banded(marks), axes)
    _draw_tiles([mark for mark in marks if isinstance(mark, HeatTile)], axes)
    hairlines = [mark for mark in marks if isinstance(mark, Line) and mark.width == HAIRLINE]
    _draw_hairlines(hairlines, axes)
    drawn = set(hairlines)
    for mark in marks:
        if mark not in drawn and not isinstance(mark, HeatTile):
            _draw(mark, axes)


def draw_shapes_along(marks: Sequence[Mark], axes: Axes) -> None:
    """Repeat each curve's marker along it, where there are too many curves to follow by eye."""
    for line, rows in rows_with_shapes(marks).items():
        x, y = axes.x(line.x[rows]), axes.y(line.y[rows])
        _draw_markers(axes.canvas, x, y, line.colour, line.shape or CIRCLE, 7)


def draw_thumbnail(figure: Figure, canvas: Canvas, box: Box) -> None:
    """Fill a box with a figure's marks alone, without its axes, title or legend."""
    x_span = covering(figure.x, [mark.reach(None)[0] for mark in figure.marks])
    y_span = covering(figure.y, [mark.reach(None)[1] for mark in figure.marks])
    x = Scale(*x_span, figure.x.log, box.left, box.right)
    y = Scale(*y_span, figure.y.log, box.bottom, box.top)
    draw_marks(figure.marks, Axes(canvas, x, y))


@functools.singledispatch
def _draw(mark: Mark, axes: Axes) -> None:
    raise NotImplementedError


@functools.singledispatch
def draw_key(mark: Mark, canvas: Canvas, x: float, y: float) -> None:
    """Draw the symbol that represents a mark in a legend, centred on (x, y)."""
    canvas.box(Box(x - 5, y - 5, 10, 10), fill=mark.colour)


@functools.cache
def _marker_corners(shape: int, size: float) -> tuple[Point, ...]:
    corners, turn, distance = _MARKERS[shape % len(_MARKERS)]
    radius = distance * size / 2
    angles = (2 * math.pi * (turn + at / corners) for at in range(corners))
    return tuple((radius * math.cos(angle), radius * math.sin(angle)) for angle in angles)


def _draw_markers(
    canvas: Canvas, x: Floats, y: Floats, colour: str, shape: int, size: float
) -> None:
    """Draw a marker at each point. Shapes 0 to 4 are filled, and 5 to 9 are hollow copies."""
    if len(x) > _MOST_MARKERS:
        canvas.lines(x - size / 4, y, x + size / 4, y, Pen(colour, size / 2))
        return
    points = zip(x.tolist(), y.tolist(), strict=True)
    centres = [point for point in points if math.isfinite(sum(point))]
    paper = canvas.theme.paper
    if shape // len(_MARKERS) % 2:
        canvas.stamps(_marker_corners(shape, size - 1), centres, paper, colour, 1.4)
    else:
        canvas.stamps(_marker_corners(shape, size), centres, colour, paper, 0.8)


def _pen(colour: str, width: float, dashed: bool) -> Pen:
    return Pen(colour, width, dashes=LONG_DASHES if dashed else ())


def _fill_between(
    canvas: Canvas, x: Floats, low: Floats, high: Floats, colour: str, opacity: float
) -> None:
    around = np.concatenate((x, x[::-1])), np.concatenate((low, high[::-1]))
    canvas.polygon(*around, colour, opacity=opacity, smooth=not canvas.is_live)


def _draw_bands(lines: Sequence[Line], axes: Axes) -> None:
    canvas = axes.canvas
    if len(lines) > _MOST_BANDS and canvas.is_live:
        return
    for line in lines:
        low, high = line.edges
        if axes.y.log:
            low = np.maximum(low, axes.y.low)
        opacity = canvas.theme.band_opacity(len(lines))
        _fill_between(canvas, axes.x(line.x), axes.y(low), axes.y(high), line.colour, opacity)


def _draw_hairlines(lines: Sequence[Line], axes: Axes) -> None:
    """Draw a crowd of plain lines. Those that share their x are turned into pixels together."""
    for _, group in itertools.groupby(lines, lambda line: id(line.x)):
        alike = list(group)
        rows = axes.y([line.y for line in alike])
        axes.canvas.hairlines(axes.x(alike[0].x), rows, [line.colour for line in alike])


@_draw.register
def _line(mark: Line, axes: Axes) -> None:
    x, y = axes.x(mark.x), axes.y(mark.y)
    axes.canvas.curve(x, y, _pen(mark.colour, mark.width, mark.dashed))
    if mark.shape is not None or len(x) == 1:
        _draw_markers(axes.canvas, x[-1:], y[-1:], mark.colour, mark.shape or CIRCLE, 7)


@draw_key.register
def _line_key(mark: Line, canvas: Canvas, x: float, y: float) -> None:
    canvas.line((x - 8, y), (x + 8, y), _pen(mark.colour, max(mark.width, 1.4), mark.dashed))
    draw_shape(mark, canvas, x, y)


def draw_shape(line: Line, canvas: Canvas, x: float, y: float) -> None:
    """Draw a curve's marker at a point, if it has one."""
    if line.shape is not None:
        _draw_markers(canvas, np.array([x]), np.array([y]), line.colour, line.shape, 7)


@_draw.register
def _layer(mark: Layer, axes: Axes) -> None:
    canvas = axes.canvas
    x, low, high = axes.x(mark.x), axes.y(mark.base), axes.y(mark.base + mark.y)
    if len(x) == 1:
        x, low, high = np.append(x, x + 3), np.repeat(low, 2), np.repeat(high, 2)
    _fill_between(canvas, x, low, high, mark.colour, 1)
    canvas.curve(x, high, Pen(canvas.theme.paper, 0.6))
    is_wide = x[-1] - x[0] > 3 * canvas.ruler.width(mark.name)
    if is_wide and low[-1] - high[-1] > 12 and x[-1] <= axes.x.end + 1:
        canvas.text(x[-1] - 4, (low[-1] + high[-1]) / 2, mark.name, ink_on(mark.colour), anchor=1)


@_draw.register
def _area(mark: Area, axes: Axes) -> None:
    canvas, x, y = axes.canvas, axes.x(mark.x), axes.y(mark.y)
    may_be_rough = canvas.is_live and mark.edge  # the outline hides jagged edges
    canvas.polygon(x, y, mark.colour, opacity=mark.opacity, smooth=not may_be_rough)
    if mark.edge:
        canvas.curve(x, y, Pen(mark.colour, mark.edge))
    if mark.word and np.isfinite(y).any():
        peak, colour = np.nanargmin(y), canvas.theme.lettering(mark.colour)
        axes.label_if_clear(float(x[peak]), float(y[peak]) - 7, mark.word, colour)


@_draw.register
def _points(mark: Points, axes: Axes) -> None:
    canvas, x, y = axes.canvas, axes.x(mark.x), axes.y(mark.y)
    if mark.joined:
        canvas.curve(x, y, Pen(mark.colour, 1.6))
    if mark.error is not None:
        low, high = map(axes.y, mark.edges)
        pen = Pen(mark.colour, 1.2)
        canvas.lines(x, low, x, high, pen)
        for end in (low, high):
            canvas.lines(x - 3, end, x + 3, end, pen)
    _draw_markers(canvas, x, y, mark.colour, mark.shape, mark.size)


@draw_key.register
def _points_key(mark: Points, canvas: Canvas, x: float, y: float) -> None:
    if mark.joined:
        canvas.line((x - 8, y), (x + 8, y), Pen(mark.colour, 1.6))
    _draw_markers(canvas, np.array([x]), np.array([y]), mark.colour, mark.shape, max(mark.size, 5))


@_draw.register
def _bars(mark: Bars, axes: Axes) -> None:
    canvas = axes.canvas
    along, across = (axes.y, axes.x) if mark.lying else (axes.x, axes.y)
    unit = abs(along.pixel(1) - along.pixel(0))
    width = min(mark.widest, max(0.7 * unit, 0.6))
    at, low, high = along(mark.x), across(mark.low), across(mark.high)
    ends = (low, at, high, at) if mark.lying else (at, low, at, high)
    canvas.lines(*ends, Pen(mark.colour, width))
    if mark.words and max(map(canvas.ruler.width, mark.words)) < unit + 3:
        for x, top, word in zip(at.tolist(), high.tolist(), mark.words, strict=True):
            if top - 16 > axes.y.end:
                canvas.text(x, top - 11, word, canvas.theme.muted, anchor=0.5)


@_draw.register
def _guides(mark: Guides, axes: Axes) -> None:
    canvas, box = axes.canvas, axes.box
    scale = axes.y if mark.lying else axes.x
    first, last = sorted((scale.start, scale.end))
    places = scale(mark.x)
    places = places[(places >= first - 1) & (places <= last + 1)]
    if mark.column:
        width = min(max(scale.pixel(2) - scale.pixel(1) - 2, 5), 56)
        for x in places.tolist():
            outline = Box(x - width / 2, box.top - 2, width, box.height + 4)
            canvas.box(outline, 4, edge=mark.colour, width=mark.width)
        return
    if canvas.is_live:
        places = np.floor(places) + 0.5  # a line in the middle of a pixel is sharp
    is_crowded = len(places) > (last - first) / 14
    pen = _pen(mark.colour, mark.width, mark.dashed and not is_crowded)
    labelled = places.tolist() if mark.word and not is_crowded else []
    if mark.lying:
        canvas.lines(box.left, places, box.right, places, pen)
        for y in labelled:
            canvas.text(box.left + 4, y + 9, mark.word, canvas.theme.muted)
    else:
        canvas.lines(places, box.top, places, box.bottom, pen)
        y, anchor = (box.bottom - 4, 0) if mark.word_at_foot else (box.top + 4, 1)
        for x in labelled:
            canvas.text(x - 7, y, mark.word, canvas.theme.muted, anchor=anchor, upright=True)


@draw_key.register
def _guides_key(mark: Guides, canvas: Canvas, x: float, y: float) -> None:
    if mark.column:
        canvas.box(Box(x - 4, y - 6, 8, 12), 4, edge=mark.colour, width=mark.width)
        return
    ends = ((x - 5, y), (x + 5, y)) if mark.lying else ((x, y - 6), (x, y + 7))
    canvas.line(*ends, _pen(mark.colour, mark.width, mark.dashed))


def _draw_tiles(tiles: Sequence[HeatTile], axes: Axes) -> None:
    """Draw all tiles at once, because a study can have ten thousand."""
    if not tiles:
        return
    canvas = axes.canvas
    x = np.array([tile.x for tile in tiles])
    y = np.array([tile.y for tile in tiles])
    left, right = axes.x(x - 0.5), axes.x(x + 0.5)
    top, bottom = axes.y(y + 0.5), axes.y(y - 0.5)
    width, height = right[0] - left[0], bottom[0] - top[0]
    gap = 0.5 if min(width, height) > 8 else 0.0
    size = Size(width - 2 * gap, height - 2 * gap)
    canvas.tiles(left + gap, top + gap, size, [tile.colour for tile in tiles], smooth=gap > 0)
    if height > 13:
        for tile, across, down in zip(tiles, axes.x(x), axes.y(y), strict=True):
            if width > canvas.ruler.width(tile.text) + 4:
                canvas.text(across, down, tile.text, ink_on(tile.colour), anchor=0.5)


for _drawing in maps.DRAWINGS:
    _draw.register(_drawing)
for _key in maps.KEYS:
    draw_key.register(_key)
