"""What a figure shows, in words, for those who use a screen reader."""

import numpy as np

from workbench.figures.figure import Figure
from workbench.figures.map_marks import Tag
from workbench.figures.marks import Area, Guides, HeatTile, Layer, Line, Mark
from workbench.figures.scale import Axis
from workbench.figures.text import sentences
from workbench.kernels.layout import Floats

_MOST_MARKS = 12
_MOST_PLACES = 4
_CLEAR_TURN = 0.25  # of a curve's range; a smaller peak or dip may be only noise


def in_words(figure: Figure) -> str:
    """Return a few sentences that say what the axes are and what each named mark does."""
    if figure.empty:
        return " ".join(figure.empty.split())
    if figure.panels:
        panels = (f"{one.title}: {in_words(one)}" for one in figure.panels[:_MOST_MARKS])
        return sentences(f"{len(figure.panels)} panels.", figure.caption, *panels)
    axes = " against ".join(filter(None, (figure.y.label, figure.x.label)))
    named = [mark for mark in figure.marks if mark.name]
    named.sort(key=lambda mark: isinstance(mark, Line) and mark.dashed)  # these are only guides
    told = [f"{mark.name} {words}." for mark in named if (words := _described(mark, figure))]
    if len(told) > _MOST_MARKS:
        told[_MOST_MARKS:] = [f"And {len(told) - _MOST_MARKS} more."]
    if tiles := sum(isinstance(mark, HeatTile) for mark in figure.marks):
        told.append(f"A heat map of {tiles:,} cells.")
    if tags := [mark.text for mark in figure.marks if isinstance(mark, Tag)]:
        told.append(f"It marks {', '.join(tags[:_MOST_MARKS])}.")
    return sentences(f"{axes}." if axes else "", figure.caption, *told)


def _value(axis: Axis, value: float) -> str:
    return (axis.names or {}).get(value) or axis.text(value)


def _place(axis: Axis, value: float) -> str:
    return sentences(axis.label, _value(axis, float(round(value)) if axis.whole else value))


def _described(mark: Mark, figure: Figure) -> str:
    """Describe a mark's values, as in "starts at 0, and ends with 5 at Step 100".

    Return "" if the mark has no values.
    """
    if isinstance(mark, Guides):
        axis = figure.y if mark.lying else figure.x
        places = ", ".join(_place(axis, float(one)) for one in mark.x[:_MOST_PLACES])
        return places and f"is at {places}{' and more' if len(mark.x) > _MOST_PLACES else ''}"
    columns = mark.columns()
    if "y" not in columns:
        return ""
    known = np.isfinite(columns["y"])
    x, y = np.asarray(columns["x"])[known], np.asarray(columns["y"])[known]
    if not len(y):
        return ""
    if isinstance(mark, Area):
        return f"peaks at {_place(figure.x, x[y.argmax()])}"
    if (
        figure.y.names is not None and len(y) == 1
    ):  # each row is one thing, and its value lies along x
        return f"is at {_place(figure.x, x[0])}"
    if y.min() == y.max():
        return f"is {figure.y.text(y[0])}"
    if isinstance(mark, Line | Layer):
        return _curve(figure, x, y)
    highest, lowest = (_point(figure, x[at], y[at]) for at in (y.argmax(), y.argmin()))
    return f"is highest with {highest}, and lowest with {lowest}"


def _point(figure: Figure, x: float, y: float) -> str:
    return f"{figure.y.text(y)} at {_place(figure.x, x)}"


def _curve(figure: Figure, x: Floats, y: Floats) -> str:
    clear = _CLEAR_TURN * np.ptp(y)
    turns = {}
    if y.max() > max(y[0], y[-1]) + clear:
        turns[int(y.argmax())] = "peaks"
    if y.min() < min(y[0], y[-1]) - clear:
        turns[int(y.argmin())] = "dips"
    between = "".join(f" {turns[at]} with {_point(figure, x[at], y[at])}," for at in sorted(turns))
    return f"starts at {figure.y.text(y[0])},{between} and ends with {_point(figure, x[-1], y[-1])}"
