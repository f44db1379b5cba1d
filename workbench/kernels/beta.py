"""Draws from the Beta distribution, as x / (x + y) for two gamma draws x and y.

By Marsaglia and Tsang's method (2000), a gamma draw is (shape − ⅓)·(1 + w)³, where w is a normal
draw that a test may reject. Here the *scatter* is y's (1 + w)³ divided by x's, and 0 for a rejected
try. Two tries are made at once, as twins: see `lanes.twins`.
"""

from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Real,
    Row,
    any_lane,
    as_bits,
    as_float,
    as_twins,
    first_twin,
    fma,
    lanes,
    maximum,
    minimum,
    second_twin,
    sqrt,
    twin_bits,
    twins,
    where,
)
from workbench.kernels.maths import TINY, exp, leading_bit, twin_log_remainder
from workbench.kernels.memory import part_of
from workbench.kernels.samplers import MOST_TRIES, exponential
from workbench.kernels.streams import fork, twin_directions, twin_log_uniforms

_THIRD = 1 / 3
_GROUP = 48  # arms are drawn in groups, so that one double has a bit for each
# A pair of tries uses three random streams.
_RADII, _DIRECTIONS, _TESTS, _FORKS = range(4)


def _proposal(shape: Lanes, log_uniform: Lanes, sine: Lanes) -> Lanes:
    """Return w, which is Box and Muller's normal draw divided by √(9·shape − 3)."""
    return sine * sqrt(log_uniform / fma(shape, -4.5, 1.5))


def _log_chance(shape: Lanes, w: Lanes) -> Lanes:
    """Return the log probability that Marsaglia and Tsang's test accepts the proposal w.

    For w ≤ −1 the result is below every value that it is compared with, so w is rejected.
    """
    return fma(shape, 3.0, -1.0) * twin_log_remainder(maximum(1.0 + w, 1e-30))


def _tested(a: Lanes, b: Lanes, w_a: Lanes, w_b: Lanes, luck: Bits) -> Lanes:
    """Accept or reject a pair of gamma proposals, `w_a` and `w_b`.

    Return (1 + w_b)/(1 + w_a) − 1 if they are accepted, and −1 if not.

    The 1 is taken off because, with large shapes, the root is too near 1 for single precision.
    """
    is_accepted = twin_log_uniforms(luck) <= _log_chance(a, w_a) + _log_chance(b, w_b)
    return where(is_accepted, maximum((w_b - w_a) / (1.0 + w_a), -1.0), -1.0)


def _scatters(tested: Lanes) -> tuple[Lanes, Lanes]:
    one, other = 1.0 + first_twin(tested), 1.0 + second_twin(tested)
    return one * one * one, other * other * other


def _two_tries(a: Lanes, b: Lanes, luck: Bits, pair: int) -> tuple[Lanes, Lanes]:
    """Try twice to draw two gammas, and return each try's ratio (1 + w_b)³/(1 + w_a)³.

    A rejected try gives 0. `pair` numbers the calls that share the random bits `luck`.
    """
    logs = twin_log_uniforms(fork(luck, _FORKS * pair + _RADII))
    sines, cosines = twin_directions(fork(luck, _FORKS * pair + _DIRECTIONS))
    w_a, w_b = _proposal(a, logs, sines), _proposal(b, logs, cosines)
    return _scatters(_tested(a, b, w_a, w_b, fork(luck, _FORKS * pair + _TESTS)))


def _share(a: Lanes, b: Lanes, scatter: Lanes) -> Lanes:
    """Return the Beta draw x / (x + y), from the `scatter` of its two gamma draws x and y."""
    x = a - _THIRD
    return x / fma(b - _THIRD, scatter, x)


def _log_shrink(luck: Bits, shape: Lanes) -> Lanes:
    """Draw the log of the factor that turns a Gamma(shape + 1) draw into a Gamma(shape) one.

    It is 0 if the shape is at least 1.
    """
    return where(shape < 1.0, -exponential(luck) / maximum(shape, TINY), 0.0)


def _twice(shape: Lanes) -> Lanes:
    """Return the shape parameter twice, as a packed pair of single-precision numbers.

    It is capped to fit, far above where the scatter becomes exactly 1.
    """
    capped = minimum(shape, 1e36)
    return twins(capped, capped)


