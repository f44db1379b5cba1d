"""Hashes everything that a rule's machine code depends on, apart from the toolchain.

Only values of known types can be read. Any other value is *opaque*: it is known by its address, so
the fingerprint holds for this process alone and the code is not cached. That way, no edit can be
hidden by old code in the cache.
"""

import ctypes
import dataclasses
import enum
import hashlib
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from workbench.kernels import reach

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice)


class Fingerprint(NamedTuple):
    """The hash of a rule's code and constants, with what is needed to tell if it may be cached."""

    digest: str
    is_built_in: bool  # it reaches no user's code, so its fingerprint never changes
    opaque: tuple[Any, ...]  # the digest holds only while these objects are alive


def fingerprint(rule: Callable[..., Any]) -> Fingerprint:
    """Return a hash of a rule, covering every function and constant that it uses."""
    describer = _Describer()
    description = repr(describer.describe(rule))
    digest = hashlib.sha256(description.encode()).hexdigest()
    return Fingerprint(digest, describer.is_built_in, tuple(describer.opaque))


class _Describer:
    """Turns values into nested lists of plain ones, whose `repr` leaves nothing out."""

    def __init__(self) -> None:
        self.is_built_in = True
        self.opaque: list[Any] = []
        self._functions: dict[FunctionType, int] = {}

    def describe(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if name := reach.library_name(value):
            return ["library", name]
        if isinstance(value, FunctionType) and not reach.is_overloaded(value):
            return self._function(value)
        if reach.is_jitted(value):
            from workbench.kernels.numba_internals.users_code import jit_options

            return ["jitted", repr(jit_options(value)), self.describe(value.py_func)]
        if isinstance(value, CodeType):
            return self._code(value)
        if isinstance(value, type):
            return self._class(value)
        return self._data(value)

    def _data(self, value: Any) -> Any:
        if isinstance(value, enum.Enum):
            return ["member", self._class(type(value)), value.name]
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            content = hashlib.sha256(value.tobytes()).hexdigest()
            return [type(value).__name__, repr(value.dtype), value.shape, content]
        if isinstance(value, np.dtype):
            return ["dtype", repr(value)]
        if isinstance(value, tuple):
            return [self.describe(type(value)), *map(self.describe, value)]
        if isinstance(value, frozenset):
            return ["set", *sorted(repr(self.describe(item)) for item in value)]
        if dataclasses.is_dataclass(value) and _is_ours(type(value)):
            fields = (getattr(value, field.name) for field in dataclasses.fields(value))
            return [self._class(type(value)), *map(self.describe, fields)]
        return self._by_address(value)

    def _class(self, value: type) -> Any:
        if issubclass(value, enum.Enum):
            members = value.__members__.items()
            values = [(name, self.describe(member.value)) for name, member in members]
            return ["enum", value.__name__, issubclass(value, int), values]
        if issubclass(value, tuple) and hasattr(value, "_fields"):
            return ["named tuple", value.__name__, value._fields]
        if issubclass(value, ctypes.Structure):
            fields = [
                (name, getattr(value, name).offset, repr(kind)) for name, kind, *_ in value._fields_
            ]
            return ["struct", value.__name__, fields]
        if _is_ours(value):
            return ["class", value.__module__, value.__qualname__]
        return self._by_address(value)

    def _function(self, function: FunctionType) -> Any:
        if function in self._functions:
            return ["again", self._functions[function]]
        self._functions[function] = len(self._functions)
        code = function.__code__
        keywords = tuple((function.__kwdefaults__ or {}).items())
        parts = [self._code(code), self.describe((function.__defaults__, keywords))]
        if not reach.is_built_in(function):
            self.is_built_in = False
            # A failed check names the user's file and line, so those are in the machine code.
            parts += [code.co_filename, *(list(one.co_lines()) for one in reach.codes(code))]
        names = reach.names_in(code)
        for name, value in reach.outside_values(function).items():
            parts.append((name, self._named(name, value, names, ())))
        return parts

    def _named(self, name: str, value: Any, names: reach.CodeNames, within: tuple[Any, ...]) -> Any:
        if not isinstance(value, ModuleType) or reach.library_name(value):
            return self.describe(value)
        if value in within:  # modules that import each other
            return ["module", within.index(value)]
        read = reach.attributes_read(value, names).items()
        parts = [(key, self._named(key, item, names, (*within, value))) for key, item in read]
        if name in names.passed_on:  # another function may read anything from this module
            return [parts, self._by_address(value), [id(item) for item in self._kept(value)]]
        return parts

    def _kept(self, module: ModuleType) -> list[Any]:
        items = list(vars(module).values())
        self.opaque += items
        return items

    def _code(self, code: CodeType) -> Any:
        arguments = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
        names = code.co_names, code.co_freevars
        constants = [self.describe(constant) for constant in code.co_consts]
        return [code.co_code, code.co_exceptiontable, arguments, names, constants]

    def _by_address(self, value: Any) -> Any:
        self.opaque.append(value)
        return ["opaque", id(value)]


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("workbench.")
