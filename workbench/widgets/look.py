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
SMALLEST_WINDOW = QSize(1040, 590)  # the layout fits into this with text of the usual size
_LEAST_ENLARGED = 1.15
_SAMPLE = "Each of the 10 arms pays a random reward"


def _most_magnification(room: QSize, smallest: QSize = SMALLEST_WINDOW) -> float:
    """Return how many times the text can be enlarged before the layout outgrows `room`."""
    return round(min(room.width() / smallest.width(), room.height() / smallest.height()), 2)


def text_size_for(system_font: QFont, screen: QSize) -> float:
    """Return the factor that makes text as large as the system's, as far as the screen allows."""
    factor = QFontInfo(system_font).pixelSize() / _TEXT_PIXELS
    return max(1, min(factor, _most_magnification(screen)))


def letters(count: float) -> int:
    """Return the width in pixels of this many average letters, in the window's present font."""
    sample = QFontMetricsF(QApplication.font()).horizontalAdvance(_SAMPLE)
    return round(count * sample / len(_SAMPLE))


class Look(QObject):
    """The theme and the text size of the whole application. Get it from `look()`."""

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
        """The factor by which text and sizes are enlarged now."""
        return max(self.text_size, self._enlargement if self.presenting else 1)

    def choose(
        self,
        mode: str,
        presenting: bool,
        room: QSize | None = None,
        needed: QSize = SMALLEST_WINDOW,
    ) -> None:
        """Change the look.

        Args:
            mode: One of `MODES`.
            presenting: Whether text is enlarged for the presenter's view.
            room: The size of the window, which decides how much it is enlarged.
            needed: The room that the window's content needs with text of the usual size.
        """
        if room:
            self._enlargement = max(_most_magnification(room, needed), _LEAST_ENLARGED)
        self.mode = mode
        self.presenting = presenting
        self.apply()

    def apply(self) -> None:
        """Give the application the chosen font, palette and style sheet, if they have changed."""
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        if (dark, self.magnification, self.presenting) == self._applied:
            return
        self._applied = (dark, self.magnification, self.presenting)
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
        """Put off styling until the block ends, so that new widgets are styled only once."""
        self._is_building = True
        try:
            yield
        finally:
            self._is_building = False
            self._set_style_sheet()


@functools.cache
def look() -> Look:
    """Return the application's one `Look`."""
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
    """Tell whether there is an icon with this name."""
    return name in _paths()


def icon(name: str, colour: str = "") -> QIcon:
    """Return the named icon in a colour, which by default is that of the theme's text."""
    theme = look().theme
    return _icon(name, colour or theme.ink, theme.faded(theme.muted, 0.4))


@functools.lru_cache(maxsize=256)
def swatch(colour: str) -> QIcon:
    """Return an icon that is a dot of this colour."""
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
