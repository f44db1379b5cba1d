"""Tables that take a while to work out. They are made when a run needs them, and kept on disk."""

import contextlib
import contextvars
import functools
import hashlib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from workbench import folders
from workbench.agents.base import Agent
from workbench.declare.own_files import package_checksum
from workbench.files import write_whole
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem

MOST_FILES = 200  # a slider asks for a table at every value that it passes

_listener: contextvars.ContextVar[Callable[[bool], None]] = contextvars.ContextVar("listener")


class Tabled(Agent):
    """Its rules read `s.table`."""

    def table(self, problem: Problem) -> Floats:
        """Never called to validate. It may depend only on what `values` and `rules` give."""
        raise NotImplementedError


@contextlib.contextmanager
def reporting_tables(listener: Callable[[bool], None]) -> Iterator[None]:
    """Tell `listener` when this thread starts (True) and stops (False) working a table out."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@functools.lru_cache(maxsize=4)
def kept(make: Callable[..., Floats], *arguments: float) -> Floats:
    """`make(*arguments)`, from the cache folder if this build has worked it out before."""
    recipe = repr((package_checksum(), make.__name__, arguments))
    path = _folder() / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.table"
    with contextlib.suppress(OSError, zlib.error):  # zlib's checksum tells a damaged file
        return np.frombuffer(zlib.decompress(path.read_bytes()))
    listener = _listener.get(lambda working: None)
    listener(True)
    try:
        table = make(*arguments)
    finally:
        listener(False)
    with contextlib.suppress(OSError):  # without a writable cache, each launch works it out again
        _store(path, table)
    return table


def _folder() -> Path:
    return folders.cache() / "tables"


def _store(path: Path, table: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, zlib.compress(table.tobytes(), 1))
    by_age = sorted(path.parent.glob("[!.]*.table"), key=lambda one: one.stat().st_mtime)
    for old in by_age[:-MOST_FILES]:
        old.unlink()
