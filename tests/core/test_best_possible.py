"""Gittins and Bayes-optimal play against published values and plain backward induction."""

import functools
import math
import pickle
from collections import defaultdict

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, ber, build, det, played, run
from workbench.agents.optimal import bayes_optimal, tables
from workbench.agents.optimal.bayes_optimal import break_even_table
from workbench.agents.optimal.gittins_tables import normal_table
from workbench.engine.lineup import Lineup, cell_keys
from workbench.session import session
from workbench.session.messages import SessionRequest

approx = pytest.approx
UNKNOWN_COINS = wb.Bernoulli(arms=2, means=wb.UniformDraw())


def first_index(testbed, **settings):
    return played(testbed, wb.Gittins(**settings), steps=1).choosing.score[0, 0]


@pytest.mark.parametrize(
    ("prior", "discount", "index"),
    [
        ((1, 1), 0.9, 0.7029),
        ((2, 1), 0.9, 0.8001),
        ((1, 2), 0.9, 0.5001),
        ((2, 2), 0.9, 0.6346),
        ((1, 1), 0.99, 0.8699),
    ],
)
def test_published_bernoulli_indices(prior, discount, index):
    assert first_index(ber(0.5), prior=prior, discount=discount) == approx(index, abs=1e-4)


def test_published_normal_indices():
    scores = played(det(3), wb.Gittins(noise_sd=2), steps=10).learned.score[:, 0]
    assert (scores[[0, 9]] - 3) / 2 == approx([0.7466, 0.1313], abs=1e-4)


def calibrated(a, b, discount):
    """Beta(a, b)'s index, by bisection on the sure reward over the whole tree of outcomes."""
    depth = round(8 / (1 - discount))
    a, b = a[:, None], b[:, None]
    low, high = a / (a + b), np.ones_like(a)
    for _ in range(16):
        sure, gain = (low + high) / 2, np.zeros((len(a), depth + 2))
        for ahead in range(depth, -1, -1):
            mean = (a + np.arange(ahead + 1)) / (a + b + ahead)
            gain = np.maximum(mean - sure + discount * (gain[:, :-1] + mean * np.diff(gain)), 0)
        low, high = np.where(gain > 0, sure, low), np.where(gain > 0, high, sure)
    return low[:, 0]


@pytest.mark.parametrize("discount", [0.3, 0.9])
@pytest.mark.parametrize("prior", [(0.5, 0.5), (0.001, 0.001), (0.02, 7.3), (40, 0.001), (1e6, 2)])
def test_the_index_holds_for_any_prior_and_rewards_between_0_and_1(prior, discount):
    agent = wb.Gittins(prior=prior, discount=discount)
    m = played(wb.Beta(means=[0.4]), agent, steps=20_000).choosing
    steps = [*range(20), 50, 200, 1000, 19_999]
    expected = calibrated(m.first[steps, 0], m.second[steps, 0], discount)
    assert m.score[steps, 0] == approx(expected, abs=5e-4)


def test_a_normal_prior_counts_as_rewards_and_needs_no_opening_round():
    assert first_index(det(0), prior_mean=1, prior_sd=1) == approx(1.7466, abs=1e-4)
    assert first_index(det(0), prior_sd=10**-0.5) == approx(0.1313, abs=1e-4)
    assert set(played(det(5, 6, 7), wb.Gittins(prior_sd=1)).arm.tolist()) in ({0}, {1}, {2})
    assert set(played(det(5, 6, 7), wb.Gittins(), steps=3).arm.tolist()) == {0, 1, 2}


def test_a_very_vague_normal_prior_is_worth_one_revealing_pull():
    """Then the index z, in prior sds, has (1 − γ)·z = γ·E(Z − z)⁺."""
    z = first_index(det(0), prior_sd=1e6) / 1e6
    beyond = math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / math.sqrt(2)) / 2
    assert 0.1 * z == approx(0.9 * beyond, abs=5e-5)


