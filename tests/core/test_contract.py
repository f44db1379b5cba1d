"""What holds for every agent on every testbed that it fits."""

import re

import numpy as np
import pytest

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS, everyone
from tests.core.helpers import assert_same, ber, finish, record_of
from workbench import testbeds
from workbench.agents.choosing import Reason
from workbench.engine.simulation import Simulation
from workbench.engine.tracer import Tracer
from workbench.experiment.scores import SCORES
from workbench.results.watch import Watch, explain

# The bounds pass compiles everything again, so it takes testbeds that share their agents' kernels.
BOUNDS = ("bernoulli, one arm", "bernoulli, batched and delayed", "data")


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=[pytest.mark.bounds] * (name in BOUNDS)) for name in TESTBEDS],
)
def results(request):
    return wb.simulate(everyone(TESTBEDS[request.param]), threads=1)


def test_every_agent_and_testbed_is_covered_and_public():
    public = {getattr(wb, name) for name in wb.__all__}
    assert set(BUILT_IN.values()) <= public
    covered = {type(one) for one in TESTBEDS.values()}
    covered |= {wb.Corridor, wb.TicTacToe, wb.Pendulum}  # by test_worlds.py
    assert covered == {*testbeds.TESTBEDS.members.values()} <= public


def test_results_are_finite_and_regret_never_falls(results):
    for outcome in results.outcomes:
        label = outcome.cell.label
        applies = [one.applies(outcome.cell.problem, outcome.cell.agent) for one in SCORES.values()]
        assert np.isfinite(outcome.scores).all(axis=1).tolist() == applies, label
        if not outcome.cell.problem.has_truth:
            assert np.isfinite(outcome.curves).any(axis=0).sum() == 2, label  # the reward's
            continue
        assert np.isfinite(outcome.curves).all(), label
        regret = outcome.curve("regret")
        assert (np.diff(regret, prepend=0) >= 0).all(), label
        assert ((outcome.curve("optimal") >= 0) & (outcome.curve("optimal") <= 1)).all(), label
        assert regret[-1] == pytest.approx(outcome.score("regret").mean()), label


def test_chunks_and_threads_change_no_number(results):
    assert_same(wb.simulate(results.experiment, threads=3).outcomes, results.outcomes)
    assert_same(finish(Simulation(results.experiment), 1, 2, 7, 8, 41), results.outcomes)


def test_the_trip_through_toml_loses_nothing(results, tmp_path):
    wb.save(results.experiment, tmp_path / "saved.toml")
    assert wb.load(tmp_path / "saved.toml") == results.experiment


def test_a_replayed_run_is_that_run_of_the_ensemble(results):
    for cell, outcome in enumerate(results.outcomes):
        for run in (0, 13, 18):
            record = record_of(results.experiment, cell, run)
            replayed = record.regret[-1], record.reward.cumsum()[-1]
            scored = outcome.score("regret")[run], outcome.score("discounted_return")[run]
            assert np.array_equal(replayed, scored, equal_nan=True), outcome.cell.label


def watches(results):
    for cell in results.experiment.cells:
        tracer = Tracer(results.experiment, cell, run=9)
        yield from (Watch.of(tracer, cell, step) for step in (1, 2, 60, 12))


def test_every_step_can_be_explained_and_drawn(results):
    for watch in watches(results):
        check_explanation(watch)
        check_views(watch)


def check_explanation(watch):
    agent, told, where = watch.cell.agent, explain(watch), (watch.cell.label, watch.step)
    text = "\n".join([told.headline, told.reason, told.working, told.outcome, told.update])
    assert told.arm == watch.record.arm
    assert not re.search(r"\b(nan|inf)\b", text), (where, text)
    assert "–" not in told.working, (where, text)  # how a missing number is shown
    assert all(len(column) == watch.cell.problem.arms for column in told.columns.values())
    if watch.record.choosing.reason in (Reason.LARGEST, Reason.TIE):
        judged = told.columns.get(agent.score_name or "Q", watch.record.truth)
        assert judged[told.arm] == np.nanmax(judged[watch.record.available]), where
    assert watch.chances.sum() == pytest.approx(1), where
    assert watch.chances[told.arm] > 0 or watch.chances_name != "exact", where


def check_views(watch):
    agent, where = watch.cell.agent, (watch.cell.label, watch.step)
    moment, rewards = watch.record.choosing, np.linspace(*watch.cell.problem.likely, 50)
    (low, high, _), tried = watch.intervals(), agent.counts(moment) > 0
    belief = agent.belief(moment)
    densities = [belief.density(arm, rewards) for arm in range(min(len(low), 5))]
    assert np.isfinite([low[tried], high[tried], agent.estimates(moment)[tried]]).all(), where
    assert (low[tried] <= high[tried]).all(), where
    assert np.isfinite(densities).all(), where


def test_equal_arms_cost_nothing():
    summary = wb.simulate(everyone(ber(0.5, 0.5))).summary
    assert set(summary["regret"]) == {0}
    assert set(summary["optimal"]) == {1}


@pytest.mark.parametrize("testbed", TESTBEDS.values(), ids=TESTBEDS)
def test_every_arm_has_an_outline(testbed):
    for arm, mean in enumerate(testbed.listed() or (0.0, 0.5)):
        rewards, heights, _ = testbed.outline(arm, mean)
        assert np.isfinite([rewards, heights]).all()
        assert heights.max() > 0
