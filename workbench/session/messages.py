"""What the window asks of a session, and what it gets back."""

import math
from dataclasses import dataclass

from workbench.analysis.watch import Watch
from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.kernels.layout import Floats


@dataclass(frozen=True)
class Request:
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
class Snapshot:
    request: Request  # that it answers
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
