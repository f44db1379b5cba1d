import dataclasses
import filecmp
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest

import workbench
from tests.gui.driving import (
    USUAL_PLOTS,
    click,
    count_colour,
    dialog,
    enter,
    pixels,
    run_to_end,
    settle,
    until,
)
from workbench.features.plots.catalogue import PLOTS
from workbench.figures.theme import AGENT_COLOURS, DARK
from workbench.gui.dialogs.picker import AgentPicker
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.dialogs.results import ResultsDialog

REFERENCE = Path(__file__).parents[1] / "reference" / "ten-armed.toml"


def export_results(window, folder, trace=False):
    window.commands["results"].trigger()
    form = dialog(window, ResultsDialog)
    form.folder.setText(str(folder))
    form.traced.setChecked(trace)
    QTest.keyClick(form.folder, Qt.Key.Key_Return)
    settle(window)


def test_run_pause_step_add_export_save_and_reopen(window, tmp_path, answer):
    transport, views = window.transport, window.docks.views
    assert window.document.agent_names() == ["greedy", "ε-greedy, ε = 0.1", "UCB, c = 2"]
    assert window.invitation.isVisible()
    assert count_colour(views["reward"], AGENT_COLOURS[0]) == 0

    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Space)
    until(lambda: transport.position > 40)
    click(window.toolbar.buttons["run"])
    settle(window)
    paused = transport.position
    assert 40 < paused < 1000
    assert count_colour(views["intervals"], AGENT_COLOURS[2]) > 50
    window.commands["compare"].trigger()
    for name in ("reward", "optimal", "regret"):
        assert all(count_colour(views[name], colour) > 20 for colour in AGENT_COLOURS[:3])

    click(window.toolbar.buttons["step"])
    settle(window)
    assert window.timeline.step.text() == f"step {paused + 1} / 1,000"

    window.commands["add"].trigger()
    picker = dialog(window, AgentPicker)
    QTest.keyClicks(picker.search, "softm")
    QTest.keyClick(picker.search, Qt.Key.Key_Return)
    run_to_end(window)
    assert count_colour(views["regret"], AGENT_COLOURS[3]) > 20
    assert window.leaderboard.table.item(3, 0).text() == "greedy"

    export_results(window, tmp_path / "out", trace=True)
    assert len(pd.read_csv(tmp_path / "out" / "curves.csv")) == 4 * 1000
    assert len(pd.read_csv(tmp_path / "out" / "trace.csv")) == 4 * 1000
    assert QImage(str(tmp_path / "out" / "intervals.png")).width() == 1600

    answer("file_to_write", tmp_path / "mine.toml")
    assert window.isWindowModified()
    window.commands["save"].trigger()
    assert not window.isWindowModified()
    saved = window.document.value
    window.commands["new"].trigger()
    window.commands.menus["Open Recent"].aboutToShow.emit()
    window.commands.menus["Open Recent"].actions()[0].trigger()
    settle(window)
    assert window.document.value == saved
    assert window.windowTitle().startswith("mine.toml")


def test_window_and_command_line_write_the_same_files(new_window, tmp_path):
    window = new_window(REFERENCE)
    run_to_end(window)
    export_results(window, tmp_path / "window", trace=True)
    command = ["run", str(REFERENCE), "--out", str(tmp_path / "command"), "--trace", "1"]
    subprocess.run([sys.executable, "-m", "workbench", *command], check=True, capture_output=True)
    names = [path.name for path in (tmp_path / "command").glob("[!.]*")]
    same, _, _ = filecmp.cmpfiles(tmp_path / "window", tmp_path / "command", names, shallow=False)
    assert sorted(same) == sorted(names)
    assert len(same) == 7


def test_a_paused_run_exports_what_a_shorter_run_gives_and_nothing_smoothed(window, tmp_path):
    window.commands["smooth 11"].trigger()
    window.transport.seek(137)
    settle(window)
    export_results(window, tmp_path)
    curves = pd.read_csv(tmp_path / "curves.csv", converters={"reward": float})  # to the last bit
    expected = workbench.simulate(workbench.load(tmp_path / "experiment.toml")).curves
    assert curves.step.max() == 137
    assert np.array_equal(curves.reward, expected["reward"])


def test_a_picture_can_be_saved_copied_and_dropped_back(window, tmp_path, answer):
    enter(window.setup.fields["seed"].entry, str(2**62))
    run_to_end(window)
    experiment = window.document.value
    window.commands["picture"].trigger()
    form = dialog(window, PictureDialog)
    form.page.pixels_wide.setValue(900)
    form.save(tmp_path / "plot.png")
    settle(window)
    assert QImage(str(tmp_path / "plot.png")).width() == 900
    window.commands["copy"].trigger()
    assert QGuiApplication.clipboard().image().width() == 1600
    QGuiApplication.clipboard().clear()
    window.document.history.setClean()
    window.commands["new"].trigger()
    window.filing.take(tmp_path / "plot.png")
    settle(window)
    assert window.document.value == experiment.replace(description="")
    assert window.document.path is None  # Save must not write TOML over the picture


def test_every_plot_says_what_will_appear_and_then_shows_it_in_the_dark(window):
    for name, plot in PLOTS.items():
        window.commands[name].trigger()
        assert window.docks.views[name].figure.empty == plot.placeholder
    window.commands["theme dark"].trigger()
    window.document.set(("agents", 2, "stop"), {"kind": "posterior"}, "stop")
    run_to_end(window)
    for name in [one for one in USUAL_PLOTS if one != "study"]:
        window.commands[name].trigger()
        view = window.docks.views[name]
        assert view.figure.marks
        assert count_colour(view, DARK.paper) > 0.2 * view.width() * view.height(), name
        with_marks = pixels(view.grab().toImage())
        view.show_figure(dataclasses.replace(view.figure, marks=view.figure.marks[:0]))
        assert np.mean(with_marks != pixels(view.grab().toImage())) > 0.005, name
