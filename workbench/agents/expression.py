"""Builds a compiled rule from the index that is typed into a formula agent."""

import functools
import unicodedata
from collections.abc import Callable
from types import CodeType, FunctionType

from workbench.base.declare import InputError
from workbench.base.expressions.evaluator import Evaluator
from workbench.base.expressions.syntax import Call, Name, Term, Vocabulary, names_in, parse
from workbench.kernels import operations
from workbench.kernels.beta import beta
from workbench.kernels.lanes import Bits, Lanes, where
from workbench.kernels.maths import INF, NAN
from workbench.kernels.samplers import binomial
from workbench.kernels.streams import fork, normal, uniform

VARIABLES = {
    "q": "s.q[a]",
    "n": "s.n[a]",
    "total": "s.total[a]",
    "variance": "s.variance[a]",
    "t": "lanes(t)",
    "k": "lanes(s.arms)",
    "horizon": "lanes(s.horizon)",
}
_DRAWS = {"normal": 0, "uniform": 0, "beta": 2, "binomial": 2}
FUNCTIONS = operations.FUNCTIONS | _DRAWS
# A constant may have one of the other names, and is then what that name means.
RESERVED = {*VARIABLES, *FUNCTIONS} - {"total", "where", "beta", "binomial"}


def _beta(luck: Bits, a: Lanes, b: Lanes) -> Lanes:
    valid = (a >= 0.0) & (b >= 0.0) & (a + b > 0.0) & (a + b < INF)
    return where(valid, beta(luck, where(valid, a, 1.0), where(valid, b, 1.0)), NAN)


def _binomial(luck: Bits, n: Lanes, p: Lanes) -> Lanes:
    valid = (n >= 0.0) & (n < INF) & (p >= 0.0) & (p <= 1.0)
    return where(valid, binomial(luck, where(valid, n, 0.0), where(valid, p, 0.0)), NAN)


# The names that an `Expression`'s code may call.
_SCOPE = operations.RULE_SCOPE | {
    "fork": fork, "normal": normal, "uniform": uniform, "beta": _beta, "binomial": _binomial,
}  # fmt: skip


def _times_n(term: Term) -> Term | None:
    """Return the term multiplied by n if that cancels a division by n, and otherwise None."""
    match term:
        case Call("/", (above, Name("n"))):
            return above
        case Call("/", (above, Call("*", (Name("n"), other) | (other, Name("n"))))):
            return Call("/", (above, other))
        case Call("*", (left, right)) if rest := _times_n(right):
            return Call("*", (left, rest))
        case Call("*" | "/" as sign, (left, right)) if rest := _times_n(left):
            return Call(sign, (rest, right))
    return None


class Expression(Evaluator[str]):
    """A formula that a user typed as an arm's index, translated to Python code for the arm `a`."""

    def __init__(self, text: str, constants: tuple[str, ...]) -> None:
        super().__init__()
        if not text.strip():
            raise InputError("is empty; try q + c * sqrt(log(t) / n)")
        # Python's parser reads a name in this form, which makes the micro sign a Greek mu.
        self._constants = tuple(unicodedata.normalize("NFKC", name) for name in constants)
        self._draws = 0
        whole = parse(text.strip(), Vocabulary([*VARIABLES, *self._constants], FUNCTIONS))
        self.used = names_in(whole) - set(self._constants)
        self.code = self.value(whole)

    @property
    def is_random(self) -> bool:
        """Whether the index draws random numbers."""
        return self._draws > 0

    def constant(self, value: float | str) -> str:
        return f"lanes({float(value)!r})"

    def named(self, name: str) -> str:
        if name in self._constants:
            return f"lanes(s.constants[{self._constants.index(name)}])"
        return VARIABLES[name]

    def called(self, call: Call) -> str:
        """Return the code of a call. A division by √n uses the 1/√n that each arm keeps."""
        match call:
            case Call("/", (above, Call("sqrt", (Name("n"),)))):
                return f"({self.value(above)} * s.doubt[a])"
            case Call("sqrt", (inside,)) if rest := _times_n(inside):
                return f"(sqrt({self.value(rest)}) * s.doubt[a])"
        return super().called(call)

    def applied(self, function: str, arguments: list[str]) -> str:
        if function not in _DRAWS:
            return operations.OPERATIONS[function].code.format(*arguments)
        self._draws += 1
        luck = f"fork(fork(luck, a), {self._draws})"
        return f"{function}({', '.join([luck, *arguments])})"


@functools.cache
def rule_from(code: str) -> Callable[..., Lanes]:
    """Return the function `index(s, a, t, luck)` for an `Expression`'s code."""
    module = compile(f"def index(s, a, t, luck):\n    return {code}", "<formula>", "exec")
    body = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return FunctionType(body, {**_SCOPE, "__name__": __name__})
