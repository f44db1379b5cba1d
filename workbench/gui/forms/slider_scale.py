"""Converts between a number and its position on a slider."""

import math

import numpy as np

from workbench.base.declare import Slider
from workbench.base.numerals import rounded

POSITIONS = 200


def position_of(slider: Slider, value: float) -> int:
    """Return the position nearest to a value, from 0 to `POSITIONS`."""
    low, high = slider.low, slider.high
    if slider.log:
        value = math.log(max(value, low))
        low, high = math.log(low), math.log(high)
    return round(float(np.clip((value - low) / (high - low), 0, 1)) * POSITIONS)


def value_at(slider: Slider, position: int, whole: bool) -> float:
    """Return the rounded value at a position. If `whole` is true, it is a whole number."""
    share = position / POSITIONS
    if slider.log:
        value = rounded(slider.low * (slider.high / slider.low) ** share, 3)
    else:
        value = round(slider.low + share * (slider.high - slider.low), 10)
    return round(value) if whole else value
