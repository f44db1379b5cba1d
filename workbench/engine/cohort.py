"""A cohort is a plan under way: its strips, and what they have recorded so far."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine import frame as f
from workbench.engine.bins import EXACT_STEPS, bin_of, row_count
from workbench.engine.driver import drive
from workbench.engine.jobs import Progress
from workbench.engine.plan import Plan
from workbench.engine.pools import Pool
from workbench.engine.scoring import CURVE_COLUMNS, SUMS_PER_ROW
from workbench.engine.strip import Strip
from workbench.experiment import Cell
from workbench.kernels.compiler import compiled
from workbench.kernels.layout import Floats

SCORE_COLUMNS = f.SCORE.arm_fields
_SUMS_BYTES = 16_000_000  # for one chunk, over all strips
_SECONDS_PER_ARM, _SECONDS_IN_PYTHON = 1e-9, 2e-5  # first guesses for a pull


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one cell has given, up to a step."""

    cell: Cell
    step: int
    curves: Floats  # [row, CURVE_COLUMNS]
    scores: Floats  # [SCORE_COLUMNS, run]

    def curve(self, column: str) -> Floats:
        return self.curves[:, CURVE_COLUMNS.index(column)]

    def score(self, column: str) -> Floats:
        return np.asarray(self.scores[SCORE_COLUMNS.index(column)])


class Cohort:
    def __init__(self, plan: Plan, horizon: int) -> None:
        self.plan = plan
        self.restart()
        plan.prepare()
        self._curves = np.empty((len(plan.seats), row_count(horizon), len(CURVE_COLUMNS)))
        self._scores = np.empty((len(plan.seats), len(SCORE_COLUMNS), 0))

    def restart(self) -> None:
        self.step = 0
        self.strips = [Strip(runs) for runs in self.plan.spans()]
        self.torn = False  # a chunk failed: what is recorded holds, but the strips cannot go on

    def extend_horizon(self, horizon: int) -> None:
        if (more := row_count(horizon) - self._curves.shape[1]) > 0:
            self._curves = np.pad(self._curves, ((0, 0), (0, more), (0, 0)))

    def outcome(self, seat: int, cell: Cell) -> Outcome:
        curves = self._curves[seat, : row_count(self.step)]
        if self.step < cell.problem.horizon and self.step != bin_of(self.step)[2]:
            curves = curves.copy()  # its last row is a bin still filling, and will be overwritten
        return Outcome(cell, self.step, curves, self._scores[seat])

    def absorb(self, progress: Sequence[Progress], last: int) -> None:
        frame = np.zeros(f.FIRST_SEAT + 2 * len(progress), np.int64)
        frame[f.FIRST_STEP], frame[f.LAST_STEP], frame[f.RUNS] = self.step + 1, last, self.plan.runs
        frame[f.SEATS], frame[f.ROWS] = len(progress), progress[0].sums.shape[1]
        frame[f.FIRST_SEAT + 1 :: 2] = [len(one.strip.runs) for one in progress]
        for seat, curves in enumerate(self._curves):
            frame[f.FIRST_SEAT :: 2] = [one.sums[seat].ctypes.data for one in progress]
            frame[f.SUMS] = curves[bin_of(self.step + 1)[0] :].ctypes.data
            compiled(drive).run(frame.ctypes.data, f.MERGE)
        if scores := [one.scores for one in progress if one.scores is not None]:
            self._scores = np.concatenate(scores, axis=2)[:, :, : self.plan.runs]
        self.strips, self.step, self.torn = [one.strip for one in progress], last, False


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
        guess = sum(_guess(cohort.plan) for cohort in lagging) / self._pool.workers
        steps = max(1, int(seconds / (guess * self._surprise)))
        # Runs that go from start to end in one chunk need no state kept, which is worth a wait.
        last = goal if not (scored or step) and goal <= 3 * steps else min(goal, step + steps)
        row_bytes = sum(8 * SUMS_PER_ROW * len(c.strips) * len(c.plan.seats) for c in lagging)
        if step + (rows := max(1, _SUMS_BYTES // row_bytes)) < EXACT_STEPS:
            last = min(last, step + rows)
        compiled(drive)  # or the time that it takes would pass for the chunk's
        began = time.perf_counter()
        keeps, scored = scored or step > 0 or last < goal, scored or last == goal
        for cohort in lagging:
            cohort.torn = True  # until it has absorbed this chunk
        done = iter(
            self._pool.run(
                [(c.plan, strip, last, scored, keeps) for c in lagging for strip in c.strips]
            )
        )
        for cohort in lagging:
            cohort.absorb([next(done) for _ in cohort.strips], last)
        took = time.perf_counter() - began
        # A short chunk is mostly overhead and says little, unless it beat the guess even so.
        surprise = took / (guess * (last - step))
        if took > seconds / 4 or surprise < self._surprise:
            self._surprise = max(surprise, self._surprise / 8)


def _guess(plan: Plan) -> float:
    pull = _SECONDS_IN_PYTHON if plan.hosts_python else _SECONDS_PER_ARM * (plan.world.arms + 5)
    return pull * max(plan.runs, 1 if plan.hosts_python else 16) * len(plan.seats)
