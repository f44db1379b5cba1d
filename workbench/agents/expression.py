"""Checks a typed index and builds a rule from it.

The text is parsed, never evaluated. The rule is assembled from the arithmetic found in it, and
anything else is refused.
"""

import ast
import functools
import unicodedata
import warnings
from collections.abc import Callable
from types import CodeType, FunctionType

from workbench.declare import InputError, nearest
from workbench.kernels.lanes import Lanes, floor, lanes, maximum, minimum, sqrt, where
from workbench.kernels.maths import INF, NAN, exp, log
from workbench.kernels.streams import fork, normal, uniform

LONGEST, DEEPEST = 500, 40
VARIABLES = {
    "q": "s.q[a]",
    "n": "s.n[a]",
    "variance": "s.variance[a]",
    "t": "lanes(t)",
    "k": "lanes(s.arms)",
    "horizon": "lanes(s.horizon)",
}
FUNCTIONS = {"sqrt": 1, "log": 1, "exp": 1, "abs": 1, "min": 2, "max": 2, "normal": 0, "uniform": 0}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


def _log(x: Lanes) -> Lanes:
    return where((x > 0.0) & (x < INF), log(x), where(x == 0.0, -INF, where(x > 0.0, x, NAN)))


def _exp(x: Lanes) -> Lanes:
    return where(x > 709.0, INF, exp(x))


def _min(a: Lanes, b: Lanes) -> Lanes:
    return where(a != a, a, minimum(a, b))


def _max(a: Lanes, b: Lanes) -> Lanes:
    return where(a != a, a, maximum(a, b))


def _square(x: Lanes) -> Lanes:
    return x * x


def _power(base: Lanes, exponent: Lanes) -> Lanes:
    size = _exp(exponent * _log(abs(base)))
    odd = floor(exponent / 2.0) * 2.0 != exponent
    negative = where(floor(exponent) == exponent, where(odd, -size, size), NAN)
    return where(exponent == 0.0, 1.0, where(base < 0.0, negative, size))


_SCOPE = {
    rule.__name__.lstrip("_"): rule
    for rule in (lanes, sqrt, abs, fork, normal, uniform, _log, _exp, _min, _max, _square, _power)
}


