"""Runs a rule as compiled code over arrays, so that tests judge what the engine really executes."""

import ctypes
import functools

import numpy as np

from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import WIDTH
from workbench.kernels.memory import row, struct, struct_at


@struct
class Inputs(ctypes.Structure):
    address: int
    blocks: int


@functools.cache
def _kernel(rule):
    def kernel(address, which):
        inputs = struct_at(Inputs, address, 0)
        values = row(inputs.address, 3 * inputs.blocks)
        for at in range(0, len(values), 3):
            values[at + 2] = rule(which, values[at], values[at + 1])
        return 0

    return kernel


def evaluate(rule, which, x, y=0.0):
    """`rule(which, x, y)` for each pair. `which` lets several functions share one compilation."""
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    memory = np.zeros((-(-len(x) // WIDTH), 3, WIDTH))
    memory[:, 0].flat, memory[:, 1].flat = x, y  # repeats to fill the last block
    inputs = Inputs(memory.ctypes.data, len(memory))
    compiled(_kernel(rule)).run(ctypes.addressof(inputs), which)
    return memory[:, 2].ravel()[: len(x)]
