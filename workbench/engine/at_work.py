"""Whose code is running now, so that a watcher can name an agent that hangs or crashes."""

import contextlib
import threading
from collections.abc import Callable, Iterator

_lock = threading.Lock()
_names: list[str] = []
_watchers: list[Callable[[list[str]], None]] = []


def watch(watcher: Callable[[list[str]], None]) -> None:
    """From now on, `watcher` gets the names of all that are at work whenever they change."""
    _watchers.append(watcher)


@contextlib.contextmanager
def at_work(name: str) -> Iterator[None]:
    _change(_names.append, name)
    try:
        yield
    finally:
        _change(_names.remove, name)


def _change(how: Callable[[str], None], name: str) -> None:
    with _lock:
        how(name)
        for watcher in _watchers:
            watcher(_names)
