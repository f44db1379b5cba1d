"""Turns a lesson's text into the HTML that Qt lays out, on the screen and in a report."""

import base64
import functools
import html
import itertools
import math
import re
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter

from workbench.base.spoken_maths import spoken
from workbench.features.lessons.prose import LatexFormula, Numbers, Passage
from workbench.figures.painting.typeset import typeset
from workbench.figures.theme import Theme

_INLINE, _DISPLAY = 1.14, 1.26  # the maths font looks smaller than text of the same size
_PUNCTUATION = re.compile(r"[.,;:?!]+")
_LIST_INDENT = 40  # pixels that Qt adds to a list's margin, whatever the size of its text


@dataclass(frozen=True)
class Typography:
    """The colours and sizes with which a lesson's text is set."""

    theme: Theme
    pixels: int  # the size of the text
    width: int  # the width of the column of text; a wider formula is shrunk to fit
    density: float  # how many dots a formula's picture has for each pixel

    def html(self, passage: Passage, numbers: Numbers) -> str:
        """Return a passage as HTML, with each formula as a picture."""
        body = _punctuated(passage).html(numbers, functools.partial(_formula, self))
        body = body.replace("<th>", '<th align="left">')
        padding = round(0.3 * self.pixels)
        table = f'<table width="100%" cellspacing="0" cellpadding="{padding}">'
        return body.replace("<table>", table)

    @property
    def style(self) -> str:
        """The `<style>` element for the HTML that the method `html` returns."""
        theme, size = self.theme, self.pixels
        leading = f"line-height: {round(1.48 * size)}px; -qt-line-height-type: fixed"
        indent = round(1.7 * size) - _LIST_INDENT
        return f"""<style>
        body {{ font-size: {size}px; color: {theme.ink}; }}
        p {{ margin-top: 0; margin-bottom: {round(0.7 * size)}px; {leading}; }}
        p.apart {{ line-height: 100%; -qt-line-height-type: proportional; }}
        li {{ {leading}; margin-bottom: 2px; }}
        ul, ol {{ margin-top: 0; margin-bottom: {round(0.7 * size)}px; margin-left: {indent}px; }}
        table {{ margin-top: {size // 2}px; margin-bottom: {size // 2}px; }}
        th {{ color: {theme.muted}; font-weight: normal; }}
        th, td {{ border-bottom: 1px solid {theme.border}; }}
        h2 {{ margin-top: {2 * size}px; }}
        .live {{ color: {theme.accent}; }}
        .muted {{ color: {theme.muted}; }}
        .missing {{ color: {theme.danger}; }}
        </style>"""


def _punctuated(passage: Passage) -> Passage:
    """Move punctuation into the formula before it, since Qt may break a line after any picture."""
    pieces = list(passage.pieces)
    for at, (formula, text) in enumerate(itertools.pairwise(passage.pieces)):
        marks = _PUNCTUATION.match(text) if isinstance(text, str) else None
        if marks and isinstance(formula, LatexFormula):
            pieces[at] = replace(formula, pieces=(*formula.pieces, rf"\text{{{marks[0]}}}"))
            pieces[at + 1] = marks.string[marks.end() :]
    return Passage(tuple(pieces))


def embedded(picture: bytes, width: int, height: int, description: str, style: str = "") -> str:
    """Return an `<img>` element that holds a PNG picture inside it."""
    source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    size = f'width="{width}" height="{height}"'
    return f'<img src="{source}" {size} alt="{html.escape(description)}" style="{style}">'


@functools.lru_cache(maxsize=256)
def _formula(typography: Typography, latex: str, display: bool) -> str:
    """Typeset LaTeX as an `<img>` element that sits on the text's baseline."""
    pixels = typography.pixels * (_DISPLAY if display else _INLINE)
    formula = typeset(latex, pixels, inline=not display)
    shrink = min(1.0, (typography.width - 4) / max(formula.width, 1))
    shrink = min(shrink, 10 * pixels / max(formula.height, 1))
    # Qt can only centre a picture on the line, a quarter of the letter x above the baseline.
    font = QFont()
    font.setPixelSize(typography.pixels)
    centre = QFontMetricsF(font).xHeight() / 4
    if display:
        centre = shrink * (formula.ascent - formula.descent) / 2
    half = math.ceil(max(shrink * formula.ascent - centre, shrink * formula.descent + centre, 0))
    half = max(half, math.ceil(0.8 * typography.pixels))  # Qt would lift a picture that is lower
    width, height = math.ceil(shrink * formula.width) + 2, 2 * half + 2
    density = typography.density
    image = QImage(round(width * density), round(height * density), QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(density, density)
        painter.translate(1, height / 2 + centre)
        painter.scale(shrink, shrink)
        formula.paint(painter, 0, 0, typography.theme.ink)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    tag = embedded(
        bytes(buffer.data().data()), width, height, spoken(latex), "vertical-align: middle"
    )
    return f'<p class="apart" align="center">{tag}</p>' if display else tag
