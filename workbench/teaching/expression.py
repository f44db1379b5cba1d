"""A lesson's arithmetic. It is parsed and walked, never handed to Python to run."""

import ast
import math
import unicodedata
import warnings
from collections.abc import Callable, Collection
from typing import Any, Protocol

import numpy as np

from workbench.declare import InputError, nearest
from workbench.declare.errors import quoted
from workbench.kernels.layout import Floats
from workbench.teaching.arithmetic import FUNCTIONS
from workbench.teaching.faults import LessonError, on_line

LONGEST = 500
DEEPEST = 40
RESULTS = ("score", "each", "curve", "trace")  # the functions that read the run
CONSTANTS = {"pi": math.pi}
Value = Floats | str  # an array of no dimension is one number

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_STRUCTURE = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.List, ast.Load)


class Scope(Protocol):
    def named(self, name: str) -> Value: ...

    def result(self, function: str, arguments: list[Value]) -> Value: ...


def numeric(value: Value) -> Floats:
    if isinstance(value, str):
        raise InputError(f"{quoted(value)} is text, where a number is needed")
    return value


def single(value: Value) -> float:
    numbers = numeric(value)
    if numbers.size != 1:
        raise InputError(f"this is a list of {numbers.size:,} numbers, where one is needed")
    return float(numbers.item())


class Expression:
    def __init__(self, text: str, line: int, known: Collection[str]) -> None:
        """`line` is its place in the file, and `known` the names that it may use."""
        self.text = text.replace("\n", " ").strip()
        self.line = line
        self.names: set[str] = set()
        self.reads_run = False  # by itself; a name that it uses may do so too
        with on_line(line):
            self._tree = self._parse()
            self._check(self._tree, [*known, *CONSTANTS], 1)

    def _parse(self) -> ast.expr:
        if len(self.text) > LONGEST:
            raise InputError(f"an expression may have at most {LONGEST} characters")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            reason = f"{quoted(self.text)} is not a complete expression"
            column = getattr(error, "offset", None) or 0
            if not (found := self.text[column - 1 : column]).isascii():  # from a word processor
                name = unicodedata.name(found, "one").lower()
                reason += f"; type a plain character in place of the {name}"
            raise InputError(reason) from None

    def _check(self, node: ast.AST, known: list[str], depth: int) -> None:
        if depth > DEEPEST:
            raise InputError(f"an expression may be nested at most {DEEPEST} deep")
        parts: list[ast.AST] = []
        match node:
            case ast.Constant(str()):
                pass
            case ast.Constant(int() | float() as number):
                if not abs(number) < 1e300:
                    raise InputError("a number is too large")
            case ast.Name(name):
                if name not in known:
                    raise InputError(f"unknown name {quoted(name)}; {nearest(name, known)}")
                self.names.add(name)
            case ast.Call(ast.Name(name), arguments, []):
                if name not in (*FUNCTIONS, *RESULTS):
                    hint = nearest("log" if name == "ln" else name, [*RESULTS, *FUNCTIONS])
                    raise InputError(f"unknown function {quoted(name)}; {hint}")
                self.reads_run |= name in RESULTS
                parts += arguments
            case ast.BitXor():
                raise InputError("write a power as **, not ^")
            case _ if isinstance(node, _STRUCTURE) or type(node) in _OPERATORS:
                parts += ast.iter_child_nodes(node)
            case _:
                raise InputError(f"{quoted(self.text)} is not plain arithmetic")
        for part in parts:
            self._check(part, known, depth + 1)

    def value(self, scope: Scope) -> Value:
        try:
            with on_line(self.line), np.errstate(all="ignore"):
                return _value(self._tree, scope)
        except RecursionError:
            raise LessonError(self.line, "too many values depend on each other") from None

    def numbers(self, scope: Scope) -> Floats:
        with on_line(self.line):
            return np.atleast_1d(numeric(self.value(scope)))

    def number(self, scope: Scope) -> float:
        with on_line(self.line):
            return single(self.value(scope))

    def holds(self, scope: Scope) -> bool:
        """Of a list, whether every entry is true."""
        return bool(np.all(np.nan_to_num(self.numbers(scope)) != 0))


def _apply(function: Callable[..., Any], name: str, *values: Value) -> Floats:
    arguments = [numeric(value) for value in values]
    try:
        return np.asarray(function(*arguments), float)
    except InputError:
        raise
    except (TypeError, ValueError, IndexError):
        sizes = " and ".join(
            f"a list of {one.size:,}" if one.ndim else "a number" for one in arguments
        )
        raise InputError(f"{name} cannot take {sizes or 'nothing'}") from None


def _operate(operator: ast.AST, *values: Value) -> Floats:
    return _apply(_OPERATORS[type(operator)], "arithmetic", *values)


def _value(node: ast.expr, scope: Scope) -> Value:
    match node:
        case ast.Constant(str() as text):
            return text
        case ast.Constant(number):
            return np.asarray(number, float)
        case ast.Name(name):
            return np.asarray(CONSTANTS[name]) if name in CONSTANTS else scope.named(name)
        case ast.List(entries) if entries:
            return np.array([single(_value(entry, scope)) for entry in entries])
        case ast.UnaryOp(operator, operand):
            return _operate(operator, _value(operand, scope))
        case ast.BinOp(left, operator, right):
            return _operate(operator, _value(left, scope), _value(right, scope))
        case ast.BoolOp(operator, [first, *others]):
            result = _value(first, scope)
            for other in others:
                result = _operate(operator, result, _value(other, scope))
            return result
        case ast.Compare(first, operators, others):
            sides = [_value(side, scope) for side in (first, *others)]
            result = np.asarray(1.0)
            for relation, low, high in zip(operators, sides, sides[1:], strict=False):
                result = _operate(ast.And(), result, _operate(relation, low, high))
            return result
        case ast.IfExp(test, then, otherwise):
            condition = numeric(_value(test, scope))
            if condition.ndim == 0:
                return _value(then if condition else otherwise, scope)
            return _apply(np.where, "if", condition, _value(then, scope), _value(otherwise, scope))
        case ast.Call(ast.Name(name), arguments):
            values = [_value(argument, scope) for argument in arguments]
            if name in RESULTS:
                return scope.result(name, values)
            return _apply(FUNCTIONS[name], f"{name}()", *values)
    raise InputError("a list cannot be empty")
