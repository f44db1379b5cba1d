"""Runs that are not kept, and refusing what would not fit even so."""

import tracemalloc

import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, build, finish
from workbench.engine import capacity, straight
from workbench.engine.lineup import Lineup
from workbench.engine.pools import Threads
from workbench.engine.simulation import Simulation, study


@pytest.mark.parametrize("seconds", [1e-7, 10])
@pytest.mark.parametrize(
    "experiment",
    [
        build(wb.Linear(features=20, batch=3), wb.LinUcb(), wb.LinGreedy(), runs=203, steps=9),
        build(ber(0.4, 0.5), wb.Ucb(), runs=200, steps=100_250),
    ],
    ids=["matrices", "steps that share rows"],
)
def test_they_give_the_same_numbers_and_all_their_progress(experiment, seconds, monkeypatch):
    monkeypatch.setattr(straight, "_WORTH_BYTES", 0)
    monkeypatch.setattr(straight, "straight_bytes", lambda *_: 0)
    monkeypatch.setattr(Lineup, "tile_blocks", 2)
    if experiment.steps > 100:
        seconds = max(seconds, 3e-3)
    pool, pulls = Threads(3), []
    pool.chunk_seconds = seconds
    outcomes = list(filter(None, study(experiment, experiment.cells, pool, pulls.append)))
    assert_same(outcomes, finish(Simulation(experiment)))
    assert sum(pulls) == experiment.pulls
    assert len(pulls) > 3


def test_2000_runs_with_10_arms_and_100_features_hold_a_few_runs_at_a_time():
    experiment = build(wb.Linear(arms=10, features=100), wb.LinUcb(), runs=2000, steps=2)
    wb.simulate(experiment.replace(runs=1))  # the compiler's memory is not the runs'
    tracemalloc.start()
    try:
        wb.simulate(experiment, threads=2)
        assert tracemalloc.get_traced_memory()[1] < 30e6  # all runs' matrices take 880 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("testbed", "agent", "lower"),
    [
        (wb.Linear(arms=10, features=500), wb.LinUcb(), "lower runs, arms or features"),
        (wb.Wheel(), wb.LinUcb(basis=wb.FourierBasis(size=900)), "the size of the basis"),
        (wb.Segments(means=[[0.5] * 50] * 1000), wb.Ucb(per_segment=True), "arms or segments"),
    ],
)
def test_runs_that_are_watched_and_do_not_fit_name_what_to_lower(
    testbed, agent, lower, monkeypatch
):
    monkeypatch.setattr(capacity, "available", lambda: 10**9)
    with pytest.raises(wb.InputError, match=lower):
        Simulation(build(testbed, agent, runs=2000))


def test_fewer_runs_are_no_advice_where_none_is_kept(monkeypatch):
    monkeypatch.setattr(capacity, "available", lambda: 10**9)
    with pytest.raises(wb.InputError, match="free; lower arms or features"):
        wb.simulate(build(wb.Linear(arms=100, features=2000), wb.LinUcb(), runs=100))
