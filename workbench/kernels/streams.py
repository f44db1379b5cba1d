"""Counter-based randomness: each draw is a hash of the seed, the run, a purpose and the step.

No generator has state. So all agents of a run meet the same random numbers, threads cannot change a
result, and any run can be simulated again alone.

*Luck* is 64 random bits for each run. The same luck always gives the same draw, so *spend* it on
one draw only. For several draws, `fork` it.
"""

from typing import NamedTuple

import numpy as np

from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Real,
    Row,
    as_bits,
    as_float,
    as_twins,
    bits,
    first_twin,
    floor,
    fma,
    halves,
    lanes,
    second_twin,
    single,
    sqrt,
    twin_bits,
)
from workbench.kernels.maths import (
    ONE_BITS,
    single_log,
    single_logs,
    single_sin_pi,
    twin_fractions,
    twin_log,
)

# SplitMix64's increment and multipliers (Steele, Lea and Flood, 2014; Stafford's variant 13).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)

_HIGH_40 = np.uint64(0xFFFFFFFFFF000000)
_LOW_HALF = 0xFFFFFFFF
_TWIN_SIGNS = np.uint64(0x8000000080000000)
# Purposes lie above every seed, so a run's key and a step's key can never trade places.
_FIRST_PURPOSE = np.uint64(1 << 63)


class _Purposes(NamedTuple):
    """The uses of random numbers in a step. Each has an independent random stream."""

    PROBLEM: int = 0  # the means, their drift, and contexts
    REWARD: int = 1
    AGENT_START: int = 2  # an agent's starting values
    CHOICE: int = 3
    LEARNING: int = 4
    VERDICT: int = 5  # ties for the arm that is named at the end
    LOOK: int = 6  # a stopping rule's look at the evidence
    LOG_ROW: int = 7  # the order of a log's rows
    OFFERS: int = 8  # which arms are on offer


Purpose = _Purposes()


def fork(luck: Bits, index: Real) -> Bits:
    """Return a new luck that is derived from `luck`. Each `index` gives an independent one."""
    z = luck + bits(index) * _GOLDEN + _GOLDEN
    z = (z ^ (z >> 30)) * _FIRST
    z = (z ^ (z >> 27)) * _SECOND
    return z ^ (z >> 31)


def run_key(seed: int, run: Lanes) -> Lanes:
    """Return a run's random key: 64 bits, derived from the seed and the run's number.

    Like all state, they are stored as a float.
    """
    return as_float(fork(fork(bits(seed), 0), run))


def step_luck(key: Lanes, purpose: int, t: int) -> Bits:
    """Return a run's random bits for one `purpose` at step `t`. `fork` them before drawing."""
    return as_bits(key) + fork(fork(bits(purpose) + _FIRST_PURPOSE, 0), t)


def attempt_luck(key: Lanes, purpose: int, t: int, attempt: int) -> Bits:
    """Return new random bits for each `attempt` at step `t`, which must be below 2³²."""
    return step_luck(key, purpose, t + (attempt << 32))


def uniform(luck: Bits) -> Lanes:
    """Draw a number evenly from [0, 1). The same `luck` gives the same draw."""
    return as_float((luck >> 12) | ONE_BITS) - 1.0


def one_of(luck: Bits, count: Real) -> Lanes:
    """Draw a whole number evenly from 0 to `count` − 1. This spends the `luck`."""
    return floor(uniform(luck) * count)


def _fine_uniform(luck: Bits) -> Lanes:
    """Draw evenly from (0, 1) with the top 40 bits, so that a normal draw can reach 7.5."""
    return uniform(luck & _HIGH_40) + 2.0**-41


def normal_radius(luck: Bits) -> Lanes:
    """Draw the radius for Box and Muller's method."""
    return lanes(sqrt(-2.0 * single_log(_fine_uniform(luck))))


def normal_pair(luck: Bits) -> tuple[Lanes, Lanes]:
    """Draw two independent standard normal numbers, by Box and Muller's method.

    The radius and the sine have seven digits each, which no feasible sample can tell from exact.
    """
    radius = normal_radius(luck)
    # The low 23 bits give an angle in a half turn, and the next bit says in which half.
    half_turn = single(uniform(luck << 41) + (2.0**-24 - 0.5))
    sign = (luck >> 23) << 63
    cosine = as_float(as_bits(lanes(single_sin_pi(0.5 - abs(half_turn)))) ^ sign)
    return radius * lanes(single_sin_pi(half_turn)), radius * cosine


def normals_from_luck(row: Row) -> None:
    """Fill a row with the `normal_pair` of the random bits at each of its even indexes.

    Two pairs at a time are worked out as twins. Two short loops overlap better in the processor
    than one, so the first leaves its results in the row for the second.
    """
    in_fours = len(row) - len(row) % 4
    for at in range(0, in_fours, 4):
        first, second = as_bits(row[at]), as_bits(row[at + 2])
        logs = single_logs(_fine_uniform(first), _fine_uniform(second))
        row[at] = as_float(twin_bits(logs))
        row[at + 1] = as_float((first & _LOW_HALF) | (second << 32))
    for at in range(0, in_fours, 4):
        radii = sqrt(-2.0 * as_twins(as_bits(row[at])))
        angles = as_bits(row[at + 1])
        sines, cosines = _twin_sines(twin_fractions(angles) - 1.5 + 2.0**-24, angles << 8)
        one, other = first_twin(radii), second_twin(radii)
        row[at], row[at + 1] = one * first_twin(sines), one * first_twin(cosines)
        row[at + 2], row[at + 3] = other * second_twin(sines), other * second_twin(cosines)
    for at in range(in_fours, len(row), 2):
        one, other = normal_pair(as_bits(row[at]))
        row[min(at + 1, len(row) - 1)] = other
        row[at] = one


def fill_with_normals(row: Row, luck: Bits) -> None:
    """Fill a row with standard normal draws. This spends the forks of `luck` from 0 up."""
    for at in range(0, len(row), 2):
        row[at] = as_float(fork(luck, at))
    normals_from_luck(row)


def normal(luck: Bits) -> Lanes:
    """Draw a normal number with mean 0 and standard deviation 1. This spends the `luck`."""
    return normal_pair(luck)[0]


def twin_log_uniforms(luck: Bits) -> Lanes:
    """Return the logs of two uniform draws from (0, 1], as a single-precision pair (twins)."""
    return twin_log(fma(halves(luck), 2.0**-32, 2.0**-33))


def twin_directions(luck: Bits) -> tuple[Lanes, Lanes]:
    """Return the sines and the cosines of two random angles, as single-precision pairs (twins)."""
    return _twin_sines(fma(halves(luck), 2.0**-32, -0.5), luck << 31)


def _twin_sines(half_turns: Lanes, signs: Bits) -> tuple[Lanes, Lanes]:
    """Return sin(πx) and ±cos(πx) for twins x. The top bit of each half of `signs` is the sign."""
    cosines = twin_bits(single_sin_pi(0.5 - abs(half_turns))) ^ (signs & _TWIN_SIGNS)
    return single_sin_pi(half_turns), as_twins(cosines)
