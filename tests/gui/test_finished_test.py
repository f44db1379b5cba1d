"""The analysis that follows an import."""

import pytest

from tests.gui.driving import choose, click, count_colour, dialog, enter, run_to_end, settle, until
from tests.gui.importing import drop
from workbench.gui.common.look import look
from workbench.gui.dialogs.data import DataDialog

HEADER = "week,variant,visitors,conversions\n"


@pytest.fixture
def analysed(window, tmp_path):
    def analysed(rows):
        (tmp_path / "test.csv").write_text(HEADER + rows)
        drop(window, tmp_path / "test.csv")
        preview = dialog(window, DataDialog)
        settle(window)
        click(preview.use)
        settle(window)
        return window.workspaces.page("plan").finished

    return analysed


def test_an_import_shows_who_won_and_writes_the_report(window, analysed, answer, tmp_path):
    page = analysed("w1,A,5000,190\nw1,<b>B,5000,260\nw2,A,5000,210\nw2,<b>B,5000,240\n")
    assert page.isVisible()
    assert page.headline.text() == '"<b>B" wins'
    assert count_colour(page.chart, look().theme.accent) > 100
    choose(page.control, "A")
    settle(window)
    assert page.table.item(1, 5).text() == "+0.43 to +1.57"
    answer("folder", tmp_path / "out")
    click(page.report_button)
    assert "&lt;b&gt;B" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    (tmp_path / "test.csv").write_text(HEADER + "w1,A,5000,190\nw1,<b>B,5000,195\n")
    until(lambda: page.headline.text() == "No winner yet", 20)
    click(page.simulate_button)
    assert window.workspaces.shows_experiment
    window.document.set(("runs",), 20, "runs")
    window.commands["compare"].trigger()
    run_to_end(window)
    until(lambda: "cannot tell its arms apart" in window.leaderboard.verdict.text(), 20)


def test_the_split_and_the_periods_can_be_given(window, analysed):
    page = analysed("w1,A,9000,270\nw2,A,1000,100\nw1,B,1000,20\nw2,B,9000,810\n")
    choose(page.period, "week")
    settle(window)
    assert '"A" leads "B" by 1.0 ' in page.reason.text()
    enter(page.split, "half")
    settle(window)
    assert "needs a share" in page.fault.text()
    assert not page.report_button.isEnabled()
    enter(page.split, "90, 10")
    settle(window)
    assert "split is not as planned" in page.headline.text()
    assert not page.fault.isVisible()
    saved = window.document.experiment().testbed
    assert (saved.split, saved.period) == ("90, 10", "week")


def test_the_limit_of_a_planned_look_can_be_given(window, analysed):
    page = analysed("w1,A,10000,400\nw1,B,10000,500\n")
    enter(page.alpha, "0.000052")
    settle(window)
    assert (page.headline.text(), page.alpha.text()) == ("No winner yet", "0.000052")
    enter(page.alpha, "5")
    assert "at most 0.5" in page.fault.text()
    assert not page.report_button.isEnabled()
    assert window.document.experiment().testbed.alpha == 0.000052
    enter(page.alpha, "0.000052")
    settle(window)
    assert page.report_button.isEnabled()
    enter(page.alpha, "")
    settle(window)
    assert page.headline.text() == '"B" wins'


def test_with_no_data_the_page_invites_some(window):
    window.commands["plan"].trigger()
    plan = window.workspaces.page("plan")
    plan.setCurrentWidget(plan.finished)
    assert plan.finished.message.text().startswith("Drop your test's data")
