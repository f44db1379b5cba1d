"""Prepares jobs for the driver and runs them. A job takes one strip forward to a given step."""

import array
import ctypes
import dataclasses
import sys
import traceback
from collections.abc import Sequence
from types import FrameType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.agents.python import Hosted
from workbench.engine import faults
from workbench.engine.addresses import move_to_tile
from workbench.engine.agent_host import AgentHost
from workbench.engine.arena import MARGIN_BYTES, Empty, empty_apart
from workbench.engine.at_work import at_work
from workbench.engine.contract import (
    BAD_CHOICE,
    BAD_MEAN,
    NO_MATCH,
    NONE_ON_OFFER,
    NOT_ON_OFFER,
    RAISED,
    STRAY_INDEX,
    Job,
    JobQueue,
)
from workbench.engine.driver import drive, run_job
from workbench.engine.hosts import Host, holding_interrupts
from workbench.engine.lineup import Lineup
from workbench.engine.recorder import Recorder
from workbench.engine.strip import Strip, aligned
from workbench.engine.tape import TapeLayout
from workbench.engine.testbed_host import TestbedHost
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats
from workbench.kernels.memory import call


class Order(NamedTuple):
    """A request to simulate one strip of runs up to the step `last`."""

    lineup: Lineup
    strip: Strip
    last: int
    scored: bool  # whether to work out each run's scores so far
    keeps: bool  # whether the runs must be able to go on afterwards


class StripResult(NamedTuple):
    """A strip of runs after a job, with the curve sums and the scores that the job recorded."""

    strip: Strip
    sums: NDArray[np.uint8]  # the bytes of a `RowSums` for each agent and row
    scores: Floats | None  # [agent, score, run], with the lanes that pad the last block


