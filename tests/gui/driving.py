"""Driving the real window, for tests, benchmarks and screenshots."""

import time

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.features.plots.catalogue import PLOTS
from workbench.gui.running.transport import FLAT_OUT
from workbench.widgets.tasks import Task

# The plots that need neither a context nor states.
USUAL_PLOTS = [
    name for name, plot in PLOTS.items() if not (plot.needs_context or plot.needs_states)
]


def pump():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    pump()
    while not condition():
        assert time.monotonic() < deadline, "the window did not get there"
        time.sleep(0.001)
        pump()


def wait(seconds):
    end = time.monotonic() + seconds
    until(lambda: time.monotonic() > end, seconds + 60)


def settle(window):
    """Until the worker has answered the latest request, and no task is left."""
    transport = window.transport

    def is_quiet():
        answered = transport.snapshot.request is transport.request or window.document.faults
        if not answered or transport.is_running or window.docks.is_behind:
            return False
        return not any(task.is_busy for task in window.findChildren(Task))  # a slow search

    until(is_quiet)


def run_to_end(window):
    settle(window)
    window.toolbar.speed.setValue(FLAT_OUT)
    click(window.toolbar.buttons["run"])
    settle(window)


def present(window, size=None):
    """Press F9. The tests' screen is tiny, so the window then takes a projector's size."""
    size = size or window.size()
    window.commands["present"].trigger()
    pump()
    window.resize(size)
    wait(0.2)
    settle(window)


def click(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def enter(entry, text):
    """As if pasted, since synthetic key presses cannot carry every character."""
    entry.setFocus()
    entry.selectAll()
    entry.insert(text)
    QTest.keyClick(entry, Qt.Key.Key_Return)
    pump()


def choose(box, value):
    index = next(at for at in range(box.count()) if box.itemText(at).startswith(value))
    box.setCurrentIndex(index)
    box.activated.emit(index)


def pick_from_menu(entry, text):
    QTest.keyClick(entry, Qt.Key.Key_Down)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().startswith(text))
    menu.close()
    action.trigger()
    pump()


def dialog(window, kind):
    def found():
        return [one for one in window.findChildren(kind) if one.isVisible()]

    until(found)
    return found()[-1]


def pixels(image):
    """As [row, column] of 0xRRGGBB."""
    plain = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(plain.constBits(), np.uint32).reshape(plain.height(), -1) & 0xFFFFFF


def count_colour(widget, colour):
    return int(np.sum(pixels(widget.grab().toImage()) == int(colour[1:], 16)))
