"""Shares from 0 to 100% as curves, in panels side by side, as SVG. It needs no Qt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.base.numerals import short
from workbench.features.abtest.pages.svg import (
    FONT,
    Inks,
    element,
    line,
    shortened,
    text,
    text_width,
)
from workbench.kernels.layout import Floats

_TOP = 26
_BOTTOM = 62
_LEFT = 38
_GAP = 26
_DASHES = 'stroke-dasharray="5 3"'


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    colour: str
    x: Floats
    y: Floats
    is_dashed: bool = False
    is_lit: bool = False
    ends_in_dot: bool = False

    def stroke(self) -> str:
        dashes = _DASHES if self.is_dashed else ""
        return f'stroke="{self.colour}" stroke-width="{2.8 if self.is_lit else 1.4}" {dashes}'


@dataclass(frozen=True)
class CurvePanel:
    title: str
    x_label: str
    span: tuple[float, float]
    curves: Sequence[Curve]
    goal: float  # a share that is ruled across
    planned: float | None = None  # an x that is ruled upright
    unit: str = ""  # after each number on the x axis


@dataclass(frozen=True)
class CurveChart:
    panels: Sequence[CurvePanel]
    keys: Sequence[Curve]  # one legend serves all panels
    goal_name: str
    note: str  # after the legend, if there is room
    plot_height: int = 170

    @property
    def height(self) -> int:
        return _TOP + self.plot_height + _BOTTOM

    def svg(self, width: float = 820, inks: Inks | None = None, font: str = FONT) -> str:
        """`width` is in pixels, and `font` names a family."""
        inks = inks or Inks()
        room = (width + _GAP - 12) / len(self.panels)
        parts = self._legend(width, inks)
        for at, panel in enumerate(self.panels):
            parts += self._panel(panel, at * room, room - _GAP - _LEFT, inks)
        titles = (panel.title for panel in self.panels)
        return element(parts, width, self.height, font, titles)

    def _legend(self, width: float, inks: Inks) -> list[str]:
        parts = []
        left = 0.0
        y = self.height - 8
        for key in self.keys:
            parts.append(f'<path d="M{left:.1f} {y - 4}h20" {key.stroke()}/>')
            parts.append(text(left + 25, y, key.name, inks.text, 11, bold=key.is_lit))
            left += 42 + (0.82 if key.is_lit else 0.76) * text_width(key.name)
        if left + 0.76 * text_width(self.note) < width:
            parts.append(text(width, y, self.note, inks.muted, 11, "end"))
        return parts

    def _panel(self, panel: CurvePanel, edge: float, width: float, inks: Inks) -> list[str]:
        left = edge + _LEFT
        low, high = panel.span

        def x(value: float) -> float:
            return round(left + (value - low) / (high - low) * width, 1)

        def y(share: float) -> float:
            return round(_TOP + (1 - share) * self.plot_height, 1)

        parts = [text(edge, 13, panel.title, inks.text, 12, bold=True)]
        for share in (0, 0.5, 1):
            parts.append(line(left, y(share), left + width, y(share), inks.rule, 1))
            parts.append(text(left - 6, y(share) + 4, f"{share:.0%}", inks.muted, 11, "end"))
        for tick in _ticks(high):
            parts.append(
                text(x(tick), y(0) + 15, short(tick) + panel.unit, inks.muted, 11, "middle")
            )
        label = shortened(panel.x_label, 1.2 * width)
        parts.append(text(left + width / 2, y(0) + 30, label, inks.muted, 11, "middle"))
        dots = 'stroke-dasharray="1 3"'
        parts.append(line(left, y(panel.goal), left + width, y(panel.goal), inks.muted, 1, dots))
        parts.append(text(left + 3, y(panel.goal) + 12, self.goal_name, inks.muted, 10))
        if panel.planned is not None:
            parts.append(line(x(panel.planned), y(0), x(panel.planned), y(1), inks.muted, 1, dots))
            parts.append(text(x(panel.planned) + 4, y(0) - 5, "as planned", inks.muted, 10))
        for curve in sorted(panel.curves, key=lambda one: one.is_lit):
            points = " ".join(f"{x(a)},{y(b)}" for a, b in zip(curve.x, curve.y, strict=True))
            look = f'fill="none" stroke-linejoin="round" {curve.stroke()}'
            parts.append(f'<polyline points="{points}" {look}/>')
            if curve.ends_in_dot:
                centre = f'cx="{x(curve.x[-1])}" cy="{y(curve.y[-1])}"'
                parts.append(
                    f'<circle {centre} r="{4 if curve.is_lit else 3}" fill="{curve.colour}"/>'
                )
        return parts


def _ticks(last: float) -> list[float]:
    """From 0, at most seven round numbers."""
    decade = 10.0 ** math.floor(math.log10(last / 6))
    step = next(decade * factor for factor in (1, 2, 5, 10) if last / (decade * factor) <= 6.5)
    return [round(step * count, 12) for count in range(int(last / step + 1e-9) + 1)]
