"""The functions of lists and numbers that only a lesson's expressions have.

The functions that all expressions share are in `kernels/operations.py`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.base.declare import InputError
from workbench.kernels.layout import Floats

LONGEST_LIST = 100_000


def _count(size: float) -> int:
    if not 1 <= size <= LONGEST_LIST:
        raise InputError(f"a list must hold from 1 to {LONGEST_LIST:,} numbers")
    return int(size)


def _numbers(first: float, last: float) -> Floats:
    return first + np.arange(_count(last - first + 1), dtype=float)


def _spaced(first: float, last: float, count: float = 200) -> Floats:
    return np.linspace(first, last, _count(count))


def _at(values: Floats, places: Floats) -> Any:
    """Return the entries at these places, which count from 1."""
    values = np.atleast_1d(values)
    if not np.all((places >= 1) & (places <= len(values))):
        raise InputError(f"at() needs places from 1 to {len(values):,}")
    return values[np.asarray(places, int) - 1]


def _below(values: Floats, levels: Floats) -> Any:
    """Return the share of the values that lie below each level."""
    return np.searchsorted(np.sort(values), levels) / len(values)


def _normal_cdf(z: Floats) -> Any:
    from scipy.special import ndtr

    return ndtr(z)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": lambda x: np.sin(x),
    "floor": lambda x: np.floor(x),
    "ceil": lambda x: np.ceil(x),
    "round": lambda x: np.round(x),
    "normal_cdf": _normal_cdf,
    "min": lambda values: np.min(values),
    "max": lambda values: np.max(values),
    "sum": lambda values: np.sum(values),
    "mean": lambda values: np.mean(values),
    "sd": lambda values: np.std(values),
    "median": lambda values: np.median(values),
    "cumsum": lambda values: np.cumsum(values),
    "sort": lambda values: np.sort(values),
    "argmin": lambda values: np.argmin(values) + 1,
    "argmax": lambda values: np.argmax(values) + 1,
    "numbers": _numbers,
    "spaced": _spaced,
    "at": _at,
    "below": _below,
}
