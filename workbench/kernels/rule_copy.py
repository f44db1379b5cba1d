"""Makes fresh copies of users' functions for numba to compile.

numba remembers what it has compiled for a function object, with the helpers and constants of that
moment. A copy is new to it, so a helper that a notebook has since redefined is never reused.
"""

from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from workbench.kernels import reach
from workbench.kernels.fingerprint import fingerprint
from workbench.kernels.numba_internals.users_code import jit_options


class RuleCopy:
    """A copy of a rule as it is now, in `kernel`. `functions` has it and all that it calls."""

    def __init__(self, rule: Any) -> None:
        self.functions: list[FunctionType] = []
        self._copies: dict[Any, Any] = {}
        self.kernel: FunctionType = self._function(rule)
        self.functions.append(self.kernel)

    def _value(self, value: Any, names: reach.CodeNames) -> Any:
        if reach.library_name(value):
            return value
        if isinstance(value, FunctionType) and not reach.is_overloaded(value):
            if value not in self._copies:
                self.functions.append(self._function(value))
            return self._copies[value]
        if reach.is_jitted(value):
            return self._jitted(value)
        if isinstance(value, ModuleType):
            return self._module(value, names)
        if isinstance(value, np.ndarray):
            return value.copy()
        if type(value) is tuple:
            return tuple(self._value(item, names) for item in value)
        return value

    def _function(self, function: FunctionType) -> FunctionType:
        code = function.__code__
        names = reach.names_in(function.__code__)
        outside = reach.outside_values(function)
        if reach.is_built_in(function) and fingerprint(function).is_built_in:
            # It cannot change, so what numba has compiled for an earlier kernel is used again.
            self._copies[function] = function
            for value in outside.values():
                self._value(value, names)
            return function
        scope = dict(function.__globals__)
        cells = {name: CellType() for name in code.co_freevars}
        copy = FunctionType(code, scope, None, function.__defaults__, tuple(cells.values()))
        copy.__kwdefaults__ = function.__kwdefaults__
        self._copies[function] = copy
        for name, value in outside.items():
            if name in cells:
                cells[name].cell_contents = self._value(value, names)
            else:
                scope[name] = self._value(value, names)
        return copy

    def _jitted(self, dispatcher: Any) -> Any:
        """Copy an `@njit` function with its options, but not its cache, which misses edits."""
        if dispatcher not in self._copies:
            self._copies[dispatcher] = dispatcher  # in case it calls itself
            copy = self._function(dispatcher.py_func)
            self._copies[dispatcher] = numba.jit(**jit_options(dispatcher))(copy)
        return self._copies[dispatcher]

    def _module(self, module: ModuleType, names: reach.CodeNames) -> ModuleType:
        if (module, names) not in self._copies:
            copy = self._copies[module, names] = ModuleType(module.__name__)
            vars(copy).update(vars(module))
            for name, value in reach.attributes_read(module, names).items():
                setattr(copy, name, self._value(value, names))
        found: ModuleType = self._copies[module, names]
        return found
