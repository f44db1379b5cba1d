"""The canvas that writes SVG for a web page. It needs no Qt, so it also works on a server."""

import base64
import contextlib
import functools
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib import resources
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.figures.canvas import PLAIN, Box, Canvas, Font, Pen, Point, Ruler, Size
from workbench.figures.drawing.panels import draw_figure
from workbench.figures.figure import Figure
from workbench.figures.theme import LIGHT, TYPEFACE, Theme
from workbench.kernels.layout import Floats

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FONT_FAMILIES = f"{TYPEFACE}, system-ui, Segoe UI, sans-serif"
_EM = 1000  # the size at which the font is measured
_BOLD_WIDENING = 1.15
_ANCHORS = {0.0: "start", 0.5: "middle", 1.0: "end"}


@functools.cache
def _measuring_font() -> "FreeTypeFont":
    from PIL import ImageFont

    content = resources.files("ziafont.fonts").joinpath("DejaVuSans.ttf").read_bytes()
    return ImageFont.truetype(io.BytesIO(content), _EM, layout_engine=ImageFont.Layout.BASIC)


@functools.cache
def _advance(character: str) -> float:
    """Return a character's width, as a share of the font's size."""
    is_wide = unicodedata.east_asian_width(character) in "WF"  # the font lacks most of these
    return max(_measuring_font().getlength(character) / _EM, float(is_wide))


class SvgRuler(Ruler):
    """Measures text in DejaVu Sans.

    The reader's browser chooses the font. DejaVu Sans is the widest of the usual choices, so text
    that fits in it also fits in the others.
    """

    def width(self, text: str, font: Font = PLAIN) -> float:
        return sum(map(_advance, text)) * font.pixels * (_BOLD_WIDENING if font.bold else 1)


def _attributes(values: dict[str, Any]) -> str:
    """Return XML attributes. A name's "_" stands for "-", and a value of None is left out."""
    pairs = []
    for name, value in values.items():
        if value is not None:
            text = escape(value) if isinstance(value, str) else f"{round(value, 3):g}"
            pairs.append(f' {name.replace("_", "-")}="{text}"')
    return "".join(pairs)


def _path(x: Iterable[float], y: Iterable[float]) -> str:
    """Return SVG path data for a line through the points, with a gap at each NaN."""
    commands = []
    command = "M"
    for across, down in zip(x, y, strict=True):
        if np.isfinite(across + down):
            commands.append(f"{command}{across:.2f} {down:.2f}")
            command = "L"
        else:
            command = "M"
    return "".join(commands)


def _place(box: Box) -> dict[str, Any]:
    return {"x": box.left, "y": box.top, "width": box.width, "height": box.height}


def _paint(fill: str, edge: str = "", width: float = 1.0, opacity: float = 1.0) -> dict[str, Any]:
    outline = {"stroke": edge, "stroke_width": width} if edge else {}
    return {"fill": fill or "none", "opacity": None if opacity == 1 else opacity, **outline}


def _rendering(smooth: bool) -> dict[str, Any]:
    return {} if smooth else {"shape_rendering": "crispEdges"}


