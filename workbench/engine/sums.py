"""Keeps each row of the curves as sums over a strip's runs, and merges those into the curves."""

from ctypes import Structure

from workbench.engine.bins import bin_of
from workbench.kernels.lanes import first_lane, sqrt
from workbench.kernels.maths import NAN
from workbench.kernels.memory import floats, struct, struct_at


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


# The curves are means over all runs. A standard error follows the mean that it belongs to.
CURVE_COLUMNS = ("reward", "reward_se", "optimal", "optimal_se", "regret", "regret_se", "best_mean")
_COLUMN_COUNT = len(CURVE_COLUMNS)
_REWARD, _OPTIMAL, _REGRET, _BEST_MEAN = map(
    CURVE_COLUMNS.index, ("reward", "optimal", "regret", "best_mean")
)


@struct
class StripSums(Structure):
    """Where one strip's sums are, and how many runs they cover."""

    rows: int  # `RowSums`, by agent and row
    runs: int


@struct
class Merger(Structure):
    """The input and output of `merge`: a lineup's sums for a range of steps, and its curves."""

    first_step: int
    last_step: int
    agents: int
    runs: int
    strips: int  # an array of `StripSums`
    strip_count: int
    curves: int  # floats, by agent, column and row
    curve_rows: int  # how many rows they have room for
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


def _merge_agent(merger: Merger, agent: int) -> None:
    merged, runs, apart = merger.merged, merger.runs, merger.curve_rows
    curves = floats(merger.curves + 8 * agent * _COLUMN_COUNT * apart, _COLUMN_COUNT * apart)
    t = merger.first_step
    first_row = bin_of(t)[0]
    rows = bin_of(merger.last_step)[0] - first_row + 1
    for new_row in range(rows):
        row, before, last = bin_of(t)
        steps = min(last, merger.last_step) - before
        _merge_row(merger, agent * rows + new_row)
        at = _REWARD * apart + row
        curves[at], curves[at + apart] = _mean_and_error(merged.reward, runs, steps)
        at = _OPTIMAL * apart + row
        curves[at], curves[at + apart] = _mean_and_error(merged.optimal, runs, steps)
        at = _REGRET * apart + row
        curves[at], curves[at + apart] = _mean_and_error(merged.regret, runs, 1)
        curves[_BEST_MEAN * apart + row] = merged.best_mean / runs
        t = last + 1


def merge(address: int, count: int) -> int:
    """Turn the strips' sums into means and standard errors, for an array of `count` mergers."""
    for index in range(count):
        merger = struct_at(Merger, address, index)
        for agent in range(merger.agents):
            _merge_agent(merger, agent)
    return 0