def _is_n(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "n"


def _root_of(node: ast.expr) -> ast.expr | None:
    is_root = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "sqrt"
    return node.args[0] if isinstance(node, ast.Call) and is_root and len(node.args) == 1 else None


def _times_n(node: ast.expr) -> ast.expr | None:
    """The expression multiplied by n, if that cancels a division by n."""
    if not isinstance(node, ast.BinOp):
        return None
    if isinstance(node.op, ast.Div):
        below = node.right
        if _is_n(below):
            return node.left
        if isinstance(below, ast.BinOp) and isinstance(below.op, ast.Mult):
            for factor, other in ((below.left, below.right), (below.right, below.left)):
                if _is_n(factor):
                    return ast.BinOp(node.left, node.op, other)
    if isinstance(node.op, ast.Mult) and (right := _times_n(node.right)):
        return ast.BinOp(node.left, node.op, right)
    if isinstance(node.op, ast.Mult | ast.Div) and (left := _times_n(node.left)):
        return ast.BinOp(left, node.op, node.right)
    return None


class Expression:
    def __init__(self, text: str, constants: tuple[str, ...]) -> None:
        self.text = text.strip()
        # Python's parser reads a name in this form, which makes the micro sign a Greek mu.
        self.constants = tuple(unicodedata.normalize("NFKC", name) for name in constants)
        self.used: set[str] = set()
        self._draws = 0
        self.code = self._code(self._parse(), 1)

    def _parse(self) -> ast.expr:
        if len(self.text) > LONGEST:
            raise InputError(f"is longer than {LONGEST} characters")
        if not self.text:
            raise InputError("is empty; try q + c * sqrt(log(t) / n)")
        if "#" in self.text:
            raise InputError(f'"#" is not arithmetic (character {self.text.index("#") + 1})')
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text, mode="eval").body
        except SyntaxError as error:
            place = f"character {error.offset}" if error.offset else "the end"
            raise InputError(f"{error.msg.split('.')[0]} (at {place})") from None
        except (ValueError, RecursionError, MemoryError):
            raise InputError(f"is nested more than {DEEPEST} deep") from None

    def _mistake(self, node: ast.expr, reason: str) -> InputError:
        column = len(self.text.encode()[: getattr(node, "col_offset", 0)].decode()) + 1
        return InputError(f"{reason} (at character {column})")

    def _code(self, node: ast.expr, depth: int) -> str:
        if depth > DEEPEST:
            raise InputError(f"is nested more than {DEEPEST} deep")
        match node:
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                if not abs(value) < 1e300:
                    raise self._mistake(node, "the number is too large")
                return f"lanes({float(value)!r})"
            case ast.Name(name) if name in VARIABLES or name in self.constants:
                self.used.add(name)
                return VARIABLES.get(name) or f"lanes(s.constants[{self.constants.index(name)}])"
            case ast.Name(name) if name in FUNCTIONS:
                raise self._mistake(node, f"{name} needs brackets: {name}(…)")
            case ast.Name(name):
                hint = nearest(name.lower(), [*VARIABLES, *self.constants])
                raise self._mistake(
                    node, f'"{name}" is not a variable or one of the constants; {hint}'
                )
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return f"({'-' * isinstance(sign, ast.USub)}{self._code(operand, depth + 1)})"
            case ast.BinOp(left, operator, right) if type(operator) in _SIGNS:
                return self._arithmetic(left, _SIGNS[type(operator)], right, depth + 1)
            case ast.BinOp(op=ast.BitXor()):
                raise self._mistake(node, "write a power as **, not ^")
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(node, name, arguments, depth + 1)
        part = ast.get_source_segment(self.text, node) or self.text
        raise self._mistake(node, f'"{part[:40]}" is not arithmetic')

    def _arithmetic(self, left: ast.expr, sign: str, right: ast.expr, depth: int) -> str:
        first, second = self._code(left, depth), self._code(right, depth)
        if sign == "/" and (inner := _root_of(right)) and _is_n(inner):
            return f"({first} * s.doubt[a])"
        if sign != "**":
            return f"({first} {sign} {second})"
        shortcut = {"lanes(2.0)": "square", "lanes(0.5)": "sqrt"}.get(second)
        return f"{shortcut}({first})" if shortcut else f"power({first}, {second})"

    def _call(self, node: ast.expr, name: str, arguments: list[ast.expr], depth: int) -> str:
        if name not in FUNCTIONS:
            hint = nearest("log" if name == "ln" else name.lower(), FUNCTIONS)
            raise self._mistake(node, f'unknown function "{name}"; {hint}')
        wanted = FUNCTIONS[name]
        if len(arguments) != wanted and not wanted == 2 < len(arguments):
            count = ("no argument", "one argument", "two or more arguments")[wanted]
            raise self._mistake(node, f"{name} takes {count}")
        if wanted == 0:
            self._draws += 1
            return f"{name}(fork(fork(luck, a), {self._draws}))"
        # 1/√n is kept per arm, which leaves a root that all arms share.
        if name == "sqrt" and (rest := _times_n(arguments[0])):
            self.used.add("n")
            return f"(sqrt({self._code(rest, depth)}) * s.doubt[a])"
        depth += max(len(arguments) - 2, 0)  # each further argument nests the others once more
        codes = [self._code(argument, depth) for argument in arguments]
        nested = functools.reduce(lambda a, b: f"{name}({a}, {b})", codes)
        return nested if wanted == 2 else f"{name}({nested})"

    @property
    def is_random(self) -> bool:
        return self._draws > 0


@functools.cache
def rule_from(code: str) -> Callable[..., Lanes]:
    """The function `index(s, a, t, luck)` for an `Expression`'s code."""
    module = compile(f"def index(s, a, t, luck):\n    return {code}", "<formula>", "exec")
    body = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return FunctionType(body, {**_SCOPE, "__name__": __name__})
