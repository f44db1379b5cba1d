"""Closed forms and textbook figures for the systems of the two lectures."""

import functools

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, ber, build, det, played, run
from workbench.agents.schedules import convergence, encoded, values_over
from workbench.engine.jobs import PreparedJob
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip, agent_field
from workbench.results import theory

approx = pytest.approx


def final(field, testbed, agent, steps, runs=20_000):
    """One field of the agent's state after the last step, with a row for each run."""
    experiment = build(testbed, agent, runs=runs, steps=steps)
    plan, strip = Lineup.of_cell(experiment, experiment.cells[0]), Strip(range(runs))
    PreparedJob(plan, strip, steps).run()
    by_block = agent_field(plan, strip.memory, 0, field)
    return by_block.reshape(runs, *by_block.shape[2:])


def assert_mean(values, expected):
    assert abs(values.mean() - expected) < 4 * values.std() / np.sqrt(len(values))


def test_maximising_beats_matching_in_the_tie_game():
    assert theory.tie_game_reward(np.array([1, 0.7]), 0.7) == approx([0.70, 0.58])
    matchers = wb.RewardPenalty(), wb.WinStayLoseShift(), wb.FixedMix(probabilities=[0.7, 0.3])
    results = run(wb.TieGame(), wb.Majority(), *matchers, runs=1000, steps=500, score_from=201)
    for row, reward in enumerate([0.70, 0.58, 0.58, 0.58]):
        assert_near(results, "reward", reward, row)


def test_a_matching_automaton_keeps_fluctuating():
    magenta = final("score", wb.TieGame(), wb.RewardPenalty(), 200)[:, 0]
    assert_mean(magenta, 0.7)
    assert_mean((magenta - 0.7) ** 2, 0.0110526)


def test_committing_loses_what_the_formula_says():
    results = run(wb.Gaussian(means=[1, 0]), wb.ExploreThenCommit(pulls=7), runs=40_000)
    assert_near(results, "regret", 9.639)


def test_hollands_targets_by_stage():
    targets = played(wb.Gaussian(means=[1, 0]), wb.Holland(b=1), 1000).choosing.target
    assert list(targets[::100]) == [4, 6, 6, 7, 7, 8, 8, 8, 8, 8]


@pytest.mark.parametrize(("b", "regret", "error"), [(1, 16.6, 0.5), ("auto", 15.6, 0.3)])
def test_hollands_iterated_regret(b, regret, error):
    results = run(wb.Gaussian(means=[1, 0]), wb.Holland(b=b), runs=10_000, steps=1000)
    assert_near(results, "regret", regret, slack=3 * error)


@pytest.mark.parametrize(
    ("rates", "steps", "chances"),
    [
        ((0.8, 0.6), 10, [0.576897]),
        ((0.8, 0.6), 300, [2 / 3]),
        ((0.8, 0.6, 0.2), 300, [4 / 7, 2 / 7, 1 / 7]),
    ],
)
def test_reward_penaltys_mean_probabilities(rates, steps, chances):
    found = final("score", ber(*rates), wb.RewardPenalty(), steps)
    for arm, chance in enumerate(chances):
        assert_mean(found[:, arm], chance)


def test_reward_inaction_sometimes_locks_on_to_the_wrong_arm():
    assert_mean(final("score", ber(0.8, 0.6), wb.RewardInaction(), 1500)[:, 0] > 0.5, 0.9484)


def test_greedy_keeps_the_first_arm_that_pays():
    results = run(ber(0.8, 0.6), wb.Greedy(), runs=20_000, steps=50, score_from=50)
    assert_near(results, "optimal", 4 / 7)


def test_a_drawn_initial_value_is_one_per_run():
    q = final("q", det(0, 0, 0, delay=5), wb.Greedy(initial=wb.UniformDraw(low=2, high=4)), 1)
    assert (q == q[:, :1]).all()
    assert_mean(q[:, 0], 3)
    assert_mean((q[:, 0] - 3) ** 2, 1 / 3)


def test_the_flywheel():
    q = final("q", wb.Gaussian(means=[1]), wb.Greedy(step_size=0.1), 10)[:, 0]
    assert_mean(q, 0.651322)
    assert_mean((q - 0.651322) ** 2, 0.046233)


def test_the_flywheels_error_on_a_random_walk():
    testbed = wb.Gaussian(means=[0], drift=wb.RandomWalk(sd=0.01))
    records = (played(testbed, wb.Greedy(step_size=0.1), 20_000, run) for run in range(40))
    errors = [np.mean((one.choosing.q - one.truth)[200:] ** 2) for one in records]
    assert_mean(np.array(errors), 0.053158)


