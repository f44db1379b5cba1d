import errno
import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QAbstractButton, QMessageBox, QWidget

from tests.gui.driving import choose, click, dialog, enter, present, run_to_end, settle, until, wait
from workbench.base import folders
from workbench.gui.dialogs.results import ResultsDialog
from workbench.gui.shell import error_log
from workbench.results.saving.folder import ResultsFolder
from workbench.testbeds import TESTBEDS
from workbench.widgets.prompts import Button

CRASH = """
import os
from tests.gui.driving import enter, wait
from workbench.gui.app import start
window = start("", False, [])
enter(window.setup.fields["runs"].entry, "half-typed")
wait(1)
os._exit(1)
"""
OWN_TESTBED = """import pathlib, workbench

pathlib.Path(__file__).with_suffix(".ran").touch()

class Mine(workbench.PythonTestbed):
    kind = "mine-before-a-crash"
    gap: float = 1.0

    def start(self, rng):
        return [0, self.gap]

    def pay(self, arm, t, rng):
        return arm * self.gap
"""
CRASH_WITH_OWN_TESTBED = """
import os, pathlib, sys
from tests.gui.driving import wait
from workbench.gui.app import start
window = start("", False, [pathlib.Path(sys.argv[1])])
window.document.set_testbed({"kind": "mine-before-a-crash", "gap": 3.5}, "change testbed")
wait(1)
os._exit(1)
"""
CLOSE = """
from PySide6.QtCore import QTimer
from workbench.gui import app, window
show = window.MainWindow.show
window.MainWindow.show = lambda self: (show(self), QTimer.singleShot(500, self.close))
app.launch("", True, [])
"""


def test_unsaved_edits_hold_the_window_open(window, answer, tmp_path):
    enter(window.setup.fields["runs"].entry, "5")
    answer("ask", Button.Cancel)
    assert not window.close()
    answer("ask", Button.Save)
    answer("file_to_write", tmp_path / "no such folder" / "mine.toml")
    assert not window.close()
    assert "Your edits are still here" in dialog(window, QMessageBox).text()
    answer("file_to_write", tmp_path / "mine.toml")
    assert window.close()
    assert "runs = 5\n" in (tmp_path / "mine.toml").read_text()


def test_closing_waits_for_an_export_and_is_called_off_if_it_fails(window, tmp_path, monkeypatch):
    def export(folder):
        window.commands["results"].trigger()
        form = dialog(window, ResultsDialog)
        form.folder.setText(str(tmp_path / folder))
        form.pictures.setChecked(False)
        form.export()

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    window.commands["step"].trigger()
    settle(window)
    with monkeypatch.context() as patch:
        patch.setattr(ResultsFolder, "save", fail)
        export("first")
        assert not window.close()
        dialog(window, QMessageBox).accept()
    export("second")
    settle(window)
    assert window.isVisible()
    export("third")
    assert not window.close()
    until(window.isHidden)
    assert (tmp_path / "third" / "summary.csv").exists()


def test_saving_keeps_the_comments_of_a_file_typed_by_hand(new_window, tmp_path):
    file = tmp_path / "typed.toml"
    agent = '[[agents]]\nkind = "ucb"\nname = "#1"\nc = 1 # from the paper\n'
    file.write_text(f'# For week 3\n[testbed]\nkind = "gaussian"\n{agent}')
    window = new_window(file)
    for _ in range(2):
        window.commands["save"].trigger()
        assert file.read_text() == f'# For week 3\n[testbed]\nkind = "gaussian"\n{agent}'


def test_edits_come_back_after_a_crash_but_not_from_a_living_window(new_window):
    living = new_window()
    enter(living.setup.fields["runs"].entry, "6")
    wait(0.5)
    window = new_window(None)
    assert not window.recovery.restore()
    assert subprocess.run([sys.executable, "-c", CRASH], capture_output=True).returncode == 1
    assert window.recovery.restore()
    assert window.setup.fields["runs"].entry.text() == "half-typed"
    assert window.isWindowModified()


