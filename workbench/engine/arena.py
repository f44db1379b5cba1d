"""Reuses one piece of memory for the temporary arrays of each chunk of steps.

A new array's pages are mapped one by one as they are first written. For a long run of few agents,
that takes as long as the simulation itself.
"""

import collections
import contextlib
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Empty = Callable[[tuple[int, ...], DTypeLike], NDArray[Any]]  # as `numpy.empty`

# A processor fetches ahead of a loop. If that takes another thread's data, both slow down.
MARGIN_BYTES = 2048  # after an array that is read from one value to the next
_WIDEST_MARGIN = 262_144  # after one that is read in long strides, as a tile is
_BYTES = 20_000_000
_spare: collections.deque[NDArray[np.uint8]] = collections.deque(maxlen=1)


def _with_margin(size: int) -> int:
    return size + min(size + MARGIN_BYTES, _WIDEST_MARGIN)


def empty_apart(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return a new uninitialised array, with a margin after it that is never used."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, np.empty(_with_margin(size), np.uint8))


class Arena:
    """Allocates arrays from one buffer, which passes to the next arena when this one is deleted."""

    def __init__(self) -> None:
        self._memory = _spare_or_new()
        self._used = 0
        weakref.finalize(self, _spare.append, self._memory)

    def clear(self) -> None:
        """Start handing out the memory again. The arrays given so far must no longer be in use."""
        self._used = 0

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """Return an uninitialised array. If the arena is full, it is a new one."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if self._used + size > _BYTES:
            return empty_apart(shape, dtype)
        given = np.ndarray(shape, dtype, self._memory, self._used)
        self._used += _with_margin(size)
        return given


def _spare_or_new() -> NDArray[np.uint8]:
    with contextlib.suppress(IndexError):
        return _spare.pop()
    return np.empty(_BYTES, np.uint8)
