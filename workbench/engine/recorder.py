"""Gives jobs the memory in which they record the sums for the curves, and each run's scores."""

import ctypes
import itertools
import math
from collections.abc import Sequence

import numpy as np

from workbench.engine.arena import MARGIN_BYTES, Empty
from workbench.engine.bins import bin_of
from workbench.engine.contract import Job
from workbench.engine.ending import ScoreSheet
from workbench.engine.lineup import Lineup
from workbench.engine.parts import AgentPart
from workbench.engine.sums import RowSums, StripSums
from workbench.experiment.scores import SCORES
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats

ROW_SUMS_BYTES = ctypes.sizeof(RowSums)


def _score_factors(part: AgentPart) -> list[float]:
    """Return 1 for each score that applies to this agent, and NaN for each other."""
    return [1.0 if one.applies(part.problem, part.agent) else math.nan for one in SCORES.values()]


class Recorder:
    """Points some jobs of one lineup, which all take the same steps, at memory to record in.

    The jobs hold only addresses. So the recorder and the array of scores must be kept alive until
    they have run.

    Attributes:
        sums: for each job, the bytes of its `RowSums` by agent and row.
        strip_sums: where those are, for `merge`.
    """

    def __init__(self, lineup: Lineup, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._agents = len(lineup.agents)
        self._factors = np.array([_score_factors(part) for part in lineup.agents])
        *self._first_blocks, self._blocks = itertools.accumulate(
            (job.strip_blocks for job in jobs), initial=0
        )
        self._sheets = [
            ScoreSheet(row_blocks=self._blocks, factors=self._factors.ctypes.data) for _ in jobs
        ]
        scratch_values = 2 * lineup.testbed.arms * WIDTH + MARGIN_BYTES // 8
        self._scratch = np.empty((len(jobs), scratch_values))
        for job, scratch in zip(jobs, self._scratch, strict=True):
            job.scratch = scratch.ctypes.data
        self.sums = np.empty((len(jobs), 0), np.uint8)
        self.strip_sums = (StripSums * len(jobs))()
        self._listed_sums = list(self.strip_sums)  # reading a ctypes array is slow
        for job, sums in zip(jobs, self._listed_sums, strict=True):
            sums.runs = job.end_run - job.first_run

    def make_room_for_sums(self, first: int, last: int, empty: Empty) -> None:
        """Have the jobs add up the steps from `first` to `last`, in memory from `empty`."""
        first_row = bin_of(first)[0]
        rows = bin_of(last)[0] - first_row + 1
        job_bytes = self._agents * rows * ROW_SUMS_BYTES + MARGIN_BYTES
        self.sums = empty((len(self._jobs), job_bytes), np.uint8)
        address = self.sums.ctypes.data
        for job, sums in zip(self._jobs, self._listed_sums, strict=True):
            job.sums = sums.rows = address
            job.first_row, job.rows = first_row, rows
            address += job_bytes

    def make_room_for_scores(self) -> Floats:
        """Have the jobs write their scores side by side, and return the new array for them.

        It is [agent, score, lane], with the lanes that pad each job's last block.
        """
        scores = np.empty((self._agents, len(SCORES), self._blocks * WIDTH))
        address, block_bytes = scores.ctypes.data, WIDTH * scores.itemsize
        for job, sheet, block in zip(self._jobs, self._sheets, self._first_blocks, strict=True):
            sheet.values = address + block * block_bytes
            job.scores = ctypes.addressof(sheet)
        return scores

    def skip_scores(self) -> None:
        """Have the jobs work out no scores."""
        for job in self._jobs:
            job.scores = 0
