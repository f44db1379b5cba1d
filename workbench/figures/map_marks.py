"""The marks of maps, such as the policy map. Like the other marks, each is plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.figures.marks import Mark
from workbench.figures.scale import Span
from workbench.kernels.layout import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Region(Mark):
    """A filled area inside closed outlines (`rings`). A hole's outline runs the opposite way."""

    rings: Sequence[Floats]  # each has shape (points, 2), for x and y


@dataclass(frozen=True, eq=False, kw_only=True)
class Borders(Mark):
    """Lines between regions."""

    paths: Sequence[Floats]  # each has shape (points, 2), for x and y
    width: float = 1.4


@dataclass(frozen=True, eq=False, kw_only=True)
class Veil(Mark):
    """A see-through colour over the earlier marks, whose opacity is given on a grid."""

    x: Span  # of the grid's first and last column
    y: Span
    opacity: Floats  # [row, column], from the bottom left


@dataclass(frozen=True, eq=False, kw_only=True)
class Dots(Mark):
    """Many small discs. Each has a rim, so that it shows on a region of its own colour."""

    x: Floats
    y: Floats
    rim: str
    size: float = 4.5
    rim_width: float = 0.8
    crossed: bool = False  # crosses in place of discs


@dataclass(frozen=True, eq=False, kw_only=True)
class Tag(Mark):
    """A short text in a small coloured box, which is kept inside the plot."""

    x: float
    y: float
    text: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Cells(Mark):
    """Unit squares of a table. Each has a text and a smaller note, shown where there is room."""

    x: Floats
    y: Floats
    colours: Sequence[str]
    texts: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Frames(Mark):
    """Outlines around blocks of cells."""

    boxes: Sequence[tuple[float, float, float, float]]  # the first and last x, the first and last y
    width: float = 1.6
