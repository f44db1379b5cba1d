"""What a screen reader and a keyboard can reach in a scene."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
)

from workbench.features.lessons.widgets.parts import PassageLabel
from workbench.figures.painting.view import PlotView

CONTROLS = QAbstractButton | QAbstractSlider | QLineEdit | QPlainTextEdit
# The stand-in for a picture, LaTeX, HTML, or a live number that was not filled in.
UNSPEAKABLE = re.compile(r"\ufffc|\\[A-Za-z]|</?[a-z]+[ >]|\{\{|[_^]\{")


def tree(node):
    if not node.state().invisible:
        yield node
        for at in range(node.childCount()):
            yield from tree(node.child(at))


def tab_stops(start):
    widget = start.nextInFocusChain()
    while widget is not start:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isVisible():
            yield widget
        widget = widget.nextInFocusChain()


def listen_to(view):
    """Walk a scene's accessibility tree, and check that each part is told and can be reached."""
    stops = list(tab_stops(view.parentWidget()))
    sliders = {row.handle: name for name, row in view.text_column.sliders.items()}
    told = 0
    for node in tree(QAccessible.queryAccessibleInterface(view)):
        widget = node.object()
        name, description, value = (
            node.text(getattr(QAccessible.Text, kind)) for kind in ("Name", "Description", "Value")
        )
        if widget and description == widget.toolTip():  # Qt falls back on that
            description = ""
        where = view.scene.title, widget, name
        assert not UNSPEAKABLE.search(f"{name} {description}"), where
        if isinstance(widget, CONTROLS) and not isinstance(widget, QScrollBar):
            assert name, where
            assert widget in stops or not widget.isEnabled(), where
        if isinstance(widget, PassageLabel):
            assert name, where
            told += 1
        if isinstance(widget, PlotView):
            assert name, where
            assert description.endswith("."), where
        if widget in sliders:
            slider = view.scene.sliders[sliders[widget]]
            assert value == slider.text(view.values[sliders[widget]]), where
    assert told
    if view.scene.sketch and not view.answer.has_run:
        assert stops[0] is view.visuals.plots[0].overlay
