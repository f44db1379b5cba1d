"""The analysis that follows an import."""

import pytest

import workbench as wb
from tests.gui.driving import choose, click, count_colour, dialog, enter, run_to_end, settle, until
from tests.gui.importing import click_answer, drop
from workbench.features.importing.widgets.dialog import DataDialog
from workbench.widgets.look import look

HEADER = "week,variant,visitors,conversions\n"


@pytest.fixture
def analysed(window, tmp_path):
    def analysed(rows, header=HEADER, answer=None):
        (tmp_path / "test.csv").write_text(header + rows)
        drop(window, tmp_path / "test.csv")
        preview = dialog(window, DataDialog)
        settle(window)
        if answer:
            click_answer(preview.answers, answer)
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
    choose(page.form.choices["control"], "A")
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


def test_a_ramp_up_reaches_its_report_with_one_click(window, analysed):
    page = analysed("w1,A,9000,270\nw2,A,1000,100\nw1,B,1000,20\nw2,B,9000,810\n")
    assert page.headline.text() == "No winner: the split moved"
    assert page.form.choices["period"].currentText() == "week"
    click_answer(page.explanations, "I changed it by a schedule")
    settle(window)
    assert '"A" leads "B" by 1.0 ' in page.reason.text()
    assert page.form.choices["split"].currentText().startswith("By a schedule")


def test_a_file_of_churn_is_asked_what_is_better(window, analysed):
    rows, header = "control,5000,400\nnew,5000,500\n", "variant,users,churned\n"
    page = analysed(rows, header, "churned out of users, by variant")
    assert page.form.choices["better"].currentText() == "Choose…"
    click_answer(page.answers, "Less is better")
    settle(window)
    assert (page.headline.text(), page.advice.text()) == ('"control" wins', 'Keep "control".')
    assert window.document.experiment().testbed.listed() == pytest.approx((0.92, 0.9))


def test_a_bandits_weekly_counts_give_the_next_shares(window, analysed):
    page = analysed("w1,A,1000,50\nw1,B,1000,70\nw2,A,300,9\nw2,B,1700,90\n")
    click_answer(page.explanations, "A bandit changed it")
    settle(window)
    assert page.table.item(1, 9).text() == "95%"
    enter(page.form.numbers["min_share"], "0.2")
    settle(window)
    assert page.table.item(1, 9).text() == "80%"


def test_shares_can_be_typed_and_a_stray_variant_left_out(window, analysed):
    page = analysed("w1,A,9000,360\nw1,B,1000,80\nw1,oops,2,0\n")
    page.form.variants.menu().actions()[2].trigger()
    settle(window)
    choose(page.form.choices["split"], "In other fixed shares")
    enter(page.form.shares, "half")
    settle(window)
    assert "needs a share" in page.message.text()
    enter(page.form.shares, "90, 10")
    settle(window)
    assert (page.headline.text(), page.form.variants.text()) == ('"B" wins', "2 of 3 variants")
    saved = window.document.experiment().testbed
    assert (saved.split, saved.keep) == ("90, 10", ("A", "B"))


def test_the_limit_of_a_planned_look_can_be_given(window, analysed):
    page = analysed("w1,A,10000,400\nw1,B,10000,500\n")
    limit = page.form.numbers["alpha"]
    enter(limit, "0.000052")
    settle(window)
    assert (page.headline.text(), limit.text()) == ("No winner yet", "0.000052")
    enter(limit, "5")
    assert "at most 0.5" in page.form.fault.text()
    assert window.document.experiment().testbed.alpha == 0.000052
    enter(limit, "")
    settle(window)
    assert page.headline.text() == '"B" wins'


def test_a_plan_gives_its_control_and_its_limit(window, analysed, answer, tmp_path):
    wb.plan("10%, 15%", 100).save(tmp_path / "plan")
    page = analysed("w1,old,300,30\nw1,new,300,50\n")
    assert page.headline.text() == '"new" wins'
    answer("file_to_open", tmp_path / "plan" / "plan.toml")
    click(page.form.plan_button)
    click_answer(page.answers, "old")
    settle(window)
    assert page.form.numbers["alpha"].text() == "0.0013"
    assert page.advice.text().startswith('Keep "old" for now. Unless a plan has a later look')


def test_the_form_of_an_adaptive_agent_says_that_a_z_test_cannot_hold_alpha(window):
    window.agents.select(0)
    window.document.set(("agents", 0, "stop"), {"kind": "z-test"}, "stop")
    settle(window)
    assert "cannot hold α" in window.agents.caution.text()


def test_with_no_data_the_page_invites_some(window):
    window.commands["plan"].trigger()
    plan = window.workspaces.page("plan")
    plan.setCurrentWidget(plan.finished)
    assert plan.finished.message.text().startswith("Drop your test's data")
