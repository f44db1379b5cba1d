"""Small multiples: a figure's panels in rows, under one title and one legend."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from workbench.figures.figure import Figure
from workbench.figures.painting.chart import Chart
from workbench.figures.painting.header import ROW, Header
from workbench.figures.scale import Span
from workbench.figures.theme import Theme

_BEST_SHAPE = 1.4  # a panel's width over its height


def columns_for(count: int, width: float, height: float) -> int:
    """Of a grid whose panels are well shaped, and that has few gaps."""

    def fault(columns: int) -> float:
        rows = math.ceil(count / columns)
        shape = (width / columns) / (max(height, 1) / rows)
        return abs(math.log(shape / _BEST_SHAPE)) + 1.5 * (columns * rows - count) / count

    return min(range(1, count + 1), key=fault)


class Grid:
    def __init__(self, figure: Figure, size: QSizeF, theme: Theme, *, alone: bool = False) -> None:
        self.figure, self.size, self.theme = figure, size, theme
        shares_legend = figure.labels in ("auto", "legend")
        self._header = Header(figure, figure.keys() if shares_legend else [], size, alone=alone)
        top = self._header.height - 7
        count = len(figure.panels)
        columns = columns_for(count, size.width(), size.height() - top)
        rows = math.ceil(count / columns)
        # Labels that are the same for all panels are given once, at the edges.
        x_alike = len({(panel.x.label, panel.x.span) for panel in figure.panels}) == 1
        y_alike = len({panel.y.label for panel in figure.panels}) == 1
        x_label = ROW if x_alike and figure.panels[0].x.label else 0
        y_label = ROW if y_alike and figure.panels[0].y.label else 0
        width, height = (size.width() - y_label) / columns, (size.height() - top - x_label) / rows
        self.charts: list[tuple[QPointF, Chart]] = []
        for at, panel in enumerate(figure.panels):
            row, column = divmod(at, columns)
            if shares_legend and panel.keys():
                panel = replace(panel, labels="none")
            corner = QPointF(round(column * width), round(top + row * height))
            room = QSizeF(width, height)
            if column == 0:
                room += QSizeF(y_label, 0)
            elif y_label:
                corner += QPointF(y_label, 0)
                panel = replace(panel, y=replace(panel.y, label=""))
            if row == rows - 1:
                room += QSizeF(0, x_label)
            elif x_label:
                panel = replace(panel, x=replace(panel.x, label=""), tells_averaging=False)
            self.charts.append((corner, Chart(panel, room, theme, alone=alone, panel=True)))

    @property
    def frame_key(self) -> Hashable:
        return self._header.frame_key, tuple(chart.frame_key for _, chart in self.charts)

    def paint(self, painter: QPainter) -> None:
        self.paint_frame(painter)
        self.paint_marks(painter)

    def paint_frame(self, painter: QPainter) -> None:
        self._header.paint_frame(self.charts[0][1].canvas(painter))
        self._paint_each(painter, Chart.paint_frame)

    def paint_marks(self, painter: QPainter) -> None:
        self._header.paint_caption(self.charts[0][1].canvas(painter))
        self._paint_each(painter, Chart.paint_marks)

    def _paint_each(self, painter: QPainter, paint: Callable[[Chart, QPainter], None]) -> None:
        for corner, chart in self.charts:
            painter.translate(corner)
            paint(chart, painter)
            painter.translate(-corner)

    def under(self, point: QPointF) -> tuple[Chart, QPointF]:
        """The panel that a point is on, and the point as that panel sees it."""
        hit = (one for one in self.charts if QRectF(one[0], one[1].size).contains(point))
        corner, chart = next(hit, self.charts[0])
        return chart, point - corner


def laid_out(
    figure: Figure,
    size: QSizeF,
    theme: Theme,
    *,
    alone: bool = False,
    window: Span | None = None,
    steady: Span | None = None,
) -> Chart | Grid:
    """The arguments are those of `Chart`. Small multiples do not zoom."""
    if figure.panels:
        return Grid(figure, size, theme, alone=alone)
    return Chart(figure, size, theme, alone=alone, window=window, steady=steady)
