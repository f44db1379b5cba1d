"""A block of TOML in a lesson, read key by key, with the line of whatever is wrong."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from workbench.base.declare import InputError, KeyPath, nearest
from workbench.base.declare.errors import dotted, quoted
from workbench.experiment import storage
from workbench.features.lessons.expression import Expression
from workbench.features.lessons.faults import LessonError

T = TypeVar("T")
DEEPEST = 12
_HEADER = re.compile(r"\s*(\[\[?)([\w.\- ]+)\]\]?\s*(#.*)?")
_KEY = re.compile(r"\s*([\w.\-]+)\s*=")
_ENTRY = re.compile(r"""\s*[{"']""")


def _lines_of_keys(text: str, first: int) -> dict[KeyPath, int]:
    """tomllib keeps no places. This finds those of tables, keys and list entries that start a
    line; whatever else is wrong is reported at the nearest of these around it."""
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


@dataclass(frozen=True)
class Settings:
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=lambda: {(): 1})
    path: KeyPath = ()

    @classmethod
    def parse(cls, text: str, first: int) -> Self:
        """`first` is the line of the file on which the text starts."""
        try:
            # The empty lines make the parser count lines as the lesson's file does.
            data = storage.parse(("\n" * (first - 1) + text).encode(), Path())
        except InputError as error:
            found = re.search(r"\bline (\d+)", str(error))
            raise LessonError(int(found[1]) if found else first, f"this {error}") from None
        if _is_deeper(data, DEEPEST):
            raise LessonError(first, f"settings may be nested at most {DEEPEST} deep")
        return cls(data, _lines_of_keys(text, first))

    def line(self, *keys: str | int) -> int:
        path = (*self.path, *keys)
        while path not in self.lines:
            path = path[:-1]
        return self.lines[path]

    def fault(self, key: str | KeyPath, reason: str) -> LessonError:
        keys = (key,) if isinstance(key, str) else key
        name = quoted(dotted((*self.path, *keys))).strip('"')
        return LessonError(self.line(*keys), f"{name}: {reason}" if name else reason)

    def allow(self, *keys: str) -> None:
        for key in self.data:
            if key not in keys:
                raise self.fault(key, f"is not a setting here; {nearest(key, keys)}")

    def _typed(self, key: str, kind: type[T], noun: str, default: T | None) -> T:
        if key not in self.data and default is None:
            raise self.fault(key, "is missing")
        value = self.data.get(key, default)
        if not isinstance(value, kind):
            raise self.fault(key, f"must be {noun}, not {quoted(value)}")
        return value

    def text(self, key: str, default: str | None = "") -> str:
        """With a default of None, here and below, the key must be given."""
        return self._typed(key, str, "text in quotes", default)

    def flag(self, key: str) -> bool:
        return self._typed(key, bool, "true or false", False)

    def number(self, key: str, default: float | None = None) -> float:
        value = self._typed(key, object, "a number", default)
        if isinstance(value, bool) or not (isinstance(value, int | float) and abs(value) <= 1e12):
            raise self.fault(key, f"must be a number within ±10¹², not {quoted(value)}")
        return float(value)

    def entries(self, key: str, kind: type[T], noun: str, most: int) -> list[T]:
        """A list, in which a lone entry needs no brackets."""
        value = self.data.get(key, [])
        listed = value if isinstance(value, list) else [value]
        if len(listed) > most:
            raise self.fault(key, f"may have at most {most} entries")
        for at, entry in enumerate(listed):
            if not isinstance(entry, kind):
                raise self.fault((key, at), f"must be {noun}, not {quoted(entry)}")
        return listed

    def table(self, key: str, most: int = 100) -> Self:
        data = self._typed(key, dict, "a table", {})
        if len(data) > most:
            raise self.fault(key, f"may have at most {most} entries")
        return replace(self, data=data, path=(*self.path, key))

    def tables(self, key: str, most: int) -> Iterator[Self]:
        for at, data in enumerate(self.entries(key, dict, "a table", most)):
            yield replace(self, data=data, path=(*self.path, key, at))

    def expression(self, key: str, known: Collection[str]) -> Expression | None:
        """A plain number is an expression too."""
        if key not in self.data:
            return None
        text = self.data[key] if isinstance(self.data[key], str) else repr(self.number(key))
        return Expression(text, self.line(key), known)
