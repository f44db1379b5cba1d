"""Sweeps, theory curves, test planning and the game."""

import dataclasses
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb
from tests.core.helpers import assert_near, assert_same, ber, build, det, record_of, run
from workbench.agents.winning_chances import winning_chances
from workbench.base.numerals import plus_minus
from workbench.features.stage.game import MOST_PULLS, YOU, Game
from workbench.results.ranking import rank
from workbench.results.report import Report
from workbench.results.theory import lai_robbins_constant, predictions

approx = pytest.approx


def test_digits_follow_the_margin():
    assert plus_minus(-1234.5678, 0.04) == "−1,234.57 ± 0.04"
    assert plus_minus(1234.5678, 40) == "1,235 ± 40"
    assert plus_minus(2, math.nan) == "2"


def test_the_step_at_which_an_agent_settles():
    results = run(det(0, 1), wb.ExploreThenCommit(pulls=3), wb.Oracle(), wb.Random(), runs=200)
    np.testing.assert_array_equal(results.summary["settles_at"], [6, 1, np.nan])


def test_the_winners_estimate_is_too_high():
    results = run(wb.Gaussian(means=[0, 0]), wb.RoundRobin(), runs=20_000, steps=2)
    assert_near(results, "bias", 1 / math.sqrt(math.pi))  # the mean of the larger of two normals


def test_each_cell_of_a_sweep_equals_that_setting_alone():
    def experiment(arms, every, c, start):
        testbed = wb.Gaussian(arms=arms, drift=wb.Switch(every=every))
        cooling = wb.Softmax(temperature=wb.PowerSchedule(start=start))
        return build(testbed, wb.Ucb(c=c), cooling, runs=9, steps=40)

    swept = wb.simulate(experiment(*map(wb.Sweep, ([2, 5], [10, 25], [0.5, 1, 2], [1, 4]))))
    assert len(swept.outcomes) == 2 * 2 * (3 + 2)
    for outcome in swept.outcomes:
        alone = wb.simulate(experiment(**{"c": 1, "start": 1, **outcome.cell.setting}))
        assert_same([outcome], [alone.outcomes[outcome.cell.agent_index]])
    np.testing.assert_array_equal(swept.summary["c"][:5], [0.5, 1, 2, np.nan, np.nan])
    table = swept.comparisons
    assert len(table["agent"]) == 4 * math.comb(5, 2)
    np.testing.assert_array_equal(table["arms"], table["other_arms"])
    assert swept.trace()["truth_5"][[0, -1]].tolist() == [
        approx(np.nan, nan_ok=True),
        approx(0, abs=6),
    ]


@pytest.mark.parametrize(
    ("testbed", "agents", "columns"),
    [
        (det(0), [wb.Ucb(c=wb.Sweep([1])), wb.DiscountedUcb(c=wb.Sweep([2]))], ["c"]),
        (wb.Gaussian(means=[0, wb.Sweep([1, 2])]), [wb.Ucb()], ["means[2]"]),
        (
            wb.Gaussian(sd=wb.Sweep([1]), means=wb.NormalDraw(sd=wb.Sweep([2]))),
            [wb.Ucb()],
            ["testbed.means.sd", "testbed.sd"],
        ),
        (
            det(0),
            [wb.Softmax(temperature=wb.LinearSchedule(steps=wb.Sweep([9])))],
            ["temperature.steps"],
        ),
        (det(0, drift=wb.Switch(at=[wb.Sweep([5, 6])])), [wb.Ucb()], ["at[1]"]),
        (
            det(0),
            [wb.Formula(index="q", constants={"regret_se": wb.Sweep([1])})],
            ["constants.regret_se"],
        ),
    ],
)
def test_swept_columns_never_clash(testbed, agents, columns):
    assert build(testbed, *agents).swept == columns


@pytest.mark.parametrize(
    "testbed",
    [wb.Gaussian(means=[0, 0.5, 0.3], sd=[1, 2, 0.5]), ber(0.5, 0.4, 0.3, 0.5), ber(0, 1, 0.9)],
    ids=["gaussian", "bernoulli", "certain arms"],
)
def test_the_exact_regret_of_explore_then_commit(testbed):
    results = run(testbed, wb.ExploreThenCommit(pulls=4), runs=40_000, steps=40)
    exact = predictions(results.experiment.cells, results.curves["step"])[-1]
    assert exact.name.startswith("exact")
    assert winning_chances(testbed, 4).sum() == approx(1)
    assert (
        abs(results.curves["regret"] - exact.regret) <= 4 * results.curves["regret_se"] + 1e-9
    ).all()


def test_ucb1_stays_under_its_bound():
    results = run(ber(0.2, 0.7), wb.Ucb1(), runs=100, steps=5000)
    _, bound = predictions(results.experiment.cells, results.curves["step"])
    assert bound.regret[-1] == approx(8 * math.log(5000) / 0.5 + (1 + math.pi**2 / 3) * 0.5)
    assert (results.curves["regret"] < bound.regret).all()


