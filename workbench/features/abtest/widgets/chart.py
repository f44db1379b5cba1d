"""A report's figure on the screen, in the window's font and colours."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.figures.canvas import Size
from workbench.figures.drawing.panels import draw_figure
from workbench.figures.figure import Figure
from workbench.figures.painting.canvas import QtCanvas
from workbench.figures.spoken import in_words
from workbench.widgets.look import look

_NARROWEST = 720  # pixels; in a narrower widget the figure shrinks


class ChartView(QWidget):
    """Shows a figure at a fixed height. `name` is what a screen reader says."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.figure: Figure | None = None
        self._height = 0
        look().changed.connect(self._fit)

    def show_figure(self, figure: Figure, height: int) -> None:
        """Show the figure. `height` is in pixels, before the look's magnification."""
        self.figure, self._height = figure, height
        self.setAccessibleDescription(in_words(figure))
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(round(self._height * look().magnification))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.figure is None:
            return
        width = max(self.width() / look().magnification, _NARROWEST)
        with QPainter(self) as painter:
            canvas = QtCanvas(painter, look().theme)
            with canvas.moved(0, 0, self.width() / width):
                draw_figure(self.figure, canvas, Size(width, self._height), flush=True)
