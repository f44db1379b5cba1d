"""Intervals and verdicts claim only what the runs show."""

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from tests.core.helpers import ber, det, run
from workbench.analysis.estimates import estimate, upper_bound, worst_regret
from workbench.analysis.ranking import rank
from workbench.analysis.verdicts import Difference, standing
from workbench.engine.cohort import Outcome
from workbench.intervals import share_interval

approx = pytest.approx


def test_paired_intervals_cover_a_known_difference_95_times_in_100():
    """Runs are independent, so one large experiment is cut into 2,000 of ten runs each."""
    mixes = (wb.FixedMix(probabilities=[p, 1 - p]) for p in (0.5, 0.3))
    outcomes = run(det(0, 1), *mixes, runs=20_000).outcomes
    covered = []
    for at in range(0, 20_000, 10):
        pair = (Outcome(o.cell, o.step, o.curves, o.scores[:, at : at + 10], 1) for o in outcomes)
        difference = Difference.of(*pair, comparisons=1)
        covered.append(difference.interval.low <= 20 <= difference.interval.high)
    assert np.mean(covered) == approx(0.95, abs=0.02)


def test_comparisons_are_scipys_paired_t_intervals():
    results = run(wb.Gaussian(), wb.Greedy(), wb.Ucb(), wb.Random(), runs=12)
    table, regret = results.comparisons, results.runs["regret"].reshape(3, 12)
    for row, (one, other) in enumerate([(0, 1), (0, 2), (1, 2)]):
        assert (table["agent"][row], table["other"][row]) == tuple(
            results.summary["agent"][[one, other]]
        )
        interval = stats.ttest_rel(regret[one], regret[other]).confidence_interval()
        assert (table["low"][row], table["high"][row]) == approx(tuple(interval))


@pytest.mark.parametrize(
    ("agents", "runs", "sentence"),
    [
        ([wb.Random(), wb.Oracle()], 30, "oracle has the least regret."),
        ([wb.Random(), wb.Oracle(), wb.Ucb()], 30, "allowing for 3 comparisons"),
        ([wb.Random(), wb.RoundRobin()], 30, "is too close to call. About"),
        ([wb.Ucb(), wb.Ucb()], 30, "the same regret in every run"),
        ([wb.Random(), wb.Oracle()], 1, "one run cannot show"),
    ],
)
def test_the_standing_claims_only_what_the_runs_show(agents, runs, sentence):
    assert sentence in standing(run(wb.Gaussian(), *agents, runs=runs).outcomes)


def test_a_verdict_allows_for_the_number_of_comparisons():
    blank = run(wb.Gaussian(), wb.Random(), runs=1000).outcomes[0]
    noise = stats.zscore(stats.norm.ppf((np.arange(1000) + 0.5) / 1000), ddof=1) * 1000**0.5

    def pair(errors_apart):
        regrets = (noise + errors_apart, 0 * noise)
        return [
            Outcome(blank.cell, 100, blank.curves, 0 * blank.scores + one, 1) for one in regrets
        ]

    alone, among_many = (Difference.of(*pair(2.5), count) for count in (1, 45))
    assert (alone.verdict, among_many.verdict) == ("worse", "too close to call")
    # (1.96 + 0.84)² times the runs that make the difference one standard error.
    assert Difference.of(*pair(1), 1).runs_to_settle == 7800


def rare_lock_in(rival, runs, seed):
    """Committing after 40 pulls an arm costs 8, or 992 in one run of 30: 40.3 on average."""
    agents = wb.ExploreThenCommit(pulls=40), rival
    return run(ber(0.7, 0.5), *agents, runs=runs, steps=5000, seed=seed)


@pytest.mark.parametrize("rival", [wb.ExploreThenCommit(pulls=100), wb.KlUcb()], ids=["etc", "kl"])
@pytest.mark.parametrize("runs", [2, 10, 50])
def test_a_rare_lock_in_does_not_win_by_staying_unseen(rival, runs):
    tables = [rare_lock_in(rival, runs, seed).comparisons for seed in range(20)]
    assert sum(table["regret_difference"][0] < 0 for table in tables) >= 2  # the trap is set
    assert sum(table["verdict"][0] == "better" for table in tables) <= 1
    assert sum(table["high"][0] < 0 for table in tables) <= 1


