"""From a dropped file to the right winner, with clicks alone."""

import datetime
import subprocess
import sys
from pathlib import Path

import pytest

import workbench
from tests.data.reading import workbook
from tests.gui.driving import click, dialog, settle
from tests.gui.importing import click_answer, click_row_number, drop, give_role
from workbench.features.importing.widgets.dialog import DataDialog

START = """
import os, sys
from tests.gui.driving import dialog, until
from workbench.gui.app import start
from workbench.features.importing.widgets.dialog import DataDialog
preview = dialog(start(sys.argv[1], False, []), DataDialog)
until(preview.use.isEnabled)
print(preview.sheet.roles, flush=True)
os._exit(0)
"""


def preview_of(window, path, text=None):
    if text:
        path.write_text(text)
    drop(window, path)
    return dialog(window, DataDialog)


def used_means(window, preview):
    click(preview.use)
    settle(window)
    testbed = window.document.value.testbed
    return dict(zip(testbed.arm_names(), testbed.first_means(), strict=True))


def struck(preview):
    sheet = preview.sheet
    return [row for at, row in enumerate(sheet.numbers) if sheet.item(at, 0).font().strikeOut()]


def test_a_workbook_of_daily_counts_needs_no_typing(window, tmp_path):
    rows = [["Checkout test"], [], ["Date", "Variant", "Visitors", "Conversions"]]
    for day in range(1, 6):
        date = datetime.date(2026, 3, day)
        rows += [[date, "A", 9000, 360], [date, "B", 1000, 60]]
    rows.append(["Total", "", 50_000, 2100])
    preview = preview_of(window, workbook(tmp_path / "daily.xlsx", Days=rows))
    assert preview.sheet.roles == ["", "Arm", "Trials", "Reward"]
    assert struck(preview) == [14]
    assert used_means(window, preview) == pytest.approx({"A": 0.04, "B": 0.06})


def test_hidden_rows_are_one_click(window):
    preview = preview_of(window, Path(__file__).parents[1] / "data" / "cases" / "hidden-rows.xlsx")
    assert "hides or filters out 10 rows" in preview.message.text()
    click_answer(preview.answers, "Leave them out")
    settle(window)
    assert preview.sheet.roles == ["Arm", "Reward"]
    assert used_means(window, preview) == pytest.approx({"A": 4.1, "B": 3.7})


def test_the_window_can_be_started_on_any_kind_of_data_file(tmp_path):
    log = tmp_path / "log.txt"
    log.write_text("arm,reward\nA,1\nB,0\n")
    started = subprocess.run([sys.executable, "-c", START, log], capture_output=True, text=True)
    assert started.stdout.strip() == "['Arm', 'Reward']", started.stderr


def test_a_question_is_one_click_and_a_row_number_another(window, tmp_path):
    text = "Day,A,B\n1,1,4\n2,3,2\n3,50,0\n4,2,6\nTarget,9,9\n"
    preview = preview_of(window, tmp_path / "days.csv", text)
    assert 'Row 6 ("Target")' in preview.message.text()
    assert not preview.use.isEnabled()
    click_answer(preview.answers, "Leave it out")
    settle(window)
    click_row_number(preview, 2)
    settle(window)
    assert struck(preview) == [4, 6]
    give_role(preview, 1, "Not used")
    settle(window)
    assert used_means(window, preview) == {"B": 4}


def test_a_column_whose_name_says_nothing_has_no_role(window, tmp_path):
    text = "StoreID,Colour,Score\n7,red,10\n8,blue,20\n9,red,12\n"
    preview = preview_of(window, tmp_path / "stores.csv", text)
    assert preview.sheet.roles == ["", "", ""]
    give_role(preview, 1, "Arm")
    settle(window)
    assert "Which column is the reward?" in preview.message.text()
    give_role(preview, 2, "Reward")
    settle(window)
    assert used_means(window, preview) == {"blue": 20, "red": 11}


def test_an_experiment_in_doubt_opens_and_the_banner_offers_the_answers(window, tmp_path):
    (tmp_path / "totals.csv").write_text("variant,visitors,wins\nA,9000,360\nB,1000,60\n")
    testbed = workbench.Data(file=tmp_path / "totals.csv", arm="variant", reward="wins")
    experiment = workbench.Experiment(testbed=testbed, agents=[workbench.Thompson()], runs=7)
    workbench.save(experiment, tmp_path / "old.toml")
    drop(window, tmp_path / "old.toml")
    assert window.document.data["runs"] == 7
    click_answer(window.banner.answers, "wins out of visitors")
    settle(window)
    assert window.document.value.testbed.first_means() == pytest.approx((0.04, 0.06))
    assert not window.banner.answers.isVisible()
