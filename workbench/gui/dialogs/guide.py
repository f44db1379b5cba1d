"""The dialogs of the Help menu."""

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QMessageBox, QTextBrowser, QWidget

from workbench.base.folders import RESOURCES
from workbench.version import __version__
from workbench.widgets import prompts
from workbench.widgets.widgets import Dialog, column


class GuideDialog(Dialog):
    """Shows the quick guide."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Quick guide", 640, 540)
        text = QTextBrowser()
        text.setAccessibleName("Quick guide")
        text.document().setDocumentMargin(12)
        text.setMarkdown((RESOURCES / "guide.md").read_text(encoding="utf-8"))
        self.setLayout(column(text, self.buttons(close="Close"), margin=12))


def about(parent: QWidget) -> None:
    """Show the version and the licences."""
    box = prompts.tell(
        parent,
        f"Bandit Workbench {__version__}\n\nFree software under the MIT licence. It uses Qt "
        f"{qVersion()} and PySide6, © The Qt Company Ltd., under the GNU LGPL version 3.",
    )
    box.setIcon(QMessageBox.Icon.NoIcon)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
