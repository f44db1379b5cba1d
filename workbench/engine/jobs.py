"""A job takes a strip on to a step. Threads share a queue of them without entering Python."""

import ctypes
import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.agents.python import Hosted
from workbench.declare import InputError
from workbench.engine import frame as f
from workbench.engine.bins import bin_of
from workbench.engine.driver import drive
from workbench.engine.guests import Host, holding_interrupts
from workbench.engine.plan import Plan
from workbench.engine.scoring import SUMS_PER_ROW
from workbench.engine.strip import Strip, aligned
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats

# Kept apart from the plans, which travel to other processes, where these addresses mean nothing.
_frames: weakref.WeakKeyDictionary[Plan, NDArray[np.int64]] = weakref.WeakKeyDictionary()


class Progress(NamedTuple):
    strip: Strip
    sums: Floats  # [seat, row, sum]
    scores: Floats | None  # [seat, score, run], with the lanes that pad the last block


class Job:
    """It owns everything that its frame points to."""

    def __init__(self, plan: Plan, strip: Strip, last: int, keeps: bool = True) -> None:
        self._plan, self._strip, self._last = plan, strip, last
        if plan not in _frames:
            _frames[plan] = plan.frame()
        frame, tiles = _frames[plan].copy(), -(-strip.blocks // plan.tile_blocks)
        tile_blocks, keeps = -(-strip.blocks // tiles), keeps or plan.hosts_python
        memory = strip.allocate(plan) if keeps else aligned(tile_blocks, plan.starts[-1])
        frame[f.MEMORY], frame[f.KEEPS] = memory.ctypes.data, keeps
        frame[f.ALL_BLOCKS], frame[f.TILE_BLOCKS] = strip.blocks, tile_blocks
        frame[f.FIRST_RUN], frame[f.END_RUN] = strip.runs.start, strip.runs.stop
        frame[f.FIRST_STEP], frame[f.LAST_STEP] = strip.step + 1, last
        self.frame, self._memory, self._callbacks = frame, memory, []
        self.hosts: dict[int, Host] = {}
        for index, seat in enumerate(plan.seats):
            if isinstance(seat.agent, Hosted):
                guests = strip.guests.setdefault(index, [])
                self.hosts[index] = Host(seat, guests, strip.runs, memory, frame)
                self._callbacks.append(self.hosts[index].callback())
                address = ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0
                frame[f.FIRST_SEAT + index * f.SEAT_SIZE + f.KERNEL] = address

    def finish(self) -> None:
        if self.frame[f.FAILED]:
            host = self.hosts.get(int(self.frame[f.FAULTY_SEAT]))
            raise (
                host.failure
                if host
                else _bad_choice(self._plan, self._strip, self._memory, self.frame)
            )
        self._strip.step = self._last

    def run(self) -> None:
        queue = Queue([self])
        with holding_interrupts(self.hosts.values()):
            queue.work()
        self.finish()


class Recording(Job):
    """It adds up the curves and, if `scored`, works out each run's scores so far."""

    def __init__(self, plan: Plan, strip: Strip, last: int, scored: bool, keeps: bool) -> None:
        super().__init__(plan, strip, last, keeps)
        rows = bin_of(last)[0] - bin_of(strip.step + 1)[0] + 1
        sums, scores = np.empty((len(plan.seats), rows, SUMS_PER_ROW)), None
        self.frame[f.SUMS], self.frame[f.ROWS] = sums.ctypes.data, rows
        if scored:
            scores = np.empty((len(plan.seats), f.SCORE_CELLS, strip.blocks * WIDTH))
            self._scratch = np.empty((f.COUNTS.cells(plan.world.arms), WIDTH))
            self.frame[f.SCORES] = scores.ctypes.data
            self.frame[f.SCRATCH] = self._scratch.ctypes.data
        self.progress = Progress(strip, sums, scores)


class Queue:
    """Any number of threads may work on it. Between jobs they need no interpreter lock, which a
    window that is painting would keep from them."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs, self._driver = jobs, compiled(drive)
        self._entries = np.array([0, len(jobs), *(job.frame.ctypes.data for job in jobs)], np.int64)

    def work(self) -> None:
        self._driver.run(self._entries.ctypes.data, f.ADVANCE)


def advance(plan: Plan, strip: Strip, last: int, scored: bool, keeps: bool = True) -> Progress:
    job = Recording(plan, strip, last, scored, keeps)
    job.run()
    return job.progress


def advance_copy(plan: Plan, strip: Strip, last: int, scored: bool, keeps: bool) -> Progress:
    """For a cluster, which may run a job again and must find its input unchanged."""
    return advance(plan, strip.copy(), last, scored, keeps)


def tape(plan: Plan, strip: Strip, last: int, marks: NDArray[np.int64]) -> Floats:
    """Advance a strip of one seat, and return its first run's cells at each marked step.

    A row holds the pull, the true means, and the seat's cells before and after it learns.
    """
    job, ended = Job(plan, strip, last), np.append(marks, 0).astype(np.int64)
    rows = np.empty((len(marks), f.PULL_CELLS + plan.world.arms + 2 * plan.seats[0].taped_cells))
    if len(marks):
        job.frame[f.MARKS], job.frame[f.TAPE] = ended.ctypes.data, rows.ctypes.data
    job.run()
    return rows


def _bad_choice(plan: Plan, strip: Strip, memory: Floats, frame: NDArray[np.int64]) -> InputError:
    seat, arms = plan.seats[frame[f.FAULTY_SEAT]], plan.world.arms
    first = frame[f.FIRST_BLOCK]
    tile = memory[first * frame[f.KEEPS] :][: frame[f.BLOCKS]]
    runs = tile.transpose(0, 2, 1).reshape(-1, tile.shape[1])[: len(strip.runs) - first * WIDTH]
    when = f"{seat.name}: at step {frame[f.STEP]:,}"
    spoiled = np.argwhere(
        np.isnan(seat.layout.field("score", runs[:, frame[f.OWN] // f.CELL :], arms))
    )
    if not len(spoiled):
        return InputError(f"{when}, choose gave a value that is not an arm from 0 to {arms - 1}")
    run, arm = spoiled[0]
    return InputError(
        f"{when} of run {strip.runs[first * WIDTH + run] + 1:,}, the index of arm {arm + 1} is "
        "not a number (NaN), as from 0/0 or the root or logarithm of a negative value"
    )
