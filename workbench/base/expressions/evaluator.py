"""Works out an expression, from its innermost terms outwards."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from workbench.base.expressions.syntax import Call, Constant, Name, Term

T = TypeVar("T")


class Evaluator(ABC, Generic[T]):
    """A subclass says what a value is: an array of numbers, or code that will compute it."""

    def __init__(self) -> None:
        self._values: dict[Term, T] = {}

    def value(self, term: Term) -> T:
        """Each term is worked out once, although `a < b < c` holds b twice."""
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
        """A subclass may take a short cut here, before the arguments are worked out."""
        return self.applied(call.function, [self.value(one) for one in call.arguments])

    @abstractmethod
    def constant(self, value: float | str) -> T: ...

    @abstractmethod
    def named(self, name: str) -> T: ...

    @abstractmethod
    def applied(self, function: str, arguments: list[T]) -> T: ...
