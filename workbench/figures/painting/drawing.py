"""How each kind of mark is painted."""

import functools
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

from workbench.figures.marks import (
    CIRCLE,
    Area,
    Bars,
    Layer,
    Line,
    Mark,
    Points,
    Rules,
    Tile,
    banded,
)
from workbench.figures.painting import map_drawing
from workbench.figures.painting.canvas import Canvas, width_of
from workbench.figures.theme import ink_on

_MOST_BANDS = 100  # any more, and each is too faint for a screen to show


@functools.singledispatch
def draw(mark: Mark, canvas: Canvas) -> None:
    raise NotImplementedError


@functools.singledispatch
def draw_key(mark: Mark, canvas: Canvas, x: float, y: float) -> None:
    """Its sample in a legend, centred here."""
    canvas.box(x - 5, y - 5, x + 5, y + 5, mark.colour)


def draw_bands(marks: Sequence[Mark], canvas: Canvas) -> None:
    lines = banded(marks)
    if len(lines) > _MOST_BANDS and not canvas.fine:
        return
    for line in lines:
        low, high = line.edges
        if canvas.y.log:
            low = np.maximum(low, canvas.y.low)
        opacity = canvas.theme.band_opacity(len(lines))
        canvas.band(canvas.x(line.x), canvas.y(low), canvas.y(high), line.colour, opacity)


@draw.register
def _line(mark: Line, canvas: Canvas) -> None:
    x, y = canvas.x(mark.x), canvas.y(mark.y)
    canvas.line(x, y, mark.colour, mark.width, mark.dashed)
    if mark.shape is not None or len(x) == 1:
        canvas.markers(x[-1:], y[-1:], mark.colour, mark.shape or CIRCLE, 7)


@draw_key.register
def _line_key(mark: Line, canvas: Canvas, x: float, y: float) -> None:
    canvas.segments(x - 8, y, x + 8, y, mark.colour, max(mark.width, 1.4), dashed=mark.dashed)
    if mark.shape is not None:
        canvas.markers(np.array([x]), np.array([y]), mark.colour, mark.shape, 7)


@draw.register
def _layer(mark: Layer, canvas: Canvas) -> None:
    x, low, high = canvas.x(mark.x), canvas.y(mark.base), canvas.y(mark.base + mark.y)
    if len(x) == 1:
        x, low, high = np.append(x, x + 3), np.repeat(low, 2), np.repeat(high, 2)
    canvas.band(x, low, high, mark.colour, 1)
    canvas.line(x, high, canvas.theme.paper, 0.6)
    room = x[-1] - x[0] > 3 * width_of(mark.name)
    if room and low[-1] - high[-1] > 12 and x[-1] <= canvas.x.end + 1:
        canvas.text(x[-1] - 4, (low[-1] + high[-1]) / 2, mark.name, ink_on(mark.colour), 1)


@draw.register
def _area(mark: Area, canvas: Canvas) -> None:
    x, y = canvas.x(mark.x), canvas.y(mark.y)
    canvas.fill(x, y, mark.colour, mark.opacity, smooth=not mark.edge)
    if mark.edge:
        canvas.line(x, y, mark.colour, mark.edge)
    if mark.word and np.isfinite(y).any():
        peak, colour = np.nanargmin(y), canvas.theme.lettering(mark.colour)
        canvas.text_if_clear(float(x[peak]), float(y[peak]) - 7, mark.word, colour)


@draw.register
def _points(mark: Points, canvas: Canvas) -> None:
    x, y = canvas.x(mark.x), canvas.y(mark.y)
    if mark.joined:
        canvas.line(x, y, mark.colour, 1.6)
    if mark.error is not None:
        low, high = map(canvas.y, mark.edges)
        canvas.segments(x, low, x, high, mark.colour, 1.2)
        for end in (low, high):
            canvas.segments(x - 3, end, x + 3, end, mark.colour, 1.2)
    canvas.markers(x, y, mark.colour, mark.shape, mark.size)


@draw_key.register
def _points_key(mark: Points, canvas: Canvas, x: float, y: float) -> None:
    if mark.joined:
        canvas.segments(x - 8, y, x + 8, y, mark.colour, 1.6)
    canvas.markers(np.array([x]), np.array([y]), mark.colour, mark.shape, max(mark.size, 5))


@draw.register
def _bars(mark: Bars, canvas: Canvas) -> None:
    along, across = (canvas.y, canvas.x) if mark.lying else (canvas.x, canvas.y)
    unit = abs(along.pixel(1) - along.pixel(0))
    width = min(mark.widest, max(0.7 * unit, 0.6))
    at, low, high = along(mark.x), across(mark.low), across(mark.high)
    ends = (low, at, high, at) if mark.lying else (at, low, at, high)
    canvas.segments(*ends, mark.colour, width)
    if mark.words and max(map(width_of, mark.words)) < unit + 3:
        for x, top, word in zip(at.tolist(), high.tolist(), mark.words, strict=True):
            if top - 16 > canvas.y.end:
                canvas.text(x, top - 11, word, canvas.theme.muted, 0.5)


@draw.register
def _rules(mark: Rules, canvas: Canvas) -> None:
    x, top, bottom = canvas.x(mark.x), canvas.y.end, canvas.y.start
    x = x[(x >= canvas.x.start - 1) & (x <= canvas.x.end + 1)]
    if mark.column:
        unit = canvas.x.pixel(2) - canvas.x.pixel(1)
        wide = min(max(unit - 2, 5), 56)
        for place in x.tolist():
            box = QRectF(place - wide / 2, top - 2, wide, bottom - top + 4)
            canvas.outline(box, mark.colour, mark.width)
        return
    if not canvas.fine:
        x = np.floor(x) + 0.5  # crisp
    crowded = len(x) > (canvas.x.end - canvas.x.start) / 14
    dashed = mark.dashed and not crowded
    canvas.segments(x, top, x, bottom, mark.colour, mark.width, dashed=dashed)
    if mark.word and not crowded:
        for place in x.tolist():
            canvas.text(place - 7, top + 4, mark.word, canvas.theme.muted, 1, upright=True)


@draw_key.register
def _rules_key(mark: Rules, canvas: Canvas, x: float, y: float) -> None:
    if mark.column:
        canvas.outline(QRectF(x - 4, y - 6, 8, 12), mark.colour, mark.width)
    else:
        canvas.segments(x, y - 6, x, y + 7, mark.colour, mark.width, dashed=mark.dashed)


def draw_tiles(tiles: Sequence[Tile], canvas: Canvas) -> None:
    """All at once, since a study can have ten thousand."""
    if not tiles:
        return
    x = np.array([tile.x for tile in tiles])
    y = np.array([tile.y for tile in tiles])
    left, right = canvas.x(x - 0.5), canvas.x(x + 0.5)
    top, bottom = canvas.y(y + 0.5), canvas.y(y - 0.5)
    width, height = right[0] - left[0], bottom[0] - top[0]
    gap = 0.5 if min(width, height) > 8 else 0.0
    colours = [tile.colour for tile in tiles]
    canvas.boxes(left + gap, top + gap, width - 2 * gap, height - 2 * gap, colours, smooth=gap > 0)
    if height > 13:
        for tile, across, down in zip(tiles, canvas.x(x), canvas.y(y), strict=True):
            if width > width_of(tile.text) + 4:
                canvas.text(across, down, tile.text, ink_on(tile.colour), 0.5)


for _drawing in map_drawing.DRAWINGS:
    draw.register(_drawing)
for _key in map_drawing.KEYS:
    draw_key.register(_key)
