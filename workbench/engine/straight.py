"""Runs that will not be paused need not be kept: a tile at a time goes from start to end.

Tiles add to the sums in the same order as ever, so no number changes.
"""

import time
from collections.abc import Callable, Generator, Sequence

from workbench.engine.addresses import VECTOR_BYTES
from workbench.engine.bins import bin_of, row_count
from workbench.engine.jobs import ROW_SUMS_BYTES, Order, Progress, Recording
from workbench.engine.lineup import Lineup
from workbench.engine.strip import Strip

# It yields how many steps of single runs it has made, and returns what each strip recorded.
Passage = Generator[int, None, list[Progress]]

_WORTH_BYTES = 100_000_000


def straight_bytes(lineup: Lineup, last: int, workers: int) -> int:
    """Each worker's tile, and each strip's sums of all steps."""
    strips = len(lineup.spans())
    tile = lineup.tile_blocks * lineup.block_vectors * VECTOR_BYTES
    sums = len(lineup.agents) * row_count(last) * ROW_SUMS_BYTES
    return min(workers, strips) * tile + strips * sums


def goes_straight(lineup: Lineup, last: int, workers: int) -> bool:
    if lineup.hosts_python or lineup.state_bytes < _WORTH_BYTES:
        return False
    return straight_bytes(lineup, last, workers) < lineup.state_bytes


class _Stretches(Recording):
    """One strip's job, which is aimed at a further stretch of its work again and again."""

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
        """About how many steps of single runs."""
        return self._runs * (self._tile * self._last + self._step) // self._tiles

    def aim(self, steps: int) -> None:
        """At about so many further steps, counted over tiles."""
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
    run: Callable[[Sequence[Recording]], None],
) -> Passage:
    """`run` works on jobs side by side. Each turn takes about so many `seconds`."""
    waiting = [Strip(runs) for runs in lineup.spans()]
    recorded: list[Progress] = []
    active: list[_Stretches] = []
    steps = 1.0
    while waiting or active:
        while waiting and len(active) < workers:
            active.append(_Stretches(lineup, waiting.pop(0), last))
            recorded.append(active[-1].progress)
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
