"""The planner: its sizes, its promises, its refusals and its files."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES
from workbench.features.abtest.finished.protocol import Protocol
from workbench.features.abtest.planning import explaining
from workbench.features.abtest.planning.brief import Brief, variants_of
from workbench.features.abtest.planning.fixed_size import fixed_power, visitors_each
from workbench.features.abtest.planning.sizing import size
from workbench.features.abtest.planning.strategies import bandit
from workbench.features.abtest.planning.traffic import Traffic
from workbench.features.abtest.planning.trials import share_error, simulate_agent
from workbench.stats.boundaries import last_boundary


@pytest.fixture(scope="module")
def planned():
    return wb.plan("10%, 15%", 100, names=["<b>old", "new"])


@pytest.fixture(scope="module")
def short():
    return wb.plan([0.3, 0.6], 20)


def test_4_against_5_percent_takes_the_textbook_size():
    brief = Brief(rates=(0.04, 0.05))
    assert visitors_each(brief) == pytest.approx(6745, abs=5)
    assert fixed_power(brief, 1500) == pytest.approx(0.26, abs=0.005)


def test_revenue_takes_16_variances_over_the_squared_gap():
    """Lehr's rule, more exactly 15.7."""
    assert visitors_each(Brief(means=(20, 21), sd=(10,))) == pytest.approx(1570, abs=1)


@pytest.mark.parametrize(
    ("rates", "more"),
    [
        ("0.5%, 2.5%", {"per_day": 100}),
        ("0.5%, 3%, 0.5%, 0.5%, 0.5%", {"per_day": 300}),
        ("50%, 80%", {"per_day": 10}),  # so few visitors that the plain z-test is too eager
        ("50%, 50%, 40%, 70%, 60%", {"per_day": 100}),
        ("30%, 20%, 15%", {"per_day": 100, "delay": 9, "weekend": "-40%"}),
    ],
)
def test_the_three_tests_hold_alpha_and_reach_their_power(rates, more):
    """The tests were sized on daily totals, and are run here visitor by visitor in the engine."""
    brief, runs = Brief.typed({"rates": rates} | more), 4000
    design, traffic = size(brief), Traffic(brief, brief.per_day)
    equal = brief.values[:1] * brief.variants
    for agent in design.agents(traffic)[:3]:
        given, null = (
            simulate_agent(traffic, values, agent, design.days, runs)
            for values in (brief.values, equal)
        )
        # The agent asks more of a winning control than the analysis does, and names one variant.
        assert given.right.mean() > (0.76 if brief.variants == 2 else 0.68)
        assert null.stopped.mean() < 0.05 + 3.5 * share_error(0.05, runs)


@pytest.mark.parametrize("rates", [(0.2, 0.26), (0.004, 0.012)])
def test_groups_of_visitors_give_what_visitors_give(rates):
    brief = Brief(rates=rates, per_day=400)
    exact, grouped = (
        simulate_agent(traffic, rates, bandit(traffic), 20, 1500)
        for traffic in (Traffic(brief, 400), Traffic(brief, 80))
    )
    assert grouped.right.mean() == pytest.approx(exact.right.mean(), abs=0.06)
    assert grouped.lost.mean() == pytest.approx(exact.lost.mean(), rel=0.2)


def test_a_close_runner_up_hardly_lengthens_a_plan():
    twins, close = Brief(rates=(0.04, 0.05, 0.05)), wb.plan("4%,5%,4.9%", 1000)
    assert visitors_each(twins) == close.visitors_each == pytest.approx(8170, abs=10)  # at α/2
    assert close.protocol.days[-1] == 25
    assert "B beats the control in 8" in close.recommendation
    assert "and wins outright in " in close.recommendation
    assert close.strategies["outright"][0] == pytest.approx(0.05, abs=0.02)


def test_an_uneven_split_takes_more_visitors():
    """For small lifts, (1 + 9)² / (4 · 9) times as many."""
    even, uneven = (Brief(means=(20, 21), sd=(10,), split=split) for split in (None, "90,10"))
    assert visitors_each(uneven) / visitors_each(even) == pytest.approx(100 / 36, rel=1e-3)


def test_where_less_is_better_the_lowest_rate_is_the_best():
    test = wb.plan("30%,15%,40%", 60, better="less")
    assert "B beats the control" in test.recommendation
    assert wb.simulate(test.experiment).summary["wrong"][0] < 0.01


