"""Declares one parameter, and checks values against that declaration."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np

from workbench.base.declare.errors import InputError, inside, nearest, quoted
from workbench.base.declare.keywords import check_keys, checks_keys
from workbench.base.declare.kinds import Kinds
from workbench.base.declare.pickling import Declaration
from workbench.base.declare.typed_numbers import Pointed, advice
from workbench.base.numerals import short

Form = Literal["number", "list", "rows", "flag", "text", "texts", "table"]

LARGEST = 1e12  # keeps sums of squares over 10⁹ steps far from overflow
LONGEST_LIST = 10_000
LONGEST_TEXT = 1000
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")  # a tab is allowed
_NUMERAL = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True, init=False)
class Sweep:
    """Several values to try in place of one, such as `Ucb(c=Sweep([1, 2, 4]))`.

    Each value is simulated. `steps` and the parameters of testbeds and agents can be swept.

    Args:
        values: the values, which must all differ.
    """

    values: Iterable[Any]

    @checks_keys
    def __init__(self, values: Iterable[Any]) -> None:
        object.__setattr__(self, "values", tuple(values))


class _Span(NamedTuple):
    low: float
    high: float
    log: bool = False


class Slider(_Span):
    """The ends of a parameter's slider, and whether its scale is logarithmic."""

    @checks_keys
    def __new__(cls, low: float, high: float, log: bool = False) -> Self:
        return super().__new__(cls, low, high, log)


def is_list(value: Any) -> bool:
    """Tell whether a value is a list, a tuple, a range or an array."""
    return isinstance(value, list | tuple | range) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


