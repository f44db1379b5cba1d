"""Files that change behind the window's back."""

import subprocess
import sys

import pytest

import workbench as wb
from tests.core.test_keeping_files import ON_DATA, write_log, write_picture
from tests.gui.driving import dialog, run_to_end, settle, until
from workbench.gui.dialogs.results import ResultsDialog
from workbench.widgets.prompts import Button

TYPED = 'runs = {}\n[testbed]\nkind = "gaussian"\n[[agents]]\nkind = "ucb"\n'
CRASH = """
import os, sys
from tests.gui.driving import wait
from workbench.gui.app import start
window = start(sys.argv[1], False, [])
window.document.set(("seed",), 77, "seed")
wait(0.6)
os._exit(1)
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.toml").write_text(TYPED.format(5))
    return tmp_path / "mine.toml"


def test_an_edit_made_elsewhere_is_reloaded_if_there_is_none_here(new_window, file):
    window = new_window(file)
    for runs in (60, 700):
        (draft := file.with_suffix(".tmp")).write_text(TYPED.format(runs))
        draft.replace(file)  # as editors save
        until(lambda runs=runs: window.document.data["runs"] == runs, 20)
    file.write_text(TYPED.format(8))
    window.commands["save"].trigger()  # before the window has noticed
    until(lambda: window.document.data["runs"] == 8, 20)
    assert file.read_text() == TYPED.format(8)
    assert not window.isWindowModified()


@pytest.mark.parametrize(
    ("choice", "on_disk", "shown"),
    [(Button.Cancel, 60, 9), (Button.Save, 60, 9), (Button.Discard, 60, 60), (Button.Yes, 9, 9)],
)
def test_with_edits_on_both_sides_save_asks(new_window, file, answer, choice, on_disk, shown):
    window = new_window(file)
    window.document.set(("runs",), 9, "runs")
    file.write_text(TYPED.format(60))
    answer("ask", choice)
    answer("file_to_write", file.with_name("other.toml"))
    window.commands["save"].trigger()
    settle(window)
    assert (wb.load(file).runs, window.document.data["runs"]) == (on_disk, shown)
    assert file.with_name("other.toml").exists() == (choice == Button.Save)


def test_edits_come_back_with_their_file_but_not_over_a_newer_one(new_window, file, answer):
    assert subprocess.run([sys.executable, "-c", CRASH, file], capture_output=True).returncode == 1
    (other := file.with_name("other.toml")).write_text(TYPED.format(5))
    assert new_window(other).document.data["seed"] == 1
    file.write_text(TYPED.format(60))
    window = new_window(file)
    assert window.document.data["seed"] == 77
    assert window.isWindowModified()
    answer("ask", Button.Cancel)
    window.commands["save"].trigger()
    assert file.read_text() == TYPED.format(60)


def test_a_changed_data_file_is_noticed_and_the_export_agrees(new_window, file, tmp_path):
    write_log(tmp_path / "log.csv")
    file.write_text(ON_DATA.format("log.csv"))
    window = new_window(file)
    run_to_end(window)
    write_log(tmp_path / "log.csv", b=30)
    until(lambda: window.document.value and window.document.value.testbed.listed() == (1, 30), 20)
    settle(window)
    window.exporting.results()
    export = dialog(window, ResultsDialog)
    write_log(tmp_path / "log.csv", b=400)
    export.folder.setText(str(tmp_path / "out"))
    export.pictures.setChecked(False)
    export.export()
    settle(window)
    assert wb.load(tmp_path / "out/experiment.toml").testbed.listed() == (1, 30)
    assert "oracle,5,9,30.0," in (tmp_path / "out/summary.csv").read_text()


def test_a_picture_asks_before_reading_outside_its_folder(window, answer, tmp_path):
    write_log(tmp_path / "private/payroll.csv")
    write_picture(tmp_path / "inbox/plot.png", ON_DATA.format("../private/payroll.csv"))
    for choice, kind in ((Button.No, "gaussian"), (Button.Yes, "data")):
        answer("ask", choice)
        window.filing.take(tmp_path / "inbox/plot.png")
        settle(window)
        assert window.document.data["testbed"]["kind"] == kind
