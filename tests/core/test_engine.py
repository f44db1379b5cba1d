"""What a seed promises; extending, editing and replaying a run; long and large runs."""

import numpy as np
import pytest

import workbench as wb
from tests.core.catalogue import TESTBEDS, everyone
from tests.core.helpers import assert_same, ber, build, det, finish, record_of, run
from workbench.engine.bins import bin_of, row_count, row_steps
from workbench.engine.simulation import Simulation
from workbench.engine.tracer import Tracer
from workbench.results.watch import run_by_rank

STEADY, DRIFTING = TESTBEDS["gaussian"], TESTBEDS["gaussian, random walk"]


@pytest.mark.parametrize("testbed", [STEADY, DRIFTING], ids=["steady", "drifting"])
def test_other_agents_and_their_order_change_nothing(testbed):
    experiment = everyone(testbed)
    together = wb.simulate(experiment).outcomes
    assert_same(
        wb.simulate(experiment.replace(agents=experiment.agents[::-1])).outcomes[::-1], together
    )
    assert_same(
        wb.simulate(experiment.replace(agents=experiment.agents[9:10])).outcomes, together[9:10]
    )


@pytest.mark.parametrize("testbed", [DRIFTING, TESTBEDS["beta, switch"]], ids=["normal", "beta"])
def test_a_run_is_the_same_however_many_there_are(testbed):
    few, many = (wb.simulate(everyone(testbed, runs=runs)).outcomes for runs in (10, 700))
    for one, other in zip(few, many, strict=True):
        np.testing.assert_array_equal(one.scores, other.scores[:, :10], err_msg=one.cell.label)


@pytest.mark.bounds
def test_many_strips_give_the_same_sums_on_any_threads():
    experiment = build(STEADY, wb.Ucb(), wb.Thompson(), runs=5003, steps=30)
    expected = wb.simulate(experiment, threads=1).outcomes
    assert_same(wb.simulate(experiment, threads=7).outcomes, expected)
    assert_same(finish(Simulation(experiment), *range(30)), expected)


def test_runs_that_keep_no_state_give_the_numbers_of_those_that_do():
    experiment = wb.load("batched-feedback", runs=3000, steps=80)
    stepped = Simulation(experiment)
    while stepped.step < 80:
        stepped.advance(stepped.step + 30)
    assert_same(wb.simulate(experiment).outcomes, stepped.outcomes())


def test_every_bit_of_the_seed_counts():
    seeds = [0, 1, 2, 2**32 + 1, 2**53, 2**53 + 1, 2**63 - 1]
    rewards = {run(STEADY, wb.Random(), seed=seed).summary["reward"][0] for seed in seeds}
    assert len(rewards) == len(seeds)