def test_the_normal_index_goes_on_past_its_table():
    scores = played(det(0), wb.Gittins(), steps=5000).learned.score[:, 0]
    assert scores[[999, 4999]] == approx([normal_table(0.9, n)[0] for n in (1000, 5000)], abs=1e-4)


def test_the_index_is_on_the_scale_of_the_rewards():
    agent = wb.Gittins(model="bernoulli", range=[10, 20])
    assert agent.scores(played(det(15), agent).choosing)[0, 0] == approx(17.029, abs=1e-3)


def expected_wins(horizon, chance, prior=(1, 1)):
    """Exactly, of play by the table. `chance` takes an arm, its pulls and its wins."""
    table = break_even_table(horizon, *prior)
    states, total = {((0, 0), (0, 0)): 1.0}, 0.0
    for pulls in range(horizon):
        following = defaultdict(float)
        for ((n, wins), (rival_n, rival_wins)), weight in states.items():
            even = table[math.comb(pulls + 2, 3) + math.comb(rival_n + 1, 2) + rival_wins]
            share = 0.5 if wins == even else float(wins > even)
            if share > 0:
                won = chance(0, n, wins)
                total += weight * share * won
                following[(n + 1, wins + 1), (rival_n, rival_wins)] += weight * share * won
                following[(n + 1, wins), (rival_n, rival_wins)] += weight * share * (1 - won)
            if share < 1:
                won, rest = chance(1, rival_n, rival_wins), weight * (1 - share)
                total += rest * won
                following[(n, wins), (rival_n + 1, rival_wins + 1)] += rest * won
                following[(n, wins), (rival_n + 1, rival_wins)] += rest * (1 - won)
        states = following
    return total


def test_published_wins_of_the_best_play():
    """Jacko (2019), to all the digits of his BinaryBandit package."""
    on_average = expected_wins(60, lambda arm, n, wins: (wins + 1) / (n + 2))
    assert on_average == approx(38.562343246635564, abs=1e-9)
    assert expected_wins(60, lambda arm, *_: (0.3, 0.5)[arm]) == approx(27.667781619675, abs=1e-9)


def test_simulated_play_wins_as_much():
    drawn = run(UNKNOWN_COINS, wb.BayesOptimal(), runs=50_000, steps=60)
    assert_near(drawn, "regret", 60 * 2 / 3 - 38.5623)
    given = run(ber(0.3, 0.5), wb.BayesOptimal(), runs=50_000, steps=60)
    assert_near(given, "regret", 30 - 27.668)


def test_a_reward_between_0_and_1_is_a_win_with_that_chance():
    results = run(wb.Beta(means=[0.3, 0.5]), wb.BayesOptimal(), runs=20_000, steps=60)
    assert_near(results, "regret", 30 - 27.668)


@pytest.mark.parametrize("prior", [(0.5, 0.5), (0.001, 3), (7, 2)])
def test_the_table_is_optimal_for_any_prior(prior):
    def chance(arm, n, wins):
        return (prior[0] + wins) / (sum(prior) + n)

    @functools.cache
    def best(left, *arms):
        def pulling(own, other):
            (n, wins), won = own, chance(0, *own)
            after = (best(left - 1, (n + 1, wins + more), other) for more in (1, 0))
            return won * (1 + next(after)) + (1 - won) * next(after)

        return max(pulling(*arms), pulling(*arms[::-1])) if left else 0

    assert expected_wins(14, chance, prior) == approx(best(14, (0, 0), (0, 0)), abs=1e-9)


def test_two_hundred_steps_beat_the_standards():
    agents = wb.BayesOptimal(), wb.Gittins(), wb.Thompson()
    regrets = run(UNKNOWN_COINS, *agents, runs=10_000, steps=200).summary["regret"]
    assert regrets[0] < 0.9 * min(regrets[1:])


