"""Runs a rule as compiled code over arrays, so that tests judge what the engine really executes."""

import functools

import numpy as np

from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Layout, integers, state

CELLS = Layout(("x", "y", "result"))


@functools.cache
def _kernel(rule):
    def kernel(address, which):
        memory = integers(address, 2)
        for block in range(memory[1]):
            s = state(CELLS, memory[0] + block * 3 * 8 * WIDTH, 0, 0, 0)
            s.result = rule(which, s.x, s.y)
        return 0

    return kernel


def evaluate(rule, which, x, y=0.0):
    """`rule(which, x, y)` for each pair. `which` lets several functions share one compilation."""
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    memory = np.zeros((-(-len(x) // WIDTH), 3, WIDTH))
    memory[:, 0].flat, memory[:, 1].flat = x, y  # repeats to fill the last block
    arguments = np.array([memory.ctypes.data, len(memory)], np.int64)
    compiled(_kernel(rule)).run(arguments.ctypes.data, which)
    return memory[:, 2].ravel()[: len(x)]
