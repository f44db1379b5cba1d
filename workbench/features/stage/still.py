"""The stage as one of the plots."""

from dataclasses import dataclass
from pathlib import Path

from workbench.base.declare import InputError
from workbench.features.stage.drawing.stage import StageDrawing
from workbench.features.stage.shot import Shot
from workbench.figures.canvas import Canvas, Size
from workbench.figures.figure import Figure

STAGE = "stage"
_WIDER = 1.4  # times as wide as a plot


@dataclass(frozen=True)
class Still:
    """The stage as a figure's drawing."""

    shot: Shot
    phase: float = 1.0  # how far the shot's step has been played

    def draw(self, canvas: Canvas, size: Size) -> None:
        stage = StageDrawing(self.shot, Size(size.width * _WIDER, size.height * _WIDER))
        with canvas.moved(0, 0, 1 / _WIDER):
            stage.draw(canvas, self.phase)


def is_film(plot: str, path: Path) -> bool:
    """Whether a file is to be an animation. Raises `InputError` if that plot cannot be one."""
    if path.suffix.lower() != ".gif":
        return False
    if plot != STAGE:
        raise InputError(
            f"{path.name} must end in .png, .svg, .pdf or .csv: "
            f'only the plot "{STAGE}" can be a GIF'
        )
    return True


def still(shot: Shot) -> Figure:
    """A step at rest, after its three beats."""
    caption = f"Step {shot.step:,} of one run: {'; '.join(row.name for row in shot.rows)}."
    return Figure("The stage", caption=caption, tables=shot.tables(), drawing=Still(shot))