def test_curves_and_scores_are_the_statistics_of_the_runs():
    experiment = build(DRIFTING, wb.EpsilonGreedy(), runs=27, score_from=31, discount=0.95)
    (outcome,) = wb.simulate(experiment).outcomes
    records = [record_of(experiment, run=run) for run in range(27)]
    reward, regret, truth, arm = (
        np.array([getattr(one, name) for one in records])
        for name in ("reward", "regret", "truth", "arm")
    )
    optimal = truth.argmax(axis=2) == arm
    for name, values in {"reward": reward, "optimal": optimal, "regret": regret}.items():
        np.testing.assert_allclose(outcome.curve(name), values.mean(axis=0))
        np.testing.assert_allclose(outcome.curve(f"{name}_se"), values.std(0, ddof=1) / 27**0.5)
    means = np.array([one.learned.total[-1] / one.learned.n[-1].clip(1) for one in records])
    named = np.where([one.learned.n[-1] > 0 for one in records], means, -np.inf).argmax(axis=1)
    expected = {
        "reward": reward[:, 30:].mean(axis=1),
        "optimal": optimal[:, 30:].mean(axis=1),
        "regret": regret[:, -1] - regret[:, 29],
        "discounted_return": reward[:, 30:] @ 0.95 ** np.arange(70),
        "correct": named == truth[:, -1].argmax(axis=1),
        "bias": (means - truth[:, -1])[np.arange(27), named],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(outcome.score(name), values, atol=1e-12, err_msg=name)


def test_correct_breaks_ties_at_random():
    summary = run(ber(1e-9, 0, 0, 0), wb.RoundRobin(), runs=4000, steps=4).summary
    assert summary["correct"] == pytest.approx(0.25, abs=0.03)


def test_errors_stay_accurate_near_a_billion():
    near, far = (run(wb.Gaussian(means=[m]), wb.Random(), runs=3000) for m in (0, 1e9))
    np.testing.assert_allclose(far.curves["reward_se"], near.curves["reward_se"], rtol=1e-6)
    np.testing.assert_allclose(far.summary["reward_se"], near.summary["reward_se"], rtol=1e-4)


def test_an_agents_variance_stays_accurate_near_a_billion():
    near, far = (record_of(build(wb.Gaussian(means=[m]), wb.UcbV())) for m in (0, 1e9))
    np.testing.assert_allclose(far.learned.variance, near.learned.variance, atol=1e-5)


@pytest.mark.parametrize("name", ["gaussian, random walk", "bernoulli, batched and delayed"])
@pytest.mark.parametrize("first", [5, 40])
def test_an_extended_run_equals_a_longer_one(name, first):
    shorter, longer = (everyone(TESTBEDS[name], steps=steps) for steps in (first, 90))
    simulation = Simulation(shorter)
    finish(simulation)
    assert_same(finish(Simulation(longer, simulation)), wb.simulate(longer).outcomes)


@pytest.mark.parametrize(("agent", "kept"), [(wb.Ucb(), 100), (wb.Moss(), 0)])
def test_only_an_agent_that_uses_the_horizon_starts_again(agent, kept):
    simulation = Simulation(build(STEADY, agent))
    finish(simulation)
    assert Simulation(build(STEADY, agent, steps=200), simulation).step == kept


@pytest.mark.parametrize("testbed", [STEADY, DRIFTING], ids=["steady", "drifting"])
def test_an_edit_simulates_only_the_changed_agent(testbed):
    before = Simulation(build(testbed, wb.Ucb(), wb.Softmax(), runs=20))
    while before.step < 50:
        before.advance(50)
    edited = build(testbed, wb.Softmax(name="renamed"), wb.Ucb(c=1), runs=20)
    after = Simulation(edited, before)
    assert (after.step, after.furthest) == (0, 50)
    assert_same(finish(after), wb.simulate(edited).outcomes)


FAILS_AT_STEP_31 = wb.Formula(index="sqrt(c - t)", constants={"c": 30})


@pytest.mark.parametrize("testbed", [STEADY, DRIFTING], ids=["steady", "drifting"])
def test_a_failed_agent_spoils_nothing_for_the_next_edit(testbed):
    failed = Simulation(build(testbed, wb.Ucb(), FAILS_AT_STEP_31, runs=20))
    for _ in range(2):
        with pytest.raises(wb.InputError, match="at step 31 "):
            finish(failed, 10)
    mended = build(testbed, wb.Ucb(), runs=20)
    assert_same(finish(Simulation(mended, failed)), wb.simulate(mended).outcomes)


def test_a_removed_agent_cannot_fail_later():
    doomed = Simulation(build(DRIFTING, wb.Ucb(), FAILS_AT_STEP_31))
    doomed.advance(10)
    mended = build(DRIFTING, wb.Ucb())
    assert_same(finish(Simulation(mended, doomed)), wb.simulate(mended).outcomes)


@pytest.mark.parametrize("steps", [1, 100_000, 100_001, 200_000, 200_001, 777_777, 10**9])
def test_rows_cover_every_step_once_whatever_the_horizon(steps):
    ends = row_steps(steps)
    assert (len(ends), ends[-1]) == (row_count(steps), steps)
    assert len(ends) < 115_000
    np.testing.assert_array_equal(ends[:-1], row_steps(10**9)[: len(ends) - 1])
    for row in range(len(ends) - 2, 0, -997):
        assert bin_of(ends[row]) == bin_of(ends[row - 1] + 1) == (row, ends[row - 1], ends[row])


@pytest.mark.bounds
def test_a_long_run_is_averaged_over_bins_and_can_be_extended_within_one():
    experiment = build(wb.Gaussian(means=[0, 1]), wb.Random(), steps=200_250)
    results = wb.simulate(experiment)
    records = list(Tracer(experiment, experiment.cells[0], 0).records(200_250))
    reward, regret = (
        np.concatenate([vars(r)[key] for r in records]) for key in ("reward", "regret")
    )
    ends = results.curves["step"]
    means = np.add.reduceat(reward, np.append(0, ends[:-1])) / np.diff(ends, prepend=0)
    assert list(ends[99_999:100_002]) == [100_000, 100_100, 100_200]
    np.testing.assert_allclose(results.curves["reward"], means, atol=1e-12)
    np.testing.assert_array_equal(results.curves["regret"], regret[ends - 1])

    shorter = Simulation(experiment.replace(steps=100_150))
    finish(shorter, 100_020, 100_030)
    assert_same(finish(Simulation(experiment, shorter), 200_001), results.outcomes)


@pytest.mark.bounds
def test_scrubbing_finds_the_same_steps_in_any_order():
    experiment = build(wb.Gaussian(arms=200, delay=2), wb.SlidingWindowUcb(), runs=5, steps=9000)
    straight = list(Tracer(experiment, experiment.cells[0], 4).records(9000))
    rewards = np.concatenate([record.reward for record in straight])
    tracer = Tracer(experiment, experiment.cells[0], 4)
    for step in (500, 9000, 1, 6400, 6401, 6400, 101, 100, 8999):
        record, history = tracer.look(step)
        assert record.reward == rewards[step - 1]
        assert history.step[-1] == step
        assert (np.diff(history.step) > 0).all()
        np.testing.assert_array_equal(history.reward, rewards[history.step - 1])


def test_runs_by_rank():
    (outcome,) = run(STEADY, wb.Greedy(), runs=21).outcomes
    regret = outcome.score("regret")
    found = [regret[run_by_rank(outcome, rank)] for rank in ("best", "median", "worst")]
    assert found == [regret.min(), np.median(regret), regret.max()]


@pytest.mark.parametrize(("arms", "runs"), [(10_000, 2), (2, 1_000_000)])
def test_the_stated_limits_can_be_reached(arms, runs):
    summary = run(det(*range(arms)), wb.RoundRobin(), runs=runs, steps=2).summary
    assert summary["regret"] == 2 * arms - 3


def test_a_simulation_inside_another_spoils_neither():
    """Both use memory that an earlier simulation has left."""
    inner = wb.Experiment(testbed=wb.Gaussian(means=[1, 2], sd=0), agents=[wb.Oracle()], steps=9)
    earlier = wb.simulate(inner)

    class Nesting(wb.PythonAgent):
        kind = "nesting"

        def choose(self, t):
            return int(wb.simulate(inner).summary["reward"][0] == 2)

    testbed = wb.Gaussian(means=[0, 5], sd=0)
    outer = wb.simulate(wb.Experiment(testbed=testbed, agents=[Nesting()], runs=1, steps=6))
    assert outer.curves["reward"].tolist() == [5] * 6
    assert set(earlier.runs["reward"]) == {2}
