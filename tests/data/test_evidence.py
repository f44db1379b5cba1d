"""What a file can support."""

import numpy as np
import pytest
from scipy import stats

import workbench as wb

CANNOT = "cannot tell its arms apart"


def doubt_of(arm, reward):
    return wb.Data(
        table={"arm": arm, "paid": reward}, arm="arm", reward="paid", missing="none"
    ).doubt()


def counted(rows, **keys):
    """Each row is an arm, its trials, its successes, and perhaps its week."""
    table = dict(zip(("arm", "trials", "hits", "week"), np.array(rows).T, strict=False))
    return wb.Data(table=table, arm="arm", reward="hits", trials="trials", skip_rows="none", **keys)


def doubt_of_counts(*rows):
    return counted(rows).doubt()


def clicks(luck):
    return luck.integers(34, size=10_000), luck.permutation(10_000) < 46


def uneven_clicks(luck):
    return luck.choice(12, 3000, p=2.0 ** np.arange(12) / 4095).clip(3) - 3, luck.random(
        3000
    ) < 0.01


def rare_sales(luck):
    arm = luck.choice(3, 2000, p=[0.9, 0.05, 0.05])
    return arm, (luck.random(2000) < 0.03) * luck.lognormal(3, 1, 2000)


def small_wild_arm(luck):
    arm = luck.permutation(np.repeat([0, 1], [200, 12]))
    return arm, luck.normal(5, 1 + 9 * arm)


@pytest.mark.parametrize("noise", [clicks, uneven_clicks, rare_sales, small_wild_arm])
def test_noise_passes_for_a_difference_one_time_in_twenty(noise):
    luck = np.random.default_rng(1)
    believed = sum(not doubt_of(*noise(luck)) for _ in range(150))
    assert believed <= stats.binom.ppf(0.99, 150, 0.05)


def test_arms_are_told_apart_at_five_percent():
    for hits in range(440, 470):
        p = stats.chi2_contingency([[400, 9600], [hits, 10_000 - hits]], correction=False).pvalue
        assert (CANNOT in doubt_of_counts((0, 10_000, 400), (1, 10_000, hits))) == (p > 0.05)
    luck = np.random.default_rng(2)
    for _ in range(50):
        a, b = luck.normal(0, 1, 40), luck.normal(0.45, 1, 40)
        p = stats.ttest_ind(a, b, equal_var=False).pvalue
        assert bool(doubt_of([0] * 40 + [1] * 40, [*a, *b])) == (p > 0.05)


def test_a_table_is_compared_row_by_row():
    luck = np.random.default_rng(3)
    for _ in range(30):
        table = luck.normal(0, 50, (20, 1)) + luck.normal([0, 0.6], 1, (20, 2))
        found = wb.Data(table={"A": table[:, 0], "B": table[:, 1]}).doubt()
        assert bool(found) == (stats.ttest_rel(*table.T).pvalue > 0.05)


@pytest.mark.parametrize(
    ("reward", "better", "is_told"),
    [
        ("churned", None, True),
        ("Cost per click", None, True),
        ("churned", "less", False),
        ("churned", "more", False),
        ("clicks", None, False),
    ],
)
def test_a_simulation_says_which_way_it_takes_a_doubtful_reward(reward, better, is_told):
    table = {"arm": ["A", "B"] * 2, reward: [0, 1, 1, 1]}
    notes = wb.Data(table=table, arm="arm", reward=reward, better=better).notes()
    assert any(note.startswith(f'Agents seek more of "{reward}"') for note in notes) == is_told


def test_a_period_that_shows_another_leader_withholds_the_verdict(tmp_path):
    weeks = (0, 9000, 270, 1), (0, 1000, 100, 2), (1, 1000, 20, 1), (1, 9000, 810, 2)
    misled = '"1" is ahead overall, but "0" leads within the periods of "week"'
    assert misled in counted(weeks).doubt()
    assert '"0" is ahead overall' in counted(weeks, better="less").doubt()
    assert counted(weeks, period="none").doubt() == ""
    experiment = wb.Experiment(testbed=counted(weeks), agents=[wb.Random()], runs=2, steps=5)
    wb.simulate(experiment).save(tmp_path)
    assert misled in wb.load(tmp_path / "experiment.toml").testbed.doubt()


def test_traffic_or_rates_moving_alone_do_no_harm():
    ramp = (0, 9000, 360, 1), (1, 1000, 60, 1), (0, 1000, 40, 2), (1, 9000, 540, 2)
    season = (0, 5000, 100, 1), (1, 5000, 200, 1), (0, 5000, 400, 2), (1, 5000, 500, 2)
    assert doubt_of_counts(*ramp) == doubt_of_counts(*season) == ""


def test_files_with_no_spread():
    assert doubt_of([0, 1, 2], [0.3, 0.31, 0.29]) == ""  # a list of means
    assert doubt_of([0, 1, 2] * 9, [0.1, 0.2, 0.3] * 9) == ""
    assert CANNOT in doubt_of([0, 1] * 9, [0.1] * 18)
    assert CANNOT in doubt_of([0, 1] * 9, [0] * 18)
    assert CANNOT in doubt_of([0, 1], [0, 1])
    assert doubt_of_counts((0, 10**9, 3), (1, 10**9, 40), (2, 20, 0)) == ""
