"""Simulates runs that will not be paused, without keeping the state of all of them.

One tile at a time goes straight from the first step to the last, and the next tile uses its memory.
Tiles add to the sums in the usual order, so no number changes.
"""

import time
from collections.abc import Callable, Generator, Sequence

from workbench.engine.addresses import VECTOR_BYTES
from workbench.engine.bins import bin_of, row_count
from workbench.engine.jobs import Order, RecordingJob, StripResult
from workbench.engine.lineup import Lineup
from workbench.engine.recorder import ROW_SUMS_BYTES
from workbench.engine.strip import Strip

# It yields how many steps of single runs it has made, and returns what each strip recorded.
StraightRun = Generator[int, None, list[StripResult]]

_WORTH_BYTES = 100_000_000


def straight_bytes(lineup: Lineup, last: int, workers: int) -> int:
    """Return the bytes needed to simulate one tile at a time from the first step to `last`.

    Each worker needs a tile, and each strip needs its sums.
    """
    strips = len(lineup.spans())
    tile = lineup.tile_blocks * lineup.block_vectors * VECTOR_BYTES
    sums = len(lineup.agents) * row_count(last) * ROW_SUMS_BYTES
    return min(workers, strips) * tile + strips * sums


def goes_straight(lineup: Lineup, last: int, workers: int) -> bool:
    """Tell whether to simulate one tile at a time from start to end, to save much memory."""
    if lineup.hosts_python or lineup.state_bytes < _WORTH_BYTES:
        return False
    return straight_bytes(lineup, last, workers) < lineup.state_bytes


class _JobInStretches(RecordingJob):
    """A job that simulates one strip of runs in short pieces, so that progress can be reported."""

    def __init__(self, lineup: Lineup, strip: Strip, last: int) -> None:
        super().__init__(Order(lineup, strip, last, scored=True, keeps=False))
        self._last = last
        self._tiles = -(-strip.blocks // self.job.most_tile_blocks)
        self._runs = len(strip.runs)
        self._tile = 0
        self._step = 0  # that this tile has reached

    @property
    def is_done(self) -> bool:
        return self._tile == self._tiles

    @property
    def made(self) -> int:
        """Roughly how many steps have been simulated so far, added up over all the runs."""
        return self._runs * (self._tile * self._last + self._step) // self._tiles

    def aim(self, steps: int) -> None:
        """Set up the next piece of the job: about `steps` more steps, added up over tiles."""
        job = self.job
        tiles = 1 if self._step else max(1, steps // self._last)
        job.first_tile = self._tile
        job.end_tile = min(self._tiles, self._tile + tiles)
        job.first_step = self._step + 1
        # A row of the curves that was left half full would be added to the sums twice.
        job.last_step = min(self._last, bin_of(self._step + steps)[2])
        if job.last_step == self._last:
            self._tile, self._step = job.end_tile, 0
        else:
            self._step = job.last_step


def on_threads(
    lineup: Lineup,
    last: int,
    workers: int,
    seconds: float,
    run: Callable[[Sequence[RecordingJob]], None],
) -> StraightRun:
    """Take all runs straight to step `last`, and yield the progress about every `seconds`.

    `run` must carry out the jobs that it is given, side by side.
    """
    waiting = [Strip(runs) for runs in lineup.spans()]
    recorded: list[StripResult] = []
    active: list[_JobInStretches] = []
    steps = 1.0
    while waiting or active:
        while waiting and len(active) < workers:
            active.append(_JobInStretches(lineup, waiting.pop(0), last))
            recorded.append(active[-1].result)
        before = sum(job.made for job in active)
        for job in active:
            job.aim(int(steps))
        began = time.perf_counter()
        run(active)
        took = time.perf_counter() - began
        steps = max(1.0, min(steps * min(2.0, seconds / max(took, 1e-6)), last * lineup.runs))
        made = sum(job.made for job in active) - before
        active = [job for job in active if not job.is_done]
        yield made
    return recorded
