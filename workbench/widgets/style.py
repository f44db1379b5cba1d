"""The palette and the style sheet that give Qt's own widgets a theme."""

from PySide6.QtGui import QColor, QPalette

from workbench.base.folders import RESOURCES
from workbench.figures.theme import Theme, blend

HANDLE_WIDTH = 14  # of a slider, in pixels


def palette_of(theme: Theme) -> QPalette:
    """Return Qt's palette for a theme."""
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel))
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


def hairline(theme: Theme) -> str:
    """Return the colour of the thin lines that separate one region from the next."""
    return blend(theme.border, theme.paper, 0.4)


def style_sheet_of(t: Theme, points: float) -> str:
    """Return the style sheet for the theme `t`, with ordinary text of size `points`.

    A widget's property `role` chooses its style.
    """
    hover = blend(t.panel, t.ink, 0.07)
    chosen = blend(t.paper, t.accent, 0.14)
    line = hairline(t)
    up, down, tick = ((RESOURCES / f"{name}.svg").as_posix() for name in ("up", "down", "tick"))
    return f"""
    *[role="paper"] {{ background: {t.paper}; }}
    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
    QMenuBar {{ background: {t.paper}; color: {t.muted}; padding: 1px 6px 0; }}
    QMenuBar::item {{ padding: 3px 8px; border-radius: 4px; background: transparent; }}
    QMenuBar::item:selected {{ background: {hover}; color: {t.ink}; }}
    QMenu {{ background: {t.paper}; border: 1px solid {t.border}; padding: 4px; }}
    QMenu::item {{ padding: 4px 22px 4px 8px; border-radius: 4px; }}
    QMenu::item:selected {{ background: {chosen}; color: {t.ink}; }}
    QMenu::item:disabled {{ color: {t.faded(t.muted, 0.3)}; background: transparent; }}
    QMenu::separator {{ height: 1px; background: {line}; margin: 4px 6px; }}
    QMenu::indicator {{ width: 13px; height: 13px; left: 6px; }}
    QMenu::indicator:checked {{ image: url("{tick}"); }}
    #toolbar {{ background: {t.paper}; border-bottom: 1px solid {line}; }}
    #footer {{ border-top: 1px solid {line}; }}
    #presenter {{ background: {t.panel}; border-top: 1px solid {line}; }}
    #banner {{ background: {blend(t.paper, t.accent, 0.1)}; border-bottom: 1px solid {line}; }}
    #banner[faulty="true"] {{ background: {blend(t.paper, t.danger, 0.14)}; }}
    QStatusBar {{ background: {t.paper}; border-top: 1px solid {line}; color: {t.muted}; }}
    QStatusBar::item {{ border: none; }}
    QProgressBar {{ border: none; border-radius: 2px; background: {line}; }}
    QProgressBar::chunk {{ border-radius: 2px; background: {t.accent}; }}
    QSplitter::handle {{ background: {line}; }}
    QToolTip {{ color: {t.ink}; background: {t.paper}; border: 1px solid {t.border};
        padding: 4px; }}

    QTabWidget::pane {{ border: none; }}
    QTabBar {{ font-weight: 600; qproperty-drawBase: 0; }}
    QTabBar::tab {{ color: {t.muted}; background: transparent; border: none; margin-left: 12px;
        padding: 7px 1px 4px; border-bottom: 2px solid transparent; }}
    QTabBar::tab:hover {{ color: {t.ink}; }}
    QTabBar::tab:selected {{ color: {t.ink}; border-bottom-color: {t.accent}; }}
    QTabBar::tab:focus {{ color: {t.accent}; }}

    QScrollArea {{ border: none; }}
    QAbstractScrollArea::corner {{ background: transparent; border: none; }}
    QScrollBar {{ background: transparent; width: 9px; height: 9px; }}
    QScrollBar::handle {{ background: {t.faded(t.muted, 0.6)}; border-radius: 3px; margin: 1px; }}
    QScrollBar::handle:vertical {{ min-height: 24px; }}
    QScrollBar::handle:horizontal {{ min-width: 24px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}

    QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 3px; }}
    QToolButton:hover, QToolButton:pressed {{ background: {hover}; }}
    QToolButton:checked {{ background: {chosen}; }}
    QToolButton:focus {{ border-color: {t.accent}; }}
    QToolButton::menu-indicator {{ image: none; }}
    QLineEdit QToolButton {{ padding: 0; }}
    QToolButton[role="muted"] {{ color: {t.muted}; padding: 0; background: transparent; }}
    QToolButton[role="link"] {{ color: {t.accent}; background: transparent; padding: 1px 0;
        margin-left: -4px; }}
    QToolButton[role="workspace"] {{ color: {t.muted}; font-weight: 600; padding: 3px 5px; }}
    QToolButton[role="workspace"]:checked {{ color: {t.accent}; }}
    #run {{ background: {t.accent}; color: {t.paper}; font-weight: 600; padding: 3px 10px;
        border-radius: 14px; }}
    #run:hover {{ background: {blend(t.accent, t.ink, 0.15)}; }}
    #run:focus {{ border-color: {t.ink}; }}
    #run:disabled {{ background: {t.border}; color: {t.muted}; }}
    QPushButton {{ border: 1px solid {t.border}; border-radius: 6px; padding: 4px 11px;
        background: {blend(t.panel, "#ffffff", 0.06 if t.dark else 0.9)}; }}
    QPushButton:hover {{ background: {hover}; }}
    QPushButton:default, QPushButton:checked {{ background: {chosen}; }}
    QPushButton:focus, QPushButton:pressed {{ border-color: {t.accent}; }}
    QPushButton:disabled {{ background: {t.panel}; }}
    #invitation {{ background: {t.accent}; color: {t.paper}; font-size: {1.3 * points:.1f}pt;
        font-weight: 600; padding: 8px 34px 8px 28px; border: 2px solid transparent;
        border-radius: 19px; }}
    #invitation:hover {{ background: {blend(t.accent, t.ink, 0.15)}; }}
    #invitation:focus {{ border-color: {t.ink}; }}
    #invitation:disabled {{ background: {t.border}; color: {t.muted}; }}

    QLineEdit, QComboBox, QAbstractSpinBox {{ border: 1px solid {line};
        border-radius: 5px; padding: 2px 4px; background: {t.paper}; }}
    QLineEdit:hover, QComboBox:hover {{ border-color: {t.faded(t.muted, 0.45)}; }}
    QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {t.accent}; }}
    QLineEdit[faulty="true"] {{ border-color: {t.danger}; }}
    QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
    QComboBox {{ padding: 3px 0 3px 6px; combobox-popup: 0; }}
    QComboBox::drop-down {{ border: none; width: 24px; }}
    QComboBox::down-arrow {{ image: url("{down}"); width: 16px; height: 16px; }}
    QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 18px; }}
    QAbstractSpinBox::up-arrow {{ image: url("{up}"); width: 14px; height: 14px; }}
    QAbstractSpinBox::down-arrow {{ image: url("{down}"); width: 14px; height: 14px; }}
    QCheckBox::indicator, QListView::indicator {{ width: 12px; height: 12px; border-radius: 4px;
        border: 1px solid {t.faded(t.muted, 0.45)}; background: {t.paper}; }}
    QCheckBox::indicator:checked, QListView::indicator:checked {{ image: url("{tick}"); }}
    QCheckBox::indicator:focus {{ border-color: {t.accent}; }}

    QListView, QTreeView, QTextBrowser {{ border: 1px solid {line}; border-radius: 6px;
        outline: none; selection-background-color: {chosen}; selection-color: {t.ink}; }}
    QComboBox QListView {{ border-radius: 0; }}
    QListView::item {{ padding: 2px 3px; border-radius: 4px; }}
    QTreeView::item {{ padding: 2px 0; }}
    QListView::item:selected {{ background: {chosen}; color: {t.ink}; }}
    #agents {{ border: none; background: transparent; }}
    #agents::item {{ padding: 3px 4px; }}
    #agents::item:selected {{ background: {t.paper}; border: 1px solid {line}; padding: 2px 3px; }}
    #agents::item:selected:focus {{ border-color: {t.accent}; }}
    QListView:focus, QTreeView:focus {{ border-color: {t.accent}; }}
    QTableView {{ border: none; outline: none; selection-background-color: {chosen};
        selection-color: {t.ink}; }}
    QHeaderView {{ background: {t.paper}; }}
    QHeaderView::section {{ background: {t.paper}; color: {t.muted}; border: none;
        border-bottom: 1px solid {line}; padding: 2px 3px; }}

    QSlider:horizontal {{ min-height: 16px; }}
    QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {line}; }}
    QSlider::sub-page:horizontal {{ border-radius: 2px; background: {t.faded(t.accent, 0.3)}; }}
    QSlider::handle:horizontal {{ width: {HANDLE_WIDTH - 4}px; margin: -5px 0; border-radius: 7px;
        border: 2px solid {t.accent}; background: {t.paper}; }}
    QSlider::handle:horizontal:focus {{ background: {t.accent}; }}
    QSlider::handle:horizontal:disabled {{ border-color: {t.border}; }}
    QSlider::sub-page:horizontal:disabled {{ background: {t.border}; }}

    QLabel[role="muted"] {{ color: {t.muted}; }}
    QLabel[role="fault"] {{ color: {t.danger}; }}
    QLabel[role="caution"] {{ color: {t.caution}; }}
    QLabel[role="heading"] {{ font-weight: 600; }}
    QLabel[role="lead"] {{ font-size: {1.15 * points:.1f}pt; font-weight: 500; }}
    QLabel[role="invitation"] {{ font-size: {1.25 * points:.1f}pt; color: {t.muted}; }}
    #presenter QLabel {{ font-size: {1.35 * points:.1f}pt; }}
    QLabel[role="section"] {{ font-size: {1.4 * points:.1f}pt; font-weight: 600; }}
    QLabel[role="title"] {{ font-size: {1.9 * points:.1f}pt; font-weight: 600; }}
    QLabel[role="rule"] {{ background: {blend(t.paper, t.panel, 0.7)}; border-radius: 6px;
        padding: 5px 6px; }}
    """
