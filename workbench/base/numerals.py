"""Writes numbers for people to read.

Every function here but `short` writes a true minus sign, and never a negative zero.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

_TICK_UNITS = (("G", 1e9, 1e8), ("M", 1e6, 1e5), ("k", 1e3, 1e4))  # suffix, size and least step


def _with_minus(text: str) -> str:
    return text.replace("-", "−")


def formatted(value: float, style: str, sign: bool = False) -> str:
    """Write a number in a given style. NaN is a dash, and infinity is ∞.

    Args:
        value: the number.
        style: a format of Python's, such as ",.2f", ".3g" or ".1%".
        sign: whether a positive number gets a plus sign.
    """
    if math.isnan(value):
        return "–"
    return _with_minus(format(value, f"{'+' * sign}z{style}")).replace("inf", "∞")


def rounded(value: float, digits: int) -> float:
    """Round a number to a count of significant digits."""
    return float(f"{value:.{digits}g}")


def numeral(value: Any) -> str:
    """Format a whole number in full (1,200), and any other with a few digits (3.14, 0.0123)."""
    number = float(value)
    whole_digits = len(f"{abs(number):.0f}")
    if number.is_integer() and whole_digits < 16:
        return formatted(number, ",.0f")
    return formatted(number, f".{min(15, whole_digits + 2)}g")


def counted(count: int, noun: str) -> str:
    """Write a count with a noun whose plural ends in s, as in "1 seed" and "1,000 seeds"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def operand(value: float) -> str:
    """Format a number to follow an operator, with brackets if it is negative, as in 2 × (−3)."""
    return f"({numeral(value)})" if value < 0 else numeral(value)


def _style_for(value: float, digits: int) -> str:
    return ",.0f" if value % 1 == 0 and abs(value) < 1e10 else f".{digits}g"


def significant(value: float, digits: int = 6) -> str:
    """Write a whole number in full, and any other with at most `digits` significant digits."""
    return formatted(value, _style_for(value, digits))


def short(value: float) -> str:
    """Write a number like `significant`, but with a hyphen for its minus sign.

    This is for default names and for messages about input, which users type and search for.
    """
    return format(value, _style_for(value, 6))


def rough(value: float, whole_from: float = 10) -> str:
    """Format a number with few digits: 0.12 below 1, then 3.4, and 57 from `whole_from` up."""
    if value % 1 == 0 or abs(value) >= whole_from:
        return formatted(value, ",.0f")
    return formatted(value, ".2g" if abs(value) < 1 else ".1f")


def aligned(values: Collection[float]) -> list[str]:
    """Format numbers with equally many decimals, enough to show three digits of the largest."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    decimals = min(6, max(1, 2 - math.floor(math.log10(largest or 1))))
    return [formatted(value, f",.{decimals}f") for value in values]


def tick_label(value: float, step: float) -> str:
    """Write the label of a tick on an axis whose ticks are `step` apart."""
    if value == 0:
        return "0"
    if abs(value) >= 1e13 or step < 1e-6:
        return formatted(value, ".12g")
    for suffix, unit, least_step in _TICK_UNITS:
        if step >= least_step and abs(value) >= unit:
            return formatted(value / unit, ".6g") + suffix
    return formatted(value, f",.{max(0, -math.floor(math.log10(step) + 1e-9))}f")


def decimals_for(margin: float) -> int:
    """Return how many decimals are worth writing for a number with this margin of error."""
    return min(9, max(0, -math.floor(math.log10(margin / 3))))


def plus_minus(mean: float, margin: float) -> str:
    """Write "12.0 ± 0.4", with the decimals that the margin of error supports."""
    # A margin that is only a rounding error is left out.
    if math.isnan(mean) or not margin > min(1e-6, 1e-10 * abs(mean)):
        return numeral(mean)
    style = f",.{decimals_for(margin)}f"
    return f"{formatted(mean, style)} ± {formatted(margin, style)}"


def percent(share: float, digits: int = 6, sign: bool = False) -> str:
    """Write a share as a percentage, with at most `digits` significant digits."""
    return formatted(rounded(100 * share, digits), ".6g", sign) + "%"


def percent_plus_minus(share: float, margin: float) -> str:
    """Write "61.0% ± 2.1", where the margin is in percentage points. A NaN margin is left out."""
    text = formatted(share, ".1%")
    return text if math.isnan(margin) else f"{text} ± {formatted(100 * margin, '.1f')}"


def chance_label(chance: float) -> str:
    """Format a probability as a whole percentage, or as "<1%" or ">99%" if it is nearly 0 or 1."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 else formatted(chance, ".0%")


def chance_text(chance: float) -> str:
    """Format an estimated probability as a percentage, but never as 0% or 100%. NaN gives ""."""
    if math.isnan(chance):
        return ""
    if chance > 0.999:
        return "over 99.9%"
    if chance < 0.001:
        return "under 0.1%"
    return formatted(chance, ".0%" if 0.01 <= chance <= 0.99 else ".1%")


def positional(value: float, sign: bool = False) -> str:
    """Write all the digits of a number, with no exponent."""
    return _with_minus(np.format_float_positional(value + 0.0, trim="-", sign=sign))


def limit_text(alpha: float) -> str:
    """Format a significance level, such as 0.00125, without rounding it."""
    return positional(alpha) if alpha >= 1e-9 else formatted(alpha, "g")


def p_text(p_value: float, limit: float) -> str:
    """Write a p-value with enough digits to show on which side of the `limit` it is."""
    if math.isnan(p_value):
        return ""
    if p_value < 1e-5 <= limit:
        return "under 0.00001"
    for digits in range(2, 17):
        shown = rounded(p_value, digits)
        if np.sign(shown - limit) == np.sign(p_value - limit):
            break
    return limit_text(shown) if shown else "nearly 0"


def duration(seconds: float) -> str:
    """Write a length of time in seconds, minutes or hours."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
