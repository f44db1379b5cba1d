"""Small files on which a verdict can go wrong, each with its right result."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.base.declare import Question

approx = pytest.approx
CASES = Path(__file__).parent.parent / "cases"
COUNTS = {"arm": "variant", "reward": "conversions", "trials": "visitors"}
SCHEDULED = COUNTS | {"split": "scheduled"}
CONVERTED = {"arm": "variant", "reward": "converted"}
REVENUE = {"arm": "variant", "reward": "revenue"}
SUMMARY = {"arm": "variant", "mean": "mean", "better": "more"}
CHURN = {"arm": "variant", "reward": "churned", "trials": "users"}
STORES = {"arm": "variant", "reward": "sales"}
CLICKS = {"arm": "variant", "reward": "clicks", "trials": "impressions"}


def analysed(case, keys):
    return wb.analyse(CASES / f"{case}.csv", **keys)


def asked(case, keys):
    with pytest.raises(Question) as caught:
        analysed(case, keys)
    return caught.value.faults[0]


@pytest.mark.parametrize(
    ("case", "keys", "winner", "p_value"),
    [
        ("simpson-sorted", SCHEDULED, None, "0.07"),
        ("grouped-plus-one-late-row", CONVERTED, "control", "0.0047"),
        ("sorted-by-pages", CONVERTED, None, "0.74"),
        ("ramp-false-win", SCHEDULED, None, "0.78"),
        ("ramp-lost-win", SCHEDULED | {"cumulative": False}, "B", "0.0017"),
        ("one-heavy-clicker", CLICKS, None, "0.39"),
        ("stores", STORES | {"unit": "store_id"}, None, "0.27"),
        ("churn", CHURN | {"better": "less"}, "control", "0.0005"),
        ("stray-variant", COUNTS | {"keep": ["control", "B"]}, "B", "0.00003"),
        ("small-significant", COUNTS, "B", "0.02"),
        ("ten-variants", COUNTS, "B", "0.08"),
        ("revenue-90-10-equal", REVENUE | {"split": [90, 10]}, None, "0.11"),
        ("lone-row", REVENUE, None, "0.61"),
        ("mean-sd", SUMMARY | {"sd": "sd", "trials": "visitors"}, "new", "0.0022"),
        ("mean-and-variance", SUMMARY | {"variance": "variance", "trials": "count"}, None, "0.40"),
        ("running-4", COUNTS | {"cumulative": True}, None, "0.08"),
    ],
)
def test_the_winner_and_the_p_value(case, keys, winner, p_value):
    analysis = analysed(case, keys)
    assert (analysis.winner, analysis.notes) == (winner, [])
    assert f"{np.nanmin(analysis.arms['p_value']):.{len(p_value) - 2}f}" == p_value


@pytest.mark.parametrize(
    ("case", "headline", "answer"),
    [
        ("simpson-sorted", "the split moved", {"split": "scheduled"}),
        ("lost-visitors-midway", "the split moved", {"split": "scheduled"}),
        ("empty-variant", "the split is not even", {"keep": ["B", "control"]}),
        ("stray-variant", "the split is not even", {"keep": ["B", "control"]}),
    ],
)
def test_a_missed_split_names_no_winner_and_gives_no_shares(case, headline, answer):
    analysis = analysed(case, COUNTS)
    assert (analysis.winner, analysis.beats_control) == (None, [])
    assert analysis.verdict.startswith(f"No winner: {headline}.")
    assert "may have been lost" in analysis.verdict
    assert "Did you, or a bandit, change the split?" in analysis.advice
    assert analysis.findings.flaw.answers[0].values == answer
    assert np.isnan([analysis.arms["next_share"], analysis.arms["chance_best"]]).all()


@pytest.mark.parametrize(
    ("case", "keys", "key"),
    [
        ("stores", STORES, "unit"),
        ("both-variants", CONVERTED, "unit"),
        ("churn", CHURN, "better"),
        ("running-4", COUNTS, "cumulative"),
        ("gain-loss", {}, "arm"),
        ("blank-means-no-sale", REVENUE, "gaps"),
        ("mean-sd", {"arm": "variant", "reward": "mean", "trials": "visitors"}, "sd"),
        ("mean-and-variance", {"arm": "variant", "rate": "mean", "trials": "count"}, "sd"),
    ],
)
def test_what_cannot_be_known_is_asked(case, keys, key):
    fault = asked(case, keys)
    assert fault.path == (key,)
    assert analysed(
        case, {"better": "more", "unit": "none"} | keys | fault.answers[0].values
    ).verdict


@pytest.mark.parametrize(
    ("case", "keys", "arms"),
    [
        ("stores", STORES, 2),
        ("both-variants", CONVERTED, 2),
        ("churn", CHURN, 2),
        ("running-4", COUNTS, 2),
        ("gain-loss", {}, 3),
        ("blank-means-no-sale", REVENUE, 2),
        ("empty-variant", COUNTS, 2),
    ],
)
def test_a_simulation_asks_none_of_that(case, keys, arms):
    assert len(wb.Data(file=CASES / f"{case}.csv", **keys).arm_names()) == arms


def test_a_schedule_is_compared_within_its_periods():
    analysis = analysed("simpson-sorted", SCHEDULED)
    assert analysis.arms["mean"] == approx([0.037, 0.083])
    assert analysis.arms["lift"][1] == approx(-0.01)
    assert "so it went unchecked" in analysis.report()
    assert "2026-03-02 to 2026-03-03" in analysis.subject


def test_units_that_met_both_variants_are_left_out_and_counted():
    analysis = analysed("both-variants", CONVERTED | {"unit": "user_id"})
    assert analysis.arms["mean"] == approx([0.1, 0.1])
    assert analysis.notes == ["60 of 660 units met several variants, and are left out."]


def test_nothing_is_kept_or_switched_to_without_a_control():
    for case in ("old-new", "small-significant"):
        report = analysed(case, COUNTS).report()
        assert "Keep" not in report
        assert "Switch" not in report
    assert 'Keep "old_page"' in analysed("old-new", COUNTS | {"control": "old_page"}).advice


def test_one_row_is_too_little_data():
    analysis = analysed("one-row-variant", REVENUE)
    assert analysis.verdict.startswith("No winner: too little data")
    assert np.isnan([analysis.arms["p_value"], analysis.arms["chance_best"]]).all()


def test_a_tally_of_two_words_is_read_as_rates():
    for keys in ({"reward": "rate"}, {"reward": "outcome", "weight": "rate"}):
        keys = keys | {"arm": "headline"}
        analysis = analysed(
            "click-no-click", keys | asked("click-no-click", keys).answers[0].values
        )
        assert analysis.arms["mean"] == approx([0.04, 0.09])


def test_running_totals_count_each_visitor_once():
    assert analysed("running-4", COUNTS | {"cumulative": True}).arms["n"].sum() == 8007


def test_a_bandits_totals_give_shares_but_no_winner():
    analysis = analysed("bandit-totals", COUNTS | {"split": "adaptive"})
    assert analysis.winner is None
    assert analysis.arms["next_share"][2] > 0.8


def test_a_starved_arm_does_not_take_the_traffic():
    keys = {"arm": "variant", "reward": "click", "propensity": "propensity"}
    assert analysed("starved-arm", keys).arms["next_share"][2] < 1 / 3


def test_of_two_columns_of_labels_neither_is_proposed_as_the_arm():
    assert "age_segment" not in str(asked("segment-is-arm", {}))


def test_a_log_with_no_clicks_gives_intervals_with_width():
    policies = analysed(
        "no-clicks-log", {"arm": "arm", "reward": "click", "propensity": "p"}
    ).policies
    assert policies["high"][0] == approx(1 - 0.025 ** (1 / 100), abs=1e-3)  # Clopper and Pearson's
    assert (policies["high"] > policies["low"]).all()


def test_a_split_that_misses_at_one_percent_still_gets_its_winner():
    table = {"variant": ["A", "B"], "visitors": [44_700, 45_489], "conversions": [8502, 8279]}
    assert wb.analyse(table, **COUNTS).winner == "A"


def test_the_always_valid_test_holds_alpha_on_adaptive_agents():
    results = wb.simulate(wb.load(CASES / "msprt-adaptive.toml"))
    assert max(results.summary["stopped"]) <= 0.05
    assert results.notes == []


def test_five_looks_at_two_fair_coins_hold_alpha():
    agent = wb.RoundRobin(stop=wb.ZTest(looks=5, boundary="pocock"))
    coins = wb.Bernoulli(means=[0.5, 0.5])
    results = wb.simulate(wb.Experiment(testbed=coins, agents=[agent], steps=300, runs=40_000))
    assert results.summary["stopped"][0] <= 0.05


def test_the_results_say_that_a_z_test_cannot_hold_alpha_on_an_adaptive_agent():
    def notes(agent):
        coins = wb.Bernoulli(means=[0.5, 0.5])
        return wb.simulate(wb.Experiment(testbed=coins, agents=[agent], steps=80, runs=2)).notes

    assert "cannot hold α" in notes(wb.Thompson(stop=wb.ZTest()))[0]
    assert notes(wb.RoundRobin(stop=wb.ZTest())) == []
