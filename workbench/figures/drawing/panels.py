"""Lays out figures with several panels (small multiples), and picks a figure's layout."""

import math
from collections.abc import Hashable
from dataclasses import replace

from workbench.figures.canvas import Box, Canvas, Point, Ruler, Size
from workbench.figures.drawing.chart import Chart
from workbench.figures.drawing.header import MARGIN, ROW, ChartHeader
from workbench.figures.figure import Figure
from workbench.figures.scale import Span

_BEST_SHAPE = 1.4  # a panel's width over its height
_SMALLEST = Size(110, 76)  # in less room, a panel's title, ticks and marks would overlap


def columns_for(count: int, width: float, height: float) -> int:
    """Return how many columns to arrange `count` panels in, for good shapes and few gaps."""

    def penalty(columns: int) -> float:
        rows = math.ceil(count / columns)
        shape = (width / columns) / (max(height, 1) / rows)
        return abs(math.log(shape / _BEST_SHAPE)) + 1.5 * (columns * rows - count) / count

    return min(range(1, count + 1), key=penalty)


def _most_panels(width: float, height: float) -> tuple[int, int]:
    """Return how many panels fit across and down, with a line to spare for the shared labels."""
    across, down = (width - ROW) // _SMALLEST.width, (height - ROW) // _SMALLEST.height
    return max(int(across), 1), max(int(down), 1)


class SmallMultiples:
    """Lays out a figure's panels in a grid, under one title and one legend.

    On screen, panels that do not fit are left out. `Chart` explains the arguments and the methods.
    """

    def __init__(self, figure: Figure, size: Size, ruler: Ruler, *, alone: bool = False) -> None:
        self.figure, self.size = figure, size
        shares_legend = figure.labels in ("auto", "legend")
        keys = figure.keys() if shares_legend else []
        self._header = ChartHeader(figure, keys, size, ruler, alone=alone)
        count = len(figure.panels)
        across, down = _most_panels(size.width, size.height - self._header.height)
        if not alone and across * down < count:
            note = f"{across * down} of {count} panels fit. Maximise it for more."
            figure = replace(figure, panels=figure.panels[: across * down], caption=note)
            self._header = ChartHeader(figure, keys, size, ruler, alone=alone)
        top = self._header.height - (1 if keys else 7)  # a panel's title brings its own margin
        count = len(figure.panels)
        columns = columns_for(count, size.width, size.height - top)
        if not alone:
            columns = min(max(columns, math.ceil(count / down)), across)
        rows = math.ceil(count / columns)
        # Labels that are the same for all panels are given once, at the edges.
        x_alike = len({panel.x.label for panel in figure.panels}) == 1
        y_alike = len({panel.y.label for panel in figure.panels}) == 1
        x_label = ROW if x_alike and figure.panels[0].x.label else 0
        y_label = ROW if y_alike and figure.panels[0].y.label else 0
        width, height = (size.width - y_label) / columns, (size.height - top - x_label) / rows
        self.charts: list[tuple[Point, Chart]] = []  # each with its top left corner
        for at, panel in enumerate(figure.panels):
            row, column = divmod(at, columns)
            is_leftmost, is_lowest = column == 0, row == rows - 1
            if shares_legend and panel.keys():
                panel = replace(panel, labels="none")
            if y_label and not is_leftmost:
                panel = replace(panel, y=replace(panel.y, label=""))
            if x_label and not is_lowest:
                panel = replace(panel, x=replace(panel.x, label=""), tells_averaging=False)
            left = 0 if is_leftmost else y_label + round(column * width)
            room = Size(width + y_label * is_leftmost, height + x_label * is_lowest)
            chart = Chart(panel, room, ruler, alone=alone, panel=True)
            self.charts.append(((left, round(top + row * height)), chart))

    @property
    def frame_key(self) -> Hashable:
        return self._header.frame_key, tuple(chart.frame_key for _, chart in self.charts)

    def draw_frame(self, canvas: Canvas) -> None:
        self._header.draw_frame(canvas)
        for corner, chart in self.charts:
            with canvas.moved(*corner):
                chart.draw_frame(canvas)

    def draw_marks(self, canvas: Canvas) -> None:
        self._header.draw_caption(canvas)
        for corner, chart in self.charts:
            with canvas.moved(*corner):
                chart.draw_marks(canvas)

    def under(self, x: float, y: float) -> tuple[Chart, Point]:
        """Return the panel under a point, and the point measured from that panel's corner."""
        hits = (one for one in self.charts if Box(*one[0], *one[1].size).contains(x, y))
        (left, top), chart = next(hits, self.charts[0])
        return chart, (x - left, y - top)


def laid_out(
    figure: Figure,
    size: Size,
    ruler: Ruler,
    *,
    alone: bool = False,
    window: Span | None = None,
    steady: Span | None = None,
    moving: bool = False,
) -> Chart | SmallMultiples:
    """Lay a figure out as one chart, or as a grid if it has panels.

    `Chart` explains the arguments. A grid ignores the last three.
    """
    if figure.panels:
        return SmallMultiples(figure, size, ruler, alone=alone)
    return Chart(figure, size, ruler, alone=alone, window=window, steady=steady, moving=moving)


def draw_figure(figure: Figure, canvas: Canvas, size: Size, *, flush: bool = False) -> None:
    """Draw any figure as a picture that stands alone, with its title and its footnote.

    A `flush` figure has no margins at its sides, so that it lines up with the text around it.
    """
    if figure.drawing:
        figure.drawing.draw(canvas, size)
        return
    margin = MARGIN if flush else 0
    layout = laid_out(figure, Size(size.width + 2 * margin, size.height), canvas.ruler, alone=True)
    with canvas.moved(-margin, 0):
        layout.draw_frame(canvas)
        layout.draw_marks(canvas)
