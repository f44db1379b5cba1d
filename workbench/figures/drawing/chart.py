"""The layout of a figure with one pair of axes."""

import itertools
import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.figures.canvas import Box, Canvas, Pen, Point, Ruler, Size
from workbench.figures.drawing.axes import Axes
from workbench.figures.drawing.end_labels import EndLabels
from workbench.figures.drawing.header import MARGIN, ROW, ChartHeader
from workbench.figures.drawing.marks import draw_marks, draw_shapes_along
from workbench.figures.figure import Figure
from workbench.figures.marks import HAIRLINE, Guides, HeatTile, Line, Mark, Points
from workbench.figures.scale import Scale, Span, covering, padded, ticks
from workbench.figures.text import told_apart, wrapped
from workbench.figures.thinning import thinned

_WIDEST_TICK = 120
_CRAMPED = 440  # pixels; a narrower plot drops a y label that repeats its title
_PIXELS_A_POINT, _PIXELS_A_POINT_IN_FILES = 2.0, 1.4
_MOST_POINTS_ON_SCREEN = 8000  # of all lines together, so that many lines are still quick to draw
_MOST_MOVING_IN_FULL = 20  # lines


def _sketched(marks: Sequence[Mark]) -> Sequence[Mark]:
    """Reduce a crowd of solid lines to hairlines without bands or markers, which draw quickly."""
    solid = {mark for mark in marks if isinstance(mark, Line) and not mark.dashed}
    if len(solid) <= _MOST_MOVING_IN_FULL:
        return marks
    thin = {line: line.changed(error=None, shape=None, width=HAIRLINE) for line in solid}
    return [thin.get(mark, mark) if isinstance(mark, Line) else mark for mark in marks]


