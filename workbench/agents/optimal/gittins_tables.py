"""Computes tables of Gittins indices, for Beta and for normal posteriors.

An arm's index is the fixed ("sure") reward per step that is worth as much as pulling the arm, with
the option to switch to that reward at any time. Finding it is called calibration. For each kind of
posterior, one function builds the table for a discount, and a compiled function reads it.
"""

import ctypes
import math

import numpy as np

from workbench.base.background import checkpoint
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import Lanes, Numbers, Real, floor, lanes, minimum, sqrt
from workbench.kernels.layout import Floats
from workbench.kernels.maths import clip, exp, log
from workbench.kernels.memory import floats, struct, struct_at

# Beta(a, b). The table has a row for each ln(a/b) and a column for each ln(a + b), so it serves any
# prior and any counts, whole or not. It holds the log of the bonus: (index − mean) / variance.
# Beyond the table's edges, the bonus is nearly constant or too small to matter.
_ROWS, _EVEN_ROW = 180, 101
_COLUMNS = 160
_MIDDLE_COLUMN = 79
_MIDDLE_SIZE = 5.0
# Both axes are spaced by sinh: densest at small counts and even odds, where the index has kinks.
_SINH_SCALE, _SINH_STEP = 2.5, 0.024
_BAND = 3.5  # standard deviations around the sure reward, past which the choice is obvious
_MOST_ROUNDS = 50


@struct
class _Calibration(ctypes.Structure):
    """The inputs and memory addresses for computing one row of the table of Gittins indices."""

    discount: float
    mean: float
    depth: int  # how many pulls it looks ahead
    sizes: int  # the address of each column's a + b
    bonuses: int  # the address of each column's result
    room: int  # the address of scratch space for two rows of depth + 2 numbers


def _from(job: _Calibration, first: int) -> tuple[Floats, Floats]:
    """Return the two scratch arrays, discounted gains and discounted pulls, from index `first` on.

    An index is the number of further wins.
    """
    length = job.depth + 2
    gain = floats(job.room + 8 * first, length - first)
    return gain, floats(job.room + 8 * (length + first), length - first)


def _step_back(
    job: _Calibration, first: int, count: int, lowest: float, apart: float, sure: float
) -> None:
    """Do one step of backward induction, for the `count` states from index `first` on.

    The states' posterior means start at `lowest` and rise by `apart`. `sure` is the fixed reward
    that could be taken instead.
    """
    discount = job.discount
    gain, pulls = _from(job, first)
    for at in range(count):
        mean = lowest + at * apart
        going_on = mean - sure + discount * (gain[at] + mean * (gain[at + 1] - gain[at]))
        gain[at] = going_on if going_on > 0.0 else 0.0
    for at in range(count):  # a separate loop, so that both become vector code
        mean = lowest + at * apart
        longer = 1.0 + discount * (pulls[at] + mean * (pulls[at + 1] - pulls[at]))
        pulls[at] = longer if gain[at] > 0.0 else 0.0


def _gain_per_pull(job: _Calibration, size: float, sure: float) -> float:
    """Return how much more a pull earns than the fixed reward `sure`, with optimal stopping.

    The arm's posterior is Beta(a, b), with the mean `job.mean` and a + b = `size`.
    """
    discount = job.discount
    wins = job.mean * size
    forever = 1.0 / (1.0 - job.discount)
    gain, pulls = _from(job, 0)
    known_from, known_to = 0, 0
    for ahead in range(job.depth, 0, -1):
        total = size + ahead
        reach = _BAND * math.sqrt(min(total, 2.0 * forever) * sure * (1.0 - sure)) + 2.0
        while known_from < known_to and gain[known_from] == 0.0:
            known_from += 1
        # `known_from` is the fewest wins with a gain after the next pull. With two fewer, the arm
        # has no gain now, so those states are skipped.
        first = int(min(max(sure * total - wins - reach, known_from - 1.0, 0.0), ahead))
        end = int(min(max(sure * total - wins + reach, first), ahead)) + 1
        for more in range(first, min(known_from, end + 1)):
            gain[more] = 0.0
            pulls[more] = 0.0
        for more in range(max(known_to, first), end + 1):
            lead = (wins + more) / (total + 1.0) - sure
            gain[more] = max(lead, 0.0) * forever
            pulls[more] = forever if lead > 0.0 else 0.0
        _step_back(job, first, end - first, (wins + first) / total, 1.0 / total, sure)
        known_from, known_to = first, end
    mean = job.mean
    later = discount * (gain[0] + mean * (gain[1] - gain[0]))
    longer = discount * (pulls[0] + mean * (pulls[1] - pulls[0]))
    return float((mean - sure + later) / (1.0 + longer))


def calibrate(address: int, operation: int) -> int:
    """Compute one row of the Gittins table by Newton's method, for the `_Calibration` at `address`.

    Each column's first guess is extrapolated from the two columns before it.
    """
    job = struct_at(_Calibration, address, 0)
    sizes, bonuses = floats(job.sizes, _COLUMNS), floats(job.bonuses, _COLUMNS)
    mean = job.mean
    least = job.discount / (1.0 + job.discount * mean)  # from looking one pull ahead
    bonus = least
    for column in range(_COLUMNS):
        if column > 1:
            bonus *= bonus / bonuses[column - 2]
        variance = mean * (1.0 - mean) / (sizes[column] + 1.0)
        for _ in range(_MOST_ROUNDS):
            sure = min(mean + bonus * variance, 1.0)
            revised = (sure - mean + _gain_per_pull(job, sizes[column], sure)) / variance
            step = abs(revised - bonus)
            bonus = max(revised, least)
            if step < 0.01 * bonus + 1e-4 and step * variance < 1e-4:
                break
        bonuses[column] = bonus
    return 0


