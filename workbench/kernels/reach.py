"""Finds the functions and constants that a rule uses, which become part of its machine code."""

import dis
import functools
import importlib
import itertools
import os
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
# The compiler gives these modules' functions their instructions, and never reads their bodies.
PRIMITIVES = ("workbench.kernels.lanes", "workbench.kernels.memory")
# numba knows these, and their versions are part of every cache key.
_LIBRARIES = ("builtins", "cmath", "math", "numba", "numpy", "operator", "_operator")


class CodeNames(NamedTuple):
    """The names in a function's code, in the order in which it uses them."""

    globals: tuple[str, ...]
    attributes: tuple[str, ...]
    passed_on: frozenset[str]  # used as a whole, and not just for one of their attributes


def codes(code: CodeType) -> Iterator[CodeType]:
    """Yield a function's code, and that of every function written inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


@functools.lru_cache(4096)
def names_in(code: CodeType) -> CodeNames:
    """Return the globals and the attributes that a function's code reads."""
    global_names = []
    attributes = []
    passed_on = set()
    for inner in codes(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for step, following in itertools.pairwise(steps):
            if step.opname == "LOAD_GLOBAL":
                global_names.append(step.argval)
            elif reads_attribute(step):
                attributes.append(step.argval)
            elif step.opname != "LOAD_DEREF":
                continue
            if not reads_attribute(following):
                passed_on.add(step.argval)
    return CodeNames(
        tuple(dict.fromkeys(global_names)), tuple(dict.fromkeys(attributes)), frozenset(passed_on)
    )


def reads_attribute(step: dis.Instruction) -> bool:
    """Tell whether an instruction reads an attribute of the value before it."""
    return step.opname in ("LOAD_ATTR", "LOAD_METHOD")


def outside_values(function: FunctionType) -> dict[str, Any]:
    """Return the present values of the globals and enclosing variables that a function reads."""
    code, scope = function.__code__, function.__globals__
    values = {name: scope[name] for name in names_in(code).globals if name in scope}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return values | {name: cell.cell_contents for name, cell in cells}


def attributes_read(module: ModuleType, names: CodeNames) -> dict[str, Any]:
    """Return the attributes of `module` that a function may read, given the `names` in its code."""
    return {name: getattr(module, name) for name in names.attributes if hasattr(module, name)}


def is_built_in(function: FunctionType) -> bool:
    """Tell whether a function was written in this package, and not by a user."""
    return function.__code__.co_filename.startswith(PACKAGE)


def places_of(owner: object, *names: str) -> dict[str, str]:
    """Return the file and line of each of these functions of `owner` that a user has written."""
    functions = {name: getattr(owner, name, None) for name in names}
    return {
        name: f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"
        for name, function in functions.items()
        if isinstance(function, FunctionType) and not is_built_in(function)
    }


def library_name(value: Any) -> str | None:
    """Return the full name of a module, function or type that numba knows, or else None."""
    if isinstance(value, ModuleType):
        return value.__name__ if value.__name__.partition(".")[0] in _LIBRARIES else None
    name = getattr(value, "__name__", None)
    if not callable(value) or not isinstance(name, str):
        return None
    home = getattr(value, "__module__", None) or "numpy"  # older ufuncs name no module
    is_known = home in PRIMITIVES or home.partition(".")[0] in _LIBRARIES
    if is_known and getattr(sys.modules.get(home), name, None) is value:
        return f"{home}.{name}"
    return None


def _numba_is_loaded() -> bool:
    """Tell whether anything has imported numba. If not, no function can use it yet."""
    if "numba" not in sys.modules:
        return False
    importlib.import_module("numba")  # waits, if another thread is still importing it
    return True


def is_jitted(value: Any) -> bool:
    """Tell whether a value is a function under numba's `@njit`."""
    if not _numba_is_loaded():
        return False
    from numba.extending import is_jitted

    return bool(is_jitted(value))


def is_overloaded(function: FunctionType) -> bool:
    """Tell whether a user's `@overload` gives numba other code than the function's own."""
    if is_built_in(function) or not _numba_is_loaded():
        return False
    from workbench.kernels.numba_internals.users_code import has_overload

    return has_overload(function)


def users_functions(*rules: Any) -> list[FunctionType]:
    """Return the functions written by a user that are among these rules, or that they may call."""
    seen: dict[int, Any] = {}
    waiting = list(rules)
    while waiting:
        value = waiting.pop(0)
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, FunctionType):
            waiting += _may_hold_users_code(value)
        elif isinstance(value, tuple):
            waiting += value
        elif callable(value) and is_jitted(value):
            waiting.append(value.py_func)
    return [one for one in seen.values() if isinstance(one, FunctionType) and not is_built_in(one)]


def _may_hold_users_code(function: FunctionType) -> list[Any]:
    if is_built_in(function):  # it can know a user's rule only as something that it wraps
        return [cell.cell_contents for cell in function.__closure__ or ()]
    names = names_in(function.__code__)
    values = list(outside_values(function).values())
    for value in values:  # the list grows, so that `a.b.helper` is found too
        if isinstance(value, ModuleType) and not library_name(value):
            read = attributes_read(value, names).values()
            values += [one for one in read if not any(one is known for known in values)]
    return values


def users_code_reads(attribute: str, *rules: Any) -> bool:
    """Tell whether a user's code in these rules names an attribute, as in `s.horizon`."""
    return any(attribute in names_in(one.__code__).attributes for one in users_functions(*rules))
