"""Works out an expression, from its innermost terms outwards."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from workbench.base.expressions.syntax import Call, Constant, Name, Term

T = TypeVar("T")


class Evaluator(ABC, Generic[T]):
    """Walks over terms. A subclass says what a value is: an array, or code that computes one."""

    def __init__(self) -> None:
        self._values: dict[Term, T] = {}

    def value(self, term: Term) -> T:
        """Return a term's value. It is worked out only once, although `a < b < c` holds b twice."""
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
        """Work out a call's arguments and apply its function. A subclass may skip arguments."""
        return self.applied(call.function, [self.value(one) for one in call.arguments])

    @abstractmethod
    def constant(self, value: float | str) -> T:
        """Return the value of a number or a text."""

    @abstractmethod
    def named(self, name: str) -> T:
        """Return the value of a name."""

    @abstractmethod
    def applied(self, function: str, arguments: list[T]) -> T:
        """Return the value of a function or a sign, given the values of its arguments."""
