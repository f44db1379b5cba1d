"""Holds a simulation in progress: the state of its runs, and the results recorded so far."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine import faults
from workbench.engine.bins import bin_of, row_count, row_steps
from workbench.engine.lineup import Lineup
from workbench.engine.lineup_jobs import LineupJobs, LineupResult
from workbench.engine.pay_check import check_pay
from workbench.engine.sums import CURVE_COLUMNS, Merger, merge
from workbench.experiment import Cell
from workbench.experiment.scores import SCORES
from workbench.kernels.compiler import compiled
from workbench.kernels.layout import Floats

SCORE_COLUMNS = tuple(SCORES)
_CURVES_OF_TRUTH = [at for at, name in enumerate(CURVE_COLUMNS) if not name.startswith("reward")]


@dataclass(frozen=True, eq=False)
class Curves:
    """The means over all runs of one agent on one testbed, at each step up to `step`."""

    cell: Cell
    step: int
    curves: Floats  # [row, CURVE_COLUMNS]

    def curve(self, column: str) -> Floats:
        """Return one of `CURVE_COLUMNS`, with a value for each row of `bins.row_steps`."""
        return self.curves[:, CURVE_COLUMNS.index(column)]

    def until(self, step: int) -> "Curves":
        """Return the curves as they were at an earlier step, which must be the last of its row."""
        return Curves(self.cell, step, self.curves[: row_count(step)])


@dataclass(frozen=True, eq=False)
class Outcome(Curves):
    """The results of one agent on one testbed up to a step: its curves, and each run's scores."""

    scores: Floats  # [SCORE_COLUMNS, run]
    score_from: int

    @property
    def scored_steps(self) -> int:
        """The number of steps that count in the scores: those from `score_from` on."""
        return max(self.step - self.score_from + 1, 0)

    def score(self, column: str) -> Floats:
        """Return one of `SCORE_COLUMNS`, with a value for each run."""
        return np.asarray(self.scores[SCORE_COLUMNS.index(column)])


class Cohort:
    """A testbed and its agents while they are being simulated, with their results so far.

    The curves have room for the steps up to `horizon`.
    """

    def __init__(self, lineup: Lineup, horizon: int) -> None:
        self.lineup = lineup
        self.overhead_seconds: float | None = None  # the fixed cost of a chunk, once timed
        self.restart()
        lineup.prepare()
        # A column lies in one piece, since a plot reads the whole of it in every frame.
        self._curves = np.empty((len(lineup.agents), len(CURVE_COLUMNS), row_count(horizon)))

    def restart(self) -> None:
        """Go back to step 0, and discard the state of all runs."""
        self.step = 0
        self.jobs = LineupJobs(self.lineup)
        # [agent, score, run] at this step, or None until they have been worked out
        self.scores: Floats | None = np.empty((len(self.lineup.agents), len(SCORE_COLUMNS), 0))
        self.is_torn = False  # after a failed chunk, the results are valid but the state is not

    def extend_horizon(self, horizon: int) -> None:
        """Make room in the curves for a longer run."""
        if (more := row_count(horizon) - self._curves.shape[2]) > 0:
            self._curves = np.pad(self._curves, ((0, 0), (0, 0), (0, more)))

    def curves(self, agent: int, cell: Cell) -> Curves:
        """Return the curves so far of the lineup's agent with this index."""
        curves = self._curves[agent, :, : row_count(self.step)]
        if self.step != bin_of(self.step)[2]:
            curves = curves.copy()  # any further step would overwrite its last row
        return Curves(cell, self.step, curves.T)

    def outcome(self, agent: int, cell: Cell) -> Outcome:
        """Return that agent's curves and scores. The runs must have been scored at this step."""
        assert self.scores is not None
        curves = self.curves(agent, cell).curves
        return Outcome(cell, self.step, curves, self.scores[agent], self.lineup.score_from)

    def absorb(self, result: LineupResult, last: int) -> None:
        """Merge what the runs recorded up to step `last` into the curves and scores."""
        absorb_all([self], [result], last)

    def _merger(self, result: LineupResult, last: int) -> Merger:
        return Merger(
            first_step=self.step + 1,
            last_step=last,
            agents=len(self.lineup.agents),
            runs=self.lineup.runs,
            strips=ctypes.addressof(result.sums),
            strip_count=len(result.sums),
            curves=self._curves.ctypes.data,
            curve_rows=self._curves.shape[2],
        )

    def _accept(self, result: LineupResult, last: int) -> None:
        """Check the rows that have just been merged, and move on to step `last`."""
        for agent, part in enumerate(self.lineup.agents):
            if not part.problem.has_truth:
                new_rows = slice(bin_of(self.step + 1)[0], row_count(last))
                self._curves[agent, _CURVES_OF_TRUTH, new_rows] = np.nan
            if self.lineup.testbed.is_users_own:
                self._check_rewards(agent, last)
                check_pay(self.lineup, agent, self._curves[agent].T, last)
        self.scores = result.scores
        self.jobs.strips = result.strips
        self.step = last
        self.is_torn = False

    def _check_rewards(self, agent: int, last: int) -> None:
        """Raise `InputError` if a new row of the reward curve is NaN or infinite.

        One bad reward spoils its whole row, so single pulls need no check.
        """
        first_row = bin_of(self.step + 1)[0]
        rewards = self._curves[agent, CURVE_COLUMNS.index("reward"), first_row : row_count(last)]
        spoiled = np.flatnonzero(~np.isfinite(rewards))
        if len(spoiled):
            raise faults.bad_reward(self.lineup, int(row_steps(last)[first_row + spoiled[0]]))


def absorb_all(cohorts: Sequence[Cohort], results: Sequence[LineupResult], last: int) -> None:
    """Do `Cohort.absorb` for many cohorts.

    One call merges them all, since each call may lose the interpreter lock to a busy window.
    """
    pairs = list(zip(cohorts, results, strict=True))
    mergers = (Merger * len(pairs))(*(cohort._merger(result, last) for cohort, result in pairs))
    compiled(merge).run(ctypes.addressof(mergers), len(mergers))
    for cohort, result in pairs:
        cohort._accept(result, last)
