"""Runs a parameter sweep, one combination of agent and settings at a time."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from workbench.engine.cohort import Outcome
from workbench.engine.lineup import cell_keys
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.kernels.layout import Floats
from workbench.session.countdown import Countdown
from workbench.session.messages import SessionRequest, SessionSnapshot


class Study:
    """Runs a parameter sweep (a study) for the window, as an `Activity`.

    After an edit, the finished combinations that the edit did not change are kept.
    """

    def __init__(self) -> None:
        self._experiment: Experiment | None = None
        self._edited: Experiment | None = None  # set until `work` has switched to it
        self._inherited: dict[Cell, Outcome] = {}
        self._keys: dict[Cell, Hashable] = {}
        self._finished: dict[Cell, Outcome] = {}
        self._steps: Iterator[Outcome | None] | None = None
        self._means: Floats | None = None
        self._pulls = 0
        self._countdown = Countdown()

    def inherit(self, shown: SessionSnapshot) -> None:
        self._inherited = {outcome.cell: outcome for outcome in shown.study}

    def adopt(self, experiment: Experiment) -> None:
        self._edited = experiment

    def follow(self, old: SessionRequest, request: SessionRequest) -> None:
        self._countdown = Countdown()

    def discard(self) -> None:
        self._steps = None

    def _take_up(self, experiment: Experiment) -> None:
        """Switch to an edited experiment, and keep the finished results that are still valid."""
        kept = {self._keys[cell]: outcome for cell, outcome in self._finished.items()}
        self._keys = {cell: (key, cell.steps) for cell, key in cell_keys(experiment).items()}
        self._finished = {
            cell: replace(kept[key], cell=cell) for cell, key in self._keys.items() if key in kept
        }
        self._finished |= {c: self._inherited[c] for c in self._keys if c in self._inherited}
        self._means = Tracer(experiment, experiment.cells[0], 0).record(1).truth
        self._experiment = experiment
        self._edited = self._steps = None

    def work(self, request: SessionRequest) -> bool:
        if self._edited:
            self._take_up(self._edited)
        experiment = self._experiment
        assert experiment is not None
        if self._steps is None:
            left = [cell for cell in experiment.cells if cell not in self._finished]
            self._steps = study(experiment, left, Threads(), self._count)
            self._pulls = experiment.pulls_of(self._finished)
        if request.playing and (outcome := next(self._steps, None)):
            self._finished[outcome.cell] = outcome
        return request.playing and len(self._finished) < len(experiment.cells)

    def _count(self, pulls: int) -> None:
        self._pulls += pulls

    def report(self, request: SessionRequest) -> SessionSnapshot:
        assert self._experiment is not None
        cells, total = self._experiment.cells, self._experiment.pulls
        return SessionSnapshot(
            request,
            swept=self._experiment,
            means=self._means,
            study=tuple(self._finished[cell] for cell in cells if cell in self._finished),
            done=self._pulls / total,
            seconds_left=self._countdown.seconds_left(self._pulls, total),
            finished=len(self._finished) == len(cells),
        )
