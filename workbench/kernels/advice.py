"""Turns numba's pages of report into one line that says what to write."""

import os
import re

from workbench.kernels.reach import PACKAGE

_CAUSE = re.compile(r"^\s*(>>> .*|(?:Unknown|Untyped|Cannot|Invalid|Use of|NameError).*)", re.M)
_PLACE = re.compile(r'File "([^"\n]+)", line (\d+)')
_CALL = re.compile(r">>> (\w+)\((.*)\)")
_READ = re.compile(r"Unknown attribute '(?P<name>\w+)' of type (?P<type>\w+)\((?P<known>.*)\)")
_WRITE = re.compile(r"Cannot resolve setattr: \(State\((?P<known>.*)\)\)\.(?P<name>\w+)")

_WHERE = "runs differ, so use where(…), & and | in place of if, and and or"
_IN_PLACE_OF = {
    **{name: name for name in ("sqrt", "log", "exp", "floor", "where", "maximum", "minimum")},
    "max": "maximum",
    "min": "minimum",
    "argmax": "pick_largest",
}
_OTHER_WAYS = {
    "pow": "write x * x, sqrt(x) or exp(y * log(x))",
    "float": "the value is a float already",
    "int": "use floor from workbench.compiled",
    "sum": "add up in a loop over range(s.arms)",
}
NO_LIBRARIES = "use the functions of workbench.compiled, not those of NumPy, math or random"


def gist(report: str) -> str:
    """The innermost cause, after the user's file and line where the report has them."""
    text = re.sub(r"\x1b\[\d+m", "", report)
    first = _PLACE.search(text)
    head = text[: first.start()] if first else text
    cause = (_CAUSE.findall(head) or head.strip().splitlines() or ["no reason given"])[-1].strip()
    if first is None or cause.startswith("NameError"):  # numba places that one at the caller
        return cause
    places = [(os.path.abspath(file), line) for file, line in _PLACE.findall(text)]
    own = [place for place in places if not place[0].startswith(PACKAGE)]
    if not own and (slip := _bad_result(cause)):
        return slip
    file, line = (own or places)[0]
    return f"{file}, line {line}: {_reworded(cause)}"


def _bad_result(cause: str) -> str:
    """numba places a rule's wrong result, or its allocation, in the engine's code that calls it."""
    call = _CALL.match(cause)
    if call is None:
        return ""
    if call[1] == "setitem":
        return "index(s, a, t) must be written, and must return one number for the arm a"
    if "none" in call[2].split(", "):
        return "choose(s, t, luck) must be written, and must return an arm; or inherit from Indexed"
    if call[2].startswith("State("):
        return f"{call[1]} does something that a compiled rule cannot, such as making a list"
    return ""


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
    name = call[1]
    if name in ("bool", "truth", "not_"):
        return _WHERE
    refusal = f"{cause[4:]} is not available in a compiled rule"
    if name in _IN_PLACE_OF:
        return f"{refusal}; use {_IN_PLACE_OF[name]} from workbench.compiled"
    return f"{refusal}; {_OTHER_WAYS[name]}" if name in _OTHER_WAYS else refusal


def _unknown_field(name: str, known: str) -> str:
    if name == "q":
        remedy = "Inherit from Estimating, which keeps q"
    else:
        remedy = f"Name it in arm_fields or run_fields, or make it a parameter: {name}: float = 1.0"
    return f"there is no s.{name}; s has arms, {known}. {remedy}"
