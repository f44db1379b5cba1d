"""Parses an expression into a tree of terms, and rejects anything that is not arithmetic."""

import ast
import functools
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from workbench.base.declare import InputError, nearest
from workbench.base.declare.errors import lookalike

LONGEST = 500
DEEPEST = 40

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_QUICK_POWERS = {2: "square", 0.5: "sqrt"}
_COUNTS = ("no argument", "one argument", "two arguments", "three arguments")


@dataclass(frozen=True, eq=False)
class Constant:
    """A literal number or string in an expression."""

    value: float | str


@dataclass(frozen=True, eq=False)
class Name:
    """A variable in an expression."""

    name: str


@dataclass(frozen=True, eq=False)
class Call:
    """A function call in an expression. An operator such as "+" counts as a function too."""

    function: str
    arguments: tuple["Term", ...]


Term = Constant | Name | Call


@dataclass(frozen=True)
class Vocabulary:
    """The variables and functions that an expression may use. Arithmetic is always allowed."""

    names: Collection[str]
    functions: Mapping[str, int | None]  # how many arguments each takes, if that is fixed
    is_for_lessons: bool = False  # also allows strings, lists, `and`, `or`, `not` and `if`


def parse(text: str, vocabulary: Vocabulary) -> Term:
    """Parse an expression into a tree of terms, or raise `InputError` with the error's position."""
    if len(text) > LONGEST:
        raise InputError(f"is longer than {LONGEST} characters")
    if "#" in text and not vocabulary.is_for_lessons:
        raise InputError(f'"#" is not arithmetic (character {text.index("#") + 1})')
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        place = f"character {error.offset}" if error.offset else "the end"
        column = error.offset or 0
        hint = lookalike(text[column - 1 : column])
        raise InputError(f"{error.msg.split('.')[0]} (at {place}){hint}") from None
    except (ValueError, RecursionError, MemoryError):
        raise _too_deep() from None
    return _TermReader(text, vocabulary).term(tree, 1)


def terms_in(term: Term) -> Iterator[Term]:
    """Yield a term and all the terms nested inside it, each only once."""
    waiting, seen = [term], {term}
    while waiting:
        yield (found := waiting.pop())
        if isinstance(found, Call):
            waiting += set(found.arguments) - seen
            seen.update(found.arguments)


def names_in(term: Term) -> set[str]:
    """Return the variables that a term uses."""
    return {one.name for one in terms_in(term) if isinstance(one, Name)}


def functions_in(term: Term) -> set[str]:
    """Return the names of the functions and operators that a term uses."""
    return {one.function for one in terms_in(term) if isinstance(one, Call)}


def _too_deep() -> InputError:
    return InputError(f"is nested more than {DEEPEST} deep")


def _in_pairs(function: str, terms: list[Term]) -> Term:
    """Combine terms with a function of two arguments, so that f(a, b, c) becomes f(f(a, b), c)."""
    return functools.reduce(lambda left, right: Call(function, (left, right)), terms)


@dataclass(frozen=True)
class _TermReader:
    """Turns Python's syntax tree of `text` into terms."""

    text: str
    vocabulary: Vocabulary

    def term(self, node: ast.expr, depth: int) -> Term:
        """Convert a node of Python's syntax tree to a term. `depth` is its level of nesting."""
        if depth > DEEPEST:
            raise _too_deep()
        match node:
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                if not abs(value) < 1e300:
                    raise self._mistake(node, "the number is too large")
                return Constant(float(value))
            case ast.Name(name):
                return self._name(node, name)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.term(operand, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                return self._applied("negative", [operand], depth)
            case ast.BinOp(base, ast.Pow(), ast.Constant(float() | int() as power)) if (
                power in _QUICK_POWERS
            ):
                return self._applied(_QUICK_POWERS[power], [base], depth)
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return self._applied(_ARITHMETIC[type(sign)], [left, right], depth)
            case ast.BinOp(op=ast.BitXor()):
                raise self._mistake(node, "write a power as **, not ^")
            case ast.Compare(left, signs, others) if set(map(type, signs)) <= set(_COMPARISONS):
                sides = [self.term(side, depth + len(signs)) for side in (left, *others)]
                pairs = zip(signs, sides, sides[1:], strict=False)
                return _in_pairs("and", [Call(_COMPARISONS[type(s)], (a, b)) for s, a, b in pairs])
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(node, name, arguments, depth)
        if self.vocabulary.is_for_lessons and (found := self._lesson_term(node, depth)):
            return found
        part = ast.get_source_segment(self.text, node) or self.text
        raise self._mistake(node, f'"{part[:40]}" is not arithmetic')

    def _lesson_term(self, node: ast.expr, depth: int) -> Term | None:
        """Convert syntax that only lessons allow, such as lists. Return None for any other node."""
        match node:
            case ast.Constant(str() | bool() as value):
                return Constant(value if isinstance(value, str) else float(value))
            case ast.List([]):
                raise self._mistake(node, "a list cannot be empty")
            case ast.List(entries):
                self._check_commas(entries)
                return self._applied("list", entries, depth)
            case ast.UnaryOp(ast.Not(), operand):
                return self._applied("not", [operand], depth)
            case ast.BoolOp(word, operands):
                terms = [self.term(operand, depth + 1) for operand in operands]
                return _in_pairs("and" if isinstance(word, ast.And) else "or", terms)
            case ast.IfExp(test, then, otherwise):
                return self._applied("where", [test, then, otherwise], depth)
        return None

    def _applied(self, function: str, arguments: list[ast.expr], depth: int) -> Call:
        return Call(function, tuple(self.term(argument, depth + 1) for argument in arguments))

    def _name(self, node: ast.expr, name: str) -> Name:
        if name in self.vocabulary.names:
            return Name(name)
        if name in self.vocabulary.functions:
            raise self._mistake(node, f"{name} needs brackets: {name}(…)")
        hint = nearest(name.lower(), self.vocabulary.names)
        raise self._mistake(node, f'unknown name "{name}"; {hint}')

    def _call(self, node: ast.expr, name: str, arguments: list[ast.expr], depth: int) -> Term:
        functions = self.vocabulary.functions
        if name not in functions:
            hint = nearest("log" if name == "ln" else name.lower(), functions)
            raise self._mistake(node, f'unknown function "{name}"; {hint}')
        takes_more = name in ("min", "max")
        if takes_more and len(arguments) >= 2:
            self._check_commas(arguments)
            deepest = depth + len(arguments) - 1
            return _in_pairs(name, [self.term(argument, deepest) for argument in arguments])
        if (wanted := functions[name]) is not None and wanted != len(arguments):
            count = "two or more arguments" if takes_more else _COUNTS[wanted]
            raise self._mistake(node, f"{name} takes {count}")
        return self._applied(name, arguments, depth)

    def _check_commas(self, entries: list[ast.expr]) -> None:
        """Raise `InputError` if a comma may be part of a number: min(0,5, 1/t) or max(t,1,000)."""
        written = self.text.encode()  # Python counts columns in bytes
        around = [written[entry.col_offset - 2 :] for entry in entries[1:]]
        is_spaced = any(after.startswith(b", ") for after in around)
        for entry, after in zip(entries[1:], around, strict=True):
            if re.match(rb"\d,\d" if is_spaced else rb"\d,00", after):
                advice = "write numbers without commas, and a space after a comma between two"
                raise self._mistake(entry, advice)

    def _mistake(self, node: ast.expr, reason: str) -> InputError:
        column = len(self.text.encode()[: node.col_offset].decode()) + 1
        return InputError(f"{reason} (at character {column})")
