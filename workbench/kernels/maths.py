"""Elementary functions for rules, as short polynomials that work on all lanes at once.

Those of the C library would take one lane at a time. The coefficients are Chebyshev fits, with the
highest power first. They reach double precision unless they say otherwise.
"""

import math

from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Real,
    as_bits,
    as_float,
    as_twins,
    floor,
    fma,
    lanes,
    maximum,
    minimum,
    single,
    twin_bits,
    twins,
    where,
)

INF, NAN = math.inf, math.nan
TINY = 1e-300
LN2 = math.log(2)
_LN2_HEAD = 744261117 / 2**30  # few enough bits that a multiple of it is exact
_LN2_TAIL = 8.893134238886677e-10
_HALF_LOG_2PI = math.log(2 * math.pi) / 2

ONE_BITS = 0x3FF0000000000000
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_TWO_52_BITS = 0x4330000000000000
_FRACTION = 0x000FFFFFFFFFFFFF
# The same constants for twins. Multiplying 32 bits by `_TWICE` puts them in both halves.
_TWICE = 0x100000001
_TWIN_ONE_BITS = 0x3F800000 * _TWICE
_TWIN_ROOT_HALF_BITS = 0x3F3504F3 * _TWICE
_TWIN_TWO_23_BITS = 0x4B000000 * _TWICE
_TWIN_FRACTION = 0x007FFFFF * _TWICE
_TWIN_LOW_BYTE = 0xFF * _TWICE
# Adding it leaves the nearest whole number in the low bits, biased as an exponent is.
_ROUNDER = 1.5 * 2**52 + 1023

# fmt: off
_ATANH = (  # 2·atanh(√z)/√z on [0, 0.02945]
    0.148103912163146, 0.1531246302957415, 0.18183634112308752, 0.2222219701200196,
    0.2857142876106032, 0.3999999999930049, 0.6666666666666765, 2.0,
)
_SHORT_ATANH = (0.29924996338847165, 0.39974828246291005, 0.6666681553451643, 1.999999998628916)
_LOG_TAIL = (  # (ln(1 + x) − x + x²/2 − x³/3)/x⁴ on [−0.293, 0.415], for single precision
    0.09214570016730449, -0.14108327940185375, 0.14677999344183576, -0.16593137692875562,
    0.19986398339007916, -0.2500096678529225,
)
_POWER = (  # 2^r on [−0.5, 0.5], to ten digits
    1.5303699001378845e-05, 0.00015469729140704658, 0.0013333478480888061, 0.009618025613598036,
    0.055504109063177154, 0.24022651213495422, 0.6931471805568341, 0.9999999999595622,
)
_EXP = (  # exp(r) on [−0.3466, 0.3466]
    2.5105214474751413e-08, 2.7626367775723217e-07, 2.7557255406285044e-06, 2.4801504321690158e-05,
    0.00019841269874815834, 0.0013888888932508548, 0.008333333333326136, 0.041666666666573086,
    0.1666666666666667, 0.5000000000000006, 1.0, 1.0,
)
_SIN = (  # sin(π√z)/√z on [0, 0.25]
    -2.113362735205297e-05, 0.0004659870158043378, -0.0073703643265304155, 0.08214587881631043,
    -0.599264528825224, 2.5501640398618677, -5.1677127800497855, 3.1415926535897927,
)
_SHORT_SIN = (
    -0.007028303652380903, 0.08205035003144684, -0.5992521864819006, 2.550163317932369,
    -5.1677127645927206, 3.141592653536129,
)
_QUANTILE = (  # the normal quantile at 1 − 1/n, in ln ln n − 1.35 on [−1.72, 1.72]
    5.194101850781817e-13, -3.426112718111378e-12, -1.9412164138240966e-11, 1.3159362455719735e-10,
    5.561768594217526e-10, -3.155310818741959e-09, 2.091153804886294e-09, 3.9814927585856696e-07,
    4.581847762521547e-06, 5.507236410453648e-05, 0.0007214645976890848, 0.007504698553674632,
    0.05730165789642762, 0.3261729540797736, 1.606730405956589, 2.031102315422321,
)
_ERF = (  # erf(√z)/√z on [0, 1]
    -7.717928424067779e-10, 1.3670910838426828e-08, -1.6195111845437266e-07, 1.644537174864068e-06,
    -1.4924541714713412e-05, 0.0001205528304088505, -0.0008548325516266399, 0.0052239775962068715,
    -0.026866170641767537, 0.11283791670935452, -0.3761263890318335, 1.1283791670955123,
)
_ERF_TAIL = (  # exp(x²)·(1 − erf(x)) for x from 1 to 6, as a function of 9.6/(x + 2) − 2.2
    -7.28853954585874e-11, -1.9823175707027116e-10, 2.6222928711873994e-09, -6.823035905342804e-10,
    -7.00516416538609e-08, 1.6356217857811052e-07, 1.979561130245281e-06, -7.340539693379024e-06,
    -8.079220411254846e-05, 0.0001971391813277536, 0.005588816281825355, 0.03856057042495877,
    0.1618935680410254, 0.22142954022993408,
)
# fmt: on
_STIRLING = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


def polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    """Return a polynomial's value at `x`. The number of `coefficients` must be even.

    They are taken in pairs, which halves the chain of steps that must wait for each other.
    """
    square = x * x
    value = fma(coefficients[0], x, coefficients[1])
    for at in range(2, len(coefficients), 2):
        value = fma(value, square, fma(coefficients[at], x, coefficients[at + 1]))
    return value


def _split(x: Real) -> tuple[Lanes, Lanes]:
    """Return the parts of x = 2^exponent·(1 + excess), where 1 + excess is from √½ to √2."""
    shifted = as_bits(x) + (ONE_BITS - _ROOT_HALF_BITS)
    exponent = as_float((shifted >> 52) | _TWO_52_BITS) - (2.0**52 + 1023)
    return exponent, as_float((shifted & _FRACTION) + _ROOT_HALF_BITS) - 1.0


def _log_of_parts(exponent: Lanes, excess: Lanes, series: tuple[float, ...]) -> Lanes:
    ratio = excess / (excess + 2.0)
    return fma(exponent, LN2, ratio * polynomial(ratio * ratio, series))


def log(x: Real) -> Lanes:
    """Return the natural logarithm of a finite `x` ≥ 0. log(0) is about −709, so 0·log(0) is 0."""
    exponent, excess = _split(x)
    return _log_of_parts(exponent, excess, _ATANH)


def single_log(x: Lanes) -> Lanes:
    """Return the natural logarithm in single precision. `x` may be any positive double."""
    exponent, excess = _split(x)
    return _log_of_parts(single(exponent), single(excess), _SHORT_ATANH)


def single_logs(first: Lanes, second: Lanes) -> Lanes:
    """Return the `single_log` of two doubles, as a single-precision pair (twins)."""
    one, other = _split(first), _split(second)
    return _log_of_parts(twins(one[0], other[0]), twins(one[1], other[1]), _SHORT_ATANH)


def twin_fractions(pattern: Bits) -> Lanes:
    """Return twins from 1 to 2, whose digits are the low 23 bits of each half of `pattern`."""
    return as_twins(pattern & _TWIN_FRACTION | _TWIN_ONE_BITS)