def daily(days, names=("new", "old")):
    dates = np.datetime64("2026-03-02") + np.arange(days).repeat(2)
    table = {"date": dates, "variant": list(names) * days, "n": 40, "sales": [7, 4] * days}
    return pd.DataFrame(table), {"arm": "variant", "reward": "sales", "trials": "n"}


def test_a_plan_gives_the_analysis_its_control_and_that_looks_limit(planned, tmp_path):
    planned.save(tmp_path)
    for days, limit in ((6, 0.0013), (8, 0.0013), (9, 0.0084), (40, 0.041)):
        table, keys = daily(days, ("new", "<b>old"))
        analysis = wb.analyse(table, **keys, plan=tmp_path / "plan.toml")
        assert (analysis.data.alpha, analysis.data.control) == (limit, "<b>old")
    assert "look 5 of the plan's 5" in analysis.facts[0]


def test_what_a_plan_leaves_open_is_asked(planned):
    table, keys = daily(2, ("x", "y"))
    with pytest.raises(wb.InputError, match='which variant is the plan\'s "<b>old"'):
        wb.analyse(table, **keys, plan=planned)
    with pytest.raises(wb.InputError, match="first look is after 3 days"):
        wb.analyse(table, **keys, plan=planned, control="y")
    assert wb.analyse(table, **keys, plan=planned, control="y", look=2).data.alpha == 0.0013
    with pytest.raises(wb.InputError, match="plan: cannot read nothing"):
        wb.analyse(table, **keys, plan="nothing")


def test_a_plan_of_format_1_opens_whole():
    found = Protocol.load(Path(__file__).parent.parent / "formats" / "plans" / "1")
    assert (found.variants, found.split, found.better) == (("old", "new"), (0.8, 0.2), "less")
    assert (found.per_day, found.days, found.limits[-1]) == (700, (5, 10, 15), 0.045)


def test_the_table_has_a_row_for_each_strategy(planned):
    table = pd.DataFrame(planned.strategies).set_index("strategy")
    assert list(table.index) == ["fixed", "group-sequential", "always-valid", "thompson", "peeking"]
    assert (table.days["fixed"], table.visitors["fixed"]) == (14, 1400)
    assert table.days["group-sequential"] < 14
    assert table.false_wins["peeking"] == pytest.approx(0.22, abs=0.03)  # of fourteen looks
    assert table.lost.idxmin() == "thompson"


def test_its_experiment_gives_its_figures(planned):
    summary = wb.simulate(planned.experiment).summary
    assert summary["regret"] == pytest.approx(planned.strategies["lost"], rel=0.03)
    assert summary["stopped"] - summary["wrong"] == pytest.approx(
        planned.strategies["power"], abs=0.025
    )


def test_the_report_says_when_to_look_and_when_to_stop(planned):
    """Five looks have O'Brien and Fleming's published levels."""
    schedule = explaining.schedule(planned.forecast)
    assert schedule.headings[1:] == ["Day 3", "Day 6", "Day 9", "Day 12", "Day 15"]
    assert schedule.rows[1][2:] == ["0.0013", "0.0084", "0.023", "0.041"]
    report = planned.report()
    assert "Run it for up to 15 days, and look every 3 days" in report
    assert "&lt;b&gt;old" in report
    assert "<b>" not in report


def test_another_plan_is_not_replaced_unasked(planned, short, tmp_path):
    assert (
        planned.save(tmp_path) == planned.save(tmp_path) == ["plan.csv", "plan.toml", "plan.html"]
    )
    with pytest.raises(wb.InputError, match="already holds"):
        short.save(tmp_path)


def test_a_test_that_needs_only_a_few_days_of_visitors_runs_a_whole_week(short):
    assert short.visitors_each == 42  # as in Fleiss's formula; about four days of this traffic
    assert short.recommendation.startswith("Run it for 7 days, and look once.")
    assert "a whole week" in short.recommendation
    assert explaining.cautions(short.forecast) == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rates": "4%,4%"}, "are equal"),
        ({"rates": "5%,5%,4%"}, "are equal"),
        ({"rates": "4%"}, "2 to 10 variants"),
        ({"rates": "4,5"}, "write 4%"),
        ({"rates": "4%,five"}, '"five" is not a number'),
        ({"rates": "0%,5%"}, "above 0%"),
        ({"rates": "4%,5%", "per_day": 0}, "never end"),
        ({"rates": "4%,4.01%"}, "take 331 years"),
        ({"rates": "4%,5%", "power": 80}, "power: must be from 50% to 99%"),
        ({"means": "20,21"}, "sd: means need"),
        ({}, "give the variants' rates"),
    ],
)
def test_an_impossible_plan_says_why(keys, message):
    with pytest.raises(wb.InputError, match=message):
        wb.plan(**{"per_day": 1000} | keys)