def beta(luck: Bits, a: Real, b: Real) -> Lanes:
    """Draw from the Beta distribution with shapes `a` and `b` ≥ 0, not both 0.

    This spends `luck`.
    """
    raised_a = where(lanes(a) < 1.0, a + 1.0, a)
    raised_b = where(lanes(b) < 1.0, b + 1.0, b)
    twin_a, twin_b = _twice(raised_a), _twice(raised_b)
    scatter = lanes(0.0)
    for pair in range(1, MOST_TRIES):
        one, other = _two_tries(twin_a, twin_b, luck, pair)
        scatter = where(scatter > 0.0, scatter, where(one > 0.0, one, other))
        if not any_lane(scatter == 0.0):
            break
    x, y = raised_a - _THIRD, (raised_b - _THIRD) * scatter
    if any_lane(minimum(a, b) < 1.0):
        tilt = _log_shrink(fork(luck, 0), lanes(a)) - _log_shrink(fork(luck, 1), lanes(b))
        x, y = x * exp(minimum(tilt, 0.0)), y * exp(minimum(-tilt, 0.0))
    return x / (x + y)


def fill_with_betas(into: Row, luck: Bits, a: Row, b: Row, least_shape: float) -> None:
    """Fill the row `into` with a Beta draw for each arm.

    Args:
        into: gets the draws.
        luck: its forks from 0 up are spent.
        a: each arm's first shape.
        b: each arm's second shape.
        least_shape: no shape is below this. From 1 up, two arms are drawn at once, which is faster.
    """
    paired = len(into) // 2 * 2 if least_shape >= 1.0 else 0
    for arm in range(paired, len(into)):
        into[arm] = beta(fork(luck, arm), a[arm], b[arm])
    for start in range(0, paired, _GROUP):
        count = min(_GROUP, paired - start)
        draws = part_of(into, start, count)
        shapes_a, shapes_b = part_of(a, start, count), part_of(b, start, count)
        first_pair = len(into) + start * MOST_TRIES
        rejected = _try_every_arm(draws, shapes_a, shapes_b, luck, first_pair)
        for pair in range(first_pair + _GROUP, first_pair + _GROUP * MOST_TRIES):
            if not any_lane(rejected > 0.0):
                break
            rejected = _try_again(draws, shapes_a, shapes_b, luck, pair, rejected)


def _try_every_arm(draws: Row, a: Row, b: Row, luck: Bits, first_pair: int) -> Lanes:
    """Try one Beta draw for each arm, and return a bit mask of the arms whose try was rejected.

    This is `_two_tries` split into short loops with no branch, which overlap in the processor.
    Between the loops, `draws` holds twins.
    """
    pairs = len(draws) // 2
    for pair in range(pairs):
        logs = twin_log_uniforms(fork(luck, _FORKS * (first_pair + pair) + _RADII))
        draws[2 * pair] = as_float(twin_bits(logs))
    for pair in range(pairs):
        one, other = 2 * pair, 2 * pair + 1
        logs = as_twins(as_bits(draws[one]))
        sines, cosines = twin_directions(fork(luck, _FORKS * (first_pair + pair) + _DIRECTIONS))
        draws[one] = as_float(twin_bits(_proposal(twins(a[one], a[other]), logs, sines)))
        draws[other] = as_float(twin_bits(_proposal(twins(b[one], b[other]), logs, cosines)))
    for pair in range(pairs):
        one, other = 2 * pair, 2 * pair + 1
        w_a, w_b = as_twins(as_bits(draws[one])), as_twins(as_bits(draws[other]))
        tests = fork(luck, _FORKS * (first_pair + pair) + _TESTS)
        twin_a, twin_b = twins(a[one], a[other]), twins(b[one], b[other])
        draws[one] = as_float(twin_bits(_tested(twin_a, twin_b, w_a, w_b, tests)))
    rejected = lanes(0.0)
    bit = lanes(1.0)
    for pair in range(pairs):
        one, other = 2 * pair, 2 * pair + 1
        first, second = _scatters(as_twins(as_bits(draws[one])))
        draws[one] = _share(a[one], b[one], first)
        draws[other] = _share(a[other], b[other], second)
        rejected += where(first > 0.0, 0.0, bit) + where(second > 0.0, 0.0, 2.0 * bit)
        bit *= 4.0
    return rejected


def _try_again(draws: Row, a: Row, b: Row, luck: Bits, pair: int, rejected: Lanes) -> Lanes:
    """Redraw each run's last two rejected arms, and return the new bit mask of rejected arms."""
    one, one_bit = leading_bit(rejected)
    other, other_bit = leading_bit(rejected - one_bit)
    a_one, a_other, b_one, b_other = a[one], a[other], b[one], b[other]
    first, second = _two_tries(twins(a_one, a_other), twins(b_one, b_other), luck, pair)
    # A run with fewer than two rejected arms gets arm 0 instead, which must keep its draw.
    kept = draws[0]
    draws[other] = where(other_bit > 0.0, _share(a_other, b_other, second), kept)
    draws[one] = where(one_bit > 0.0, _share(a_one, b_one, first), kept)
    return rejected - where(first > 0.0, one_bit, 0.0) - where(second > 0.0, other_bit, 0.0)
