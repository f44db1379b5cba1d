"""How long the chunks of a watched run are, by a clock that the test sets."""

from types import SimpleNamespace

import workbench as wb
from workbench.engine import pacer
from workbench.engine.pools import Threads
from workbench.engine.simulation import Simulation


def chunks_taken(monkeypatch, overhead, per_step, steps):
    """The seconds of each, on a machine that takes these for a chunk and for a step."""
    taken = []
    really_run = Threads.run

    def run(self, lineups, chunk):
        taken.append(overhead + per_step * (chunk.last - lineups[0].strips[0].step))
        return really_run(self, lineups, chunk)

    monkeypatch.setattr(Threads, "run", run)
    monkeypatch.setattr(pacer, "time", SimpleNamespace(perf_counter=lambda: sum(taken)))
    monkeypatch.setattr(pacer, "_first_guess", lambda lineup: 0.01 * Threads().workers)
    simulation = Simulation(wb.load(runs=8, steps=steps).replace(agents=[wb.Ucb()]))
    while simulation.step < steps:
        simulation.advance(steps, seconds=0.025)
    return taken


def test_chunks_fill_a_slice(monkeypatch):
    taken = chunks_taken(monkeypatch, overhead=0.001, per_step=1e-4, steps=5000)
    assert max(taken) < 0.03
    assert sum(taken) < 1.1 * 0.5


def test_chunks_with_much_overhead_stay_short_enough_for_smooth_curves(monkeypatch):
    taken = chunks_taken(monkeypatch, overhead=0.03, per_step=0.001, steps=2000)
    assert max(taken) < 1 / 15


def test_an_overhead_that_outlasts_a_slice_takes_at_most_about_half_of_the_time(monkeypatch):
    taken = chunks_taken(monkeypatch, overhead=0.1, per_step=0.001, steps=5000)
    assert max(taken) < 0.25
    assert sum(taken) < 2.2 * 5


def test_slow_steps_are_not_heaped_up(monkeypatch):
    assert max(chunks_taken(monkeypatch, overhead=0, per_step=1, steps=50)) == 2
