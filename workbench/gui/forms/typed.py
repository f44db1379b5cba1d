"""Between a parameter's value and the text in its field."""

import contextlib
import csv
import io
import math
import re
import tomllib
from typing import Any

from workbench.declare import Fault, Param
from workbench.experiment.text import toml_value

SWEEP = "sweep"
_FLAGS = {"true": True, "false": False}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+%?")


def is_sweep(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(SWEEP), list)


def shown(value: Any, declared: Param) -> str:
    """Reading it back gives exactly the same value."""
    if is_sweep(value):
        return f"{SWEEP} {shown_sweep(value[SWEEP], declared)}"
    if isinstance(value, dict):
        return ", ".join(value)
    if isinstance(value, list) and declared.takes("texts"):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue() if '"' in line.getvalue() else ", ".join(map(str, value))
    if isinstance(value, list):
        separator = "; " if value and isinstance(value[0], list) else ", "
        texts = ((item, shown(item, declared)) for item in value)
        return separator.join(f"({text})" if isinstance(one, dict) else text for one, text in texts)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def shown_sweep(values: list[Any], declared: Param) -> str:
    """Lists and tables are written as in a file."""
    texts = (
        toml_value(one) if isinstance(one, list | dict) else shown(one, declared) for one in values
    )
    return ("; " if declared.takes("text") else ", ").join(texts)


def number(text: str) -> float | str:
    """Also 1/128, 2^-7 and 10%. What is no number comes back as it is, to be refused by name."""
    plain = text.strip().replace("−", "-").replace("**", "^")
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
    return text.strip()


def numbers(text: str) -> list[float | str]:
    """As typed, or as pasted from a row, a column or a program."""
    words = re.split(r"[\s;]+", text.strip().strip("[]()").strip())
    with_commas = [word for word in words if "," in word]
    if len(words) > 1 and "." not in text and all(map(_DECIMAL_COMMA.fullmatch, with_commas)):
        return [number(word.replace(",", ".")) for word in words if word]
    return [number(part) for word in words for part in word.split(",") if part]


def _single(text: str, declared: Param) -> float | str:
    if _THOUSANDS.fullmatch(text):
        return number(re.sub("[, ]", "", text)) if declared.whole else text
    return number(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)


def _split(text: str, separator: str) -> list[str]:
    """At each match of the pattern that is outside all brackets."""
    parts = []
    depth = 0
    start = 0
    for found in re.finditer(rf"([(\[{{])|([)\]}}])|{separator}", text):
        opens, closes = found.groups()
        if opens:
            depth += 1
        elif closes:
            depth -= 1
        elif depth == 0:
            parts.append(text[start : found.start()])
            start = found.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _swept_value(text: str, declared: Param) -> Any:
    if text.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            return tomllib.loads(f"value = {text}")["value"]
        return numbers(text) if text.startswith("[") else text
    if declared.takes("flag"):
        return _FLAGS.get(text.lower(), text)
    return _single(text, declared)


def swept_values(text: str, declared: Param) -> list[Any]:
    """Numbers, words, formulas, [lists] and {tables}. Commas part them, and `;` parts texts."""
    if declared.takes("text"):
        return _split(text, ";")
    if len(_split(text, r",\s")) == 1 and not text.lstrip().startswith("["):
        plain = numbers(text)
        if not any(isinstance(value, str) for value in plain):
            return plain
    parts = []
    for part in _split(text, r";|,\s|\n"):
        # A comma with no space is part of a number only in 0,5 and in 1,000.
        parts += [part] if _has_comma(part) else _split(part, ",")
    return [_swept_value(part, declared) for part in parts]


def _has_comma(text: str) -> bool:
    return bool(_THOUSANDS.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text))


def read(typed: str, declared: Param) -> Any:
    """None stands for the default."""
    text = typed.strip()
    if not text or text.lower() in declared.words:
        return text.lower() or None
    if declared.sweepable and re.match(rf"(?i){SWEEP}(?![a-z_])", text):
        return {SWEEP: swept_values(text[len(SWEEP) :].strip(), declared)}
    if declared.takes("text"):
        return text
    if declared.takes("flag"):
        return _FLAGS.get(text.lower(), text)
    if declared.takes("texts"):
        line = re.sub(r"[\t\r\n]+", ",", text)
        return [name.strip() for name in next(csv.reader([line], skipinitialspace=True))]
    if declared.takes("rows"):
        return [numbers(part) for part in re.split(r"[;\n]|\]\s*,", text) if part.strip()]
    if declared.takes("list"):
        values: list[Any] = []
        for at, part in enumerate(re.split(rf"(?i)\(\s*{SWEEP}([^)]*)\)", text)):
            values += [{SWEEP: numbers(part)}] if at % 2 else numbers(part)
        return values[0] if len(values) == 1 and declared.takes("number") else values
    single = _single(text, declared)
    if declared.sweepable and isinstance(single, str) and not _has_comma(text):
        values = swept_values(text, declared)
        if len(values) > 1:
            return {SWEEP: values}
    return single


def fix_text(fault: Fault) -> str:
    parts = (
        f"clear {key}"
        if value is None
        else f"set {key} to {shown(_rounded(value), Param(help=''))}"
        for key, value in fault.fix.items()
    )
    text = ", ".join(parts).replace("&", "&&")
    return f"{text[0].upper()}{text[1:]}" if len(text) < 40 else "Fix it"


def _rounded(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return [round(item, 4) if isinstance(item, float) else item for item in value]
