"""How each kind of mark is painted."""

import functools

import numpy as np

from workbench.plots.marks import Area, Bars, Layer, Line, Mark, Points, Rules, Tile
from workbench.plots.painting.canvas import Canvas, width_of


@functools.singledispatch
def draw(mark: Mark, canvas: Canvas) -> None:
    raise NotImplementedError


@functools.singledispatch
def draw_key(mark: Mark, canvas: Canvas, x: float, y: float) -> None:
    """Its sample in a legend, centred here."""
    canvas.box(x - 5, y - 5, x + 5, y + 5, mark.colour)


def draw_band(mark: Line, canvas: Canvas) -> None:
    if mark.error is not None:
        bins = canvas.bins(mark.x, mark.resolution if canvas.fine else 2)
        low, high = mark.edges(bins.means(mark.shown), bins.means(mark.error))
        low = np.maximum(low, canvas.y.low) if canvas.y.log else low
        canvas.band(bins.x, canvas.y(low), canvas.y(high), mark.colour, 0.18)


@draw.register
def _line(mark: Line, canvas: Canvas) -> None:
    bins = canvas.bins(mark.x, mark.resolution)
    x, y = bins.x, canvas.y(bins.means(mark.shown))
    canvas.line(x, y, mark.colour, mark.width, mark.dashed)
    if mark.shape is not None and len(x):
        # Staggered by shape, so that the markers of close curves do not hide each other.
        places = range(int(x[0]) + 30 + 23 * (mark.shape % 5), int(x[-1]) - 12, 115)
        at = x.searchsorted([*places, x[-1]])
        canvas.markers(x[at], y[at], mark.colour, mark.shape, 7)


@draw_key.register
def _line_key(mark: Line, canvas: Canvas, x: float, y: float) -> None:
    canvas.segments(x - 8, y, x + 8, y, mark.colour, max(mark.width, 1.4), dashed=mark.dashed)
    if mark.shape is not None:
        canvas.markers(np.array([x]), np.array([y]), mark.colour, mark.shape, 7)


@draw.register
def _layer(mark: Layer, canvas: Canvas) -> None:
    bins = canvas.bins(mark.x, 1 if canvas.fine else 2)
    x, base = bins.x, bins.means(mark.base)
    low, high = canvas.y(base), canvas.y(base + bins.means(mark.y))
    if len(x) == 1:
        x, low, high = np.append(x, x + 3), np.repeat(low, 2), np.repeat(high, 2)
    canvas.band(x, low, high, mark.colour, 1)
    canvas.line(x, high, canvas.theme.paper, 0.6)
    room = x[-1] - x[0] > 3 * width_of(mark.name)
    if room and low[-1] - high[-1] > 14 and x[-1] <= canvas.x.end + 1:
        canvas.text(x[-1] - 4, (low[-1] + high[-1]) / 2, mark.name, "#10141a", 1)


@draw.register
def _area(mark: Area, canvas: Canvas) -> None:
    x, y = canvas.x(mark.x), canvas.y(mark.y)
    canvas.fill(x, y, mark.colour, mark.opacity, smooth=not mark.edge)
    if mark.edge:
        canvas.line(x, y, mark.colour, mark.edge)


@draw.register
def _points(mark: Points, canvas: Canvas) -> None:
    x, y = canvas.x(mark.x), canvas.y(mark.y)
    if mark.joined:
        canvas.line(x, y, mark.colour, 1.6)
    if mark.error is not None:
        low, high = canvas.y(mark.y - mark.error), canvas.y(mark.y + mark.error)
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
    width = min(mark.widest, max(0.7 * abs(float(along(1) - along(0))), 0.6))
    at, low, high = along(mark.x), across(mark.low), across(mark.high)
    ends = (low, at, high, at) if mark.lying else (at, low, at, high)
    canvas.segments(*ends, mark.colour, width)


@draw.register
def _rules(mark: Rules, canvas: Canvas) -> None:
    x, top, bottom = canvas.x(mark.x), canvas.y.end, canvas.y.start
    x = x[(x >= canvas.x.start - 1) & (x <= canvas.x.end + 1)]
    unit = float(canvas.x(2) - canvas.x(1))
    if mark.column:
        canvas.segments(x, top, x, bottom, mark.colour, max(unit, 3))
        return
    crowded = len(x) > (canvas.x.end - canvas.x.start) / 14
    dashed = mark.dashed and not crowded
    canvas.segments(x, top, x, bottom, mark.colour, mark.width, dashed=dashed)
    for place in x.tolist() if mark.word and not crowded else ():
        canvas.text(place - 7, top + 4, mark.word, canvas.theme.muted, 1, upright=True)


@draw_key.register
def _rules_key(mark: Rules, canvas: Canvas, x: float, y: float) -> None:
    if mark.column:
        draw_key.dispatch(Mark)(mark, canvas, x, y)
    else:
        canvas.segments(x, y - 6, x, y + 7, mark.colour, mark.width, dashed=mark.dashed)


@draw.register
def _tile(mark: Tile, canvas: Canvas) -> None:
    left, right = canvas.x([mark.x - 0.5, mark.x + 0.5]).tolist()
    bottom, top = canvas.y([mark.y - 0.5, mark.y + 0.5]).tolist()
    gap = 0.5 * (min(right - left, bottom - top) > 8)
    canvas.box(left + gap, top + gap, right - gap, bottom - gap, mark.colour)
    if bottom - top > 13 and right - left > width_of(mark.text) + 4:
        canvas.text((left + right) / 2, (top + bottom) / 2, mark.text, mark.text_colour, 0.5)
