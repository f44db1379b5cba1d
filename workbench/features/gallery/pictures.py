"""The small pictures on the gallery's cards.

An experiment's picture is its real result, simulated beforehand by `python -m tests.docs`. The
other pictures are only illustrations.
"""

import functools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.base.folders import RESOURCES
from workbench.figures.figure import Figure
from workbench.figures.map_marks import Borders, Region
from workbench.figures.marks import Area, Bars, Line, Mark, Points
from workbench.figures.scale import Axis
from workbench.figures.theme import AGENT_COLOURS, Theme, wash

THUMBNAILS = RESOURCES / "thumbnails.json"
_BLUE, _ORANGE, _GREEN = AGENT_COLOURS[:3]


def _bare(marks: Sequence[Mark]) -> Figure:
    """Return a figure with no axes, for marks that lie in the unit square."""
    axis = Axis(span=(0.0, 1.0), names={}, grid=False)
    return Figure(x=axis, y=axis, marks=marks, labels="none")


@functools.cache
def _thumbnails() -> dict[str, Any]:
    return dict(json.loads(THUMBNAILS.read_text(encoding="utf-8")))


def result_of(name: str, theme: Theme) -> Figure:
    """Return the picture of a preset or an example. `name` is its file name without the suffix."""
    if name not in _thumbnails():
        return arms(theme)
    return _bare([_mark(entry, theme) for entry in _thumbnails()[name]])


def _mark(entry: dict[str, Any], theme: Theme) -> Mark:
    """Turn an entry of thumbnails.json into a line, a border or a region to draw.

    The entry's coordinates go from 0 to 1000.
    """
    if "paths" not in entry:
        x, y = (np.array(entry[axis]) / 1000 for axis in "xy")
        return Line(colour=theme.legible(entry["colour"]), x=x, y=y, width=1.8)
    paths = [np.array(path) / 1000 for path in entry["paths"]]
    if "border" in entry:
        return Borders(colour=theme.ink, paths=paths, width=0.9)
    arm = entry["arm"]
    return Region(colour=theme.paper if arm is None else wash(arm, theme), rings=paths)


def arms(theme: Theme) -> Figure:
    """Return a picture of three arms, one of which has been pulled a few times."""
    spread = np.linspace(-2.6, 2.6, 41)
    bell = 0.17 * np.exp(-(spread**2) / 2)
    marks: list[Mark] = []
    for place, mean in ((0.08, 0.42), (0.4, 0.62), (0.72, 0.36)):
        colour = theme.legible(_GREEN) if mean > 0.5 else theme.muted
        marks.append(Area(colour=colour, x=place + bell, y=mean + 0.13 * spread, opacity=0.2))
    rewards = np.array([0.46, 0.57, 0.66, 0.77])
    marks.append(Points(colour=theme.legible(_GREEN), x=np.full(4, 0.44), y=rewards, size=5))
    return _bare(marks)


def variants(theme: Theme) -> Figure:
    """Return a picture of three variants' rates, with their confidence intervals."""
    marks: list[Mark] = []
    for colour, place, rate in ((_BLUE, 0.22, 0.46), (_ORANGE, 0.5, 0.74), (_GREEN, 0.78, 0.36)):
        x, y = np.array([place]), np.array([rate])
        ink = theme.legible(colour)
        marks.append(Bars(colour=theme.faded(ink, 0.68), x=x, low=np.zeros(1), high=y, widest=18))
        marks.append(Points(colour=ink, x=x, y=y, error=np.array([0.15]), size=6))
    return _bare(marks)


def split(theme: Theme) -> Figure:
    """Return a picture of traffic that moves towards the better variant."""
    x = np.linspace(0, 1, 60)
    share = 0.5 - 0.42 / (1 + np.exp(-11 * (x - 0.42)))
    outline = np.concatenate([[0], x, [1]])
    return _bare(
        [
            Area(
                colour=theme.legible(colour),
                x=outline,
                y=np.pad(share, 1, constant_values=side),
                opacity=0.35,
                edge=0,
            )
            for colour, side in ((_BLUE, 0), (_ORANGE, 1))
        ]
    )
