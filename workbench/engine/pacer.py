"""Splits a simulation into *chunks* of steps that take about a given time. No result changes."""

import sys
import time
from collections.abc import Sequence

from workbench.engine.bins import EXACT_STEPS
from workbench.engine.cohort import Cohort, absorb_all
from workbench.engine.driver import drive
from workbench.engine.lineup import Lineup
from workbench.engine.lineup_jobs import Chunk
from workbench.engine.pools import Pool
from workbench.engine.recorder import ROW_SUMS_BYTES
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH

_SUMS_BYTES = 16_000_000  # for one chunk, over all strips
# First guesses at the time of a pull, until a chunk has been timed.
_SECONDS_PER_ARM = 1e-9
_SECONDS_PER_VECTOR = 5e-10
_SECONDS_IN_PYTHON = 2e-5
_SMOOTH_SECONDS = 0.045  # for a chunk, so that curves advance about 20 times a second
_LEAST_SLOWDOWN = 0.01  # a chunk may take less than its overhead did


class Pacer:
    """Advances the simulations that are furthest behind, by one chunk of steps at each call."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._slowdown = 1.0  # how much longer than guessed the last chunk's steps took

    def watched_chunk(self, cohorts: Sequence[Cohort], goal: int, seconds: float) -> None:
        """Advance for about `seconds`, and leave the runs' scores for `score` to work out.

        With many runs or agents, even one step can take longer than `seconds`, since all their
        state must be fetched from memory. The second chunk is a single step, to measure that
        overhead, and later chunks allow for it.
        """
        lagging, step, goal = _lagging(cohorts, goal)
        # Runs in plain Python may be in other processes, and their scores cost little beside them.
        scored = hosts_python = any(cohort.lineup.hosts_python for cohort in lagging)
        if hosts_python:  # showing a frame after every short chunk would halve their speed
            seconds = max(seconds, self._pool.chunk_seconds)
        overheads = [one.overhead_seconds for one in lagging if one.overhead_seconds is not None]
        is_timed = len(overheads) == len(lagging)
        if step and not is_timed:
            took = self._advance(lagging, step + 1, scored, keeps=True)
            for cohort in lagging:
                cohort.overhead_seconds = took / len(lagging)
            return
        overhead = sum(overheads) if is_timed else 0.0
        stepping = _chunk_seconds(seconds, overhead) - overhead
        included = 1 if is_timed else 0  # the step that the overhead was timed with
        last = min(goal, step + included + self._steps_in(stepping, lagging), _last_to_fit(lagging))
        took = self._advance(lagging, last, scored, keeps=True)
        if last - step > included:
            self._update_slowdown(lagging, last - step - included, took - overhead, stepping)
        if took < overhead:  # the machine was busy when that was timed
            for cohort in lagging:
                cohort.overhead_seconds = None

    def score(self, cohorts: Sequence[Cohort]) -> None:
        """Work out each run's scores at the step that it has reached, unless they are known."""
        by_step: dict[int, list[Cohort]] = {}
        for cohort in cohorts:
            if cohort.scores is None and cohort.is_torn:
                cohort.restart()
            elif cohort.scores is None:
                by_step.setdefault(cohort.step, []).append(cohort)
        for step, unscored in by_step.items():
            no_steps = Chunk(step, scored=True, keeps=True)
            results = self._pool.run([cohort.jobs for cohort in unscored], no_steps)
            for cohort, result in zip(unscored, results, strict=True):
                cohort.scores = result.scores

    def chunk(self, cohorts: Sequence[Cohort], goal: int, is_end: bool) -> None:
        """Simulate one chunk of steps, and compute the scores only if the runs reach step `goal`.

        `is_end` says that the runs end at `goal`, so their state need not be kept.
        """
        lagging, step, goal = _lagging(cohorts, goal)
        steps = self._steps_in(self._pool.chunk_seconds, lagging)
        if step == 0 and any(cohort.lineup.hosts_python for cohort in lagging):
            steps = 1  # Python may be far slower than guessed, and a chunk cannot move to workers
        elif is_end and step == 0 and goal <= 3 * steps:
            steps = goal  # runs that take one chunk need no state kept, which is worth a wait
        last = min(goal, step + steps, _last_to_fit(lagging))
        keeps = not is_end or step > 0 or last < goal
        took = self._advance(lagging, last, scored=last == goal, keeps=keeps)
        self._update_slowdown(lagging, last - step, took, self._pool.chunk_seconds)

    def _guess(self, cohorts: Sequence[Cohort]) -> float:
        """Return a first guess at the seconds that one step takes."""
        return sum(_first_guess(cohort.lineup) for cohort in cohorts) / self._pool.workers

    def _steps_in(self, seconds: float, cohorts: Sequence[Cohort]) -> int:
        return max(1, int(seconds / (self._guess(cohorts) * self._slowdown)))

    def _update_slowdown(
        self, cohorts: Sequence[Cohort], steps: int, took: float, meant: float
    ) -> None:
        slowdown = took / (self._guess(cohorts) * steps)
        # A short chunk is mostly overhead and says little, unless it beat the guess even so.
        if took > meant / 4 or slowdown < self._slowdown:
            self._slowdown = max(slowdown, self._slowdown / 8, _LEAST_SLOWDOWN)

    def _advance(self, cohorts: Sequence[Cohort], last: int, scored: bool, keeps: bool) -> float:
        """Simulate the cohorts' runs up to step `last`, and return the seconds that it took.

        With `scored`, each run's scores are worked out too. With `keeps`, the runs' state is kept,
        so that they can go on later.
        """
        compiled(drive)  # before the clock starts
        began = time.perf_counter()
        for cohort in cohorts:
            cohort.is_torn = True  # until it has absorbed this chunk
        results = self._pool.run([cohort.jobs for cohort in cohorts], Chunk(last, scored, keeps))
        absorb_all(cohorts, results, last)
        return time.perf_counter() - began


