"""Draws the app's icon in the formats that Windows and macOS need."""

from pathlib import Path

from PIL import Image, ImageOps, ImageQt
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from recipe.commands import ROOT

SOURCE = ROOT / "resources" / "icon.svg"


def drawn(pixels: int, margin: int = 0) -> Image.Image:
    """Return the icon as a square of this many pixels, with a clear margin inside it."""
    reader = QImageReader(str(SOURCE))
    reader.setScaledSize(QSize(pixels - 2 * margin, pixels - 2 * margin))
    return ImageOps.expand(ImageQt.fromqimage(reader.read()), margin)


def save_banner(path: Path) -> None:
    """Save the picture for the side of the Windows installer's first and last pages."""
    icon = drawn(256)
    banner = Image.new("RGB", (328, 628), icon.getpixel((128, 8)))
    banner.paste(icon, (36, 110), icon)
    banner.save(path)
