"""A run that plays flat out: whatever it shows on the way is true of the step that it names."""

import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, build
from workbench.engine.pacer import Pacer
from workbench.engine.simulation import Simulation
from workbench.features.plots.catalogue import PLOTS
from workbench.figures.subject import Subject
from workbench.session import readings, sprint
from workbench.session.messages import SessionRequest
from workbench.session.readings import Reader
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
    for module in (readings, sprint):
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
    for thread in sprints():
        thread.join(10)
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
    thread.join(10)
    assert not thread.is_alive()


def test_a_failure_is_reported_with_the_last_good_results(session, monkeypatch):
    def fail(*_):
        raise wb.InputError("the log has run out")

    snapshots_until(session, lambda snapshot: snapshot.position > 30)
    monkeypatch.setattr(Simulation, "advance", fail)
    failed = snapshots_until(session, lambda snapshot: snapshot.error)[-1]
    assert str(failed.error) == "the log has run out"
    assert_same(failed.outcomes, results_at(failed.outcomes[0].step))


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
    running = sprint.Sprint(simulation, Reader(simulation))
    assert second_chunk.wait(10)
    shown = []
    for clock.now in (1.0, 1.305, 1.605, 5.0):
        reading = running.reading()
        shown.append((reading.step, reading.outcomes[0].step))
    may_end.set()
    running.stop()
    assert shown == [(100, 100), (130, 100), (160, 100), (220, 220)]


def test_a_moving_run_is_scored_now_and_then_and_a_still_one_at_once(clock):
    simulation = simulation_at(10)
    reader = Reader(simulation)

    def steps_read(is_moving):
        simulation.advance(simulation.step + 1)
        reading = reader.read(is_moving)
        return reading.step, reading.outcomes[0].step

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
