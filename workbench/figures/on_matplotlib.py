"""The matplotlib back end. It makes ordinary artists, which users can change afterwards.

It does not use the canvas, because matplotlib keeps data coordinates and makes its own layout.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.base.declare import InputError
from workbench.figures import maps_on_matplotlib as maps
from workbench.figures.figure import Figure
from workbench.figures.labelling import Curve, end_of, named_curves, rows_with_shapes, spread_out
from workbench.figures.maps_on_matplotlib import POINTS_A_PIXEL
from workbench.figures.marks import Area, Bars, Guides, HeatTile, Layer, Line, Mark, Points, banded
from workbench.figures.scale import Axis, covering
from workbench.figures.text import for_matplotlib, sentences, wrapped
from workbench.figures.theme import LIGHT, ink_on
from workbench.figures.thinning import thinned

_MARKERS = "os^Dv"
_LETTERS_AN_INCH = 16  # of a caption
_MOST_POINTS = 1000  # of a line
_MOST_NAMES = 8  # the most curves labelled at their ends when `labels` is "auto"


def plot(figure: Figure, ax: Any = None) -> Any:
    """Draw a figure on the matplotlib axes `ax`, or on new axes, and return the axes.

    A figure with several panels needs a sequence of axes, one for each panel.
    """
    if figure.drawing:
        raise InputError("the stage cannot be drawn with matplotlib; save_plot draws it")
    panels = figure.panels or [figure]
    if ax is None:
        ax = _new_axes(len(panels))
    every = np.ravel(ax)
    if len(every) < len(panels):
        raise InputError(f"this figure has {len(panels)} panels; pass as many axes, or none")
    for at, (panel, one) in enumerate(zip(panels, every, strict=False)):
        if figure.panels and figure.labels in ("auto", "legend"):
            panel = replace(panel, labels="none" if at and panel.keys() else "legend")
        _draw_panel(panel, one)
    return ax


def _new_axes(count: int) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise InputError("this needs matplotlib: pip install matplotlib") from None
    if count == 1:
        return pyplot.subplots(layout="constrained")[1]
    columns = math.ceil(math.sqrt(count)) if count > 3 else count
    rows = math.ceil(count / columns)
    size = 3.4 * columns, 2.7 * rows
    every = pyplot.subplots(rows, columns, figsize=size, layout="constrained")[1].ravel()
    for spare in every[count:]:
        spare.remove()
    return every[:count]


def _draw_heading(figure: Figure, ax: Any) -> None:
    letters = max(int(ax.bbox.width / ax.figure.dpi * _LETTERS_AN_INCH), 20)
    lines = [for_matplotlib(line) for line in wrapped(figure.caption, letters, len)]
    ax.set_title(for_matplotlib(figure.title), loc="left", pad=6 + 11 * len(lines))
    if lines:
        place = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        ax.annotate("\n".join(lines), (0, 1), (0, 3), size=8, color=LIGHT.muted, **place)


def _draw_panel(figure: Figure, ax: Any) -> None:
    _draw_heading(figure, ax)
    if figure.empty:
        ax.text(0.5, 0.5, figure.empty, ha="center", wrap=True, transform=ax.transAxes)
        return
    x_span = covering(figure.x, [mark.reach(None)[0] for mark in figure.marks])
    shown = thinned(figure.marks, figure.x, x_span, _MOST_POINTS)
    y_span = covering(figure.y, [mark.reach(x_span)[1] for mark in shown.marks])
    note = f"({shown.note})" if shown.note and figure.tells_averaging else ""
    ax.set_xlabel(sentences(for_matplotlib(figure.x.label), note))
    ax.set_ylabel(for_matplotlib(figure.y.label))
    ax.set(xscale="log" if figure.x.log else "linear", yscale="log" if figure.y.log else "linear")
    _set_ticks(ax.xaxis, figure.x)
    _set_ticks(ax.yaxis, figure.y)
    ax.set(xlim=x_span, ylim=y_span)
    ax.spines[["top", "right"]].set_visible(False)
    bands = banded(shown.marks)
    for line in bands:
        ax.fill_between(
            line.x, *line.edges, color=line.colour, alpha=LIGHT.band_opacity(len(bands)), lw=0
        )
    artists = {mark: _draw(mark, ax) for mark in shown.marks}
    for line, rows in rows_with_shapes(shown.marks).items():
        artists[line].set_markevery([*rows, -1])
    if figure.is_square:
        ax.set_box_aspect(1)
    if figure.labels == "none":
        return
    curves = [] if figure.labels == "legend" else named_curves(shown.marks)
    if figure.labels == "auto" and len(curves) > _MOST_NAMES:
        curves = []
    names: dict[Curve, str] = {curve: curve.name for curve in curves}
    names |= {one: one.end_label for one in shown.marks if isinstance(one, Line) and one.end_label}
    _name_ends(ax, names)
    keyed = replace(figure, marks=shown.marks).keys()
    keys = {mark.name: artists[mark] for mark in keyed if mark not in names}
    if keys:
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if maps.is_map(figure) else {}
        ax.legend(keys.values(), map(for_matplotlib, keys), frameon=False, **beside)


def _set_ticks(drawn: Any, axis: Axis) -> None:
    from matplotlib import ticker

    if axis.names is not None:
        drawn.set_ticks(list(axis.names), [for_matplotlib(name) for name in axis.names.values()])
        drawn.set_minor_locator(ticker.NullLocator())
    elif axis.percent:
        drawn.set_major_formatter(ticker.PercentFormatter(1))


def _name_ends(ax: Any, names: dict[Curve, str]) -> None:
    from matplotlib import rcParams

    found = ((end_of(curve, ax.get_xlim()[1]), curve) for curve in names)
    ends = sorted(((end[1], end[0], curve) for end, curve in found if end), key=lambda end: end[0])
    points = 72 / ax.figure.dpi
    bottom, top = ax.bbox.intervaly * points
    limits = ax.get_ylim()
    places = [(x, min(max(y, limits[0]), limits[1])) for y, x, _ in ends]
    ideal = [ax.transData.transform(place)[1] * points for place in places]
    middles = spread_out(ideal, [1.2 * rcParams["font.size"]] * len(ends), bottom, top + 5)
    for place, height, middle, (_, _, curve) in zip(places, ideal, middles, ends, strict=True):
        ax.annotate(
            for_matplotlib(names[curve]),
            place,
            (6, middle - height),
            textcoords="offset points",
            va="center",
            color=LIGHT.lettering(curve.colour),
            annotation_clip=False,
        )


def _marker(shape: int, size: float, colour: str) -> dict[str, Any]:
    is_hollow = shape // len(_MARKERS) % 2
    return {
        "marker": _MARKERS[shape % len(_MARKERS)],
        "markersize": size * POINTS_A_PIXEL,
        "markerfacecolor": "none" if is_hollow else colour,
    }


def _stroke(mark: Line | Guides) -> dict[str, Any]:
    return {
        "color": mark.colour,
        "linewidth": mark.width * POINTS_A_PIXEL,
        "linestyle": "--" if mark.dashed else "-",
        "label": for_matplotlib(mark.name),
    }


@functools.singledispatch
def _draw(mark: Mark, ax: Any) -> Any:
    """Draw a mark on matplotlib axes, and return the artist to use as its legend handle."""
    raise InputError(f"matplotlib cannot draw the {type(mark).__name__} of this figure")


@_draw.register
def _line(mark: Line, ax: Any) -> Any:
    end = {}
    if mark.shape is not None:
        end = _marker(mark.shape, 6, mark.colour) | {"markevery": [-1]}
    return ax.plot(mark.x, mark.y, **_stroke(mark), **end)[0]


@_draw.register
def _layer(mark: Layer, ax: Any) -> Any:
    if mark.y[-1] > 0.06:
        middle = mark.x[-1], mark.base[-1] + mark.y[-1] / 2
        ax.text(
            *middle,
            for_matplotlib(f"{mark.name} "),
            ha="right",
            va="center",
            color=ink_on(mark.colour),
        )
    return ax.fill_between(mark.x, mark.base, mark.base + mark.y, color=mark.colour, lw=0)


@_draw.register
def _area(mark: Area, ax: Any) -> Any:
    if mark.word and np.isfinite(mark.y).any():
        peak = np.nanargmax(mark.y)
        colour = LIGHT.lettering(mark.colour)
        ax.text(
            mark.x[peak],
            mark.y[peak],
            for_matplotlib(mark.word),
            ha="center",
            va="bottom",
            color=colour,
        )
    fill, edge = (mark.colour, mark.opacity), mark.edge * POINTS_A_PIXEL
    return ax.fill(mark.x, mark.y, facecolor=fill, edgecolor=mark.colour, lw=edge)[0]


@_draw.register
def _points(mark: Points, ax: Any) -> Any:
    if mark.error is not None:
        ax.vlines(mark.x, *mark.edges, color=mark.colour, lw=0.9)
    style = _marker(mark.shape, mark.size, mark.colour) | {"linestyle": "-" if mark.joined else ""}
    return ax.plot(mark.x, mark.y, color=mark.colour, label=for_matplotlib(mark.name), **style)[0]


@_draw.register
def _bars(mark: Bars, ax: Any) -> Any:
    if mark.widest > 10:
        draw = ax.barh if mark.lying else ax.bar
        return draw(mark.x, mark.high - mark.low, 0.7, mark.low, color=mark.colour)
    draw = ax.hlines if mark.lying else ax.vlines
    return draw(mark.x, mark.low, mark.high, color=mark.colour, lw=mark.widest * POINTS_A_PIXEL)


@_draw.register
def _guides(mark: Guides, ax: Any) -> Any:
    drawn: Sequence[Any]
    if mark.column:
        drawn = [ax.axvspan(x - 0.45, x + 0.45, fill=False, color=mark.colour) for x in mark.x]
    else:
        draw = ax.axhline if mark.lying else ax.axvline
        drawn = [draw(x, **_stroke(mark)) for x in mark.x]
    return drawn[0] if drawn else None


@_draw.register
def _tile(mark: HeatTile, ax: Any) -> Any:
    ink = ink_on(mark.colour)
    ax.text(mark.x, mark.y, mark.text, ha="center", va="center", color=ink, size="small")
    across = mark.x - 0.5, mark.x + 0.5
    return ax.fill_between(across, mark.y - 0.5, mark.y + 0.5, fc=mark.colour, ec="white")


for _drawing in maps.DRAWINGS:
    _draw.register(_drawing)
