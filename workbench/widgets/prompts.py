"""Short questions and messages."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from workbench.base.declare.errors import plain_message
from workbench.data.tables.origin import SUFFIXES
from workbench.widgets.widgets import sentence

Button = QMessageBox.StandardButton


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:60] or "experiment"


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(icon, "Bandit Workbench", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def tell(parent: QWidget | None, text: str, details: str = "") -> QMessageBox:
    box = _box(parent, QMessageBox.Icon.Warning, text, Button.Ok)
    box.setDetailedText(details)
    box.open()
    return box


def complain(parent: QWidget, attempt: str, error: BaseException) -> None:
    tell(parent, f"{attempt}\n\n{sentence(plain_message(error) or repr(error))}")


def ask(
    parent: QWidget,
    text: str,
    buttons: Button,
    default: Button,
    names: Mapping[Button, str] | None = None,
) -> Button:
    """`names` gives some of the buttons other words."""
    box = _box(parent, QMessageBox.Icon.Question, text, buttons)
    for button, name in (names or {}).items():
        box.button(button).setText(name)
    box.setDefaultButton(default)
    return Button(box.exec())


def may_replace(parent: QWidget, folder: Path, names: Sequence[str]) -> bool:
    """Asks only if there are files that would be replaced."""
    if not names:
        return True
    question = f"{folder} already holds {', '.join(names)}.\n\nReplace them?"
    return ask(parent, question, Button.Yes | Button.Cancel, Button.Cancel) == Button.Yes


def file_to_open(parent: QWidget, title: str, start: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start), f"{kinds};;All files (*)")
    return Path(name) if name else None


def data_to_import(parent: QWidget, start: Path) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    return file_to_open(parent, "Import data", start, f"Data ({patterns})")


def file_to_write(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    """The dialog adds the suffix itself, so that it asks before replacing the real file."""
    dialog = QFileDialog(parent, title, str(suggestion), f"*{suggestion.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def folder(parent: QWidget, title: str, start: Path) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return Path(name) if name else None
