"""What the diagrams have in common."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from workbench.features.stage.state import StageRow, StageState
from workbench.figures.canvas import Canvas, Size
from workbench.figures.theme import Theme, agent_colours


class Diagram(Protocol):
    """A picture of one step of a run."""

    def spoken(self) -> str:
        """Return a description of the diagram for a screen reader."""

    def draw(self, canvas: Canvas, size: Size, state: StageState, progress: float) -> None:
        """Draw the diagram. `progress` is how far the step has been played, from 0 to 1."""


@dataclass(frozen=True)
class DiagramPicture:
    """A still picture of a diagram at the end of a step, for use as a `Figure`'s drawing."""

    diagram: Diagram
    state: StageState

    def draw(self, canvas: Canvas, size: Size) -> None:
        self.diagram.draw(canvas, size, self.state, 1.0)


def fitted(canvas: Canvas, size: Size, board: Size) -> AbstractContextManager[None]:
    """Within a `with` block, scale and centre a drawing of size `board` to fit into `size`."""
    scale = min(size.width / board.width, size.height / board.height)
    left = (size.width - scale * board.width) / 2
    return canvas.moved(left, (size.height - scale * board.height) / 2, scale)


def colour_of(state: StageState, row: StageRow, theme: Theme) -> str:
    """Return the colour of a row's agent."""
    return theme.legible(agent_colours(state.colours)[row.agent_index or 0])
