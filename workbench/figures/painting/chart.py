"""Lays a figure out in a rectangle and paints it, on the screen or into a file."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.figures.figure import Figure
from workbench.figures.marks import Line, Mark, Points, Rules, Tile
from workbench.figures.painting.canvas import Canvas, fitted, font, overhang, width_of
from workbench.figures.painting.drawing import draw, draw_bands, draw_tiles
from workbench.figures.painting.end_labels import EndLabels
from workbench.figures.painting.header import MARGIN, ROW, Header
from workbench.figures.scale import Scale, Span, covering, padded, ticks
from workbench.figures.theme import Theme
from workbench.figures.thinning import thinned
from workbench.figures.words import told_apart, wrapped

_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
_WIDEST_TICK = 120
_CRAMPED = 330  # a narrower plot drops what its pane says already
_PIXELS_A_POINT, _PIXELS_A_POINT_IN_FILES = 2.0, 1.4
_MOST_POINTS_ON_SCREEN = 8000  # of all lines together, so that a crowd of them paints in a frame


def _room_for(label: str) -> int:
    return ROW + sum(overhang(label)) if label else 0


class Chart:
    def __init__(
        self,
        figure: Figure,
        size: QSizeF,
        theme: Theme,
        *,
        alone: bool = False,
        panel: bool = False,
        window: Span | None = None,
        steady: Span | None = None,
    ) -> None:
        """`alone` is for a picture, which needs its title; a `panel` is one of small multiples.

        `window` zooms the x axis. `steady` is a span of y to keep while it still suits the marks.
        """
        self._is_cramped = not alone and size.width() < _CRAMPED
        if self._is_cramped and figure.title.startswith(figure.y.label):
            figure = replace(figure, y=replace(figure.y, label=""))  # its pane's title says it
        self.figure, self.size, self.theme, self._alone = figure, size, theme, alone
        x_span = window or figure.x.span
        if x_span is None:
            x_span = covering(figure.x, [mark.reach(None)[0] for mark in figure.marks])
        shown = thinned(figure.marks, figure.x, x_span, self._points_a_line())
        self.marks = shown.marks  # as they are painted
        self.averaging = shown.note if figure.tells_averaging else ""
        y_span = self._y_span(x_span, steady)
        self._labels = EndLabels(self.marks, figure.labels, size, self._is_cramped)
        self._header = Header(figure, self._keys(), size, alone=alone, panel=panel)
        self._place_axes(x_span, y_span, panel)

    def _place_axes(self, x_span: Span, y_span: Span, panel: bool) -> None:
        figure, size = self.figure, self.size
        top = self._header.height
        bottom = size.height() - 5 - _room_for(figure.x.label)
        if figure.x.names != {}:
            bottom -= ROW
        self._y_ticks = ticks(figure.y, y_span, max(int((bottom - top) / 36), 4))
        if figure.empty and not figure.y.span:
            self._y_ticks = dict.fromkeys(self._y_ticks, "")
        widest = max(map(width_of, self._y_ticks.values()), default=0)
        if panel and figure.y.names is None:
            widest = max(widest, width_of("1,000"))  # so that panels line up
        self._tick_room = min(math.ceil(widest / 7) * 7, _WIDEST_TICK, size.width() / 3)
        left = MARGIN + _room_for(figure.y.label) + self._tick_room + 4
        right = size.width() - max(MARGIN + 6, self._labels.width + 4)
        self._inset = self._lift = 0.0  # of the axes' labels, which stay beside a square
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
        if figure.empty and not (figure.x.span or figure.x.names):
            self._x_ticks = {}

    def _points_a_line(self) -> int:
        room = 0.7 * self.size.width()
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
            return steady if np.ptp(span) > 0.6 * np.ptp(steady) else span
        return padded(span, False, 0.06)  # room to grow before the axis moves again

    def _keys(self) -> list[Mark]:
        if self.figure.labels == "none":
            return []
        named = {curve.name for curve in self._labels.named}
        keys = self.figure.keys()
        keys = [mark for mark in keys if mark.name not in named]
        if not (self._is_cramped and self.size.height() < 230):
            return keys
        keys = [mark for mark in keys if not isinstance(mark, Rules) or mark.column]
        if sum(mark.key_width + width_of(mark.name) + 14 for mark in keys) > self.size.width():
            # The window's list of agents is a legend too, and the pointer names each curve.
            return [mark for mark in keys if not isinstance(mark, Line) or mark.shape is None]
        return keys

    def canvas(self, painter: QPainter) -> Canvas:
        painter.setFont(font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        return Canvas(painter, self.theme, self.x, self.y, self._alone)

    @property
    def frame_key(self) -> Hashable:
        """Equal for charts whose frames look the same."""
        ticks = tuple(self._x_ticks.items()), tuple(self._y_ticks.items())
        words = self.figure.empty, self.figure.x.label, self.figure.y.label, self.averaging
        size = self.size.width(), self.size.height()
        return size, self.theme, self.x, self.y, self._header.frame_key, ticks, words

    def paint(self, painter: QPainter) -> None:
        self.paint_frame(painter)
        self.paint_marks(painter)

    def paint_frame(self, painter: QPainter) -> None:
        """The title, the legend and the axes."""
        canvas, figure = self.canvas(painter), self.figure
        self._header.paint_frame(canvas)
        has_axes = not figure.empty or bool(figure.x.label)
        if has_axes:
            self._paint_axes(canvas)
        if figure.empty:
            area = canvas.area if has_axes else QRectF(QPointF(), self.size)
            area.adjust(10, 0, -10, 0)
            words = painter.boundingRect(area, _WRAPPED, figure.empty)
            painter.fillRect(words.adjusted(-6, -3, 6, 3), QColor(self.theme.paper))
            painter.setPen(QColor(self.theme.muted))
            painter.drawText(area, _WRAPPED, figure.empty)

    def paint_marks(self, painter: QPainter) -> None:
        if self.figure.empty:
            return
        canvas = self.canvas(painter)
        self._header.paint_caption(canvas)
        painter.save()
        room = 0 if self._leaves_below() else 4  # for markers on the axis
        painter.setClipRect(canvas.area.adjusted(-4, -4, 4, room), Qt.ClipOperation.IntersectClip)
        draw_bands(self.marks, canvas)
        draw_tiles([mark for mark in self.marks if isinstance(mark, Tile)], canvas)
        for mark in self.marks:
            if not isinstance(mark, Tile):
                draw(mark, canvas)
        painter.restore()
        self._labels.paint(canvas)

    def _leaves_below(self) -> bool:
        lines = (mark for mark in self.marks if isinstance(mark, Line))
        return bool(self.figure.y.span) and any((line.y < self.y.low).any() for line in lines)

    def _paint_axes(self, canvas: Canvas) -> None:
        figure, theme, area = self.figure, self.theme, canvas.area
        across = np.floor(self.x(list(self._x_ticks))) + 0.5
        down = np.floor(self.y(list(self._y_ticks))) + 0.5
        if figure.y.grid:
            canvas.segments(area.left(), down, area.right(), down, theme.grid, 1)
        floor, line = math.floor(area.bottom()) + 0.5, theme.faded(theme.muted, 0.5)
        canvas.segments(area.left(), floor, area.right(), floor, line, 1)
        if figure.x.grid:
            canvas.segments(across, floor, across, floor + 3.5, line, 1)
        stride = math.ceil(12 * len(down) / area.height()) or 1
        names = list(self._y_ticks.values())[::stride]
        short = told_apart(names, self._tick_room, width_of)
        most_lines = area.height() / max(len(names), 1) // 13
        for y, name, otherwise in zip(down.tolist()[::stride], names, short, strict=True):
            lines = wrapped(name, self._tick_room, width_of)
            if len(lines) > most_lines or any(width_of(line) > self._tick_room for line in lines):
                lines = [otherwise]
            for at, text in enumerate(lines):
                canvas.text(
                    area.left() - 6, y + 12 * (at - (len(lines) - 1) / 2), text, theme.muted, 1
                )
        self._paint_x_names(canvas, across.tolist())
        self._paint_x_label(canvas)
        label = fitted(figure.y.label, self.size.height() - 8)
        half = width_of(label) / 2
        middle = min(max(area.center().y(), half + 4), self.size.height() - 4 - half)
        x = self._inset + MARGIN + 4 + overhang(label)[0]
        canvas.text(x, middle, label, theme.ink, 0.5, upright=True)

    def _paint_x_label(self, canvas: Canvas) -> None:
        label = fitted(self.figure.x.label, self.size.width() - 2 * MARGIN)
        note = f"({self.averaging})" if self.averaging else ""
        width = width_of(label) + (4 + width_of(note) if note else 0)
        x = min(canvas.area.center().x() - width / 2, self.size.width() - MARGIN - width)
        y = self.size.height() - self._lift - 10 - overhang(label)[1]
        canvas.text(x, y, label, self.theme.ink)
        canvas.text(x + width, y, note, self.theme.muted, 1)

    def _paint_x_names(self, canvas: Canvas, places: list[float]) -> None:
        """Names that would touch are shortened, or thinned out evenly."""
        names = list(self._x_ticks.values())
        if self.figure.x.names:
            gap = min((b - a for a, b in itertools.pairwise(places)), default=canvas.area.width())
            gap = gap or (places[-1] - places[0]) / len(places)  # several share a pixel
            room = max(gap - 4, 48)
            widest = min(room, max(map(width_of, names[-12:] + names[:12]), default=0))
            stride = math.ceil((widest + 3) / max(gap, 0.01))
            places, names = places[::stride], told_apart(names[::stride], room, width_of)
        taken = -math.inf
        for x, name in zip(places, names, strict=True):
            half = width_of(name) / 2
            x = min(x, self.size.width() - 3 - half)
            if x - half > taken:
                canvas.text(x, canvas.area.bottom() + 12, name, self.theme.muted, 0.5)
                taken = x + half + 2

    def under(self, point: QPointF) -> tuple["Chart", QPointF]:
        """The chart that a point is on, and the point as that chart sees it."""
        return self, point

    def contains(self, point: QPointF) -> bool:
        inside = self.x.start <= point.x() <= self.x.end and self.y.end <= point.y() <= self.y.start
        return inside and not self.figure.empty

    def target(self, point: QPointF) -> Any:
        """What a click here picks, if anything."""
        found, nearest = None, 14.0
        x, y = self.x.value(point.x()), self.y.value(point.y())
        for mark in self.figure.marks:
            if isinstance(mark, Tile) and (round(x), round(y)) == (mark.x, mark.y):
                return mark.target
            if isinstance(mark, Points) and mark.targets:
                away = np.hypot(self.x(mark.x) - point.x(), self.y(mark.y) - point.y())
                at = int(np.nan_to_num(away, nan=math.inf).argmin())
                if away[at] < nearest:
                    found, nearest = mark.targets[at], away[at]
        return found
