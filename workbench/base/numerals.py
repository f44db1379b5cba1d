"""Numbers as people read them."""

import math
from typing import Any


def numeral(value: Any) -> str:
    """A number in an explanation."""
    number = float(value)
    if math.isnan(number):
        return "–"
    if math.isinf(number):
        return "∞" if number > 0 else "−∞"
    whole_digits = len(f"{abs(number):.0f}")
    if number == int(number) and whole_digits < 13:
        return f"{int(number):,}".replace("-", "−")
    return f"{number:.{min(15, whole_digits + 2)}g}".replace("-", "−")
