"""A cohort is a lineup under way: its strips, and what they have recorded so far."""

import ctypes
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine import faults
from workbench.engine.bins import EXACT_STEPS, bin_of, row_count, row_steps
from workbench.engine.driver import drive
from workbench.engine.jobs import ROW_SUMS_BYTES, Order, Progress
from workbench.engine.lineup import Lineup
from workbench.engine.pools import Pool
from workbench.engine.strip import Strip
from workbench.engine.sums import CURVE_COLUMNS, Merger, StripSums, merge
from workbench.experiment import Cell
from workbench.experiment.scores import SCORES
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats
from workbench.turns import in_turns

SCORE_COLUMNS = tuple(SCORES)
_CURVES_OF_TRUTH = [at for at, name in enumerate(CURVE_COLUMNS) if not name.startswith("reward")]
_SUMS_BYTES = 16_000_000  # for one chunk, over all strips
_SECONDS_PER_ARM, _SECONDS_IN_PYTHON = 1e-9, 2e-5  # first guesses for a pull
_SECONDS_PER_VECTOR = 5e-10


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one cell has given, up to a step."""

    cell: Cell
    step: int
    curves: Floats  # [row, CURVE_COLUMNS]
    scores: Floats  # [SCORE_COLUMNS, run]
    score_from: int

    @property
    def scored_steps(self) -> int:
        """How many of its steps count in the scores."""
        return max(self.step - self.score_from + 1, 0)

    def curve(self, column: str) -> Floats:
        return self.curves[:, CURVE_COLUMNS.index(column)]

    def score(self, column: str) -> Floats:
        return np.asarray(self.scores[SCORE_COLUMNS.index(column)])


class Cohort:
    def __init__(self, lineup: Lineup, horizon: int) -> None:
        self.lineup = lineup
        self.restart()
        lineup.prepare()
        self._curves = np.empty((len(lineup.agents), row_count(horizon), len(CURVE_COLUMNS)))
        self._scores = np.empty((len(lineup.agents), len(SCORE_COLUMNS), 0))

    def restart(self) -> None:
        self.step = 0
        self.strips = [Strip(runs) for runs in self.lineup.spans()]
        self.torn = False  # a chunk failed: what is recorded holds, but the strips cannot go on

    def extend_horizon(self, horizon: int) -> None:
        if (more := row_count(horizon) - self._curves.shape[1]) > 0:
            self._curves = np.pad(self._curves, ((0, 0), (0, more), (0, 0)))

    def outcome(self, agent: int, cell: Cell) -> Outcome:
        curves = self._curves[agent, : row_count(self.step)]
        if self.step < cell.problem.horizon and self.step != bin_of(self.step)[2]:
            curves = curves.copy()  # its last row is a bin still filling, and will be overwritten
        return Outcome(cell, self.step, curves, self._scores[agent], self.lineup.score_from)

    def absorb(self, progress: Sequence[Progress], last: int) -> None:
        """Take in what each strip has recorded, up to step `last`."""
        for agent in range(len(self.lineup.agents)):
            self._merge_curves(agent, progress, last)
            if self.lineup.testbed.is_users_own:
                self._check_rewards(agent, last)
        scored = ((one.scores, len(one.strip.runs)) for one in progress)
        if scores := [own[:, :, :runs] for own, runs in scored if own is not None]:
            self._scores = np.concatenate(scores, axis=2)
            for part, rows in zip(self.lineup.agents, self._scores, strict=True):
                rows[[not one.applies(part.problem, part.agent) for one in SCORES.values()]] = (
                    np.nan
                )
        self.strips = [one.strip for one in progress]
        self.step = last
        self.torn = False

    def _check_rewards(self, agent: int, last: int) -> None:
        """Looking at the sums costs a compiled testbed nothing for each pull."""
        first_row = bin_of(self.step + 1)[0]
        rewards = self._curves[agent, first_row : row_count(last), CURVE_COLUMNS.index("reward")]
        spoiled = np.flatnonzero(~np.isfinite(rewards))
        if len(spoiled):
            raise faults.bad_reward(self.lineup, int(row_steps(last)[first_row + spoiled[0]]))

    def _merge_curves(self, agent: int, progress: Sequence[Progress], last: int) -> None:
        curves = self._curves[agent, bin_of(self.step + 1)[0] : row_count(last)]
        sums = [StripSums(one.sums[agent].ctypes.data, len(one.strip.runs)) for one in progress]
        strips = (StripSums * len(sums))(*sums)
        merger = Merger(
            first_step=self.step + 1,
            last_step=last,
            rows=len(curves),
            runs=self.lineup.runs,
            strips=ctypes.addressof(strips),
            strip_count=len(strips),
            curves=curves.ctypes.data,
        )
        compiled(merge).run(ctypes.addressof(merger), 0)
        if not self.lineup.agents[agent].problem.has_truth:
            curves[:, _CURVES_OF_TRUTH] = np.nan


class Pacer:
    """Advances cohorts in chunks that take about a given time. The chunks change no number."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._surprise = 1.0  # how much longer than guessed the last chunk took

    def chunk(self, cohorts: Sequence[Cohort], goal: int, seconds: float, scored: bool) -> None:
        """Move the cohorts that lag the most towards the goal.

        `scored` keeps scores current; without it, the goal is the end.
        """
        for cohort in cohorts:
            if cohort.torn:
                cohort.restart()
        step = min(cohort.step for cohort in cohorts)
        lagging = [cohort for cohort in cohorts if cohort.step == step]
        goal = min([goal, *(cohort.step for cohort in cohorts if cohort.step > step)])
        guess = sum(_guess(cohort.lineup) for cohort in lagging) / self._pool.workers
        steps = max(1, int(seconds / (guess * self._surprise)))
        # Runs that go from start to end in one chunk need no state kept, which is worth a wait.
        last = goal if not (scored or step) and goal <= 3 * steps else min(goal, step + steps)
        row_bytes = sum(ROW_SUMS_BYTES * len(c.strips) * len(c.lineup.agents) for c in lagging)
        rows = max(1, _SUMS_BYTES // row_bytes)
        if step + rows < EXACT_STEPS:
            last = min(last, step + rows)
        compiled(drive)  # or the time that it takes would pass for the chunk's
        began = time.perf_counter()
        keeps = scored or step > 0 or last < goal
        self._advance(lagging, last, scored or last == goal, keeps)
        took = time.perf_counter() - began
        # A short chunk is mostly overhead and says little, unless it beat the guess even so.
        surprise = took / (guess * (last - step))
        if took > seconds / 4 or surprise < self._surprise:
            self._surprise = max(surprise, self._surprise / 8)

    def _advance(self, cohorts: Sequence[Cohort], last: int, scored: bool, keeps: bool) -> None:
        orders = []
        for cohort in cohorts:
            cohort.torn = True  # until it has absorbed this chunk
            orders += [Order(cohort.lineup, one, last, scored, keeps) for one in cohort.strips]
        done = iter(self._pool.run(orders))
        for cohort in in_turns(cohorts):
            cohort.absorb([next(done) for _ in cohort.strips], last)


def _guess(lineup: Lineup) -> float:
    if lineup.hosts_python:
        return _SECONDS_IN_PYTHON * lineup.runs * len(lineup.agents)
    pulls = _SECONDS_PER_ARM * (lineup.testbed.arms + 5) * len(lineup.agents)
    # Weights and matrices are read at every step, but of a segment's tables only one row is.
    if lineup.testbed.features and not lineup.agents[0].problem.is_one_hot:
        vectors = lineup.testbed.vectors + sum(part.vectors for part in lineup.agents)
        pulls += _SECONDS_PER_VECTOR * vectors / WIDTH
    return pulls * max(lineup.runs, 16)