def test_what_cannot_be_planned_is_refused():
    with pytest.raises(wb.InputError, match="at most 300 steps, not 301"):
        build(ber(0.3, 0.5), wb.BayesOptimal(), steps=301)
    with pytest.raises(wb.InputError, match="two arms, not 3"):
        build(ber(0.3, 0.5, 0.7), wb.BayesOptimal())
    with pytest.raises(wb.InputError, match=r"at most 0\.999"):
        wb.Gittins(discount=0.9999)


def test_follow_the_leader_tries_each_arm_once():
    arms = played(det(-3, -1, -2), wb.FollowTheLeader(), steps=9).arm.tolist()
    assert (sorted(arms[:3]), arms[3:]) == ([0, 1, 2], [1] * 6)


@pytest.fixture
def made(tmp_path, monkeypatch):
    """The horizons of the tables that are worked out, from an empty cache folder of tables."""
    horizons = []

    def counted(horizon, *prior):
        horizons.append(horizon)
        return break_even_table(horizon, *prior)

    monkeypatch.setattr(tables, "_folder", lambda: tmp_path / "tables")
    monkeypatch.setattr(bayes_optimal, "break_even_table", counted)
    return horizons


def table_at_launch(horizon):
    tables.cached_table.cache_clear()
    return wb.BayesOptimal().table(UNKNOWN_COINS.problem(horizon))


def test_only_a_run_makes_a_table_and_a_plan_carries_it(made):
    experiment = build(ber(0.3, 0.5), wb.BayesOptimal(), steps=21)
    cell_keys(experiment)
    plan = Lineup.of_cell(experiment, experiment.cells[0])
    assert plan.state_bytes > 0
    assert made == []
    plan.prepare()
    assert made == [21]
    assert len(pickle.dumps(plan)) > 8 * math.comb(23, 3)


def test_a_table_is_kept_and_a_damaged_one_made_again(made, tmp_path):
    first = table_at_launch(22)
    np.testing.assert_array_equal(table_at_launch(22), first)
    assert made == [22]
    (file,) = (tmp_path / "tables").iterdir()
    for damaged in (b"", file.read_bytes()[:-9], file.read_bytes()[:-1] + b"?"):
        file.write_bytes(damaged)
        np.testing.assert_array_equal(table_at_launch(22), first)
    assert made == [22] * 4


def test_the_cache_is_bounded_and_may_be_unwritable(made, tmp_path, monkeypatch):
    (tmp_path / "tables").touch()
    assert len(table_at_launch(2)) == 4
    (tmp_path / "tables").unlink()
    monkeypatch.setattr(tables, "MOST_FILES", 3)
    for horizon in range(1, 8):
        table_at_launch(horizon)
    assert len(list((tmp_path / "tables").iterdir())) == 3


def test_a_session_says_why_it_waits(made, monkeypatch):
    working, notices = session.Session(), []

    def watched(*arguments):
        notices.append(working.notice)
        return break_even_table(*arguments)

    monkeypatch.setattr(bayes_optimal, "break_even_table", watched)
    working.follow(SessionRequest(experiment=build(UNKNOWN_COINS, wb.BayesOptimal(), steps=23)))
    while working.work():
        pass
    assert [notice[:19] for notice in notices] == ["Working out a table"]
    assert working.notice == ""


@pytest.mark.parametrize("agent", [wb.BayesOptimal(), wb.Gittins(discount=0.83)])
@pytest.mark.parametrize("is_stopping", [False, True])
def test_reset_or_quitting_interrupts_a_table(agent, is_stopping, made, tmp_path):
    tables.cached_table.cache_clear()
    after_reset = SessionRequest(
        experiment=build(UNKNOWN_COINS, wb.BayesOptimal(), steps=5), epoch=1
    )
    latest = None if is_stopping else after_reset
    working = session.Session(lambda: latest)
    working.follow(SessionRequest(experiment=build(UNKNOWN_COINS, agent, steps=24)))
    assert not working.work()
    assert working.snapshot().error is None
    assert not (tmp_path / "tables").exists()
    latest = after_reset
    working.follow(after_reset)
    while working.work():
        pass
    assert working.snapshot().experiment is after_reset.experiment
