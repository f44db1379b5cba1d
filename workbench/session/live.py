"""Runs an experiment without sweeps, so that the window can show it step by step."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

from workbench.engine.cohort import Curves, Outcome
from workbench.engine.simulation import Simulation
from workbench.experiment import Cell, Experiment
from workbench.features.stage.staged_run import StagedRun, cells_to_show
from workbench.kernels.layout import Floats
from workbench.results.repeatable import caution
from workbench.results.watch import run_by_rank
from workbench.session.countdown import Countdown
from workbench.session.messages import SessionRequest, SessionSnapshot

SLICE_SECONDS = 0.02
_FLAT_OUT_SLICE_SECONDS = 0.03  # each slice is drawn, and drawing takes a core from the runs
# A moving run is scored only now and then, since that reads the state of every run, and since
# tables and figures of the scores take long to make for many agents.
_SCORING_SHARE = 0.08  # of the time
_SECONDS_PER_AGENT = 0.005  # between two scorings
_TRACING_THREAD = ThreadPoolExecutor(1, thread_name_prefix="replay")


def _extend(staged_run: StagedRun, step: int) -> bool:
    """Replay the watched run towards `step` for up to `SLICE_SECONDS`. Return True once there."""
    deadline = time.monotonic() + SLICE_SECONDS
    while staged_run.reached < step and time.monotonic() < deadline:
        min(staged_run.tracers, key=lambda tracer: tracer.reached).extend(step)
    return staged_run.reached >= step


class LiveRun:
    """The `Activity` that advances all agents together, and replays one run to show their state."""

    def __init__(self) -> None:
        self._edited: Experiment | None = None  # set until `work` has switched to it
        self._simulation: Simulation | None = None
        self._staged_run: StagedRun | None = None
        self._means: Floats | None = None
        self._outcomes: tuple[Outcome, ...] = ()
        self._scoring_due = 0.0  # the time from which a moving run may be scored again
        self._position = self._reach = 0
        self._anchor: tuple[float, float] | None = None  # a time, and the position due then
        self._late = False
        self._caution = ""
        self._countdown = Countdown()

    def inherit(self, shown: SessionSnapshot) -> None:
        self._position = shown.position
        self._reach = shown.reach

    def adopt(self, experiment: Experiment) -> None:
        self._edited = experiment
        self._caution = ""

    def follow(self, old: SessionRequest, request: SessionRequest) -> None:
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
        if self._simulation and not self._edited:
            self._edited = self._simulation.experiment
        self._simulation = self._staged_run = None

    def work(self, request: SessionRequest) -> bool:
        if self._edited:
            self._simulation = Simulation(self._edited, self._simulation)
            self._edited = None
            self._outcomes = ()
        simulation = self._simulation
        assert simulation is not None
        experiment = simulation.experiment
        self._position = min(self._position, experiment.steps)
        self._reach = min(max(self._reach, self._position, simulation.furthest), experiment.steps)
        if simulation.step < self._reach and not request.held:
            simulation.advance(self._reach, SLICE_SECONDS)
        elif request.playing and request.speed == math.inf and self._position < experiment.steps:
            # The watched run is traced one slice behind, on a second core, to save time.
            following = _TRACING_THREAD.submit(_extend, self._traces_for(request), self._position)
            self._play(simulation, request.speed)
            following.result()
            return True
        elif request.playing and _extend(self._traces_for(request), self._position):
            self._play(simulation, request.speed)
        behind = simulation.step < self._reach and not request.held
        return (
            not _extend(self._traces_for(request), self._position)
            or behind
            or (request.playing and self._late)
        )

    def _play(self, simulation: Simulation, speed: float) -> None:
        """Simulate for one slice of time, at no more than `speed` steps a second."""
        now, last = time.monotonic(), simulation.experiment.steps
        began, first = self._anchor or (now, self._position + 1)
        due = int(min(last, first + (now - began) * speed)) if speed < math.inf else last
        simulation.advance(due, SLICE_SECONDS if speed < math.inf else _FLAT_OUT_SLICE_SECONDS)
        self._position, self._reach = min(due, simulation.step), simulation.step
        self._late = self._position < due
        cannot_keep_up = speed == math.inf or due - self._position > speed / 2
        self._anchor = None if cannot_keep_up else (began, first)

    def _cell(self, request: SessionRequest) -> Cell:
        assert self._simulation is not None
        cells = self._simulation.experiment.cells
        return cells[min(request.agent, len(cells) - 1)]

    def _run(self, request: SessionRequest) -> int:
        """Return the index of the watched run."""
        assert self._simulation is not None
        last = self._simulation.experiment.runs - 1
        if isinstance(request.run, int):
            return min(request.run, last)
        # Which run is best or worst changes during play, so it is looked up only on a pause.
        staged_run = self._staged_run
        if staged_run and request.playing and staged_run.cells[0] == self._cell(request):
            return staged_run.run
        if not 0 < self._simulation.step == self._reach:
            return min(staged_run.run, last) if staged_run else 0
        return run_by_rank(
            self._simulation.outcomes()[self._cell(request).agent_index], request.run
        )

    def _traces_for(self, request: SessionRequest) -> StagedRun:
        """Return the traces of the watched run, for the watched agent and some others."""
        assert self._simulation is not None
        experiment, old = self._simulation.experiment, self._staged_run
        cell, run = self._cell(request), self._run(request)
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
        step, last = simulation.step, simulation.experiment.steps
        shown = min(self._position, staged_run.reached) if step else 0
        redraw = request.speed < math.inf or not request.playing
        watches = staged_run.watches(shown, redraw) if shown else []
        behind = step < self._reach
        is_moving = step < last and (request.playing or (behind and not request.held))
        curves, outcomes = self._results(simulation, is_moving) if step else ((), ())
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
            watches=tuple(watches),
            stage_state=staged_run.state_of(watches) if watches else staged_run.state_at(0),
            run=staged_run.run,
            means=self._means,
            opening=None if watches else staged_run.opening(),
            done=step / self._reach if behind else 1.0,
            seconds_left=self._countdown.seconds_left(*progress),
            finished=shown == step == last,
            caution=self._caution,
        )

    def _results(
        self, simulation: Simulation, is_moving: bool
    ) -> tuple[tuple[Curves, ...], tuple[Outcome, ...]]:
        """Return the latest curves, and the outcomes, which may be earlier if the run is moving."""
        began = time.monotonic()
        if is_moving and self._outcomes and began < self._scoring_due:
            return tuple(simulation.curves()), self._outcomes
        self._outcomes = outcomes = tuple(simulation.outcomes())
        took = time.monotonic() - began
        self._scoring_due = began + max(took / _SCORING_SHARE, len(outcomes) * _SECONDS_PER_AGENT)
        return outcomes, outcomes

    def _check_traces(
        self, staged_run: StagedRun, outcomes: tuple[Outcome, ...], step: int
    ) -> None:
        """Set a warning if a replayed run's scores differ from the recorded scores."""
        for cell, tracer in zip(staged_run.cells, staged_run.tracers, strict=True):
            outcome = outcomes[cell.agent_index]
            if outcome.step == step and not self._caution:
                self._caution = caution(staged_run.experiment, outcome, tracer)
