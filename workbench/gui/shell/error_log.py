"""Reports an unexpected error in a log file and a dialog, and lets the window go on."""

import contextlib
import datetime
import platform
import traceback
from types import TracebackType

from PySide6.QtWidgets import QApplication, QMessageBox

from workbench.base import folders
from workbench.version import __version__
from workbench.widgets import prompts

_NAME = "unexpected error"
_LONGEST_LOG = 1_000_000


def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Log an error and show it to the user. This is the application's `sys.excepthook`."""
    when = datetime.datetime.now().isoformat(" ", "seconds")
    details = f"{when}, Bandit Workbench {__version__} on {platform.platform()}\n"
    details += "".join(traceback.format_exception(kind, error, trace))
    log = folders.user_data() / "errors.log"
    where = ""
    with contextlib.suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        is_full = log.exists() and log.stat().st_size > _LONGEST_LOG
        with log.open("w" if is_full else "a", encoding="utf-8") as file:
            file.write(f"{details}\n")
        where = f" The details are also in {log}."
    windows = [one for one in QApplication.topLevelWidgets() if one.isVisible()]
    if windows and not any(one.objectName() == _NAME for one in windows):
        text = f"Something went wrong: {kind.__name__}: {error}\n\nYour experiment is safe.{where}"
        box = prompts.tell(QApplication.activeWindow() or windows[0], text, details)
        box.setObjectName(_NAME)
        copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
