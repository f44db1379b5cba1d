"""Files as dashboards, pivot tables and archives write them."""

import numpy as np
import pytest

import workbench as wb
from tests.data.reading import answered, lines, means, question, read, refusal, written
from workbench.data.summary_rows.sums import find_subtotals

RATES = pytest.approx({"A": 0.04, "B": 0.06})
COUNTS = {"arm": "variant", "reward": "orders", "trials": "visitors"}


def after_answers(folder, content, count, **keys):
    for _ in range(count):
        keys |= question(folder, content, **keys).answers[0].values
    return means(read(folder, content, **keys))


@pytest.mark.parametrize(
    ("content", "questions"),
    [
        ("Test 4\n,A,B\nVisitors,1000,2000\nConversions,40,120\n", 2),
        ("variant,successes,failures\nA,40,960\nB,120,1880\n", 2),
        ("Row Labels,0,1,Grand Total\nA,960,40,1000\nB,1880,120,2000\nTotal,2840,160,3000\n", 1),
        ("date,n_A,x_A,n_B,x_B\n2024-01-01,400,10,900,50\n2024-01-02,600,30,1100,70\n", 1),
        ("variant,visitors,CTR\nA,1000,4.0\nB,2000,6.0\n", 2),
        ("variant,users,Key events\n,3000,160,Grand total\nA,1000,40\nB,2000,120\n", 2),
    ],
)
def test_the_first_answers_give_the_rates(tmp_path, content, questions):
    assert after_answers(tmp_path, content, questions) == RATES


@pytest.mark.parametrize("header", ["", "design,run 1,run 2,run 3,run 4\n"])
def test_arms_as_rows_are_turned(tmp_path, header):
    observed = answered(tmp_path, f"{header}A,1.5,0.5,4.5,1.5\nB,2.5,0.5,3.0\n")
    assert means(observed) == {"A": 2, "B": 2}


def test_small_rates_under_a_percent_sign_are_asked_about(tmp_path):
    content = "arm,n,CTR (%)\nA,1000,0.4\nB,2000,0.6\n"
    keys = {"arm": "arm", "rate": "CTR (%)", "trials": "n"}
    assert answered(tmp_path, content, **keys).means == pytest.approx((0.004, 0.006))
    assert answered(tmp_path, content, 1, **keys).means == pytest.approx((0.4, 0.6))
    assert read(tmp_path, content.replace(".4", ".4%").replace(".6", ".6%"), **keys).means == (
        pytest.approx((0.004, 0.006))
    )


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("arm,n,r\nA,1000,4\nB,2000,6\n", {"rate": "r", "trials": "n", "percent": True}),
        ("arm,s,f\nA,40,960\nB,120,1880\n", {"reward": "s", "failures": "f"}),
        ("arm,A,B\nn,1000,2000\ns,40,120\n", {"reward": "s", "trials": "n", "transpose": True}),
    ],
)
def test_an_extract_needs_none_of_the_keys_that_made_it(tmp_path, content, keys):
    source = wb.Data(file=written(tmp_path, content), arm="arm", **keys).source()
    source.write_extract(tmp_path / "extract.csv")
    assert means(source.reading_extract(tmp_path / "extract.csv").observed()) == RATES


@pytest.mark.parametrize("order", [1, -1])
def test_running_totals_count_once(tmp_path, order):
    rows = [
        [f"2024-01-{day:02}", arm, 100 * day, wins]
        for day in range(1, 11)
        for arm, wins in (("A", 30 + day), ("B", 6 * day))
    ]
    content = lines([["date", "variant", "visitors", "orders"], *rows[::order]])
    assert means(answered(tmp_path, content, **COUNTS)) == RATES


def test_a_report_by_day_and_device_is_asked_about_in_any_language(tmp_path):
    rows = [
        [arm, f"{day}.1.2024", device, *counts]
        for day in (1, 2, 3)
        for device in ("ios", "web")
        for arm, counts in (("A", (500, 20)), ("B", (900, 54)))
    ]
    content = lines([["versio", "pvm", "laite", "kävijät", "ostot"], *rows])
    assert means(answered(tmp_path, content, arm="versio", reward="ostot")) == RATES


@pytest.mark.parametrize("revenue", ["520.50", "5200"])
def test_totals_of_revenue_are_told_what_to_export(tmp_path, revenue):
    content = f"arm,visitors,revenue\nA,1000,{revenue}\nB,4000,1210\n"
    for keys in ({}, {"trials": "visitors"}):
        found = refusal(tmp_path, content, arm="arm", reward="revenue", **keys)
        assert "a row for each visitor" in found


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,500,-\nA,500,40\nB,2000,120", "is no number in row 2"),
        ("A,400,10\n,600,30\nB,900,50\n,1100,70\nA,400,16\n,600,24", "Fill the names down"),
    ],
)
def test_a_row_of_counts_is_not_dropped_unasked(tmp_path, rows, cause):
    assert cause in question(tmp_path, f"variant,visitors,orders\n{rows}\n", **COUNTS).reason


def test_a_headline_is_no_summary(tmp_path):
    content = "variant,visitors,orders\nAll you need,100,4\nThe average man,90,9\nWe did it,80,4\n"
    assert len(read(tmp_path, content, **COUNTS).labels) == 3


def test_a_count_of_ratings_is_no_arm(tmp_path):
    content = "2,1.5,99,-3.5\n3,2.5,4.5,-1.5\n1,99,99,-4.0\n2,99,0.5,-3.0\n"
    observed = answered(tmp_path, content, missing=[99])
    assert observed.means == (2, 2.5, -3)


@pytest.mark.parametrize("seed", range(20))
def test_weekly_subtotals_of_rare_clicks_are_all_found(seed):
    weeks = (np.random.default_rng(seed).random((2, 12, 7)) < 0.15).astype(float)
    values = np.concatenate([weeks, weeks.sum(2, keepdims=True)], axis=2).reshape(2, -1)
    assert find_subtotals(values, np.arange(96), 5) == list(range(7, 96, 8))


def test_the_analysis_follows_the_testbeds_choices(tmp_path):
    file = written(tmp_path, "variant,visitors,orders\nA,9000,360\nB,1000,60\n")
    saved = wb.analyse(wb.Data(file=file, control="B", split="90, 10", **COUNTS))
    assert saved.findings.control == 1
    assert saved.notes == []


@pytest.mark.parametrize("arm", ["Average", "Max", "Variance"])
def test_daily_summaries_go_and_an_arm_that_is_named_like_one_stays(tmp_path, arm):
    day = f"{arm},1000,40\nPro,500,30\nBasic,300,20\nTotal,1800,90\nMean,600,30\n"
    observed = read(tmp_path, "variant,visitors,orders\n" + 2 * day, **COUNTS)
    assert means(observed) == pytest.approx({arm: 0.04, "Pro": 0.06, "Basic": 20 / 300})


def test_a_sum_on_top_is_found_together_with_a_footer(tmp_path):
    rewards = np.random.default_rng(0).normal(20, 4, (30, 3)).round(2)
    rows = ["ABC", rewards.sum(0).round(2), *rewards, rewards.min(0)]
    assert question(tmp_path, lines(rows)).answers[0].values == {"skip_rows": [2, 33]}
