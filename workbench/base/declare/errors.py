"""Errors about bad input. They say what is wrong, where it is, and sometimes how to fix it."""

import contextlib
import difflib
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.base.files import WriteError

KeyPath = tuple[str | int, ...]


def dotted(path: KeyPath) -> str:
    """Format a path of keys for users: `("agents", 1, "c")` becomes `agents[2].c`."""
    parts = (f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in path)
    return "".join(parts).lstrip(".")


@dataclass(frozen=True)
class Answer:
    """One possible answer to a `Question`."""

    text: str  # a few words, which fit on a button
    values: Mapping[str, Any]  # keys to set in the table that was asked about; None removes a key

    def __str__(self) -> str:
        given = {key: value for key, value in self.values.items() if value is not None}
        keys = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given.items()]
        keys += [f"no {key}" for key in self.values if key not in given]
        text = ", ".join(keys)
        return f"{text if len(text) < 300 else text[:300] + '…'} ({self.text})"


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with the input.

    Args:
        path: the keys that lead to the value at fault.
        reason: what is wrong with it.
        fix: suggested values that would fix it, for keys in the same table as the bad value.
        answers: the possible answers, if the reason is a question.
    """

    path: KeyPath
    reason: str
    fix: Mapping[str, Any] = field(default_factory=dict)
    answers: tuple[Answer, ...] = ()

    def __str__(self) -> str:
        text = f"{dotted(self.path)}: {self.reason}" if self.path else self.reason
        if self.answers:
            text += f" Answer with {'; or '.join(map(str, self.answers))}"
        return text


class InputError(ValueError):
    """An error in the user's input. Its message names the cause, and can be shown to the user."""

    source = ""  # the file that the input came from

    def __init__(self, *faults: Fault | str) -> None:
        super().__init__(*faults)
        self.faults = tuple(Fault((), one) if isinstance(one, str) else one for one in faults)

    def __str__(self) -> str:
        more = f" (and {len(self.faults) - 1} more)" if len(self.faults) > 1 else ""
        source = f"{self.source}: " if self.source else ""
        return f"{source}{self.faults[0]}{more}"

    def under(self, *keys: str | int) -> list[Fault]:
        """Return the faults with `keys` put before each path, so `c` may become `stop.c`."""
        return [replace(fault, path=(*keys, *fault.path)) for fault in self.faults]


class Question(InputError):  # noqa: N818
    """An error for ambiguous input. An experiment that has one can be loaded, but not run."""


def plain_message(error: BaseException) -> str | None:
    """Return a message for an error that the user can act on, or None if the error is a bug."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, WriteError):
        return f"cannot write {error.filename}: {error.strerror}"
    if isinstance(error, OSError):
        reason = error.strerror or str(error) or type(error).__name__
        if error.filename:
            return f"cannot use {error.filename}: {reason}"
        if isinstance(error, ConnectionError | TimeoutError):
            return f"a connection failed: {reason}"
        return f"the system refused: {reason}"
    if isinstance(error, MemoryError):
        return "out of memory; lower runs, arms or the number of agents"
    return None


def refuse(key: str, reason: str, **fix: Any) -> InputError:
    """Return an `InputError` about the value of `key`. `fix` suggests values that would fix it."""
    return InputError(Fault((key,), reason, fix))


def ask(key: str, reason: str, *answers: Answer) -> Question:
    """Return a `Question` error, which asks the user to settle an ambiguous value of `key`."""
    return Question(Fault((key,), reason, answers=answers))


@contextlib.contextmanager
def inside(*keys: str | int) -> Iterator[None]:
    """Put `keys` in front of the path of any `InputError` that the block raises."""
    try:
        yield
    except Question as error:
        raise Question(*error.under(*keys)) from None
    except InputError as error:
        raise InputError(*error.under(*keys)) from None


def quoted(value: Any) -> str:
    """Format a user's value for an error message: short, on one line, and quoted if it is text."""
    try:
        text = f'"{value}"' if isinstance(value, str) else str(value)
    except ValueError:  # Python will not print a number of thousands of digits
        text = "a huge number"
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:61])
    return text if len(text) <= 60 else f"{text[:57]}…"


def nearest(word: str, known: Iterable[str]) -> str:
    """Return a hint for a misspelt word: "did you mean …?", or else a list of the valid words."""
    choices = list(known)
    if close := difflib.get_close_matches(word[:100], choices, n=1, cutoff=0.5):
        return f'did you mean "{close[0]}"?'
    return f"choose from {', '.join(choices)}" if choices else "none is expected here"


def lookalike(found: str) -> str:
    """Return a hint to retype a non-ASCII character, such as a curly quote, or "" for ASCII."""
    if found.isascii():
        return ""
    return f"; type a plain character in place of the {unicodedata.name(found, 'one').lower()}"
