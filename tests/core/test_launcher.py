"""The launcher never uses sudo unasked."""

import io
import runpy
import sys
from pathlib import Path

import pytest

LAUNCHER = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "launch.py"))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def commands(monkeypatch):
    given = []
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("os.geteuid", lambda: 1000, raising=False)
    monkeypatch.setattr("subprocess.call", lambda command: given.append(" ".join(command)))
    return given


@pytest.mark.parametrize("keyboard", [Terminal("\n"), Terminal("n\n"), io.StringIO("y\n")])
def test_nothing_is_installed_without_a_yes_at_a_terminal(commands, monkeypatch, capsys, keyboard):
    monkeypatch.setattr("sys.stdin", keyboard)
    with pytest.raises(SystemExit, match="Nothing was installed"):
        LAUNCHER["install_system_packages"](["libegl1"])
    assert commands == []
    assert "sudo apt-get install -y libegl1" in capsys.readouterr().out


def test_a_yes_installs_what_was_shown(commands, monkeypatch):
    monkeypatch.setattr("sys.stdin", Terminal("y\n"))
    LAUNCHER["install_system_packages"](["libegl1"])
    assert commands == ["sudo apt-get update", "sudo apt-get install -y libegl1"]


def test_it_asks_the_package_which_libraries_are_missing(monkeypatch):
    install = LAUNCHER["install_qt_libraries"]
    asked = []
    monkeypatch.setitem(install.__globals__, "PYTHON", sys.executable)
    monkeypatch.setitem(install.__globals__, "install_system_packages", asked.append)
    install(display=False)
    assert asked == [[]]  # the tests of the window need them all
