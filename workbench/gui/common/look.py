"""The application's light or dark look, its icons, and its size for a projector."""

import contextlib
import functools
import tomllib
from collections.abc import Iterator

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.folders import RESOURCES
from workbench.gui.common.style import palette_of, style_sheet_of
from workbench.plots.theme import DARK, LIGHT, TYPEFACE

MODES = ("system", "light", "dark")
_TEXT_POINTS = 9.0
_SLIDE = QSize(1040, 590)  # the presenter's view is laid out as for a window of this size
_LEAST_ENLARGED = 1.15


class Look(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = "system"
        self.presenting = False
        self.theme = LIGHT
        self._enlargement = _LEAST_ENLARGED
        self._applied: object = None
        self._is_building = False
        self._families = [TYPEFACE, QApplication.font().family()]  # the first that is installed
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def magnification(self) -> float:
        return self._enlargement if self.presenting else 1.0

    def choose(self, mode: str, presenting: bool, room: QSize | None = None) -> None:
        """`room` is the size of the window, which says how much presenting enlarges."""
        if room:
            fits = min(room.width() / _SLIDE.width(), room.height() / _SLIDE.height())
            self._enlargement = max(round(fits, 2), _LEAST_ENLARGED)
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
        # macOS counts 72 points to the inch, the others 96.
        per_inch = application.primaryScreen().logicalDotsPerInch()
        font.setPointSizeF(_TEXT_POINTS * self.magnification * max(1, 96 / per_inch))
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
