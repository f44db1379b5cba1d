"""What is wrong with a lesson file, and on which line."""

import contextlib
from collections.abc import Iterator

from workbench.base.declare import InputError


class LessonError(InputError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}")
        self.line = line
        self.args = line, reason  # from which a child process's error is made again


@contextlib.contextmanager
def on_line(line: int) -> Iterator[None]:
    """Gives a line to the errors that have none yet."""
    try:
        yield
    except LessonError:
        raise
    except InputError as error:
        raise LessonError(line, str(error)) from None
