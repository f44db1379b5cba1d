"""The stage as one of the plots."""

from pathlib import Path

from workbench.analysis.stage.shot import Shot
from workbench.declare import InputError
from workbench.plots.figure import Figure

STAGE = "stage"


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
    return Figure("The stage", caption=caption, tables=shot.tables(), shot=shot)
