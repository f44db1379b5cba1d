"""Threads take turns with the interpreter lock, and the window's comes first.

It drops the lock in most calls to Qt, and with another thread at work must wait to get it back.
Laying out a page then takes three times as long.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_ITEMS_IN_A_TURN = 16
_PAUSE_SECONDS = 1e-4
_LONGEST_HOLD_SECONDS = 0.25  # in case the window should wait for a thread that it holds back

_is_released = threading.Event()
_is_released.set()


def hold_back() -> None:
    """Other threads stop where they next `give_way`, until `release`."""
    _is_released.clear()


def release() -> None:
    _is_released.set()


def give_way() -> None:
    if _is_released.is_set() or threading.current_thread() is threading.main_thread():
        return
    if not _is_released.wait(_LONGEST_HOLD_SECONDS):
        release()


def in_turns(items: Iterable[T]) -> Iterator[T]:
    """The items, for a long loop that may be on a thread beside the window.

    It also pauses now and then. Small NumPy calls drop the lock and take it back at once, which
    each time restarts the wait of a thread that wants it.
    """
    if threading.current_thread() is threading.main_thread():
        yield from items
        return
    for count, item in enumerate(items, 1):
        give_way()
        if count % _ITEMS_IN_A_TURN == 0:
            time.sleep(_PAUSE_SECONDS)
        yield item
