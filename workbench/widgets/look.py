"""The application's light or dark look, its icons, and the size of its text."""

import contextlib
import functools
import tomllib
from collections.abc import Iterator

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.base.folders import RESOURCES
from workbench.figures.theme import DARK, LIGHT, TYPEFACE
from workbench.widgets.style import palette_of, style_sheet_of

MODES = ("system", "light", "dark")
_TEXT_PIXELS = 12
_SMALLEST_WINDOW = QSize(1040, 590)  # that the layout fits into, with text of the usual size
_LEAST_ENLARGED = 1.15
_SAMPLE = "Each of the 10 arms pays a random reward"


def _most_magnification(room: QSize) -> float:
    smallest = _SMALLEST_WINDOW
    return round(min(room.width() / smallest.width(), room.height() / smallest.height()), 2)


def text_size_for(system_font: QFont, screen: QSize) -> float:
    """How many times the usual size the text is. It follows the system's, if that fits."""
    wanted = QFontInfo(system_font).pixelSize() / _TEXT_PIXELS
    return max(1, min(wanted, _most_magnification(screen)))


def letters(count: float) -> int:
    """The width in pixels of so many average letters, in the font that the window has now."""
    sample = QFontMetricsF(QApplication.font()).horizontalAdvance(_SAMPLE)
    return round(count * sample / len(_SAMPLE))


class Look(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = "system"
        self.presenting = False
        self.theme = LIGHT
        screen = QApplication.primaryScreen().availableSize()
        self.text_size = text_size_for(QApplication.font(), screen)
        self._enlargement = _LEAST_ENLARGED
        self._applied: object = None
        self._is_building = False
        self._families = [TYPEFACE, QApplication.font().family()]  # the first that is installed
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def magnification(self) -> float:
        return max(self.text_size, self._enlargement if self.presenting else 1)

    def choose(self, mode: str, presenting: bool, room: QSize | None = None) -> None:
        """`room` is the size of the window, which says how much presenting enlarges."""
        if room:
            self._enlargement = max(_most_magnification(room), _LEAST_ENLARGED)
        self.mode = mode
        self.presenting = presenting
        self.apply()

    def apply(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        if (dark, self.magnification) == self._applied:
            return
        self._applied = (dark, self.magnification)
        self.theme = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        font = QFont(application.font())
        font.setFamilies(self._families)
        per_inch = application.primaryScreen().logicalDotsPerInch()  # 72 on a Mac, else 96
        font.setPointSizeF(_TEXT_PIXELS * self.magnification * 72 / per_inch)
        application.setFont(font)
        application.setPalette(palette_of(self.theme))
        if not self._is_building:
            self._set_style_sheet()
        self.changed.emit()

    def _set_style_sheet(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        sheet = style_sheet_of(self.theme, application.font().pointSizeF())
        if sheet != application.styleSheet():
            # Replacing a sheet restyles each widget once for each of its ancestors.
            application.setStyleSheet("")
            application.setStyleSheet(sheet)

    @contextlib.contextmanager
    def building(self) -> Iterator[None]:
        """Styles what is built meanwhile once at the end, and not each time that it is nested."""
        self._is_building = True
        try:
            yield
        finally:
            self._is_building = False
            self._set_style_sheet()


@functools.cache
def look() -> Look:
    return Look()


@functools.cache
def _paths() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "icons.toml").read_text(encoding="utf-8"))


@functools.cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    made = QIcon()
    for mode, stroke in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        drawing = (
            f'<svg width="72" height="72" viewBox="0 0 24 24"><path d="{_paths()[name]}" '
            f'fill="none" stroke="{stroke}" stroke-width="1.8" stroke-linecap="round" '
            'stroke-linejoin="round"/></svg>'
        )
        picture = QPixmap(72, 72)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            QSvgRenderer(drawing.encode()).render(painter)
        made.addPixmap(picture, mode)
    return made


def has_icon(name: str) -> bool:
    return name in _paths()


def icon(name: str, colour: str = "") -> QIcon:
    theme = look().theme
    return _icon(name, colour or theme.ink, theme.faded(theme.muted, 0.4))


@functools.lru_cache(maxsize=256)
def swatch(colour: str) -> QIcon:
    patch = QPixmap(32, 32)
    patch.fill(Qt.GlobalColor.transparent)
    with QPainter(patch) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(patch.rect())
    made = QIcon(patch)
    made.addPixmap(patch, QIcon.Mode.Selected)
    return made
