"""Holds an agent's formula, which is written in TeX, and converts it to plain text."""

import re
from collections.abc import Mapping
from typing import Any, Self

_GROUP = r"\{([^{}]*)\}"
_RAISED = str.maketrans("0123456789-*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻*")
_SPELLINGS = {
    r"\argmax_a": "argmax",
    r"\argmin_a": "argmin",
    r"\cdot ": "·",
    r"\left": "",
    r"\right": "",
    r"\quad ": " ",
    r"\,": "·",
    r"\ ": " ",
    "\\": "",
    "-": "−",
}


class Maths(str):
    """A formula as a plain string, which also keeps its TeX for places that can typeset it."""

    lines: tuple[str, ...]
    meanings: Mapping[str, str]

    def __new__(cls, *lines: str, **meanings: str) -> Self:
        """Make a formula.

        Args:
            lines: each line in TeX. Greek letters are written as themselves.
            meanings: what each symbol means, by symbol.
        """
        made = super().__new__(cls, "\n".join(map(_plain, lines)))
        made.lines = lines
        made.meanings = meanings
        return made

    def __getnewargs_ex__(self) -> tuple[tuple[str, ...], dict[str, Any]]:
        return self.lines, dict(self.meanings)


def _bracketed(term: str) -> str:
    """Put a term in brackets, unless it is a single product or call."""
    outside = term
    while (shorter := re.sub(r"\([^()]*\)", "", outside)) != outside:
        outside = shorter
    if re.search(r".[-+/]|\\,", outside):
        return f"({term})"
    return term


def _plain(tex: str) -> str:
    """Turn TeX into plain text. Groups in braces are rewritten from the innermost outwards."""
    text = tex
    earlier = ""
    while text != earlier:
        earlier = text
        text = re.sub(r"\\(?:text|mathrm|operatorname)" + _GROUP, r"\1", text)
        text = re.sub(r"\^\{([-\d*]+)\}", lambda power: power[1].translate(_RAISED), text)
        text = re.sub(r"\\sqrt" + _GROUP, r"√(\1)", text)
        text = re.sub(
            r"\\frac" + _GROUP + _GROUP,
            lambda parts: f"{_bracketed(parts[1])} / {_bracketed(parts[2])}",
            text,
        )
    for markup, spelling in _SPELLINGS.items():
        text = text.replace(markup, spelling)
    return re.sub(r"(?<=[^\W\d])−(?=[a-z]{2})", "-", text)
