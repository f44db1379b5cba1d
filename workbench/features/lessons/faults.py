"""The error for a mistake in a lesson's file, which names the line."""

import contextlib
from collections.abc import Iterator

from workbench.base.declare import InputError


class LessonError(InputError):
    """A fault in a lesson's file, with its line."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}")
        self.line = line
        self.args = line, reason  # unpickling calls the class with these


@contextlib.contextmanager
def on_line(line: int) -> Iterator[None]:
    """Re-raise an `InputError` as a `LessonError` on this line, unless it already has a line."""
    try:
        yield
    except LessonError:
        raise
    except InputError as error:
        raise LessonError(line, str(error)) from None
