"""Remakes the reference page and the screenshots: python -m tests.docs"""

import os
import tempfile
from pathlib import Path

from tests.docs import film, reference

DOCS = Path(__file__).parents[2] / "docs"


def screenshots():
    from PySide6.QtCore import Qt
    from workbench.gui.dialogs.lab import LabDialog

    from tests.gui.driving import dialog, run_to_end, settle, wait
    from workbench.gui.app import start
    from workbench.gui.running.transport import USUAL_PACE

    def save(widget, name):
        settle(window)
        wait(0.5)
        assert widget.grab().save(str(DOCS / "images" / f"{name}.png"))

    window = start("ten-armed", False, [])
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(1366, 768)
    window.commands["theme light"].trigger()
    window.commands["layout"].trigger()
    run_to_end(window)
    window.transport.set_pace(USUAL_PACE)
    window.transport.seek(700)
    save(window, "window")
    window.open_lab("holland")
    save(lab := dialog(window, LabDialog), "lab")
    lab.reject()
    window.commands["theme dark"].trigger()
    window.filing.open("figure-2-6")
    run_to_end(window)
    save(window, "study")


(DOCS / "reference.md").write_text(reference.text(), encoding="utf-8")
with tempfile.TemporaryDirectory() as home:
    os.environ |= {"BANDIT_WORKBENCH_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
    screenshots()
    film.save(DOCS / "images" / "stage.gif")
os._exit(0)