@pytest.mark.parametrize("runs", [3, 10, 20])
def test_an_agent_that_explores_too_little_does_not_win_by_luck(runs):
    """Its regrets vary, around 2, but average 22 over many runs. KL-UCB's average 12."""
    agents = wb.Ucb(c=0.3), wb.KlUcb()
    results = (run(ber(0.7, 0.5), *agents, runs=runs, steps=2000, seed=seed) for seed in range(20))
    assert sum(one.comparisons["verdict"][0] == "better" for one in results) <= 1


def test_enough_runs_settle_a_rare_lock_in():
    results = rare_lock_in(wb.ExploreThenCommit(pulls=100), 3000, seed=1)
    assert "100 has the least regret" in results.verdicts[0]


def test_regrets_with_no_spread_still_get_an_interval():
    outcomes = (rare_lock_in(wb.Random(), 10, seed).outcomes[0] for seed in range(20))
    lucky = next(one for one in outcomes if np.ptp(one.score("regret")) == 0)
    regret = estimate(lucky, "regret")
    assert regret.low == approx(8)
    assert regret.high == approx(8 + 992 * (1 - 0.025**0.1), rel=0.05)
    assert regret.text.startswith("8 (8 to 3")


@pytest.mark.parametrize(
    ("testbed", "winner", "loser", "runs"),
    [
        (ber(0.4, 0.8), wb.Thompson(), wb.Ucb1(), 50),
        (ber(0.4, 0.8), wb.Oracle(), wb.Thompson(), 10),
        (ber(0.4, 0.8), wb.ExploreThenCommit(pulls=40), wb.RoundRobin(), 20),
        (det(0, 1), wb.ExploreThenCommit(pulls=2), wb.ExploreThenCommit(pulls=3), 10),
    ],
)
def test_honest_verdicts_stay(testbed, winner, loser, runs):
    for seed in range(5):
        results = run(testbed, winner, loser, runs=runs, steps=5000, seed=seed)
        assert results.comparisons["verdict"][0] == "better"


@pytest.mark.parametrize("hits", [0, 1, 3, 20])
def test_the_bound_for_a_coin_is_clopper_and_pearsons(hits):
    exact = stats.binomtest(hits, 200).proportion_ci().high
    assert upper_bound(1.0 * (np.arange(200) < hits), worst=1) == approx(exact, rel=0.01)


@pytest.mark.parametrize("hits", [0, 1, 25, 50])
def test_shares_get_wilsons_interval(hits):
    expected = stats.binomtest(hits, 50).proportion_ci(method="wilson")
    assert share_interval(hits / 50, 50) == approx(tuple(expected))


def test_a_share_of_100_percent_is_not_certain():
    results = run(ber(0.1, 0.9), wb.RoundRobin(), runs=50)
    (row,) = rank(results.experiment, results.outcomes, 0.8, in_full=True).rows
    assert row.texts["Names best"] == "100.0% (92.9 to 100.0)"


@pytest.mark.parametrize(
    ("better", "worse", "runs"),
    [
        (wb.ExploreThenCommit(pulls=25), wb.Ucb(c=1), 2),  # 5.0 against 5.5
        (wb.EpsilonGreedy(epsilon=0.01), wb.Greedy(initial=1), 50),  # both 2.4
    ],
)
def test_rare_events_seldom_give_a_wrong_verdict(better, worse, runs):
    rare = wb.Bernoulli(means=[0.002, 0.01])
    pairs = (run(rare, better, worse, runs=runs, steps=1500, seed=n).outcomes for n in range(40))
    assert [Difference.of(*pair, 1).verdict for pair in pairs].count("worse") <= 4


def test_thompsons_small_regret_on_easy_coins_is_believed():
    results = run(wb.Bernoulli(means=[0.9, 0.6]), wb.Thompson(), wb.Ucb(c=1), runs=50, steps=500)
    assert standing(results.outcomes) == "Thompson has the least regret."


def test_no_interval_reaches_past_the_regret_that_the_scored_steps_allow():
    (outcome,) = run(ber(0.9, 0.1), wb.Greedy(), runs=3, steps=1000, score_from=991).outcomes
    assert worst_regret(outcome) == pytest.approx(8)
    assert estimate(outcome, "regret").high <= 8 + 1e-9
