"""Checks what the methods of a plain Python testbed return."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.base.declare import LARGEST, InputError
from workbench.base.declare.errors import quoted
from workbench.data.model.context import MOST_FEATURES
from workbench.data.observed import MOST_ARMS
from workbench.kernels.layout import Floats
from workbench.testbeds.problem import Interval


def floats(given: Any) -> Floats:
    """Convert to a float array, with NaN for anything that is not a number or is too large."""
    try:
        values = np.array(given, float)
    except (TypeError, ValueError, OverflowError):
        return np.array(math.nan)
    return np.where(np.abs(values) <= LARGEST, values, math.nan)


def _is_one_of(value: Any, count: int) -> bool:
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    return is_whole and 0 <= int(value) < count


@dataclass(frozen=True)
class Returned:
    """Checks the values that the methods of a user's Python testbed return.

    Each check raises `InputError` with the method's file and line. An expected size of None means
    that the size is not known yet.
    """

    python_class: type

    def means(self, method: str, returned: Any, arms: int | None) -> Floats:
        """Check that `start` or `move` returned a mean for each arm, and return an array."""
        means = floats(returned)
        if means.ndim != 1 or not 0 < len(means) <= MOST_ARMS or np.isnan(means).any():
            raise self._wrong(method, returned, "not a list with each arm's true mean")
        if arms not in (None, len(means)):
            raise self._wrong(method, returned, f"{len(means)} means where there are {arms} arms")
        return means

    def reward(self, returned: Any, bounds: Interval | None) -> float:
        """Check that `pay` returned a number within `bounds`, and return it as a float."""
        low, high = bounds or (-1e100, 1e100)
        if not isinstance(returned, float | int | np.floating | np.integer | np.bool_):
            raise self._wrong("pay", returned, "not a number")
        if not low <= returned <= high:
            reason = f"outside its bounds, {low:g} to {high:g}" if bounds else "not a usable number"
            raise self._wrong("pay", returned, reason)
        return float(returned)

    def segment(self, returned: Any, segments: int) -> int:
        """Check that `context` returned a segment's number, and return it as an int."""
        number = int(returned) if isinstance(returned, bool | np.bool_) else returned
        if not _is_one_of(number, segments):
            raise self._wrong("context", returned, f"not a segment from 0 to {segments - 1}")
        return int(number)

    def context(self, returned: Any, size: int | None) -> Floats:
        """Check that `context` returned a list of `size` numbers, and return it as an array."""
        context = floats(returned)
        if context.ndim != 1 or not 0 < len(context) <= MOST_FEATURES or np.isnan(context).any():
            reason = f"not a list of up to {MOST_FEATURES:,} numbers"
            hint = "; to return a segment's number, set the class's segments"
            raise self._wrong("context", returned, reason + (hint if context.ndim == 0 else ""))
        if size not in (None, len(context)):
            raise self._wrong("context", returned, f"but at other steps it has {size} numbers")
        return context

    def available(self, returned: Any, arms: int) -> list[int]:
        """Check that `available` returned one or more valid arms, and return them as a list."""
        offered: list[Any] = list(returned) if isinstance(returned, Iterable) else [None]
        if not all(_is_one_of(arm, arms) for arm in offered):
            raise self._wrong("available", returned, f"not a list of arms from 0 to {arms - 1}")
        if not offered:
            raise self._wrong("available", returned, "but at least one arm must be on offer")
        return offered

    def features(self, returned: Any, arms: int, size: int | None) -> Floats:
        """Check that `features` returned `size` numbers for each arm, and return an array."""
        rows = floats(returned)
        is_table = rows.ndim == 2 and len(rows) == arms and 0 < rows.shape[1] <= MOST_FEATURES
        if not is_table or np.isnan(rows).any():
            reason = f"not a row of up to {MOST_FEATURES:,} numbers for each of the {arms} arms"
            raise self._wrong("features", returned, reason)
        if size not in (None, rows.shape[1]):
            raise self._wrong("features", returned, f"but at other steps a row has {size} numbers")
        return rows

    def _wrong(self, method: str, returned: Any, reason: str) -> InputError:
        code = getattr(self.python_class, method).__code__
        place = f"{code.co_filename}, line {code.co_firstlineno}"
        return InputError(f"{place}: {method} returned {quoted(returned)}, {reason}")
