"""Runs an experiment without sweeps, so that the window can show it step by step."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from workbench.base.declare.origin import users_classes
from workbench.engine.cohort import Outcome
from workbench.engine.simulation import Simulation
from workbench.experiment import Cell, Experiment
from workbench.features.stage.staged_run import StagedRun, cells_to_show
from workbench.features.stage.state import StageState
from workbench.kernels.layout import Floats
from workbench.results.repeatable import caution
from workbench.results.watch import Watch, run_by_rank
from workbench.session.countdown import Countdown
from workbench.session.live_results import LiveResults, ResultsReader
from workbench.session.messages import SessionRequest, SessionSnapshot
from workbench.session.sprint import Sprint

SLICE_SECONDS = 0.02
_GLIMPSE_SECONDS = 0.07  # between glimpses in a sprint, where the watched run is only a blur
_TRACING_THREAD = ThreadPoolExecutor(1, thread_name_prefix="tracing")


def _trace_towards(staged_run: StagedRun, step: int) -> bool:
    """Trace the watched run towards `step` for up to `SLICE_SECONDS`. Return True once there."""
    deadline = time.monotonic() + SLICE_SECONDS
    while staged_run.reached < step and time.monotonic() < deadline:
        min(staged_run.tracers, key=lambda tracer: tracer.reached).extend(step)
    return staged_run.reached >= step


class _Glimpse(NamedTuple):
    """The watched run at one step, and the time at which that was read."""

    watches: tuple[Watch, ...]
    stage_state: StageState
    time: float

    @classmethod
    def at(cls, staged_run: StagedRun, step: int, redraw: bool) -> "_Glimpse":
        watches = staged_run.watches(step, redraw) if step else []
        state = staged_run.state_of(watches) if watches else staged_run.state_at(0)
        return cls(tuple(watches), state, time.monotonic())


class LiveRun:
    """The `Activity` that advances all agents together, and replays one run to show their state."""

    def __init__(self) -> None:
        self._edited: Experiment | None = None  # set until `work` has switched to it
        self._simulation: Simulation | None = None
        self._staged_run: StagedRun | None = None
        self._means: Floats | None = None
        self._reader: ResultsReader | None = None
        self._sprint: Sprint | None = None  # while there is one, it alone uses the simulation
        self._results = LiveResults()  # the sprint's results at `_position`
        self._may_sprint = False
        self._glimpse: _Glimpse | None = None  # the latest, which is kept only in a sprint
        self._position = self._reach = 0  # as in `SessionSnapshot`
        self._anchor: tuple[float, float] | None = None  # a time, and the position due then
        self._is_late = False  # whether play has fallen behind the speed asked for
        self._caution = ""
        self._countdown = Countdown()

    def inherit(self, shown: SessionSnapshot) -> None:
        self._position = shown.position
        self._reach = shown.reach

    def adopt(self, experiment: Experiment) -> None:
        self._edited = experiment
        self._caution = ""

    def follow(self, old: SessionRequest, request: SessionRequest) -> None:
        self._end_sprint()
        if request.seeks != old.seeks:
            self._position = request.seek
        if request.held and self._simulation:
            self._reach = self._simulation.furthest
            self._position = min(self._position, self._reach)
        self._countdown = Countdown()
        if self._anchor and old.playing and request.playing and request.seeks == old.seeks:
            # When the speed changes, keep the fraction of the current step, and skip no step.
            now = time.monotonic()
            began, first = self._anchor
            self._anchor = now, min(first + (now - began) * old.speed, self._position + 1)
        else:
            self._anchor = None

    def discard(self) -> None:
        if self._sprint:
            self._sprint.abandon()
        if self._simulation and not self._edited:
            self._edited = self._simulation.experiment
        self._simulation = self._reader = self._sprint = self._staged_run = None
        self._results, self._glimpse = LiveResults(), None

    def work(self, request: SessionRequest) -> bool:
        if self._sprint and not self._edited and not self._sprint.has_ended:
            return self._follow_sprint(self._sprint)
        self._end_sprint()
        if self._edited:
            self._simulation = Simulation(self._edited, self._simulation)
            self._reader = ResultsReader(self._simulation)
            # A user's code may hang, which is noticed only while a slice is waiting for it.
            self._may_sprint = not users_classes(self._edited)
            self._edited = None
        simulation = self._simulation
        assert simulation is not None
        experiment = simulation.experiment
        self._position = min(self._position, experiment.steps)
        self._reach = min(max(self._reach, self._position, simulation.furthest), experiment.steps)
        if simulation.step < self._reach and not request.held:
            simulation.advance(self._reach, SLICE_SECONDS)
        elif request.is_flat_out and self._position < experiment.steps:
            self._play_flat_out(simulation, self._staged_run_for(request))
            return True
        elif request.playing and _trace_towards(self._staged_run_for(request), self._position):
            self._play(simulation, request.speed)
        behind = simulation.step < self._reach and not request.held
        return (
            not _trace_towards(self._staged_run_for(request), self._position)
            or behind
            or (request.playing and self._is_late)
        )

    def _play_flat_out(self, simulation: Simulation, staged_run: StagedRun) -> None:
        """Start a sprint if that is possible, or else simulate one slice on this thread."""
        assert self._reader is not None
        if self._may_sprint and 0 < simulation.step < simulation.experiment.steps:
            self._sprint = Sprint(simulation, self._reader)
            self._follow_sprint(self._sprint)
            self._sprint.wait(SLICE_SECONDS)  # a short run then ends with the next slice
        else:  # the watched run is traced one slice behind, on a second core, to save time
            following = _TRACING_THREAD.submit(_trace_towards, staged_run, self._position)
            self._play(simulation, math.inf)
            following.result()

    def _follow_sprint(self, sprint: Sprint) -> bool:
        """Move to the step that is due to be shown. Return True if the watched run is behind it."""
        assert self._staged_run is not None
        self._results = sprint.results()
        self._position = self._reach = self._results.step
        if self._glimpse and time.monotonic() > self._glimpse.time + _GLIMPSE_SECONDS:
            self._glimpse = None
        is_there = _trace_towards(self._staged_run, self._position)
        sprint.note_traced(self._staged_run.reached)
        return not is_there

    def _end_sprint(self) -> None:
        """Stop the sprint, if there is one, and move to the step that it has reached."""
        if not (self._sprint and self._simulation):
            return
        self._sprint.stop()
        if self._sprint.failure and not self._edited:  # an edit may have mended the cause
            raise self._sprint.failure
        self._sprint = self._glimpse = None
        self._position = self._reach = self._simulation.step

    def _play(self, simulation: Simulation, speed: float) -> None:
        """Simulate for up to `SLICE_SECONDS`, at no more than `speed` steps a second."""
        now, last = time.monotonic(), simulation.experiment.steps
        began, first = self._anchor or (now, self._position + 1)
        due = int(min(last, first + (now - began) * speed)) if speed < math.inf else last
        simulation.advance(due, SLICE_SECONDS)
        self._position, self._reach = min(due, simulation.step), simulation.step
        self._is_late = self._position < due
        cannot_keep_up = speed == math.inf or due - self._position > speed / 2
        self._anchor = None if cannot_keep_up else (began, first)

    def _watched_cell(self, request: SessionRequest) -> Cell:
        assert self._simulation is not None
        cells = self._simulation.experiment.cells
        return cells[min(request.agent, len(cells) - 1)]

    def _watched_run(self, request: SessionRequest) -> int:
        """Return the index of the watched run."""
        assert self._simulation is not None
        last = self._simulation.experiment.runs - 1
        if isinstance(request.run, int):
            return min(request.run, last)
        # Which run is best or worst changes during play, so it is looked up only on a pause.
        staged_run = self._staged_run
        if staged_run and request.playing and staged_run.cells[0] == self._watched_cell(request):
            return staged_run.run
        if not 0 < self._simulation.step == self._reach:
            return min(staged_run.run, last) if staged_run else 0
        return run_by_rank(
            self._simulation.outcomes()[self._watched_cell(request).agent_index], request.run
        )

    def _staged_run_for(self, request: SessionRequest) -> StagedRun:
        """Return the traces of the watched run, for the watched agent and some others."""
        assert self._simulation is not None
        experiment, old = self._simulation.experiment, self._staged_run
        cell, run = self._watched_cell(request), self._watched_run(request)
        cells = cells_to_show(experiment.cells, cell, request.traced)
        if old and old.experiment is experiment and (old.cells, old.run) == (cells, run):
            return old
        spare = old.tracers if old else ()
        self._staged_run = StagedRun(experiment, cells, run, spare)
        self._means = self._staged_run.tracers[0].record(1).truth
        return self._staged_run

    def report(self, request: SessionRequest) -> SessionSnapshot:
        simulation, staged_run = self._simulation, self._staged_run
        assert simulation is not None
        assert staged_run is not None
        assert self._reader is not None
        step = self._position if self._sprint else simulation.step
        last = simulation.experiment.steps
        shown = min(self._position, staged_run.reached) if step else 0
        glimpse = self._glimpse or _Glimpse.at(staged_run, shown, redraw=not request.is_flat_out)
        self._glimpse = glimpse if self._sprint else None
        behind = step < self._reach
        is_moving = step < last and (request.playing or (behind and not request.held))
        curves, outcomes = self._results if self._sprint else self._reader.read(is_moving)
        if shown and not request.playing:
            self._check_traces(staged_run, outcomes, shown)
        progress = (step, self._reach) if behind else (self._position, last)
        return SessionSnapshot(
            request,
            experiment=simulation.experiment,
            curves=curves,
            outcomes=outcomes,
            position=self._position,
            reach=self._reach,
            watches=glimpse.watches,
            stage_state=glimpse.stage_state,
            run=staged_run.run,
            means=self._means,
            opening=None if shown else staged_run.opening(),
            done=step / self._reach if behind else 1.0,
            seconds_left=self._countdown.seconds_left(*progress),
            finished=shown == step == last,
            caution=self._caution,
        )

    def _check_traces(
        self, staged_run: StagedRun, outcomes: tuple[Outcome, ...], step: int
    ) -> None:
        """Set a warning if a replayed run's scores differ from the recorded scores."""
        for cell, tracer in zip(staged_run.cells, staged_run.tracers, strict=True):
            outcome = outcomes[cell.agent_index]
            if outcome.step == step and not self._caution:
                self._caution = caution(staged_run.experiment, outcome, tracer)
