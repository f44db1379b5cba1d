"""Bad input: what is wrong, where, and sometimes how to fix it."""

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
    parts = (f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in path)
    return "".join(parts).lstrip(".")


@dataclass(frozen=True)
class Answer:
    """One way to settle a question."""

    text: str  # short, for a button
    values: Mapping[str, Any]  # to set beside the question's key; None clears one

    def __str__(self) -> str:
        given = {key: value for key, value in self.values.items() if value is not None}
        keys = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given.items()]
        keys += [f"no {key}" for key in self.values if key not in given]
        text = ", ".join(keys)
        return f"{text if len(text) < 300 else text[:300] + '…'} ({self.text})"


@dataclass(frozen=True)
class Fault:
    path: KeyPath
    reason: str
    fix: Mapping[str, Any] = field(default_factory=dict)  # values to set beside the path's last key
    answers: tuple[Answer, ...] = ()  # where the reason is a question

    def __str__(self) -> str:
        text = f"{dotted(self.path)}: {self.reason}" if self.path else self.reason
        if self.answers:
            text += f" Answer with {'; or '.join(map(str, self.answers))}"
        return text


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and is fit to show as it is."""

    source = ""  # the file that the input came from

    def __init__(self, *faults: Fault | str) -> None:
        super().__init__(*faults)
        self.faults = tuple(Fault((), one) if isinstance(one, str) else one for one in faults)

    def __str__(self) -> str:
        more = f" (and {len(self.faults) - 1} more)" if len(self.faults) > 1 else ""
        source = f"{self.source}: " if self.source else ""
        return f"{source}{self.faults[0]}{more}"

    def under(self, *keys: str | int) -> list[Fault]:
        """Its faults, as seen from the description that holds this one under `keys`."""
        return [replace(fault, path=(*keys, *fault.path)) for fault in self.faults]


class Question(InputError):  # noqa: N818
    """Input that could mean several things. An experiment with one loads, but does not run."""


def plain_message(error: BaseException) -> str | None:
    """For a failure that the user can act on; None for one of ours."""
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
    return InputError(Fault((key,), reason, fix))


def ask(key: str, reason: str, *answers: Answer) -> Question:
    return Question(Fault((key,), reason, answers=answers))


@contextlib.contextmanager
def inside(*keys: str | int) -> Iterator[None]:
    try:
        yield
    except Question as error:
        raise Question(*error.under(*keys)) from None
    except InputError as error:
        raise InputError(*error.under(*keys)) from None


def quoted(value: Any) -> str:
    try:
        text = f'"{value}"' if isinstance(value, str) else str(value)
    except ValueError:  # Python will not print a number of thousands of digits
        text = "a huge number"
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:61])
    return text if len(text) <= 60 else f"{text[:57]}…"


def nearest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word."""
    choices = list(known)
    if close := difflib.get_close_matches(word[:100], choices, n=1, cutoff=0.5):
        return f'did you mean "{close[0]}"?'
    return f"choose from {', '.join(choices)}" if choices else "none is expected here"


def lookalike(found: str) -> str:
    """The end of a message about a character from a web page or a word processor, if it is one."""
    if found.isascii():
        return ""
    return f"; type a plain character in place of the {unicodedata.name(found, 'one').lower()}"
