"""Text in a figure: marking its mathematics, and shortening and wrapping it to fit.

`room` is the width that is available, and `width` is a function that measures a text.
"""

import bisect
import itertools
import re
from collections.abc import Callable, Sequence

Width = Callable[[str], float]
_MATHS = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$")


class WithMaths(str):
    """Text in which `$…$` is TeX. Any other text, such as an agent's name, is shown as it is."""

    def pieces(self) -> list[tuple[str, bool]]:
        """Return the pieces of the text in order, each with whether it is TeX."""
        parts = enumerate(_MATHS.split(self))
        return [(part, True) if at % 2 else (part.replace(r"\$", "$"), False) for at, part in parts]


def for_matplotlib(words: str) -> str:
    """Escape the dollar signs of plain text, which matplotlib would read as mathematics."""
    return str(words) if isinstance(words, WithMaths) else words.replace("$", r"\$")


def _longest_fitting(text: str, room: float, width: Width, cut: Callable[[int], str]) -> int:
    """Return the largest n for which the shortened text `cut(n)` is no wider than `room`."""
    return bisect.bisect(range(1, len(text)), room, key=lambda kept: width(cut(kept)))


def cut_end(text: str, room: float, width: Width) -> str:
    """Return as much of the text's start as fits, followed by "…". Mathematics is never cut."""
    if isinstance(text, WithMaths) or width(text) <= room:
        return text
    kept = _longest_fitting(text, room, width, lambda kept: text[:kept] + "…")
    return text[:kept].rstrip(" ,") + "…"


def cut_middle(text: str, room: float, width: Width) -> str:
    """Return as much of the text's start and end as fits, with "…" between them."""
    if width(text) <= room:
        return text

    def cut(kept: int) -> str:
        return f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"

    return cut(_longest_fitting(text, room, width, cut))


def told_apart(names: Sequence[str], room: float, width: Width) -> list[str]:
    """Shorten names to the width `room`, keeping the parts in which they differ."""
    if all(width(name) <= room for name in names):
        return list(names)
    ordered = sorted(set(names))
    shared = dict.fromkeys(ordered, 0)
    for one, other in itertools.pairwise(ordered):
        alike = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
        length = len(list(alike))
        shared[one] = max(shared[one], length)
        shared[other] = length
    return [_shortened(name, shared[name], room, width) for name in names]


def without_shared_start(names: Sequence[str]) -> list[str]:
    """Leave out the clauses that all names start with: "UCB, c = 1" may become "c = 1"."""
    clauses = [name.split(", ") for name in names]
    while all(len(one) > 1 and one[0] == clauses[0][0] for one in clauses):
        clauses = [one[1:] for one in clauses]
    return [", ".join(one) for one in clauses]


def _shortened(name: str, shared: int, room: float, width: Width) -> str:
    """Shorten a name to fit `room`, trying to keep what follows its first `shared` characters.

    Another name starts with those same characters, so they do not identify this one.
    """
    plain = cut_end(name, room, width)
    if plain == name or len(plain) > shared + 8:
        return plain
    clause = name.rfind(", ", 0, shared + 1)
    word = name.rfind(" ", 0, shared)
    starts = [clause + 2 if clause > 0 else 0, word + 1, max(shared - 3, 0)]
    for start in filter(None, starts):
        tail = name[start:]
        if width(f"{name[0]}… {tail}") <= room:
            head = cut_end(name[:start] + "…", room - width(f" {tail}"), width).rstrip(" ,…")
            return f"{head}… {tail}"
    if len(plain) > shared + 1:
        return plain
    tails = ["…" + name[start:] for start in (*filter(None, starts), shared)]
    return cut_end(next((tail for tail in tails if width(tail) <= room), tails[-1]), room, width)


def wrapped(text: str, room: float, width: Width) -> list[str]:
    """Break text into lines at its spaces, but keep "c = 2" whole. A long word sticks out."""
    if isinstance(text, WithMaths) or width(text) <= room:
        return [text] if text else []
    lines: list[str] = []
    for word in re.split(r"(?<!=) (?!=)", text):
        if lines and width(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def sentences(*parts: str) -> str:
    """Join the parts that are not empty with spaces."""
    return " ".join(filter(None, parts))
