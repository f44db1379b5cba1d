"""Runs an experiment, in one of two ways.

A `Simulation` keeps all agents at the same step, so that they can be watched. `study` finishes one
cell after another, which needs less memory.
"""

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from workbench.base.background import checkpoint
from workbench.engine.capacity import check_fits
from workbench.engine.cohort import Cohort, Curves, Outcome
from workbench.engine.lineup import Lineup
from workbench.engine.pacer import Pacer
from workbench.engine.parts import AgentPart, TestbedPart, reads_horizon
from workbench.engine.pools import Pool, Threads
from workbench.engine.straight import goes_straight, straight_bytes
from workbench.experiment import Cell, Experiment
from workbench.experiment.sweeps import STEPS

_SHARING = 8  # agents per copy of drifting means: more would outgrow the processor's cache
_WAVE_BYTES = 200_000_000

Team = tuple[Lineup, Sequence[Cell]]


def _teams(experiment: Experiment, cells: Sequence[Cell]) -> Iterator[Team]:
    """Group the cells into lineups, and yield each lineup with its cells.

    Agents share a testbed that changes over time, so that its changes are computed only once.
    """
    for _, same_testbed in itertools.groupby(cells, lambda cell: cell.testbed_index):
        group = list(same_testbed)
        testbed = TestbedPart.of(group[0])
        sharing: dict[int, list[Cell]] = {}  # by the size of a tile, which orders the sums
        alone = []
        for cell in group:
            # A user's agent runs alone, so that its errors or slowness affect no other agent. A
            # testbed is not shared if a pull may change it, as with a user's own or one with
            # states.
            is_changed = testbed.is_users_own or testbed.rules.has_states or testbed.is_log
            if testbed.moves and not is_changed and not cell.agent.is_users_own():
                lineup = Lineup.of(experiment, testbed, [AgentPart.of(cell)])
                sharing.setdefault(lineup.tile_blocks, []).append(cell)
            else:
                alone.append([cell])
        teams = [
            one[at : at + _SHARING]
            for one in sharing.values()
            for at in range(0, len(one), _SHARING)
        ]
        for members in (*teams, *alone):
            checkpoint()
            yield Lineup.of(experiment, testbed, [AgentPart.of(cell) for cell in members]), members


def lineups_of(experiment: Experiment) -> list[Lineup]:
    """Return the lineups that a `Simulation` would use, without compiling or running them."""
    return [lineup for lineup, _ in _teams(experiment, experiment.cells)]


class Simulation:
    """Runs an experiment with all its agents at the same step, so that it can be watched.

    If it is given the `previous` simulation, it keeps the results that an edit has left valid.
    """

    def __init__(self, experiment: Experiment, previous: "Simulation | None" = None) -> None:
        self.experiment = experiment
        self.threads: Threads = previous.threads if previous else Threads()
        self._pacer: Pacer = previous._pacer if previous else Pacer(self.threads)
        kept = previous._reusable(experiment.steps) if previous else {}
        self._places: dict[Cell, tuple[Cohort, int]] = {}
        for lineup, cells in _teams(experiment, experiment.cells):
            for part, cell in zip(lineup.agents, cells, strict=True):
                if place := kept.get((lineup.setting_key, part.key)):
                    place[0].extend_horizon(experiment.steps)
                    self._places[cell] = place
        fresh = list(_teams(experiment, [c for c in experiment.cells if c not in self._places]))
        if fresh:
            check_fits(experiment, [lineup for lineup, _ in fresh])
        for lineup, cells in fresh:
            checkpoint()
            cohort = Cohort(lineup, experiment.steps)
            self._places |= {cell: (cohort, index) for index, cell in enumerate(cells)}
        self._cohorts = list(dict.fromkeys(cohort for cohort, _ in self._places.values()))

    def _reusable(self, horizon: int) -> dict[Hashable, tuple[Cohort, int]]:
        return {
            (cohort.lineup.setting_key, cohort.lineup.agents[index].key): (cohort, index)
            for cohort, index in self._places.values()
            if cohort.step <= horizon and not cohort.is_torn
        }

    @property
    def step(self) -> int:
        """The step that every agent has reached."""
        return min(cohort.step for cohort in self._cohorts)

    @property
    def furthest(self) -> int:
        """The step that the most advanced agent has reached."""
        return max(cohort.step for cohort in self._cohorts)

    @property
    def overhead_seconds(self) -> float:
        """How long even one step of `advance` takes, or 0 until that has been timed."""
        return sum(cohort.overhead_seconds or 0.0 for cohort in self._cohorts)

    def advance(self, goal: int, seconds: float = Threads.chunk_seconds) -> None:
        """Simulate towards the step `goal`, and return after about `seconds`."""
        goal = min(max(goal, self.furthest), self.experiment.steps)
        if self.step < goal:
            self._pacer.watched_chunk(self._cohorts, goal, seconds)

    def curves(self) -> list[Curves]:
        """Return each cell's curves so far, in the experiment's order."""
        places = ((self._places[cell], cell) for cell in self.experiment.cells)
        return [cohort.curves(index, cell) for (cohort, index), cell in places]

    def outcomes(self) -> list[Outcome]:
        """Return those curves with each run's scores, which take a while if there are many runs."""
        self._pacer.score(self._cohorts)
        places = ((self._places[cell], cell) for cell in self.experiment.cells)
        return [cohort.outcome(index, cell) for (cohort, index), cell in places]


