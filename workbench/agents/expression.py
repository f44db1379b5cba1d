"""Checks a typed index and builds a rule from it.

The text is parsed, never evaluated. The rule is assembled from the arithmetic found in it, and
anything else is refused.
"""

import ast
import functools
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from types import CodeType, FunctionType

from workbench.declare import InputError, nearest
from workbench.kernels.beta import beta
from workbench.kernels.lanes import Bits, Lanes, floor, lanes, maximum, minimum, sqrt, where
from workbench.kernels.maths import INF, NAN, exp, log
from workbench.kernels.samplers import binomial
from workbench.kernels.streams import fork, normal, uniform

LONGEST = 500
DEEPEST = 40
VARIABLES = {
    "q": "s.q[a]",
    "n": "s.n[a]",
    "total": "s.total[a]",
    "variance": "s.variance[a]",
    "t": "lanes(t)",
    "k": "lanes(s.arms)",
    "horizon": "lanes(s.horizon)",
}
# By name, how many arguments each takes.
PLAIN_FUNCTIONS = {"sqrt": 1, "log": 1, "exp": 1, "abs": 1, "min": 2, "max": 2, "where": 3}
_DRAWS = {"normal": 0, "uniform": 0, "beta": 2, "binomial": 2}
FUNCTIONS = PLAIN_FUNCTIONS | _DRAWS
# A constant may have one of the other names, and is then what that name means.
RESERVED = {*VARIABLES, *FUNCTIONS} - {"total", "where", "beta", "binomial"}
_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


def safe_log(x: Lanes) -> Lanes:
    """Right for 0, ∞ and negative numbers too, which the fast `log` is not."""
    return where((x > 0.0) & (x < INF), log(x), where(x == 0.0, -INF, where(x > 0.0, x, NAN)))


def safe_exp(x: Lanes) -> Lanes:
    return where(x > 709.0, INF, exp(x))


def _min(a: Lanes, b: Lanes) -> Lanes:
    return where(a != a, a, minimum(a, b))


def _max(a: Lanes, b: Lanes) -> Lanes:
    return where(a != a, a, maximum(a, b))


def _square(x: Lanes) -> Lanes:
    return x * x


def _power(base: Lanes, exponent: Lanes) -> Lanes:
    size = safe_exp(exponent * safe_log(abs(base)))
    odd = floor(exponent / 2.0) * 2.0 != exponent
    negative = where(floor(exponent) == exponent, where(odd, -size, size), NAN)
    return where(exponent == 0.0, 1.0, where(base < 0.0, negative, size))


