"""Looks for signs that a user's class takes random numbers from outside the `rng` it is given.

Only replaying a run can prove that. A replay repeats whatever the class prints or records, so it is
done only after such a sign.
"""

import contextlib
import random
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType

import numpy as np

from workbench.kernels import reach

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_SOURCES = {
    "default_rng",
    "Generator",
    "RandomState",
    "Random",
    "SystemRandom",
    "secrets",
    "urandom",
}
_KNOWN_PACKAGES = {*sys.stdlib_module_names, "numpy", "workbench"}


def may_have_own_generator(kind: type) -> bool:
    """Tell whether a class's code uses a random generator, or a module that may have one."""
    waiting: list[object] = [kind]
    seen: dict[int, object] = {}
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen[id(value)] = value
        module = _module_of(value)
        if isinstance(value, _GENERATORS) or _SOURCES & set(_names(value, kind.__module__)):
            return True
        if module == kind.__module__ or isinstance(value, staticmethod | classmethod):
            waiting += _parts(value)
        elif module.partition(".")[0] not in _KNOWN_PACKAGES:
            return True
    return False


def _module_of(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return (value if isinstance(value, type | FunctionType) else type(value)).__module__ or ""


def _names(value: object, own_module: str) -> Iterator[str]:
    yield str(getattr(value, "__name__", ""))
    if isinstance(value, FunctionType) and value.__module__ == own_module:
        for code in reach.codes(value.__code__):
            yield from code.co_names


def _parts(value: object) -> list[object]:
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, FunctionType):
        with contextlib.suppress(ValueError):  # an enclosing variable has no value yet
            return [*reach.outside_values(value).values(), *(value.__defaults__ or ())]
    kinds = value.__bases__ if isinstance(value, type) else (type(value),)
    return [*kinds, *getattr(value, "__dict__", {}).values()]
