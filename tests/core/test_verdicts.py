"""Intervals and verdicts claim only what the runs show."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from tests.core.helpers import ber, det, run
from workbench.cli.run_command import RunCommand
from workbench.engine.cohort import SCORE_COLUMNS, Outcome
from workbench.results.estimates import estimate
from workbench.results.ranking import rank
from workbench.results.report import Report
from workbench.results.verdicts import differences, worst_regret
from workbench.stats.gaffke import gaffke_bound
from workbench.stats.intervals import share_interval
from workbench.stats.paired import compare
from workbench.stats.runs import critical

approx = pytest.approx


def test_paired_intervals_cover_a_known_difference_95_times_in_100():
    """Runs are independent, so one large experiment is cut into 2,000 of ten runs each."""
    mixes = (wb.FixedMix(probabilities=[p, 1 - p]) for p in (0.5, 0.3))
    outcomes = run(det(0, 1), *mixes, runs=20_000).outcomes
    covered = []
    for at in range(0, 20_000, 10):
        pair = [Outcome(o.cell, o.step, o.curves, o.scores[:, at : at + 10], 1) for o in outcomes]
        (difference,) = differences(pair)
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
        ([wb.Random(), wb.Oracle()], 300, "oracle has the least regret."),
        ([wb.Random(), wb.Oracle(), wb.Ucb()], 300, "allowing for 3 comparisons"),
        ([wb.Random(), wb.RoundRobin()], 30, "is too close to call. About"),
        ([wb.Ucb(), wb.Ucb()], 30, "the same regret in every run"),
        ([wb.Random(), wb.Oracle()], 1, "one run cannot show"),
    ],
)
def test_the_standing_claims_only_what_the_runs_show(agents, runs, sentence):
    assert sentence in run(wb.Gaussian(), *agents, runs=runs).verdicts[0]


def test_a_verdict_allows_for_the_number_of_comparisons():
    noise = stats.zscore(stats.norm.ppf((np.arange(1000) + 0.5) / 1000), ddof=1) * 1000**0.5
    alone, among_many = (compare(noise + 2.5, 0 * noise, None, count) for count in (1, 45))
    assert (alone.verdict, among_many.verdict) == ("worse", "too close to call")
    # About (1.96 + 0.84)² times the runs that make the difference one standard error.
    assert compare(noise + 1, 0 * noise, None).runs_to_settle == approx(7850, rel=0.06)


@pytest.mark.parametrize(
    ("leader", "largest", "verdicts"),
    [
        # In 50 runs, a run that was never seen may have a chance of 1 − 0.025^(1/50) = 7.1%.
        # A lead of 10 stands such a run if it costs less than 10 · 92.9 / 7.1 = 131.
        ([9, 11], 120, ("better", "worse")),
        ([9, 11], 140, ("ahead", "behind")),
        ([9, 11], None, ("better", "worse")),
        ([10, 10], 120, ("better", "worse")),
        ([10, 10], 140, ("too close to call",) * 2),
        ([0, 0], 140, ("ahead", "behind")),
    ],
)
def test_a_lead_is_as_sure_as_the_bad_run_that_it_would_stand(leader, largest, verdicts):
    losses = np.tile(leader, 25).astype(float)
    pair = losses, losses + 10
    assert (compare(*pair, largest).verdict, compare(*pair[::-1], largest).verdict) == verdicts


def test_a_lead_that_one_more_of_its_worst_run_would_undo_is_too_close():
    rival = np.full(50, 200.0)
    leader = rival + np.append(np.full(49, -10), 100)
    assert stats.ttest_rel(leader, rival).pvalue < 0.001
    assert compare(leader, rival, None).verdict == "too close to call"


@pytest.mark.parametrize(("sd", "largest"), [(1, 1000), (20, 1000), (20, 400)])
def test_the_runs_that_would_settle_a_lead_do_so_four_times_in_five(sd, largest):
    rng = np.random.default_rng(1)
    first = compare(100 + sd * stats.zscore(rng.normal(size=50)), np.full(50, 110.0), largest)
    assert first.verdict == "ahead"

    def share_settled(runs):
        again = (rng.normal(100, sd, runs) for _ in range(300))
        return np.mean([compare(x, 0 * x + 110, largest).verdict == "better" for x in again])

    assert share_settled(int(first.runs_to_settle)) >= 0.75
    assert share_settled(int(first.runs_to_settle / 2)) < 0.5


def test_equal_runs_get_equal_verdicts_whatever_the_agents_class_or_keys():
    casts = [
        (wb.Thompson(name="a"), wb.Ucb1(name="b"), wb.Greedy(name="c")),
        (wb.Thompson(name="a", prior=(2, 2)), wb.Oracle(name="b"), wb.Random(name="c")),
        (wb.ExploreThenCommit(name="a", pulls=5), wb.Greedy(name="b"), wb.RoundRobin(name="c")),
    ]
    played = [run(ber(0.7, 0.5), *agents, runs=2, steps=1000) for agents in casts]
    rng, seen = np.random.default_rng(7), set()
    for _ in range(100):
        runs = int(rng.choice([2, 5, 20, 50, 400]))
        spreads = rng.choice([0, 0.01, 1], (3, 1)) * rng.random((3, runs))
        regrets = rng.choice([0, 5, 8, 90], (3, 1)) * (1 + spreads)
        told = []
        for results in played:
            outcomes = [
                dataclasses.replace(one, scores=np.tile(own, (len(SCORE_COLUMNS), 1)))
                for one, own in zip(results.outcomes, regrets, strict=True)
            ]
            report = Report(results.experiment, outcomes)
            table = wb.TextTable.of(report.comparisons).csv()
            told.append((table, report.verdicts, [estimate(o, "regret").text for o in outcomes]))
        assert told[0] == told[1] == told[2]
        seen.update(report.comparisons["verdict"])
    assert len(seen) == 6  # every kind of verdict was among them


def test_a_steady_lead_of_a_third_is_named():
    agents = [wb.EpsilonGreedy(epsilon=epsilon) for epsilon in (0.2, 0.3)]
    results = run(ber(0.4, 0.8), *agents, runs=50, steps=204_800)
    regret = estimate(results.outcomes[0], "regret")
    assert regret.mean == approx(204_800 * 0.2 / 2 * 0.4, abs=30)
    assert regret.high - regret.mean == approx(regret.mean - regret.low) == approx(15, abs=3)
    (needed,) = results.comparisons["runs_to_settle"]
    assert list(results.comparisons["verdict"]) == ["ahead"]
    assert results.verdicts == [
        "ε-greedy, ε = 0.2 is ahead in these 50 runs. A rare bad run could undo that; "
        f"{needed:.0f} runs would settle it."
    ]
    assert results.verdicts[0] in results.table().note
    more = wb.simulate(results.experiment.replace(runs=int(needed)))
    assert more.verdicts == ["ε-greedy, ε = 0.2 has the least regret."]


def test_ranks_follow_the_means_and_bold_marks_all_that_may_be_best():
    agents = [wb.Greedy(), wb.FollowTheLeader(), wb.EpsilonGreedy(epsilon=0.002)]
    agents += [wb.Ucb1(), wb.KlUcb(), wb.Thompson()]
    testbeds = [ber(0.4, 0.8, name="a"), wb.Bernoulli(name="b")]
    results = wb.simulate(wb.Experiment(testbeds=testbeds, agents=agents, runs=50, steps=3200))
    for score, sign in (("regret", 1), ("reward", -1), ("optimal", -1)):
        numbers = results.ranks(score).numbers
        expected = stats.rankdata(sign * numbers[score].reshape(2, 6), "min", axis=1)
        assert numbers["rank"].tolist() == expected.ravel().tolist()
    table, pairs = results.ranks(), results.comparisons
    assert {(0, 6), (1, 6), (1, 2)} <= table.bold  # on b, 35 ± 6 against 40 ± 26
    against_best = pairs["verdict"][pairs["other"] == "Thompson"].reshape(2, 5)
    close = {(down, 1 + at) for down, at in np.argwhere(against_best == "too close to call")}
    assert table.bold == close | {(0, 6), (1, 6)}


def test_a_table_of_several_testbeds_says_where_the_best_is_only_ahead(tmp_path, capsys):
    agents = [wb.EpsilonGreedy(epsilon=wb.Sweep([0.8, 1]))]
    testbeds = [ber(0, 1, name="wide"), ber(0.5, 0.5, name="level")]
    experiment = wb.Experiment(testbeds=testbeds, agents=agents, runs=20, steps=500)
    results = wb.simulate(experiment)
    wb.save(experiment, tmp_path / "two.toml")
    RunCommand(str(tmp_path / "two.toml"), {}, [], None, False, None, False, False).run(1, None)
    tables = results.table(), results.ranks()
    texts = [text for table in tables for text in (table.latex(), table.markdown(), table.html())]
    texts += [capsys.readouterr().out, rank(experiment, results.outcomes, 0.8, False).verdict]
    for text in texts:
        assert "On wide, the best is only ahead in these 20 runs. A rare bad run could" in text
        assert "picked on these runs" in text
    assert "picked on these runs" in results.verdicts[0]


def rare_lock_in(rival, runs, seed):
    """Committing after 40 pulls an arm costs 8, or 992 in one run of 30: 40.3 on average."""
    agents = wb.ExploreThenCommit(pulls=40), rival
    return run(ber(0.7, 0.5), *agents, runs=runs, steps=5000, seed=seed)


@pytest.mark.parametrize("rival", [wb.ExploreThenCommit(pulls=100), wb.KlUcb()], ids=["etc", "kl"])
@pytest.mark.parametrize("runs", [2, 10, 50])
def test_a_rare_lock_in_does_not_win_by_staying_unseen(rival, runs):
    tables = [rare_lock_in(rival, runs, seed).comparisons for seed in range(20)]
    assert sum(table["regret_difference"][0] < 0 for table in tables) >= 2  # the trap is set
    verdicts = [table["verdict"][0] for table in tables]
    assert "better" not in verdicts
    assert verdicts.count("ahead") <= 1  # only where its rival locks in during the same run


def test_a_rare_lock_in_is_too_close_to_call_in_50_runs():
    results = rare_lock_in(wb.ExploreThenCommit(pulls=100), 50, seed=6)
    assert list(results.comparisons["verdict"]) == ["too close to call"]
    assert results.table().bold == {(0, 1), (1, 1)}


@pytest.mark.parametrize("runs", [3, 10, 20])
def test_an_agent_that_explores_too_little_does_not_win_by_luck(runs):
    """Its regrets vary, around 2, but average 22 over many runs. KL-UCB's average 12."""
    agents = wb.Ucb(c=0.3), wb.KlUcb()
    results = (run(ber(0.7, 0.5), *agents, runs=runs, steps=2000, seed=seed) for seed in range(20))
    assert sum(one.comparisons["verdict"][0] == "better" for one in results) == 0


