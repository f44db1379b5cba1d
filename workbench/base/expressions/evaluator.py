"""Evaluates a parsed expression, from its innermost terms outwards."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from workbench.base.expressions.syntax import Call, Constant, Name, Term

T = TypeVar("T")


class Evaluator(ABC, Generic[T]):
    """The base class for evaluating a parsed expression.

    A subclass chooses the type of the values: arrays of numbers, or code that computes them.
    """

    def __init__(self) -> None:
        self._values: dict[Term, T] = {}

    def value(self, term: Term) -> T:
        """Evaluate a term, and cache its value: in `a < b < c`, the term b is used twice."""
        if term not in self._values:
            match term:
                case Constant(constant):
                    self._values[term] = self.constant(constant)
                case Name(name):
                    self._values[term] = self.named(name)
                case Call():
                    self._values[term] = self.called(term)
        return self._values[term]

    def called(self, call: Call) -> T:
        """Evaluate a call's arguments and apply its function. A subclass may skip arguments."""
        return self.applied(call.function, [self.value(one) for one in call.arguments])

    @abstractmethod
    def constant(self, value: float | str) -> T:
        """Return the value of a literal number or string in the expression."""

    @abstractmethod
    def named(self, name: str) -> T:
        """Return the value of the variable with this name."""

    @abstractmethod
    def applied(self, function: str, arguments: list[T]) -> T:
        """Apply a function or an operator, such as "+", to arguments that are already evaluated."""
