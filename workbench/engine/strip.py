"""A strip is a range of runs with all their state: the unit of work for a thread or a worker."""

import copy
import ctypes
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.agents.python import Hosted, PythonAgent
from workbench.declare import InputError
from workbench.engine import frame as f
from workbench.engine.bins import bin_of
from workbench.engine.driver import drive
from workbench.engine.guests import Host, holding_interrupts
from workbench.engine.plan import Plan
from workbench.engine.scoring import SUMS_PER_ROW
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats


def _aligned(blocks: int, cells: int) -> Floats:
    """Zeros that start on a cache line, so that no cell straddles two."""
    size = blocks * cells * WIDTH
    spare = np.zeros(size + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(blocks, cells, WIDTH)


@dataclass
class Strip:
    runs: range  # from 0
    step: int = 0
    memory: Floats | None = None  # [block, cell, lane]; made by the first job, where it runs
    guests: dict[int, list[PythonAgent]] = field(default_factory=dict)  # by seat, one per run

    def copy(self) -> "Strip":
        memory = None
        if self.memory is not None:
            memory = _aligned(*self.memory.shape[:2])
            memory[:] = self.memory
        return Strip(self.runs, self.step, memory, copy.deepcopy(self.guests))

    def allocate(self, plan: Plan) -> Floats:
        if self.memory is None:
            blocks = -(-len(self.runs) // WIDTH)
            self.memory = _aligned(blocks, plan.starts[-1])
            numbers = np.arange(self.runs.start, self.runs.start + blocks * WIDTH).reshape(
                blocks, WIDTH
            )
            self.memory[:, f.WORLD.run_fields.index("key")] = numbers
            self.memory[:, f.WORLD.run_fields.index("live")] = numbers < self.runs.stop
        return self.memory


class Progress(NamedTuple):
    strip: Strip
    sums: Floats  # [seat, row, sum]
    scores: Floats | None  # [seat, block, score, lane]


def advance(plan: Plan, strip: Strip, last: int, scored: bool) -> Progress:
    """Take a strip on to step `last`, in place."""
    memory, frame = strip.allocate(plan), plan.frame()
    rows = bin_of(last)[0] - bin_of(strip.step + 1)[0] + 1
    sums = np.empty((len(plan.seats), rows, SUMS_PER_ROW))
    frame[f.SUMS], frame[f.ROWS] = sums.ctypes.data, rows
    scores = None
    if scored:
        scores = np.empty((len(plan.seats), len(memory), f.SCORE_CELLS, WIDTH))
        scratch = np.empty((f.COUNTS.cells(plan.world.arms), WIDTH))
        frame[f.SCORES], frame[f.SCRATCH] = scores.ctypes.data, scratch.ctypes.data
    _drive(plan, strip, frame, last)
    return Progress(strip, sums, scores)


def advance_copy(plan: Plan, strip: Strip, last: int, scored: bool) -> Progress:
    """For a cluster, which may run a job again and must find its input unchanged."""
    return advance(plan, strip.copy(), last, scored)


def tape(plan: Plan, strip: Strip, last: int, marks: NDArray[np.int64]) -> Floats:
    """Advance a strip of one seat, and return its first run's cells at each marked step.

    A row holds the pull, the true means, and the seat's cells before and after it learns.
    """
    frame, ended = plan.frame(), np.append(marks, 0).astype(np.int64)
    rows = np.empty((len(marks), f.PULL_CELLS + plan.world.arms + 2 * plan.seats[0].taped_cells))
    if len(marks):
        frame[f.MARKS], frame[f.TAPE] = ended.ctypes.data, rows.ctypes.data
    _drive(plan, strip, frame, last)
    return rows


def _drive(plan: Plan, strip: Strip, frame: NDArray[np.int64], last: int) -> None:
    memory = strip.allocate(plan)
    tiles = -(-len(memory) // frame[f.TILE_BLOCKS])
    frame[f.TILE_BLOCKS] = -(-len(memory) // tiles)
    frame[f.MEMORY], frame[f.ALL_BLOCKS] = memory.ctypes.data, len(memory)
    frame[f.FIRST_STEP], frame[f.LAST_STEP] = strip.step + 1, last
    hosts, callbacks = {}, []
    for index, seat in enumerate(plan.seats):
        if isinstance(seat.agent, Hosted):
            guests = strip.guests.setdefault(index, [])
            hosts[index] = Host(seat, guests, strip.runs, memory, frame)
            callbacks.append(hosts[index].callback())
            address = ctypes.cast(callbacks[-1], ctypes.c_void_p).value or 0
            frame[f.FIRST_SEAT + index * f.SEAT_SIZE + f.KERNEL] = address
    driver = compiled(drive)
    with holding_interrupts(hosts.values()):
        failed = driver.run(frame.ctypes.data, f.ADVANCE)
    if failed:
        faulty = int(frame[f.FAULTY_SEAT])
        raise hosts[faulty].failure if faulty in hosts else _bad_choice(plan, strip, frame)
    strip.step = last


def _bad_choice(plan: Plan, strip: Strip, frame: NDArray[np.int64]) -> InputError:
    seat, arms = plan.seats[frame[f.FAULTY_SEAT]], plan.world.arms
    first = (frame[f.TILE] - frame[f.MEMORY]) // frame[f.STRIDE]
    tile = strip.allocate(plan)[first : first + frame[f.BLOCKS]]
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
