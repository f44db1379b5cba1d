"""No text is cut off on a laptop's screen, at the usual text size or at 125%."""

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QLineEdit, QTableWidget, QTableWidgetItem

import workbench
from tests.gui.clipping import clipped
from tests.gui.driving import (
    click,
    dialog,
    enter,
    pick_from_menu,
    pixels,
    present,
    pump,
    run_to_end,
    settle,
    until,
)
from tests.gui.importing import drop
from tests.teaching.classes import HOMEWORK
from workbench.agents import AGENTS
from workbench.base.folders import RESOURCES
from workbench.features.importing.widgets.dialog import DataDialog
from workbench.figures.figure import Figure
from workbench.figures.painting.view import PlotView
from workbench.figures.scale import Axis
from workbench.figures.theme import LIGHT
from workbench.testbeds import TESTBEDS
from workbench.testbeds.from_file import FromFile
from workbench.widgets.look import look, text_size_for
from workbench.widgets.widgets import column, holder, label

PRESETS = ("ten-armed", "when-to-stop", "linear-contest", "shop", "figure-2-6", "benchmark")
LAPTOP = QSize(1366, 768)


def load(window, preset, **changes):
    window.document.history.setClean()
    window.filing.start_from(workbench.load(preset, **changes))
    settle(window)


def command(window, *names):
    for name in names:
        window.commands[name].trigger()
        settle(window)


def experiments(window):
    yield "the first screen", window
    for preset in PRESETS:
        load(window, preset, runs=8, steps=120)
        run_to_end(window)
        for name in ("watch", "compare", "differences"):
            command(window, name)
            yield f"{name} of {preset}", window
    two_sweeps = workbench.Ucb(c=workbench.Sweep([1, 2]), initial=workbench.Sweep([0, 1]))
    load(window, "ten-armed", runs=8, steps=120, agents=[two_sweeps.replace(name="a long name")])
    run_to_end(window)
    yield "a study of two quantities", window
    load(window, "ten-armed", runs=8, steps=120)
    run_to_end(window)
    present(window)
    for pane in ("stage", "why", "leaderboard"):
        command(window, pane)
        yield f"presenting {pane}", window


def pages(window):
    for name in ("gallery", "learn"):
        command(window, name)
        yield name, window
    learn = window.workspaces.page("learn")
    window.open_lesson("hoeffding")
    until(lambda: learn.view and learn.view.visuals)
    yield "a lesson", window
    window.open_lesson(HOMEWORK)
    until(lambda: learn.view.scene.graded and learn.view.visuals)
    learn.view.aside.click()
    learn.view.visuals.finish()
    yield "a lesson's questions", window
    learn.files.hand_in(learn.answers)
    last_look = dialog(window, QDialog)
    yield "handing in", last_look
    last_look.reject()
    window.open_lesson("reinforcement")
    until(lambda: learn.view.scene.title == "Outline" and learn.view.visuals)
    yield "a lecture", window
    command(window, "watch", "game")
    window.stage.game.pull(0)
    yield "a game", window
    window.stage.game.reveal.click()
    yield "a game's end", window
    window.stage.modes.setCurrentIndex(2)
    window.stage.by_hand.exercise.click()
    yield "working by hand", window


def dialogs(window):
    load(window, "ten-armed", runs=8, steps=120)
    run_to_end(window)
    for name in ("add", "settings", "results", "picture", "guide"):
        command(window, name)
        shown = dialog(window, QDialog)
        yield name, shown
        shown.reject()
    pick_from_menu(window.agents.form.fields["c"].entry, "Sweep")
    yield "sweep", dialog(window, QDialog)


def plans(window):
    command(window, "plan")
    yield "planner", window
    drop(window, RESOURCES / "examples" / "synthetic-ab-log.csv")
    preview = dialog(window, DataDialog)
    yield "import", preview
    click(preview.use)
    yield "finished test", window
    load(window, "shop")
    window.show_finished_test()
    yield "log", window


def forms(window):
    enter(window.setup.fields["runs"].entry, "0")  # so that nothing is compiled or simulated
    for kind in list(AGENTS.members):
        window.agents.add(kind)
        window.agents.form.show_everything()
        yield kind, window.setup
        window.document.history.undo()
    for kind, testbed in TESTBEDS.members.items():
        if not issubclass(testbed, FromFile):
            window.document.set_testbed_kind(kind)
            window.testbed.form.show_everything()
            yield kind, window.setup


def clipped_on(tour, window, size):
    """What is cut off, and where. A tour yields the name of each place, and its widget."""
    window.resize(size)
    found = {}
    for place, shown in tour(window):
        settle(window)
        for _ in range(4):  # a layout that changes asks the one around it for another pass
            pump()
        found |= dict.fromkeys(clipped(shown), place)
        assert window.size() == size, place
    return found


@pytest.mark.parametrize(
    ("text_size", "size"),
    [(1, LAPTOP), (1.25, LAPTOP), (1, LAPTOP / 1.25)],
    ids=["usual", "larger text", "scaled screen"],
)
@pytest.mark.parametrize("tour", [experiments, pages, dialogs, plans])
def test_nothing_is_clipped(new_window, rough_plans, tour, text_size, size):
    look().text_size = text_size
    assert clipped_on(tour, new_window(), size) == {}


def test_no_form_of_an_agent_or_a_testbed_is_clipped(new_window):
    look().text_size = 1.25
    assert clipped_on(forms, new_window(), LAPTOP) == {}


def test_the_search_finds_text_that_is_cut(qtbot):
    table = QTableWidget(1, 1)
    table.setItem(0, 0, QTableWidgetItem("A long name of an agent"))
    table.setColumnWidth(0, 40)
    cut = label("Too wide", wrap=False), QLineEdit("1,000,000")
    for widget in cut:
        widget.setFixedWidth(25)
    sheet = holder(column(*cut, table, label("This fits.")))
    qtbot.addWidget(sheet)
    sheet.show()
    assert {line.split()[0] for line in clipped(sheet)} == {"QLabel", "QLineEdit", "QTableWidget"}
    assert not any("This fits" in line for line in clipped(sheet))


@pytest.mark.parametrize(
    ("pixels", "screen", "expected"),
    [(11, LAPTOP, 1), (15, LAPTOP, 1.25), (24, LAPTOP, 1.3), (24, QSize(2560, 1440), 2)],
)
def test_text_is_as_large_as_the_systems_if_the_screen_has_room(qapp, pixels, screen, expected):
    font = QFont()
    font.setPixelSize(pixels)
    assert text_size_for(font, screen) == expected


def test_an_enlarged_plot_is_painted_again_to_its_edges(qtbot):
    """`grab` paints afresh, so this looks at the screen."""
    view = PlotView("plot")
    view.set_look(LIGHT, 1.25)
    view.resize(400, 300)
    with qtbot.waitExposed(view):
        view.show()
    for name in ("Before", "And after it"):
        view.show_figure(Figure(x=Axis(name), empty="Nothing"))
        qtbot.wait(20)
    on_screen, afresh = view.screen().grabWindow(view.winId()).toImage(), view.grab().toImage()
    view.deleteLater()
    pump()
    assert np.array_equal(pixels(on_screen), pixels(afresh))
