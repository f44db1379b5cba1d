"""Logs with a context, and labelled files, in the window."""

import pytest

from tests.gui.driving import click, dialog, run_to_end, settle, until
from tests.gui.importing import click_answer, drop, give_role
from tests.logs.making import made_log
from workbench.features.importing.widgets.dialog import DataDialog
from workbench.gui.panels.leaderboard import Leaderboard
from workbench.results.watch import explain


@pytest.fixture
def previewed(window, tmp_path):
    def previewed(frame):
        frame.to_csv(tmp_path / "log.csv", index=False)
        drop(window, tmp_path / "log.csv")
        settle(window)
        return dialog(window, DataDialog)

    return previewed


def used(window, preview):
    settle(window)
    click(preview.use)
    settle(window)
    return window.workspaces.page("plan").finished


def test_an_imported_log_says_whether_personalising_would_have_paid(window, previewed):
    preview = previewed(made_log(4000))
    assert preview.sheet.roles == ["", "Arm", "Reward", "Propensity"]
    give_role(preview, 0, "Context")
    page = used(window, preview)
    assert page.log.headline.text() == "Personalising would have paid"
    assert page.log.segments.item(1, 2).text() == "1"
    assert window.document.get(("testbed", "context")) == ["who"]


def test_an_uneven_log_is_valued_once_its_split_is_said_to_be_fixed(window, previewed):
    log = made_log(4000, chances=[[0.6, 0.2, 0.2]] * 2).drop(columns="propensity")
    preview = previewed(log.rename(columns={"who": "segment"}))
    assert preview.sheet.roles == ["", "Arm", "Reward"]  # no name shows that it was known before
    give_role(preview, 0, "Context")
    page = used(window, preview)
    assert page.log.headline.text().startswith("This log cannot say")
    click(page.log.fixed_button)
    until(lambda: page.log.headline.text() == "Personalising would have paid")


def test_segments_that_lack_an_arm_are_replayed_with_one_click(window, previewed):
    log = made_log(3000, chances=[[1 / 3] * 3] * 2).rename(columns={"who": "segment"})
    log.loc[0, "segment"] = "rare"
    preview = previewed(log)
    give_role(preview, 0, "Context")
    settle(window)
    assert '"rare" lacks' in preview.message.text()
    click_answer(preview.answers, "Replay the log")
    used(window, preview)
    assert window.document.value.steps == 841  # m − 5√m, of 1,000


def test_a_label_makes_a_classification_testbed(window, previewed):
    preview = previewed(made_log(300).set_axis(["kind", "a", "b", "c"], axis=1))
    give_role(preview, 0, "Label")
    settle(window)
    assert preview.sheet.roles == ["Label", "Context", "Context", "Context"]
    give_role(preview, 3, "Not used")
    page = used(window, preview)
    problem = window.document.value.cells[0].problem
    assert (problem.kind, problem.arms, problem.features) == ("classification", 2, 2)
    assert window.document.agents[-1]["kind"] == "lin-ucb"
    assert not page.isVisible()
    window.document.history.undo()
    assert window.document.testbed["kind"] == "gaussian"


def test_a_replayed_log_ranks_and_explains_by_reward(new_window):
    window = new_window("shop")
    window.document.set(("runs",), 16, "fewer runs")
    window.commands["compare"].trigger()
    run_to_end(window)
    table = window.findChild(Leaderboard).table
    until(lambda: table.rowCount() == 3)
    headings = [table.horizontalHeaderItem(at).text() for at in range(table.columnCount())]
    assert headings == ["Agent", "Reward ▾"]
    assert table.item(0, 0).text() == "Per segment"
    assert not window.docks.is_open("regret")

    window.transport.watch(1, "best")
    settle(window)
    watch = window.transport.snapshot.watch
    assert watch.run == window.transport.snapshot.outcomes[1].score("reward").argmax()
    assert "Truth" not in explain(watch).columns
    assert explain(watch).outcome.endswith("from a row of the log with this arm.")