def _ratios(count: int, middle: int) -> Floats:
    """Return `count` grid points for an axis of the table. The point at index `middle` is 1."""
    return np.asarray(np.exp(_SINH_SCALE * np.sinh(_SINH_STEP * (np.arange(count) - middle))))


def _place(ratio: Lanes, count: int, middle: int) -> Lanes:
    """Return the fractional index of `ratio` in the grid `_ratios`, kept away from its ends."""
    x = log(ratio) / _SINH_SCALE
    return clip(middle + log(x + sqrt(x * x + 1.0)) / _SINH_STEP, 1.0, count - 3.0)


def beta_table(discount: float) -> Floats:
    """Compute the table of Gittins indices for Beta posteriors, which `beta_index` reads."""
    depth = round(2 / (1 - discount)) + 50
    sizes = _MIDDLE_SIZE * _ratios(_COLUMNS, _MIDDLE_COLUMN)
    bonuses = np.empty((_ROWS, _COLUMNS))
    room = np.zeros((2, depth + 2))
    for odds, row in zip(_ratios(_ROWS, _EVEN_ROW), bonuses, strict=True):
        checkpoint()
        addresses = (one.ctypes.data for one in (sizes, row, room))
        job = _Calibration(discount, odds / (1 + odds), depth, *addresses)
        compiled(calibrate).run(ctypes.addressof(job), 0)
    return np.log(bonuses).ravel()


def _cubic_weights(x: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return the weights for cubic interpolation at x, from the values at −1, 0, 1 and 2."""
    inner, outer = x * (x - 1.0) / 6.0, (x + 1.0) * (x - 2.0) / 2.0
    return inner * (2.0 - x), outer * (x - 1.0), -outer * x, inner * (x + 1.0)


def beta_index(table: Numbers, a: Lanes, b: Lanes) -> Lanes:
    """Return the Gittins index of a Beta(a, b) posterior, interpolated from the table."""
    size = a + b
    row = _place(a / b, _ROWS, _EVEN_ROW)
    column = _place(size / _MIDDLE_SIZE, _COLUMNS, _MIDDLE_COLUMN)
    down, across = _cubic_weights(row - floor(row)), _cubic_weights(column - floor(column))
    corner = (floor(row) - 1.0) * _COLUMNS + floor(column) - 1.0
    log_bonus = lanes(0.0)
    for i in range(4):
        for j in range(4):
            log_bonus += down[i] * across[j] * table[corner + float(i * _COLUMNS + j)]
    mean = a / size
    return minimum(mean + exp(log_bonus) * mean * (b / size) / (size + 1.0), 1.0)


def normal_table(discount: float, prior_weight: float) -> Floats:
    """Return a normal arm's Gittins index minus its mean, in units of σ, after 0, 1, 2… rewards.

    `prior_weight` is how many rewards the prior is worth.
    """
    forever = 1 / (1 - discount)
    length = round(6 * forever) + 200
    bonuses = np.zeros(length + round(3 * forever) + 50)
    # `gains` is the arm's value over a fixed reward, if its mean exceeds that reward by `leads`.
    leads: Floats = np.zeros(1)
    gains: Floats = np.zeros(1)
    for count in reversed(range(0 if prior_weight else 1, len(bonuses))):
        checkpoint()
        weight = prior_weight + count
        move = 1 / math.sqrt(weight * (weight + 1))  # the sd of the mean's next change
        # Powers of two, so that each grid's points lie on the one before.
        fineness = min(max(0.02 / math.sqrt(move), 0.02), 0.4)
        spacing = 2.0 ** math.floor(math.log2(move * fineness))
        reach = min(5 / math.sqrt(weight), move * (8 + 5 * math.sqrt(forever)))
        half, margin = math.ceil(reach / spacing), math.ceil(6 * move / spacing)
        wider = spacing * np.arange(-half - margin, half + margin + 1)
        later = np.maximum(np.interp(wider, leads, gains, 0.0, 0.0), forever * wider)
        chances = np.exp(-0.5 * (spacing / move * np.arange(-margin, margin + 1)) ** 2)
        leads = np.asarray(wider[margin:-margin], np.float64)
        going_on = leads + np.convolve(later, chances * (discount / chances.sum()), "valid")
        bonuses[count] = -np.interp(0.0, going_on, leads)
        gains = np.maximum(going_on, 0.0)
    return bonuses[:length]


def normal_bonus(table: Numbers, prior_weight: Real, count: Lanes) -> Lanes:
    """Look up a normal arm's Gittins bonus after `count` rewards, extrapolating as 1/count."""
    listed = minimum(count, len(table) - 1.0)
    return table[listed] * ((listed + prior_weight + 1.0) / (count + prior_weight + 1.0))
