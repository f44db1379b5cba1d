"""The main window as a screen reader finds it, and as the keyboard reaches it."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import workbench as wb
from tests.gui.driving import enter, pump, run_to_end, settle, until
from workbench.features.abtest.widgets.chart import ChartView
from workbench.features.stage.widgets.view import StageView
from workbench.figures.figure import Figure
from workbench.figures.marks import Guides, Line, Points
from workbench.figures.painting.view import PlotView
from workbench.figures.scale import Axis
from workbench.figures.spoken import in_words
from workbench.gui.panels.stage import BY_HAND

Role, Text = QAccessible.Role, QAccessible.Text
CONTROLS = {
    *(Role.Button, Role.ButtonMenu, Role.ButtonDropDown, Role.CheckBox, Role.RadioButton),
    *(Role.ComboBox, Role.EditableText, Role.SpinBox, Role.Slider),
    *(Role.List, Role.Table, Role.PageTabList),
}


def said(widget, kind):
    return QAccessible.queryAccessibleInterface(widget).text(kind)


def walk(node):
    """Yield what a screen reader finds. The parts of a control are left to Qt."""
    if node is not None and not node.state().invisible:
        yield node
        if node.role() not in CONTROLS:
            for at in range(node.childCount()):
                yield from walk(node.child(at))


def reached_by_tab(window):
    found = []
    while (focused := QApplication.focusWidget()) not in found[1:]:
        assert focused, f"the focus is lost in {window.workspaces.current}, after {found}"
        found.append(focused)
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    return found


def faults(window):
    """Return what has no name, says nothing, or cannot be reached with Tab."""
    settle(window)
    pump()
    reached, found = reached_by_tab(window), []
    for node in walk(QAccessible.queryAccessibleInterface(window.centralWidget())):
        widget, name = node.object(), node.text(Text.Name)
        is_picture = isinstance(widget, PlotView | StageView | ChartView)
        is_control = node.role() in CONTROLS
        what = f"{type(widget).__name__} {name!r} in {type(widget and widget.parent()).__name__}"
        if (is_control or is_picture) and not any(map(str.isalpha, name)):
            found.append(f"{what} has no name")
        if is_picture and len(node.text(Text.Description).split()) < 4:
            found.append(f"{what} says nothing")
        if is_control and widget.isEnabled() and widget not in reached:
            found.append(f"{what} is out of reach")
    return found


def test_every_workspace_has_names_and_sentences_and_can_be_reached(window, rough_plans):
    found = {"invitation": faults(window)}
    window.document.update({("runs",): 16, ("steps",): 100}, "shorten")
    run_to_end(window)
    for name in ("watch", "why", "compare", "gallery", "learn", "plan", "game"):
        window.commands[name].trigger()
        found[name] = faults(window)
    window.stage.modes.setCurrentIndex(BY_HAND)
    found["by hand"] = faults(window)
    window.commands["compare"].trigger()
    enter(window.agents.form.fields["c"].entry, "1, 2")
    run_to_end(window)
    found["study"] = faults(window)
    assert found == {name: [] for name in found}


def test_sliders_rules_and_the_stage_say_what_they_show(window):
    slider = window.agents.form.fields["c"].slider
    assert (said(slider, Text.Name), said(slider, Text.Value)) == ("Confidence c", "2")
    QTest.keyClick(slider, Qt.Key.Key_PageUp)
    assert float(said(slider, Text.Value)) == window.document.value.agents[2].c != slider.value()
    until(window.agents.rule.explained_symbols)
    assert "square root of" in said(window.agents.rule, Text.Name)
    window.transport.seek(3)
    settle(window)
    assert said(window.timeline.slider, Text.Value) == "step 3 / 1,000"
    watch = window.transport.snapshot.watch
    pull = f"Step 3. {watch.cell.label} pulled arm {watch.arm + 1} (untried) and got"
    assert said(window.stage.view, Text.Description).startswith(pull)


def test_a_figure_is_put_into_words():
    x = np.arange(1.0, 6)
    marks = [
        Line(name="hump", colour="", x=x, y=np.array([0.1, 0.5, 0.9, 0.4, 0.2])),
        Points(name="dots", colour="", x=x, y=np.array([0.3, np.nan, 0.1, 0.6, 0.2])),
        Guides(name="switch", colour="", x=[4]),
    ]
    figure = Figure("", Axis("Step", whole=True), Axis("Share", percent=True), marks, "One run.")
    assert in_words(figure) == (
        "Share against Step. One run. "
        "hump starts at 10.0%, peaks with 90.0% at Step 3, and ends with 20.0% at Step 5. "
        "dots is highest with 60.0% at Step 4, and lowest with 10.0% at Step 3. "
        "switch is at Step 4."
    )


def test_the_keys_pick_a_point_of_a_study_and_zoom_and_seek_in_a_curve(window):
    def press(name, *keys):
        window.docks.views[name].setFocus()
        for key in keys:
            QTest.keyClick(QApplication.focusWidget(), key)
        settle(window)

    agents = [wb.Ucb(c=wb.Sweep([1, 2, 3]))]
    window.filing.start_from(wb.load("ten-armed", agents=agents, runs=8, steps=101))
    run_to_end(window)
    press("study", Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Return)
    assert window.study_focus.cell.agent.c == 2
    press("reward", Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Plus)
    x = window.docks.views["optimal"].chart.x
    assert x.high - x.low == pytest.approx(50)
    press("reward", Qt.Key.Key_Minus, Qt.Key.Key_Return)
    assert window.transport.position == 6