@dataclass(frozen=True, kw_only=True)
class Param(Declaration):
    """The declaration of a parameter: which values it takes, and how a form shows it.

    Args:
        help: one sentence, for the form and the reference.
        label: its name in a form.
        symbol: what stands for it in default names, such as ε.
        forms: the kinds of value that it takes, with spaces between them. `Form` lists them.
        words: words that it also takes, such as "auto".
        kinds: classes whose instances it also takes, such as schedules.
        low: the lowest number allowed.
        high: the highest number allowed.
        above: a number that it must be greater than.
        below: a number that it must be less than.
        whole: whether its numbers must be whole.
        length: the exact length of a list.
        fewest: the least length of a list.
        most: the greatest length of a list.
        multiline: whether its text may have any length and several lines.
        sweepable: whether a `Sweep` may take the place of a value.
        slider: the range of its slider in a form.
        advanced: whether a form shows it only among the advanced settings.
        instead_of: a parameter that cannot be given together with this one. A form clears that.
        gives_way: whether an attribute of this name in a user's subclass is the user's own.
        unset: what None means, in a few words. Without this, None is refused.
        unset_in_old_files: the words for None that earlier releases saved in a sweep.
    """

    help: str
    label: str = ""
    symbol: str = ""
    forms: str = "number"
    words: tuple[str, ...] = ()
    kinds: Kinds[Any] | None = None
    low: float = -LARGEST
    high: float = LARGEST
    above: float | None = None
    below: float | None = None
    whole: bool = False
    length: int | None = None
    fewest: int = 1
    most: int = LONGEST_LIST
    multiline: bool = False
    sweepable: bool = True
    slider: Slider | None = None
    advanced: bool = False
    instead_of: str = ""
    gives_way: bool = False
    unset: str = ""
    unset_in_old_files: str = ""

    def __post_init__(self) -> None:
        for form in self.forms.split():
            if form not in get_args(Form):
                raise TypeError(f'unknown form "{form}"; {nearest(form, get_args(Form))}')

    def takes(self, form: str) -> bool:
        """Tell whether the parameter accepts this `Form` of value, such as "number" or "list"."""
        return form in self.forms.split()

    @property
    def bounds(self) -> str:
        """The parameter's limits in words, such as "from 0 to 1", or "" if it has none."""
        least = f"above {short(self.above)}" if self.above is not None else ""
        most = f"below {short(self.below)}" if self.below is not None else ""
        if not least and not most and self.low > -LARGEST and self.high != LARGEST:
            return f"from {short(self.low)} to {short(self.high)}"
        least = least or (f"at least {short(self.low)}" if self.low > -LARGEST else "")
        most = most or (f"at most {short(self.high)}" if self.high != LARGEST else "")
        return " and ".join(filter(None, (least, most)))

    @property
    def expected(self) -> str:
        """The accepted values in words, such as "a number from 0 to 1", for errors and help."""
        number = "whole number" if self.whole else "number"
        forms = {
            "number": f"a {number} {self.bounds}",
            "list": f"a list of {f'{self.length} ' if self.length else ''}{number}s "
            + ("" if self.takes("number") else self.bounds),
            "rows": "a list of lists of numbers",
            "flag": "true or false",
            "text": "text",
            "texts": "a list of names",
            "table": "a table of named numbers",
        }
        options = [forms[form].strip() for form in self.forms.split()]
        options += [f'"{word}"' for word in self.words]
        if self.kinds:
            options.append(self.kinds.expected)
        return " or ".join(options)

    def parse(self, value: Any) -> Any:
        """Check a value and return it in its standard form, such as a tuple for any list."""
        if value is None and self.unset:
            return None
        if _is_sweep(value) and not self._names_a_number_sweep(value):
            return self._sweep(value, self._swept_value)
        if isinstance(value, str) and value.strip().lower() in self.words:
            return value.strip().lower()
        if self._is_unset_word(value):
            return None
        if isinstance(value, bool | np.bool_) and self.takes("flag"):
            return bool(value)
        if self.takes("text") and isinstance(value, str | Integral):
            return self._text(value)
        if self.takes("number") and isinstance(value, Real):
            return self._plain_number(value)
        if self.kinds and isinstance(value, Mapping | self.kinds.base):
            return self.kinds.parse(value)
        hint = advice(value) if isinstance(value, str) else ""
        is_formula = isinstance(value, str) and not (hint or _NUMERAL.fullmatch(value))
        if self.takes_formula and is_formula:
            return self._formula(_line_of_text(value).strip())
        if self.takes("table") and isinstance(value, Mapping):
            return self._table(value)
        if is_list(value):
            for form, item in (("list", self._number), ("rows", self._row), ("texts", self._text)):
                if self.takes(form):
                    return self._list(value, item)
        if isinstance(value, str) and self.words and not self.forms:
            raise InputError(f"unknown choice {quoted(value)}; {nearest(value, self.words)}")
        in_quotes = isinstance(value, str) and self.takes("number") and _NUMERAL.fullmatch(value)
        if in_quotes and not (hint and self.whole):
            hint = "; leave out the quotes"
        if is_list(value) and self.sweepable and self.takes("number"):
            hint = "; to try each of them, write { sweep = […] }"
        raise InputError(f"must be {self.expected}, not {quoted(value)}{hint}")

    def checked(self, key: str, value: Any) -> Any:
        """Validate and return a lone value, such as an argument. An error calls it `key`."""
        with inside(key):
            return self.parse(value)

    def _text(self, value: Any) -> str:
        return value if self.multiline and isinstance(value, str) else _line_of_text(value)

    @property
    def takes_formula(self) -> bool:
        """Whether the parameter accepts a formula, such as "1/t", as its value."""
        return bool(self.kinds and self.kinds.check_formula)

    def _formula(self, text: str) -> str:
        if text.isalpha() and len(text) > 1:  # this is a misspelt word, not a formula
            raise InputError(f"must be {self.expected}, not {quoted(text)}")
        if self.kinds and self.kinds.check_formula:
            self.kinds.check_formula(text)
        return text

    def _is_unset_word(self, value: Any) -> bool:
        """Tell whether the value is a word such as "none", which stands for None in a file."""
        words = self.unset, self.unset_in_old_files or "none", "none"
        is_word = isinstance(value, str) and value.strip().lower() in words
        return is_word and bool(self.kinds and self.unset)

    def _names_a_number_sweep(self, value: Any) -> bool:
        """Tell whether `{sweep = …}` is a table with one number named "sweep", not a real sweep."""
        is_table = self.takes("table") and isinstance(value, Mapping)
        return is_table and not is_list(next(iter(value.values())))

    def _list(self, values: Any, item: Callable[[Any], Any]) -> tuple[Any, ...]:
        if not self.fewest <= len(values) <= self.most or self.length not in (None, len(values)):
            count = self.length or f"{self.fewest} to {self.most:,}"
            raise InputError(f"needs {count} values, not {len(values):,}")
        parsed = []
        for position, value in enumerate(values):
            try:
                parsed.append(item(value))
            except InputError as error:
                raise InputError(*error.under(position)) from None
        return tuple(parsed)

    def _row(self, values: Any) -> tuple[Any, ...]:
        if not is_list(values):
            raise InputError(f"must be a list of numbers, not {quoted(values)}")
        return self._list(values, self._number)

    def _table(self, values: Mapping[str, Any]) -> dict[str, Any]:
        parsed = {}
        for name, value in values.items():
            with inside(name):
                parsed[name] = self._number(value)
        return parsed

    def _number(self, value: Any) -> Any:
        if _is_sweep(value):
            return self._sweep(value, self._plain_number)
        return self._plain_number(value)

    def _sweep(self, sweep: Any, item: Callable[[Any], Any]) -> Sweep:
        if not self.sweepable:
            raise InputError(
                "cannot be swept; only steps and the settings of testbeds and agents can"
            )
        values = sweep.values if isinstance(sweep, Sweep) else next(iter(sweep.values()))
        if not is_list(values):
            raise InputError(f"a sweep must be a list of values, not {quoted(values)}")
        parsed = dataclasses.replace(self, length=None)._list(values, item)
        if len(set(map(_comparable, parsed))) < len(parsed):
            raise InputError("the sweep has the same value twice")
        return Sweep(parsed)

    def _swept_value(self, value: Any) -> Any:
        parsed = self.parse(value)
        if _holds_sweep(parsed):
            raise InputError("a sweep cannot hold another; list each value in full")
        if parsed is None and not self.kinds:
            raise InputError(f"must be {self.expected}, not None")
        return self.unset if parsed is None else parsed

    def _plain_number(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real):
            hint = advice(value) if isinstance(value, str) else ""
            raise InputError(f"must be a number, not {quoted(value)}{hint}")
        if self.whole and isinstance(value, Pointed):
            raise InputError(f"must be a whole number, not {value:.3f}{advice(f'{value:.3f}')}")
        number: Any = int(value) if isinstance(value, Integral) else float(value)
        if isinstance(number, float) and not math.isfinite(number):
            raise InputError(f"must be a finite number, not {number}")
        if self.whole and number != int(number):
            raise InputError(f"must be a whole number, not {number}")
        too_low = number < self.low or (self.above is not None and number <= self.above)
        too_high = number > self.high or (self.below is not None and number >= self.below)
        if too_low or too_high:
            past_limit = abs(number) > LARGEST >= self.high
            bounds = self.bounds if self.bounds and not past_limit else f"within ±{LARGEST:g}"
            shown = short(number) if abs(number) < 1e300 else "so large"
            raise InputError(f"must be {bounds}, not {shown}")
        return int(number) if self.whole else float(number)


