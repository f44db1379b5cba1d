"""Named rows of values with their intervals, in panels side by side, as SVG. It needs no Qt."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workbench.features.abtest.pages.svg import (
    FONT,
    Inks,
    element,
    line,
    shortened,
    text,
    text_width,
)

_HEAD = 34
_ROW = 46
_GAP = 34


@dataclass(frozen=True)
class Entry:
    """One row's value in a panel. With no ends it is a bar from 0; with no value, only its text."""

    text: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    low_text: str = ""
    high_text: str = ""

    @classmethod
    def of(cls, write: Callable[[float], str], value: float, low: float, high: float) -> "Entry":
        return cls(write(value), value, low, high, write(low), write(high))


@dataclass(frozen=True)
class Panel:
    title: str
    entries: Sequence[Entry]
    share: float = 1.0  # of the width, against the other panels'
    zero: str = ""  # names a dashed line at 0
    span: tuple[float, float] | None = None  # by default, that of the entries
    is_muted: bool = False  # no row stands out

    def reach(self) -> tuple[float, float]:
        ends = [end for one in self.entries for end in (one.low, one.high) if math.isfinite(end)]
        if self.zero:
            ends.append(0.0)
        low, high = self.span or (min(ends, default=0.0), max(ends, default=0.0))
        return (low, high) if high > low else (low - 1, low + 1)


@dataclass(frozen=True)
class IntervalChart:
    names: Sequence[str]  # of the rows
    details: Sequence[str]  # a small line under each name
    panels: Sequence[Panel]  # each has an entry for each row
    lit: int | None = None  # the row that stands out

    @property
    def height(self) -> int:
        return _HEAD + _ROW * len(self.names) + 20

    def svg(self, width: float = 820, inks: Inks | None = None, font: str = FONT) -> str:
        """`width` is in pixels, and `font` names a family."""
        inks = inks or Inks()
        longest = max(max(map(text_width, self.names)), 0.85 * max(map(text_width, self.details)))
        left = min(longest + 8, 0.24 * width)
        parts = []
        for at, (name, detail) in enumerate(zip(self.names, self.details, strict=True)):
            top = _HEAD + _ROW * at
            colour = inks.accent if at == self.lit else inks.text
            parts.append(line(0, top, width, top, inks.rule, 1))
            parts.append(text(0, top + 21, shortened(name, left), colour, 14, bold=True))
            parts.append(text(0, top + 37, detail, inks.muted, 11))
        room = (width - left - _GAP * len(self.panels)) / sum(one.share for one in self.panels)
        for panel in self.panels:
            left += _GAP
            parts += self._panel(panel, left, room * panel.share, inks)
            left += room * panel.share
        titles = (panel.title for panel in self.panels)
        return element(parts, width, self.height, font, titles)

    def _panel(self, panel: Panel, left: float, width: float, inks: Inks) -> list[str]:
        low, high = panel.reach()
        # The ends of an interval are written beside it.
        before = max(text_width(one.low_text) for one in panel.entries) * 0.85
        after = max(text_width(one.high_text) for one in panel.entries) * 0.85
        before = before + 8 if before else 0
        after = after + 14 if after else 0

        def x(value: float) -> float:
            return left + before + (value - low) / (high - low) * (width - before - after)

        parts = [text(left, _HEAD - 11, shortened(panel.title, 1.3 * width), inks.muted, 12)]
        if panel.zero:
            bottom = self.height - 18
            parts.append(line(x(0), _HEAD, x(0), bottom, inks.quiet, 1, 'stroke-dasharray="3 3"'))
            parts.append(text(x(0), bottom + 13, panel.zero, inks.muted, 11, "middle"))
        for at, entry in enumerate(panel.entries):
            y = _HEAD + _ROW * at + 31
            is_lit = at == self.lit and not panel.is_muted
            colour = inks.accent if is_lit else inks.quiet
            plain = inks.muted if panel.is_muted else inks.text
            lettering = inks.accent if is_lit else plain
            if math.isnan(entry.value):
                start = x(0) + 8 if panel.zero and x(0) < left + width / 2 else left
                parts.append(text(start, y - 3, entry.text, inks.muted, 12))
            elif math.isnan(entry.low):
                parts.append(line(x(low), y, x(high), y, inks.rule, 6))
                parts.append(line(x(low), y, x(entry.value), y, colour, 6))
                parts.append(text(x(low), y - 10, entry.text, lettering, 13, bold=True))
            else:
                if panel.zero:  # its line passes behind the numbers
                    half = text_width(entry.text) / 2 + 2
                    middle = x(entry.value)
                    parts.append(line(middle - half, y - 15, middle + half, y - 15, inks.paper, 14))
                    start = x(entry.low) - 8 - 0.85 * text_width(entry.low_text)
                    end = x(entry.high) + 8 + 0.85 * text_width(entry.high_text)
                    parts.append(line(start, y, x(entry.low) - 6, y, inks.paper, 12))
                    parts.append(line(x(entry.high) + 6, y, end, y, inks.paper, 12))
                ends = 'stroke-linecap="round" stroke-opacity="0.45"'
                parts += [
                    line(x(entry.low), y, x(entry.high), y, colour, 6, ends),
                    f'<circle cx="{x(entry.value):.1f}" cy="{y}" r="5" fill="{colour}"/>',
                    text(x(entry.value), y - 10, entry.text, lettering, 13, "middle", bold=True),
                    text(x(entry.low) - 8, y + 4, entry.low_text, inks.muted, 11, "end"),
                    text(x(entry.high) + 8, y + 4, entry.high_text, inks.muted, 11),
                ]
        return parts
