"""Memory that a chunk needs only while it lasts, used again by the next.

A fresh array's pages are mapped one by one as they are first written, which for a long run of few
agents takes as long as simulating it.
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

MARGIN_BYTES = 2048  # between what two threads write: beyond what processors fetch ahead
_BYTES = 20_000_000
_spare: collections.deque[NDArray[np.uint8]] = collections.deque(maxlen=1)


class Arena:
    """When it is dropped, its memory goes to the next one."""

    def __init__(self) -> None:
        self._memory = _spare_or_new()
        self._used = 0
        weakref.finalize(self, _spare.append, self._memory)

    def clear(self) -> None:
        """The arrays that it has given must no longer be in use."""
        self._used = 0

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if self._used + size > _BYTES:
            return np.empty(shape, dtype)
        given = np.ndarray(shape, dtype, self._memory, self._used)
        self._used += size + MARGIN_BYTES
        return given


def _spare_or_new() -> NDArray[np.uint8]:
    with contextlib.suppress(IndexError):
        return _spare.pop()
    return np.empty(_BYTES, np.uint8)
