"""What the screen really shows after a slider has moved is what a fresh painting gives.

`grab` paints afresh, so other tests cannot see a part that the window failed to paint again.
"""

import numpy as np
import pytest
from PySide6.QtCore import QAbstractAnimation, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollBar, QSlider

from tests.gui.driving import click, pixels, pump, run_to_end, settle, until
from workbench.features.stage.widgets.view import StageView
from workbench.widgets.look import look


def stale_pixels(window):
    """Return the number of pixels on the screen that a fresh painting would change."""
    for stage in window.findChildren(StageView):
        while stage.motion.is_moving:
            stage.advance(10)
    for _ in range(4):  # a layout that changes asks the one around it for another pass
        for animation in window.findChildren(QAbstractAnimation):
            if animation.state() == QAbstractAnimation.State.Running:  # the screen trails it
                animation.setCurrentTime(animation.duration())
        pump()
    shown = window.screen().grabWindow(window.winId()).toImage()
    fresh = window.grab().toImage()
    return int(np.sum(pixels(shown) != pixels(fresh)))


def drag(window, slider):
    """Move a slider towards its other end, and return the number of stale pixels."""
    settle(window)
    stale_pixels(window)
    before = slider.value()
    share = 0.3 if before > slider.maximum() / 2 else 0.7
    place = QPoint(round(share * slider.width()), slider.height() // 2)
    QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=place)
    assert slider.value() != before
    settle(window)
    return stale_pixels(window)


@pytest.fixture
def enlarged(new_window):
    look().text_size = 1.25  # the parts of a magnified plot are the easiest to miss
    return new_window()


def test_no_workspace_keeps_old_pixels(enlarged, rough_plans):
    window, stale = enlarged, {}
    stale["invitation"] = drag(window, window.testbed.form.fields["sd"].slider)
    window.document.update({("runs",): 16, ("steps",): 200}, "shorten")
    run_to_end(window)
    for name in ("compare", "watch"):
        window.commands[name].trigger()
        stale[name] = drag(window, window.agents.form.fields["c"].slider)
    window.commands["plots"].trigger()
    stale["only plots"] = drag(window, window.timeline.slider)

    window.commands["gallery"].trigger()
    stale_pixels(window)
    bars = window.workspaces.page("gallery").findChildren(QScrollBar)
    next(bar for bar in bars if bar.isVisible()).setValue(150)
    stale["gallery"] = stale_pixels(window)

    window.commands["plan"].trigger()
    sliders = window.workspaces.page("plan").findChildren(QSlider)
    stale["plan"] = drag(window, next(one for one in sliders if one.isVisible()))

    window.open_lesson("epsilon-greedy")
    learn = window.workspaces.page("learn")
    until(lambda: learn.view)
    learn.go(1)
    until(lambda: learn.view.visuals)
    click(learn.view.aside)
    learn.view.visuals.finish()
    stale["lesson"] = drag(window, learn.view.findChild(QSlider))
    assert stale == dict.fromkeys(stale, 0)
