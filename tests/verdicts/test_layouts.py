"""One test, written down in different ways, gets one verdict or one question."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.base.declare import Question

COUNTS = {"arm": "variant", "reward": "sales", "trials": "visitors"}
CLICKS = {"arm": "variant", "reward": "clicked"}
SIMPSON = [("A", 9000, 270), ("B", 1000, 20), ("A", 1000, 100), ("B", 9000, 810)]


def frame(rows, columns="date variant visitors sales"):
    return pd.DataFrame(list(rows), columns=columns.split())


def outcome(source, **keys):
    """Return the key that is asked about, or else the winner and the p-value."""
    try:
        analysis = wb.analyse(source, **keys)
    except Question as question:
        return question.faults[0].path[0]
    return analysis.winner, round(float(np.nanmin(analysis.arms["p_value"])), 6)


@pytest.mark.parametrize(
    "dates", [["05/03/2026"] * 2 + ["02/04/2026"] * 2, ["2026-03-02"] * 2 + ["2026-03-09"] * 2]
)
def test_dates_that_cannot_be_read_do_not_hide_a_split_that_moved(dates):
    rows = [(date, *row) for date, row in zip(dates, SIMPSON, strict=True)]
    if "-" in dates[0]:
        rows.append(("", "B", 3, 0))
    assert outcome(frame(rows), **COUNTS) == "period"


def test_a_date_that_only_buyers_have_is_no_period():
    bought = np.arange(400) % 7 == 0
    dates = np.where(bought, np.where(np.arange(400) < 200, "2026-03-02", "2026-03-03"), "")
    table = {"variant": list("AB") * 200, "clicked": bought, "bought_on": dates}
    assert "There is no period." in wb.analyse(table, **CLICKS).facts


def test_segments_of_rising_size_are_no_running_totals():
    sizes = {"DE": 2100, "ES": 640, "FR": 1300, "UK": 3400, "US": 9100}
    table = frame(
        ((c, v, n, n // 25) for c, n in sizes.items() for v in "AB"),
        "country variant visitors sales",
    )
    assert wb.Data(table=table, **COUNTS).observed().counts == (16_540, 16_540)
    assert outcome(table, **COUNTS) == (None, 1.0)


def test_running_totals_count_once_however_often_they_were_read():
    times = [f"2026-03-0{1 + k // 4} {6 * (k % 4):02}:00" for k in range(12)]
    rows = (
        (t, v, 300 * k, s * k) for k, t in enumerate(times, 1) for v, s in (("A", 30), ("B", 33))
    )
    assert list(wb.analyse(frame(rows), **COUNTS, cumulative=True).arms["n"]) == [3600, 3600]


@pytest.mark.parametrize("period", [None, "none"])
def test_running_totals_of_each_device_are_kept_apart(period):
    starts = [
        ("phone", "A", 1000, 20),
        ("phone", "B", 1000, 30),
        ("desk", "A", 900, 90),
        ("desk", "B", 900, 80),
    ]
    rows = ((k, d, v, k * n, k * s) for k in range(1, 5) for d, v, n, s in starts)
    table = frame(rows, "week device variant visitors sales")
    analysis = wb.analyse(table, **COUNTS, cumulative=True, period=period)
    assert (list(analysis.arms["n"]), analysis.arms["lift"][1]) == ([7600, 7600], 0)
    with pytest.raises(wb.InputError, match="several rows in one period"):
        wb.analyse(table.drop(columns="device"), **COUNTS, cumulative=True)


def as_tally(counts):
    wins, losses = (
        counts.assign(clicked=1, n=counts.sales),
        counts.assign(clicked=0, n=counts.visitors - counts.sales),
    )
    return pd.concat([wins, losses]).drop(columns=["visitors", "sales"]), CLICKS | {"weight": "n"}


def as_summaries(counts):
    rate = counts.sales / counts.visitors
    keys = {"arm": "variant", "mean": "mean", "sd": "sd", "trials": "visitors", "better": "more"}
    return counts.assign(mean=rate, sd=np.sqrt(rate * (1 - rate))).drop(columns="sales"), keys


def stores():
    luck = np.random.default_rng(1)
    rows = ((at, "AB"[at % 2], 200, luck.binomial(200, luck.beta(2, 6))) for at in range(40))
    return frame(rows, "store variant visitors sales")


def as_log(counts):
    rows = ((s, v, int(at < hits)) for s, v, n, hits in counts.to_numpy() for at in range(n))
    return frame(rows, "store variant clicked"), CLICKS


@pytest.mark.parametrize("written", [as_tally, as_summaries, as_log])
def test_stores_are_the_unit_in_every_layout(written):
    table, keys = written(stores())
    expected = outcome(stores(), **COUNTS)
    assert outcome(table, **keys) in ("unit", expected)
    assert outcome(table, **keys, unit="store") == expected


def test_arms_side_by_side_in_rows_with_no_label_are_asked_about():
    table = {
        "A visitors": [200] * 3,
        "A sales": [9, 70, 30],
        "B visitors": [200] * 3,
        "B sales": [80, 20, 55],
    }
    keys = COUNTS | {"arm": "headings"}
    assert outcome(table, **keys) == "unit"
    assert outcome(table, **keys, unit="row")[0] is None
    empty = table | {"C visitors": [0] * 3, "C sales": [0] * 3}
    assert "split is not even" in wb.analyse(empty, **keys, unit="none").verdict


@pytest.mark.parametrize("written", [as_tally, as_summaries])
def test_running_totals_are_asked_about_in_every_layout(written):
    rows = ((k, v, 500 * k, s * k) for k in range(1, 9) for v, s in (("A", 20), ("B", 24)))
    table, keys = written(frame(rows, "week variant visitors sales"))
    assert outcome(table, **keys) == "cumulative"
    assert list(wb.analyse(table, **keys, cumulative=True).arms["n"]) == [4000, 4000]


def test_one_amount_a_day_for_each_variant_gets_the_paired_t_test():
    from scipy import stats

    paid = np.random.default_rng(2).normal([10, 11], 1, (28, 2))
    table = frame(
        ((day, "AB"[arm], paid[day, arm]) for day, arm in np.ndindex(28, 2)), "day variant revenue"
    )
    analysis = wb.analyse(table, arm="variant", reward="revenue", split="scheduled")
    assert analysis.arms["p_value"][1] == pytest.approx(stats.ttest_rel(*paid.T).pvalue)


def crossing_users():
    rows = [(f"u{at}", "AB"[at % 2], int(at % 20 < 2)) for at in range(2000)]
    rows += [(f"both{at}", arm, int(arm == "B")) for at in range(100) for arm in "AB"]
    return frame(rows, "user variant clicked"), CLICKS | {"unit": "user"}


EXPORTED = {
    "users in both arms": crossing_users,
    "an unnamed unit": lambda: (as_log(stores())[0].rename(columns={"store": "ip"}), CLICKS),
    "an empty variant": lambda: (
        frame([("A", 5000, 200), ("B", 5000, 300), ("C", 0, 0)], "variant visitors sales"),
        COUNTS,
    ),
    "two periods": lambda: (
        frame(
            ((f"2026-03-0{1 + at // 2}", 1, *row) for at, row in enumerate(SIMPSON)),
            "date week variant visitors sales",
        ),
        COUNTS,
    ),
    "stores": lambda: (stores(), COUNTS),
    "summaries of stores": lambda: (
        as_summaries(stores())[0],
        as_summaries(stores())[1] | {"unit": "store"},
    ),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", EXPORTED)
def test_an_export_gets_the_verdict_of_its_source(kind, tmp_path):
    table, keys = EXPORTED[kind]()
    data = wb.Data(table=table, **keys)
    wb.simulate(wb.Experiment(testbed=data, agents=[wb.Random()], runs=2, steps=5)).save(tmp_path)
    exported = wb.load(tmp_path / "experiment.toml").testbed
    assert (outcome(exported), exported.listed()) == (outcome(data), data.listed())


@pytest.fixture(scope="module")
def plan(no_other_lifts):
    return wb.plan("4%, 5%", 500)


def test_a_plan_overrules_neither_what_is_better_nor_a_named_control(plan):
    table = frame([("A", 7000, 280), ("control", 7000, 392)], "variant visitors sales")
    analysis = wb.analyse(wb.Data(table=table, **COUNTS, better="less"), plan=plan)
    assert analysis.advice == 'Switch to "A".'
    churn = table.rename(columns={"sales": "churned"})
    assert outcome(churn, **COUNTS | {"reward": "churned"}, plan=plan) == "better"


def test_weekly_dates_show_a_plans_look_whatever_the_traffic(plan):
    table = frame(
        (f"2026-03-{2 + 7 * week:02}", arm, 1500, 60) for week in range(4) for arm in "AB"
    )
    assert wb.analyse(table, **COUNTS, plan=plan).data.alpha == 0.043


def test_two_rates_differ_by_100_points_at_most():
    table = frame([("A", 500, 0), ("B", 500, 500)], "variant visitors sales")
    assert wb.analyse(table, **COUNTS).arms["lift_high"][1] == 1
