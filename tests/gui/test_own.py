import shutil

import pandas as pd
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from tests.gui.driving import click, dialog, enter, run_to_end, settle, until
from tests.gui.importing import drop, give_role
from workbench.base.folders import RESOURCES
from workbench.features.importing.widgets.dialog import DataDialog

AGENT = """import workbench

class Stubborn(workbench.PythonAgent):
    kind = "stubborn"
    favourite: int = 1

    def choose(self, t):
        return {choice}
"""


def test_a_dropped_log_is_previewed_and_raced(window, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "user;Version;clicked;spend\n1;007;TRUE;1,5\n2;7;FALSE;2\n3;007;FALSE;NA\n4;7;FALSE;4\n"
    )
    drop(window, log)
    preview = dialog(window, DataDialog)
    assert preview.sheet.roles == ["", "Arm", "Reward", ""]
    give_role(preview, 3, "Reward")
    settle(window)
    means = {preview.arms.item(row, 0).text(): preview.arms.item(row, 2).text() for row in (0, 1)}
    assert means == {"007": "1.5", "7": "3"}
    click(preview.use)
    click(window.workspaces.page("plan").finished.simulate_button)
    run_to_end(window)
    assert "1 row has no usable reward" in window.banner.text.text()
    assert "measured against the means in log.csv" in window.docks.views["reward"].figure.footnote
    log.unlink()  # what was read stays
    window.commands["back"].trigger()
    settle(window)
    window.commands["why"].trigger()
    assert window.why.headline.text().startswith("Step 999. Arm ")


def test_a_web_page_is_refused_in_the_preview(window, tmp_path):
    (tmp_path / "page.csv").write_text("<!DOCTYPE html><html><body>Sign in</body></html>")
    drop(window, tmp_path / "page.csv")
    preview = dialog(window, DataDialog)
    assert "web page" in preview.message.text()
    assert not preview.use.isEnabled()


def test_an_experiment_whose_data_has_moved_opens_so_that_it_can_be_found(window, tmp_path):
    shutil.copy(RESOURCES / "examples" / "synthetic-ab-log.toml", tmp_path)
    drop(window, tmp_path / "synthetic-ab-log.toml")
    assert "missing" in window.banner.text.text()
    found = RESOURCES / "examples" / "synthetic-ab-log.csv"
    enter(window.testbed.form.fields["file"].entry, str(found))
    settle(window)
    assert window.document.value.testbed.arm_count() == 3


def test_a_formula_is_checked_as_it_is_typed_and_nan_stops_the_run(window):
    window.agents.add("formula")
    field = window.agents.form.fields["index"]
    field.entry.setFocus()
    QTest.keyClicks(field.entry, "d + ")
    until(window.banner.isVisible)
    assert 'unknown name "d"' in window.banner.text.text()
    enter(window.agents.form.fields["constants"].entry, "c, d")
    assert window.agents.form.fields["constants"].nested.fields["d"].slider.isVisible()
    enter(field.entry, "sqrt(q - 100)")
    run_to_end(window)
    assert "The run stopped" in window.banner.text.text()
    assert "step 11" in window.banner.text.text()  # until then, untried arms come first
    window.commands["remove"].trigger()
    run_to_end(window)
    assert window.transport.snapshot.finished
    assert not window.banner.isVisible()


def test_a_python_agent_fails_by_line_and_is_reloaded(window, tmp_path, answer):
    file = tmp_path / "mine.py"
    file.write_text(AGENT.format(choice="1 // (3 - t)"))
    drop(window, file)
    assert "Load Agent File" in dialog(window, QMessageBox).text()  # dropping runs nothing
    enter(window.setup.fields["runs"].entry, "8")
    answer("file_to_open", file)
    window.commands["plugin"].trigger()
    run_to_end(window)
    assert f"{file}, line 8: ZeroDivisionError" in window.banner.text.text()
    file.write_text(AGENT.format(choice="self.favourite"))
    window.commands["reload"].trigger()
    enter(window.agents.form.fields["favourite"].entry, "4")
    run_to_end(window)
    window.commands["why"].trigger()
    assert window.why.headline.text().startswith("Step 1,000. Arm 5")


@pytest.mark.parametrize(
    ("keys", "verdict"), [("1" * 50, "You maximised"), ("1112111221" * 5, "You matched")]
)
def test_playing_the_tie_game(new_window, tmp_path, answer, monkeypatch, keys, verdict):
    monkeypatch.setattr("random.randrange", lambda *_: 2)  # a game is of a random run
    window = new_window("tie-game")
    window.commands["game"].trigger()
    game = window.stage.game
    settle(window)
    assert not window.testbed.isVisible()  # it would give the odds away
    QTest.keyClicks(game.view, keys)
    assert game.news.text().startswith(verdict)
    until(game.fits.isVisible, 30)
    assert ("probability matching" in game.likeness.text()) == (verdict == "You matched")
    answer("file_to_write", tmp_path / "mine.csv")
    click(game.export)
    pulls = pd.read_csv(tmp_path / "mine.csv")
    assert "".join(map(str, pulls.arm)) == keys
    assert pulls.regret.iloc[-1] == pytest.approx(0.4 * keys.count("2"))
    window.stage.show_watch()
    assert window.testbed.isVisible()
