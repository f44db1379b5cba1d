"""Schedules typed as formulas, such as 1/t.

A formula becomes a short program for a stack machine that is part of every kernel with a schedule.
So it runs as machine code, on all lanes at once, and typing another one compiles nothing.
"""

import ast
import functools
from typing import NamedTuple

from workbench.agents.expression import PLAIN_FUNCTIONS, Expression, safe_exp, safe_log
from workbench.declare import InputError
from workbench.kernels.lanes import Lanes, Numbers, lanes, maximum, minimum, sqrt, where

# Operations that put a value on the stack, that change its top, and that take values off it.
NUMBER, COUNT = range(2)
SWAP, ROOT, LOG, EXP, SIZE, SQUARE = range(2, 8)
ADD, SUBTRACT, MULTIPLY, DIVIDE, LEAST, MOST, BELOW, UP_TO, EQUAL, CHOOSE = range(8, 18)

_DEPTH = 5  # of the stack, which lives in registers
_VARIABLES = dict.fromkeys(("t", "n", "k", "horizon"), "")
_OF_ONE = {"sqrt": ROOT, "log": LOG, "exp": EXP, "abs": SIZE}
_SIGNS = {ast.Add: ADD, ast.Sub: SUBTRACT, ast.Mult: MULTIPLY, ast.Div: DIVIDE}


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
    if operation == LEAST:
        return minimum(left, right)
    if operation == MOST:
        return maximum(left, right)
    if operation == BELOW:
        return lanes(left < right)
    return lanes(left <= right) if operation == UP_TO else lanes(left == right)


def evaluated(schedule: Numbers, count: Lanes) -> Lanes:
    """The value of the `program` that follows a schedule's code. `a` is the top of the stack."""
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
    depth: int  # of the stack that it needs

    def then(self, operation: int) -> "_Code":
        return _Code((*self.words, operation, 0.0), self.depth)


def _number(value: float) -> _Code:
    return _Code((NUMBER, float(value)), 1)


def _stacked(*parts: _Code) -> _Code:
    words = tuple(word for part in parts for word in part.words)
    return _Code(words, max(below + part.depth for below, part in enumerate(parts)))


def _pair(operation: int, left: _Code, right: _Code) -> _Code:
    """The deeper side goes first, which keeps the stack shallow."""
    if right.depth > left.depth:
        return _stacked(right, left).then(SWAP).then(operation)
    return _stacked(left, right).then(operation)


def _compared(left: _Code, sign: ast.cmpop, right: _Code) -> _Code:
    if isinstance(sign, ast.Gt | ast.GtE):
        left, right = right, left
    if isinstance(sign, ast.Eq):
        return _pair(EQUAL, left, right)
    if isinstance(sign, ast.NotEq):
        return _pair(EQUAL, _pair(EQUAL, left, right), _number(0))
    return _pair(BELOW if isinstance(sign, ast.Lt | ast.Gt) else UP_TO, left, right)


def _called(name: str, arguments: list[_Code]) -> _Code:
    if name in _OF_ONE:
        return arguments[0].then(_OF_ONE[name])
    if name == "where":
        return _stacked(*reversed(arguments)).then(CHOOSE)
    return functools.reduce(functools.partial(_pair, LEAST if name == "min" else MOST), arguments)


def _code(node: ast.expr, known: dict[str, int]) -> _Code:
    """Of a tree that `Expression` has checked."""
    match node:
        case ast.Constant(int() | float() as value):
            return _number(value)
        case ast.Name(name):
            return _number(known[name]) if name in known else _Code((COUNT, 0.0), 1)
        case ast.UnaryOp(sign, operand):
            factor = _number(-1 if isinstance(sign, ast.USub) else 1)
            return _pair(MULTIPLY, _code(operand, known), factor)
        case ast.BinOp(base, ast.Pow(), ast.Constant(2)):
            return _code(base, known).then(SQUARE)
        case ast.BinOp(base, ast.Pow(), exponent):
            return _pair(MULTIPLY, _code(base, known).then(LOG), _code(exponent, known)).then(EXP)
        case ast.BinOp(left, sign, right):
            return _pair(_SIGNS[type(sign)], _code(left, known), _code(right, known))
        case ast.Compare(left, signs, others):
            sides = [_code(side, known) for side in (left, *others)]
            tests = map(_compared, sides, signs, sides[1:])
            return functools.reduce(functools.partial(_pair, MULTIPLY), tests)
        case ast.Call(ast.Name(name), arguments):
            return _called(name, [_code(argument, known) for argument in arguments])
    raise AssertionError(node)


def _expression(text: str) -> Expression:
    return Expression(text, (), _VARIABLES, PLAIN_FUNCTIONS)


def program(text: str, arms: int, horizon: int) -> tuple[float, ...]:
    """For `evaluated`. `arms` and `horizon` are the values of `k` and `horizon`."""
    code = _code(_expression(text).tree, {"k": arms, "horizon": horizon})
    if code.depth > _DEPTH:
        raise InputError("has too many brackets within brackets for a schedule")
    return code.words


def check_in_t(text: str) -> None:
    program(text, 1, 1)
    if "n" in _expression(text).used:
        raise InputError("changes with the step, so write t in place of n")


def check_in_n(text: str) -> None:
    program(text, 1, 1)
    if "t" in _expression(text).used:
        raise InputError("changes with the arm's count of rewards, so write n in place of t")
