"""Choosing the lengths of the fixed, group-sequential and always-valid tests.

A formula gives a first length, which can be wrong with few visitors, rare conversions or close
variants. Pilot simulations then lengthen a test that lacks power, and lower the α of one that has
too many false wins.
"""

import dataclasses
import functools
import math

import numpy as np

from workbench.base.declare import refuse
from workbench.base.numerals import rounded
from workbench.features.abtest.planning.brief import Brief
from workbench.features.abtest.planning.fixed_size import MOST_DAYS, visitors_each
from workbench.features.abtest.planning.strategies import WEEK, AlwaysValid, Design, Looks
from workbench.features.abtest.planning.trials import Trial, share_error, simulate_test
from workbench.stats.boundaries import crossing_chances, last_boundary, one_look

_PILOT_RUNS = 4000
_FEW_VISITORS = 4000  # up to this many visitors, a pilot simulation checks α too
_RUNS_FOR_ALPHA = 40_000
_LONGER = 1.06
_MOST_ROUNDS = 40


@functools.cache
def _inflation(alpha: float, power: float, looks: int) -> float:
    """Return the factor by which a test with `looks` looks needs more visitors than a fixed one."""
    from scipy.optimize import brentq

    def drift_for(count: int) -> float:
        constant = last_boundary(alpha, count, "obrien-fleming")

        def excess(drift: float) -> float:
            return crossing_chances(constant, count, "obrien-fleming", drift)[1] - power

        return float(brentq(excess, 0, one_look(alpha) + 5, xtol=1e-4))

    return (drift_for(looks) / drift_for(1)) ** 2


def _planned_looks(brief: Brief, days: float, alpha: float) -> Looks:
    """Return the shortest group-sequential design with the power of a fixed test of `days`.

    Among equally short designs, one with whole weeks between its looks is preferred.
    """
    if days <= 2:
        return Looks(math.ceil(days), 1, alpha)
    options = []
    for count in (3, 4, 5, 6):
        needed = days * _inflation(brief.alpha / (brief.variants - 1), brief.power, count)
        options.append(Looks(count, math.ceil(needed / count), alpha))
    # Remaining ties go to the count nearest to five, and then to the smaller count.
    return min(options, key=lambda one: (one.days, one.spacing % WEEK != 0, abs(one.count - 4.9)))


class _Sizer:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._days = visitors_each(brief) * brief.variants / brief.per_day
        self._error = share_error(brief.power, _PILOT_RUNS)

    def _pilot(self, test: Looks | AlwaysValid, values: tuple[float, ...], runs: int) -> Trial:
        # With a fixed split, a delay only postpones the verdict.
        brief = self._brief.replace(delay=0)
        return simulate_test(brief, values, test, test.days, runs)

    def _holding_alpha(self, looks: Looks) -> Looks:
        brief = self._brief
        if looks.days * brief.per_day > _FEW_VISITORS:
            return looks
        equal = (brief.values[0],) * brief.variants
        for _ in range(_MOST_ROUNDS):
            false_wins = self._pilot(looks, equal, _RUNS_FOR_ALPHA).stopped.mean()
            if false_wins <= brief.alpha + share_error(brief.alpha, _RUNS_FOR_ALPHA):
                break
            tighter = min(0.93, brief.alpha / float(false_wins))
            looks = dataclasses.replace(looks, alpha=max(rounded(tighter * looks.alpha, 2), 1e-9))
        return looks

    def _allowed_shortfall(self, looks: Looks) -> float:
        """Return how far a pilot simulation's power may fall short of the wanted power.

        Where the formula is reliable, noise must not overrule it. Elsewhere the result is negative.
        """
        brief = self._brief
        is_large = looks.days * brief.per_day > _FEW_VISITORS
        if is_large and (brief.variants == 2 or looks.count == 1):
            return 2.5 * self._error
        return -0.5 * self._error

    def looks(self, is_sequential: bool) -> Looks:
        brief = self._brief
        days = self._days if is_sequential else max(self._days, WEEK)
        for _ in range(_MOST_ROUNDS):
            looks = Looks(1, math.ceil(days), brief.alpha)
            if is_sequential:
                looks = _planned_looks(brief, days, brief.alpha)
            looks = self._holding_alpha(looks)
            shortfall = brief.power - self._pilot(looks, brief.values, _PILOT_RUNS).right.mean()
            if shortfall <= self._allowed_shortfall(looks):
                return looks
            days = max(days * max(_LONGER, 1 + 2 * shortfall), math.floor(days) + 1)
        raise self._out_of_reach()

    def always_valid(self) -> AlwaysValid:
        """Choose the first and last day of the always-valid test, to reach the wanted power.

        If close variants make it stop early on the wrong one, its first look is postponed.
        """
        brief = self._brief
        always_valid = AlwaysValid(1, math.ceil(3 * self._days))
        wanted = brief.power + self._error
        for _ in range(_MOST_ROUNDS):
            trial = self._pilot(always_valid, brief.values, _PILOT_RUNS)
            days = np.arange(1.0, always_valid.days + 1)
            if (is_enough := trial.right_by(days) >= wanted).any():
                return AlwaysValid(always_valid.first, int(days[is_enough][0]))
            if (trial.stopped & ~trial.right).mean() > 0.6 * (1 - wanted):
                first = always_valid.first + math.ceil(self._days / 4)
                always_valid = AlwaysValid(first, max(always_valid.days, first))
            elif always_valid.days < 10 * MOST_DAYS:
                always_valid = AlwaysValid(always_valid.first, math.ceil(1.5 * always_valid.days))
        raise self._out_of_reach()

    def _out_of_reach(self) -> Exception:
        return refuse("power", "cannot be reached for these variants; ask for less")


def size(brief: Brief) -> Design:
    sizer = _Sizer(brief)
    return Design(
        sizer.looks(is_sequential=False), sizer.looks(is_sequential=True), sizer.always_valid()
    )
