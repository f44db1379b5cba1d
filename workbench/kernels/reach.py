"""What a rule reaches: the helpers and constants that become part of its machine code."""

import dis
import functools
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


class Names(NamedTuple):
    """The names in a function's code, in the order in which it uses them."""

    globals: tuple[str, ...]
    attributes: tuple[str, ...]
    passed_on: frozenset[str]  # used as a whole, and not just for one of their attributes


def codes(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions written inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


@functools.lru_cache(4096)
def names_in(code: CodeType) -> Names:
    global_names = []
    attributes = []
    passed_on = set()
    for inner in codes(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for step, following in itertools.pairwise(steps):
            if step.opname == "LOAD_GLOBAL":
                global_names.append(step.argval)
            elif _reads_attribute(step):
                attributes.append(step.argval)
            elif step.opname != "LOAD_DEREF":
                continue
            if not _reads_attribute(following):
                passed_on.add(step.argval)
    return Names(
        tuple(dict.fromkeys(global_names)), tuple(dict.fromkeys(attributes)), frozenset(passed_on)
    )


def _reads_attribute(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_ATTR", "LOAD_METHOD")


def outside_values(function: FunctionType) -> dict[str, Any]:
    """The globals and the enclosing variables that a function reads, as they are now."""
    code, scope = function.__code__, function.__globals__
    values = {name: scope[name] for name in names_in(code).globals if name in scope}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return values | {name: cell.cell_contents for name, cell in cells}


def attributes_read(module: ModuleType, names: Names) -> dict[str, Any]:
    """What a function with these names may read from a module, as in `compiled.exp(x)`."""
    return {name: getattr(module, name) for name in names.attributes if hasattr(module, name)}


def is_built_in(function: FunctionType) -> bool:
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
    """The full name of a module, function or type that the compiler knows by itself."""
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


def is_jitted(value: Any) -> bool:
    """Whether it is a function under `@njit`. If numba is not imported, there is none."""
    registry = sys.modules.get("numba.core.registry")
    return isinstance(value, getattr(registry, "CPUDispatcher", ()))


def is_overloaded(function: FunctionType) -> bool:
    """Whether a user's `@overload` gives numba other code than the function's own."""
    if is_built_in(function):
        return False
    templates = sys.modules.get("numba.core.typing.templates")
    registry = getattr(templates, "builtin_registry", None)
    for known, numba_type in getattr(registry, "globals", ()):
        if known is function:
            for template in numba_type.templates:
                overload = getattr(template, "_overload_func", None)
                if getattr(overload, "__module__", None) != "numba.core.extending":
                    return True
    return False
