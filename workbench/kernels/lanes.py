"""The primitive operations of a rule.

A rule is a plain function that reads as if it handled one run. Compiled, each of its values holds
`WIDTH` runs side by side in vector registers: the lanes. Arithmetic and comparisons work lane by
lane, and `where` takes the place of `if`.

The bodies here say what each primitive means, and let a rule that touches no state run on NumPy
arrays. `vector_types` gives them their machine instructions.
"""

from typing import Any, TypeAlias

import numpy as np

WIDTH = 8

# These exist only inside the compiler, which checks them; the names are for the reader.
Lanes: TypeAlias = Any  # a float per run; arms are floats too
Mask: TypeAlias = Any  # a truth value per run
Bits: TypeAlias = Any  # 64 bits per run
Row: TypeAlias = Any  # Lanes per arm, indexed by one arm for all runs or by an arm per run
Numbers: TypeAlias = Any  # a list of constants that all runs share
State: TypeAlias = Any  # the named fields and constants of a `Layout`


class RuleError(Exception):
    """A rule uses something that cannot be compiled."""


def lanes(value: Lanes) -> Lanes:
    """A number in every lane; a mask becomes 0 and 1."""
    return np.asarray(value, np.float64)


def single(value: Lanes) -> Lanes:
    """With seven digits, for arithmetic at twice the speed. `lanes` turns it back."""
    return np.asarray(value, np.float32)


def where(condition: Mask, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(condition, then, otherwise)


def any_lane(condition: Mask) -> bool:
    """For skipping work. The other lanes must come out the same whether or not it is done."""
    return bool(np.any(condition))


def first_lane(value: Lanes) -> float:
    return float(np.ravel(value)[0])


def lane_sum(value: Lanes) -> float:
    return float(np.sum(value))


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger one; b if either is NaN."""
    return np.where(a > b, a, b)


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The smaller one; b if either is NaN."""
    return np.where(a < b, a, b)


def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


def floor(value: Lanes) -> Lanes:
    return np.floor(value)


def fma(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a·b + c, in one instruction where the processor has it."""
    return a * b + c


def bits(whole: Lanes) -> Bits:
    """A whole number as bits. Numbers that differ between lanes must be below 2³¹."""
    return np.asarray(whole).astype(np.uint64)


def as_bits(value: Lanes) -> Bits:
    return np.asarray(value, np.float64).view(np.uint64)


def as_float(pattern: Bits) -> Lanes:
    return np.asarray(pattern, np.uint64).view(np.float64)
