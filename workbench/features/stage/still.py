"""The stage as a figure, so that it can be saved like the plots."""

from dataclasses import dataclass
from pathlib import Path

from workbench.base.declare import InputError
from workbench.features.stage.drawing.stage import StageDrawing
from workbench.features.stage.state import StageState
from workbench.figures.canvas import Canvas, Size
from workbench.figures.figure import Figure

STAGE = "stage"
_WIDER = 1.4  # the stage is laid out this many times as wide as a plot, and then shrunk


@dataclass(frozen=True)
class StagePicture:
    """One instant of the stage, which draws itself on a canvas."""

    state: StageState
    progress: float = 1.0  # how far the step has been played, from 0 to 1

    def draw(self, canvas: Canvas, size: Size) -> None:
        stage = StageDrawing(self.state, Size(size.width * _WIDER, size.height * _WIDER))
        with canvas.moved(0, 0, 1 / _WIDER):
            stage.draw(canvas, self.progress)


def is_film(plot: str, path: Path) -> bool:
    """Tell whether `path` is a GIF. Raise `InputError` if it is but `plot` is not the stage."""
    if path.suffix.lower() != ".gif":
        return False
    if plot != STAGE:
        raise InputError(
            f"{path.name} must end in .png, .svg, .pdf or .csv: "
            f'only the plot "{STAGE}" can be a GIF'
        )
    return True


def still(state: StageState) -> Figure:
    """Return a figure of the stage at the end of a step."""
    caption = f"Step {state.step:,} of one run: {'; '.join(row.name for row in state.rows)}."
    return Figure("The stage", caption=caption, tables=state.tables(), drawing=StagePicture(state))
