"""Keeps the package's own declarations the same objects when a user's class is pickled.

A user's class is sent to a cluster's workers whole, with every parameter that it inherits. If those
arrived as copies, a worker would take them for the user's own.
"""

from collections.abc import Callable
from typing import Any, SupportsIndex

_lookups: dict[int, tuple["Declaration", Callable[..., Any], tuple[Any, ...]]] = {}


class Declaration:
    """Something that is pickled as a reference, once it has been told where it can be found."""

    def found_by(self, lookup: Callable[..., Any], *arguments: Any) -> None:
        """Say that `lookup(*arguments)` returns this object in every process."""
        _lookups.setdefault(id(self), (self, lookup, arguments))

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if id(self) in _lookups:
            return _lookups[id(self)][1:]
        return super().__reduce_ex__(protocol)