def test_edits_to_a_users_own_testbed_come_back_and_its_code_waits(
    new_window, tmp_path, monkeypatch
):
    monkeypatch.setattr(TESTBEDS, "members", dict(TESTBEDS.members))
    code = tmp_path / "mine.py"
    code.write_text(OWN_TESTBED)
    command = [sys.executable, "-c", CRASH_WITH_OWN_TESTBED, code]
    assert subprocess.run(command, capture_output=True).returncode == 1
    code.with_suffix(".ran").unlink()
    window = new_window(None)
    assert window.recovery.restore()
    settle(window)
    assert window.testbed.kind.currentText() == "mine-before-a-crash"
    assert "unknown testbed" in window.banner.text.text()
    assert "--plugin" not in window.banner.text.text()
    for _ in range(2):
        window.commands["present"].trigger()
    assert not code.with_suffix(".ran").exists()
    window.banner.remedy.click()
    until(lambda: window.document.value)
    assert window.document.value.testbed.gap == 3.5
    assert window.testbed.form.fields["gap"].entry.text() == "3.5"


def test_a_testbed_that_is_not_loaded_can_be_replaced(window):
    window.document.set_testbed({"kind": "absent", "gap": 2}, "change testbed")
    kinds = window.testbed.kind
    for kind, shown in (("absent", "absent"), ("bernoulli", TESTBEDS.find("bernoulli").title)):
        choose(kinds, shown)
        assert window.document.testbed["kind"] == kind
    assert window.document.value


def test_closing_during_the_first_compile_ends_cleanly(tmp_path):
    cold = os.environ | {"BANDIT_WORKBENCH_CACHE": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", CLOSE], env=cold, capture_output=True, text=True)
    assert ended.returncode == 0
    assert "Traceback" not in ended.stderr


def test_a_torn_file_leaves_the_open_experiment(window, tmp_path):
    (tmp_path / "torn.toml").write_text('[testbed]\nkind = "gau')
    before = window.document.value
    window.filing.open(tmp_path / "torn.toml")
    assert "not valid TOML" in dialog(window, QMessageBox).text()
    assert window.document.value is before


def test_an_unexpected_error_is_shown_and_logged(window):
    error_log.report(KeyError, KeyError("<b>odd"), None)
    assert "<b>odd" in dialog(window, QMessageBox).detailedText()
    assert "KeyError" in (folders.user_data() / "errors.log").read_text()


def test_an_experiment_too_large_for_memory_is_a_message(window):
    enter(window.testbed.form.fields["arms"].entry, "10000")
    enter(window.setup.fields["runs"].entry, "1e6")
    click(window.toolbar.buttons["run"])
    until(window.banner.isVisible)
    assert "lower runs or arms" in window.banner.text.text()


@pytest.mark.parametrize("name", ["eps<c greedy", "<b>x", "=1+1 & <img src=x>"])
def test_names_stay_text(window, name):
    window.agents.list.item(2).setText(name)
    window.commands["compare"].trigger()
    run_to_end(window)
    item = window.leaderboard.table.item(0, 0)
    assert item.text() == name
    assert not item.toolTip()
    assert window.leaderboard.verdict.textFormat().name == "PlainText"
    assert window.docks.views["reward"].figure.keys()[2].name == name


def test_controls_have_names_and_shortcuts_are_unique(window):
    settle(window)
    controls = [
        one
        for one in window.findChildren(QWidget)
        if one.isVisible() and one.focusPolicy().value & 1 and not one.focusProxy()
    ]
    nameless = [
        one
        for one in controls
        if not (one.accessibleName() or (isinstance(one, QAbstractButton) and one.text()))
    ]
    assert len(controls) > 25
    assert not nameless
    keys = [key.toString() for one in window.commands.actions.values() for key in one.shortcuts()]
    assert len(keys) == len(set(keys))


def test_the_window_fits_a_small_screen_even_when_presenting(window):
    run_to_end(window)
    present(window)
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700
    assert window.toolbar.buttons["export"].isVisible()
