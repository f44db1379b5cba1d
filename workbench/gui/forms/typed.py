"""Converts between a parameter's value and the text in its field."""

import contextlib
import csv
import io
import re
import tomllib
from typing import Any

from workbench.base.declare import Fault, Param
from workbench.base.declare.typed_numbers import number, numbers
from workbench.experiment.text import toml_value

SWEEP = "sweep"
_FLAGS = {"true": True, "false": False}
_ONE_COMMA = re.compile(r"[-+−]?\d+,\d+")  # without the word "sweep", this is one number
_ONLY_NUMBERS = re.compile(r"(?:[-+−]?[\d.]++(?:(?:[eE/^]|\*\*)[-+−]?[\d.]++)?%?|[\s,;'’])*+")


def is_sweep(value: Any) -> bool:
    """Tell whether a value describes a sweep, as `{"sweep": [0.1, 0.2]}` does."""
    return isinstance(value, dict) and isinstance(value.get(SWEEP), list)


def shown(value: Any, declared: Param) -> str:
    """Return the text that a field shows for a value. `read` converts it back exactly."""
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
    """Return the text for a sweep's values. Lists and tables are written as in a file."""
    texts = (
        toml_value(one) if isinstance(one, list | dict) else shown(one, declared) for one in values
    )
    return ("; " if declared.takes("text") else ", ").join(texts)


def _split(text: str, separator: str) -> list[str]:
    """Split the text at each match of `separator` that is outside all brackets."""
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
    """Parse one value of a sweep: a number, a [list], a {table}, a word or a formula."""
    if text.startswith("[") and not re.search(r"[\[{\"']", text[1:]):
        return numbers(text, declared.whole)
    if text.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            return tomllib.loads(f"value = {text}")["value"]
        return text
    if declared.takes("flag"):
        return _FLAGS.get(text.lower(), text)
    return number(text, declared.whole)


def swept_values(text: str, declared: Param) -> list[Any]:
    """Read a sweep's values, which may be numbers, words, formulas, [lists] and {tables}.

    Commas separate them, except that semicolons separate texts.
    """
    if declared.takes("text"):
        return _split(text, ";")
    if _ONLY_NUMBERS.fullmatch(text):
        return numbers(text, declared.whole, fewest=2)
    values: list[Any] = []
    for part in _split(text, r";|,\s|\n"):
        # Between two digits, a comma with no space may be a part of a number.
        for one in _split(part, r"(?<!\d),|,(?![-\d.])"):
            is_run = "," in one and _ONLY_NUMBERS.fullmatch(one)
            values += _run_of_numbers(one, declared) if is_run else [_swept_value(one, declared)]
    return values


def _run_of_numbers(text: str, declared: Param) -> list[float | str]:
    single = number(text, declared.whole)
    return numbers(text, declared.whole) if isinstance(single, str) else [single]


def read(typed: str, declared: Param) -> Any:
    """Return the value that a typed text means, or None for the default.

    A text that cannot be read is returned as it is, so that validation can say what is wrong.
    """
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
        rows = re.split(r"[;\n]|\]\s*,", text)
        return [numbers(row, declared.whole) for row in rows if row.strip()]
    if declared.takes("list"):
        values: list[Any] = []
        for at, part in enumerate(re.split(rf"(?i)\(\s*{SWEEP}([^)]*)\)", text)):
            if at % 2:
                values.append({SWEEP: numbers(part, declared.whole, fewest=2)})
            else:
                values += numbers(part, declared.whole)
        return values[0] if len(values) == 1 and declared.takes("number") else values
    single = number(text, declared.whole)
    if declared.sweepable and isinstance(single, str) and not _ONE_COMMA.fullmatch(text):
        values = swept_values(text, declared)
        if len(values) > 1:
            return {SWEEP: values}
    return single


def fix_text(fault: Fault) -> str:
    """Return the label of the button that corrects an error, such as "Set arms to 3"."""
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
