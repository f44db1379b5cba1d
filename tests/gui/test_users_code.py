"""The window outlives a user's agent that hangs or takes its process down."""

from PySide6.QtWidgets import QMessageBox

from tests.gui.driving import dialog, run_to_end, settle, until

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
    monkeypatch.setattr("workbench.session.child._SILENT_SECONDS", 0.1)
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
