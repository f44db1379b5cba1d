"""What Windows and a Mac do differently, acted out on any system."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.gui.driving import pump, settle
from workbench.base import files
from workbench.widgets.preferences import last_folder

# As from an icon: with no console, a faulty file, and then the events of a Mac's "Open With".
FROM_THE_DESKTOP = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QMessageBox
from tests.gui.driving import dialog, settle
from workbench import cli
from workbench.gui import app

def drive(window):
    seen = [dialog(window, QMessageBox).text()]
    for name in (sys.argv[1] + "/good.toml", sys.orig_argv[-1]):
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(name))
    settle(window)
    Path(sys.argv[1], "seen").write_text("|".join([*seen, window.document.title]), "utf-8")
    window.close()

def start(*arguments, usual=app.start, **more):
    window = usual(*arguments, **more)
    sys.argv = sys.orig_argv[-2:]
    QTimer.singleShot(0, lambda: drive(window))
    return window

app.start, app._WARM_AFTER_MILLISECONDS = start, 10**6
sys.stdout = sys.stderr = None
sys.argv = ["bandit-workbench", "--desktop", sys.argv[1] + "/bad.toml"]
cli.main()
"""


def test_with_no_console_it_opens_files_reports_a_faulty_one_and_quits_cleanly(tmp_path):
    good = 'runs = 8\n[testbed]\nkind = "gaussian"\n[[agents]]\nkind = "ucb"\n'
    (tmp_path / "good.toml").write_text(good)
    (tmp_path / "bad.toml").write_text(good.replace("ucb", "ubc"))
    done = subprocess.run([sys.executable, "-c", FROM_THE_DESKTOP, tmp_path], timeout=120)
    complaint, title = (tmp_path / "seen").read_text("utf-8").split("|")
    assert (done.returncode, "ubc" in complaint, title) == (0, True, "good.toml")


def test_a_mac_has_its_own_keys_to_remove_and_to_minimise(new_window, monkeypatch):
    monkeypatch.setattr("workbench.gui.shell.commands.IS_MAC", True)
    window = new_window()
    command = Qt.KeyboardModifier.ControlModifier
    box = next(one for one in window.findChildren(QLineEdit) if one.isVisible())
    agents = []
    for widget in (box, window):
        widget.setFocus()
        pump()
        QTest.keyClick(widget, Qt.Key.Key_Backspace, command)
        QTest.keyClick(widget, Qt.Key.Key_Escape)
        settle(window)
        agents.append(len(window.document.value.agents))
    assert agents == [3, 2]
    QTest.keyClick(window, Qt.Key.Key_M, command)
    assert window.isMinimized()


def test_the_first_save_starts_neither_in_the_app_nor_where_it_would_fail(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (last_folder(), list(tmp_path.iterdir())) == (tmp_path, [])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "prefix", str(tmp_path.parent))
        assert last_folder() == Path.home()
    lock(monkeypatch, "open", times=10)  # and `os.access` says that all is well, as on Windows
    assert last_folder() == Path.home()


def lock(monkeypatch, method, times):
    usual, refusals = getattr(Path, method), iter(range(times))

    def locked(path, *rest, **more):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return usual(path, *rest, **more)

    monkeypatch.setattr(Path, method, locked)


@pytest.mark.parametrize("method", ["open", "replace"])
def test_saving_outwaits_a_virus_scanner_but_not_a_lasting_lock(tmp_path, monkeypatch, method):
    monkeypatch.setattr(files, "_LOCK_WAITS", (0, 0))
    path = tmp_path / "answers"
    path.write_bytes(b"first")
    lock(monkeypatch, method, times=2)
    files.write_whole(path, b"second")
    lock(monkeypatch, method, times=3)
    with pytest.raises(files.WriteError, match="open in another program"):
        files.write_whole(path, b"third")
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"second"]
