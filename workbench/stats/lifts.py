"""The one test of whether an arm is ahead of another, for analyses, plans and stopping rules.

Two arms are compared in each period that has both, and the lift is a weighted mean of those
differences. Its variance is the larger of two estimates: from each arm's own variance, and from
their pooled variance. The first is too small when a small arm has missed the rare rewards, and the
second when the small arm varies most.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.stats.chi_square import chance_above
from workbench.stats.intervals import Floats
from workbench.stats.tally import Tally, ratio

FEWEST_PERIODS = 5  # periods needed to test whether the lift varies between them
_VARYING_LEVEL = 0.001  # strict, since every test with periods is checked
_ROUNDING = 1e-12  # a difference below this fraction of the mean is a rounding error

# The formulas that take these are plain arithmetic, so the stopping rules compile them too.
Numbers = TypeVar("Numbers", bound=Any)


def precision(count: Numbers, other_count: Numbers) -> Numbers:
    """Return h = nm / (n + m) for sample sizes n and m.

    The difference of the two samples' means has the variance σ² / h.
    """
    found: Numbers = count * other_count / (count + other_count)
    return found


def pooled_squares_of_rates(squares: Numbers, h: Numbers, gap: Numbers) -> Numbers:
    """Return two arms' sum of squared deviations from their pooled rate, for the score test.

    `squares` is that sum about their own rates, `gap` the rates' difference, and `h` the result of
    `precision`.
    """
    found: Numbers = squares + h * gap * gap
    return found


def welch_freedom(
    part: Numbers, freedom: Numbers, other_part: Numbers, other_freedom: Numbers
) -> Numbers:
    """Return the Welch–Satterthwaite degrees of freedom of a sum of two estimated variances."""
    total = part + other_part
    found: Numbers = (
        total * total / (part * part / freedom + other_part * other_part / other_freedom)
    )
    return found


@dataclass(frozen=True)
class Lifts:
    """Differences between the means of arms and of a reference arm."""

    value: Floats  # NaN where the two never ran in the same period
    error: Floats  # the standard error; NaN where there is too little data
    freedom: Floats  # the degrees of freedom; infinite for the normal distribution
    count: Floats  # the arm's effective sample size
    reference_count: Floats
    reference_mean: Floats  # with the periods weighted as in the lift
    vary: NDArray[np.bool_]  # whether the error comes from the variation between periods

    @property
    def p_value(self) -> Floats:
        """The two-sided p-value, with no correction for the number of arms."""
        from scipy.special import stdtr

        return np.asarray(2 * stdtr(self.freedom, -np.abs(self.value) / self.error))

    @property
    def margin(self) -> Floats:
        """Half the width of the 95% confidence interval."""
        from scipy.special import stdtrit

        return np.asarray(stdtrit(self.freedom, 0.975) * self.error)


def compare(arms: Tally, reference: Tally, is_rate: bool, is_adaptive: bool = False) -> Lifts:
    """Compare arms with a reference arm, period by period.

    For rates this is the test of Cochran, Mantel and Haenszel, and for amounts Student's.

    Args:
        arms: a tally whose first axis is the period.
        reference: the reference arm's tally, which must broadcast against `arms`.
        is_rate: whether the rewards have only two values.
        is_adaptive: whether a bandit set the split. Periods are then weighted as in batched
            least squares (Zhang, Janson and Murphy, 2020).
    """
    with np.errstate(all="ignore"):
        both = (arms.count > 0) & (reference.count > 0)
        h, weight, gap = _by_period(arms, reference, is_adaptive)
        squares = both * (arms.squares + reference.squares)
        freedoms = [(both * np.maximum(one.count - 1, 0)).sum(0) for one in (arms, reference)]
        if is_rate:
            squares = pooled_squares_of_rates(squares, h, gap)
            pooled = ratio(squares, arms.count + reference.count - 1)
        else:
            pooled = ratio(squares.sum(0), freedoms[0] + freedoms[1])
        shares = [ratio(weight**2, one.count) for one in (arms, reference)]
        own = [
            (share * np.where(one.count > 1, one.squares / (one.count - 1 + is_rate), pooled)).sum(
                0
            )
            for share, one in zip(shares, (arms, reference), strict=True)
        ]
        variance = np.maximum(own[0] + own[1], (pooled * (shares[0] + shares[1])).sum(0))
        freedom = np.full(variance.shape, np.inf)
        if not is_rate:
            freedom = np.fmax(welch_freedom(own[0], freedoms[0], own[1], freedoms[1]), 1)
        level = np.maximum(np.abs(arms.mean), np.abs(reference.mean)).max(0)
        error = np.sqrt(variance)
        has_enough = (error > _ROUNDING * level) & (arms.count.sum(0) > 1 + _ROUNDING)
        has_enough &= reference.count.sum(0) > 1 + _ROUNDING
        lift = (weight * gap).sum(0)
        lift[np.abs(lift) <= _ROUNDING * level] = 0.0
    return Lifts(
        np.where(both.any(0), lift, np.nan),
        np.where(has_enough, error, np.nan),
        freedom,
        ratio(1.0, shares[0].sum(0)),
        ratio(1.0, shares[1].sum(0)),
        (weight * reference.mean).sum(0),
        np.zeros(lift.shape, bool),
    )


def _by_period(arms: Tally, reference: Tally, is_adaptive: bool) -> tuple[Floats, Floats, Floats]:
    """Return each period's `precision`, its share of the weight, and its difference of means."""
    h = np.fmax(precision(arms.count, reference.count), 0)
    weight = np.sqrt(h) if is_adaptive else h
    return h, ratio(weight, weight.sum(0)), arms.mean - reference.mean


def allow_for_periods(lifts: Lifts, arms: Tally, reference: Tally, is_adaptive: bool) -> Lifts:
    """Widen the standard errors where the lift varies between periods more than by chance.

    Daily counts of an advert are like this: a whole day goes well or badly for one of them.
    The arguments after `lifts` are those of `compare`.
    """
    with np.errstate(all="ignore"):
        h, weight, gap = _by_period(arms, reference, is_adaptive)
        spread = ratio((weight * (gap - (weight * gap).sum(0))) ** 2, 1 - weight).sum(0)
        parts = ratio(weight**2, h)
        freedom = np.fmax(parts.sum(0) ** 2 / (parts**2).sum(0) - 1, 1)
        excess = spread / lifts.error**2
        do_vary = chance_above(freedom * excess, freedom) < _VARYING_LEVEL
    # With one reward for each arm in each period, that spread is the only one there is.
    do_vary |= np.isnan(excess) & (np.sqrt(spread) > _ROUNDING * np.abs(reference.mean).max())
    do_vary &= np.count_nonzero(h, axis=0) >= FEWEST_PERIODS
    excess = np.where(do_vary, np.nan_to_num(excess, nan=1.0), 1.0)
    return Lifts(
        lifts.value,
        np.where(do_vary, np.sqrt(spread), lifts.error),
        np.where(do_vary, freedom, lifts.freedom),
        lifts.count / excess,
        lifts.reference_count / excess,
        lifts.reference_mean,
        do_vary,
    )
