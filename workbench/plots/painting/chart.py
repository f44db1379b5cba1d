"""Lays a figure out in a rectangle and paints it, on the screen or into a file."""

import itertools
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from workbench.plots.figure import Figure
from workbench.plots.marks import Line, Mark, Points, Tile
from workbench.plots.painting.canvas import Canvas, fitted, font, width_of
from workbench.plots.painting.drawing import draw, draw_band, draw_key
from workbench.plots.scale import Axis, Scale, Span, padded, ticks
from workbench.plots.theme import Theme

_MARGIN, _ROW, _KEY = 8, 16, 21
_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def _covering(axis: Axis, marks: Sequence[Mark], window: Span | None, side: int) -> Span:
    if axis.span:
        return axis.span
    values = np.concatenate([axis.include, *(mark.reach(window)[side] for mark in marks)])
    values = values[np.isfinite(values) & (values > (0 if axis.log else -math.inf))]
    span = (float(values.min()), float(values.max())) if len(values) else None
    return padded(span, axis.log, 0.05)


class Chart:
    def __init__(
        self,
        figure: Figure,
        size: QSizeF,
        theme: Theme,
        *,
        alone: bool = False,
        window: Span | None = None,
        steady: Span | None = None,
    ) -> None:
        """`alone` is for a picture, which needs its title and all of its legend.

        `window` zooms the x axis. `steady` is a span of y to keep while it still suits the marks.
        """
        self.figure, self.size, self.theme, self.alone = figure, size, theme, alone
        self._moving = steady is not None
        x_span = window or _covering(figure.x, figure.marks, None, 0)
        y_span = _covering(figure.y, figure.marks, window, 1)
        if steady and steady[0] <= y_span[0] and y_span[1] <= steady[1] and not figure.y.log:
            y_span = steady if np.ptp(y_span) > 0.6 * np.ptp(steady) else y_span
        elif steady and not (figure.y.span or figure.y.log):
            y_span = padded(y_span, False, 0.06)  # room to grow before the axis moves again
        top = self._lay_out_header()
        bottom = size.height() - 4 - _ROW * (bool(figure.x.label) + (figure.x.names != {}))
        self._y_ticks = ticks(figure.y, y_span, max(int((bottom - top) / 34), 5))
        widest = max(map(width_of, self._y_ticks.values()), default=0)
        left = _MARGIN + _ROW * bool(figure.y.label) + min(math.ceil(widest / 7) * 7, 110) + 5
        labels = [m.end_label for m in figure.marks if isinstance(m, Line) and m.end_label]
        spare = max(map(width_of, labels), default=0)
        right = size.width() - _MARGIN - max(6, min(spare, 70))
        self.x = Scale(*x_span, figure.x.log, left, max(right, left + 10))
        self.y = Scale(*y_span, figure.y.log, max(bottom, top + 10), top)
        self._x_ticks = ticks(figure.x, x_span, int((right - left) / 58))

    def _wrapped(self, text: str, most: int) -> list[str]:
        room, lines = self.size.width() - 2 * _MARGIN, [""]
        for word in text.split(" ") if width_of(text) > room else [text]:
            if len(lines) < most and width_of(f"{lines[-1]} {word}") > room:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        return [fitted(line, room) for line in lines if line]

    def _lay_out_header(self) -> float:
        figure, room = self.figure, self.size.width() - 2 * _MARGIN
        y = 30 if self.alone and figure.title else 4
        words = " ".join([figure.caption, figure.footnote * self.alone]).strip()
        lines = self._wrapped(words, 6 if self.alone else 2 if self.size.height() > 220 else 1)
        self._captions = [(y + _ROW * (at + 0.5), line) for at, line in enumerate(lines)]
        y += _ROW * len(lines) + 4 * self.alone
        self._keys: list[tuple[float, float, Mark | None, str]] = []
        rows = max(1, int(self.size.height() / _ROW * (0.35 if self.alone else 0.2)))
        x, row, keys = 0.0, 0, figure.keys()
        for at, mark in enumerate(keys):
            text = fitted(mark.name, room - _KEY - 60 * (len(keys) > rows))
            width = mark.key_width + 4 + width_of(text)
            last = row == rows - 1
            if x and x + width > room - 55 * (last and at < len(keys) - 1):
                if last:
                    more = f"+{len(keys) - at} more"
                    self._keys.append((_MARGIN + x, y + _ROW * (row + 0.5), None, more))
                    break
                x, row = 0.0, row + 1
            self._keys.append((_MARGIN + x, y + _ROW * (row + 0.5), mark, text))
            x += width + 9
        return y + _ROW * (row + 1) * bool(keys) + 8

    def _canvas(self, painter: QPainter) -> Canvas:
        painter.setFont(font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        return Canvas(painter, self.theme, self.x, self.y, self.alone, self._moving)

    @property
    def frame_key(self) -> Hashable:
        """Equal for charts whose frames look the same."""
        keys = tuple((x, y, text, mark and mark.colour) for x, y, mark, text in self._keys)
        ticks = tuple(self._x_ticks.items()), tuple(self._y_ticks.items())
        words = self.figure.empty, self.figure.x.label, self.figure.y.label
        return self.size.width(), self.size.height(), self.theme, self.x, self.y, keys, ticks, words

    def paint(self, painter: QPainter) -> None:
        self.paint_frame(painter)
        self.paint_marks(painter)

    def paint_frame(self, painter: QPainter) -> None:
        """The title, the legend and the axes."""
        canvas, figure, theme = self._canvas(painter), self.figure, self.theme
        if self.alone:
            painter.setFont(font(15, bold=True))
            elided = QFontMetricsF(painter.font()).elidedText(
                figure.title, Qt.TextElideMode.ElideRight, self.size.width() - 2 * _MARGIN
            )
            canvas.text(_MARGIN, 17, elided, theme.ink)
            painter.setFont(font())
        if figure.empty:
            painter.setFont(font(12))
            painter.setPen(QColor(theme.muted))
            painter.drawText(
                QRectF(QPointF(), self.size).adjusted(24, 0, -24, 0), _WRAPPED, figure.empty
            )
            return
        for x, y, mark, text in self._keys:
            if mark:
                draw_key(mark, canvas, x + mark.key_width / 2, y)
                canvas.text(x + mark.key_width + 4, y, text, theme.ink)
            else:
                canvas.text(x, y, text, theme.muted)
        self._paint_axes(canvas)

    def paint_marks(self, painter: QPainter) -> None:
        canvas, figure = self._canvas(painter), self.figure
        if figure.empty:
            return
        for y, line in self._captions:
            canvas.text(_MARGIN, y, line, self.theme.muted)
        painter.save()
        painter.setClipRect(canvas.area.adjusted(-4, -4, 4, 4), Qt.ClipOperation.IntersectClip)
        lines = [mark for mark in figure.marks if isinstance(mark, Line)]
        for curve in lines:
            draw_band(curve, canvas)
        for mark in figure.marks:
            draw(mark, canvas)
        painter.restore()
        self._paint_end_labels(canvas, [line for line in lines if line.end_label and len(line.x)])

    def _paint_axes(self, canvas: Canvas) -> None:
        figure, theme, area = self.figure, self.theme, canvas.area
        across, down = (
            np.floor(scale(list(marks))) + 0.5
            for scale, marks in ((self.x, self._x_ticks), (self.y, self._y_ticks))
        )
        if figure.y.grid:
            canvas.segments(area.left(), down, area.right(), down, theme.grid, 1)
        if figure.x.grid:
            canvas.segments(across, area.top(), across, area.bottom(), theme.grid, 1)
        floor = math.floor(area.bottom()) + 0.5
        canvas.segments(area.left(), floor, area.right(), floor, theme.border, 1)
        names = list(self._y_ticks.values())
        stride = math.ceil(13 * len(names) / area.height()) or 1
        for y, name in zip(down.tolist()[::stride], names[::stride], strict=True):
            canvas.text(area.left() - 6, y, fitted(name, 110), theme.muted, 1)
        self._paint_x_names(canvas, across.tolist())
        middle, room = area.center(), self.size.width() - 2 * _MARGIN
        label = fitted(figure.x.label, room)
        canvas.text(middle.x(), self.size.height() - 11, label, theme.ink, 0.5)
        label = fitted(figure.y.label, area.height() + 30)
        canvas.text(_MARGIN + 5, middle.y(), label, theme.ink, 0.5, upright=True)

    def _paint_x_names(self, canvas: Canvas, places: list[float]) -> None:
        """Names that would touch are shortened, or thinned out evenly."""
        names = list(self._x_ticks.values())
        gap = min((b - a for a, b in itertools.pairwise(places)), default=canvas.area.width())
        room = max(gap - 4, 48)
        widest = min(room, max(map(width_of, names[-12:] + names[:12]), default=0))
        stride = math.ceil((widest + 4) / max(gap, 0.01)) if self.figure.x.names else 1
        taken = -math.inf
        for x, name in zip(places[::stride], names[::stride], strict=True):
            text = fitted(name, room) if self.figure.x.names else name
            half = width_of(text) / 2
            x = min(x, self.size.width() - 3 - half)
            if x - half > taken:
                canvas.text(x, canvas.area.bottom() + 11, text, self.theme.muted, 0.5)
                taken = x + half + 2

    def _paint_end_labels(self, canvas: Canvas, lines: list[Line]) -> None:
        """Each line's name beside its end, nudged apart."""
        if not lines:
            return
        ends = []
        for line in lines:
            at = min(int(line.x.searchsorted(self.x.high)), len(line.x) - 1)
            x, y = min(float(self.x(line.x[at])), self.x.end), float(self.y(line.y[at]))
            ends += [(y, x, line)] if math.isfinite(y) and x >= self.x.start else []
        ends.sort(key=lambda end: end[0])
        spacing = min(11.0, (self.y.start - self.y.end) / max(len(ends), 1))
        steps = spacing * np.arange(len(ends))
        wanted = np.clip([y for y, _, _ in ends], self.y.end, self.y.start) - steps
        pushed = np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]
        heights = np.clip(pushed / 2, self.y.end, self.y.start - steps.max(initial=0)) + steps
        for y, (_, x, line) in zip(heights.tolist(), ends, strict=True):
            canvas.text(x + 4, y, fitted(line.end_label, 72), line.colour)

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

    def paint_reading(self, painter: QPainter, point: QPointF) -> None:
        reading = self.figure.reading(self.x.value(point.x()), self.y.value(point.y()))
        if not reading:
            return
        canvas, theme, room = self._canvas(painter), self.theme, self.size.width() - _KEY - 20
        if not self.figure.readout:
            canvas.segments(point.x(), self.y.end, point.x(), self.y.start, theme.muted, 1)
        lines = [(mark, fitted(text, room), _KEY * bool(mark)) for mark, text in reading]
        width = max(indent + width_of(text) for _, text, indent in lines) + 14
        height = _ROW * len(lines) + 8
        left = (
            point.x() + 12 if point.x() + 14 + width < self.size.width() else point.x() - 12 - width
        )
        left, top = max(left, 2), max(2, min(point.y() + 14, self.size.height() - height - 2))
        painter.setPen(QColor(theme.border))
        painter.setBrush(QColor(theme.panel))
        painter.drawRoundedRect(QRectF(left, top, width, height), 4, 4)
        for at, (mark, text, indent) in enumerate(lines):
            y = top + 4 + _ROW * (at + 0.5)
            if mark:
                draw_key(mark, canvas, left + 15, y)
            canvas.text(left + 7 + indent, y, text, theme.ink)
