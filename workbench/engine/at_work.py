"""Keeps track of whose code is running, to name a user's code that hangs or crashes."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from workbench.base.declare.origin import is_built_in
from workbench.engine.lineup import Lineup

_lock = threading.Lock()
_names: list[str] = []
_watchers: list[Callable[[list[str]], None]] = []


def watch(watcher: Callable[[list[str]], None]) -> None:
    """Register `watcher`, to be called with the names of the running user code at each change."""
    _watchers.append(watcher)


def is_watched(lineup: Lineup) -> bool:
    """Tell whether the lineup contains a user's code and a watcher has been registered.

    Only the window's child process watches, so nothing else is slowed.
    """
    return bool(_watchers) and bool(owners(lineup))


def owners(lineup: Lineup) -> list[str]:
    """Return the names of the user's agent and testbed. Such an agent is alone in its lineup."""
    names = [part.name for part in lineup.agents if not is_built_in(type(part.agent))]
    return [*names, lineup.testbed.name] if lineup.testbed.is_users_own else names


def at_work(lineup: Lineup | None) -> contextlib.AbstractContextManager[None]:
    """Return a context manager that reports the lineup's user-written code as running."""
    if lineup is None or not is_watched(lineup):
        return contextlib.nullcontext()
    return named(" or ".join(owners(lineup)))


@contextlib.contextmanager
def named(name: str) -> Iterator[None]:
    """Count `name` as running for the length of a `with` block."""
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
