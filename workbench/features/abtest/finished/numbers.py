"""How the numbers of a test are written: with the digits that the data supports."""

import math

import numpy as np

from workbench.data.tables.table import Floats
from workbench.results.statistics import decimals_for


class Numbers:
    """Writes means and lifts, as percentages and points if they are shares.

    Args:
        is_percent: whether they are shares.
        widths: those of the intervals that will be written.
    """

    def __init__(self, is_percent: bool, widths: Floats) -> None:
        self.is_percent = is_percent
        self._scale = 100 if is_percent else 1
        self._margin = self._scale * float(widths.min(initial=math.inf, where=widths > 0)) / 2

    def _digits(self, value: float, sign: str = "") -> str:
        if self._margin < 1e-6:
            style = ".4g"
        else:
            style = f",.{decimals_for(self._margin / 3) if self._margin < math.inf else 2}f"
        return f"{self._scale * value:{sign}z{style}}".replace("-", "−")

    def _signed(self, value: float, sign: str = "") -> str:
        """Which side of 0 a lift is on decides the verdict, so rounding never hides that."""
        text = self._digits(value, sign)
        if value and not text.strip("+−0.,"):
            text = np.format_float_positional(self._scale * value, 1, False, False, sign=bool(sign))
        return text.replace("-", "−")

    def mean(self, value: float) -> str:
        return "" if math.isnan(value) else self._digits(value) + "%" * self.is_percent

    def lift(self, value: float) -> str:
        return "" if math.isnan(value) else self._signed(value, "+")

    def gap(self, value: float) -> str:
        return self._signed(value) + " percentage points" * self.is_percent

    def gaps(self, low: float, high: float) -> str:
        return f"{self._signed(low)} to {self._signed(high)}"

    def mean_range(self, low: float, high: float) -> str:
        return "" if math.isnan(low) else f"{self.mean(low)} to {self.mean(high)}"

    def lift_range(self, low: float, high: float) -> str:
        return "" if math.isnan(low) else f"{self.lift(low)} to {self.lift(high)}"


def chance_text(chance: float) -> str:
    """Write a chance. No finite test makes anything certain."""
    if math.isnan(chance):
        return ""
    if chance > 0.999:
        return "over 99.9%"
    if chance < 0.001:
        return "under 0.1%"
    return f"{chance:.0%}" if 0.01 <= chance <= 0.99 else f"{chance:.1%}"


def share_text(share: float) -> str:
    return "" if math.isnan(share) else f"{share:.{0 if share >= 0.02 else 2}%}"


def relative_text(lift: float, base: float) -> str:
    """Write a lift as a share of the mean that it is measured from, if that is positive."""
    if math.isnan(lift) or not base > 0:
        return ""
    return f"{lift / base:+z,.{0 if abs(lift) >= 0.1 * base else 1}%}".replace("-", "−")


def p_text(p_value: float, limit: float) -> str:
    """Write a p-value with enough digits to show on which side of the `limit` it is."""
    if math.isnan(p_value):
        return ""
    if p_value < 1e-5 <= limit:
        return "under 0.00001"
    for digits in range(2, 17):
        rounded = float(f"{p_value:.{digits}g}")
        if np.sign(rounded - limit) == np.sign(p_value - limit):
            break
    return limit_text(rounded) if rounded else "nearly 0"


def limit_text(alpha: float) -> str:
    """Write a limit with all the digits that it was given."""
    return np.format_float_positional(alpha, trim="-") if alpha >= 1e-9 else f"{alpha:g}"
