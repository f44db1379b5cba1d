"""Defines each operator and function of a typed expression, on arrays and in a compiled rule."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.kernels.lanes import Lanes, floor, lanes, maximum, minimum, sqrt, where
from workbench.kernels.maths import INF, NAN, exp, log


def safe_log(x: Lanes) -> Lanes:
    """Return the logarithm of `x`. Unlike the fast `log`, this is right for 0, ∞ and x < 0."""
    return where((x > 0.0) & (x < INF), log(x), where(x == 0.0, -INF, where(x > 0.0, x, NAN)))


def safe_exp(x: Lanes) -> Lanes:
    """Return e to the power `x`, or ∞ where that is too large for a float."""
    return where(x > 709.0, INF, exp(x))


def least(a: Lanes, b: Lanes) -> Lanes:
    """Return the smaller of two values, or NaN if either is NaN."""
    return where(a != a, a, minimum(a, b))


def most(a: Lanes, b: Lanes) -> Lanes:
    """Return the larger of two values, or NaN if either is NaN."""
    return where(a != a, a, maximum(a, b))


def square(x: Lanes) -> Lanes:
    """Return `x` times itself."""
    return x * x


def power(base: Lanes, exponent: Lanes) -> Lanes:
    """Return `base` to the power `exponent`.

    A negative base needs a whole exponent, or gives NaN.
    """
    size = safe_exp(exponent * safe_log(abs(base)))
    odd = floor(exponent / 2.0) * 2.0 != exponent
    negative = where(floor(exponent) == exponent, where(odd, -size, size), NAN)
    return where((exponent == 0.0) | (base == 1.0), 1.0, where(base < 0.0, negative, size))


class Operation(NamedTuple):
    """An operator or function of a user's formula, as a NumPy function and as code to compile."""

    on_arrays: Callable[..., Any]  # NumPy's function is the definition
    code: str  # the same in a compiled rule, with {} for each argument

    @property
    def arguments(self) -> int:
        """How many arguments it takes."""
        return self.code.count("{}")


OPERATIONS = {
    "+": Operation(np.add, "({} + {})"),
    "-": Operation(np.subtract, "({} - {})"),
    "*": Operation(np.multiply, "({} * {})"),
    "/": Operation(np.divide, "({} / {})"),
    "**": Operation(np.power, "power({}, {})"),
    "negative": Operation(np.negative, "(-{})"),
    "square": Operation(np.square, "square({})"),
    "<": Operation(np.less, "lanes({} < {})"),
    "<=": Operation(np.less_equal, "lanes({} <= {})"),
    ">": Operation(np.greater, "lanes({} > {})"),
    ">=": Operation(np.greater_equal, "lanes({} >= {})"),
    "==": Operation(np.equal, "lanes({} == {})"),
    "!=": Operation(np.not_equal, "lanes({} != {})"),
    "and": Operation(np.logical_and, "lanes(({} != 0.0) & ({} != 0.0))"),
    "sqrt": Operation(np.sqrt, "sqrt({})"),
    "log": Operation(np.log, "safe_log({})"),
    "exp": Operation(np.exp, "safe_exp({})"),
    "abs": Operation(np.abs, "abs({})"),
    "min": Operation(np.minimum, "least({}, {})"),
    "max": Operation(np.maximum, "most({}, {})"),
    "where": Operation(np.where, "where({} != 0.0, {}, {})"),
}
# The names that the code of the operations uses.
RULE_SCOPE = {
    "lanes": lanes, "sqrt": sqrt, "safe_log": safe_log, "safe_exp": safe_exp, "abs": abs,
    "least": least, "most": most, "square": square, "power": power, "where": where,
}  # fmt: skip
# The functions that users call by name, and how many arguments each takes.
FUNCTIONS = {"sqrt": 1, "log": 1, "exp": 1, "abs": 1, "min": 2, "max": 2, "where": 3}