def step_sizes(schedule, count):
    return values_over(encoded(schedule), np.arange(1.0, count + 1))


@pytest.mark.parametrize(("power", "variance"), [(0.5, 0.00503763), (0.75, 0.00051999), (1, 1e-4)])
def test_variance_under_a_power_step(power, variance):
    steps = step_sizes(wb.PowerSchedule(power=power), 10**4)
    left = functools.reduce(lambda v, step: (1 - step) ** 2 * v + step**2, steps, 0.0)
    assert left == approx(variance, abs=5e-9)


def test_a_step_of_one_over_n_squared_keeps_half_of_the_first_reward():
    testbed = det(1, drift=wb.Switch(at=[1], means=[[0]]))
    q = played(testbed, wb.Greedy(step_size=wb.PowerSchedule(power=2)), 10_000).learned.q
    assert q[-1, 0] == approx(0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("step_size", "verdict"),
    [
        ("average", "Meets"),
        (wb.PowerSchedule(power=0.51), "Meets"),
        (wb.PowerSchedule(power=0.5), "Σα² = ∞"),
        (wb.PowerSchedule(power=1.01), "Σα < ∞"),
        (wb.PowerSchedule(floor=0.01), "Σα² = ∞"),
        (wb.ExponentialSchedule(), "Σα < ∞"),
        (wb.LogarithmicSchedule(), "Σα² = ∞"),
        (wb.LinearSchedule(end=0), "Σα < ∞"),
        (wb.UnbiasedSchedule(), "Σα² = ∞"),
        (0.1, "Σα² = ∞"),
    ],
)
def test_convergence_conditions(step_size, verdict):
    assert verdict in convergence(step_size)


def test_optimism_fades_with_a_constant_step_and_vanishes_with_averages():
    assert played(det(0), wb.Greedy(initial=5, step_size=0.1), 10).learned.q[-1] == approx(1.743392)
    assert played(det(0), wb.Greedy(initial=5), 10).learned.q[-1] == 0


def test_a_fixed_p_can_abandon_the_best_arm(tmp_path):
    (tmp_path / "arms.csv").write_text("risky,steady\n0,0.8\n" + "1,0.8\n" * 9)
    testbed = wb.Data(file=str(tmp_path / "arms.csv"))
    assert_mean(final("n", testbed, wb.Ucb1(p=0.5, width=1), 300)[:, 0] == 1, 0.1)


@pytest.mark.parametrize(
    ("steps", "first", "total"), [(10, 1, 6.513216), (15, 6, 6.513216), (900, 1, 10)]
)
def test_discounted_return(steps, first, total):
    summary = run(det(1), wb.Greedy(), steps=steps, score_from=first, discount=0.9).summary
    assert summary["discounted_return"] == approx(total)


def test_the_limits_of_epsilon_greedy():
    """Without noise the limit is reached as soon as every arm has been tried."""
    results = run(wb.Gaussian(sd=0), wb.EpsilonGreedy(), runs=10_000, steps=1600, score_from=1501)
    assert_near(results, "optimal", 0.91)
    assert_near(results, "reward", 1.384877)


@pytest.mark.parametrize("c", [2, 0.3])
def test_the_spike_at_step_eleven(c):
    results = run(wb.Gaussian(), wb.Ucb(c=c), runs=100_000, steps=11, score_from=11)
    assert_near(results, "reward", 1.088062)
    assert_near(results, "optimal", 0.4318)
    assert results.curves["reward"][10] == approx(results.summary["reward"][0])


def test_the_dip_at_step_twelve():
    results = run(wb.Gaussian(), wb.Ucb(), runs=100_000, steps=12, score_from=12)
    assert_near(results, "reward", 0.92, slack=0.005)


@pytest.mark.parametrize(
    ("agent", "reward", "optimal"),
    [
        (wb.Greedy(), 1.04, 0.36),
        (wb.EpsilonGreedy(epsilon=0.01), 1.32, 0.59),
        (wb.EpsilonGreedy(), 1.37, 0.80),
        (wb.EpsilonGreedy(step_size=0.1), 1.35, 0.76),
        (wb.Greedy(initial=5, step_size=0.1), 1.50, 0.86),
        (wb.Greedy(initial=5), 1.43, 0.70),
        (wb.Ucb(), 1.49, 0.85),
    ],
)
def test_the_last_hundred_steps_on_the_ten_armed_testbed(agent, reward, optimal):
    summary = run(wb.Gaussian(), agent, runs=2000, steps=1000, score_from=901).summary
    assert summary["reward"] == approx(reward, abs=0.07)
    assert summary["optimal"] == approx(optimal, abs=0.04)
