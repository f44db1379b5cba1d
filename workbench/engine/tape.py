"""What a traced step writes to the tape, and in which order.

A tape is an array with a row for each traced step of one run. The driver fills it from the list of
pieces that this module makes, and `records.py` cuts it up again by the same list.
"""

import ctypes
from typing import NamedTuple

from workbench.engine.addresses import (
    LEDGER_VECTORS,
    PULL_VECTORS,
    TRUTH_AT,
    VECTOR_BYTES,
    observation_sizes,
)
from workbench.engine.contract import Job, TapePiece
from workbench.engine.lineup import Lineup
from workbench.kernels.layout import Floats


class TapeLayout(NamedTuple):
    """Which pieces of a run's state are recorded at each traced step, in a row of the tape.

    Each piece has a name, and is (its first vector in a block, its size).
    """

    choosing: dict[str, tuple[int, int]]  # written after the pull, before the agent learns
    learned: dict[str, tuple[int, int]]  # written at the end of the step

    @classmethod
    def of(cls, lineup: Lineup) -> "TapeLayout":
        """Return the layout for the lineup's first agent."""
        needs, places = lineup.needs[0], lineup.places[0]
        step = {
            "pull": (places.queue, PULL_VECTORS),
            "own_choice": (lineup.places[-1].end, 1) if lineup.forced else (0, 0),
            "truth": (TRUTH_AT // VECTOR_BYTES, lineup.testbed.arms),
        }
        start = lineup.testbed.vectors
        for name, size in observation_sizes(lineup.testbed.problem).items():
            step[name] = start, size
            start += size
        agent = {
            "ledger": (places.ledger, LEDGER_VECTORS),
            "stop": (places.stop, needs.stop),
            "own": (places.own, needs.plain),
        }
        return cls(step | agent, agent)

    @property
    def width(self) -> int:
        """How many numbers a row holds."""
        return sum(size for pieces in self for _, size in pieces.values())

    def attach(self, job: Job) -> ctypes.Array[TapePiece]:
        """Tell a job which pieces to record. Keep the returned array until the job has run."""
        listed = [
            TapePiece(start * VECTOR_BYTES, size, name == "pull")
            for pieces in self
            for name, (start, size) in pieces.items()
        ]
        array = (TapePiece * len(listed))(*listed)
        job.tape_pieces = ctypes.addressof(array)
        job.pieces_before_learning, job.piece_count = len(self.choosing), len(listed)
        return array

    def split(self, rows: Floats) -> list[dict[str, Floats]]:
        """Split tape rows into two dicts of named views: before and after the agent learned."""
        halves: list[dict[str, Floats]] = []
        column = 0
        for pieces in self:
            halves.append({})
            for name, (_, size) in pieces.items():
                halves[-1][name] = rows[..., column : column + size]
                column += size
        return halves
