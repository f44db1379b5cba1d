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

from workbench.features.lessons.widgets.parts import PassageLabel, SliderRow
from workbench.features.lessons.widgets.presenting.hands import VotedCard
from workbench.features.lessons.widgets.scene_plot import PictureView
from workbench.figures.painting.view import PlotView

CONTROLS = QAbstractButton | QAbstractSlider | QLineEdit | QPlainTextEdit
ONLY_SHOWN = QScrollBar | VotedCard  # the arrow keys scroll, and hands are typed beside a card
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


def listen_to(page):
    """Walk the accessibility tree of a scene or a slide. Each part must be told, and reached."""
    stops = list(tab_stops(page.parentWidget()))
    readings = {row.handle: row.reading.text() for row in page.findChildren(SliderRow)}
    names = []
    for node in tree(QAccessible.queryAccessibleInterface(page)):
        widget = node.object()
        name, description, value = (
            node.text(getattr(QAccessible.Text, kind)) for kind in ("Name", "Description", "Value")
        )
        names.append(name)
        where = page.scene.title, widget, name
        assert not UNSPEAKABLE.search(f"{name} {description}"), where
        if isinstance(widget, CONTROLS) and not isinstance(widget, ONLY_SHOWN):
            assert widget in stops or not widget.isEnabled(), where
            assert name, where
        if isinstance(widget, PassageLabel | PlotView | PictureView):
            assert name, where
        if isinstance(widget, PlotView):
            assert description.endswith("."), where
        if widget in readings:
            assert value == readings[widget], where
    assert page.scene.title in names
    return stops
