"""The jobs that take all runs of a lineup through one chunk of steps after another."""

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.base.background import checkpoint
from workbench.engine.arena import Empty
from workbench.engine.jobs import Order, PreparedJob, StripResult
from workbench.engine.lineup import Lineup
from workbench.engine.recorder import Recorder
from workbench.engine.strip import Strip
from workbench.engine.sums import StripSums
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats


class Chunk(NamedTuple):
    """What a pool of workers is asked to do: simulate all runs up to the step `last`."""

    last: int
    scored: bool  # whether to work out each run's scores so far
    keeps: bool  # whether the runs must be able to go on afterwards


class LineupResult(NamedTuple):
    """All strips of a lineup after a chunk, with the sums and the scores that it recorded."""

    strips: list[Strip]
    sums: ctypes.Array[StripSums]
    sums_memory: object  # keeps alive what `sums` points to
    scores: Floats | None  # [agent, score, run]

    @classmethod
    def of(cls, results: Sequence[StripResult]) -> "LineupResult":
        """Put together the results of strips that were simulated one by one."""
        sums = [StripSums(one.sums.ctypes.data, len(one.strip.runs)) for one in results]
        pieces = [
            one.scores[..., : len(one.strip.runs)] for one in results if one.scores is not None
        ]
        return cls(
            [one.strip for one in results],
            (StripSums * len(sums))(*sums),
            [one.sums for one in results],
            np.concatenate(pieces, axis=2) if pieces else None,
        )


class LineupJobs:
    """A lineup's strips, and a job for each that is prepared once and used for every chunk.

    With many agents, preparing them for each chunk would take longer than the chunk's steps. After
    a chunk that failed or was cancelled, the strips are at no one step, and must be replaced.
    """

    _recorder: Recorder  # it is made with the jobs

    def __init__(self, lineup: Lineup) -> None:
        self.lineup = lineup
        self.strips = [Strip(runs) for runs in lineup.spans()]
        self._is_padded_within = any(len(one.runs) % WIDTH for one in self.strips[:-1])
        self._jobs: list[PreparedJob] = []
        self._scores: Floats | None = None

    def orders(self, chunk: Chunk) -> list[Order]:
        """Return an order for each strip, for a pool that hands them to other processes."""
        return [Order(self.lineup, strip, *chunk) for strip in self.strips]

    def aim(self, chunk: Chunk, empty: Empty) -> list[PreparedJob]:
        """Return the jobs, ready to run this chunk.

        `empty` makes the arrays that last for one chunk. Those include the runs' state if the first
        chunk does not keep it, and then no other chunk may follow.
        """
        if not self._jobs:
            self._prepare(chunk, empty)
        for job in self._jobs:
            job.go_on_to(chunk.last)
        self._recorder.make_room_for_sums(self.strips[0].step + 1, chunk.last, empty)
        if chunk.scored:
            self._scores = self._recorder.make_room_for_scores()
        else:
            self._scores = None
            self._recorder.skip_scores()
        return self._jobs

    def _prepare(self, chunk: Chunk, empty: Empty) -> None:
        checkpoint()
        self._jobs = [
            PreparedJob(self.lineup, strip, chunk.last, chunk.keeps, empty=empty)
            for strip in self.strips
        ]
        self._recorder = Recorder(self.lineup, [one.job for one in self._jobs])

    def finish(self) -> LineupResult:
        """Return what the jobs have recorded, or raise an error if one of them failed."""
        for job in self._jobs:
            job.finish()
        scores, self._scores = self._scores, None
        if scores is not None:
            scores = self._without_padding(scores)
        return LineupResult(self.strips, self._recorder.strip_sums, self._recorder.sums, scores)

    def discard(self) -> None:
        """Free the state of all runs, once they have ended."""
        self.strips, self._jobs = [], []

    def _without_padding(self, scores: Floats) -> Floats:
        """Drop the lanes that fill up each strip's last block, and belong to no run."""
        if not self._is_padded_within:
            return scores[..., : self.lineup.runs]
        is_run = [np.arange(one.blocks * WIDTH) < len(one.runs) for one in self.strips]
        return scores.compress(np.concatenate(is_run), axis=2)
