"""The window outlives a user's agent that hangs or takes its process down."""

import pytest
from PySide6.QtWidgets import QMessageBox

from tests.gui.driving import dialog, enter, run_to_end, settle, until
from workbench import InputError
from workbench.gui.files.filing import opened

AGENT = """import os, workbench
{at_the_top}
class Wild(workbench.PythonAgent):
    kind = "wild"

    def choose(self, t):
        if t == 9:
            {slip}
        return 0
"""


def test_the_window_names_the_agent_and_runs_the_next_experiment(
    new_window, tmp_path, answer, monkeypatch
):
    monkeypatch.setattr("workbench.engine.child_process.child.SILENT_SECONDS", 0.1)
    window, file = new_window("tie-game"), tmp_path / "wild.py"
    transport = window.transport
    window.document.update({("runs",): 8, ("steps",): 20}, "shorten")

    def load(command, slip="pass", at_the_top=""):
        file.write_text(AGENT.format(slip=slip, at_the_top=at_the_top))
        window.commands[command].trigger()
        settle(window)

    answer("file_to_open", file)
    load("plugin", at_the_top="os._exit(0)")
    box = dialog(window, QMessageBox)
    assert '"wild.py" ended its process' in box.text() + box.informativeText()
    box.accept()

    load("reload", slip="os._exit(7)")
    run_to_end(window)
    assert '"wild" ended its process (exit status 7)' in window.banner.text.text()

    window.commands["reset"].trigger()
    load("reload", slip="while True: pass")
    transport.toggle()
    until(lambda: "(wild.py, line 8). Reset ends it" in window.status.text.text())
    window.commands["reset"].trigger()
    settle(window)

    load("reload")
    run_to_end(window)
    assert transport.snapshot.finished
    assert transport.snapshot.outcomes[-1].cell.agent.kind == "wild"


FUSSY = """from workbench.compiled import Indexed

class Fussy(Indexed):
    kind = "fussy"
    mood: int = {mood}

    def index(s, a, t):
        return s.total[a]

    def check(self):
        while self.mood == 1:
            pass
"""


def test_an_agent_whose_check_never_ends_is_refused(window, answer, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.child_process.checks._LIMIT_SECONDS", 1)
    file = tmp_path / "fussy.py"
    answer("file_to_open", file)
    file.write_text(FUSSY.format(mood=1))
    window.commands["plugin"].trigger()
    settle(window)
    box = dialog(window, QMessageBox)
    assert "did not finish being checked" in box.text() + box.informativeText()
    box.accept()

    file.write_text(FUSSY.format(mood=0))
    window.commands["reload"].trigger()
    until(lambda: window.document.agents[-1]["kind"] == "fussy" and window.document.value)
    enter(window.agents.form.fields["mood"].entry, "1")
    until(lambda: window.document.faults)
    assert '"fussy" did not finish being checked' in window.banner.text.text()
    window.commands["undo"].trigger()
    until(lambda: window.document.value)

    saved = tmp_path / "fatal.toml"
    saved.write_text('Testbed = { kind = "gaussian" }\nAgents = [{ Kind = "Fussy", mood = 1 }]')
    with pytest.raises(InputError, match="did not finish"):
        opened(saved)
