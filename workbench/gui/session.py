"""What the worker thread does: follow the window's latest wish, a few milliseconds at a time."""

import math
import time
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from workbench.analysis.statistics import critical
from workbench.analysis.watch import Watch, run_by_rank
from workbench.engine.cohort import Outcome
from workbench.engine.plan import AgentPlan, Plan, TestbedPlan
from workbench.engine.pools import Threads
from workbench.engine.simulation import Simulation, study
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.kernels.layout import Floats

SLICE_SECONDS = 0.027
_ASIDE = ThreadPoolExecutor(1, thread_name_prefix="replay")


@dataclass(frozen=True)
class Wish:
    experiment: Experiment | None = None  # to watch live; it has no sweeps
    swept: Experiment | None = None  # to study while there is nothing to watch
    epoch: int = 0  # a new one starts afresh
    playing: bool = False
    held: bool = False  # not even an edit is caught up with
    speed: float = math.inf  # steps a second
    seeks: int = 0  # a new count moves to `seek`
    seek: int = 0
    agent: int = 0
    run: int | str = 0  # from 0, or a rank


@dataclass(frozen=True)
class Frame:
    wish: Wish  # that it answers
    experiment: Experiment | None = None  # that its results are of
    outcomes: tuple[Outcome, ...] = ()
    position: int = 0  # the step being looked at
    watch: Watch | None = None
    run: int = 0
    means: Floats | None = None  # of the watched run, at its start
    swept: Experiment | None = None
    study: tuple[Outcome, ...] = ()
    done: float = 1.0  # the share done of a study, or of catching up with an edit
    seconds_left: float = math.nan
    finished: bool = False
    error: Exception | None = None

    @property
    def furthest(self) -> int:
        return max((outcome.step for outcome in self.outcomes), default=0)


class _Forecast:
    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None

    def seconds_left(self, done: float, total: float) -> float:
        now = time.monotonic()
        self._start = began, first = self._start or (now, done)
        known = now - began > 0.3 and done > first
        return (total - done) * (now - began) / (done - first) if known else math.nan


def _extend(tracer: Tracer, step: int) -> bool:
    """For one slice; returns whether it has got there."""
    deadline = time.monotonic() + SLICE_SECONDS
    while tracer.reached < step and time.monotonic() < deadline:
        tracer.extend(step)
    return tracer.reached >= step


