"""What the window asks of a session, and what it gets back."""

import dataclasses
import itertools
import math
from dataclasses import dataclass, field, replace

from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.features.stage.shot import Shot
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch

_serials = itertools.count()


@dataclass(frozen=True, eq=False)
class SessionRequest:
    """Two are equal if one is a copy of the other; `replace` makes a new one."""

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
    serial: int = field(init=False, default_factory=_serials.__next__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SessionRequest) and other.serial == self.serial


@dataclass(frozen=True)
class SessionSnapshot:
    request: SessionRequest  # that it answers
    experiment: Experiment | None = None  # that its results are of
    outcomes: tuple[Outcome, ...] = ()
    position: int = 0  # the step being looked at
    reach: int = 0  # the step that all agents have reached, or are catching up to
    watches: tuple[Watch, ...] = ()  # the watched agent, then up to two others in the same run
    shot: Shot | None = None  # the same agents on the stage
    run: int = 0
    means: Floats | None = None  # of the watched run, at its start
    opening: Watch | None = None  # its first step, while the position is 0
    swept: Experiment | None = None
    study: tuple[Outcome, ...] = ()
    done: float = 1.0  # the share done of a study, or of catching up with an edit
    seconds_left: float = math.nan
    finished: bool = False
    caution: str = ""  # if the watched run is not the one that was scored
    error: Exception | None = None

    @property
    def watch(self) -> Watch | None:
        return self.watches[0] if self.watches else None

    @property
    def furthest(self) -> int:
        return max((outcome.step for outcome in self.outcomes), default=0)

    def carried_over_to(self, edited: Experiment) -> "SessionSnapshot":
        """How far it had got, and the finished cells that the edited experiment still has."""
        study: list[Outcome] = []
        if self.swept and _settings(self.swept) == _settings(edited):
            finished = {(one.cell.testbed_index, one.cell.agent): one for one in self.study}
            for cell in edited.cells:
                if outcome := finished.get((cell.testbed_index, cell.agent)):
                    study.append(replace(outcome, cell=cell))
        return SessionSnapshot(
            SessionRequest(), position=self.position, reach=self.reach, study=tuple(study)
        )


def _settings(experiment: Experiment) -> list[object]:
    """With the checksum of any data, which a testbed's own equality leaves out."""
    names = [one.name for one in dataclasses.fields(experiment)]
    values = [getattr(experiment, name) for name in names if name != "agents"]
    sources = {cell.listed_at: cell.testbed.source() for cell in experiment.cells}
    return [*values, *(source and source.checksum for source in sources.values())]
