"""Refuses unknown keyword arguments with the same message as unknown keys in a file."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from typing import ParamSpec, TypeVar

from workbench.base.declare.errors import InputError, nearest, quoted
from workbench.base.declare.kinds import plain_key

P = ParamSpec("P")
T = TypeVar("T")
_OWNERS = ("self", "cls")


def unknown_key(written: str, known: Iterable[str]) -> InputError:
    """Return an error that names an unknown key and suggests a known one."""
    return InputError(f"unknown key {quoted(written)}; {nearest(plain_key(written), known)}")


def check_keys(given: Iterable[str], known: Collection[str]) -> None:
    """Raise `InputError` for the first key that is not known."""
    for key in given:
        if key not in known:
            raise unknown_key(key, known)


def checks_fields(kind: type[T]) -> type[T]:
    """Decorate a dataclass so that an unknown keyword argument raises `InputError` with a hint."""
    kind.__init__ = checks_keys(kind.__init__)  # type: ignore[method-assign]
    return kind


def checks_keys(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function so that an unknown keyword argument raises `InputError` with a hint."""
    known = [name for name in inspect.signature(function).parameters if name not in _OWNERS]

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        check_keys(keywords, known)
        return function(*arguments, **keywords)

    return checked
