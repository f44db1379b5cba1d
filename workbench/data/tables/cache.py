"""Remembers what was read from a table, for as long as its file stays the same."""

import functools
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from workbench.base.declare import InputError
from workbench.data.tables.table import Reading, Table

T = TypeVar("T")


def read_once(
    reading: Reading, expected: tuple[str, ...], read: Callable[..., T], *arguments: Hashable
) -> T:
    """Open a table and return `read(table, *arguments)`, cached while the file is the same."""
    found = _read(reading, expected, read, arguments, reading.origin.checksum())
    if isinstance(found, InputError):
        raise type(found)(*found.faults)
    return cast(T, found)


@functools.lru_cache(maxsize=2)
def _read(
    reading: Reading,
    expected: tuple[str, ...],
    read: Callable[..., object],
    arguments: tuple[Hashable, ...],
    _checksum: str,
) -> object:
    """Return the result of `read`, or the `InputError` that it raised, so both are cached.

    The window asks again after every edit.
    """
    try:
        return read(Table(reading, expected), *arguments)
    except InputError as error:
        return type(error)(*error.faults)  # without the traceback, which holds the whole table
