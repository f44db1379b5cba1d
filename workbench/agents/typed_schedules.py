"""Schedules typed as formulas, such as 1/t.

A formula becomes a short program for a stack machine that is part of every kernel with a schedule.
So it runs as machine code, on all lanes at once, and typing another one compiles nothing.
"""

from typing import NamedTuple

from workbench.base.declare import InputError
from workbench.base.expressions.evaluator import Evaluator
from workbench.base.expressions.syntax import Term, Vocabulary, names_in, parse
from workbench.kernels.lanes import Lanes, Numbers, lanes, sqrt, where
from workbench.kernels.operations import FUNCTIONS, least, most, power, safe_exp, safe_log

# Operations that put a value on the stack, that change its top, and that take values off it.
NUMBER, COUNT = range(2)
SWAP, ROOT, LOG, EXP, SIZE, SQUARE = range(2, 8)
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, LEAST, MOST, BELOW, UP_TO, EQUAL, CHOOSE = range(8, 19)

_DEPTH = 5  # the stack's size; it is small, so that it fits in registers
_VOCABULARY = Vocabulary(("t", "n", "k", "horizon"), FUNCTIONS)
_OF_ONE = {"sqrt": ROOT, "log": LOG, "exp": EXP, "abs": SIZE, "square": SQUARE}
_OF_TWO = {
    "+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "**": POWER, "min": LEAST, "max": MOST,
    "<": BELOW, "<=": UP_TO, "==": EQUAL, "and": MULTIPLY,
}  # fmt: skip


def _changed(operation: float, x: Lanes) -> Lanes:
    if operation == ROOT:
        return sqrt(x)
    if operation == LOG:
        return safe_log(x)
    if operation == EXP:
        return safe_exp(x)
    return abs(x) if operation == SIZE else x * x


def _combined(operation: float, left: Lanes, right: Lanes) -> Lanes:
    if operation == DIVIDE:
        return left / right
    if operation == MULTIPLY:
        return left * right
    if operation == ADD:
        return left + right
    if operation == SUBTRACT:
        return left - right
    if operation == POWER:
        return power(left, right)
    if operation == LEAST:
        return least(left, right)
    if operation == MOST:
        return most(left, right)
    if operation == BELOW:
        return lanes(left < right)
    return lanes(left <= right) if operation == UP_TO else lanes(left == right)


def evaluated(schedule: Numbers, count: Lanes) -> Lanes:
    """Evaluate a typed schedule at `count`, by running the program in `schedule[1:]`.

    The variables `a` to `e` are the stack, with `a` on top.
    """
    a = b = c = d = e = lanes(0.0)
    for at in range(1, len(schedule), 2):
        operation = schedule[at]
        if operation == NUMBER:
            a, b, c, d, e = lanes(schedule[at + 1]), a, b, c, d
        elif operation == COUNT:
            a, b, c, d, e = count, a, b, c, d
        elif operation == SWAP:
            a, b = b, a
        elif operation < ADD:
            a = _changed(operation, a)
        elif operation == CHOOSE:
            a = where(a != 0.0, b, c)
            b = d
            c = e
        else:
            a = _combined(operation, b, a)
            b = c
            c = d
            d = e
    return a


class _Code(NamedTuple):
    words: tuple[float, ...]  # an operation and its number, by turns
    depth: int  # how many places on the stack it needs

    def then(self, operation: int) -> "_Code":
        return _Code((*self.words, operation, 0.0), self.depth)


def _number(value: float) -> _Code:
    return _Code((NUMBER, float(value)), 1)


def _stacked(*parts: _Code) -> _Code:
    words = tuple(word for part in parts for word in part.words)
    return _Code(words, max(below + part.depth for below, part in enumerate(parts)))


def _pair(operation: int, left: _Code, right: _Code) -> _Code:
    """Return the code of an operation on two values. The deeper goes first, to save stack."""
    if right.depth > left.depth:
        return _stacked(right, left).then(SWAP).then(operation)
    return _stacked(left, right).then(operation)


class _Programmer(Evaluator[_Code]):
    """An evaluator that turns each term into the program that puts it on the stack."""

    def __init__(self, known: dict[str, int]) -> None:
        super().__init__()
        self._known = known

    def constant(self, value: float | str) -> _Code:
        return _number(float(value))

    def named(self, name: str) -> _Code:
        return _number(self._known[name]) if name in self._known else _Code((COUNT, 0.0), 1)

    def applied(self, function: str, arguments: list[_Code]) -> _Code:
        match function:
            case "where":
                return _stacked(*reversed(arguments)).then(CHOOSE)
            case "negative":
                return _pair(MULTIPLY, arguments[0], _number(-1))
            case ">" | ">=":
                return self.applied(function.replace(">", "<"), arguments[::-1])
            case "!=":
                return _pair(EQUAL, _pair(EQUAL, *arguments), _number(0))
        if function in _OF_ONE:
            return arguments[0].then(_OF_ONE[function])
        return _pair(_OF_TWO[function], *arguments)


def _parsed(text: str) -> Term:
    if not text.strip():
        raise InputError("is empty")
    return parse(text.strip(), _VOCABULARY)


def program(text: str, arms: int, horizon: int) -> tuple[float, ...]:
    """Translate a formula to a stack program for `evaluated`. `arms` is the value of `k`."""
    code = _Programmer({"k": arms, "horizon": horizon}).value(_parsed(text))
    if code.depth > _DEPTH:
        raise InputError("has too many brackets within brackets for a schedule")
    return code.words


def check_in_t(text: str) -> None:
    """Raise if the text is not a valid formula in the step t."""
    program(text, 1, 1)
    if "n" in names_in(_parsed(text)):
        raise InputError("changes with the step, so write t in place of n")


def check_in_n(text: str) -> None:
    """Raise if the text is not a valid formula in the arm's count n."""
    program(text, 1, 1)
    if "t" in names_in(_parsed(text)):
        raise InputError("changes with the arm's count of rewards, so write n in place of t")
