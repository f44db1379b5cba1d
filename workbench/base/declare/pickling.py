"""Pickles the built-in parameter declarations by reference, so that they keep their identity.

A user's class is pickled whole for a cluster's workers, with every parameter that it inherits. If
those parameters arrived as copies, a worker would treat them as declared by the user.
"""

from collections.abc import Callable
from typing import Any, SupportsIndex

_lookups: dict[int, tuple["Declaration", Callable[..., Any], tuple[Any, ...]]] = {}


class Declaration:
    """A base class for objects that are pickled by reference after `found_by` has been called."""

    def found_by(self, lookup: Callable[..., Any], *arguments: Any) -> None:
        """Make unpickling call `lookup(*arguments)` to get this object, instead of copying it."""
        _lookups.setdefault(id(self), (self, lookup, arguments))

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if id(self) in _lookups:
            return _lookups[id(self)][1:]
        return super().__reduce_ex__(protocol)
