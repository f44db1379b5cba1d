"""A strip is a range of runs with all their state: the unit of work for a thread or a worker."""

import copy
from dataclasses import dataclass, field

import numpy as np

from workbench.agents.python import PythonAgent
from workbench.engine import frame as f
from workbench.engine.plan import Plan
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
