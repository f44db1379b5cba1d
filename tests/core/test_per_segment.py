"""A copy of an agent for each segment, and users' agents that read the context."""

import numpy as np
import pytest

import workbench as wb
from tests.core.catalogue import fitted
from tests.core.helpers import assert_same, ber, build, played, record_of, run
from workbench.agents import per_segment
from workbench.compiled import Agent, lanes, where
from workbench.engine.jobs import PreparedJob
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip
from workbench.engine.tracer import Tracer

MEANS = [[0.1, 0.7], [0.9, 0.3], [0.5, 0.6]]
SURE = {"means": [[0, 1], [1, 0]]}


def own_steps(record, segment):
    at = record.choosing.segment == segment
    return record.arm[at], record.reward[at], np.flatnonzero(at)


@pytest.mark.parametrize("delay", [0, 3])
def test_each_copy_learns_from_its_own_segment_alone(delay):
    record = played(wb.Segments(means=MEANS, delay=delay), wb.Ucb(per_segment=True), 200)
    segments = record.choosing.segment
    for t in (50, 121, 200):
        known = (segments == segments[t - 1]) & (np.arange(200) < t - 1 - delay)
        n = np.bincount(record.arm[known], minlength=2)
        means = np.bincount(record.arm[known], record.reward[known], minlength=2) / n
        assert record.choosing.score[t - 1] == pytest.approx(means + 2 * np.sqrt(np.log(t) / n))


def test_a_traced_step_shows_every_copy():
    agent = wb.Ucb(per_segment=True)
    experiment = build(wb.Segments(means=MEANS), agent)
    record, last = record_of(experiment), Tracer(experiment, experiment.cells[0], 0).look(100)[0]
    for segment, estimates in enumerate(agent.estimates(last.learned.copies)):
        arms, rewards, _ = own_steps(record, segment)
        assert estimates == pytest.approx(np.bincount(arms, rewards) / np.bincount(arms))


def test_a_sliding_window_holds_its_own_segments_latest_rewards():
    record = played(wb.Segments(means=MEANS), wb.SlidingWindowUcb(window=6, per_segment=True), 90)
    for segment in range(3):
        arms, rewards, steps = own_steps(record, segment)
        assert record.learned.sum[steps[-1]] == pytest.approx(
            np.bincount(arms[-6:], rewards[-6:], minlength=2)
        )


def test_copies_commit_at_different_steps_in_runs_side_by_side():
    agent = wb.ExploreThenCommit(pulls=3, per_segment=True)
    experiment = build(wb.Segments(**SURE), agent, runs=12, steps=90)
    regrets = wb.simulate(experiment).runs["regret"]
    records = [record_of(experiment, run=number) for number in range(12)]
    assert regrets.tolist() == [record.regret[-1] for record in records]
    assert all(record.reward[-20:].all() for record in records)
    assert len(set(regrets)) > 1


def test_every_copy_of_hollands_agent_begins_each_stage():
    record = played(wb.Segments(means=MEANS), wb.Holland(block=20, per_segment=True), 200)
    assert record.choosing.stage.tolist() == [t // 20 + 1 for t in range(200)]


def test_a_lone_segment_changes_nothing():
    testbed = wb.Segments(means=[[0.3, 0.5, 0.6]], batch=2, delay=1)
    agents = wb.Thompson(), wb.SlidingWindowUcb(window=7)
    copied = [agent.replace(per_segment=True) for agent in agents]
    assert_same(run(testbed, *agents, runs=11).outcomes, run(testbed, *copied, runs=11).outcomes)


@pytest.mark.parametrize("kind", sorted(per_segment.RUN_SIDE_BY_SIDE))
def test_copies_that_run_side_by_side_do_as_they_would_in_turns(kind, monkeypatch):
    testbed = wb.Segments(means=MEANS[:2], delay=1)
    experiment = build(testbed, fitted(kind, testbed).replace(per_segment=True), runs=3, steps=9)

    def ledgers():
        plan = Lineup.of_cell(experiment, experiment.cells[0])
        job = PreparedJob(plan, Strip(range(3)), 9, uncompiled=True)
        job.run()
        start = plan.places[0].ledger
        return job.memory[0, start : plan.places[0].own + plan.needs[0].plain, :3]

    side_by_side = ledgers()
    monkeypatch.setattr(per_segment, "RUN_SIDE_BY_SIDE", ())
    np.testing.assert_allclose(side_by_side, ledgers(), rtol=1e-6)


def test_a_python_agent_is_given_each_rewards_own_context():
    class Table(wb.PythonAgent):
        kind = "table"

        def start(self, arms, horizon, rng):
            self.failed = np.zeros((arms, 2))

        def choose(self, t, context):
            return int(np.argmin(self.failed @ context))

        def learn(self, arm, reward, context):
            self.failed[arm] += (1 - reward) * context

    testbed = wb.Segments(**SURE, batch=3, delay=2)
    assert run(testbed, Table(), runs=10, score_from=40).summary["reward"][0] == 1
    with pytest.raises(wb.InputError, match="table needs a context"):
        build(ber(0.1, 0.2), Table())


def test_a_python_agent_may_do_without_a_context():
    class Either(wb.PythonAgent):
        kind = "either"

        def choose(self, t, context=None):
            return 0 if context is None else int(context[0] > 0)

    assert run(ber(1, 0), Either()).summary["regret"][0] == 0
    assert run(wb.Linear(weights=[[0, -1], [0, 1]]), Either(), runs=9).summary["regret"][0] == 0


def test_a_python_agent_has_an_object_for_each_segment():
    class Shifter(wb.PythonAgent):
        kind = "shifter"

        def start(self, arms, horizon, rng):
            self.arm = 0

        def choose(self, t):
            return self.arm

        def learn(self, arm, reward):
            self.arm = arm if reward else 1 - arm

    agents = Shifter(), Shifter(per_segment=True)
    results = run(wb.Segments(**SURE, delay=2), *agents, runs=10, score_from=40)
    blind, copied = results.summary["reward"]
    assert blind < 0.7
    assert copied == 1


def test_a_users_compiled_agent_has_copies_and_counts_its_own_rewards():
    class Third(Agent):
        kind = "third"
        run_fields = ("arm",)

        @staticmethod
        def choose(s, t, luck):
            return s.arm

        @staticmethod
        def learn(s, got):
            if got.step == 3:
                s.arm = 1.0

    results = run(wb.Segments(means=[[0, 1]] * 3), Third(per_segment=True), runs=20)
    assert set(results.runs["regret"]) == {9}


def test_a_users_own_parameter_named_per_segment_stays_theirs():
    class Plain(wb.PythonAgent):
        kind = "plain"
        per_segment: bool = True

        def choose(self, t):
            return int(self.per_segment)

    class Compiled(Agent):
        kind = "compiled"
        per_segment: bool = wb.param(True, "Its own.", forms="flag")

        @staticmethod
        def choose(s, t, luck):
            return where(lanes(s.per_segment) > 0.0, 1.0, 0.0)

    agents = Plain(), Plain(per_segment=False), Compiled()
    assert run(ber(0, 1), *agents).summary["reward"].tolist() == [1, 0, 1]
