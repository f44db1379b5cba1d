"""Turns numba's long error report into one line: where the mistake is, and how to fix it."""

import builtins
import dis
import itertools
import os
import re
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from workbench.kernels import reach

_CAUSE = re.compile(r"^\s*(>>> .*|(?:Unknown|Untyped|Cannot|Invalid|Use of|NameError).*)", re.M)
_PLACE = re.compile(r'File "([^"\n]+)", line (\d+)')
_CALL = re.compile(r">>> (\w+)\((.*)\)")
_READ = re.compile(r"Unknown attribute '(?P<name>\w+)' of type (?P<type>\w+)\((?P<known>.*)\)")
_WRITE = re.compile(r"Cannot resolve setattr: \(State\((?P<known>.*)\)\)\.(?P<name>\w+)")

NO_LIBRARIES = "use the functions of workbench.compiled, not those of NumPy, math or random"
NO_EFFECTS = "a compiled rule cannot raise, print or allocate"
_WHERE = "runs differ, so use where(…), & and | in place of if, and and or"
_SAME_NAMES = ("sqrt", "log", "exp", "erf", "floor", "ceil", "where", "maximum", "minimum")
_IN_PLACE_OF = {
    **{name: name for name in _SAME_NAMES},
    "max": "maximum",
    "min": "minimum",
    "argmax": "pick_largest",
    "int": "floor",
    "random": "uniform(luck)",
}
_OTHER_WAYS = {
    "pow": "write x * x, sqrt(x) or exp(y * log(x))",
    "float": "the value is a float already",
    "sum": "add up in a loop over range(s.arms)",
    "round": "write floor(x + 0.5)",
    "floordiv": "write floor(x / y)",
    "mod": "write x - floor(x / y) * y",
    "rshift": "a draw takes luck, as in uniform(fork(luck, 0))",
}
_ONE_AT_A_TIME = "take one value at a time, as s.field[a] or s.matrix[i][j], in a loop if need be"
_CONTAINERS = ("BUILD_LIST", "BUILD_SET", "BUILD_MAP", "BUILD_CONST_KEY_MAP")
# A library's function of this name compiles, if its arguments are the same in every run.
_MAY_COMPILE = ("sqrt", "log", "log1p", "exp", "pow", "sin", "cos", "tanh", "floor", "ceil")


def explain_report(report: str, rule: Any) -> str:
    """Return the innermost cause in numba's report on a `rule`, with the user's file and line."""
    text = re.sub(r"\x1b\[\d+m", "", report)
    first = _PLACE.search(text)
    head = text[: first.start()] if first else text
    cause = (_CAUSE.findall(head) or head.strip().splitlines() or ["no reason given"])[-1].strip()
    functions = reach.users_functions(rule)
    users_files = {os.path.abspath(function.__code__.co_filename) for function in functions}
    places = [(os.path.abspath(file), line) for file, line in _PLACE.findall(text)]
    own = [place for place in places if place[0] in users_files]
    is_in_library = bool(places) and not places[0][0].startswith((reach.PACKAGE, *users_files))
    # For these, numba names the caller's line or its own, so the user's code is searched.
    is_misplaced = not own or is_in_library or cause.startswith("NameError")
    if is_misplaced and (mistake := _first_mistake(functions)):
        return mistake
    if not own and (mistake := _bad_result(cause, functions)):
        return mistake
    if not places:
        return cause
    file, line = (own or places)[0]
    return f"{file}, line {line}: {_reworded(cause)}"


def explain_unplaced(cause: str, rule: Any) -> str:
    """Add the likely place in the user's code to a compile error that names no line."""
    functions = reach.users_functions(rule)
    if not functions:
        return cause
    places = "; ".join(dict.fromkeys(map(_place, functions)))
    return _first_mistake(functions) or f"{cause} (in {places})"


def _place(function: FunctionType, line: int | None = None) -> str:
    code = function.__code__
    return f"{code.co_filename}, line {line or code.co_firstlineno}"


def _first_mistake(functions: list[FunctionType]) -> str:
    """Describe the first thing in the user's code that cannot be compiled, or return ""."""
    found = (
        f"{_place(function, step.positions and step.positions.lineno)}: {mistake}"
        for function in functions
        for step, following in _instructions(function)
        if (mistake := _mistake(function, step, following))
    )
    return next(found, "")


