"""The application's light or dark look, its icons, and its size for a projector."""

import functools
import tomllib

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.folders import RESOURCES
from workbench.plots.theme import DARK, LIGHT, Theme, blend

MODES = ("system", "light", "dark")
_TEXT_POINTS, _PRESENTING = 9.0, 1.35


def _palette(theme: Theme) -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.panel))
    colours = {
        theme.panel: (role.Window, role.AlternateBase),
        theme.paper: (role.Base, role.ToolTipBase, role.HighlightedText),
        theme.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.muted: (role.PlaceholderText,),
        theme.accent: (role.Highlight, role.Link, role.Accent),
        theme.border: (role.Mid,),
        blend(theme.panel, theme.paper, 0.6): (role.Button,),
    }
    for colour, roles in colours.items():
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(theme.faded(theme.muted, 0.4)))
    return palette


def _style(t: Theme) -> str:
    hover, chosen = blend(t.panel, t.ink, 0.09), blend(t.paper, t.accent, 0.2)
    close = (RESOURCES / "close.svg").as_posix()
    return f"""
    QMainWindow::separator {{ background: {t.border}; width: 1px; height: 1px; }}
    QToolBar {{ border: none; border-bottom: 1px solid {t.border}; padding: 3px 6px;
        spacing: 3px; }}
    QToolBar::separator {{ background: {t.border}; width: 1px; margin: 5px 7px; }}
    QStatusBar {{ border-top: 1px solid {t.border}; color: {t.muted}; }}
    QStatusBar::item {{ border: none; }}
    QDockWidget {{ font-weight: bold; titlebar-close-icon: url("{close}"); }}
    QDockWidget::close-button {{ border: none; background: transparent; }}
    QDockWidget::title {{ background: {t.panel}; padding: 6px 8px 2px; }}
    QScrollArea {{ border: none; }}
    QScrollBar {{ background: transparent; width: 9px; height: 9px; }}
    QScrollBar::handle {{ background: {t.faded(t.muted, 0.5)}; border-radius: 3px; margin: 1px;
        min-height: 24px; min-width: 7px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 3px; }}
    QToolButton:hover, QToolButton:pressed {{ background: {hover}; }}
    QToolButton:focus {{ border-color: {t.accent}; }}
    QToolButton::menu-indicator {{ image: none; }}
    QLineEdit QToolButton {{ padding: 0; }}
    #run {{ background: {t.accent}; color: {t.paper}; font-weight: bold; padding: 3px 8px; }}
    #run:hover {{ background: {blend(t.accent, t.ink, 0.15)}; }}
    #run:focus {{ border-color: {t.ink}; }}
    #run:disabled {{ background: {t.border}; color: {t.muted}; }}
    QLineEdit {{ border: 1px solid {t.border}; border-radius: 4px; padding: 2px 3px;
        background: {t.paper}; }}
    QLineEdit:focus {{ border-color: {t.accent}; }}
    QLineEdit[faulty="true"] {{ border-color: {t.danger}; }}
    QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
    QListView, QTreeView, QTableView, QTextBrowser {{ border: 1px solid {t.border};
        border-radius: 4px; selection-background-color: {chosen}; selection-color: {t.ink}; }}
    QListView:focus, QTreeView:focus, QTableView:focus {{ border-color: {t.accent}; }}
    QHeaderView::section {{ background: {t.paper}; color: {t.muted}; border: none;
        border-bottom: 1px solid {t.border}; padding: 2px 4px; }}
    QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {t.border}; }}
    QSlider::sub-page:horizontal {{ border-radius: 2px; background: {t.faded(t.accent, 0.35)}; }}
    QSlider::handle:horizontal {{ width: 10px; margin: -5px 0; border-radius: 7px;
        border: 2px solid {t.accent}; background: {t.paper}; }}
    QSlider::handle:horizontal:focus {{ background: {t.accent}; }}
    QSlider::handle:horizontal:disabled {{ border-color: {t.border}; }}
    QSlider::sub-page:horizontal:disabled {{ background: {t.border}; }}
    QSlider:horizontal {{ min-height: 16px; }}
    QPushButton {{ border: 1px solid {t.border}; border-radius: 4px; padding: 4px 9px;
        background: {blend(t.panel, "#ffffff", 0.06 if t.dark else 0.7)}; }}
    QPushButton:hover {{ background: {hover}; }}
    QPushButton:default {{ background: {chosen}; }}
    QPushButton:focus, QPushButton:pressed {{ border-color: {t.accent}; }}
    QPushButton:disabled {{ background: {t.panel}; }}
    QSplitter::handle {{ background: {t.border}; }}
    QLabel[role="muted"], QToolButton[role="muted"] {{ color: {t.muted}; }}
    QToolButton[role="muted"] {{ padding: 0; }}
    QLabel[role="fault"] {{ color: {t.danger}; }}
    QLabel[role="caution"] {{ color: {t.caution}; }}
    QLabel[role="heading"] {{ font-weight: bold; }}
    QLabel[role="rule"] {{ background: {t.paper}; border: 1px solid {t.border};
        border-radius: 4px; padding: 4px; }}
    #banner {{ background: {blend(t.paper, t.accent, 0.12)}; border-bottom: 1px solid {t.border}; }}
    #banner[faulty="true"] {{ background: {blend(t.paper, t.danger, 0.14)}; }}
    #timeline {{ border-top: 1px solid {t.border}; }}
    QToolTip {{ color: {t.ink}; background: {t.paper}; border: 1px solid {t.border};
        padding: 3px; }}
    """


class Look(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode, self.presenting, self.theme = "system", False, LIGHT
        self._applied: object = None
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def magnification(self) -> float:
        return _PRESENTING if self.presenting else 1.0

    def choose(self, mode: str, presenting: bool) -> None:
        self.mode, self.presenting = mode, presenting
        self.apply()

    def apply(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        if (dark, self.presenting) == self._applied:
            return
        self._applied, self.theme = (dark, self.presenting), DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        font = QFont(application.font())
        # macOS counts 72 points to the inch, the others 96.
        per_inch = application.primaryScreen().logicalDotsPerInch()
        font.setPointSizeF(_TEXT_POINTS * self.magnification * max(1, 96 / per_inch))
        application.setFont(font)
        application.setPalette(_palette(self.theme))
        application.setStyleSheet(_style(self.theme))
        self.changed.emit()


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
            f'fill="none" stroke="{stroke}" stroke-width="2" stroke-linecap="round" '
            'stroke-linejoin="round"/></svg>'
        )
        picture = QPixmap(72, 72)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            QSvgRenderer(drawing.encode()).render(painter)
        made.addPixmap(picture, mode)
    return made


def icon(name: str, colour: str = "") -> QIcon:
    theme = look().theme
    return _icon(name, colour or theme.ink, theme.faded(theme.muted, 0.4))


@functools.lru_cache(maxsize=256)
def swatch(colour: str) -> QIcon:
    patch = QPixmap(32, 32)
    patch.fill(QColor(colour))
    made = QIcon(patch)
    made.addPixmap(patch, QIcon.Mode.Selected)
    return made
