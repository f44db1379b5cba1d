"""Simulates flat out on a thread of its own, while the window is shown the steps at an even pace.

Each chunk of steps fetches the state of every run from memory. With many runs or agents, chunks
short enough for smooth curves would spend most of their time on that. So the chunks are long, and
one chunk's steps are shown bit by bit while the next is being simulated.
"""

import collections
import threading
import time
from typing import NamedTuple

from workbench.base.background import CancelledError, Supervisor, supervised_by
from workbench.engine.bins import EXACT_STEPS
from workbench.engine.simulation import Simulation
from workbench.session.live_results import LiveResults, ResultsReader

MANY_CELLS = 60  # drawing more than this takes a whole core, and longer than a frame
_SHORTEST_CHUNK, _LONGEST_CHUNK = 0.03, 0.15  # seconds; a pause waits for the chunk to end
_OVERHEADS_IN_A_CHUNK = 8
_SLACK = 1.2  # so that the curves do not stand still if the next chunk takes a little longer
_MOST_CHUNKS_AHEAD = 10  # of the watched run, whose trace must catch up after a pause


class _TimedChunk(NamedTuple):
    """The results before and after a chunk, and the times at which it began and ended."""

    before: LiveResults
    after: LiveResults
    began: float
    ended: float


class Sprint(Supervisor):
    """Takes a simulation that has begun towards its last step.

    Nothing else may use the simulation or its reader until `stop` has returned.

    Attributes:
        failure: the error that ended the simulation, if one did.
    """

    def __init__(self, simulation: Simulation, reader: ResultsReader) -> None:
        self._simulation, self._reader = simulation, reader
        start, now = reader.read(is_moving=True), time.monotonic()
        self._latest_chunk = _TimedChunk(start, start, now, now)
        self._traced = start.step
        self._changed = threading.Condition()
        self._is_stopping = self._is_abandoned = False
        self.failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="sprint", daemon=True)
        self._thread.start()

    def results(self) -> LiveResults:
        """Return the results to show now. Their step never goes back."""
        before, after, began, ended = self._latest_chunk
        first, last = before.step, after.step
        waited, seconds = time.monotonic() - ended, _SLACK * (ended - began)
        if waited >= seconds or last > EXACT_STEPS:  # later rows of the curves cannot be split
            return after
        step = first + int((last - first) * waited / seconds)
        return LiveResults(tuple(one.until(step) for one in after.curves), before.outcomes)

    def note_traced(self, step: int) -> None:
        """Say how far the watched run has been traced. The simulation does not run far past it."""
        with self._changed:
            self._traced = step
            self._changed.notify()

    @property
    def has_ended(self) -> bool:
        """Whether the last step has been reached, or the simulation has failed."""
        return not self._thread.is_alive()

    def wait(self, seconds: float) -> None:
        """Wait until it has ended, but no longer than `seconds`."""
        self._thread.join(seconds)

    def stop(self) -> None:
        """Wait until the present chunk is complete, and begin no other."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        self._thread.join()

    def abandon(self) -> None:
        """Stop at the next checkpoint, even within a chunk. The simulation is then of no use.

        It waits for that, since the next simulation may need this one's memory.
        """
        self._is_abandoned = True
        self.stop()

    def is_cancelled(self) -> bool:
        return self._is_abandoned

    def _run(self) -> None:
        threads = self._simulation.threads
        threads.spares_a_core = len(self._simulation.experiment.cells) > MANY_CELLS
        try:
            with supervised_by(self):
                self._simulate()
        except CancelledError:
            pass
        except Exception as error:
            self.failure = error
        finally:
            threads.spares_a_core = False

    def _simulate(self) -> None:
        simulation, last = self._simulation, self._simulation.experiment.steps
        # The watched run must have been traced up to the oldest of these.
        chunk_ends = collections.deque([simulation.step], maxlen=_MOST_CHUNKS_AHEAD)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_stopping or self._traced >= chunk_ends[0])
            if self._is_stopping:
                return
            began = time.monotonic()
            worthwhile = _OVERHEADS_IN_A_CHUNK * simulation.overhead_seconds
            simulation.advance(last, min(max(worthwhile, _SHORTEST_CHUNK), _LONGEST_CHUNK))
            if self._is_stopping or simulation.step == last:
                return
            chunk_ends.append(simulation.step)
            results = self._reader.read(is_moving=True)
            self._latest_chunk = _TimedChunk(
                self._latest_chunk.after, results, began, time.monotonic()
            )
