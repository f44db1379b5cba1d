"""Moving about a plot with the keyboard, in place of the pointer."""

import numpy as np

from workbench.figures.canvas import Point
from workbench.figures.drawing.chart import Chart
from workbench.figures.drawing.panels import SmallMultiples
from workbench.figures.marks import HeatTile, Points

_STOPS = 21  # the number of positions that the arrow keys visit on a numeric axis


def stops_in(layout: Chart | SmallMultiples) -> list[Point]:
    """Return the places that the arrow keys visit, in order and in the figure's pixels."""
    charts = layout.charts if isinstance(layout, SmallMultiples) else [((0.0, 0.0), layout)]
    return [
        (left + x, top + y)
        for (left, top), chart in charts
        for x, y in _stops(chart)
        if chart.contains(x, y)
    ]


def _stops(chart: Chart) -> list[Point]:
    """Return the pixel positions that the arrow keys visit in one chart.

    These are the clickable marks if there are any, or else the named ticks, or else evenly spaced
    positions along x.
    """
    figure, x, y = chart.figure, chart.x, chart.y
    picks: list[Point] = []
    for mark in figure.marks:
        if isinstance(mark, HeatTile):
            picks.append((x.pixel(mark.x), y.pixel(mark.y)))
        elif isinstance(mark, Points) and mark.targets:
            picks += zip(x(mark.x).tolist(), y(mark.y).tolist(), strict=True)
    if picks:
        return picks
    if figure.y.names:
        return [((x.start + x.end) / 2, y.pixel(value)) for value in figure.y.names]
    across = x(list(figure.x.names)) if figure.x.names else np.linspace(x.start, x.end, _STOPS)
    return [(one, (y.start + y.end) / 2) for one in across.tolist()]
