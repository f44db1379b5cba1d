"""A lesson's expressions, whose values are numbers, lists or text."""

import math
from collections.abc import Callable, Collection
from typing import Any, Protocol

import numpy as np

from workbench.base.declare import InputError
from workbench.base.declare.errors import quoted
from workbench.base.expressions.evaluator import Evaluator
from workbench.base.expressions.syntax import Call, Vocabulary, functions_in, names_in, parse
from workbench.features.lessons.arithmetic import FUNCTIONS
from workbench.features.lessons.faults import LessonError, on_line
from workbench.kernels import operations
from workbench.kernels.layout import Floats

RESULTS = ("score", "each", "curve", "trace")  # the functions that read the run
CONSTANTS = {"pi": math.pi}
Value = Floats | str  # an array of no dimension is one number

_ARGUMENTS = operations.FUNCTIONS | dict.fromkeys([*RESULTS, *FUNCTIONS])
_LOGIC = {"or": np.logical_or, "not": np.logical_not}


class Scope(Protocol):
    """The source of the names and the results that an expression uses."""

    def named(self, name: str) -> Value:
        """Return the value of a slider, of a named value, or of `runs` or `steps`."""

    def result(self, function: str, arguments: list[Value]) -> Value:
        """Return the value of one of the functions in `RESULTS`."""


def numeric(value: Value) -> Floats:
    """Return a value that is a number or a list. Raise `InputError` if it is text."""
    if isinstance(value, str):
        raise InputError(f"{quoted(value)} is text, where a number is needed")
    return value


def single(value: Value) -> float:
    """Return a value as one float. Raise `InputError` if it is text or a longer list."""
    numbers = numeric(value)
    if numbers.size != 1:
        raise InputError(f"this is a list of {numbers.size:,} numbers, where one is needed")
    return float(numbers.item())


class LessonExpression:
    """An expression whose errors name its line in the lesson's file.

    Args:
        text: the expression as it is written.
        line: its line in the file.
        known: the names that it may use.
    """

    def __init__(self, text: str, line: int, known: Collection[str]) -> None:
        self.text = text.replace("\n", " ").strip()
        self.line = line
        try:
            self._whole = parse(self.text, Vocabulary([*known, *CONSTANTS], _ARGUMENTS, True))
        except InputError as error:
            raise LessonError(line, f"the expression {quoted(self.text)}: {error}") from None
        self.names = names_in(self._whole)
        # This is about the expression itself. A name that it uses may read the run too.
        self.reads_run = not functions_in(self._whole).isdisjoint(RESULTS)

    def value(self, scope: Scope) -> Value:
        """Evaluate the expression, giving a number, a list or text."""
        try:
            with on_line(self.line), np.errstate(all="ignore"):
                return _Calculator(scope).value(self._whole)
        except RecursionError:
            raise LessonError(self.line, "too many values depend on each other") from None

    def numbers(self, scope: Scope) -> Floats:
        """Evaluate the expression as a list. One number gives a list of one."""
        with on_line(self.line):
            return np.atleast_1d(numeric(self.value(scope)))

    def number(self, scope: Scope) -> float:
        """Evaluate the expression as one number."""
        with on_line(self.line):
            return single(self.value(scope))

    def holds(self, scope: Scope) -> bool:
        """Tell whether the expression is true. A list is true if all of its entries are."""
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


class _Calculator(Evaluator[Value]):
    """Evaluates a parsed expression with NumPy."""

    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self._scope = scope

    def constant(self, value: float | str) -> Value:
        return value if isinstance(value, str) else np.asarray(value)

    def named(self, name: str) -> Value:
        return np.asarray(CONSTANTS[name]) if name in CONSTANTS else self._scope.named(name)

    def called(self, call: Call) -> Value:
        """Work out a call. If the test of `where` is one number, only one side is worked out."""
        if call.function == "where":
            test, then, otherwise = call.arguments
            if (condition := numeric(self.value(test))).ndim == 0:
                return self.value(then if condition else otherwise)
        return super().called(call)

    def applied(self, function: str, arguments: list[Value]) -> Value:
        if function in RESULTS:
            return self._scope.result(function, arguments)
        if function == "list":
            return np.array([single(entry) for entry in arguments])
        name = f"{function}()" if function in _ARGUMENTS else "arithmetic"
        shared = operations.OPERATIONS.get(function)
        if shared and shared.arguments == len(arguments):
            return _apply(shared.on_arrays, name, *arguments)
        return _apply((FUNCTIONS | _LOGIC)[function], name, *arguments)
