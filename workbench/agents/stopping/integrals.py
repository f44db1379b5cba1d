"""Integrates independent posteriors, for each arm's probability of being best and expected loss.

Both integrals are taken in one pass from high values to low, on a scale y on which every density is
smooth: the log-odds for a Beta, and the mean itself for a normal. Each arm's upper tail is summed
on the way, so no distribution function is needed. A step (a stride) is a fraction of the width of
the narrowest posterior there. Hermite's rule, which uses the slopes at both ends of a step, has an
error of the fourth order.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from workbench.kernels.bounds import log_beta
from workbench.kernels.lanes import (
    Lanes,
    Real,
    State,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from workbench.kernels.maths import INF, exp, log

# A posterior is `first` and `second`: a Beta's two counts, or a normal's mean and weight.
POSTERIOR_FIELDS = ("first", "second")
SWEEP_FIELDS = ("log_norm", "sd", "top", "bottom", "density", "slope", "tail")
CHANCE_FIELDS = ("chance", "winning", "winning_slope")

_REACH = 5.5  # how many standard deviations of each posterior are covered
_SKEWED_REACH = 10.0  # a Beta's log-odds have exponential tails, with its counts as their rates
_MOST_STRIDES = 5000
_NOTHING_LEFT = 1e-8
_HALF_LOG_2PI = math.log(2 * math.pi) / 2


class Point(NamedTuple):
    """One point of the numerical integration, on the smooth scale y and as a mean reward x."""

    y: Lanes
    x: Lanes  # the mean that y stands for
    log_x: Lanes
    stretch: Lanes  # dx/dy
    bend: Lanes  # d²x/dy²


class Shape(NamedTuple):
    """The compiled functions that describe one family of posteriors."""

    place: Callable[[State, int], None]  # sets an arm's `log_norm`, `sd`, `top` and `bottom`
    point: Callable[[Lanes], Point]
    log_density: Callable[[State, int, Point], tuple[Lanes, Lanes]]  # with its slope


def _place_beta(s: State, a: int) -> None:
    wins = s.first[a]
    losses = s.second[a]
    mode = log(wins / losses)
    sd = sqrt(1.0 / wins + 1.0 / losses)
    s.log_norm[a] = log_beta(wins, losses)
    s.sd[a] = sd / sqrt(1.0 + 2.0 * sd)  # with few counts, one side is steeper than the middle
    s.top[a] = mode + _REACH * sd + _SKEWED_REACH / losses
    s.bottom[a] = mode - _REACH * sd - _SKEWED_REACH / wins


def _beta_point(y: Lanes) -> Point:
    against = exp(-y)
    x = 1.0 / (1.0 + against)
    stretch = x * x * against
    return Point(y, x, log(x), stretch, stretch * (1.0 - 2.0 * x))


def _beta_density(s: State, a: int, at: Point) -> tuple[Lanes, Lanes]:
    count = s.first[a] + s.second[a]
    return count * at.log_x - s.second[a] * at.y - s.log_norm[a], s.first[a] - count * at.x


def _place_normal(s: State, a: int) -> None:
    s.sd[a] = 1.0 / sqrt(s.second[a])
    s.log_norm[a] = log(s.sd[a]) + _HALF_LOG_2PI
    s.top[a] = s.first[a] + _REACH * s.sd[a]
    s.bottom[a] = s.first[a] - _REACH * s.sd[a]


def _normal_point(y: Lanes) -> Point:
    return Point(y, y, lanes(0.0), lanes(1.0), lanes(0.0))


def _normal_density(s: State, a: int, at: Point) -> tuple[Lanes, Lanes]:
    slope = (s.first[a] - at.y) * s.second[a]
    return 0.5 * slope * (at.y - s.first[a]) - s.log_norm[a], slope


BETA = Shape(_place_beta, _beta_point, _beta_density)
NORMAL = Shape(_place_normal, _normal_point, _normal_density)


def _area(width: Lanes, low: Lanes, low_slope: Lanes, high: Lanes, high_slope: Lanes) -> Lanes:
    """Return the integral over one interval by Hermite's rule, from its ends' values and slopes."""
    return width * (0.5 * (low + high) + width * (low_slope - high_slope) * (1 / 12))


def _stride(s: State, y: Lanes, fineness: Real) -> Lanes:
    """Return the next integration step down from y, which is small enough to skip no posterior."""
    stride = lanes(INF)
    for a in range(s.arms):
        allowed = maximum(fineness * s.sd[a], y - s.top[a])
        stride = where(y > s.bottom[a], minimum(allowed, stride), stride)
    return stride


def _fineness(s: State, for_two: float) -> Lanes:
    """Return the integration step in standard deviations, given the step `for_two` arms.

    It is smaller with more arms, since their maximum has a narrower distribution.
    """
    return for_two / sqrt(0.5 + 0.7 * log(s.arms))


@functools.cache
def _sweep(shape: Shape) -> tuple[Callable[[State], Lanes], Callable[[State, Lanes, Lanes], Point]]:
    place, point, log_density = shape

    def begin(s: State) -> Lanes:
        y = lanes(-INF)
        for a in range(s.arms):
            place(s, a)
            s.density[a], s.slope[a], s.tail[a] = 0.0, 0.0, 0.0
            y = maximum(y, s.top[a])
        return y

    def descend(s: State, y: Lanes, stride: Lanes) -> Point:
        """Update each arm's density and upper tail for y, one `stride` below the last point."""
        at = point(y)
        for a in range(s.arms):
            height, steepness = log_density(s, a, at)
            density = where(y < s.top[a], exp(height), 0.0)
            slope = density * steepness
            tail = s.tail[a] + _area(stride, density, slope, s.density[a], s.slope[a])
            s.tail[a] = minimum(maximum(tail, 0.0), 1.0 - 1e-10)
            is_past = y <= s.bottom[a]  # later strides may be far too long for this arm
            s.density[a], s.slope[a] = where(is_past, 0.0, density), where(is_past, 0.0, slope)
        return at

    return begin, descend


