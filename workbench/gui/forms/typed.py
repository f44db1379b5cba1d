"""Between a parameter's value and the text in its field."""

import contextlib
import csv
import io
import math
import re
from typing import Any

from workbench.declare import Fault, Param

SWEEP = "sweep"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+%?")


def shown(value: Any, declared: Param) -> str:
    """Reading it back gives exactly the same value."""
    if isinstance(value, dict):
        swept = isinstance(value.get(SWEEP), list)
        return f"{SWEEP} {shown(value[SWEEP], declared)}" if swept else ", ".join(value)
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


def read(typed: str, declared: Param) -> Any:
    """None stands for the default."""
    text = typed.strip()
    if not text or text.lower() in declared.words:
        return text.lower() or None
    if declared.takes("text"):
        return text
    if declared.takes("flag"):
        return {"true": True, "false": False}.get(text.lower(), text)
    if declared.takes("texts"):
        line = re.sub(r"[\t\r\n]+", ",", text)
        return [name.strip() for name in next(csv.reader([line], skipinitialspace=True))]
    if declared.takes("rows"):
        return [numbers(part) for part in re.split(r"[;\n]|\]\s*,", text) if part.strip()]
    if text.lower().startswith(SWEEP) and declared.takes("number"):
        return {SWEEP: numbers(text[len(SWEEP) :])}
    if declared.takes("list"):
        values: list[Any] = []
        for at, part in enumerate(re.split(rf"(?i)\(\s*{SWEEP}([^)]*)\)", text)):
            values += [{SWEEP: numbers(part)}] if at % 2 else numbers(part)
        return values[0] if len(values) == 1 and declared.takes("number") else values
    return _single(text, declared)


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
    return [round(item, 4) for item in value] if isinstance(value, list) else value
