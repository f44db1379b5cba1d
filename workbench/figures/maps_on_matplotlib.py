"""Draws the marks of maps with matplotlib. Each `draw_` function returns a legend handle."""

from typing import Any

import numpy as np

from workbench.figures.figure import Figure
from workbench.figures.map_marks import Borders, Cells, Dots, Frames, Region, Tag, Veil
from workbench.figures.text import for_matplotlib
from workbench.figures.theme import LIGHT, ink_on

POINTS_A_PIXEL = 0.75
_MOST_TEXTS = 150


def draw_region(mark: Region, ax: Any) -> Any:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    path = Path.make_compound_path(*(Path(ring, closed=True) for ring in mark.rings))
    return ax.add_artist(PathPatch(path, facecolor=mark.colour, lw=0, zorder=0))


def draw_borders(mark: Borders, ax: Any) -> Any:
    gap = np.full((1, 2), np.nan)
    x, y = np.concatenate([piece for path in mark.paths for piece in (path, gap)]).T
    return ax.plot(x, y, color=mark.colour, lw=mark.width * POINTS_A_PIXEL)[0]


def draw_veil(mark: Veil, ax: Any) -> Any:
    from matplotlib.colors import to_rgb

    pixels = np.empty((*mark.opacity.shape, 4))
    pixels[..., :3] = to_rgb(mark.colour)
    pixels[..., 3] = mark.opacity
    extent = *mark.x, *mark.y
    return ax.imshow(pixels, origin="lower", extent=extent, interpolation="bilinear", aspect="auto")


def draw_dots(mark: Dots, ax: Any) -> Any:
    size = (mark.size + mark.rim_width) * POINTS_A_PIXEL
    if mark.crossed:
        return ax.plot(mark.x, mark.y, "x", color=mark.colour, ms=size, mew=1.1)[0]
    rim = {"mec": mark.rim, "mew": mark.rim_width * POINTS_A_PIXEL}
    return ax.plot(mark.x, mark.y, "o", color=mark.colour, ms=size, **rim)[0]


def draw_tag(mark: Tag, ax: Any) -> Any:
    box = {"boxstyle": "round", "fc": mark.colour, "ec": LIGHT.ink, "lw": 0.8}
    style = {"ha": "center", "va": "center", "size": "small", "weight": "bold", "bbox": box}
    return ax.text(mark.x, mark.y, for_matplotlib(mark.text), color=ink_on(mark.colour), **style)


def draw_cells(mark: Cells, ax: Any) -> Any:
    from matplotlib.collections import PolyCollection

    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    squares = np.column_stack([mark.x, mark.y])[:, None] + corners
    gaps: dict[str, Any] = {"edgecolors": LIGHT.paper, "linewidths": 1.5 if mark.texts else 0}
    if len(mark.texts) <= _MOST_TEXTS:
        for at, text in enumerate(mark.texts):
            words = f"{text}\n{mark.notes[at]}" if mark.notes else text
            style = {"ha": "center", "va": "center", "size": "small"}
            ax.text(mark.x[at], mark.y[at], words, color=ink_on(mark.colours[at]), **style)
    return ax.add_collection(PolyCollection(list(squares), facecolors=mark.colours, **gaps), False)


def draw_frames(mark: Frames, ax: Any) -> Any:
    from matplotlib.patches import Rectangle

    width = mark.width * POINTS_A_PIXEL
    style: dict[str, Any] = {"fill": False, "ec": mark.colour, "lw": width, "zorder": 3}
    for left, right, bottom, top in mark.boxes:
        corner = left - 0.5, bottom - 0.5
        ax.add_artist(Rectangle(corner, right - left + 1, top - bottom + 1, **style))
    return Rectangle((0, 0), 1, 1, **style)


def is_map(figure: Figure) -> bool:
    """Tell whether the figure has regions or cells, which leave no free corner for a legend."""
    return any(isinstance(mark, Region | Cells) for mark in figure.marks)


DRAWINGS = (draw_region, draw_borders, draw_veil, draw_dots, draw_tag, draw_cells, draw_frames)
