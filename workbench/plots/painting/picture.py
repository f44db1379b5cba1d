"""Figures as PNG, SVG, PDF or CSV files."""

import functools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from workbench.analysis.csvfile import save_csv
from workbench.declare import InputError
from workbench.experiment import Experiment
from workbench.experiment.storage import PNG_KEY, relative_data_file, to_toml
from workbench.files import replacing
from workbench.plots.figure import Figure
from workbench.plots.painting.grid import laid_out
from workbench.plots.stage.painter import StagePainter
from workbench.plots.theme import DARK, LIGHT, Theme

FORMATS = ("png", "svg", "pdf", "csv")
SMALLEST, LARGEST = 200, 10_000
_PANEL = 640  # a figure is always laid out this wide and then scaled, so it keeps its proportions
_STAGE = 1.4  # times as wide as a plot


@dataclass(frozen=True)
class Page:
    width: int = 1600
    height: int = 1000
    dpi: int = 200
    dark: bool = False

    def __post_init__(self) -> None:
        if not SMALLEST <= min(self.width, self.height) <= max(self.width, self.height) <= LARGEST:
            raise InputError(f"a picture's sides must be from {SMALLEST} to {LARGEST:,} pixels")
        if not 10 <= self.dpi <= 2400:
            raise InputError("the resolution must be from 10 to 2,400 dots per inch")

    @property
    def theme(self) -> Theme:
        return DARK if self.dark else LIGHT


@functools.cache
def _application() -> object:
    """Fonts need one, even with no display."""
    offscreen = ["bandit-workbench", "-platform", "offscreen"] if os.name != "nt" else []
    return QApplication.instance() or QApplication(offscreen)


def _paint(painter: QPainter, figures: Sequence[Figure], page: Page) -> None:
    columns = 1 if len(figures) == 1 else 2 if len(figures) <= 4 else 3
    rows = math.ceil(len(figures) / columns)
    width, height = page.width / columns, page.height / rows
    scale = min(width / (_PANEL if columns == 1 else 0.75 * _PANEL), height / 260)
    painter.fillRect(QRectF(0, 0, page.width, page.height), QColor(page.theme.paper))
    for at, figure in enumerate(figures):
        painter.save()
        painter.translate(at % columns * width + 6 * scale, at // columns * height + 4 * scale)
        painter.scale(scale, scale)
        size = QSizeF(width / scale - 12, height / scale - 10)
        if figure.shot:
            painter.scale(1 / _STAGE, 1 / _STAGE)
            StagePainter(figure.shot, size * _STAGE, page.theme).paint(painter, figure.phase)
        else:
            laid_out(figure, size, page.theme, alone=True).paint(painter)
        painter.restore()


def image(figures: Sequence[Figure], page: Page, experiment: str = "") -> QImage:
    """`experiment` is TOML for the picture to carry."""
    _application()
    picture = QImage(page.width, page.height, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        _paint(painter, figures, page)
    picture.setDotsPerMeterX(round(page.dpi / 0.0254))
    picture.setDotsPerMeterY(round(page.dpi / 0.0254))
    if experiment:
        picture.setText(PNG_KEY, experiment)
    return picture


def encoded(figures: Sequence[Figure], suffix: str, page: Page, experiment: str = "") -> bytes:
    _application()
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


def save_figures(
    figures: Sequence[Figure], path: Path, page: Page, experiment: Experiment | None = None
) -> None:
    """The suffix chooses the format. A PNG carries the experiment."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in FORMATS:
        raise InputError(f"{path.name} must end in {', '.join(f'.{one}' for one in FORMATS)}")
    if suffix == "csv":
        if len(figures) > 1:
            raise InputError("a CSV file holds the data of one plot; choose one")
        save_csv(path, figures[0].data())
        return
    folder = path.resolve().parent
    toml = to_toml(experiment, relative_data_file(experiment, folder)) if experiment else ""
    content = encoded(figures, suffix, page, toml)
    with replacing(path) as draft:
        draft.write_bytes(content)
