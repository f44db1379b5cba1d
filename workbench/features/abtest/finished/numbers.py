"""How the numbers of a test are written: with the digits that the data supports."""

import math

from workbench.base.numerals import decimals_for, formatted, positional, rounded
from workbench.data.tables.table import Floats


class NumberWriter:
    """Formats means and lifts. Proportions are written as percentages and percentage points.

    Args:
        is_percent: whether the means are proportions.
        widths: the widths of the confidence intervals. The narrowest sets the number of decimals.
    """

    def __init__(self, is_percent: bool, widths: Floats) -> None:
        self.is_percent = is_percent
        self._scale = 100 if is_percent else 1
        self._margin = self._scale * float(widths.min(initial=math.inf, where=widths > 0)) / 2

    def _digits(self, value: float, sign: bool = False) -> str:
        if self._margin < 1e-6:
            style = ".4g"
        else:
            style = f",.{decimals_for(self._margin / 3) if self._margin < math.inf else 2}f"
        return formatted(self._scale * value, style, sign)

    def _signed(self, value: float, sign: bool = False) -> str:
        """Format a value without rounding it to 0, since a lift's sign decides the verdict."""
        text = self._digits(value, sign)
        if value and not text.strip("+−0.,"):
            return positional(rounded(self._scale * value, 1), sign)
        return text

    def mean(self, value: float) -> str:
        return "" if math.isnan(value) else self._digits(value) + "%" * self.is_percent

    def lift(self, value: float) -> str:
        return "" if math.isnan(value) else self._signed(value, sign=True)

    def gap(self, value: float) -> str:
        return self._signed(value) + " percentage points" * self.is_percent

    def gaps(self, low: float, high: float) -> str:
        return f"{self._signed(low)} to {self._signed(high)}"

    def mean_range(self, low: float, high: float) -> str:
        return "" if math.isnan(low) else f"{self.mean(low)} to {self.mean(high)}"

    def lift_range(self, low: float, high: float) -> str:
        return "" if math.isnan(low) else f"{self.lift(low)} to {self.lift(high)}"


def share_text(share: float) -> str:
    return "" if math.isnan(share) else formatted(share, ".0%" if share >= 0.02 else ".2%")


def relative_text(lift: float, base: float) -> str:
    """Format `lift / base` as a signed percentage. Return "" unless `base` is positive."""
    if math.isnan(lift) or not base > 0:
        return ""
    return formatted(lift / base, ",.0%" if abs(lift) >= 0.1 * base else ",.1%", sign=True)