def test_a_file_gives_its_rates():
    data = wb.load(EXAMPLES / "synthetic-ab-log.toml").testbed
    found = variants_of(data)
    expected = dict(zip(data.arm_names(), data.listed(), strict=True))
    assert dict(zip(found["names"], found["rates"], strict=True)) == pytest.approx(expected)


def test_a_plan_from_a_test_of_ratios_does_not_speak_of_money():
    rows = [(n, "AB"[n % 2], 20, 2 + n % 5 + n % 2) for n in range(60)]
    table = pd.DataFrame(rows, columns=["user", "variant", "views", "clicks"])
    data = wb.Data(table=table, arm="variant", reward="clicks", trials="views", unit="user")
    plan = wb.plan(data=data, per_day=10)
    assert plan.forecast.brief.means == pytest.approx([0.2, 0.25])
    assert "Total lost" in plan.report()
    assert "revenue" not in plan.report().lower()


def test_the_control_that_was_chosen_for_a_file_comes_first():
    table = pd.DataFrame({"variant": ["A", "B"], "visitors": [1000, 1000], "sales": [40, 50]})
    data = wb.Data(table=table, arm="variant", reward="sales", trials="visitors", control="B")
    assert variants_of(data) == {
        "names": ["B", "A"],
        "better": "more",
        "rates": pytest.approx([0.05, 0.04]),
    }


def weekly(*rows):
    table = pd.DataFrame(rows, columns=["week", "variant", "visitors", "sales"])
    return wb.Data(table=table, arm="variant", reward="sales", trials="visitors", period="week")


def test_where_the_traffic_moved_a_plan_takes_the_rates_within_periods():
    """A has 3% and 10%, and B 2% and 9%, in two weeks of equal size. Pooled, B would lead."""
    rows = [(1, "A", 9000, 270), (1, "B", 1000, 20), (2, "A", 1000, 100), (2, "B", 9000, 810)]
    assert variants_of(weekly(*rows))["rates"] == pytest.approx([0.065, 0.055])
    with pytest.raises(wb.InputError, match='"B" never ran in the same period'):
        variants_of(weekly(rows[0], rows[3]))


@pytest.mark.parametrize("variants", [2, 4])
def test_the_analysis_meets_a_limit_where_the_planned_test_stops(planned, variants):
    brief = Brief(rates=[0.1] * (variants - 1) + [0.15])
    forecast = dataclasses.replace(planned.forecast, brief=brief)
    _, looks = explaining.recommended(forecast)
    limits = explaining.schedule(forecast).rows[1][1:]
    visitors = 1_000_000
    hits = np.arange(100_000, 105_000)
    rates = hits / visitors
    z = (rates - 0.1) / np.sqrt((rates * (1 - rates) + 0.09) / visitors)
    constant = last_boundary(0.05 / (variants - 1), looks.count, "obrien-fleming")
    for look, limit in enumerate(limits, 1):
        boundary = constant * np.sqrt(looks.count / look)
        winners = []
        for past in (-0.03, 0.03):  # the limits are rounded to two digits
            sales = [100_000] + [hits[np.searchsorted(z, boundary + past)]] * (variants - 1)
            table = pd.DataFrame({"variant": brief.labels, "visitors": visitors, "sales": sales})
            keys = {"arm": "variant", "reward": "sales", "trials": "visitors"}
            winners.append(wb.analyse(table, alpha=float(limit), control="A", **keys).beats_control)
        assert winners == [[], list(brief.labels[1:])]


def test_the_command_needs_no_display(tmp_path):
    def command(*arguments):
        line = [sys.executable, "-m", "workbench", "plan", "--per-day", "20", *arguments]
        return subprocess.run(line, capture_output=True, encoding="utf-8")

    assert command("--means", "20,25", "--sd", "10", "--out", tmp_path).returncode == 0
    assert pd.read_csv(tmp_path / "plan.csv").visitors[0] == 140
    refused = command("--rates", "4%,4%")
    assert refused.returncode == 2
    assert refused.stderr.startswith("bandit-workbench: --rates: the control and the best")