@pytest.mark.parametrize(
    ("testbed", "constant"),
    [
        (wb.Gaussian(means=[0, 0.5, 1, 1], sd=2), 8 / 1 + 8 / 0.5),
        (ber(0.2, 0.7), 0.5 / stats.entropy([0.2, 0.8], [0.7, 0.3])),
        (wb.Poisson(means=[0, 1, 2]), 1 + 1 / (1 - math.log(2))),
        (wb.Exponential(means=[1, 2]), 1 / (math.log(2) - 0.5)),
        (det(0, 1), 0),
        (ber(0.5, 0.5), 0),
    ],
)
def test_the_lai_robbins_constant(testbed, constant):
    assert lai_robbins_constant(testbed) == approx(constant)


@pytest.mark.parametrize("testbed", [wb.Gaussian(), ber(0.1, 0.9, drift=wb.Sine()), wb.TieGame()])
def test_no_theory_is_drawn_where_it_does_not_apply(testbed):
    assert predictions(build(testbed, wb.Ucb1()).cells, np.arange(1, 9)) == []


def test_a_player_who_copies_an_agent_gets_its_rewards_and_regret():
    experiment = build(wb.Gaussian(arms=3, drift=wb.RandomWalk()), wb.Ucb(), wb.Oracle(), runs=9)
    game, record = Game.deal(experiment, run=6, steps=40), record_of(experiment, run=6)
    for arm in record.arm:
        game.pull(arm)
    assert game.is_over
    np.testing.assert_array_equal(game.table()["reward"], record.reward[:40])
    regret = record.regret[39]
    assert game.ranking() == [("oracle", 0), (YOU, regret), ("UCB, c = 2", regret)]


def test_a_player_waits_for_delayed_rewards_too():
    game = Game.deal(build(wb.TieGame(delay=2), wb.Majority()), 0, 10)
    for arm in (0, 1, 1, 0, 1):
        game.pull(arm)
    assert list(game.seen()) == [
        tie == arm for tie, arm in zip(game.ties(), (0, 1, 1), strict=True)
    ]


@pytest.mark.parametrize(
    ("magenta", "verdict", "cost"),
    [(100, "maximised", 0), (70, "matched", 12), (40, "neither", 24)],
)
def test_the_tie_games_verdict(magenta, verdict, cost):
    game = Game.deal(build(wb.TieGame(), wb.Majority()), 0, 100)
    for day in range(100):
        game.pull(int(day >= magenta))
    assert game.tie_verdict().startswith(f"You {verdict}")
    assert f"cost {cost}.0 right guesses" in game.tie_verdict()


def test_a_study_can_be_played_but_not_for_ever():
    study = build(wb.Gaussian(arms=wb.Sweep([3, 4])), wb.Ucb(c=wb.Sweep([1, 2])), steps=10**6)
    game = Game.deal(study, 0, 10**6)
    assert game.rewards.shape == (MOST_PULLS, 3)
    assert list(game.rivals) == ["UCB, c = 1", "UCB, c = 2"]
    with pytest.raises(wb.InputError, match="too many to play by hand"):
        Game.deal(build(wb.Gaussian(arms=41), wb.Ucb()), 0, 10)


def test_a_margin_that_is_only_rounding_is_not_shown():
    assert plus_minus(9999.0, 3e-11) == "9,999"
    assert plus_minus(1e9, 0.002) == "1,000,000,000.0000 ± 0.0020"


def test_an_agent_that_may_stop_has_no_formula():
    stop = wb.Posterior(confidence=0.6)
    experiment = build(ber(0.4, 0.6), wb.Ucb1(stop=stop), wb.ExploreThenCommit(stop=stop))
    found = predictions(experiment.cells, np.arange(1, 9))
    assert [one.name for one in found] == ["Lai–Robbins asymptote"]


def test_the_leaderboard_gives_the_doubt_about_any_testbed():
    table = pd.DataFrame({"variant": ["A", "B"], "visitors": [100, 100], "sales": [10, 11]})
    noise = wb.Data(table=table, arm="variant", reward="sales", trials="visitors")
    experiment = wb.Experiment(testbeds=[ber(0.1, 0.9), noise], agents=[wb.Random()], runs=2)
    verdict = rank(experiment, wb.simulate(experiment).outcomes, 0.8, in_full=False).verdict
    assert "cannot tell its arms apart" in verdict


def test_a_paused_sweep_of_horizons_is_reported_as_paused():
    experiment = build(ber(0.1, 0.9), wb.Random(), steps=wb.Sweep([20, 40]))
    (early,) = run(ber(0.1, 0.9), wb.Random(), steps=10).outcomes
    paused = [dataclasses.replace(early, cell=cell) for cell in experiment.cells]
    assert Report(experiment, paused).notes == ["The run was paused at step 10 of 40."]
