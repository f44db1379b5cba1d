"""A score's mean over the runs with its confidence interval, as numbers and as text."""

import math
from dataclasses import dataclass

from workbench.base.numerals import decimals_for, formatted, percent_plus_minus, plus_minus
from workbench.engine.cohort import Outcome
from workbench.experiment.scores import SCORES
from workbench.results.shared_log import score_and_error
from workbench.stats.intervals import share_interval
from workbench.stats.runs import student_interval


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval, whose ends are NaN for a single run."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance from the mean to the farther end of the interval."""
        return max(self.high - self.mean, self.mean - self.low)

    @property
    def _is_lopsided(self) -> bool:
        nearer = min(self.high - self.mean, self.mean - self.low)
        return self.margin > 1.5 * nearer and self.margin > 1e-10 * abs(self.mean)

    @property
    def text(self) -> str:
        """The estimate as text: "12.0 ± 0.4", or "1.00 (0.93 to 1.00)" if it is asymmetric."""
        if not self._is_lopsided:
            return plus_minus(self.mean, self.margin)
        style = f",.{decimals_for(self.margin)}f"
        mean, low, high = (formatted(end, style) for end in (self.mean, self.low, self.high))
        return f"{mean} ({low} to {high})"

    @property
    def percent(self) -> str:
        """The estimate in percent: "61.0% ± 2.1", or "100.0% (92.9 to 100.0)" if asymmetric."""
        if math.isnan(self.mean):
            return "–"
        if self._is_lopsided:
            return f"{self.mean:.1%} ({100 * self.low:.1f} to {100 * self.high:.1f})"
        return percent_plus_minus(self.mean, self.margin if self.margin >= 0.0005 else math.nan)


def estimate(outcome: Outcome, score: str) -> Estimate:
    """Return one score's mean over the runs, with its 95% confidence interval."""
    values = outcome.score(score)
    runs = len(values)
    mean, error = score_and_error(outcome, score)
    if math.isnan(error):
        return Estimate(mean, math.nan, math.nan)
    is_share = SCORES[score].is_share
    replays_one_log = outcome.cell.testbed.support() is not None
    if is_share and not replays_one_log and ((values == 0) | (values == 1)).all():
        low, high = share_interval(mean, runs)
        return Estimate(mean, float(low), float(high))
    low_end, high_end = student_interval(mean, error, runs)
    if is_share:
        return Estimate(mean, max(low_end, 0.0), min(high_end, 1.0))
    return Estimate(mean, low_end, high_end)
