"""Small inputs whose right result is known, each from a fault met in other bandit tools."""

import tracemalloc

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_near, ber, build, det, played, run
from workbench.engine.jobs import tape
from workbench.engine.lineup import Lineup
from workbench.engine.simulation import Simulation
from workbench.engine.strip import Strip, agent_field

approx = pytest.approx


@pytest.mark.parametrize("means", [(0.1, 0.1, 0.1, 0.1, 0.9), (0.9, 0.1, 0.1, 0.1, 0.1)])
def test_no_arm_wins_ties(means):
    assert_near(run(ber(*means), wb.EpsilonGreedy(), runs=20_000, steps=1), "optimal", 0.2)


@pytest.mark.parametrize("agent", [wb.EpsilonGreedy(), wb.Ucb1()])
def test_ties_are_drawn_afresh_within_a_batch(agent):
    shares = run(ber(0.2, 0.8, batch=1000), agent, runs=100, steps=1000).runs["optimal"]
    assert abs(shares - 0.5).max() < 0.07


def test_exploring_includes_the_greedy_arm():
    results = run(det(1, 0), wb.EpsilonGreedy(epsilon=0.5), runs=500, steps=200, score_from=50)
    assert_near(results, "optimal", 0.75)


@pytest.mark.parametrize("c", [2, 0])
def test_untried_arms_come_first(c):
    arms = played(det(1, 2, 3), wb.Ucb(c=c), 4).arm
    assert sorted(arms[:3]) == [0, 1, 2]
    assert arms[3] == 2


def indices(agent, testbed, t, held):
    """The agent's scores at step t, once its arm fields are set to the given values."""
    experiment = build(testbed, agent, steps=t)
    plan, strip = Lineup.of_cell(experiment, experiment.cells[0]), Strip(range(1))
    tape(plan, strip, t - 1, np.empty(0, np.int64))
    for name, values in held.items():
        agent_field(plan, strip.memory, 0, name)[0, 0] = values
    tape(plan, strip, t, np.empty(0, np.int64))
    return agent_field(plan, strip.memory, 0, "score")[0, 0]


def test_ucb1_does_not_swap_t_and_n():
    held = {"n": [90, 10], "mean": [0.5, 0.4], "doubt": [90**-0.5, 10**-0.5]}
    assert indices(wb.Ucb1(), ber(0.5, 0.4), 100, held) == approx([0.8199, 1.3597], abs=5e-5)


@pytest.mark.parametrize(
    ("agent", "bonus"),
    [(wb.Ucb(c=2), 1.357228), (wb.Ucb1(p=0.05), 0.387023), (wb.Ucb1(), 0.959705)],
)
def test_bonus_at_step_100_after_ten_rewards(agent, bonus):
    held = {"n": [10], "doubt": [10**-0.5]}
    assert indices(agent, ber(0), 100, held) == approx([bonus], abs=5e-7)


def test_kl_ucb_at_the_edges():
    held = {"n": [10, 10], "mean": [0, 1], "entropy": [0, 0]}
    assert indices(wb.KlUcb(), ber(0, 1), 100, held) == approx([0.3690, 1], abs=5e-5)


@pytest.mark.parametrize(
    ("q", "temperature", "chances"),
    [
        ([1000, 1002], 1, [0.119203, 0.880797]),
        ([1000, 1002], 1e-6, [0, 1]),
        ([2, 1, 2], 0, [0.5, 0, 0.5]),
        ([1, 2, 3], 1, [0.090031, 0.244728, 0.665241]),
        ([0.7, 0.3], 0.472089, [0.7, 0.3]),  # the one temperature that matches the tie game's odds
    ],
)
def test_softmax(q, temperature, chances):
    found = indices(wb.Softmax(temperature=temperature), det(*q), 2, {"n": q, "q": q})
    assert found == approx(chances, abs=1e-6)


def test_exp3_does_not_overflow():
    record = played(det(0, 1), wb.Exp3(range=[0, 1]), 20_000)
    assert record.learned.score[-1] == approx([0.05, 0.95])


def test_gradient_does_not_overflow():
    preferences = played(wb.Gaussian(), wb.Gradient(alpha=4), 1000).learned.preference
    assert abs(preferences[-1]).max() > 1
    assert preferences.sum(axis=1) == approx(0, abs=1e-9)


def test_the_step_size_is_not_hidden():
    constant, average = wb.Greedy(initial=5, step_size=0.1), wb.Greedy(initial=5)
    assert played(det(1), constant, 1).learned.q[0] == approx(4.6)
    assert played(det(1), average, 1).learned.q[0] == 1
    assert constant.default_name() == f"{average.default_name()}, α = 0.1"


def test_an_agent_that_does_not_fit_is_refused_with_a_fix_that_works():
    with pytest.raises(wb.InputError, match=r"agents\[1\].range: .* set range = \[") as refusal:
        build(wb.Gaussian(), wb.Exp3())
    fixed = build(wb.Gaussian(), wb.Exp3(**refusal.value.faults[0].fix))
    assert fixed.agents[0].range == (-5, 5)


def test_the_posterior_uses_its_settings():
    learned = played(det(5), wb.Thompson(prior_sd=1, noise_sd=10), 4).learned
    assert (learned.first[-1, 0], learned.second[-1, 0]) == approx((0.1923, 0.9806), abs=5e-5)


def test_every_arm_decays():
    record = played(det(0, 1), wb.DiscountedUcb(discount=0.9, c=0), 22)
    twenty_steps_on = list(record.arm).index(0) + 20
    assert record.learned.count[twenty_steps_on, 0] == approx(0.1216, abs=5e-5)


def test_variance_is_never_negative():
    scores = played(det(0.1, 0.7), wb.UcbV(width=1), 3000).choosing.score
    assert np.isfinite(scores[2:]).all()


def test_the_best_arm_is_that_of_each_step():
    testbed = det(1, 0, drift=wb.Switch(at=[500]))
    summary = run(testbed, wb.FixedMix(probabilities=[1, 0]), wb.Oracle(), steps=1000).summary
    assert list(summary["regret"]) == [500, 0]
    assert list(summary["optimal"]) == [0.5, 1]


def test_tied_best_arms_all_count():
    assert_near(run(ber(0.9, 0.9, 0.1), wb.Random(), runs=1000), "optimal", 2 / 3)


def test_each_run_has_its_own_problem():
    assert_near(run(wb.Gaussian(), wb.Oracle(), runs=100_000, steps=10), "reward", 1.538753)


def test_memory_does_not_grow_with_runs_times_steps():
    experiment = build(wb.Gaussian(), wb.SlidingWindowUcb(), runs=2000, steps=200_000)
    Simulation(experiment)  # compiling takes memory of its own
    tracemalloc.start()
    try:
        simulation = Simulation(experiment)
        held = []
        for step in (1000, 11_000):
            while simulation.step < step:
                simulation.advance(step)
            held.append(tracemalloc.get_traced_memory()[0])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40e6  # one byte for each pull would be 400 MB
    assert held[1] - held[0] < 1e6


def test_one_run_has_no_error():
    results = run(wb.Gaussian(), wb.Ucb(), runs=1)
    assert np.isfinite(results.curves["reward"]).all()
    assert np.isnan(results.curves["reward_se"]).all()
    assert np.isnan(results.summary["regret_se"]).all()