class Live:
    """All agents in step, paced, with one run replayed for a look inside."""

    def __init__(self) -> None:
        self._simulation: Simulation | None = None
        self._tracer: Tracer | None = None
        self._watched: object = None
        self._means: Floats | None = None
        self._position = self._reach = 0
        self._anchor: tuple[float, int] | None = None  # a time, and the position then
        self._late = False
        self._forecast = _Forecast()

    def follow(self, old: Wish, wish: Wish) -> None:
        if wish.seeks != old.seeks:
            self._position = wish.seek
        if wish.held and self._simulation:
            self._reach = self._simulation.furthest
            self._position = min(self._position, self._reach)
        self._anchor, self._forecast = None, _Forecast()

    def discard(self) -> None:
        """After a failure, which may have left a step half done."""
        self._simulation = self._tracer = self._watched = None

    def work(self, wish: Wish, experiment: Experiment) -> bool:
        """Returns whether there is more to do at once."""
        if self._simulation is None or self._simulation.experiment is not experiment:
            self._simulation = Simulation(experiment, self._simulation)
            critical(experiment.runs)  # loads SciPy here, before the GUI thread needs it
        simulation = self._simulation
        self._position = min(self._position, experiment.steps)
        self._reach = min(max(self._reach, self._position, simulation.furthest), experiment.steps)
        if simulation.step < self._reach and not wish.held:
            simulation.advance(self._reach, SLICE_SECONDS)
        elif wish.playing and wish.speed == math.inf and self._position < experiment.steps:
            # The watched run follows one slice behind, beside the others instead of after them.
            following = _ASIDE.submit(_extend, self._aim(wish), self._position)
            self._play(simulation, wish.speed)
            following.result()
            return True
        elif wish.playing and _extend(self._aim(wish), self._position):
            self._play(simulation, wish.speed)
        behind = simulation.step < self._reach and not wish.held
        return (
            not _extend(self._aim(wish), self._position) or behind or (wish.playing and self._late)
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

    def _cell(self, wish: Wish) -> Cell:
        assert self._simulation is not None
        cells = self._simulation.experiment.cells
        return cells[min(wish.agent, len(cells) - 1)]

    def _run(self, wish: Wish) -> int:
        assert self._simulation is not None
        last = self._simulation.experiment.runs - 1
        if isinstance(wish.run, int):
            return min(wish.run, last)
        # Ranks shift as a run plays; they are settled when it rests.
        if self._tracer and wish.playing and self._watched == (self._cell(wish), self._tracer.run):
            return self._tracer.run
        if not 0 < self._simulation.step == self._reach:
            return min(self._tracer.run, last) if self._tracer else 0
        return run_by_rank(self._simulation.outcomes()[self._cell(wish).agent_index], wish.run)

    def _aim(self, wish: Wish) -> Tracer:
        """The replay of the watched run."""
        assert self._simulation is not None
        watched = self._cell(wish), self._run(wish)
        if self._tracer is None or watched != self._watched:
            fresh, self._watched = Tracer(self._simulation.experiment, *watched), watched
            if self._tracer is None or fresh.key != self._tracer.key:
                self._tracer, self._means = fresh, fresh.look(1)[0].truth
        return self._tracer

    def report(self, frame: Frame) -> Frame:
        simulation, tracer, wish = self._simulation, self._tracer, frame.wish
        assert simulation is not None
        assert tracer is not None
        step, last = simulation.step, simulation.experiment.steps
        shown = min(self._position, tracer.reached)
        behind = step < self._reach
        progress = (step, self._reach) if behind else (self._position, last)
        return replace(
            frame,
            experiment=simulation.experiment,
            outcomes=tuple(simulation.outcomes()) if step else (),
            position=self._position,
            watch=Watch.of(
                tracer, self._cell(wish), shown, wish.speed < math.inf or not wish.playing
            )
            if shown and step
            else None,
            run=tracer.run,
            means=self._means,
            done=step / self._reach if behind else 1.0,
            seconds_left=self._forecast.seconds_left(*progress),
            finished=shown == step == last,
        )


class Study:
    """Cell after cell. A finished cell is kept for as long as some setting still asks for it."""

    def __init__(self) -> None:
        self._experiment: Experiment | None = None
        self._keys: dict[Cell, Hashable] = {}
        self._finished: dict[Cell, Outcome] = {}
        self._steps: Iterator[Outcome | None] | None = None
        self._means: Floats | None = None
        self._pulls = 0
        self._forecast = _Forecast()

    def follow(self, old: Wish, wish: Wish) -> None:
        self._forecast = _Forecast()

    def discard(self) -> None:
        self._steps = None

    def _adopt(self, experiment: Experiment) -> None:
        kept = {self._keys[cell]: outcome for cell, outcome in self._finished.items()}
        testbeds = {cell.testbed_index: cell.testbed for cell in experiment.cells}
        plans = {at: Plan.of(experiment, TestbedPlan.of(one), []) for at, one in testbeds.items()}
        self._keys = {
            cell: (plans[cell.testbed_index].setting_key, AgentPlan.of(cell).key, experiment.steps)
            for cell in experiment.cells
        }
        self._finished = {
            cell: replace(kept[key], cell=cell) for cell, key in self._keys.items() if key in kept
        }
        self._means = Tracer(experiment, experiment.cells[0], 0).look(1)[0].truth
        self._experiment, self._steps = experiment, None

    def work(self, wish: Wish, experiment: Experiment) -> bool:
        if experiment is not self._experiment:
            self._adopt(experiment)
        if self._steps is None:
            left = [cell for cell in experiment.cells if cell not in self._finished]
            self._steps = study(experiment, left, Threads(), self._count)
            self._pulls = len(self._finished) * experiment.runs * experiment.steps
        if wish.playing and (outcome := next(self._steps, None)):
            self._finished[outcome.cell] = outcome
        return wish.playing and len(self._finished) < len(experiment.cells)

    def _count(self, pulls: int) -> None:
        self._pulls += pulls

    def report(self, frame: Frame) -> Frame:
        assert self._experiment is not None
        cells, total = self._experiment.cells, self._experiment.pulls
        return replace(
            frame,
            swept=self._experiment,
            means=self._means,
            study=tuple(self._finished[cell] for cell in cells if cell in self._finished),
            done=self._pulls / total,
            seconds_left=self._forecast.seconds_left(self._pulls, total),
            finished=len(self._finished) == len(cells),
        )


class Session:
    def __init__(self) -> None:
        self.wish = Wish()
        self._live, self._study = Live(), Study()
        self._frame = Frame(self.wish)
        self._error: Exception | None = None

    def follow(self, wish: Wish) -> None:
        old, self.wish = self.wish, wish
        if wish.epoch != old.epoch or wish.experiment is None:
            self._live = Live()
            self._frame = Frame(wish, swept=self._frame.swept, study=self._frame.study)
        if wish.swept is None or (wish.epoch != old.epoch and wish.experiment is None):
            self._study = Study()
            self._frame = replace(self._frame, swept=None, study=())
        self._live.follow(old, wish)
        self._study.follow(old, wish)
        changed = wish.experiment is not old.experiment or wish.swept is not old.swept
        if changed or wish.epoch != old.epoch or wish.playing > old.playing:
            self._error = None

    @property
    def _activity(self) -> Live | Study:
        return self._live if self.wish.experiment else self._study

    def work(self) -> bool:
        """One slice. Returns whether there is more to do at once."""
        experiment = self.wish.experiment or self.wish.swept
        if experiment and not self._error:
            try:
                return self._activity.work(self.wish, experiment)
            except Exception as error:
                self._fail(error)
        return False

    def _fail(self, error: Exception) -> None:
        self._error = error
        self._activity.discard()

    def frame(self) -> Frame:
        """After a failure, the last good results with the error."""
        if (self.wish.experiment or self.wish.swept) and not self._error:
            try:
                self._frame = self._activity.report(replace(self._frame, wish=self.wish))
            except Exception as error:
                self._fail(error)
        return replace(self._frame, wish=self.wish, error=self._error)
