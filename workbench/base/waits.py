"""Work that keeps a thread waiting: letting the window say why, and letting it interrupt."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator

Listener = Callable[[bool], None]
COMPILING = "Compiling for this processor. Each rule needs this only once…"
TABULATING = "Working out a table of the best play. Each setting needs this only once…"


class Wait:
    def __init__(self, name: str) -> None:
        self._listener: contextvars.ContextVar[Listener] = contextvars.ContextVar(name)

    @contextlib.contextmanager
    def reported_to(self, listener: Listener) -> Iterator[None]:
        """Tell `listener` when this thread starts (True) and stops (False) waiting."""
        token = self._listener.set(listener)
        try:
            yield
        finally:
            self._listener.reset(token)

    @contextlib.contextmanager
    def under_way(self) -> Iterator[None]:
        listener = self._listener.get(lambda is_waiting: None)
        listener(True)
        try:
            yield
        finally:
            listener(False)


FOR_COMPILER = Wait("compiler")
FOR_TABLE = Wait("table")
_check: contextvars.ContextVar[Callable[[], None]] = contextvars.ContextVar("check")


@contextlib.contextmanager
def interrupted_by(check: Callable[[], None]) -> Iterator[None]:
    """Let `check` end this thread's long loops, by raising an error."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def allow_interruption() -> None:
    """A loop that takes seconds calls this in each round."""
    _check.get(lambda: None)()
