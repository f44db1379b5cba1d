"""Message boxes, questions and file dialogs. They never read text as HTML."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from workbench.base.declare.errors import plain_message
from workbench.base.declare.kinds import HOW_TO_LOAD
from workbench.data.tables.origin import SUFFIXES
from workbench.widgets.widgets import sentence

Button = QMessageBox.StandardButton


def file_stem(title: str) -> str:
    """Return a file name without a suffix for a title: "My Test" gives "my-test"."""
    return "-".join(re.findall(r"\w+", title.lower()))[:60] or "experiment"


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(icon, "Bandit Workbench", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def tell(parent: QWidget | None, text: str, details: str = "") -> QMessageBox:
    """Show a warning, and return its box without waiting for the user."""
    box = _box(parent, QMessageBox.Icon.Warning, text, Button.Ok)
    box.setDetailedText(details)
    box.open()
    return box


def for_the_window(message: str) -> str:
    """Reword a message's advice on loading a plug-in, to name the menu and not the command line."""
    return message.replace(HOW_TO_LOAD, "from the Agents menu")


def complain(parent: QWidget, attempt: str, error: BaseException) -> None:
    """Show a warning with `attempt`, such as "The table was not saved.", and the error."""
    tell(parent, f"{attempt}\n\n{sentence(for_the_window(plain_message(error) or repr(error)))}")


def ask(
    parent: QWidget,
    text: str,
    buttons: Button,
    default: Button,
    names: Mapping[Button, str] | None = None,
) -> Button:
    """Ask a question, and return the button that is pressed. `names` renames some buttons."""
    box = _box(parent, QMessageBox.Icon.Question, text, buttons)
    for button, name in (names or {}).items():
        box.button(button).setText(name)
    box.setDefaultButton(default)
    return Button(box.exec())


def may_replace(parent: QWidget, folder: Path, names: Sequence[str]) -> bool:
    """Ask whether these files in a folder may be replaced. With no files, the answer is yes."""
    if not names:
        return True
    question = f"{folder} already holds {', '.join(names)}.\n\nReplace them?"
    return ask(parent, question, Button.Yes | Button.Cancel, Button.Cancel) == Button.Yes


def file_to_open(parent: QWidget, title: str, start: Path, kinds: str) -> Path | None:
    """Ask for a file that matches the filter `kinds`. Return None if the user cancels."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start), f"{kinds};;All files (*)")
    return Path(name) if name else None


def data_to_import(parent: QWidget, start: Path) -> Path | None:
    """Ask for a data file. Return None if the user cancels."""
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    return file_to_open(parent, "Import data", start, f"Data ({patterns})")


def file_to_write(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    """Ask where to save a file. Return None if the user cancels.

    The dialog adds the suffix itself, so that it asks before the real file is replaced.
    """
    dialog = QFileDialog(parent, title, str(suggestion), f"*{suggestion.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def folder(parent: QWidget, title: str, start: Path) -> Path | None:
    """Ask for a folder. Return None if the user cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return Path(name) if name else None
