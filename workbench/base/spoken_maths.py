"""Turns a formula in LaTeX into English words, for screen readers."""

import functools
import html
import re
import unicodedata
from collections.abc import Sequence
from xml.etree.ElementTree import Element

# Any other sign is called by its name in Unicode.
_SIGNS = {
    "=": "equals",
    "≠": "is not",
    "≈": "is about",
    "<": "is less than",
    ">": "is greater than",
    "≤": "is at most",
    "≥": "is at least",
    "∝": "is proportional to",
    "∼": "is drawn from",
    "∈": "in",
    "←": "becomes",
    "→": "tends to",
    "+": "plus",
    "−": "minus",
    "-": "minus",
    "±": "plus or minus",
    "·": "times",
    "⋅": "times",
    "×": "times",
    "/": "over",
    "*": "star",
    "∗": "star",
    "′": "prime",
    "!": "factorial",
    "%": "percent",
    "∣": "given",
    "|": "bar",
    "∑": "the sum",
    "∏": "the product",
    "∫": "the integral",
    "⋯": "and so on",
    "…": "and so on",
    "⊤": "transposed",
    "ln": "log",
    "Pr": "the probability of",
    "𝔼": "the expected value of",
    **dict.fromkeys("([{", "open bracket"),
    **dict.fromkeys(")]}", "close bracket"),
}
_ACCENTS = {"^": "hat", "¯": "bar", "―": "bar", "~": "tilde", "˙": "dot", "→": "vector"}
_POWERS = {"2": "squared", "3": "cubed"} | {one: one for one in ("star", "prime", "transposed")}
_RANGING = ("the sum", "the product", "the integral", "max", "min")
_SCRIPTED = {
    "msub": ("below",),
    "munder": ("below",),
    "msup": ("above",),
    "mover": ("above",),
    "msubsup": ("below", "above"),
    "munderover": ("below", "above"),
}


@functools.lru_cache(maxsize=1024)
def spoken(latex: str) -> str:
    r"""Return a LaTeX formula in English words, or unchanged if it cannot be parsed.

    >>> spoken(r"\frac{\varepsilon}{k} \le Q(a)^2")
    'epsilon over k is at most Q of a squared'
    """
    from latex2mathml.converter import convert_to_element  # slow to import

    try:
        words = _words(convert_to_element(latex))
    except Exception:  # the parser's errors share no base class
        return latex
    return re.sub(r"(?: ?[,;])+(?= |$)", lambda marks: marks[0][-1], words).strip(",; ")


def _joined(*parts: str) -> str:
    return " ".join(" ".join(parts).split())


def _text(node: Element) -> str:
    return html.unescape(node.text or "").strip()


def _symbol(text: str) -> str:
    """Return the words for one letter, sign or name."""
    if text in _SIGNS:
        return _SIGNS[text]
    plain = unicodedata.normalize("NFKC", text).removeprefix("\\")
    if len(plain) != 1 or plain.isascii():
        return plain
    name = unicodedata.name(plain, plain).lower().replace("lamda", "lambda")
    return re.sub(r"greek (?:small )?|letter ", "", name)


def _words(node: Element) -> str:
    if node.tag in _SCRIPTED:
        return _scripted(node)
    match node.tag:
        case "mi" | "mo":
            return _symbol(_text(node))
        case "mn" | "mtext":
            return _joined(_text(node))
        case "mfrac":
            top, bottom = map(_words, node)
            if node.get("linethickness") == "0":
                return f"{top} choose {bottom}"
            if " " in top + bottom:
                return f"the fraction {top}, over {bottom}, end of fraction,"
            return f"{top} over {bottom}"
        case "msqrt":
            return _closed("the square root of", _row(list(node)), "root")
        case "mroot":
            return _closed(f"root {_words(node[1])} of", _words(node[0]), "root")
        case "mtr":
            return f"{_row(list(node))};"
        case "mphantom":
            return ""
    return _row(list(node))


def _closed(opening: str, inside: str, noun: str) -> str:
    """Join a phrase such as "the square root of" to its argument, `inside`.

    If the argument has several words, "end of <noun>" is added, so that a listener hears its end.
    """
    return f"{opening} {inside}, end of {noun}," if " " in inside else f"{opening} {inside}"


def _row(nodes: Sequence[Element]) -> str:
    """Return the words for symbols that stand side by side. Q(a) is read as "Q of a"."""
    words = list(map(_words, nodes))
    for at in range(len(nodes) - 3):
        name, opening, argument, closing = nodes[at : at + 4]
        is_call = (_text(opening), _text(closing)) == ("(", ")")
        if is_call and _is_letter(name) and _is_letter(argument):
            words[at + 1], words[at + 3] = "of", ""
    return _joined(*words)


def _is_letter(node: Element) -> bool:
    """Tell whether a MathML node is a letter, with or without a subscript or superscript."""
    return _is_letter(node[0]) if node.tag in _SCRIPTED else node.tag == "mi"


def _scripted(node: Element) -> str:
    """Return the words for a symbol with a subscript, a superscript, an accent or limits."""
    base = _words(node[0])
    scripts = dict(zip(_SCRIPTED[node.tag], node[1:], strict=False))
    if node.tag == "mover" and _text(node[1]) in _ACCENTS:
        return f"{base} {_ACCENTS[_text(node[1])]}"
    below, above = (_words(scripts[side]) if side in scripts else "" for side in ("below", "above"))
    if base.removeprefix("arg").strip() in _RANGING:
        return f"{base} from {below} to {above} of" if above else f"{base} over {below} of"
    if below:
        base = f"{base} star" if below == "star" else _closed(f"{base} sub", below, "index")
    if above in _POWERS:
        return f"{base} {_POWERS[above]}"
    return _closed(f"{base} to the power", above, "power") if above else base