class PreparedJob:
    """A `Job` struct, together with the memory and the hosts that it points to.

    Args:
        lineup: the testbed and the agents.
        strip: the runs, which the job takes on from their present step.
        last: the step to reach.
        keeps: whether the runs' state is kept. If not, they must go from their start to their end.
        uncompiled: whether every rule runs as plain Python.
        empty: makes the arrays that are not kept.
    """

    def __init__(
        self,
        lineup: Lineup,
        strip: Strip,
        last: int,
        keeps: bool = True,
        uncompiled: bool = False,
        empty: Empty = empty_apart,
    ) -> None:
        self._lineup = lineup
        self._strip = strip
        self._uncompiled = uncompiled
        job, players = lineup.uncompiled_structs() if uncompiled else lineup.structs()
        self.job = job = _copy_apart(job)
        self.players = type(players).from_buffer_copy(players)
        tiles = -(-strip.blocks // lineup.tile_blocks)
        job.agents = ctypes.addressof(self.players)
        job.most_tile_blocks = -(-strip.blocks // tiles)
        job.keeps = keeps or lineup.hosts_python
        if job.keeps:
            self.memory = strip.allocate(lineup)
        else:
            self.memory = aligned(job.most_tile_blocks, lineup.block_vectors, empty)
        job.memory = self.memory.ctypes.data
        job.strip_blocks = strip.blocks
        job.first_run, job.end_run = strip.runs.start, strip.runs.stop
        self.go_on_to(last)
        self.hosts: list[Host] = []
        if lineup.testbed.hosted:
            self.hosts.append(TestbedHost(lineup, job, strip))
            job.testbed_kernel = self.hosts[-1].address
        for index, part in enumerate(lineup.agents):
            if isinstance(part.agent, Hosted):
                self.hosts.append(AgentHost(lineup, index, self.players[index].kernel, job, strip))
                self.players[index].kernel = self.hosts[-1].address

    def go_on_to(self, last: int) -> None:
        """Have the job take its runs from their present step to the step `last`."""
        job, strip = self.job, self._strip
        job.first_step, job.last_step, job.is_started = strip.step + 1, last, strip.is_started

    def run(self) -> None:
        """Run the job on this thread, and raise an error if it fails."""
        with at_work(self._lineup), holding_interrupts(self.hosts):
            if self._uncompiled:
                with np.errstate(all="ignore"):
                    run_job(self.job)
            else:
                Queue([self]).work()
        self.finish()

    def call_agent(self, operation: int, step: int) -> None:
        """Call one operation of the first agent on the whole strip, outside the driver's loop."""
        job = self.job
        job.most_tile_blocks = job.strip_blocks
        move_to_tile(job, 0)
        job.step, job.arrived, job.due = step, step - 1, step
        with holding_interrupts(self.hosts), np.errstate(all="ignore"):
            call(self.players[0].kernel, ctypes.addressof(job), operation)

    def finish(self) -> None:
        """Raise an error if the job failed; or else note that its runs reached the last step."""
        if self.job.fault:
            self.check()
        self._strip.step, self._strip.is_started = self.job.last_step, True

    def check(self) -> None:
        """Raise the error that matches the job's `fault` code, unless that is 0."""
        job, lineup = self.job, self._lineup
        if job.fault == RAISED:
            raise next(host.failure for host in self.hosts if host.failure)
        if job.fault == BAD_CHOICE:
            raise faults.bad_choice(lineup, job, self.memory)
        if job.fault == BAD_MEAN:
            raise faults.bad_mean(lineup, job)
        if job.fault == NO_MATCH:
            raise faults.no_match(lineup, job)
        if job.fault == NOT_ON_OFFER:
            raise faults.not_on_offer(lineup, job)
        if job.fault == NONE_ON_OFFER:
            raise faults.none_on_offer(lineup, job)
        if job.fault == STRAY_INDEX:
            raise faults.stray_index(lineup, job, self._index_error_uncompiled())

    def _index_error_uncompiled(self) -> traceback.TracebackException | None:
        """Repeat the failed step as plain Python, and return its `IndexError`, or None if none."""
        job = self.job
        lineup = dataclasses.replace(self._lineup, agents=(self._lineup.agents[job.agent_index],))
        strip = Strip(self._strip.runs[job.first_block * WIDTH :][: job.tile_blocks * WIDTH])
        if job.step > 1:
            PreparedJob(lineup, strip, job.step - 1).run()
        try:
            PreparedJob(lineup, strip, job.step, uncompiled=True).run()
        except IndexError as error:
            return traceback.TracebackException.from_exception(error)
        return None


def _copy_apart(job: Job) -> Job:
    """Copy a job to memory that shares no cache line, since the driver writes to it each step."""
    margin = bytes(MARGIN_BYTES)
    return Job.from_buffer(bytearray(margin + bytes(job) + margin), MARGIN_BYTES)


class RecordingJob(PreparedJob):
    """A job that adds up the curves and, if its order asks for them, works out the scores."""

    def __init__(self, order: Order) -> None:
        lineup, strip, last, scored, keeps = order
        super().__init__(lineup, strip, last, keeps)
        self._recorder = recorder = Recorder(lineup, [self.job])
        recorder.make_room_for_sums(strip.step + 1, last, np.empty)
        scores = recorder.make_room_for_scores() if scored else None
        self.result = StripResult(strip, recorder.sums[0], scores)


class Queue:
    """Jobs that any number of threads can work through together.

    The threads stay in machine code between jobs. So they need no interpreter lock, which a window
    that is painting would keep from them.
    """

    def __init__(self, jobs: Sequence[PreparedJob]) -> None:
        self._jobs, self._driver = jobs, compiled(drive)
        # This is an array of `QueuedJob`, which is many times quicker to fill as plain numbers.
        self._entries = array.array("q", [ctypes.addressof(one.job) for one in jobs])
        self._queue = JobQueue(count=len(jobs), jobs=self._entries.buffer_info()[0])

    def work(self) -> None:
        """Run jobs until none is left."""
        self._driver.run(ctypes.addressof(self._queue), 0)


def calls_in_machine_code() -> set[FrameType]:
    """Return the frames of the threads that are now running compiled code.

    A rule that never returns keeps its thread in the same frame.
    """
    innermost = sys._current_frames().values()
    return {frame for frame in innermost if frame.f_code is Queue.work.__code__}


def advance_copy(lineup: Lineup, strip: Strip, last: int, scored: bool, keeps: bool) -> StripResult:
    """Advance a copy of a strip. A cluster may run a job again, so its input must not change."""
    job = RecordingJob(Order(lineup, strip.copy(), last, scored, keeps))
    job.run()
    return job.result


def catch_up(lineup: Lineup, strip: Strip, step: int) -> None:
    """Take a strip to a step that has already been recorded elsewhere."""
    if strip.step < step:
        RecordingJob(Order(lineup, strip, step, scored=False, keeps=True)).run()


def tape(
    lineup: Lineup, strip: Strip, last: int, marks: NDArray[np.int64], uncompiled: bool = False
) -> Floats:
    """Simulate one agent's runs up to step `last`, and return the first run's recorded state.

    This array, the *tape*, has a row for each step in `marks`, laid out as `TapeLayout` says.
    """
    prepared = PreparedJob(lineup, strip, last, uncompiled=uncompiled)
    job = prepared.job
    ended = np.append(marks, 0).astype(np.int64)
    layout = TapeLayout.of(lineup)
    _pieces = layout.attach(job)  # kept alive until the job has run
    rows = np.empty((len(marks), layout.width))
    job.marks = ended.ctypes.data
    job.tape = rows.ctypes.data
    prepared.run()
    return rows
