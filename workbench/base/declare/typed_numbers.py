"""Parses numbers as people type or paste them.

A comma may mark decimals, group thousands or separate two numbers. Text that is ambiguous, or is
not a number, is returned as a string, so that the caller can quote it in an error.
"""

import contextlib
import math
import re

_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")  # 1,200 and 1,200.5
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?%?")
_POINT_GROUPED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")  # 10.000
_SPACE_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?")
# Apostrophes and special spaces only group thousands, as in 1'000. They never separate two numbers.
_GROUP_MARK = re.compile(r"(?<=\d)['’\u00a0\u2009\u202f](?=\d{3}(?!\d))")
_SPACED_PERCENT = re.compile(r"\s%$")  # 2,5 %, as German and French write it
_GROUP_OF_ANOTHER = re.compile(r"0\d+(\.\d+)?")  # the end of 1,000 or of 1 050
_STRONG_SEPARATOR = re.compile(r"[;\t\r\n]|,\s|\s,")


class Pointed(float):
    """A float that was written like 10.000. If a whole number is expected, it may mean 10,000."""


def _plain(text: str) -> float | str:
    """Parse a number such as 12, 0.5, 1e6, 1/128, 2^-7 or 10%. Other text is returned unchanged."""
    plain = text.replace("−", "-").replace("**", "^")
    with contextlib.suppress(ValueError):
        return int(plain)
    with contextlib.suppress(ValueError, ZeroDivisionError, OverflowError):
        if "/" in plain:
            top, bottom = map(float, plain.split("/"))
            value = top / bottom
        elif "^" in plain:
            base, exponent = map(float, plain.split("^"))
            value = math.pow(base, exponent)
        else:
            value = float(f"{plain[:-1].strip()}e-2" if plain.endswith("%") else plain)
        if math.isfinite(value):
            return value
    return text


def _with_thousands(word: str) -> float | str:
    """Parse a number with commas as thousands separators (1,200.5), or return the text."""
    return _plain(word.replace(",", "") if _GROUPED.fullmatch(word) else word)


def _with_decimal_comma(word: str) -> float | str:
    """Parse a number with a comma as its decimal mark (1.200,5), or return the text."""
    if _DECIMAL_COMMA.fullmatch(word):
        return _plain(word.replace(".", "").replace(",", "."))
    return word if "." in word else _plain(word)


def _readings(words: list[str], whole: bool) -> list[list[float | str]]:
    """Parse the words with commas as thousands separators, and again as decimal marks.

    Return each distinct list of numbers that results. More than one means the text is ambiguous.
    """
    ways = [_with_thousands, _with_decimal_comma]
    found: list[list[float | str]] = []
    for reading in ([way(word) for word in words] for way in ways):
        if reading not in found and not any(isinstance(one, str) for one in reading):
            found.append(reading)
    return found[:1] if whole else found  # nobody writes a whole number with three decimals


def number(text: str, whole: bool = False) -> float | str:
    """Parse one number. Return the text itself if it is ambiguous or not a number.

    `whole` says that a whole number is expected, so that 1,200 cannot mean 1.2.
    """
    typed = text.strip()
    word = _SPACED_PERCENT.sub("%", _GROUP_MARK.sub("", typed))
    if _SPACE_GROUPED.fullmatch(word):
        word = word.replace(" ", "")
    readings = _readings([word], whole)
    return readings[0][0] if len(readings) == 1 and not _hides_thousands(word, whole) else typed


def has_pointed_thousands(text: str) -> bool:
    """Tell whether a text may group its thousands with points, as in 10.000."""
    return bool(_POINT_GROUPED.fullmatch(text))


def _hides_thousands(word: str, whole: bool) -> bool:
    return whole and has_pointed_thousands(word)


def numbers(text: str, whole: bool = False, fewest: int = 1) -> list[float | str]:
    """Parse a typed or pasted list of numbers. Ambiguous or invalid items stay as strings.

    Args:
        text: numbers with commas, semicolons, spaces or line ends between them.
        whole: whether they are known to be counts.
        fewest: how many there must be. With 2, "95,100" cannot be one number.
    """
    inner = _GROUP_MARK.sub("", text.strip().strip("[]()").strip())
    pieces = [one.strip(" ,") for one in _STRONG_SEPARATOR.split(inner) if one.strip(" ,")]
    # In "1 200; 1 500", a space might group thousands or separate two numbers.
    if len(pieces) > 1 and any(map(_SPACE_GROUPED.fullmatch, pieces)):
        return list(pieces)
    words = [word for piece in pieces for word in piece.split()]
    if any(_GROUP_OF_ANOTHER.fullmatch(one) or _hides_thousands(one, whole) for one in words):
        is_one = len(pieces) == 1 and _SPACE_GROUPED.fullmatch(inner)
        return [number(inner, whole)] if is_one else list(pieces)
    if len(words) == 1:
        return _parted_by_commas(words[0], whole, fewest)
    readings = _readings(words, whole)
    if readings:
        return readings[0] if len(readings) == 1 else list(words)
    return [one for word in words for one in _parted_by_commas(word, whole, 1)]


def _parted_by_commas(word: str, whole: bool, fewest: int) -> list[float | str]:
    """Split "1,2,3" or "100,200" into numbers, but not "1,000" or the ambiguous "950,1,200"."""
    parts = [part for part in word.split(",") if part]
    joined = re.sub(r"(?<![\d.])[1-9]\d?(,\d{3})+(?!\d)", lambda m: m[0].replace(",", ""), word)
    grouped = [part for part in joined.split(",") if part]
    # Numbers in a list tend to have similar sizes. If reading the commas as thousands separators
    # makes the sizes more similar, the text is ambiguous.
    may_be_grouped = len(grouped) >= fewest and _unevenness(grouped) < _unevenness(parts)
    is_ungrouped = any(len(part) > 3 and part.isdecimal() for part in parts)  # as in 10,100,1000
    if any(map(_GROUP_OF_ANOTHER.fullmatch, parts)):
        return [number(word, whole)]
    if may_be_grouped and not is_ungrouped:
        return [word]
    return [number(part, whole) for part in parts]


def _unevenness(parts: list[str]) -> int:
    """Return by how many digits the longest number is longer than the shortest."""
    lengths = [len(part.lstrip("-+−").partition(".")[0]) for part in parts]
    return max(lengths, default=0) - min(lengths, default=0)


def advice(text: str) -> str:
    """Return a hint for an error about an ambiguous number such as "1,500", or else ""."""
    typed = text.strip()
    if has_pointed_thousands(typed):
        return f"; write {typed.replace('.', '')}, with no point, if it groups thousands"
    if not re.fullmatch(r"[-+−]?\d[\d.]*([, ]\d[\d.]*)+%?", typed):
        return ""
    meanings = [str(one[0]).removesuffix(".0") for one in _readings([typed], whole=False)]
    if meanings:
        return f"; write {' or '.join(meanings)}, and put a space after a comma between two numbers"
    return "; write no comma or space inside a number, and a comma and a space between two"
