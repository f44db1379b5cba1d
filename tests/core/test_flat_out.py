"""A run that plays flat out: whatever it shows on the way is true of the step that it names."""

import threading
import time
import weakref
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, build
from workbench.base.garbage import collection_paused
from workbench.engine.bins import EXACT_STEPS
from workbench.engine.lineup_jobs import LineupJobs
from workbench.engine.pacer import Pacer
from workbench.engine.simulation import Simulation
from workbench.features.plots.catalogue import PLOTS
from workbench.figures.subject import Subject
from workbench.session import live_results, sprint
from workbench.session.live_results import ResultsReader
from workbench.session.messages import SessionRequest
from workbench.session.session import Session


def experiment_of(steps):
    return build(ber(0.4, 0.6), wb.Ucb(), wb.EpsilonGreedy(), runs=20, steps=steps)


def results_at(step):
    return wb.simulate(experiment_of(step)).outcomes


def simulation_at(step, steps=400):
    simulation = Simulation(experiment_of(steps))
    while simulation.step < step:
        simulation.advance(step)
    return simulation


def sprints():
    return [thread for thread in threading.enumerate() if thread.name == "sprint"]


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in (live_results, sprint):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture
def session(monkeypatch):
    """It plays 400 steps flat out, in so many chunks that it must wait to be watched."""
    monkeypatch.setattr(Pacer, "_steps_in", lambda *_: 4)
    made = Session()
    made.follow(SessionRequest(experiment_of(400), playing=True))
    yield made
    made.close()
    assert not sprints()


def snapshots_until(session, condition):
    found = []
    while not (found and condition(found[-1])):
        session.work()
        found.append(session.snapshot())
        time.sleep(0.001)
    return found


def test_each_result_on_the_way_is_that_of_its_own_step(session):
    snapshots = snapshots_until(session, lambda snapshot: snapshot.finished or snapshot.error)
    final = results_at(400)
    positions = [snapshot.position for snapshot in snapshots]
    assert positions == sorted(positions)
    assert len(set(positions)) > 5
    for snapshot in snapshots:
        assert snapshot.outcomes[0].step <= snapshot.position == snapshot.furthest
        for curves, whole in zip(snapshot.curves, final, strict=True):
            np.testing.assert_array_equal(curves.curves, whole.curves[: snapshot.position])
    for step, outcomes in {one.outcomes[0].step: one.outcomes for one in snapshots}.items():
        assert_same(outcomes, results_at(step))
    assert snapshots[-1].outcomes[0].step == snapshots[-1].watch.step == 400


def test_a_pause_brings_everything_to_one_step(session):
    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    session.follow(replace(session.request, playing=False, held=True))
    while session.work():
        pass
    paused = session.snapshot()
    assert not sprints()
    assert 30 < paused.position == paused.watch.step == paused.furthest < 400
    assert_same(paused.outcomes, results_at(paused.position))


def test_a_reset_ends_the_simulation(session):
    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    (thread,) = sprints()
    session.follow(replace(session.request, playing=False, epoch=1))
    assert not thread.is_alive()


def test_a_reset_frees_the_runs_before_it_asks_whether_new_ones_fit(session, monkeypatch):
    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    advance, is_in_chunk = Simulation.advance, threading.Event()

    def advance_slowly(*arguments):
        is_in_chunk.set()
        time.sleep(0.2)
        advance(*arguments)

    monkeypatch.setattr(Simulation, "advance", advance_slowly)
    snapshots_until(session, lambda _: is_in_chunk.is_set())
    strip = weakref.ref(session._live._activity._simulation._cohorts[0].jobs.strips[0])
    with collection_paused():
        session.follow(replace(session.request, playing=False, epoch=1))
        assert strip() is None


def test_a_failure_is_reported_with_the_last_good_results(session, monkeypatch):
    def fail(*_):
        raise wb.InputError("the log has run out")

    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    monkeypatch.setattr(Simulation, "advance", fail)
    failed = snapshots_until(session, lambda snapshot: snapshot.error)[-1]
    assert str(failed.error) == "the log has run out"
    assert_same(failed.outcomes, results_at(failed.outcomes[0].step))