class Chart:
    """A figure laid out at one size, ready to be drawn on a canvas.

    Args:
        size: the room for the whole figure.
        ruler: measures text for the canvas on which it will be drawn.
        alone: whether it is a picture that stands alone, and so needs its title and footnote.
        panel: whether it is one panel in a grid of plots.
        window: the span of x to zoom to.
        steady: the previous range of y, which is kept for as long as the data still fits it well.
        moving: whether it is one frame of many, in which a crowd of lines need only be sketched.
    """

    def __init__(
        self,
        figure: Figure,
        size: Size,
        ruler: Ruler,
        *,
        alone: bool = False,
        panel: bool = False,
        window: Span | None = None,
        steady: Span | None = None,
        moving: bool = False,
    ) -> None:
        self._is_cramped = not alone and size.width < _CRAMPED
        if self._is_cramped and figure.title.startswith(figure.y.label):
            # the title already says the same
            figure = replace(figure, y=replace(figure.y, label=""))
        self.figure, self.size, self._ruler, self._alone = figure, size, ruler, alone
        x_span = window or figure.x.span
        if x_span is None:
            x_span = covering(figure.x, [mark.reach(None)[0] for mark in figure.marks])
        marks = _sketched(figure.marks) if moving else figure.marks
        shown = thinned(marks, figure.x, x_span, self._points_a_line())
        self.marks = shown.marks  # as they are drawn
        self.averaging = shown.note if figure.tells_averaging else ""
        self._note = f"({self.averaging})" if self.averaging and alone else ""
        y_span = self._y_span(x_span, steady)
        self._labels = EndLabels(self.marks, figure.labels, size, ruler.width, not alone)
        self._header = ChartHeader(figure, self._keys(), size, ruler, alone=alone, panel=panel)
        self._place_axes(x_span, y_span, panel)

    def _room_for(self, label: str) -> int:
        return ROW + sum(self._ruler.overhang(label)) if label else 0

    def _place_axes(self, x_span: Span, y_span: Span, panel: bool) -> None:
        figure, size, width_of = self.figure, self.size, self._ruler.width
        top = self._header.height
        bottom = size.height - 5 - self._room_for(figure.x.label)
        if figure.x.names != {}:
            bottom -= ROW
        self._y_ticks = ticks(figure.y, y_span, max(int((bottom - top) / 36), 4))
        widest = max(map(width_of, self._y_ticks.values()), default=0)
        if panel and figure.y.names is None:
            widest = max(widest, width_of("1,000"))  # so that panels line up
        self._tick_room = min(math.ceil(widest / 7) * 7, _WIDEST_TICK, size.width / 3)
        left = MARGIN + self._room_for(figure.y.label) + self._tick_room + 4
        right = size.width - max(MARGIN + 6, self._labels.width + 4)
        self._inset = self._lift = 0.0  # how far the axis labels move to stay next to a square plot
        if figure.is_square:
            spare = (right - left) - (bottom - top)
            self._inset = math.floor(max(spare, 0) / 2)
            self._lift = max(-spare, 0)
            right = left + self._inset + min(right - left, bottom - top)
            left += self._inset
            bottom -= self._lift
        self.x = Scale(*x_span, figure.x.log, left, max(right, left + 10))
        self.y = Scale(*y_span, figure.y.log, max(bottom, top + 10), top)
        self._x_ticks = ticks(figure.x, x_span, int((right - left) / 52))

    def _points_a_line(self) -> int:
        room = 0.7 * self.size.width
        if self._alone:
            return max(int(room / _PIXELS_A_POINT_IN_FILES), 8)
        lines = sum(isinstance(mark, Line) for mark in self.figure.marks)
        return max(int(min(room / _PIXELS_A_POINT, _MOST_POINTS_ON_SCREEN / (lines or 1))), 8)

    def _y_span(self, x_span: Span, steady: Span | None) -> Span:
        axis = self.figure.y
        span = axis.span or covering(axis, [mark.reach(x_span)[1] for mark in self.marks])
        if not steady or axis.span or axis.log:
            return span
        if steady[0] <= span[0] and span[1] <= steady[1]:
            return steady if span[1] - span[0] > 0.6 * (steady[1] - steady[0]) else span
        return padded(span, False, 0.06)  # room to grow before the axis moves again

    def _keys(self) -> list[Mark]:
        """Return the marks for the legend. A small plot leaves out the less important ones."""
        if self.figure.labels == "none":
            return []
        named = {curve.name for curve in self._labels.named}
        keys = self.figure.keys()
        keys = [mark for mark in keys if mark.name not in named]
        if not (self._is_cramped and self.size.height < 230):
            return keys
        return [mark for mark in keys if not isinstance(mark, Guides) or mark.column]

    @property
    def frame_key(self) -> Hashable:
        """A value that is equal for two charts if `draw_frame` draws the same for both."""
        ticks = tuple(self._x_ticks.items()), tuple(self._y_ticks.items())
        words = self.figure.empty, self.figure.x.label, self.figure.y.label, self._note
        return self.size, self.x, self.y, self._header.frame_key, ticks, words

    def draw_frame(self, canvas: Canvas) -> None:
        """Draw the parts that seldom change: the title, the legend and the axes."""
        self._header.draw_frame(canvas)
        if self.figure.empty:
            self._draw_message(canvas, Box(0, 0, *self.size))
        else:
            self._draw_axes(canvas, Axes(canvas, self.x, self.y).box)

    def _draw_message(self, canvas: Canvas, area: Box) -> None:
        """Write why the figure is empty."""
        ruler, room = self._ruler, area.width - 40
        paragraphs = self.figure.empty.splitlines()
        lines = [line for one in paragraphs for line in wrapped(one, room, ruler.width)]
        for at, line in enumerate(lines):
            y = area.centre_y + ROW * (at + 0.5 - len(lines) / 2)
            canvas.text(area.centre_x, y, line, canvas.theme.muted, anchor=0.5)

    def draw_marks(self, canvas: Canvas) -> None:
        """Draw the parts that change with the data: the marks, their names and the caption."""
        if self.figure.empty:
            return
        axes = Axes(canvas, self.x, self.y)
        self._header.draw_caption(canvas)
        visible = axes.box.grown(4)  # a marker on an axis is shown whole
        if self._leaves_below():
            visible = visible._replace(height=visible.height - 4)
        with canvas.clipped(visible):
            draw_marks(self.marks, axes)
            draw_shapes_along(self.marks, axes)
        self._labels.draw(axes)

    def _leaves_below(self) -> bool:
        """Tell whether the y axis has a fixed range and any line drops below that range."""
        lines = (mark for mark in self.marks if isinstance(mark, Line))
        return bool(self.figure.y.span) and any((line.y < self.y.low).any() for line in lines)

    def _draw_axes(self, canvas: Canvas, area: Box) -> None:
        figure, theme = self.figure, canvas.theme
        across = np.floor(self.x(list(self._x_ticks))) + 0.5
        down = np.floor(self.y(list(self._y_ticks))) + 0.5
        if figure.y.grid:
            canvas.lines(area.left, down, area.right, down, Pen(theme.grid))
        floor, pen = math.floor(area.bottom) + 0.5, Pen(theme.faded(theme.muted, 0.5))
        canvas.line((area.left, floor), (area.right, floor), pen)
        if figure.x.grid:
            canvas.lines(across, floor, across, floor + 3.5, pen)
        self._draw_y_names(canvas, area, down.tolist())
        self._draw_x_names(canvas, area, across.tolist())
        self._draw_x_label(canvas, area)
        self._draw_y_label(canvas, area)

    def _draw_y_names(self, canvas: Canvas, area: Box, places: list[float]) -> None:
        """Draw the tick labels of the y axis. A long label is wrapped or shortened to fit."""
        width_of = self._ruler.width
        stride = math.ceil(12 * len(places) / area.height) or 1
        names = list(self._y_ticks.values())[::stride]
        short = told_apart(names, self._tick_room, width_of)
        most_lines = area.height / max(len(names), 1) // 13
        for y, name, otherwise in zip(places[::stride], names, short, strict=True):
            lines = wrapped(name, self._tick_room, width_of)
            if len(lines) > most_lines or any(width_of(line) > self._tick_room for line in lines):
                lines = [otherwise]
            for at, text in enumerate(lines):
                middle = y + 12 * (at - (len(lines) - 1) / 2)
                canvas.text(area.left - 6, middle, text, canvas.theme.muted, anchor=1)

    def _draw_y_label(self, canvas: Canvas, area: Box) -> None:
        label = self._ruler.cut_end(self.figure.y.label, self.size.height - 8)
        half = self._ruler.width(label) / 2
        middle = min(max(area.centre_y, half + 4), self.size.height - 4 - half)
        x = self._inset + MARGIN + 4 + self._ruler.overhang(label)[0]
        canvas.text(x, middle, label, canvas.theme.ink, anchor=0.5, upright=True)

    def _draw_x_label(self, canvas: Canvas, area: Box) -> None:
        ruler = self._ruler
        note = self._note
        note_width = 4 + ruler.width(note) if note else 0
        label = ruler.cut_end(self.figure.x.label, self.size.width - 2 * MARGIN - note_width)
        width = ruler.width(label) + note_width
        left = min(area.centre_x - width / 2, self.size.width - MARGIN - width)
        y = self.size.height - self._lift - 10 - ruler.overhang(label)[1]
        canvas.text(left + ruler.width(label) / 2, y, label, canvas.theme.ink, anchor=0.5)
        canvas.text(left + width, y, note, canvas.theme.muted, anchor=1)

    def _draw_x_names(self, canvas: Canvas, area: Box, places: list[float]) -> None:
        """Draw the tick labels of the x axis, shortening or skipping those that would overlap."""
        names, width_of = list(self._x_ticks.values()), self._ruler.width
        if self.figure.x.names:
            gap = min((b - a for a, b in itertools.pairwise(places)), default=area.width)
            gap = gap or (places[-1] - places[0]) / len(places)  # several share a pixel
            room = max(gap - 4, 48)
            widest = min(room, max(map(width_of, names[-12:] + names[:12]), default=0))
            stride = math.ceil((widest + 3) / max(gap, 0.01))
            places, names = places[::stride], told_apart(names[::stride], room, width_of)
        taken = -math.inf
        for x, name in zip(places, names, strict=True):
            half = width_of(name) / 2
            x = min(x, self.size.width - 3 - half)
            if x - half > taken:
                canvas.text(x, area.bottom + 12, name, canvas.theme.muted, anchor=0.5)
                taken = x + half + 2

    def under(self, x: float, y: float) -> tuple["Chart", Point]:
        """Return this chart and the point unchanged, to match `SmallMultiples.under`."""
        return self, (x, y)

    def contains(self, x: float, y: float) -> bool:
        """Tell whether the pixel (x, y) is inside the plot area. An empty figure gives False."""
        is_inside = self.x.start <= x <= self.x.end and self.y.end <= y <= self.y.start
        return is_inside and not self.figure.empty

    def target(self, x: float, y: float) -> Any:
        """Return the object that a click at pixel (x, y) selects, or None if there is none.

        This is the `target` of the heat-map tile there, or else that of the nearest marker.
        """
        found, nearest = None, 14.0
        for mark in self.figure.marks:
            if isinstance(mark, HeatTile) and (round(self.x.value(x)), round(self.y.value(y))) == (
                mark.x,
                mark.y,
            ):
                return mark.target
            if isinstance(mark, Points) and mark.targets:
                away = np.hypot(self.x(mark.x) - x, self.y(mark.y) - y)
                at = int(np.nan_to_num(away, nan=math.inf).argmin())
                if away[at] < nearest:
                    found, nearest = mark.targets[at], away[at]
        return found
