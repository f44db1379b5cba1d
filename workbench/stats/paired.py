"""Comparing two agents (the rivals) by their losses in the same runs, with a paired test."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.stats.gaffke import gaffke_bound
from workbench.stats.intervals import Floats
from workbench.stats.runs import TAIL, critical, mean_and_error

BETTER, WORSE = "better", "worse"
AHEAD, BEHIND = "ahead", "behind"
TOO_CLOSE = "too close to call"
SAME = "same in every run"

_FOUR_IN_FIVE = 0.8416  # the normal quantile of 0.8
_ROUNDING = 1e-9  # losses that differ by less than this share of their size are alike


@dataclass(frozen=True)
class Comparison:
    """The result of a paired comparison. `mean` is the first loss minus the second."""

    mean: float
    error: float  # the standard error of the mean
    verdict: str  # about the first of the two, such as BETTER or TOO_CLOSE
    runs_to_settle: float = math.nan  # NaN if it is settled, or if no number of runs would do
    passes_t_test: bool = False
    needs_more_data: bool = False  # the data that all runs share is too little to settle it


def compare(
    first: Floats,
    second: Floats,
    largest: float | None,
    comparisons: int = 1,
    shared_error: float = 0.0,
) -> Comparison:
    """Compare two rivals by their losses in the same runs. The smaller mean loss leads.

    Every lead must pass Student's paired test. The leader is then *better* if its lead would
    survive one more run in which it has the largest possible loss and its rival has none. It is
    only *ahead* if the lead would survive one more run as bad for it as the worst one seen.

    Args:
        first: one rival's loss in each run.
        second: the other's loss in the same runs.
        largest: the largest loss that a run could have. With None, the worst run seen counts as
            the worst possible.
        comparisons: how many comparisons are made together with this one, itself included.
        shared_error: a standard error that more runs do not shrink, since they share their data.
    """
    gaps = first - second
    mean, error_of_runs = mean_and_error(gaps)
    if mean == 0 and error_of_runs == 0:
        return Comparison(0.0, 0.0, SAME)
    error = math.hypot(error_of_runs, shared_error)
    if mean == 0 or not math.isfinite(error):
        return Comparison(mean, error, TOO_CLOSE)

    # From here on the unit is the mean lead, so the leader's gaps have a mean of −1.
    leader, rival = (first, second) if mean < 0 else (second, first)
    gaps /= -mean
    lead = _Lead.of(gaps, shared_error / abs(mean), comparisons)
    worst_possible = worst_seen = float(gaps.max())
    if largest is not None:
        widest = max(largest, float(leader.max())) - min(0.0, float(rival.min()))
        worst_possible = widest / abs(mean)
        # A leader with the same loss in every run has not yet shown what a bad run costs it.
        if leader.any() and np.ptp(leader) <= _ROUNDING * abs(leader[0]):
            worst_seen = worst_possible

    passes = abs(mean) > critical(len(gaps), comparisons) * error
    if passes and lead.stands(worst_possible):
        return Comparison(mean, error, BETTER if mean < 0 else WORSE, passes_t_test=True)
    if passes and lead.stands(worst_seen):
        verdict, runs = AHEAD if mean < 0 else BEHIND, lead.runs_needed(worst_possible)
    else:
        verdict, runs = TOO_CLOSE, lead.runs_needed(worst_seen)
    return Comparison(mean, error, verdict, runs, passes, lead.needs_more_data)


@dataclass(frozen=True)
class _Lead:
    """The leader's loss minus its rival's, in units that make the mean over the runs −1."""

    runs: int
    variance: float
    third_moment: float
    shared_error: float
    comparisons: int

    @classmethod
    def of(cls, gaps: Floats, shared_error: float, comparisons: int) -> "_Lead":
        centred = gaps + 1
        squares = centred * centred
        moments = float(squares.mean()), float((squares * centred).mean())
        return cls(len(gaps), *moments, shared_error, comparisons)

    def _bound(self, runs: float, worst: float, low_enough: float = -math.inf) -> float:
        """Return Gaffke's upper bound on the mean gap, for `runs` runs like those observed."""
        sums = runs * self.variance, runs * self.third_moment
        return gaffke_bound(runs, -1.0, *sums, worst, TAIL / self.comparisons, low_enough)

    def stands(self, worst: float) -> bool:
        """Say whether the lead would survive one more run with a gap of `worst`."""
        return worst < 0 or self._bound(self.runs, worst, low_enough=0) < 0

    @property
    def _reach(self) -> float:
        """The size of lead, in standard errors, that the t test detects with 80% power."""
        return critical(10**6, self.comparisons) + _FOUR_IN_FIVE

    @property
    def needs_more_data(self) -> bool:
        return self._reach * self.shared_error >= 1

    def runs_needed(self, worst: float) -> float:
        """Estimate the runs needed to confirm this lead with 80% power, or NaN if none would.

        The lead must also survive one more run with a gap of `worst`.
        """
        if self.needs_more_data:
            return math.nan
        sd = math.sqrt(self.variance * self.runs / (self.runs - 1))
        for_t_test = (self._reach * sd) ** 2 / (1 - (self._reach * self.shared_error) ** 2)
        # An outcome that was never seen in n runs may still have a probability of rarity / n.
        rarity = math.log(self.comparisons / TAIL)
        runs = max(1.5 * self.runs, for_t_test, rarity * worst)
        while self._bound(runs, worst) + _FOUR_IN_FIVE * sd / math.sqrt(runs) >= 0:
            runs *= 1.05
        unit = 10 ** max(0, math.floor(math.log10(runs)) - 1)
        return float(math.ceil(runs / unit) * unit)
