"""The messages between the window and a session: requests go in, and snapshots come out."""

import dataclasses
import itertools
import math
from dataclasses import dataclass, field, replace

from workbench.engine.cohort import Curves, Outcome
from workbench.experiment import Experiment
from workbench.features.stage.state import MOST_ROWS, StageState
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch

_serials = itertools.count()


@dataclass(frozen=True, eq=False)
class SessionRequest:
    """Everything that the window wants the session to do now.

    Two requests are equal only if one is a copy of the other. `replace` makes a different one.
    """

    experiment: Experiment | None = None  # the one to run live; it has no sweeps
    swept: Experiment | None = None  # the parameter sweep to run if there is no live experiment
    epoch: int = 0  # Reset increases it, and the session then starts from the beginning
    playing: bool = False
    held: bool = False  # paused by the user: even edited agents do not catch up with the others
    speed: float = math.inf  # steps a second
    seeks: int = 0  # whenever this count rises, the session moves to the step `seek`
    seek: int = 0
    agent: int = 0
    run: int | str = 0  # the watched run: its index from 0, or a rank such as "best"
    traced: int = MOST_ROWS  # how many agents are followed through the watched run
    serial: int = field(init=False, default_factory=_serials.__next__)

    @property
    def is_flat_out(self) -> bool:
        """Whether the run is playing, with no limit on its speed."""
        return self.playing and self.speed == math.inf

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SessionRequest) and other.serial == self.serial


@dataclass(frozen=True)
class SessionSnapshot:
    """The results that a session has at one moment, for the window to draw."""

    request: SessionRequest  # the request that this answers
    experiment: Experiment | None = None  # the live experiment that the outcomes belong to
    curves: tuple[Curves, ...] = ()  # up to the latest step
    outcomes: tuple[Outcome, ...] = ()  # while the run moves, these may be of an earlier step
    position: int = 0  # the step being looked at
    reach: int = 0  # the step that all agents have reached, or are catching up to
    watches: tuple[Watch, ...] = ()  # the watched agent, then others in the same run
    stage_state: StageState | None = None  # the first of those on the stage
    run: int = 0
    means: Floats | None = None  # the arms' true means at the start of the watched run
    opening: Watch | None = None  # the watched run's first step, while the position is 0
    swept: Experiment | None = None
    study: tuple[Outcome, ...] = ()
    done: float = 1.0  # progress from 0 to 1, of a sweep or of catching up after an edit
    seconds_left: float = math.nan
    finished: bool = False
    caution: str = ""  # a warning, if the watched run differs from the one that was scored
    error: Exception | None = None

    @property
    def watch(self) -> Watch | None:
        """The watched agent's state at this step, if it has pulled an arm."""
        return self.watches[0] if self.watches else None

    @property
    def furthest(self) -> int:
        """The furthest step that any agent has reached."""
        return max((one.step for one in self.curves), default=0)

    def carried_over_to(self, edited: Experiment) -> "SessionSnapshot":
        """Return a snapshot of the current step, and the results still valid after an edit."""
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
    """Return a list that is equal for two experiments if they differ only in their agents.

    It includes the checksums of their data, which comparing the testbeds with `==` would ignore.
    """
    names = [one.name for one in dataclasses.fields(experiment)]
    values = [getattr(experiment, name) for name in names if name != "agents"]
    sources = {cell.listed_at: cell.testbed.source() for cell in experiment.cells}
    return [*values, *(source and source.checksum for source in sources.values())]
