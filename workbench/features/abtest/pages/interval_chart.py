"""A chart of named rows, whose values and confidence intervals stand in columns side by side."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workbench.figures.canvas import SHORT_DASHES, Box, Canvas, Font, Pen, Size
from workbench.figures.figure import Figure
from workbench.figures.scale import Scale, Span
from workbench.figures.theme import Theme

_HEAD, _ROW, _FOOT = 34, 46, 20  # heights
_GAP = 34  # before each column
_BAR = 6  # the thickness of a bar or an interval
_BESIDE = 8  # from the end of an interval to its number
_NAME, _VALUE = Font(14, bold=True), Font(13, bold=True)
_TITLE, _DETAIL = Font(12), Font(11)


@dataclass(frozen=True)
class Entry:
    """One row's value in a column.

    A value with no interval is drawn as a bar. If there is no value, only the text is shown.
    """

    text: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    low_text: str = ""
    high_text: str = ""

    @classmethod
    def of(cls, write: Callable[[float], str], value: float, low: float, high: float) -> "Entry":
        """Return the entry for a value and its interval. `write` turns a number into text."""
        return cls(write(value), value, low, high, write(low), write(high))


@dataclass(frozen=True)
class Panel:
    """One column of the chart, with an entry for each row."""

    title: str
    entries: Sequence[Entry]
    share: float = 1.0  # its width, relative to that of the other columns
    zero: str = ""  # if given, a dashed line at 0 has this name
    span: Span | None = None  # the range of the axis; by default it fits the entries
    is_muted: bool = False  # whether it is grey, with no row standing out

    def reach(self) -> Span:
        """Return the lowest and the highest value that the column shows."""
        ends = [end for one in self.entries for end in (one.low, one.high) if math.isfinite(end)]
        if self.zero:
            ends.append(0.0)
        low, high = self.span or (min(ends, default=0.0), max(ends, default=0.0))
        return (low, high) if high > low else (low - 1, low + 1)


@dataclass(frozen=True)
class IntervalChart:
    """The whole chart, which draws itself on a canvas."""

    names: Sequence[str]  # of the rows
    details: Sequence[str]  # a small line under each name
    panels: Sequence[Panel]
    lit: int | None = None  # the index of the highlighted row

    @property
    def height(self) -> int:
        return _HEAD + _ROW * len(self.names) + _FOOT

    @property
    def figure(self) -> Figure:
        return Figure("; ".join(panel.title for panel in self.panels), drawing=self)

    def draw(self, canvas: Canvas, size: Size) -> None:
        shares = sum(panel.share for panel in self.panels)
        room = size.width - _GAP * len(self.panels)
        # The names may take only what the columns do not need for their values.
        least_unit = max(
            canvas.ruler.width(entry.text if math.isfinite(entry.value) else "", _VALUE)
            / panel.share
            for panel in self.panels
            for entry in panel.entries
        )
        left = self._draw_names(
            canvas, size.width, min(0.35 * size.width, room - shares * least_unit)
        )
        unit = (room - left) / shares
        for panel in self.panels:
            column = Box(left + _GAP, _HEAD, unit * panel.share, _ROW * len(self.names))
            title_room = min(column.width + _GAP - _BESIDE, size.width - column.left)
            _draw_title(canvas, panel.title, column, title_room)
            self._draw_panel(canvas, panel, column)
            left = column.right

    def _draw_names(self, canvas: Canvas, width: float, most: float) -> float:
        """Draw each row's name, detail and dividing line, and return the width that the names take.

        A name that is wider than `most` is shortened.
        """
        theme, ruler = canvas.theme, canvas.ruler
        widest_name = min(max(map(ruler.width_in(_NAME), self.names)), most)
        room = max(widest_name, *map(ruler.width_in(_DETAIL), self.details))
        for at, (name, detail) in enumerate(zip(self.names, self.details, strict=True)):
            top = _HEAD + _ROW * at
            colour = theme.accent if at == self.lit else theme.ink
            canvas.line((0, top + 0.5), (width, top + 0.5), Pen(_faint(theme)))
            canvas.text(0, top + 16, ruler.cut_middle(name, room, _NAME), colour, _NAME)
            canvas.text(0, top + 33, detail, theme.muted, _DETAIL)
        return room

    def _draw_panel(self, canvas: Canvas, panel: Panel, column: Box) -> None:
        theme, width_of = canvas.theme, canvas.ruler.width_in(_DETAIL)
        # The ends of an interval are written beside it.
        before = max(width_of(entry.low_text) for entry in panel.entries)
        after = max(width_of(entry.high_text) for entry in panel.entries)
        start = column.left + (before + _BESIDE if before else 0)
        end = column.right - (after + _BESIDE + 2 if after else 0)
        scale = Scale(*panel.reach(), False, start, max(end, start + 1))
        if panel.zero:
            x, pen = scale.pixel(0), Pen(theme.quiet, dashes=SHORT_DASHES)
            canvas.line((x, column.top), (x, column.bottom + 2), pen)
            canvas.text(x, column.bottom + 11, panel.zero, theme.muted, _DETAIL, anchor=0.5)
        for at, entry in enumerate(panel.entries):
            y = column.top + _ROW * at + 31
            colour, lettering = theme.quiet, theme.muted if panel.is_muted else theme.ink
            if at == self.lit and not panel.is_muted:
                colour = lettering = theme.accent
            if math.isnan(entry.value):
                follows_zero = panel.zero and scale.pixel(0) < column.centre_x
                x = scale.pixel(0) + _BESIDE if follows_zero else column.left
                canvas.text(x, y - 7, entry.text, theme.muted, _TITLE)
            elif math.isnan(entry.low):
                canvas.line((scale.start, y), (scale.end, y), Pen(_faint(theme), _BAR))
                canvas.line((scale.start, y), (scale.pixel(entry.value), y), Pen(colour, _BAR))
                canvas.text(scale.start, y - 15, entry.text, lettering, _VALUE)
            else:
                _draw_interval(canvas, entry, scale, y, colour, lettering)


def _faint(theme: Theme) -> str:
    return theme.faded(theme.border, 0.4)


def _draw_title(canvas: Canvas, title: str, column: Box, room: float) -> None:
    """Write a column's title above it, on two lines if it needs them."""
    lines = canvas.ruler.wrapped(title, room, _TITLE, most=2)
    for at, line in enumerate(reversed(lines)):
        y = column.top - (15 if len(lines) == 1 else 11 + 14 * at)
        canvas.text(column.left, y, line, canvas.theme.muted, _TITLE)


def _draw_interval(
    canvas: Canvas, entry: Entry, scale: Scale, y: float, colour: str, lettering: str
) -> None:
    low, value, high = map(scale.pixel, (entry.low, entry.value, entry.high))
    numbers = (
        (value, y - 15, entry.text, lettering, _VALUE, 0.5),
        (low - _BESIDE, y, entry.low_text, canvas.theme.muted, _DETAIL, 1),
        (high + _BESIDE, y, entry.high_text, canvas.theme.muted, _DETAIL, 0),
    )
    for x, middle, text, ink, font, anchor in numbers:
        # A box in the background colour hides the line at 0 where it would cross the number.
        width = canvas.ruler.width(text, font)
        patch = Box(x - anchor * width, middle - font.pixels / 2, width, font.pixels)
        canvas.box(patch.grown(1), fill=canvas.theme.paper)
        canvas.text(x, middle, text, ink, font, anchor=anchor)
    canvas.line((low, y), (high, y), Pen(colour, _BAR, 0.45, cap="round"))
    canvas.discs([(value, y)], 5, colour)
