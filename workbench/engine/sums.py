"""Each row of the curves as sums over a strip's runs, and their merging into means and errors."""

from ctypes import Structure

from workbench.engine.bins import bin_of
from workbench.kernels.lanes import first_lane, sqrt
from workbench.kernels.maths import NAN
from workbench.kernels.memory import struct, struct_at


@struct
class Tally(Structure):
    """Values are shifted by the first run's, which keeps variances accurate near 10⁹."""

    shift: float
    total: float
    squares: float


@struct
class RowSums(Structure):
    reward: Tally
    optimal: Tally
    regret: Tally
    best_mean: float


@struct
class CurveRow(Structure):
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
    rows: int  # an array of `RowSums`
    runs: int


@struct
class Merger(Structure):
    """Merges one agent's sums for a chunk of steps."""

    first_step: int
    last_step: int
    rows: int
    runs: int
    strips: int  # an array of `StripSums`
    strip_count: int
    curves: int  # an array of `CurveRow`
    merged: RowSums


def clear(tally: Tally, shift: float) -> None:
    tally.shift = shift
    tally.total = 0.0
    tally.squares = 0.0


def _absorb(whole: Tally, part: Tally, runs: int) -> None:
    offset = part.shift - whole.shift
    whole.total += part.total + runs * offset
    whole.squares += part.squares + offset * (2.0 * part.total + runs * offset)


def _mean_and_error(tally: Tally, runs: int, steps: int) -> tuple[float, float]:
    """Per step, for values that are sums over so many steps."""
    mean = tally.shift if tally.total == 0.0 else (tally.shift * runs + tally.total) / runs
    if runs == 1:
        return mean / steps, NAN
    squares = max(tally.squares - tally.total * tally.total / runs, 0.0)
    return mean / steps, first_lane(sqrt(squares / (runs * (runs - 1.0)))) / steps


def _merge_row(merger: Merger, row: int) -> None:
    """Always in the order of the strips, so that threads cannot change a digit."""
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
    """The kernel that carries out a `Merger`."""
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
