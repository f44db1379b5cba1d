"""A figure: marks on two axes, with a title, a caption and a legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.base.data_table import Table, table
from workbench.figures.canvas import Drawable
from workbench.figures.marks import Layer, Line, Mark
from workbench.figures.readout import Readout, ReadoutLines
from workbench.figures.scale import Axis

LABELS = ("auto", "curves", "legend", "none")  # where the curves' names go


@dataclass(frozen=True, eq=False)
class Figure:
    """A plot as plain data, which can be pickled and drawn on any canvas or by matplotlib."""

    title: str = ""
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    marks: Sequence[Mark] = ()
    caption: str = ""  # shown in the window and in saved pictures
    footnote: str = ""  # added to the caption in saved pictures only
    empty: str = ""  # if given, this message is shown in place of the marks
    readout: Readout | None = None  # the hover text; by default, the named lines' values
    tables: Sequence[Table] | None = None  # its data; by default, that of the named marks
    labels: str = "auto"  # one of LABELS
    panels: Sequence["Figure"] = ()  # small multiples, in place of axes and marks
    tells_averaging: bool = True  # whether the x label says so when points are averaged
    is_square: bool = False  # whether both axes are drawn equally long
    drawing: Drawable | None = None  # a picture that draws itself, in place of axes and marks

    def keys(self) -> list[Mark]:
        """Return the marks that belong in the legend, one for each name."""
        marks = [*self.marks, *(mark for panel in self.panels for mark in panel.marks)]
        return list({mark.name: mark for mark in marks if mark.name and mark.keyed}.values())

    def reading(self, x: float, y: float) -> ReadoutLines:
        """Return the lines of text to show while the pointer is at these values of x and y."""
        if self.readout:
            return self.readout.reading(x, y, self.x.log)
        lines: ReadoutLines = []
        for mark in self.marks:
            if not (isinstance(mark, Line | Layer) and mark.name and len(mark.x)):
                continue
            if not mark.x[0] - 0.5 <= x <= mark.x[-1] + 0.5:
                continue
            at = round(float(np.interp(x, mark.x, np.arange(len(mark.x)))))
            value = self.y.text(mark.y[at])
            if isinstance(mark, Line) and mark.error is not None:
                row = slice(at, at + 1)
                low, high = replace(mark, y=mark.y[row], error=mark.error[row]).edges
                value += f" ± {self.y.text(max(high[0] - mark.y[at], mark.y[at] - low[0]))}"
            lines.append((mark, f"{mark.name}: {value}"))
        place = self.x.text(round(x) if self.x.whole else x)
        return [(None, f"{self.x.label} {place}"), *lines[:14]] if lines else []

    def data(self) -> Sequence[Table]:
        """Return the values behind the marks as tables, without any averaging or smoothing."""
        if self.tables:
            return self.tables
        if self.panels:
            return self._data_of_panels()
        headings = {"x": _heading(self.x, "x"), "y": _heading(self.y, "y")}
        pieces = []
        for mark in self.marks:
            if mark.name and (columns := mark.columns()):
                values = {key: columns.get(key, math.nan) for key in ("x", "y", "low", "high")}
                named = {headings.get(key, key): value for key, value in values.items()}
                pieces.append(table(len(columns["x"]), {"series": mark.name} | named))
        return pieces

    def _data_of_panels(self) -> list[Table]:
        alike = len({panel.y.label for panel in self.panels}) == 1
        pieces: list[tuple[int, Table]] = []
        for panel in self.panels:
            named = panel if alike else replace(panel, y=Axis("Value"))
            for piece in named.data():
                rows = len(next(iter(piece.values())))
                pieces.append((rows, table(rows, {"panel": panel.title}) | piece))
        # Panels may have different columns, such as reward and regret. NaN fills the gaps.
        gaps = {name: math.nan for _, piece in pieces for name in piece}
        return [table(rows, gaps | piece) for rows, piece in pieces]


def _heading(axis: Axis, otherwise: str) -> str:
    return axis.label.lower().replace(" ", "_") or otherwise
