"""A strip is a range of runs with all their state: the unit of work for a thread or a worker."""

import copy
from dataclasses import dataclass, field

import numpy as np

from workbench.agents.python import PythonAgent
from workbench.engine.plan import Plan
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats


def aligned(blocks: int, cells: int) -> Floats:
    """It starts on a cache line, so that no cell straddles two. The driver clears it."""
    size = blocks * cells * WIDTH
    spare = np.empty(size + 8)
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
            memory = aligned(*self.memory.shape[:2])
            memory[:] = self.memory
        return Strip(self.runs, self.step, memory, copy.deepcopy(self.guests))

    @property
    def blocks(self) -> int:
        return -(-len(self.runs) // WIDTH)

    def allocate(self, plan: Plan) -> Floats:
        if self.memory is None:
            self.memory = aligned(self.blocks, plan.starts[-1])
        return self.memory
