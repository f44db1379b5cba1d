"""Upper confidence bounds on a Bernoulli mean, for KL-UCB and Bayes-UCB.

They have no closed form, so Newton's method finds them. It never starts from an earlier result, and
each lane stops by itself. So equal evidence gives exactly equal bounds, and ties stay ties.
"""

from workbench.kernels.lanes import (
    Lanes,
    Mask,
    Real,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.maths import TINY, clip, exp, log, log_gamma, normal_quantile_one_in

_NEWTON_STEPS = 60
_FRACTION_TERMS = 20_000


def entropy(p: Lanes) -> Lanes:
    """Return the entropy, in nats, of a Bernoulli distribution with probability `p`."""
    return -(p * log(p) + (1.0 - p) * log(1.0 - p))


def kl_upper(p: Lanes, p_entropy: Lanes, budget: Lanes) -> Lanes:
    """Return the largest q whose Kullback-Leibler divergence kl(p, q) is at most `budget`.

    `p_entropy` is `entropy(p)`. Newton's method works on y = −ln(1 − q).
    """
    active = (p < 1.0) & (budget > 0.0)
    rest = maximum(1.0 - p, TINY)
    lean = budget * (rest - p) * (2.0 / 3.0)
    guess = p + sqrt(2.0 * budget * p * rest) + maximum(lean, 0.0)
    y = minimum(minimum((budget + p_entropy) / rest, 700.0), -log(maximum(1.0 - guess, 0.0)))
    for _ in range(_NEWTON_STEPS):
        q = 1.0 - exp(-y)
        step = (rest * y - p * log(q) - p_entropy - budget) * q / (q - p)
        y = where(active, y - step, y)
        active = active & (abs(step) * (1.0 - q) > 1e-5 * (q - p))
        if not any_lane(active):
            break
    return where((p < 1.0) & (budget > 0.0), 1.0 - exp(-y), p)


def log_beta(a: Lanes, b: Lanes) -> Lanes:
    """Return the logarithm of the Beta function B(a, b)."""
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b)


def _beta_fraction(a: Lanes, b: Lanes, x: Lanes, needed: Mask) -> Lanes:
    """Return the continued fraction for the incomplete Beta function, in the `needed` lanes.

    That is I_x(a, b) ÷ (xᵃ(1−x)ᵇ / aB(a, b)).

    The formula is DLMF 8.17.22.
    """
    upper, lower = lanes(1.0), lanes(1.0)
    scale = 1.0 / (1.0 - (a + b) * x / (a + 1.0))
    value = scale
    upper = upper * scale
    lower = lower * scale
    active = needed
    for m in range(1, _FRACTION_TERMS):
        middle = a + 2 * m
        shared = x / ((middle - 1.0) * middle * (middle + 1.0))
        even = m * (b - m) * (middle + 1.0) * shared
        odd = -(a + m) * (a + b + m) * (middle - 1.0) * shared
        upper, lower = value + even * upper, 1.0 + even * lower
        scale = 1.0 / (lower + odd)
        revised = (upper + odd * value) * scale
        upper, lower = upper * scale, lower * scale
        settled = abs(revised - value) <= 1e-9 * abs(revised)
        value = where(active, revised, value)
        active = active & ~settled
        if not any_lane(active):
            break
    return value


def beta_quantile_one_in(n: Real, a: Lanes, b: Lanes, log_norm: Lanes) -> Lanes:
    """Return the value that a Beta(a, b) draw exceeds one time in `n`.

    `log_norm` is `log_beta(a, b)`. The logarithm of the tail is concave in the log-odds, so
    Newton's method converges from any start.
    """
    z = normal_quantile_one_in(n)
    # The start is Abramowitz and Stegun's 26.5.22.
    over_a, over_b = 1.0 / (2.0 * maximum(a, 1.0) - 1.0), 1.0 / (2.0 * maximum(b, 1.0) - 1.0)
    h, shift = 2.0 / (over_a + over_b), (z * z - 3.0) / 6.0
    w = z * sqrt(h + shift) / h + (over_b - over_a) * (shift + 5.0 / 6.0 - 2.0 / (3.0 * h))
    odds = log(maximum(a, 1.0) / maximum(b, 1.0)) + 2.0 * w
    active = a > 0.0
    for _ in range(_NEWTON_STEPS):
        against = exp(-odds)
        x = 1.0 / (1.0 + against)
        log_density = (a + b) * log(x) - b * odds - log_norm
        above = x * (a + b + 2.0) > a + 1.0  # the fraction converges on the nearer tail only
        near = where(above, b, a)
        ratio = (
            _beta_fraction(near, where(above, a, b), where(above, against * x, x), active) / near
        )
        log_tail = log_density + log(ratio)
        if any_lane(~above):
            log_tail = where(above, log_tail, log(maximum(1.0 - exp(log_tail), 1e-16)))
            ratio = where(above, ratio, exp(log_tail - log_density))
        miss = log_tail + log(n)
        odds = where(active, clip(odds + clip(miss * ratio, -30.0, 30.0), -700.0, 700.0), odds)
        active = active & (abs(miss) > 1e-3)
        if not any_lane(active):
            break
    return 1.0 / (1.0 + exp(-odds))
