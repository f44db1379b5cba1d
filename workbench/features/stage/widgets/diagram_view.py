"""The widget that plays a run as a diagram."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from workbench.features.stage.diagrams.diagram import Diagram
from workbench.features.stage.widgets.view import StageView
from workbench.figures.canvas import Size
from workbench.figures.painting.canvas import QtCanvas
from workbench.widgets.look import look


class DiagramView(StageView):
    """A stage that draws each of its states as a diagram."""

    def __init__(self, diagram: Diagram) -> None:
        super().__init__()
        self.diagram = diagram
        self.setAccessibleName(diagram.spoken())

    def paintEvent(self, event: QPaintEvent) -> None:
        state = self.motion.state
        if state is None:
            super().paintEvent(event)  # which shows the message
            return
        theme, zoom = look().theme, self.magnification
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            painter.scale(zoom, zoom)
            size = Size(self.width() / zoom, self.height() / zoom)
            self.diagram.draw(QtCanvas(painter, theme), size, state, self.motion.progress)

    def reading(self, point: QPointF) -> str:
        """Return "" for no tooltip, since a diagram does not use the stage's arm positions."""
        return ""
