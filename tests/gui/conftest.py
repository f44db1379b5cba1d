import gc
import itertools
import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from tests.gui.driving import pump, settle, until
from workbench.gui.files.filing import opened
from workbench.gui.window import MainWindow
from workbench.widgets import prompts
from workbench.widgets.look import look
from workbench.widgets.tasks import Task


def _close(window):
    """A window that is writing a file closes later, and needs its events until then."""
    window.document.history.setClean()
    if not window.close():
        until(window.transport.worker.isFinished)
    assert window.transport.worker.wait(60_000)


@pytest.fixture
def new_window(qapp):
    """Makes windows; each must end without leaving a thread behind."""
    made = []
    gc.disable()  # as in the application, collections belong to the GUI thread

    def make(source="ten-armed"):
        if not made:
            qapp.setStyleSheet("")  # as at the launch, so that its widgets are styled only once
        with look().building():
            window = MainWindow()
        made.append(window)
        if source:
            window.filing.adopt(opened(source))
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1366, 768)
        window.show()
        window.activateWindow()
        if source:
            settle(window)
        return window

    yield make
    for window in made:
        _close(window)
    Task.end_all(60)
    for window in made:
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # before a timer starts a task
    pump()
    gc.enable()
    look().text_size = 1  # the look outlives its windows
    look().choose("system", presenting=False)
    assert not [thread for thread in threading.enumerate() if thread.name == "task"]


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def rough_plans(monkeypatch):
    """Stops the planner at its first, rough forecast, for tests that only look at its page."""
    from workbench.features.abtest.widgets import planner

    stages = planner._stages
    monkeypatch.setattr("workbench.features.abtest.planning.forecast._FIRST_PULLS", 0)
    monkeypatch.setattr(planner, "_stages", lambda brief: itertools.islice(stages(brief), 1))


@pytest.fixture
def answer(monkeypatch):
    """Stands in for the user at the system's file dialogs and at questions."""
    return lambda prompt, value: monkeypatch.setattr(prompts, prompt, lambda *_: value)