def _chunk_seconds(wanted: float, overhead: float) -> float:
    """Return how long a watched chunk should take, given the time that even one step takes.

    Longer chunks waste less on that overhead, but curves look smooth only with short ones. If they
    cannot look smooth anyway, half of the time goes to the steps.
    """
    if overhead < _SMOOTH_SECONDS:
        return max(wanted, min(4 * overhead, _SMOOTH_SECONDS))
    return max(wanted, 2 * overhead)


def _lagging(cohorts: Sequence[Cohort], goal: int) -> tuple[list[Cohort], int, int]:
    """Return the cohorts that are furthest behind, their step, and the step to take them to.

    That is `goal`, or the step of the next cohort ahead if that is lower. A cohort whose last chunk
    failed is restarted first.
    """
    for cohort in cohorts:
        if cohort.is_torn:
            cohort.restart()
    step = min(cohort.step for cohort in cohorts)
    goal = min([goal, *(cohort.step for cohort in cohorts if cohort.step > step)])
    return [cohort for cohort in cohorts if cohort.step == step], step, goal


def _last_to_fit(cohorts: Sequence[Cohort]) -> int:
    """Return the last step that the next chunk may reach, given the memory for its curve data.

    Each step adds a row of sums, and together they must fit in `_SUMS_BYTES`. `sys.maxsize` means
    that there is no limit.
    """
    row_bytes = ROW_SUMS_BYTES * sum(len(c.jobs.strips) * len(c.lineup.agents) for c in cohorts)
    last = cohorts[0].step + max(1, _SUMS_BYTES // row_bytes)
    return last if last < EXACT_STEPS else sys.maxsize  # from there on, rows are few


def _first_guess(lineup: Lineup) -> float:
    if lineup.hosts_python:
        return _SECONDS_IN_PYTHON * lineup.runs * len(lineup.agents)
    pulls = _SECONDS_PER_ARM * (lineup.testbed.arms + 5) * len(lineup.agents)
    # Weights and matrices are read at every step, but of a segment's tables only one row is.
    problem = lineup.testbed.problem
    if (problem.features and not problem.is_one_hot) or problem.arm_features:
        vectors = lineup.testbed.vectors + sum(part.vectors for part in lineup.agents)
        pulls += _SECONDS_PER_VECTOR * vectors / WIDTH
    return pulls * max(lineup.runs, 16)