def _where(condition: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return where(condition != 0.0, then, otherwise)


def _beta(luck: Bits, a: Lanes, b: Lanes) -> Lanes:
    valid = (a >= 0.0) & (b >= 0.0) & (a + b > 0.0) & (a + b < INF)
    return where(valid, beta(luck, where(valid, a, 1.0), where(valid, b, 1.0)), NAN)


def _binomial(luck: Bits, n: Lanes, p: Lanes) -> Lanes:
    valid = (n >= 0.0) & (n < INF) & (p >= 0.0) & (p <= 1.0)
    return where(valid, binomial(luck, where(valid, n, 0.0), where(valid, p, 0.0)), NAN)


# The names that an `Expression`'s code may call.
_SCOPE = {
    "lanes": lanes, "sqrt": sqrt, "log": safe_log, "exp": safe_exp, "abs": abs, "min": _min,
    "max": _max, "square": _square, "power": _power, "where": _where,
    "fork": fork, "normal": normal, "uniform": uniform, "beta": _beta, "binomial": _binomial,
}  # fmt: skip


def _is_n(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "n"


def _is_root_of_n(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("sqrt"), [ast.Name("n")]):
            return True
    return False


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
    def __init__(
        self,
        text: str,
        constants: tuple[str, ...],
        variables: Mapping[str, str] = VARIABLES,
        functions: Mapping[str, int] = FUNCTIONS,
    ) -> None:
        self._variables = variables
        self._functions = functions
        self.text = text.strip()
        # Python's parser reads a name in this form, which makes the micro sign a Greek mu.
        self.constants = tuple(unicodedata.normalize("NFKC", name) for name in constants)
        self.used: set[str] = set()
        self._draws = 0
        self.tree = self._parse()
        self.code = self._code(self.tree, 1)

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
            case ast.Name(name) if name in self.constants:
                return f"lanes(s.constants[{self.constants.index(name)}])"
            case ast.Name(name) if name in self._variables:
                self.used.add(name)
                return self._variables[name]
            case ast.Name(name) if name in self._functions:
                raise self._mistake(node, f"{name} needs brackets: {name}(…)")
            case ast.Name(name):
                hint = nearest(name.lower(), [*self._variables, *self.constants])
                raise self._mistake(
                    node, f'"{name}" is not a variable or one of the constants; {hint}'
                )
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                code = self._code(operand, depth + 1)
                return f"(-{code})" if isinstance(sign, ast.USub) else f"({code})"
            case ast.BinOp(left, operator, right) if type(operator) in _SIGNS:
                return self._arithmetic(left, _SIGNS[type(operator)], right, depth + 1)
            case ast.BinOp(op=ast.BitXor()):
                raise self._mistake(node, "write a power as **, not ^")
            case ast.Compare(left, signs, others) if all(
                type(one) in _COMPARISONS for one in signs
            ):
                return self._comparison([left, *others], signs, depth + len(signs))
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(node, name, arguments, depth + 1)
        part = ast.get_source_segment(self.text, node) or self.text
        raise self._mistake(node, f'"{part[:40]}" is not arithmetic')

    def _arithmetic(self, left: ast.expr, sign: str, right: ast.expr, depth: int) -> str:
        first, second = self._code(left, depth), self._code(right, depth)
        if sign == "/" and _is_root_of_n(right):
            return f"({first} * s.doubt[a])"
        if sign != "**":
            return f"({first} {sign} {second})"
        shortcut = {"lanes(2.0)": "square", "lanes(0.5)": "sqrt"}.get(second)
        return f"{shortcut}({first})" if shortcut else f"power({first}, {second})"

    def _comparison(self, sides: list[ast.expr], signs: list[ast.cmpop], depth: int) -> str:
        """1 where it holds, else 0. In `a < b < c` both must."""
        codes = [self._code(side, depth) for side in sides]
        pairs = zip(codes, signs, codes[1:], strict=False)
        tests = (f"({left} {_COMPARISONS[type(sign)]} {right})" for left, sign, right in pairs)
        return f"lanes({' & '.join(tests)})"

    def _call(self, node: ast.expr, name: str, arguments: list[ast.expr], depth: int) -> str:
        if name not in self._functions:
            hint = nearest("log" if name == "ln" else name.lower(), self._functions)
            raise self._mistake(node, f'unknown function "{name}"; {hint}')
        wanted = self._functions[name]
        takes_more = name in ("min", "max")
        if len(arguments) < wanted or (len(arguments) > wanted and not takes_more):
            count = ("no argument", "one argument", "two arguments", "three arguments")[wanted]
            count = "two or more arguments" if takes_more else count
            raise self._mistake(node, f"{name} takes {count}")
        if name in _DRAWS:
            codes = [self._code(argument, depth) for argument in arguments]
            self._draws += 1
            luck = f"fork(fork(luck, a), {self._draws})"
            return f"{name}({', '.join([luck, *codes])})"
        # 1/√n is kept per arm, which leaves a root that all arms share.
        if name == "sqrt" and (rest := _times_n(arguments[0])):
            self.used.add("n")
            return f"(sqrt({self._code(rest, depth)}) * s.doubt[a])"
        depth += max(len(arguments) - 2, 0)  # each further argument nests the others once more
        codes = [self._code(argument, depth) for argument in arguments]
        if takes_more:
            return functools.reduce(lambda a, b: f"{name}({a}, {b})", codes)
        return f"{name}({', '.join(codes)})"

    @property
    def is_random(self) -> bool:
        return self._draws > 0


@functools.cache
def rule_from(code: str) -> Callable[..., Lanes]:
    """The function `index(s, a, t, luck)` for an `Expression`'s code."""
    module = compile(f"def index(s, a, t, luck):\n    return {code}", "<formula>", "exec")
    body = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return FunctionType(body, {**_SCOPE, "__name__": __name__})
