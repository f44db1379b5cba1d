"""The size of a picture, and of its text."""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from workbench.base.declare import InputError, nearest
from workbench.figures.theme import DARK, LIGHT, Theme

SMALLEST, LARGEST = 200, 10_000  # pixels
SMALLEST_TEXT, LARGEST_TEXT = 4, 72  # points
CENTIMETRES_AN_INCH, POINTS_AN_INCH = 2.54, 72
PRINT_DPI, PRINT_TEXT = 300, 9


class PrintSize(NamedTuple):
    title: str
    centimetres: tuple[float, float]
    font_size: float


SIZES = {
    "column": PrintSize("One column", (8.5, 6.0), 8),
    "two-columns": PrintSize("Two columns", (17.5, 9.0), 8),
    "slide": PrintSize("Slide", (32.0, 18.0), 18),
}


@dataclass(frozen=True)
class Page:
    width: int = 1600  # pixels
    height: int = 1000
    dpi: int = 200
    dark: bool = False
    font_size: float | None = None  # in points; by default, text grows with the picture

    def __post_init__(self) -> None:
        if not 10 <= self.dpi <= 2400:
            raise InputError("the resolution must be from 10 to 2,400 dots per inch")
        if not SMALLEST <= min(self.width, self.height) <= max(self.width, self.height) <= LARGEST:
            raise InputError(
                f"a picture's sides must be from {SMALLEST} to {LARGEST:,} pixels, and this one "
                f"would have {self.width:,} × {self.height:,}"
            )
        size = self.font_size
        if size is not None and not (is_number(size) and SMALLEST_TEXT <= size <= LARGEST_TEXT):
            raise InputError(f"the font size must be from {SMALLEST_TEXT} to {LARGEST_TEXT} points")

    @classmethod
    def for_print(
        cls,
        size: str | tuple[float, float],
        dpi: int = PRINT_DPI,
        dark: bool = False,
        font_size: float | None = None,
    ) -> "Page":
        """`size` is the name of one of `SIZES`, or a width and a height in centimetres."""
        usual_text: float = PRINT_TEXT
        if isinstance(size, str):
            if size not in SIZES:
                raise InputError(f'unknown size "{size}"; {nearest(size, list(SIZES))}')
            _, size, usual_text = SIZES[size]
        is_pair = isinstance(size, tuple | list) and len(size) == 2
        if not (is_pair and all(is_number(side) and 0 < side < 1e6 for side in size)):
            names = ", ".join(f'"{name}"' for name in SIZES)
            raise InputError(f"size must be (width, height) in centimetres, or one of {names}")
        width, height = (round(side / CENTIMETRES_AN_INCH * dpi) for side in size)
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
        """From the arguments of `save_plot`."""
        if size is None:
            width = cls.width if width is None else width
            dpi = cls.dpi if dpi is None else dpi
            return cls(width, height or width * 5 // 8, dpi, dark, font_size)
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


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
