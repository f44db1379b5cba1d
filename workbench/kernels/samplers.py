"""Exact samplers for distributions other than the uniform, the normal and the Beta.

A rejection loop goes on while any lane still needs a draw. Each try has new random bits. A lane
keeps its first success, so a run's draw never depends on the runs beside it.
"""

from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Real,
    any_lane,
    floor,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.maths import exp, log, log_gamma
from workbench.kernels.streams import fork, normal_pair, uniform

MOST_TRIES = 200  # valid parameters never need so many, but a NaN would loop for ever
_SMALL_RATE = 10.0


def exponential(luck: Bits) -> Lanes:
    """Draw from the exponential distribution with mean 1. This spends the `luck`."""
    return -log(uniform(luck) + 2.0**-53)


def student_t(luck: Bits, df: Lanes) -> Lanes:
    """Draw from Student's t distribution with `df` degrees of freedom. This spends the `luck`.

    It uses Bailey's polar method (1994), which is Box and Muller's with another radius.
    """
    first, second = normal_pair(luck)
    square = first * first + second * second
    power = square / df
    grown = where(power < 1e-5, power * (1.0 + 0.5 * power), exp(power) - 1.0)
    return first * sqrt(df * grown / square)


def _poisson_by_inversion(luck: Bits, rate: Lanes) -> Lanes:
    count = lanes(0.0)
    term = exp(-rate)
    left = uniform(luck) - term
    for k in range(1, MOST_TRIES):
        if not any_lane(left >= 0.0):
            break
        count += lanes(left >= 0.0)
        term *= rate * (1.0 / k)
        left -= term
    return count


def _log_poisson(k: Lanes, rate: Lanes) -> Lanes:
    """Return the log probability of the count k. For a large rate, it avoids cancellation."""
    excess = (k - rate) / (k + rate)
    square = excess * excess
    deviance = (k - rate) * excess + 2.0 * k * excess * square * (1 / 3 + square / 5)
    large = -deviance - 0.5 * log(6.283185307179586 * k) - 1.0 / (12.0 * k)
    return where(rate > 1e6, large, k * log(rate) - rate - log_gamma(k + 1.0))


def _poisson_by_rejection(luck: Bits, rate: Lanes) -> Lanes:
    """Draw by Hörmann's transformed rejection (1993), for a rate of 10 or more."""
    b = 0.931 + 2.53 * sqrt(rate)
    a = -0.059 + 0.02483 * b
    scale = 1.1239 + 1.1328 / (b - 3.4)
    count = lanes(-1.0)
    for attempt in range(MOST_TRIES):
        u = uniform(fork(luck, 2 * attempt)) - 0.5
        v = uniform(fork(luck, 2 * attempt + 1))
        edge = maximum(0.5 - abs(u), 1e-20)
        k = floor((2.0 * a / edge + b) * u + rate + 0.43)
        possible = (k >= 0.0) & ((edge >= 0.013) | (v <= edge))
        height = log(v * scale / (a / (edge * edge) + b))
        accepted = possible & (height <= _log_poisson(maximum(k, 0.0), rate))
        count = where(accepted & (count < 0.0), k, count)
        if not any_lane(count < 0.0):
            break
    return count


def poisson(luck: Bits, rate: Lanes) -> Lanes:
    """Draw a Poisson count whose mean is `rate` ≥ 0. This spends the `luck`."""
    small = lanes(rate) < _SMALL_RATE
    count = _poisson_by_inversion(luck, where(small, rate, 0.0))
    if any_lane(~small):
        count = where(small, count, _poisson_by_rejection(luck, maximum(rate, _SMALL_RATE)))
    return count


def _binomial_by_inversion(luck: Bits, n: Lanes, p: Lanes) -> Lanes:
    log_miss = where(p < 1e-5, -p * (1.0 + p * (0.5 + p / 3.0)), log(1.0 - p))
    odds = p / (1.0 - p)
    count = lanes(0.0)
    term = exp(n * log_miss)
    left = uniform(luck) - term
    for k in range(1, MOST_TRIES):
        goes_on = (left >= 0.0) & (count < n)
        if not any_lane(goes_on):
            break
        count += lanes(goes_on)
        term *= maximum(n - (k - 1.0), 0.0) * odds * (1.0 / k)
        left -= term
    return count


def _log_binomial(k: Lanes, n: Lanes, p: Lanes) -> Lanes:
    """Return the log probability of k successes, apart from a constant.

    A binomial count is one of two Poisson counts, given that they sum to n.
    """
    return _log_poisson(k, n * p) + _log_poisson(n - k, n * (1.0 - p))


def _binomial_by_rejection(luck: Bits, n: Lanes, p: Lanes) -> Lanes:
    """Draw by Hörmann's transformed rejection (1993), for p ≤ ½ and a mean of 10 or more."""
    sd = sqrt(n * p * (1.0 - p))
    b = 1.15 + 2.53 * sd
    a = -0.0873 + 0.0248 * b + 0.01 * p
    scale = (2.83 + 5.1 / b) * sd
    peak = _log_binomial(floor((n + 1.0) * p), n, p)
    count = lanes(-1.0)
    for attempt in range(MOST_TRIES):
        u = uniform(fork(luck, 2 * attempt)) - 0.5
        v = uniform(fork(luck, 2 * attempt + 1))
        edge = maximum(0.5 - abs(u), 1e-20)
        k = floor((2.0 * a / edge + b) * u + n * p + 0.5)
        height = log(v * scale / (a / (edge * edge) + b))
        limit = _log_binomial(minimum(maximum(k, 0.0), n), n, p) - peak
        accepted = (k >= 0.0) & (k <= n) & (height <= limit)
        count = where(accepted & (count < 0.0), k, count)
        if not any_lane(count < 0.0):
            break
    return count


def binomial(luck: Bits, n: Real, p: Real) -> Lanes:
    """Draw the successes in `n` ≥ 0 trials with the chance `p`. This spends the `luck`.

    `n` is rounded down.
    """
    trials = floor(lanes(n))
    rarer = minimum(lanes(p), 1.0 - lanes(p))
    small = trials * rarer < _SMALL_RATE
    count = _binomial_by_inversion(luck, where(small, trials, 0.0), rarer)
    if any_lane(~small):
        large = _binomial_by_rejection(luck, where(small, 100.0, trials), where(small, 0.5, rarer))
        count = where(small, count, large)
    return where(lanes(p) > 0.5, trials - count, count)
