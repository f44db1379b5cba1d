"""Keeps each row of the curves as sums over a strip's runs, and merges those into the curves."""

from ctypes import Structure

from workbench.engine.bins import bin_of
from workbench.kernels.lanes import first_lane, sqrt
from workbench.kernels.maths import NAN
from workbench.kernels.memory import struct, struct_at


@struct
class ShiftedSums(Structure):
    """The sum of some values and of their squares, each taken after subtracting `shift`.

    The shift is the first run's value. It keeps the variance accurate when values are large.
    """

    shift: float
    total: float
    squares: float


@struct
class RowSums(Structure):
    """The sums over one strip of runs that are needed for one point (row) of the curves."""

    reward: ShiftedSums
    optimal: ShiftedSums
    regret: ShiftedSums
    best_mean: float


@struct
class CurveRow(Structure):
    """One row of the curves: means over all runs, and their standard errors."""

    reward: float
    reward_se: float
    optimal: float
    optimal_se: float
    regret: float
    regret_se: float
    best_mean: float


CURVE_COLUMNS: tuple[str, ...] = tuple(member[0] for member in CurveRow._fields_)


@struct
class StripSums(Structure):
    """Where one strip's sums are, and how many runs they cover."""

    rows: int  # an array of `RowSums`
    runs: int


@struct
class Merger(Structure):
    """The input and output of `merge`: one agent's sums for a range of steps, and its curves."""

    first_step: int
    last_step: int
    rows: int
    runs: int
    strips: int  # an array of `StripSums`
    strip_count: int
    curves: int  # an array of `CurveRow`
    merged: RowSums


def clear(shifted: ShiftedSums, shift: float) -> None:
    """Set the sums to 0, with a new shift."""
    shifted.shift = shift
    shifted.total = 0.0
    shifted.squares = 0.0


def _absorb(whole: ShiftedSums, part: ShiftedSums, runs: int) -> None:
    offset = part.shift - whole.shift
    whole.total += part.total + runs * offset
    whole.squares += part.squares + offset * (2.0 * part.total + runs * offset)


def _mean_and_error(shifted: ShiftedSums, runs: int, steps: int) -> tuple[float, float]:
    """Return the mean and its standard error for one step, from sums over `steps` steps."""
    mean = shifted.shift if shifted.total == 0.0 else (shifted.shift * runs + shifted.total) / runs
    if runs == 1:
        return mean / steps, NAN
    squares = max(shifted.squares - shifted.total * shifted.total / runs, 0.0)
    return mean / steps, first_lane(sqrt(squares / (runs * (runs - 1.0)))) / steps


def _merge_row(merger: Merger, row: int) -> None:
    """Add up the strips' sums for one row, in a fixed order so that rounding never varies."""
    merged = merger.merged
    first = struct_at(RowSums, struct_at(StripSums, merger.strips, 0).rows, row)
    clear(merged.reward, first.reward.shift)
    clear(merged.optimal, first.optimal.shift)
    clear(merged.regret, first.regret.shift)
    merged.best_mean = 0.0
    for index in range(merger.strip_count):
        strip = struct_at(StripSums, merger.strips, index)
        sums = struct_at(RowSums, strip.rows, row)
        _absorb(merged.reward, sums.reward, strip.runs)
        _absorb(merged.optimal, sums.optimal, strip.runs)
        _absorb(merged.regret, sums.regret, strip.runs)
        merged.best_mean += sums.best_mean


def merge(address: int, operation: int) -> int:
    """Turn the strips' sums into means and standard errors, for the `Merger` at `address`."""
    merger = struct_at(Merger, address, 0)
    merged, runs = merger.merged, merger.runs
    t = merger.first_step
    for row in range(merger.rows):
        _, before, last = bin_of(t)
        steps = min(last, merger.last_step) - before
        _merge_row(merger, row)
        curves = struct_at(CurveRow, merger.curves, row)
        curves.reward, curves.reward_se = _mean_and_error(merged.reward, runs, steps)
        curves.optimal, curves.optimal_se = _mean_and_error(merged.optimal, runs, steps)
        curves.regret, curves.regret_se = _mean_and_error(merged.regret, runs, 1)
        curves.best_mean = merged.best_mean / runs
        t = last + 1
    return 0
