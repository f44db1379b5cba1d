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
    floor,
    fma,
    halves,
    lanes,
    single,
    sqrt,
    twin_bits,
)
from workbench.kernels.maths import ONE_BITS, single_log, single_sin_pi, twin_log

# SplitMix64's increment and multipliers (Steele, Lea and Flood, 2014; Stafford's variant 13).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)

_HIGH_40 = np.uint64(0xFFFFFFFFFF000000)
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


def normal_radius(luck: Bits) -> Lanes:
    """Draw the radius for Box and Muller's method, from the top 40 bits. It can reach 7.5."""
    return lanes(sqrt(-2.0 * single_log(uniform(luck & _HIGH_40) + 2.0**-41)))


def direction(luck: Bits) -> tuple[Lanes, Lanes]:
    """Return the sine and cosine of a random angle, drawn from the low 24 bits of `luck`."""
    half_turn = single(uniform(luck << 41) + (2.0**-24 - 0.5))
    sign = (luck >> 23) << 63
    cosine = as_float(as_bits(lanes(single_sin_pi(0.5 - abs(half_turn)))) ^ sign)
    return lanes(single_sin_pi(half_turn)), cosine


def normal_pair(luck: Bits) -> tuple[Lanes, Lanes]:
    """Draw two independent standard normal numbers, by Box and Muller's method.

    The radius and the sine have seven digits each, which no feasible sample can tell from exact.
    """
    radius = normal_radius(luck)
    sine, cosine = direction(luck)
    return radius * sine, radius * cosine


def normals_from_luck(row: Row) -> None:
    """Fill a row of even length with normal draws, from the random bits at its even indexes.

    The draws are those of `normal_pair`. Two short loops overlap better in the processor than one.
    """
    for at in range(0, len(row), 2):
        row[at + 1] = normal_radius(as_bits(row[at]))
    for at in range(0, len(row), 2):
        sine, cosine = direction(as_bits(row[at]))
        row[at], row[at + 1] = row[at + 1] * sine, row[at + 1] * cosine


def normal(luck: Bits) -> Lanes:
    """Draw a normal number with mean 0 and standard deviation 1. This spends the `luck`."""
    return normal_pair(luck)[0]


def twin_log_uniforms(luck: Bits) -> Lanes:
    """Return the logs of two uniform draws from (0, 1], as a single-precision pair (twins)."""
    return twin_log(fma(halves(luck), 2.0**-32, 2.0**-33))


def twin_directions(luck: Bits) -> tuple[Lanes, Lanes]:
    """Return the sines and the cosines of two random angles, as single-precision pairs (twins)."""
    half_turn = fma(halves(luck), 2.0**-32, -0.5)
    signs = (luck << 31) & _TWIN_SIGNS
    cosine = as_twins(twin_bits(single_sin_pi(0.5 - abs(half_turn))) ^ signs)
    return single_sin_pi(half_turn), cosine
