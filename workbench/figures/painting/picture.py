"""Saving figures as PNG, SVG, PDF or CSV files."""

import functools
import math
import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from workbench.base.data_table import save_csv
from workbench.base.declare import InputError
from workbench.base.files import write_whole
from workbench.experiment.pictures import PNG_KEY
from workbench.figures.canvas import PLAIN, Size
from workbench.figures.drawing.panels import columns_for, draw_figure
from workbench.figures.figure import Figure
from workbench.figures.page import POINTS_AN_INCH, Page
from workbench.figures.painting.canvas import QtCanvas

FORMATS = ("png", "svg", "pdf", "csv")
# Unless its font size is given, a figure is laid out at least this large and then scaled.
_WHOLE, _ONE_OF_SEVERAL, _PANEL = (640, 260), (480, 260), (230, 190)
_LEAST_ROOM = 110, 80  # the least width and height of a plot, in layout units


@functools.cache
def application() -> object:
    """Return Qt's application, and start one if there is none. Fonts need it."""
    offscreen = ["bandit-workbench", "-platform", "offscreen"] if os.name != "nt" else []
    return QApplication.instance() or QApplication(offscreen)


def _scale(figure: Figure, page: Page, width: float, height: float, is_alone: bool) -> float:
    """Return the factor by which to enlarge a figure that gets `width` × `height` pixels.

    Raise `InputError` if the page's font size leaves no room for the plots.
    """
    count = max(len(figure.panels), 1)
    columns = columns_for(count, width, height)
    rows = math.ceil(count / columns)
    if page.font_size is None:
        wide, high = _WHOLE if is_alone else _ONE_OF_SEVERAL
        return min(width / max(wide, columns * _PANEL[0]), height / max(high, rows * _PANEL[1]))
    scale = page.font_size / POINTS_AN_INCH * page.dpi / PLAIN.pixels
    if width / columns < _LEAST_ROOM[0] * scale or height / rows < _LEAST_ROOM[1] * scale:
        fewer = ", or fewer panels" if count > 1 else ""
        raise InputError(
            f"text of {page.font_size:g} points leaves no room for the plots; "
            f"choose a larger picture or smaller text{fewer}"
        )
    return scale


def _paint(painter: QPainter, figures: Sequence[Figure], page: Page) -> None:
    columns = min(math.ceil(math.sqrt(len(figures))), 3)
    rows = math.ceil(len(figures) / columns)
    width, height = page.width / columns, page.height / rows
    painter.fillRect(QRectF(0, 0, page.width, page.height), QColor(page.theme.paper))
    canvas = QtCanvas(painter, page.theme)
    for at, figure in enumerate(figures):
        scale = _scale(figure, page, width, height, len(figures) == 1)
        is_for_print = page.font_size is not None and not figure.drawing
        side, top = (-4, 0) if is_for_print else (6, 4)  # paper has margins of its own
        size = Size(width / scale - side - max(side, 0), height / scale - 2.5 * top)
        row, column = divmod(at, columns)
        with canvas.moved(column * width + side * scale, row * height + top * scale, scale):
            draw_figure(figure, canvas, size)


def image(figures: Sequence[Figure], page: Page, experiment: str = "") -> QImage:
    """Return the figures as one image, with the TOML text `experiment` in its metadata."""
    application()
    picture = QImage(page.width, page.height, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        _paint(painter, figures, page)
    picture.setDotsPerMeterX(round(page.dpi / 0.0254))
    picture.setDotsPerMeterY(round(page.dpi / 0.0254))
    if experiment:
        picture.setText(PNG_KEY, experiment)
    return picture


def preview(figures: Sequence[Figure], page: Page, room: QSize) -> QImage:
    """Return a picture of the figures as they would be saved, scaled to fit into `room`."""
    scale = min(room.width() / page.width, room.height() / page.height)
    size = (QSizeF(page.width, page.height) * scale).toSize().expandedTo(QSize(1, 1))
    picture = QImage(size, QImage.Format.Format_RGB32)
    picture.fill(QColor(page.theme.paper))
    with QPainter(picture) as painter:
        painter.scale(scale, scale)
        _paint(painter, figures, page)
    return picture


def encoded(figures: Sequence[Figure], suffix: str, page: Page, experiment: str = "") -> bytes:
    """Return the content of a "png", "svg" or "pdf" file with the figures."""
    application()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == "png":
        if not image(figures, page, experiment).save(buffer, "PNG"):  # type: ignore[call-overload]
            raise MemoryError
    elif suffix == "svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the tiny profile cannot clip
        drawing.setOutputDevice(buffer)
        drawing.setResolution(page.dpi)
        drawing.setSize(QSize(page.width, page.height))
        drawing.setViewBox(QRectF(0, 0, page.width, page.height))
        drawing.setTitle(figures[0].title)
        drawing.setDescription(figures[0].caption)
        with QPainter(drawing) as painter:
            _paint(painter, figures, page)
    else:
        document = QPdfWriter(buffer)
        inches = QSizeF(page.width, page.height) / page.dpi
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        document.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
        document.setPageMargins(QMarginsF())
        document.setResolution(page.dpi)
        document.setTitle(figures[0].title)
        with QPainter(document) as painter:
            _paint(painter, figures, page)
    return bytes(buffer.data().data())


def save_figures(figures: Sequence[Figure], path: Path, page: Page, experiment: str = "") -> None:
    """Save the figures in the format of the path's suffix.

    `experiment` is TOML text, which a PNG stores in its metadata.
    """
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in FORMATS:
        raise InputError(f"{path.name} must end in {', '.join(f'.{one}' for one in FORMATS)}")
    if suffix == "csv":
        if len(figures) > 1:
            raise InputError("a CSV file holds the data of one plot; choose one")
        save_csv(path, figures[0].data())
        return
    write_whole(path, encoded(figures, suffix, page, experiment))
