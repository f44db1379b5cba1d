"""The stage as one of the plots."""

from workbench.analysis.stage.shot import Shot
from workbench.plots.figure import Figure

STAGE = "stage"


def still(shot: Shot) -> Figure:
    """A step at rest, after its three beats."""
    caption = f"Step {shot.step:,} of one run: {'; '.join(row.name for row in shot.rows)}."
    return Figure("The stage", caption=caption, tables=shot.tables(), shot=shot)
