"""What the reports' charts are drawn with. All text given stays text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Protocol

FONT = "Inter, system-ui, Segoe UI, sans-serif"
_LETTER = 7.4  # about the width of one, which only the viewer knows exactly


@dataclass(frozen=True)
class Inks:
    paper: str = "#ffffff"
    text: str = "#1d2430"
    muted: str = "#5d6878"
    rule: str = "#e3e7ed"
    quiet: str = "#8b99ad"
    accent: str = "#1766c2"


class Chart(Protocol):
    @property
    def height(self) -> int: ...

    def svg(self, width: float, inks: Inks, font: str) -> str: ...


def element(
    parts: Iterable[str], width: float, height: int, font: str, titles: Iterable[str]
) -> str:
    """A whole drawing. Its `titles` are for a screen reader."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" '
        f'font-family="{escape(font)}" role="img" aria-label="{escape("; ".join(titles))}">'
        f"{''.join(parts)}</svg>"
    )


def text_width(text: str) -> float:
    return _LETTER * sum(2 if unicodedata.east_asian_width(one) in "WF" else 1 for one in text)


def shortened(text: str, room: float) -> str:
    """From the middle, since names often differ at their ends."""
    if text_width(text) <= room:
        return text
    half = max(int(len(text) * room / text_width(text)) // 2, 1)
    return f"{text[:half]}…{text[-half:]}"


def line(
    x: float, y: float, to_x: float, to_y: float, colour: str, width: int, more: str = ""
) -> str:
    return (
        f'<line x1="{x:.1f}" y1="{y}" x2="{to_x:.1f}" y2="{to_y}" stroke="{colour}" '
        f'stroke-width="{width}" {more}/>'
    )


def text(
    x: float,
    y: float,
    words: str,
    colour: str,
    size: int,
    anchor: str = "start",
    bold: bool = False,
) -> str:
    printable = "".join(one if one.isprintable() else " " for one in words)  # XML allows no others
    return (
        f'<text x="{x:.1f}" y="{y}" fill="{colour}" font-size="{size}" text-anchor="{anchor}" '
        f'font-weight="{600 if bold else 400}">{escape(printable)}</text>'
    )
