"""Maps simulation steps to rows of the result curves, independently of the run's length.

Each of the first 100,000 steps has its own row. After that, a row is a *bin* of several steps, and
there are 1,000 rows each time the step doubles.
"""

import numpy as np
from numpy.typing import NDArray

EXACT_STEPS = 100_000
_ROWS_PER_DOUBLING = 1000


def bin_of(t: int) -> tuple[int, int, int]:
    """Return (row, before, last): step `t` is in the curve row for steps `before` + 1 to `last`."""
    if t <= EXACT_STEPS:
        return t - 1, t - 1, t
    row, start = EXACT_STEPS, EXACT_STEPS
    while t > 2 * start:
        row = row + _ROWS_PER_DOUBLING
        start = 2 * start
    width = start // _ROWS_PER_DOUBLING
    passed = (t - start - 1) // width
    return row + passed, start + passed * width, start + (passed + 1) * width


def row_count(step: int) -> int:
    """Return how many rows the curves have when a run has reached this step."""
    return bin_of(step)[0] + 1


def row_steps(step: int) -> NDArray[np.int64]:
    """Return the last step of each row, when a run has reached this step."""
    pieces = [np.arange(1, min(step, EXACT_STEPS) + 1)]
    start = EXACT_STEPS
    while start < step:
        width = start // _ROWS_PER_DOUBLING
        pieces.append(np.minimum(np.arange(start, min(2 * start, step), width) + width, step))
        start *= 2
    return np.concatenate(pieces)
