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
        """Return what a screen reader calls it."""

    def draw(self, canvas: Canvas, size: Size, state: StageState, progress: float) -> None:
        """Draw it. `progress` is how far the step has been played, from 0 to 1."""


@dataclass(frozen=True)
class DiagramPicture:
    """A diagram at the end of a step, which draws itself in a figure."""

    diagram: Diagram
    state: StageState

    def draw(self, canvas: Canvas, size: Size) -> None:
        self.diagram.draw(canvas, size, self.state, 1.0)


def fitted(canvas: Canvas, size: Size, board: Size) -> AbstractContextManager[None]:
    """Centre a board of a fixed size, as large as fits, for the length of a `with` block."""
    scale = min(size.width / board.width, size.height / board.height)
    left = (size.width - scale * board.width) / 2
    return canvas.moved(left, (size.height - scale * board.height) / 2, scale)


def colour_of(state: StageState, row: StageRow, theme: Theme) -> str:
    """Return the colour of a row's agent."""
    return theme.legible(agent_colours(state.colours)[row.agent_index or 0])