def _instructions(function: FunctionType) -> Iterator[tuple[dis.Instruction, dis.Instruction]]:
    for code in reach.codes(function.__code__):
        yield from itertools.pairwise(dis.get_instructions(code))


def _mistake(function: FunctionType, step: dis.Instruction, following: dis.Instruction) -> str:
    if step.opname in _CONTAINERS:
        return f"{NO_EFFECTS}, so it has no lists; use a tuple, or name a field in arm_fields"
    if step.opname == "RAISE_VARARGS":
        return f"{NO_EFFECTS}; check the parameters in a method check(self)"
    if step.opname != "LOAD_GLOBAL":
        return ""
    name = step.argval
    if name == "print":
        return f"{NO_EFFECTS}; run it with workbench.compiled.debug, where print works"
    if name == "self":
        return "a compiled rule has no self; read a parameter as s.name"
    if name not in function.__globals__:
        remedy = "import it from workbench.compiled, or define it in the file"
        return "" if hasattr(builtins, name) else f"the name {name} is not defined; {remedy}"
    value = function.__globals__[name]
    if isinstance(value, ModuleType) and reach.reads_attribute(following):
        name, home = following.argval, value.__name__
        value = getattr(value, name, None)
    else:
        home = getattr(value, "__module__", None) or ""
    is_call = callable(value) or name == "random"  # as in np.random.normal()
    if home.partition(".")[0] in ("numpy", "math", "random") and is_call:
        return "" if name in _MAY_COMPILE else _with_remedy(name, name, NO_LIBRARIES)
    return ""


def _bad_result(cause: str, functions: list[FunctionType]) -> str:
    """Explain an error that comes from a user's rule returning the wrong type, or return "".

    numba reports such an error in the engine's code that uses the result.
    """
    call = _CALL.match(cause)
    if call is None:
        return ""
    if call[1] == "setitem":
        name = "index"
        remedy = "index(s, a, t) must be written, and must return one number for the arm a"
    elif "none" in call[2].split(", "):
        name = "choose"
        remedy = (
            "choose(s, t, luck) must be written, and must return an arm; or inherit from Indexed"
        )
    elif call[2].startswith("State("):
        name = call[1]
        remedy = f"{name} does something that a compiled rule cannot; use only numbers and fields"
    else:
        return ""
    written = (f"{_place(one)}: " for one in functions if one.__name__ == name)
    return next(written, "") + remedy


def _reworded(cause: str) -> str:
    if read := _READ.match(cause):
        if read["type"] == "State":
            return _unknown_field(read["name"], read["known"])
        if read["type"] == "Feedback":
            return f"there is no got.{read['name']}; it has arm, reward, n, mean, step and luck"
    if written := _WRITE.match(cause):
        if written["name"] not in written["known"].split(", "):
            return _unknown_field(written["name"], written["known"])
        return f"s.{written['name']} cannot be assigned: only run fields can, or one arm of a field"
    call = _CALL.match(cause)
    if call is None:
        return cause
    name, arguments = call.groups()
    if name in ("bool", "truth", "not_"):
        return _WHERE
    remedy = "check its arguments, and use the functions of workbench.compiled"
    if name in ("getitem", "setitem") and arguments.startswith(("Lanes", "float64")):
        remedy = "this is one number already, so it takes no index"
    elif "Row" in arguments:
        remedy = _ONE_AT_A_TIME
    return _with_remedy(name, cause[4:], remedy)


def _with_remedy(name: str, shown: str, usual_remedy: str) -> str:
    """Return a message that the function `name` cannot be used in a rule, and what to use."""
    remedy = _OTHER_WAYS.get(name, usual_remedy)
    if name in _IN_PLACE_OF:
        remedy = f"use {_IN_PLACE_OF[name]} from workbench.compiled"
    return f"{shown} is not available in a compiled rule; {remedy}"


def _unknown_field(name: str, known: str) -> str:
    if name == "q":
        remedy = "Inherit from Estimating, which keeps q"
    elif name == "arm_features":
        remedy = "Use a testbed whose arms have features"
    else:
        remedy = f"Name it in arm_fields or run_fields, or make it a parameter: {name}: float = 1.0"
    return f"there is no s.{name}; s has arms, {known}. {remedy}"