def _is_sweep(value: Any) -> bool:
    if isinstance(value, Mapping):
        return [str(key).lower() for key in value] == ["sweep"]
    return isinstance(value, Sweep)


def _comparable(value: Any) -> Any:
    return frozenset(value.items()) if isinstance(value, dict) else value


def _holds_sweep(value: Any) -> bool:
    if isinstance(value, dict | tuple):
        return any(map(_holds_sweep, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Sweep) or (hasattr(value, "sweeps") and bool(value.sweeps()))


def _line_of_text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise InputError(f"must be text, not {quoted(value)}")
    if isinstance(value, str):
        is_too_long = len(value) > LONGEST_TEXT
    else:  # Python will not print a number of thousands of digits
        is_too_long = abs(int(value)) >= 10**LONGEST_TEXT
    if is_too_long:
        raise InputError(f"is longer than {LONGEST_TEXT:,} characters")
    text = str(value)
    if _CONTROL.search(text):
        raise InputError("must be one line, without control characters")
    return text


def plain_declaration(hint: Any) -> dict[str, Any] | None:
    """Return the keyword arguments of `param` for bool, int, float or str, or else None."""
    declarations: dict[str, dict[str, Any]] = {
        "bool": {"forms": "flag"},
        "int": {"whole": True},
        "float": {},
        "str": {"forms": "text"},
    }
    return declarations.get(hint.__name__ if isinstance(hint, type) else str(hint))


def param(default: Any, help: str, **declaration: Any) -> Any:
    """Declare a parameter of an agent or a testbed. Its checks and its form follow from this.

    For example: `c: float = param(2.0, "How much it explores.", low=0)`.

    Args:
        default: its value when none is given.
        help: one sentence, for the form and the reference.
        declaration: the fields of `Param`, above all the limits `low` and `high` (or `above` and
            `below`, which exclude the end), `whole`, `label`, `symbol` and `slider`.
    """
    check_keys(declaration, Param.__dataclass_fields__)
    metadata = {"param": Param(help=help, **declaration)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata, hash=False)
    return dataclasses.field(default=default, metadata=metadata)


def option(default: Any, help: str, **declaration: Any) -> Any:
    """Declare a setting like `param` does, but one that cannot be swept, such as a plot option."""
    return param(default, help, sweepable=False, **declaration)


def value_of(**declaration: Any) -> Param:
    """Return a `Param` for validating a lone value, such as an argument, with `Param.checked`."""
    return Param(help="", sweepable=False, **declaration)