def _all_below(s: State, but: Real) -> tuple[Lanes, Lanes]:
    """Return the probability that all arms except `but` are below y, and the slope of its log.

    y is the integration's current point. With `but` = −1, no arm is left out.
    """
    chance, hazard = lanes(1.0), lanes(0.0)
    for a in range(s.arms):
        below = 1.0 - s.tail[a]
        chance = where(lanes(a) == but, chance, chance * below)
        hazard = where(lanes(a) == but, hazard, hazard + s.density[a] / below)
    return chance, hazard


@functools.cache
def chances_of_being_best(shape: Shape) -> Callable[[State], None]:
    """Return a compiled function that sets `s.chance` to each arm's probability of being best.

    For arm a that is ∫ f(a)·∏ F(b), with its density f and the other arms' distribution functions
    F.
    """
    begin, descend = _sweep(shape)

    def integrate(s: State) -> None:
        y = begin(s)
        end = lanes(-INF)
        total = lanes(0.0)
        for a in range(s.arms):
            s.chance[a], s.winning[a], s.winning_slope[a] = 0.0, 0.0, 0.0
            end = maximum(end, s.bottom[a])
        fineness = _fineness(s, 0.65)
        active = y > end
        for _ in range(_MOST_STRIDES):
            stride = where(active, _stride(s, y, fineness), 0.0)
            y = y - stride
            descend(s, y, stride)
            below, hazard = _all_below(s, -1.0)
            for a in range(s.arms):
                over_own = 1.0 / (1.0 - s.tail[a])
                others = below * over_own
                others_hazard = hazard - s.density[a] * over_own
                winning = others * s.density[a]
                slope = others * s.slope[a] + winning * others_hazard
                s.chance[a] += _area(stride, winning, slope, s.winning[a], s.winning_slope[a])
                s.winning[a], s.winning_slope[a] = winning, slope
            active = active & (y > end) & (below > _NOTHING_LEFT)
            if not any_lane(active):
                break
        for a in range(s.arms):
            s.chance[a] = maximum(s.chance[a], 0.0)
            total += s.chance[a]
        for a in range(s.arms):
            s.chance[a] = s.chance[a] / total

    return integrate


@functools.cache
def expected_loss(shape: Shape) -> Callable[[State, Lanes], Lanes]:
    """Return a compiled function for the leader's expected loss, E[max μ − μ(leader)].

    It computes ∫ f(leader)·E[(best other arm − x)⁺]. That uses only upper tails, so a tiny loss has
    as small a relative error as a large one.
    """
    begin, descend = _sweep(shape)

    def integrate(s: State, leader: Lanes) -> Lanes:
        y = begin(s)
        end = s.bottom[leader]
        fineness = _fineness(s, 0.45)
        active = y > end
        loss = excess = rising = rising_slope = losing = losing_slope = lanes(0.0)
        for _ in range(_MOST_STRIDES):
            stride = where(active, _stride(s, y, fineness), 0.0)
            y = y - stride
            at = descend(s, y, stride)
            below, hazard = _all_below(s, leader)
            height = (1.0 - below) * at.stretch
            slope = (1.0 - below) * at.bend - below * hazard * at.stretch
            excess += _area(stride, height, slope, rising, rising_slope)
            rising, rising_slope = height, slope
            height = s.density[leader] * excess
            slope = s.slope[leader] * excess - s.density[leader] * rising
            loss += _area(stride, height, slope, losing, losing_slope)
            losing, losing_slope = height, slope
            active = active & (y > end)
            if not any_lane(active):
                break
        return maximum(loss, 0.0)

    return integrate
