"""Holds a simulation in progress: the state of its runs, and the results recorded so far."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine import faults
from workbench.engine.bins import bin_of, row_count, row_steps
from workbench.engine.jobs import StripResult
from workbench.engine.lineup import Lineup
from workbench.engine.pay_check import check_pay
from workbench.engine.strip import Strip
from workbench.engine.sums import CURVE_COLUMNS, Merger, StripSums, merge
from workbench.experiment import Cell
from workbench.experiment.scores import SCORES
from workbench.kernels.compiler import compiled
from workbench.kernels.layout import Floats

SCORE_COLUMNS = tuple(SCORES)
_CURVES_OF_TRUTH = [at for at, name in enumerate(CURVE_COLUMNS) if not name.startswith("reward")]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The results of one agent on one testbed up to a step: its curves, and each run's scores."""

    cell: Cell
    step: int
    curves: Floats  # [row, CURVE_COLUMNS]
    scores: Floats  # [SCORE_COLUMNS, run]
    score_from: int

    @property
    def scored_steps(self) -> int:
        """The number of steps that count in the scores: those from `score_from` on."""
        return max(self.step - self.score_from + 1, 0)

    def curve(self, column: str) -> Floats:
        """Return one of `CURVE_COLUMNS`, with a value for each row of `bins.row_steps`."""
        return self.curves[:, CURVE_COLUMNS.index(column)]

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
        self._curves = np.empty((len(lineup.agents), row_count(horizon), len(CURVE_COLUMNS)))
        self._scores = np.empty((len(lineup.agents), len(SCORE_COLUMNS), 0))

    def restart(self) -> None:
        """Go back to step 0, and discard the state of all runs."""
        self.step = 0
        self.strips = [Strip(runs) for runs in self.lineup.spans()]
        self.torn = False  # true after a failed chunk: the results are valid, the state is not

    def extend_horizon(self, horizon: int) -> None:
        """Make room in the curves for a longer run."""
        if (more := row_count(horizon) - self._curves.shape[1]) > 0:
            self._curves = np.pad(self._curves, ((0, 0), (0, more), (0, 0)))

    def outcome(self, agent: int, cell: Cell) -> Outcome:
        """Return the results so far of the lineup's agent with this index."""
        curves = self._curves[agent, : row_count(self.step)]
        if self.step < cell.problem.horizon and self.step != bin_of(self.step)[2]:
            curves = curves.copy()  # its last row is a bin still filling, and will be overwritten
        return Outcome(cell, self.step, curves, self._scores[agent], self.lineup.score_from)

    def absorb(self, progress: Sequence[StripResult], last: int) -> None:
        """Merge the results of each strip, up to step `last`, into the curves and scores."""
        for agent in range(len(self.lineup.agents)):
            self._merge_curves(agent, progress, last)
            if self.lineup.testbed.is_users_own:
                self._check_rewards(agent, last)
                check_pay(self.lineup, agent, self._curves[agent], last)
        self._take_scores(progress)
        self.strips = [one.strip for one in progress]
        self.step = last
        self.torn = False

    def _take_scores(self, progress: Sequence[StripResult]) -> None:
        pieces = []
        for one in progress:
            if one.scores is None:
                return
            pieces.append(one.scores[..., : len(one.strip.runs)])
        self._scores = np.concatenate(pieces, axis=2)
        for part, rows in zip(self.lineup.agents, self._scores, strict=True):
            for score, row in zip(SCORES.values(), rows, strict=True):
                if not score.applies(part.problem, part.agent):
                    row[:] = np.nan

    def _check_rewards(self, agent: int, last: int) -> None:
        """Raise `InputError` if a new row of the reward curve is NaN or infinite.

        One bad reward spoils its whole row, so single pulls need no check.
        """
        first_row = bin_of(self.step + 1)[0]
        rewards = self._curves[agent, first_row : row_count(last), CURVE_COLUMNS.index("reward")]
        spoiled = np.flatnonzero(~np.isfinite(rewards))
        if len(spoiled):
            raise faults.bad_reward(self.lineup, int(row_steps(last)[first_row + spoiled[0]]))

    def _merge_curves(self, agent: int, progress: Sequence[StripResult], last: int) -> None:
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
