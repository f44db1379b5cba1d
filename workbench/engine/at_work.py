"""Whose code is running now, so that a watcher can name code that hangs or crashes."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from workbench.base.declare.origin import is_built_in
from workbench.engine.lineup import Lineup

_lock = threading.Lock()
_names: list[str] = []
_watchers: list[Callable[[list[str]], None]] = []


def watch(watcher: Callable[[list[str]], None]) -> None:
    """From now on, `watcher` gets the names of all that are at work whenever they change."""
    _watchers.append(watcher)


def is_watched(lineup: Lineup) -> bool:
    """Only in the window's child process, and only for users' code: the rest pays nothing."""
    return bool(_watchers) and bool(_owners(lineup))


def _owners(lineup: Lineup) -> list[str]:
    """A user's agent has a lineup to itself."""
    owners = [part.name for part in lineup.agents if not is_built_in(type(part.agent))]
    return [*owners, lineup.testbed.name] if lineup.testbed.is_users_own else owners


def at_work(lineup: Lineup | None) -> contextlib.AbstractContextManager[None]:
    if lineup is None or not is_watched(lineup):
        return contextlib.nullcontext()
    return named(" or ".join(_owners(lineup)))


@contextlib.contextmanager
def named(name: str) -> Iterator[None]:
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