@pytest.fixture
def failed_unseen(session, monkeypatch):
    """Its simulation has failed halfway through a chunk, and it has not looked since."""
    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    (thread,) = sprints()

    def fail(*_):
        raise wb.InputError("the log has run out")

    with monkeypatch.context() as patch:
        patch.setattr(LineupJobs, "finish", fail)
        session._live._activity._sprint.note_traced(400)
        thread.join(10)
    return session


def test_a_failure_is_not_lost_in_a_pause(failed_unseen):
    failed_unseen.follow(replace(failed_unseen.request, playing=False, held=True))
    failed_unseen.work()
    assert str(failed_unseen.snapshot().error) == "the log has run out"


def test_a_failure_is_not_blamed_on_an_experiment_that_has_been_edited_since(failed_unseen):
    failed_unseen.follow(replace(failed_unseen.request, experiment=experiment_of(300)))
    last = snapshots_until(failed_unseen, lambda one: one.finished or one.error)[-1]
    assert last.error is None
    assert_same(last.outcomes, results_at(300))


@pytest.mark.parametrize("steps", [20, 700])
def test_the_horizon_can_be_changed_on_the_way(session, steps):
    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    session.follow(replace(session.request, experiment=experiment_of(steps)))
    last = snapshots_until(session, lambda one: one.finished or one.error)[-1]
    assert_same(last.outcomes, results_at(steps))


def test_a_longer_horizon_leaves_earlier_results_as_they_were():
    short, longer = EXACT_STEPS + 20, EXACT_STEPS + 70  # both are in the same row of the curves
    simulation = simulation_at(short, steps=short)
    earlier = simulation.outcomes()
    simulation = Simulation(experiment_of(longer), simulation)
    assert simulation.step == short
    while simulation.step < longer:
        simulation.advance(longer)
    assert_same(earlier, results_at(short))
    assert_same(simulation.outcomes(), results_at(longer))


def test_a_long_chunk_is_shown_bit_by_bit(clock, monkeypatch):
    simulation = simulation_at(100)
    advance, second_chunk, may_end = simulation.advance, threading.Event(), threading.Event()

    def take_a_second(*_):
        if simulation.step == 220:
            second_chunk.set()
            may_end.wait(10)
            return
        while simulation.step < 220:
            advance(220)
        clock.now += 1

    monkeypatch.setattr(simulation, "advance", take_a_second)
    running = sprint.Sprint(simulation, ResultsReader(simulation))
    assert second_chunk.wait(10)
    shown = []
    for clock.now in (1.0, 1.305, 1.605, 5.0):
        results = running.results()
        shown.append((results.step, results.outcomes[0].step))
    may_end.set()
    running.stop()
    assert shown == [(100, 100), (130, 100), (160, 100), (220, 220)]


def test_a_moving_run_is_scored_now_and_then_and_a_still_one_at_once(clock):
    simulation = simulation_at(10)
    reader = ResultsReader(simulation)

    def steps_read(is_moving):
        simulation.advance(simulation.step + 1)
        results = reader.read(is_moving)
        return results.step, results.outcomes[0].step

    assert [steps_read(True), steps_read(True), steps_read(False)] == [(11, 11), (12, 11), (13, 13)]
    clock.now += 1
    assert steps_read(True) == (14, 14)


def test_curves_run_ahead_of_the_scores_and_the_spread_names_its_own_step():
    simulation = simulation_at(50)
    scored = simulation.outcomes()
    while simulation.step < 300:
        simulation.advance(300)
    subject = Subject(simulation.experiment, scored, newer=simulation.curves())
    for name in ("reward", "optimal", "regret"):
        figure = PLOTS[name].figure(subject)
        assert {mark.x[-1] for mark in figure.marks} == {300}
        assert figure.x.span == (1, 400)
    assert PLOTS["spread"].figure(subject).caption.startswith("At step 50.")
    uneven = Subject(simulation.experiment, [scored[0], simulation.outcomes()[1]])
    assert PLOTS["spread"].figure(uneven).caption.startswith("At steps 50 to 300.")
