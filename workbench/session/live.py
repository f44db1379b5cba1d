"""An experiment that is watched as it runs."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

from workbench.analysis.watch import Watch, run_by_rank
from workbench.engine.simulation import Simulation
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.kernels.layout import Floats
from workbench.session.forecast import Forecast
from workbench.session.messages import Request, Snapshot

SLICE_SECONDS = 0.027
_ASIDE = ThreadPoolExecutor(1, thread_name_prefix="replay")


def _extend(tracer: Tracer, step: int) -> bool:
    """For one slice; returns whether it has got there."""
    deadline = time.monotonic() + SLICE_SECONDS
    while tracer.reached < step and time.monotonic() < deadline:
        tracer.extend(step)
    return tracer.reached >= step


class Live:
    """All agents in step, paced, with one run replayed for a look inside."""

    def __init__(self) -> None:
        self._edited: Experiment | None = None  # until the simulation has taken it up
        self._simulation: Simulation | None = None
        self._tracer: Tracer | None = None
        self._watched: object = None
        self._means: Floats | None = None
        self._position = self._reach = 0
        self._anchor: tuple[float, int] | None = None  # a time, and the position then
        self._late = False
        self._forecast = Forecast()

    def inherit(self, shown: Snapshot) -> None:
        self._position = shown.position
        self._reach = shown.reach

    def adopt(self, experiment: Experiment) -> None:
        self._edited = experiment

    def follow(self, old: Request, request: Request) -> None:
        if request.seeks != old.seeks:
            self._position = request.seek
        if request.held and self._simulation:
            self._reach = self._simulation.furthest
            self._position = min(self._position, self._reach)
        self._anchor, self._forecast = None, Forecast()

    def discard(self) -> None:
        if self._simulation and not self._edited:
            self._edited = self._simulation.experiment
        self._simulation = self._tracer = self._watched = None

    def work(self, request: Request) -> bool:
        if self._edited:
            self._simulation = Simulation(self._edited, self._simulation)
            self._edited = None
        simulation = self._simulation
        assert simulation is not None
        experiment = simulation.experiment
        self._position = min(self._position, experiment.steps)
        self._reach = min(max(self._reach, self._position, simulation.furthest), experiment.steps)
        if simulation.step < self._reach and not request.held:
            simulation.advance(self._reach, SLICE_SECONDS)
        elif request.playing and request.speed == math.inf and self._position < experiment.steps:
            # The watched run follows one slice behind, beside the others instead of after them.
            following = _ASIDE.submit(_extend, self._aim(request), self._position)
            self._play(simulation, request.speed)
            following.result()
            return True
        elif request.playing and _extend(self._aim(request), self._position):
            self._play(simulation, request.speed)
        behind = simulation.step < self._reach and not request.held
        return (
            not _extend(self._aim(request), self._position)
            or behind
            or (request.playing and self._late)
        )

    def _play(self, simulation: Simulation, speed: float) -> None:
        now, last = time.monotonic(), simulation.experiment.steps
        began, first = self._anchor or (now - min(1 / speed, SLICE_SECONDS), self._position)
        due = int(min(last, first + max(1, (now - began) * speed))) if speed < math.inf else last
        simulation.advance(due, SLICE_SECONDS)
        self._position, self._reach = min(due, simulation.step), simulation.step
        self._late = self._position < due
        hopeless = speed == math.inf or due - self._position > speed / 2
        self._anchor = None if hopeless else (began, first)

    def _cell(self, request: Request) -> Cell:
        assert self._simulation is not None
        cells = self._simulation.experiment.cells
        return cells[min(request.agent, len(cells) - 1)]

    def _run(self, request: Request) -> int:
        assert self._simulation is not None
        last = self._simulation.experiment.runs - 1
        if isinstance(request.run, int):
            return min(request.run, last)
        # Ranks shift as a run plays; they are settled when it rests.
        if (
            self._tracer
            and request.playing
            and self._watched == (self._cell(request), self._tracer.run)
        ):
            return self._tracer.run
        if not 0 < self._simulation.step == self._reach:
            return min(self._tracer.run, last) if self._tracer else 0
        return run_by_rank(
            self._simulation.outcomes()[self._cell(request).agent_index], request.run
        )

    def _aim(self, request: Request) -> Tracer:
        """The replay of the watched run."""
        assert self._simulation is not None
        watched = self._cell(request), self._run(request)
        if self._tracer is None or watched != self._watched:
            fresh, self._watched = Tracer(self._simulation.experiment, *watched), watched
            if self._tracer is None or fresh.key != self._tracer.key:
                self._tracer, self._means = fresh, fresh.look(1)[0].truth
        return self._tracer

    def report(self, request: Request) -> Snapshot:
        simulation, tracer = self._simulation, self._tracer
        assert simulation is not None
        assert tracer is not None
        step, last = simulation.step, simulation.experiment.steps
        shown = min(self._position, tracer.reached)
        behind = step < self._reach
        progress = (step, self._reach) if behind else (self._position, last)
        return Snapshot(
            request,
            experiment=simulation.experiment,
            outcomes=tuple(simulation.outcomes()) if step else (),
            position=self._position,
            reach=self._reach,
            watch=Watch.of(
                tracer, self._cell(request), shown, request.speed < math.inf or not request.playing
            )
            if shown and step
            else None,
            run=tracer.run,
            means=self._means,
            done=step / self._reach if behind else 1.0,
            seconds_left=self._forecast.seconds_left(*progress),
            finished=shown == step == last,
        )