def _twin_log_parts(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return two parts that add up to ln x: the start of its power series, and the rest.

    `x` is split as in `_split`.
    """
    shifted = twin_bits(x) + (_TWIN_ONE_BITS - _TWIN_ROOT_HALF_BITS)
    exponent = as_twins((shifted >> 23) & _TWIN_LOW_BYTE | _TWIN_TWO_23_BITS) - (2.0**23 + 127)
    excess = as_twins((shifted & _TWIN_FRACTION) + _TWIN_ROOT_HALF_BITS) - 1.0
    square = excess * excess
    rest = fma(square * square, polynomial(excess, _LOG_TAIL), exponent * LN2)
    return _start_of_log_series(excess), rest


def _start_of_log_series(excess: Lanes) -> Lanes:
    return fma(excess * excess, fma(excess, 1 / 3, -0.5), excess)


def twin_log(x: Lanes) -> Lanes:
    """Return the natural logarithms of single-precision pairs (twins), which must be above 0."""
    start, rest = _twin_log_parts(x)
    return start + rest


def twin_log_remainder(x: Lanes) -> Lanes:
    """Return ln x − (w − w²/2 + w³/3) for twins, where w = x − 1. It stays accurate near 1."""
    start, rest = _twin_log_parts(x)
    return (start - _start_of_log_series(x - 1.0)) + rest


def leading_bit(whole: Lanes) -> tuple[Lanes, Lanes]:
    """Return the position and the value of a whole number's highest bit. For 0, both are 0."""
    biased = as_bits(whole) >> 52
    place = as_float(biased | _TWO_52_BITS) - (2.0**52 + 1023)
    return maximum(place, 0.0), as_float(biased << 52)


def _two_to_the(rounded: Lanes) -> Lanes:
    return as_float(as_bits(rounded) << 52)


def power_of_two(x: Lanes) -> Lanes:
    """Return 2^x to ten digits, for x ≤ 0. From −1023 down, the result is 0."""
    capped = maximum(x, -1023.0)
    rounded = capped + _ROUNDER
    return polynomial(capped - (rounded - _ROUNDER), _POWER) * _two_to_the(rounded)


def exp(x: Real) -> Lanes:
    """Return e to the power `x`. The result is 0 below −708, and stops growing at 709."""
    capped = minimum(709.0, x)
    rounded = fma(capped, 1 / LN2, _ROUNDER)
    twos = rounded - _ROUNDER
    rest = fma(twos, -_LN2_TAIL, fma(twos, -_LN2_HEAD, capped))
    return where(capped < -708.0, 0.0, polynomial(rest, _EXP) * _two_to_the(rounded))


def erf(x: Real) -> Lanes:
    """Return the error function of `x`. The normal distribution function is (1 + erf(x/√2))/2."""
    value = lanes(x)
    size = minimum(6.0, abs(value))  # from 6 on, the result is 1 to every digit
    far = 1.0 - exp(-size * size) * polynomial(9.6 / (size + 2.0) - 2.2, _ERF_TAIL)
    near = value * polynomial(size * size, _ERF)
    return where(size < 1.0, near, where(value < 0.0, -far, far))


def sin_pi(x: Lanes) -> Lanes:
    """Return sin(πx), for |x| ≤ ½."""
    return x * polynomial(x * x, _SIN)


def single_sin_pi(x: Lanes) -> Lanes:
    """Return sin(πx) in single precision, for |x| ≤ ½."""
    return x * polynomial(x * x, _SHORT_SIN)


def sin_turns(turns: Lanes) -> Lanes:
    """Return sin(2π·turns)."""
    return sin_pi(0.5 - 2.0 * abs(turns - 0.25 - floor(turns + 0.25)))


def log_gamma(x: Real) -> Lanes:
    """Return ln Γ(x) for x > 0, by Stirling's series at x + 8."""
    start = lanes(x)
    product = start
    for step in range(1, 8):
        product = product * (start + step)
    z = start + 8.0
    series = lanes(0.0)
    for coefficient in _STIRLING:
        series = series / (z * z) + coefficient
    return (z - 0.5) * log(z) - z + _HALF_LOG_2PI + series / z - log(product)


def normal_quantile_one_in(n: Real) -> Lanes:
    """Return the z that a standard normal draw exceeds one time in `n`, for 2 ≤ n ≤ 2·10⁹."""
    return polynomial(log(log(n)) - 1.35, _QUANTILE)


def clip(x: Real, low: Real, high: Real) -> Lanes:
    """Return `x` limited to the range from `low` to `high`."""
    return minimum(maximum(x, low), high)


def flushed(x: Lanes) -> Lanes:
    """Return `x` ≥ 0, or 0 if it is tiny. Subnormal numbers would slow some processors."""
    return where(x < TINY, 0.0, x)