def test_enough_runs_settle_a_rare_lock_in():
    results = rare_lock_in(wb.ExploreThenCommit(pulls=100), 3000, seed=1)
    assert "100 has the least regret" in results.verdicts[0]


@pytest.mark.parametrize(
    ("winner", "loser", "runs", "verdict"),
    [
        (wb.Thompson(), wb.Ucb1(), 50, "ahead"),
        (wb.Thompson(), wb.Ucb1(), 500, "better"),
        (wb.Oracle(), wb.Thompson(), 10, "ahead"),
        (wb.ExploreThenCommit(pulls=40), wb.RoundRobin(), 20, "better"),
    ],
)
def test_true_leads_are_named(winner, loser, runs, verdict):
    for seed in range(5):
        results = run(ber(0.4, 0.8), winner, loser, runs=runs, steps=5000, seed=seed)
        assert results.comparisons["verdict"][0] == verdict


@pytest.mark.parametrize("hits", [0, 1, 3, 20])
def test_the_bound_for_a_coin_is_clopper_and_pearsons(hits):
    exact = stats.binomtest(hits, 200).proportion_ci().high
    sums = 200 * stats.moment(1.0 * (np.arange(200) < hits), order=[2, 3])
    assert gaffke_bound(200, hits / 200, *sums, largest=1) == approx(exact, rel=0.01)


@pytest.mark.parametrize("tail", [0.025, 1e-4, 1e-9])
def test_the_loose_bound_is_above_gaffkes_at_any_skew(tail):
    for cubes in (-1e6, 0, 1, 100, 1e4, 1e6):
        sample = 50, 0.0, 50.0, cubes, 3.0, tail
        assert gaffke_bound(*sample) < gaffke_bound(*sample, low_enough=np.inf)


@pytest.mark.parametrize("runs", [2, 499, 500, 2000, 10**6])
def test_the_critical_value_is_students(runs):
    for comparisons in (1, 3, 20_000):
        exact = stats.t.isf(0.025 / comparisons, runs - 1)
        assert critical(runs, comparisons) == approx(exact, rel=1e-9)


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
    tables = (
        run(rare, better, worse, runs=runs, steps=1500, seed=n).comparisons for n in range(40)
    )
    assert [table["verdict"][0] for table in tables].count("worse") <= 1


def test_the_largest_regret_counts_only_the_scored_steps():
    (outcome,) = run(ber(0.9, 0.1), wb.Greedy(), runs=3, steps=1000, score_from=991).outcomes
    assert worst_regret(outcome) == pytest.approx(8)
