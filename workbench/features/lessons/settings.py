"""Reads the blocks of TOML in a lesson. Every error names its line in the lesson's file."""

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from workbench.base.declare import (
    InputError,
    KeyPath,
    Param,
    Spec,
    option,
    refuse,
    value_of,
)
from workbench.base.declare.errors import dotted, quoted
from workbench.base.declare.keywords import unknown_key
from workbench.experiment import storage
from workbench.features.lessons.expression import LessonExpression
from workbench.features.lessons.faults import LessonError
from workbench.figures.scale import Span

S = TypeVar("S", bound=Spec)
DEEPEST = 12
TEXT = value_of(forms="text", multiline=True)
NUMBER = value_of()
_HEADER = re.compile(r"\s*(\[\[?)([\w.\- ]+)\]\]?\s*(#.*)?")
_KEY = re.compile(r"\s*([\w.\-]+)\s*=")
_ENTRY = re.compile(r"""\s*[{"']""")


def _lines_of_keys(text: str, first: int) -> dict[KeyPath, int]:
    """Find the line of each table, key and list entry that starts a line.

    tomllib does not keep lines. An error about anything else gets the line of the key around it.
    """
    lines: dict[KeyPath, int] = {(): first - 1}
    counts = Counter[KeyPath]()
    table: KeyPath = ()
    key: KeyPath = ()
    for number, line in enumerate(text.split("\n"), first):
        if header := _HEADER.fullmatch(line):
            table = tuple(part.strip() for part in header[2].split("."))
            lines.setdefault(table, number)
            if header[1] == "[[":
                counts[table] += 1
                table = (*table, counts[table] - 1)
            lines[table] = number
        elif assignment := _KEY.match(line):
            key = (*table, *assignment[1].split("."))
            lines[key] = number
        elif _ENTRY.match(line):
            lines[*key, counts[key]] = number
            counts[key] += 1
    return lines


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return any(levels == 0 or _is_deeper(part, levels - 1) for part in parts)


def flag(help: str) -> Any:
    """Declare a setting that is true or false, and false by default."""
    return option(False, help, forms="flag")


def words(help: str) -> Any:
    """Declare a setting that is any text, and empty by default."""
    return option("", help, forms="text", multiline=True)


def texts(help: str, most: int) -> Any:
    """Declare a setting that is a list of at most `most` texts, and empty by default."""
    return option((), help, forms="texts", multiline=True, fewest=0, most=most)


def span(help: str, unset: str = "") -> Any:
    """Declare the setting `range`. It is required unless `unset` says what its absence means."""
    return option(None, help, forms="list", length=2, unset=unset)


def check_span(ends: Span | None, log: bool = False) -> None:
    """Raise `InputError` if a `range` is not increasing, or reaches 0 on a logarithmic scale."""
    if ends and not ends[0] + 1e-9 < ends[1]:
        raise refuse("range", "must be two numbers, the lower first")
    if ends and log and ends[0] <= 0:
        raise refuse("range", "must be above 0 on a logarithmic scale")


@dataclass(frozen=True)
class Settings:
    """A table within a block of TOML. `base.declare` checks its values, and this adds the line.

    Args:
        data: the table's keys and values.
        lines: the line of the lesson's file on which each key of the whole block stands.
        path: the keys that lead from the block to this table.
    """

    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=lambda: {(): 1})
    path: KeyPath = ()

    @classmethod
    def parse(cls, text: str, first: int) -> Self:
        """Parse a block of TOML that starts on the line `first` of the lesson's file."""
        try:
            # The empty lines make the parser count lines as the lesson's file does.
            data = storage.parse("\n" * (first - 1) + text, Path())
        except InputError as error:
            found = re.search(r"\bline (\d+)", str(error))
            raise LessonError(int(found[1]) if found else first, f"this {error}") from None
        if _is_deeper(data, DEEPEST):
            raise LessonError(first, f"settings may be nested at most {DEEPEST} deep")
        return cls(data, _lines_of_keys(text, first))

    def line(self, *keys: str | int) -> int:
        """Return the line of a key, or else of the nearest table around it."""
        path = (*self.path, *keys)
        while path not in self.lines:
            path = path[:-1]
        return self.lines[path]

    def fault(self, key: str | KeyPath, reason: str) -> LessonError:
        """Return an error that names a key and its line."""
        keys = (key,) if isinstance(key, str) else key
        name = quoted(dotted((*self.path, *keys))).strip('"')
        return LessonError(self.line(*keys), f"{name}: {reason}" if name else reason)

    @contextlib.contextmanager
    def _giving_lines(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.fault(error.faults[0].path, error.faults[0].reason) from None

    def allow(self, *keys: str) -> None:
        """Raise `LessonError` if the table has a key that is not among `keys`."""
        for key in self.data:
            if key not in keys:
                raise LessonError(self.line(key), str(unknown_key(key, keys)))

    def read(self, kind: type[S], *others: str, **defaults: Any) -> S:
        """Read the table as a `Spec`.

        Args:
            kind: the class that declares the keys.
            others: more keys that the table may have, which the caller reads itself.
            defaults: values for keys that are left out, in place of the declared ones.
        """
        self.allow(*kind.params(), *others)
        values = dict(defaults)
        for key, declared in kind.params().items():
            if key in self.data:
                is_list = declared.takes("list") or declared.takes("texts")
                values[key] = self._listed(key) if is_list else self.data[key]
            elif kind.default(key) is None and not declared.unset:
                raise self.fault(key, "is missing")
        with self._giving_lines():
            return kind(**values)

    def value(self, key: str, declared: Param, default: Any = "") -> Any:
        """Return the value of one key, checked against the parameter `declared`."""
        with self._giving_lines():
            return declared.checked(key, self.data.get(key, default))

    def expression(self, key: str, known: Collection[str]) -> LessonExpression | None:
        """Read a key as an expression of the names in `known`. Return None if it is left out."""
        if key not in self.data:
            return None
        given = self.data[key]
        text = given if isinstance(given, str) else repr(self.value(key, NUMBER))
        return LessonExpression(text, self.line(key), known)

    def table(self, key: str, most: int = 100) -> Self:
        """Return the table under a key, which is empty if the key is left out."""
        table = self._inner((key,), self.data.get(key, {}))
        self._check_size(key, len(table.data), most)
        return table

    def tables(self, key: str, most: int) -> list[Self]:
        """Return the list of tables under a key."""
        listed = self._listed(key)
        self._check_size(key, len(listed), most)
        return [self._inner((key, at), data) for at, data in enumerate(listed)]

    def _listed(self, key: str) -> list[Any]:
        """Return a key's list. A list of one entry may be written without its brackets."""
        value = self.data.get(key, [])
        return value if isinstance(value, list) else [value]

    def _inner(self, keys: KeyPath, data: Any) -> Self:
        if not isinstance(data, dict):
            raise self.fault(keys, f"must be a table, not {quoted(data)}")
        return replace(self, data=data, path=(*self.path, *keys))

    def _check_size(self, key: str, size: int, most: int) -> None:
        if size > most:
            raise self.fault(key, f"may have at most {most} entries")
