"""Laws that every verdict on a test obeys, tried on many tests that are drawn at random.

The law that equal runs get equal verdicts is about agents, and is tested with their verdicts.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb
from tests.core.helpers import played

SEEDS = range(12)
NUMBERS = ["n", "mean", "low", "high", "lift", "lift_low", "lift_high", "p_value", "chance_best"]
KINDS = ["coins", "amounts", "ramp", "bandit", "users", "ratios", "logged", "segments"]


def drawn(kind, seed, arms=None):
    """Return the log of a test of this kind, and its keys."""
    luck = np.random.default_rng([seed, KINDS.index(kind)])
    arms, rows = arms or luck.integers(2, 5), luck.integers(300, 900)
    day, user = luck.integers(6, size=rows), luck.integers(rows // 3, size=rows)
    chances = np.full((rows, arms), 1 / arms)
    if kind in ("ramp", "bandit", "logged"):
        chances = luck.dirichlet(np.full(arms, 4), 6)[day]
    arm = (luck.random((rows, 1)) > chances.cumsum(1)).sum(1)
    if kind in ("users", "ratios"):
        arm = user % arms
    device = luck.integers(2, size=rows)
    rate = 0.2 + 0.02 * day + luck.uniform(0, 0.2, (2, arms))[device * (kind == "segments"), arm]
    table = {
        "variant": np.array(list("ABCD"))[arm],
        "day": day,
        "paid": 1.0 * (luck.random(rows) < rate),
    }
    keys = {"arm": "variant", "reward": "paid", "better": "more", "control": "A"}
    if kind in ("amounts", "users"):
        table["paid"] *= luck.lognormal(2, 0.5, rows).round(2)
    if kind in ("ramp", "bandit"):
        keys["split"] = "scheduled" if kind == "ramp" else "adaptive"
    if kind in ("users", "ratios"):
        table["user"], keys["unit"] = user, "user"
    if kind == "ratios":
        table["views"], keys["trials"] = luck.integers(1, 30, rows), "views"
        table["paid"], keys["cumulative"] = luck.binomial(table["views"], rate), False
    if kind == "logged":
        table["chance"], keys["propensity"] = chances[np.arange(rows), arm], "chance"
    if kind in ("segments", "users"):
        table["device"], keys["context"] = np.array(["desk", "phone"])[device], "device"
    return pd.DataFrame(table), keys


def assert_same(one, other, columns=NUMBERS):
    one, other = pd.DataFrame(one)[columns], pd.DataFrame(other)[columns]
    np.testing.assert_allclose(one.to_numpy(float), other.to_numpy(float), rtol=1e-7, atol=1e-9)


def assert_same_extras(one, other):
    if one.policies is not None:
        assert_same(one.policies, other.policies, ["value", "low", "high", "effective_rows"])
    if one.segments is not None:
        assert_same(one.segments, other.segments, ["n", "mean", "lift", "lift_low", "p_differs"])


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_of_the_rows_never_matters(kind):
    for seed in SEEDS:
        table, keys = drawn(kind, seed)
        first = wb.analyse(table, **keys)
        for rows in (
            table.sample(frac=1, random_state=seed),
            table.sort_values(["variant", "paid"]),
        ):
            other = wb.analyse(rows.reset_index(drop=True), **keys)
            assert_same(first.arms, other.arms)
            assert_same_extras(first, other)
            assert (first.verdict, first.personalising) == (other.verdict, other.personalising)


@pytest.mark.parametrize("kind", KINDS)
def test_renaming_the_variants_changes_only_names(kind):
    names = dict(zip("ABCD", ["zest", "mint", "10", "9"], strict=True))
    for seed in SEEDS:
        table, keys = drawn(kind, seed)
        first = wb.analyse(table, **keys)
        other = wb.analyse(table.replace({"variant": names}), **keys | {"control": "zest"})
        order = [names[name] for name in first.arms["arm"]]
        assert_same(first.arms, pd.DataFrame(other.arms).set_index("arm").loc[order])
        assert names.get(first.winner) == other.winner
        assert [names[name] for name in first.beats_control] == other.beats_control
        if first.policies is not None:
            assert np.sort(first.policies["value"]) == pytest.approx(
                np.sort(other.policies["value"])
            )


def test_shares_can_be_given_by_name():
    table = {"variant": ["new", "old"], "visitors": [1000, 9000], "sales": [80, 360]}
    keys = {"arm": "variant", "reward": "sales", "trials": "visitors"}
    for split in ({"old": 0.9, "new": 0.1}, "old=90%, new=10%", [10, 90]):
        assert wb.analyse(table, **keys, split=split).winner == "new"
    assert wb.analyse(table, **keys, split=[90, 10]).winner is None


@pytest.mark.parametrize("kind", ["coins", "ramp", "bandit", "logged", "segments"])
def test_a_log_and_its_counts_give_the_same_numbers(kind):
    for seed in SEEDS:
        table, keys = drawn(kind, seed)
        groups = table.groupby([name for name in table if name != "paid"], as_index=False)
        counts = groups.agg(paid=("paid", "sum"), visitors=("paid", "size"))
        first = wb.analyse(table, **keys)
        other = wb.analyse(counts, **keys, trials="visitors", unit="none", cumulative=False)
        assert_same(first.arms, other.arms)
        assert_same_extras(first, other)
        assert first.winner == other.winner


@pytest.mark.parametrize("split", [None, "scheduled"])
@pytest.mark.parametrize("spread", ["sd", "variance"])
def test_amounts_and_their_summaries_give_the_same_numbers(split, spread):
    for seed in SEEDS:
        table, keys = drawn("amounts", seed)
        groups = table.groupby(["variant", "day"], as_index=False)["paid"]
        summaries = groups.agg(n="size", mean="mean", sd="std", variance="var")
        stated = keys | {"reward": None, "mean": "mean", "trials": "n", spread: spread}
        first, other = (
            wb.analyse(table, **keys, split=split),
            wb.analyse(summaries, **stated, split=split),
        )
        assert_same(first.arms, other.arms)


def test_any_reward_with_two_values_is_a_rate():
    for seed in SEEDS:
        table, keys = drawn("coins", seed)
        rates, prices = (
            wb.analyse(table, **keys),
            wb.analyse(table.assign(paid=2 + 7 * table.paid), **keys),
        )
        assert_same(rates.arms, prices.arms, ["p_value", "chance_best"])
        assert prices.arms["lift_low"][1:] == pytest.approx(7 * rates.arms["lift_low"][1:])


@pytest.mark.parametrize("kind", KINDS)
def test_losses_get_the_verdict_of_the_same_gains(kind):
    for seed in SEEDS:
        table, keys = drawn(kind, seed)
        first = wb.analyse(table, **keys)
        other = wb.analyse(table.assign(paid=-table.paid), **keys | {"better": "less"})
        assert_same(first.arms, other.arms, ["p_value", "chance_best", "next_share"])
        assert other.arms["lift_low"][1:] == pytest.approx(-first.arms["lift_high"][1:])
        assert (first.winner, first.beats_control) == (other.winner, other.beats_control)
        assert first.advice == other.advice
        assert first.personalising.split(".")[0] == other.personalising.split(".")[0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_sentence_the_p_value_and_the_interval_agree(kind):
    seen = set()
    for seed in range(40):
        table, keys = drawn(kind, seed, arms=2)
        analysis = wb.analyse(table, **keys)
        low, high, p_value = (
            analysis.arms[name][1] for name in ("lift_low", "lift_high", "p_value")
        )
        wins = analysis.winner is not None
        assert wins == (p_value <= 0.05) == (low > 0 or high < 0) == (" wins." in analysis.verdict)
        seen.add(wins)
    assert seen == {True, False}


@pytest.mark.parametrize("alpha", [0.05, 0.004])
def test_the_verdict_shows_the_figure_and_the_limit_that_decided_it(alpha):
    for seed in range(40):
        table, keys = drawn("coins", seed)
        analysis = wb.analyse(table, **keys, alpha=alpha)
        figure, side = (
            analysis.verdict.split("p-value is ")[1].split(" the limit of ")[0].split(", ")
        )
        assert (float(figure.removeprefix("under ")) <= alpha) == (side == "within")
        assert (side == "within") == bool(analysis.winner or analysis.beats_control)
        assert f"the limit of {alpha}" in analysis.verdict


@pytest.mark.parametrize(
    "testbed",
    [wb.Bernoulli(means=[0.1, 0.2]), wb.Gaussian(means=[0, 0.3], sd=[1, 2])],
    ids=["rate", "amount"],
)
@pytest.mark.parametrize("rule", [wb.ZTest(), wb.Msprt(after=400)], ids=["z-test", "msprt"])
def test_the_stopping_rules_use_the_test_of_the_analysis(testbed, rule):
    agent = wb.FixedMix(probabilities=[0.8, 0.2], stop=rule)
    for run in SEEDS:
        pulls = played(testbed, agent, 400, run)
        table = {"variant": pulls.arm, "reward": pulls.reward}
        analysis = wb.analyse(table, arm="variant", reward="reward", split="scheduled")
        z = stats.norm.isf(analysis.arms["p_value"][1] / 2)
        assert abs(np.ravel(pulls.learned.stop_rule.evidence)[-1]) == pytest.approx(z, rel=1e-3)


@pytest.mark.parametrize(
    "brief",
    [
        {"rates": "4%,5%", "per_day": 500},
        {"rates": "4%,5%,4.9%", "per_day": 1000},
        {"rates": "10%,8%", "per_day": 700, "split": [80, 20], "better": "less"},
    ],
)
def test_what_a_plan_promises_is_what_the_analysis_does(no_other_lifts, brief):
    plan = wb.plan(**brief)
    protocol, asked = plan.protocol, plan.forecast.brief
    luck = np.random.default_rng(1)

    def final_look(rates):
        visitors = conversions = before = 0
        for day in protocol.days:
            more = luck.multinomial((day - before) * protocol.per_day, protocol.split)
            visitors, conversions, before = (
                visitors + more,
                conversions + luck.binomial(more, rates),
                day,
            )
            table = {"variant": asked.labels, "visitors": visitors, "sales": conversions}
            analysis = wb.analyse(
                table, arm="variant", reward="sales", trials="visitors", plan=plan
            )
            if analysis.winner or analysis.beats_control:
                break
        return analysis

    tests = 150
    found = sum("B" in final_look(asked.values).beats_control for _ in range(tests))
    promised = plan.forecast.prospects[plan.advice.strategy].power
    assert promised > 0.78
    assert stats.binomtest(found, tests, promised).pvalue > 0.01
    assert plan.protocol.days[-1] <= 30