def _waves(teams: Iterator[Team], workers: int) -> Iterator[list[Team]]:
    """Group the lineups into batches, called waves, that are simulated one after another.

    A wave is just large enough to keep every worker busy, so that the first results come early.
    """
    wave: list[Team] = []
    for team in teams:
        wave.append(team)
        strips = sum(len(lineup.spans()) for lineup, _ in wave)
        if strips >= 4 * workers or sum(lineup.state_bytes for lineup, _ in wave) > _WAVE_BYTES:
            yield wave
            wave = []
    if wave:
        yield wave


def _chains(experiment: Experiment, cells: Sequence[Cell]) -> dict[Cell, list[Cell]]:
    """Group the cells that differ only in their number of steps, so that they can share one run.

    Cells whose rules read the horizon are not grouped. Each group's key is its longest cell.
    """
    if not experiment.horizons:
        return {cell: [cell] for cell in cells}
    chains: dict[Hashable, list[Cell]] = {}
    for cell in cells:
        others = tuple(item for item in cell.setting.items() if item[0] != STEPS)
        horizon = cell.steps if reads_horizon(cell.testbed) else None
        key = cell.agent_index, others, horizon, AgentPart.of(cell).key
        chains.setdefault(key, []).append(cell)
    longest = {max(chain, key=lambda cell: cell.steps): chain for chain in chains.values()}
    return {cell: longest[cell] for cell in cells if cell in longest}


def _finish(
    wave: Sequence[Team],
    chains: Mapping[Cell, Sequence[Cell]],
    pool: Pool,
    on_progress: Callable[[int], None] | None,
) -> Iterator[Outcome | None]:
    """Simulate a batch of lineups to the end. Yield each outcome, and None between chunks."""
    pacer = Pacer(pool)
    runs = wave[0][0].runs
    waiting: list[tuple[Cohort, int, Cell]] = []
    for lineup, members in wave:
        cohort = Cohort(lineup, members[0].steps)
        waiting += [(cohort, at, cell) for at, one in enumerate(members) for cell in chains[one]]
    while waiting:
        cohorts = list(dict.fromkeys(cohort for cohort, _, _ in waiting))
        goal = min(cell.steps for _, _, cell in waiting)
        going_on = {cohort for cohort, _, cell in waiting if cell.steps > goal}
        while (step := cohorts[0].step) < goal:
            pacer.chunk(cohorts, goal, is_end=not going_on)
            if on_progress:
                on_progress((cohorts[0].step - step) * runs * len(waiting))
            yield None
        for cohort, at, cell in waiting:
            if cohort not in going_on:
                cohort.jobs.discard()
            if cell.steps == goal:
                yield cohort.outcome(at, cell)
        waiting = [one for one in waiting if one[2].steps > goal]


def _finish_straight(
    team: Team, pool: Pool, on_progress: Callable[[int], None] | None
) -> Iterator[Outcome | None]:
    lineup, members = team
    last = members[0].steps
    cohort = Cohort(lineup, last)
    straight_run = pool.go_straight(lineup, last)
    while cohort.step < last:
        try:
            made = next(straight_run)
        except StopIteration as end:
            cohort.absorb(end.value, last)
        else:
            if on_progress:
                on_progress(made * len(members))
            yield None
    yield from itertools.starmap(cohort.outcome, enumerate(members))


def study(
    experiment: Experiment,
    cells: Sequence[Cell],
    pool: Pool,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Outcome | None]:
    """Simulate cells, and yield each one's outcome as it finishes.

    It also yields None after each chunk, which gives the caller a chance to stop. `on_progress` is
    told how many pulls each chunk made.
    """
    chains = _chains(experiment, cells)
    kept: list[Team] = []
    straight: list[Team] = []
    for lineup, members in _teams(experiment, list(chains)):
        last = members[0].steps
        pauses = any(cell.steps != last for member in members for cell in chains[member])
        if pauses or not goes_straight(lineup, last, pool.workers):
            kept.append((lineup, members))
        else:
            check_fits(experiment, [lineup], straight_bytes(lineup, last, pool.workers))
            straight.append((lineup, members))
    waves = list(_waves(iter(kept), pool.workers))
    if waves:
        lineups = ([lineup for lineup, _ in wave] for wave in waves)
        check_fits(
            experiment, max(lineups, key=lambda wave: sum(lineup.state_bytes for lineup in wave))
        )
    for lineup, _ in (*kept, *straight):
        checkpoint()
        lineup.prepare()  # so that a rule which cannot be compiled fails before any work is done
    for wave in waves:
        yield from _finish(wave, chains, pool, on_progress)
    for team in straight:
        yield from _finish_straight(team, pool, on_progress)
