"""The shapes of the stage that the canvas lacks."""

from collections.abc import Iterable

import numpy as np

from workbench.figures.canvas import Canvas, Pen, Point
from workbench.kernels.layout import Floats


def draw_density(
    canvas: Canvas, spine: float, x: Floats, y: Floats, fill: str, edge: str, opacity: float = 1.0
) -> None:
    """Draw a density curve, filled to the vertical line x = `spine` with this `opacity`."""
    closed = np.concatenate(([spine], x, [spine])), np.concatenate((y[:1], y, y[-1:]))
    canvas.polygon(*closed, fill, opacity=opacity)
    canvas.curve(x, y, Pen(edge, canvas.hairline))


def draw_diamonds(canvas: Canvas, centres: Iterable[Point], radius: float, colour: str) -> None:
    canvas.stamps(((-radius, 0), (0, -radius), (radius, 0), (0, radius)), centres, colour)


def draw_pointer(
    canvas: Canvas, x: float, y: float, size: float, colour: str, opacity: float = 1.0
) -> None:
    """Draw a triangle that points right, with its tip at (x, y)."""
    corners = ((0, 0), (-1.6 * size, -size), (-1.6 * size, size))
    canvas.stamps(corners, [(x, y)], colour, opacity=opacity)