class SvgCanvas(Canvas):
    """Collects SVG elements. `Canvas` explains the methods.

    All text stays text, which a reader can search and copy. TeX is shown as it was typed.
    """

    ruler = SvgRuler()

    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self._parts: list[str] = []

    def svg(self, size: Size, description: str) -> str:
        """Return all that was drawn as one element. A screen reader speaks the `description`."""
        attributes = {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {size.width:g} {size.height:g}",
            "font_family": FONT_FAMILIES,
            "stroke_linejoin": "round",
            "role": "img",
            "aria_label": _printable(description),
        }
        return f"<svg{_attributes(attributes)}>{''.join(self._parts)}</svg>"

    def _add(self, tag: str, content: str = "", **attributes: Any) -> None:
        self._parts.append(f"<{tag}{_attributes(attributes)}>{content}</{tag}>")

    @contextlib.contextmanager
    def _group(self, **attributes: Any) -> Iterator[None]:
        self._parts.append(f"<g{_attributes(attributes)}>")
        yield
        self._parts.append("</g>")

    def moved(
        self, x: float, y: float, scale: float = 1.0
    ) -> contextlib.AbstractContextManager[None]:
        return self._group(transform=f"translate({x:g} {y:g}) scale({scale:g})")

    def clipped(self, box: Box) -> contextlib.AbstractContextManager[None]:
        # SVG ids are shared by the whole web page, so the id is made from the box's coordinates.
        name = "_".join(["clip", *(f"{number:g}" for number in box)])
        self._add("clipPath", f"<rect{_attributes(_place(box))}/>", id=name)
        return self._group(clip_path=f"url(#{name})")

    def _stroke(self, path: str, pen: Pen) -> None:
        dashes = " ".join(f"{length:g}" for length in pen.dashes) or None
        paint = _paint("", pen.colour, pen.width, pen.opacity)
        self._add("path", d=path, stroke_linecap=pen.cap, stroke_dasharray=dashes, **paint)

    def line(self, start: Point, end: Point, pen: Pen) -> None:
        self.lines(*start, *end, pen)

    def lines(self, x0: Any, y0: Any, x1: Any, y1: Any, pen: Pen) -> None:
        ends = np.broadcast(x0, y0, x1, y1)
        self._stroke("".join(_path(one[0::2], one[1::2]) for one in ends), pen)

    def curve(self, x: Floats, y: Floats, pen: Pen) -> None:
        self._stroke(_path(x, y), pen)

    def polygon(
        self,
        x: Floats,
        y: Floats,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
        smooth: bool = True,
    ) -> None:
        known = np.isfinite(x + y)
        if known.any():
            path = _path(x[known], y[known]) + "Z"
            self._add("path", d=path, **_paint(fill, edge, width, opacity), **_rendering(smooth))

    def stamps(
        self,
        corners: tuple[Point, ...],
        centres: Iterable[Point],
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        across, down = np.transpose(corners)
        for x, y in centres:
            self.polygon(x + across, y + down, fill, edge, width, opacity)

    def region(self, rings: Iterable[tuple[Floats, Floats]], fill: str) -> None:
        path = "".join(_path(x, y) for x, y in rings)
        self._add("path", d=path, fill=fill, fill_rule="evenodd")

    def box(
        self,
        box: Box,
        radius: float = 0.0,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        self._add("rect", rx=radius or None, **_place(box), **_paint(fill, edge, width, opacity))

    def boxes(self, boxes: Sequence[Box], fill: str, opacity: float = 1.0) -> None:
        for box in boxes:
            self.box(box, fill=fill, opacity=opacity)

    def tiles(
        self, left: Floats, top: Floats, size: Size, fills: Sequence[str], smooth: bool
    ) -> None:
        with self._group(**_rendering(smooth)):
            for x, y, fill in zip(left, top, fills, strict=True):
                self.box(Box(x, y, *size), fill=fill)

    def oval(self, box: Box, fill: str = "", edge: str = "", width: float = 1.0) -> None:
        radii = {"rx": box.width / 2, "ry": box.height / 2}
        self._add(
            "ellipse", "", cx=box.centre_x, cy=box.centre_y, **radii, **_paint(fill, edge, width)
        )

    def discs(
        self,
        centres: Iterable[Point],
        radius: float,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        for x, y in centres:
            self._add("circle", cx=x, cy=y, r=radius, **_paint(fill, edge, width, opacity))

    def shading(self, box: Box, colour: str, opacity: Floats) -> None:
        from PIL import Image

        alpha = Image.fromarray(np.round(255 * opacity).astype(np.uint8))
        picture = Image.new("RGB", alpha.size, colour)
        picture.putalpha(alpha)
        file = io.BytesIO()
        picture.save(file, "PNG")
        address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        self._add("image", href=address, preserveAspectRatio="none", **_place(box))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        font: Font = PLAIN,
        *,
        anchor: float = 0.0,
        opacity: float = 1.0,
        upright: bool = False,
    ) -> None:
        if not text:
            return
        self._add(
            "text",
            escape(_printable(text)),
            x=x,
            y=y + font.baseline,
            font_size=font.pixels,
            font_weight=600 if font.bold else None,
            text_anchor=_ANCHORS[anchor],
            transform=f"rotate(-90 {x:g} {y:g})" if upright else None,
            **_paint(colour, opacity=opacity),
        )


def _printable(text: str) -> str:
    """Return the text with spaces in place of control characters, which XML does not allow."""
    return "".join(character if character.isprintable() else " " for character in text)


def svg_of(figure: Figure, size: Size, theme: Theme = LIGHT) -> str:
    """Return a figure as an SVG element that can stand in an HTML page."""
    canvas = SvgCanvas(theme)
    draw_figure(figure, canvas, size, flush=True)
    titles = [one.title for one in (figure, *figure.panels)]
    return canvas.svg(size, "; ".join(filter(None, titles)))
