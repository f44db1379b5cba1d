"""Typesetting TeX as outlines, which Qt can fill in any colour, on screen and in vector files."""

import functools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker

from workbench.base.declare import InputError

MOST_CHARACTERS = 1000
_OPERATORS = {
    r"\argmax": r"\operatorname*{argmax}",
    r"\argmin": r"\operatorname*{argmin}",
}
_SUBSCRIPTED = re.compile(r"\\(argm(?:ax|in))_(\w|\{[^{}]*\})")


@dataclass(frozen=True)
class TypesetFormula:
    """One line of mathematics. Its origin is the left end of its baseline."""

    outline: QPainterPath
    width: float
    ascent: float
    descent: float
    symbols: tuple[tuple[str, QRectF], ...]  # each letter or name, and where it stands

    @property
    def height(self) -> float:
        return self.ascent + self.descent

    @property
    def unknown_commands(self) -> list[str]:
        """The TeX commands that the typesetter does not know, and so draws as plain text."""
        return [name for name, _ in self.symbols if re.fullmatch(r"\\[A-Za-z]+", name)]

    def paint(self, painter: QPainter, x: float, baseline: float, colour: str) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(x, baseline)
        painter.fillPath(self.outline, QColor(colour))
        painter.restore()

    def symbol_at(self, point: QPointF) -> tuple[str, QRectF] | None:
        """Return the nearest symbol and its box, or None if no symbol is close to `point`.

        The point is measured from the formula's origin.
        """
        near = [one for one in self.symbols if one[1].adjusted(-3, -4, 3, 4).contains(point)]
        return min(near, key=lambda one: (one[1].center() - point).manhattanLength(), default=None)


@functools.cache
def load_typesetter() -> Any:
    """Import the typesetter. This takes a tenth of a second, so a thread may do it early."""
    # raised inside ziamath
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from ziamath.config import config
        from ziamath.zmath import Latex

    config.svg2 = False  # plain paths, in place of references to shared glyphs
    return Latex


@functools.lru_cache(maxsize=512)
def typeset(tex: str, pixels: float = 16, inline: bool = False) -> TypesetFormula:
    """Typeset one line of TeX. Raise `InputError` if it cannot be read.

    Args:
        tex: the formula, without dollar signs.
        pixels: the font's size.
        inline: whether to keep fractions and sums low, to fit into a line of text.
    """
    if len(tex) > MOST_CHARACTERS:
        raise InputError(f"a formula can have {MOST_CHARACTERS:,} characters at most")
    latex = load_typesetter()
    spelt = _SUBSCRIPTED.sub(r"\\underset{\2}{\\\1}\\;", tex)
    for name, markup in _OPERATORS.items():
        spelt = spelt.replace(name, markup)
    drawing = Element("svg")
    try:
        root = latex(spelt, size=pixels, inline=inline).node
        root.draw(0, 0, drawing)
    except Exception as error:  # the parser's errors share no base class
        raise InputError(f"cannot read the formula {tex}") from error
    outline = _outline(drawing)
    # A long subscript under the first symbol can stick out to the left.
    overhang = max(-outline.boundingRect().left(), 0)
    outline.translate(overhang, 0)
    box = outline.boundingRect()
    width = max(box.right(), root.bbox.xmax + overhang)
    symbols = tuple(_symbols(root, overhang, 0))
    return TypesetFormula(outline, width, -box.top(), box.bottom(), symbols)


def _outline(drawing: Element) -> QPainterPath:
    outline = QPainterPath()
    outline.setFillRule(Qt.FillRule.WindingFill)
    strokes = []  # such as the frame of a box, or the line that cancels a term
    for shape in (*drawing.iter("path"), *drawing.iter("rect")):
        if width := shape.get("stroke-width"):
            stroker = QPainterPathStroker()
            stroker.setWidth(float(width))
            strokes.append(stroker.createStroke(_path_of(shape)))
        else:
            outline.addPath(_path_of(shape))
    return functools.reduce(QPainterPath.united, strokes, outline)


def _path_of(shape: Element) -> QPainterPath:
    path = QPainterPath()
    if shape.tag == "rect":
        path.addRect(*(float(shape.get(side, 0)) for side in ("x", "y", "width", "height")))
    pens: dict[str, Any] = {
        "M": path.moveTo,
        "L": path.lineTo,
        "Q": path.quadTo,
        "C": path.cubicTo,
        "Z": path.closeSubpath,
    }
    for command, numbers in re.findall(r"([MLQCZ])([^MLQCZ]*)", shape.get("d", "")):
        pens[command](*map(float, numbers.replace(",", " ").split()))
    return path


def _symbols(node: Any, x: float, y: float) -> Iterator[tuple[str, QRectF]]:
    if node.mtag in ("mi", "mo"):
        box = node.bbox
        place = QRectF(x + box.xmin, y - box.ymax, box.xmax - box.xmin, box.ymax - box.ymin)
        yield (node.element.text or "").strip(), place
        return
    for (across, down), child in zip(getattr(node, "nodexy", ()), node.nodes, strict=False):
        yield from _symbols(child, x + across, y + down)
