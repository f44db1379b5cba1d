"""What a file can support."""

import numpy as np
import pytest
from scipy import stats
from workbench.datafiles.evidence import doubt

CANNOT, MOVED = "cannot tell its arms apart", "Traffic and rates moved together"


def doubt_of(arm, reward, weight=None, row=None):
    arm = np.asarray(arm)
    labels = [chr(ord("A") + at) for at in range(arm.max() + 1)]
    row = np.arange(len(arm)) + 2 if row is None else np.asarray(row)
    weight = None if weight is None else np.asarray(weight, float)
    return doubt(labels, arm, np.asarray(reward, float), weight, row)


def doubt_of_counts(*rows):
    """Each row is an arm, its trials and its successes."""
    arm, trials, hits = np.array(rows).T
    weight = np.column_stack([hits, trials - hits]).ravel()
    numbers = np.arange(len(rows)).repeat(2)
    return doubt_of(arm.repeat(2), [1, 0] * len(rows), weight, numbers)


def week(luck, *arms):
    """A shuffled log, from each arm's visitors and conversions."""
    arm = np.concatenate([np.full(visitors, at) for at, (visitors, _) in enumerate(arms)])
    reward = np.concatenate([np.arange(visitors) < hits for visitors, hits in arms])
    return luck.permutation(np.column_stack([arm, reward]))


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
        found = doubt_of([0, 1] * 20, table.ravel(), row=np.arange(20).repeat(2))
        assert bool(found) == (stats.ttest_rel(*table.T).pvalue > 0.05)


def test_shifted_traffic_names_the_leader_within_parts():
    luck = np.random.default_rng(4)
    log = np.vstack([week(luck, (9000, 270), (1000, 20)), week(luck, (1000, 100), (9000, 810))])
    counts = (0, 9000, 270), (1, 1000, 20), (0, 1000, 100), (1, 9000, 810)
    for found in (doubt_of(*log.T), doubt_of_counts(*counts)):
        assert MOVED in found
        assert '"B" is ahead overall, but "A" leads' in found


@pytest.mark.parametrize("column", [0, 1])
def test_a_sorted_file_has_no_time_order(column):
    log = week(np.random.default_rng(5), (5000, 1000), (5000, 2500))
    assert doubt_of(*log[np.argsort(log[:, column], kind="stable")].T) == ""


def test_traffic_or_rates_moving_alone_do_no_harm():
    luck = np.random.default_rng(6)
    ramp = [week(luck, (9000, 360), (1000, 60)), week(luck, (1000, 40), (9000, 540))]
    season = [week(luck, (5000, 100), (5000, 200)), week(luck, (5000, 400), (5000, 500))]
    assert doubt_of(*np.vstack(ramp).T) == doubt_of(*np.vstack(season).T) == ""
    days = [(arm, 1000, 20 + 5 * day + 15 * arm) for day in range(13) for arm in (0, 1, 2)]
    assert doubt_of_counts(*days) == ""


@pytest.mark.parametrize(("its_arm", "sale"), [(0, 50_000), (1, -50_000)])
def test_one_reward_that_makes_the_gap_is_named(its_arm, sale):
    arm = np.arange(45_000) % 2
    reward = np.random.default_rng(7).normal(50 + 0.5 * arm, 5)
    assert doubt_of(arm, reward) == ""
    reward[1232 + its_arm] = sale
    assert f"50,000 in row {1234 + its_arm:,}, makes most of the gap" in doubt_of(arm, reward)


def test_a_large_reward_that_changes_little_is_not_named():
    arm = np.arange(45_000) % 2
    reward = np.random.default_rng(8).normal(50 + 30 * arm, 5)
    reward[1] = 50_000
    assert doubt_of(arm, reward) == ""


def test_files_with_no_spread():
    assert doubt_of([0, 1, 2], [0.3, 0.31, 0.29]) == ""  # a list of means
    assert doubt_of([0, 1, 2] * 9, [0.1, 0.2, 0.3] * 9) == ""
    assert CANNOT in doubt_of([0, 1] * 9, [0.1] * 18)
    assert CANNOT in doubt_of([0, 1] * 9, [0] * 18)
    assert CANNOT in doubt_of([0, 1], [0, 1])
    assert doubt_of_counts((0, 10**9, 3), (1, 10**9, 40), (2, 20, 0)) == ""
