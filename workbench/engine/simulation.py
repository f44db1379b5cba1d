"""Running an experiment: all agents in step, to be watched, or cell after cell, as a study."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence

from workbench.engine.capacity import check_fits
from workbench.engine.cohort import Cohort, Outcome, Pacer
from workbench.engine.parts import AgentPart, TestbedPart
from workbench.engine.plan import Plan
from workbench.engine.pools import Pool, Threads
from workbench.experiment import Cell, Experiment

_SHARING = 8  # agents per copy of drifting means: more would outgrow the processor's cache
_WAVE_BYTES = 200_000_000

Team = tuple[Plan, Sequence[Cell]]


def _teams(experiment: Experiment, cells: Sequence[Cell]) -> Iterator[Team]:
    """Agents share a testbed that moves, so that it moves once for all of them."""
    for _, same_testbed in itertools.groupby(cells, lambda cell: cell.testbed_index):
        group = list(same_testbed)
        testbed = TestbedPart.of(group[0].testbed)
        sharing, alone = [], []
        for cell in group:
            # A user's agent may fail or crawl, and must take that with it when it is removed.
            if testbed.moves and not testbed.offers and not cell.agent.is_users_own():
                sharing.append(cell)
            else:
                alone.append([cell])
        teams = [sharing[at : at + _SHARING] for at in range(0, len(sharing), _SHARING)]
        for members in (*teams, *alone):
            yield Plan.of(experiment, testbed, [AgentPart.of(cell) for cell in members]), members


class Simulation:
    """All cells in step. Given the previous simulation, it keeps whatever an edit left valid."""

    def __init__(self, experiment: Experiment, previous: "Simulation | None" = None) -> None:
        self.experiment = experiment
        self._pacer: Pacer = previous._pacer if previous else Pacer(Threads())
        kept = previous._reusable(experiment.steps) if previous else {}
        self._places: dict[Cell, tuple[Cohort, int]] = {}
        for plan, cells in _teams(experiment, experiment.cells):
            for part, cell in zip(plan.agents, cells, strict=True):
                if place := kept.get((plan.setting_key, part.key)):
                    place[0].extend_horizon(experiment.steps)
                    self._places[cell] = place
        fresh = list(_teams(experiment, [c for c in experiment.cells if c not in self._places]))
        if fresh:
            check_fits(experiment, [plan for plan, _ in fresh])
        for plan, cells in fresh:
            cohort = Cohort(plan, experiment.steps)
            self._places |= {cell: (cohort, index) for index, cell in enumerate(cells)}
        self._cohorts = list(dict.fromkeys(cohort for cohort, _ in self._places.values()))

    def _reusable(self, horizon: int) -> dict[Hashable, tuple[Cohort, int]]:
        return {
            (cohort.plan.setting_key, cohort.plan.agents[index].key): (cohort, index)
            for cohort, index in self._places.values()
            if cohort.step <= horizon and not cohort.torn
        }

    @property
    def step(self) -> int:
        """That every agent has reached."""
        return min(cohort.step for cohort in self._cohorts)

    @property
    def furthest(self) -> int:
        return max(cohort.step for cohort in self._cohorts)

    def advance(self, goal: int, seconds: float = Threads.chunk_seconds) -> None:
        """Move towards a step, for about so many seconds."""
        goal = min(max(goal, self.furthest), self.experiment.steps)
        if self.step < goal:
            self._pacer.chunk(self._cohorts, goal, seconds, scored=True)

    def outcomes(self) -> list[Outcome]:
        places = ((self._places[cell], cell) for cell in self.experiment.cells)
        return [cohort.outcome(index, cell) for (cohort, index), cell in places]


def _waves(teams: Iterator[Team], workers: int) -> Iterator[list[Team]]:
    """Just enough cohorts at a time to keep every worker busy, so that cells finish early."""
    wave: list[Team] = []
    for team in teams:
        wave.append(team)
        strips = sum(len(plan.spans()) for plan, _ in wave)
        if strips >= 4 * workers or sum(plan.state_bytes for plan, _ in wave) > _WAVE_BYTES:
            yield wave
            wave = []
    if wave:
        yield wave


def study(
    experiment: Experiment,
    cells: Sequence[Cell],
    pool: Pool,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Outcome | None]:
    """Yield each cell's outcome as it finishes, and None after each chunk: a chance to stop.

    `on_progress` is told how many pulls each chunk made.
    """
    waves = list(_waves(_teams(experiment, cells), pool.workers))
    if waves:
        plans = ([plan for plan, _ in wave] for wave in waves)
        check_fits(experiment, max(plans, key=lambda wave: sum(plan.state_bytes for plan in wave)))
    for plan, _ in itertools.chain(*waves):
        plan.prepare()  # so that a rule which cannot be compiled fails before any work is done
    for wave in waves:
        cohorts, pacer = [Cohort(plan, experiment.steps) for plan, _ in wave], Pacer(pool)
        while (step := cohorts[0].step) < experiment.steps:
            pacer.chunk(cohorts, experiment.steps, pool.chunk_seconds, scored=False)
            if on_progress:
                on_progress(
                    (cohorts[0].step - step) * experiment.runs * sum(len(c) for _, c in wave)
                )
            yield None
        for cohort, (_, members) in zip(cohorts, wave, strict=True):
            cohort.strips.clear()
            yield from itertools.starmap(cohort.outcome, enumerate(members))
