"""A report's chart on screen: the very same drawing, in the window's colours."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontInfo, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from workbench.features.abtest.pages.svg import Chart, Inks
from workbench.widgets.look import look

_NARROWEST = 720  # pixels; below that the drawing shrinks


class ChartView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.chart: Chart | None = None
        look().changed.connect(self._fit)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(round(self.chart.height * look().magnification) if self.chart else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart is None:
            return
        theme = look().theme
        rule = theme.faded(theme.border, 0.4)
        inks = Inks(theme.paper, theme.ink, theme.muted, rule, theme.quiet, theme.accent)
        width = max(self.width() / look().magnification, _NARROWEST)
        drawing = self.chart.svg(width, inks, QFontInfo(self.font()).family())
        area = QRectF(0, 0, self.width(), self.chart.height * self.width() / width)
        with QPainter(self) as painter:
            QSvgRenderer(drawing.encode()).render(painter, area)
