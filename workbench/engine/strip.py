"""A strip is a range of runs with all their state: the unit of work for a thread or a worker."""

import copy
import hashlib
import itertools
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.engine.arena import Empty, empty_apart
from workbench.engine.lineup import Lineup, blocks_for
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats


def aligned(blocks: int, vectors: int, empty: Empty = np.empty) -> Floats:
    """Return an uninitialised [block, vector, lane] array, aligned to 64-byte cache lines."""
    size = blocks * vectors * WIDTH
    spare = empty((size + 8,), np.float64)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(blocks, vectors, WIDTH)


@dataclass
class Strip:
    """A range of runs, with their state at one step."""

    runs: range  # from 0
    step: int = 0
    memory: Floats | None = None  # [block, vector, lane]; made by the first job, where it runs
    # Users' Python objects: for the testbed and for each agent's index, one for each run.
    objects: dict[int, dict[int, Any]] = field(default_factory=dict)
    is_started: bool = False  # whether the rules' `start` has run, which can be so at step 0
    unused: range = range(0)  # vectors of a block that its runs never read, which a copy skips

    def copy(self) -> "Strip":
        """Return a copy that can be advanced by itself."""
        memory = None
        if self.memory is not None:
            memory = aligned(*self.memory.shape[:2])
            for used in (slice(self.unused.start), slice(self.unused.stop, None)):
                memory[:, used] = self.memory[:, used]
        return replace(self, memory=memory, objects=copy.deepcopy(self.objects))

    @property
    def blocks(self) -> int:
        return blocks_for(len(self.runs))

    def allocate(self, lineup: Lineup) -> Floats:
        """Return the strip's memory, making it at the first call."""
        if self.memory is None:
            self.memory = aligned(self.blocks, lineup.block_vectors, empty_apart)
        return self.memory


def agent_field(lineup: Lineup, memory: Floats, agent: int, name: str) -> Floats:
    """Return a view of one field of the agent with this index, as [block, lane, …]."""
    part = lineup.agents[agent]
    own = memory.transpose(0, 2, 1)[..., lineup.places[agent].own :]
    return part.layout.field(name, own, lineup.testbed.arms, part.constants)


def pulls_so_far(lineup: Lineup, strip: Strip) -> bytes:
    """Return a checksum of how often each run has pulled each arm, and of what that has paid."""
    checksum = hashlib.blake2b()
    if strip.memory is not None:
        for agent, name in itertools.product(range(len(lineup.agents)), ("n", "total")):
            values = agent_field(lineup, strip.memory, agent, name)
            checksum.update(values.reshape(strip.blocks * WIDTH, -1)[: len(strip.runs)].tobytes())
    return checksum.digest()
