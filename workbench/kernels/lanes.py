"""The primitive operations of a rule.

A rule is a plain function that reads as if it handled one run. Compiled, each of its values holds
`WIDTH` runs side by side in vector registers: the lanes. Arithmetic and comparisons work lane by
lane, and `where` takes the place of `if`.

The bodies here say what each primitive means, and run a rule uncompiled, on NumPy arrays.
`vector_types` gives them their machine instructions.
"""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from workbench.kernels.values import Bits as Bits
from workbench.kernels.values import Field as Field
from workbench.kernels.values import Lanes as Lanes
from workbench.kernels.values import Mask as Mask
from workbench.kernels.values import Numbers as Numbers
from workbench.kernels.values import Real as Real
from workbench.kernels.values import Row as Row
from workbench.kernels.values import State as State
from workbench.kernels.values import vector

WIDTH = 8


class RuleError(Exception):
    """The error for a rule that uses something which cannot be compiled."""


def _lanes(values: Any, dtype: Any = None) -> Lanes:
    return cast(Lanes, vector(values, dtype))


def lanes(value: Real | Mask | NDArray[Any]) -> Lanes:
    """Return `value` with a number in every lane. A mask becomes 1 where it holds, and else 0."""
    return _lanes(value, np.float64)


def single(value: Real) -> Lanes:
    """Return `value` in single precision, which is twice as fast. `lanes` turns it back."""
    return _lanes(value, np.float32)


def where(condition: Mask | bool, then: Real, otherwise: Real) -> Lanes:
    """Return `then` in the runs where `condition` holds, and `otherwise` in the rest."""
    return lanes(np.where(vector(condition), then, otherwise))


def any_lane(condition: Mask) -> bool:
    """Tell whether `condition` holds in any of the runs, so that needless work can be skipped.

    The runs in which it does not hold must come out the same whether or not the work is done.
    """
    return bool(vector(condition).any())


def first_lane(value: Lanes) -> float:
    """Return the first of the eight runs' values, as a plain float."""
    return float(np.ravel(value)[0])


def lane_sum(value: Lanes) -> float:
    """Return the sum of the eight runs' values, as a plain float."""
    return float(np.broadcast_to(value, WIDTH).sum())


def lane_of(value: Lanes, lane: int) -> float:
    """Return the value of one `lane`, from 0."""
    return float(np.broadcast_to(value, WIDTH)[lane])


def evens(first: Lanes, second: Lanes) -> Lanes:
    """Return lanes 0, 2, 4 and 6 of the first value, and then those of the second."""
    return lanes(_end_to_end(first, second)[::2])


def odds(first: Lanes, second: Lanes) -> Lanes:
    """Return lanes 1, 3, 5 and 7 of the first value, and then those of the second."""
    return lanes(_end_to_end(first, second)[1::2])


def _end_to_end(first: Lanes, second: Lanes) -> NDArray[np.float64]:
    return np.concatenate([np.broadcast_to(first, WIDTH), np.broadcast_to(second, WIDTH)])


def maximum(a: Real, b: Real) -> Lanes:
    """Return the larger of `a` and `b`, or `b` if either is NaN."""
    return where(lanes(a) > b, a, b)


def minimum(a: Real, b: Real) -> Lanes:
    """Return the smaller of `a` and `b`, or `b` if either is NaN."""
    return where(lanes(a) < b, a, b)


def sqrt(value: Real) -> Lanes:
    """Return the square root of `value`, or NaN if it is below 0."""
    return _lanes(np.sqrt(value))


def floor(value: Real) -> Lanes:
    """Return `value` rounded down to a whole number."""
    return lanes(np.floor(value))


def ceil(value: Real) -> Lanes:
    """Return `value` rounded up to a whole number."""
    return lanes(np.ceil(value))


def fma(a: Real, b: Real, c: Real) -> Lanes:
    """Return a·b + c, in one instruction where the processor has it."""
    return _lanes(a * b + c)


def bits(whole: Real | np.uint64) -> Bits:
    """Return a whole number as 64 bits. Numbers that differ between lanes must be below 2³¹."""
    given = np.asarray(whole)
    if given.dtype.kind == "f":
        given = given.astype(np.int32).astype(np.uint32)
    return cast(Bits, vector(given.astype(np.uint64)))


def as_bits(value: Real) -> Bits:
    """Return the 64 bits in which a float is stored."""
    return cast(Bits, vector(value, np.float64).view(np.uint64))


def as_float(pattern: Bits) -> Lanes:
    """Return the float that is stored in these 64 bits."""
    return _lanes(vector(pattern, np.uint64).view(np.float64))


# Twins are two single-precision numbers for each run, which fill a lane as one double does. They
# have arithmetic, comparisons, `where`, `maximum`, `sqrt` and `fma`, and do twice the work in each.


def twins(first: Real, second: Real) -> Lanes:
    """Pack two numbers, in single precision, into each run's 64 bits. Such pairs are *twins*."""
    pairs = np.stack([np.broadcast_to(first, WIDTH), np.broadcast_to(second, WIDTH)], axis=1)
    return _lanes(pairs.ravel(), np.float32)


def first_twin(both: Lanes) -> Lanes:
    """Unpack the first of the two single-precision numbers that `twins` packed for each run."""
    return lanes(vector(both)[0::2])


def second_twin(both: Lanes) -> Lanes:
    """Unpack the second of the two single-precision numbers that `twins` packed for each run."""
    return lanes(vector(both)[1::2])


def twin_bits(both: Lanes) -> Bits:
    """Reinterpret each pair of single-precision numbers (twins) as 64 bits."""
    return cast(Bits, vector(both, np.float32).view(np.uint64))


def as_twins(pattern: Bits) -> Lanes:
    """Reinterpret 64 bits as a pair of single-precision numbers (twins)."""
    return _lanes(np.full(WIDTH, vector(pattern), np.uint64).view(np.float32))


def halves(pattern: Bits) -> Lanes:
    """Convert the low and the high 32 bits, as whole numbers, to a single-precision pair."""
    each_lane = np.full(WIDTH, vector(pattern), np.uint64)
    return _lanes(each_lane.view(np.uint32), np.float32)
