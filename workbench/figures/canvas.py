"""The canvas: the shapes and text that every plot, stage and chart is drawn with.

Places and sizes are in pixels, and y grows downwards. A colour is written as "#rrggbb".
The back ends are `painting.canvas.QtCanvas` and `svg.SvgCanvas`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Protocol

from workbench.figures.text import Width, cut_end, cut_middle, wrapped
from workbench.figures.theme import Theme
from workbench.kernels.layout import Floats

Point = tuple[float, float]
Dashes = tuple[float, ...]  # the lengths of a dash and of a gap; empty for a solid line
LONG_DASHES: Dashes = (5, 3.5)
SHORT_DASHES: Dashes = (3, 3)


class Size(NamedTuple):
    """A width and a height."""

    width: float
    height: float


class Box(NamedTuple):
    """A rectangle whose sides are parallel to the edges of the canvas."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre_x(self) -> float:
        return self.left + self.width / 2

    @property
    def centre_y(self) -> float:
        return self.top + self.height / 2

    def grown(self, margin: float) -> "Box":
        """Return the box with a margin added on every side. A negative margin shrinks it."""
        left, top, width, height = self
        return Box(left - margin, top - margin, width + 2 * margin, height + 2 * margin)

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        shares_x = self.left < other.right and other.left < self.right
        return shares_x and self.top < other.bottom and other.top < self.bottom


class Pen(NamedTuple):
    """The look of a line."""

    colour: str
    width: float = 1.0
    opacity: float = 1.0
    dashes: Dashes = ()
    cap: Literal["butt", "square", "round"] = "butt"  # a butt end stops exactly at the end point


class Font(NamedTuple):
    """The size and the weight of text."""

    pixels: int = 11
    bold: bool = False
    tabular: bool = False  # all digits are equally wide, so a changing number does not shake

    @property
    def baseline(self) -> float:
        """The distance from the middle of a line of text down to its baseline."""
        return 0.36 * self.pixels


PLAIN = Font()


class Ruler(ABC):
    """Measures text for one back end, so that a layout can be made before anything is drawn."""

    @abstractmethod
    def width(self, text: str, font: Font = PLAIN) -> float:
        """Return the width of one line of text."""

    def overhang(self, text: str, font: Font = PLAIN) -> tuple[int, int]:
        """Return the pixels by which TeX formulas in the text reach above and below plain text."""
        return 0, 0

    def width_in(self, font: Font) -> Width:
        """Return a function that measures text in this font."""
        return lambda text: self.width(text, font)

    def cut_end(self, text: str, room: float, font: Font = PLAIN) -> str:
        """Return the text, with "…" in place of its end if it is wider than `room`."""
        return cut_end(text, room, self.width_in(font))

    def cut_middle(self, text: str, room: float, font: Font = PLAIN) -> str:
        """Return the text, with "…" in place of its middle if it is wider than `room`."""
        return cut_middle(text, room, self.width_in(font))

    def wrapped(self, text: str, room: float, font: Font = PLAIN, *, most: int) -> list[str]:
        """Return the text in at most `most` lines that fit `room`. What is left over is cut."""
        lines = wrapped(text, room, self.width_in(font))
        if len(lines) > most:
            lines[most - 1 :] = [" ".join(lines[most - 1 :])]
        return [self.cut_end(line, room, font) for line in lines]


class Canvas(ABC):
    """A surface to draw on.

    The methods for closed shapes share these arguments: `fill` is the colour inside, and `edge`
    is the colour of the outline. Either can be "" for none. `width` is the width of the outline,
    and `opacity` applies to both. With `smooth=False` the edges of a shape snap to whole pixels.

    Attributes:
        theme: the colours of the light or the dark look.
        ruler: measures text as this canvas draws it.
        is_live: whether the picture is drawn many times a second. Speed then matters more than
            the finest detail.
    """

    theme: Theme
    ruler: Ruler
    is_live = False

    @property
    def hairline(self) -> float:
        """The line width, in pixels, for a thin curve that must be quick to draw."""
        return 1.0

    @abstractmethod
    def moved(self, x: float, y: float, scale: float = 1.0) -> AbstractContextManager[None]:
        """Put the origin at (x, y) and enlarge by `scale`, for the length of a `with` block."""

    @abstractmethod
    def clipped(self, box: Box) -> AbstractContextManager[None]:
        """Hide whatever is drawn outside the box, for the length of a `with` block."""

    @abstractmethod
    def line(self, start: Point, end: Point, pen: Pen) -> None:
        """Draw one straight line."""

    @abstractmethod
    def lines(self, x0: Any, y0: Any, x1: Any, y1: Any, pen: Pen) -> None:
        """Draw many straight lines. Each coordinate is an array, or one number for all lines.

        A line is left out if one of its coordinates is NaN.
        """

    @abstractmethod
    def curve(self, x: Floats, y: Floats, pen: Pen) -> None:
        """Draw a line through the points, with a gap wherever a coordinate is NaN."""

    def hairlines(self, x: Floats, rows: Floats, colours: Sequence[str]) -> None:
        """Draw a thin curve over the same x for each row of y values."""
        for y, colour in zip(rows, colours, strict=True):
            self.curve(x, y, Pen(colour, self.hairline))

    @abstractmethod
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
        """Draw a closed shape through the points. Points with a NaN are left out."""

    @abstractmethod
    def stamps(
        self,
        corners: tuple[Point, ...],
        centres: Iterable[Point],
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        """Draw one convex shape at each centre. Its `corners` are measured from the centre."""

    @abstractmethod
    def region(self, rings: Iterable[tuple[Floats, Floats]], fill: str) -> None:
        """Fill the area inside closed outlines, each a pair of x and y arrays.

        An outline that lies inside another makes a hole.
        """

    @abstractmethod
    def box(
        self,
        box: Box,
        radius: float = 0.0,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        """Draw a rectangle whose corners are rounded by `radius`."""

    @abstractmethod
    def boxes(self, boxes: Sequence[Box], fill: str, opacity: float = 1.0) -> None:
        """Fill many rectangles with one colour."""

    @abstractmethod
    def tiles(
        self, left: Floats, top: Floats, size: Size, fills: Sequence[str], smooth: bool
    ) -> None:
        """Fill many rectangles of one size, each with its own colour.

        Tiles that touch show seams if they are `smooth`.
        """

    @abstractmethod
    def oval(self, box: Box, fill: str = "", edge: str = "", width: float = 1.0) -> None:
        """Draw the ellipse that fits into a box."""

    @abstractmethod
    def discs(
        self,
        centres: Iterable[Point],
        radius: float,
        fill: str = "",
        edge: str = "",
        width: float = 1.0,
        opacity: float = 1.0,
    ) -> None:
        """Draw a circle around each centre."""

    def dots(self, x: Floats, y: Floats, radius: float, fill: str) -> None:
        """Draw plain discs at the points. A back end may have a quicker way for thousands."""
        self.discs(zip(x.tolist(), y.tolist(), strict=True), radius, fill)

    @abstractmethod
    def shading(self, box: Box, colour: str, opacity: Floats) -> None:
        """Cover a box with a colour whose opacity changes smoothly.

        `opacity` is a grid of equal cells, by row and column from the top left.
        """

    @abstractmethod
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
        """Write one line of text, with its middle at the height y.

        Args:
            anchor: 0 if the text starts at x, 0.5 if it is centred there, and 1 if it ends there.
            upright: whether the text is turned around (x, y) so that it reads upwards.
        """


class Drawable(Protocol):
    """Any object that can draw itself on a canvas, such as the animated stage."""

    def draw(self, canvas: Canvas, size: Size) -> None: ...
