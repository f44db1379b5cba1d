"""The size of a picture, and of its text."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.base.declare import InputError, value_of
from workbench.figures.theme import DARK, LIGHT, Theme

SMALLEST, LARGEST = 200, 10_000  # pixels
SMALLEST_TEXT, LARGEST_TEXT = 4, 72  # points
CENTIMETRES_AN_INCH, POINTS_AN_INCH = 2.54, 72
PRINT_DPI, PRINT_TEXT = 300, 9


class PrintSize(NamedTuple):
    """A named size for print, with the font size that suits it."""

    title: str
    centimetres: tuple[float, float]
    font_size: float


SIZES = {
    "column": PrintSize("One column", (8.5, 6.0), 8),
    "two-columns": PrintSize("Two columns", (17.5, 9.0), 8),
    "slide": PrintSize("Slide", (32.0, 18.0), 18),
}
_SIZE_NAME = value_of(forms="", words=tuple(SIZES))
_CENTIMETRES = value_of(forms="list", length=2, above=0, below=1e6)
_PIXELS = value_of(whole=True)
_DPI = value_of(low=10, high=2400)
_FONT_SIZE = value_of(low=SMALLEST_TEXT, high=LARGEST_TEXT, unset="grows with the picture")


@dataclass(frozen=True)
class Page:
    """The size, the resolution and the look of a saved picture."""

    width: int = 1600  # pixels
    height: int = 1000
    dpi: int = 200
    dark: bool = False
    font_size: float | None = None  # in points; by default, text grows with the picture

    def __post_init__(self) -> None:
        _DPI.checked("dpi", self.dpi)
        _FONT_SIZE.checked("font_size", self.font_size)
        if not SMALLEST <= min(self.width, self.height) <= max(self.width, self.height) <= LARGEST:
            raise InputError(
                f"a picture's sides must be from {SMALLEST} to {LARGEST:,} pixels, and this one "
                f"would have {self.width:,} × {self.height:,}"
            )

    @classmethod
    def for_print(
        cls,
        size: str | tuple[float, float],
        dpi: int = PRINT_DPI,
        dark: bool = False,
        font_size: float | None = None,
    ) -> "Page":
        """Return a page for a name in `SIZES`, or for a width and a height in centimetres."""
        usual_text: float = PRINT_TEXT
        if isinstance(size, str):
            _, size, usual_text = SIZES[_SIZE_NAME.checked("size", size)]
        sides = _CENTIMETRES.checked("size in centimetres", size)
        _DPI.checked("dpi", dpi)
        width, height = (round(side / CENTIMETRES_AN_INCH * dpi) for side in sides)
        return cls(width, height, dpi, dark, usual_text if font_size is None else font_size)

    @classmethod
    def asked_for(
        cls,
        width: int | None,
        height: int | None,
        size: str | tuple[float, float] | None,
        font_size: float | None,
        dpi: int | None,
        dark: bool,
    ) -> "Page":
        """Return the page for the size arguments of `save_plot`, with defaults in place of None."""
        if size is None:
            wide = _PIXELS.checked("width", cls.width if width is None else width)
            high = _PIXELS.checked("height", height or wide * 5 // 8)
            dpi = cls.dpi if dpi is None else dpi
            return cls(wide, high, dpi, dark, font_size)
        if width or height:
            raise InputError(
                "give a size in centimetres, or a width and height in pixels, not both"
            )
        return cls.for_print(size, PRINT_DPI if dpi is None else dpi, dark, font_size)

    @property
    def theme(self) -> Theme:
        return DARK if self.dark else LIGHT

    @property
    def centimetres(self) -> tuple[float, float]:
        per_pixel = CENTIMETRES_AN_INCH / self.dpi
        return self.width * per_pixel, self.height * per_pixel
