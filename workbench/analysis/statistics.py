"""Means over runs, their intervals, and differences paired by run."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.bins import row_steps
from workbench.engine.cohort import Outcome
from workbench.kernels.layout import Floats
from workbench.numerals import numeral

ALL_PAIRS_UP_TO = 500
SETTLING_LEVEL = 0.8
TOO_CLOSE = "too close to call"


def mean_and_error(values: Floats) -> tuple[float, float]:
    """The error is NaN for a single run."""
    # Shifted, so that equal values have exactly their mean, and no error.
    shifted = np.subtract(values, values[0], dtype=float)
    runs = len(values)
    mean = float(shifted.sum()) / runs
    shifted -= mean
    squares = float(np.square(shifted, out=shifted).sum())
    error = math.sqrt(squares / (runs * (runs - 1))) if runs > 1 else math.nan
    return float(values[0]) + mean, error


@functools.lru_cache
def critical(runs: int, comparisons: int = 1) -> float:
    """Student's t for 95% confidence in so many comparisons at once, by Bonferroni's rule."""
    from scipy.special import stdtrit

    return float(stdtrit(runs - 1, 1 - 0.025 / comparisons)) if runs > 1 else math.nan


def settles_at(outcome: Outcome, level: float = SETTLING_LEVEL) -> float:
    """The step from which the optimal share stays at or above a level; NaN for never."""
    below = np.flatnonzero(outcome.curve("optimal") < level)
    row = below[-1] + 1 if len(below) else 0
    return float(row_steps(outcome.step)[row]) if row < len(outcome.curves) else math.nan


@dataclass(frozen=True)
class Difference:
    """One agent's regret minus another's, run by run."""

    agent: Outcome
    other: Outcome
    mean: float
    error: float
    runs: int
    comparisons: int  # how many were made with it

    @classmethod
    def of(cls, agent: Outcome, other: Outcome, comparisons: int) -> "Difference":
        paired = agent.score("regret") - other.score("regret")
        return cls(agent, other, *mean_and_error(paired), len(paired), comparisons)

    @property
    def margin(self) -> float:
        return critical(self.runs) * self.error

    @property
    def verdict(self) -> str:
        if self.mean == 0 and self.error == 0:
            return "same in every run"
        if abs(self.mean) > critical(self.runs, self.comparisons) * self.error:
            return "better" if self.mean < 0 else "worse"
        return TOO_CLOSE

    @property
    def runs_to_settle(self) -> float:
        """For a verdict four times in five, if the difference is really what it seems."""
        if self.verdict != TOO_CLOSE or not self.mean or math.isnan(self.error):
            return math.nan
        reach = critical(10**6, self.comparisons) + 0.8416
        needed = max(self.runs * (reach * self.error / self.mean) ** 2, 1.5 * self.runs)
        return float(f"{needed:.2g}")


def by_testbed(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    groups: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.cell.testbed_index, []).append(outcome)
    return list(groups.values())


def against_leader(rivals: Sequence[Outcome]) -> list[Difference]:
    """The leader was picked by looking at all pairs, so all of them are allowed for."""
    leader = min(rivals, key=lambda outcome: outcome.score("regret").mean())
    pairs = math.comb(len(rivals), 2)
    return [Difference.of(one, leader, pairs) for one in rivals if one is not leader]


def differences(outcomes: Sequence[Outcome]) -> Iterator[Difference]:
    for rivals in by_testbed(outcomes):
        if len(rivals) > ALL_PAIRS_UP_TO:
            yield from against_leader(rivals)
            continue
        for at, agent in enumerate(rivals):
            for other in rivals[at + 1 :]:
                yield Difference.of(agent, other, math.comb(len(rivals), 2))


def standing(rivals: Sequence[Outcome]) -> str:
    """Who has the least regret, and whether that is sure."""
    behind = sorted(against_leader(rivals), key=lambda one: one.mean)
    if not behind or math.isnan(behind[0].mean):
        return ""
    leader, unsure = behind[0].other.cell.label, [one for one in behind if one.verdict != "worse"]
    if behind[0].runs == 1:
        return f"{leader} leads, but one run cannot show that it is better."
    if not unsure:
        allowing = f", allowing for {behind[0].comparisons:,} comparisons" * (len(behind) > 1)
        return f"{leader} has the least regret{allowing}."
    closest = unsure[0]
    if closest.verdict != TOO_CLOSE:
        return f"{leader} and {closest.agent.cell.label} have the same regret in every run."
    runs = closest.runs_to_settle
    advice = f" About {runs:,.0f} runs would settle it." * (not math.isnan(runs))
    return f"{leader} against {closest.agent.cell.label} is {TOO_CLOSE}.{advice}"


def plus_minus(mean: float, margin: float) -> str:
    """With as many digits as the margin supports."""
    if math.isnan(mean) or not margin > min(1e-6, 1e-10 * abs(mean)):  # or it is only rounding
        return numeral(mean)
    digits = min(9, max(0, -math.floor(math.log10(margin / 3))))
    return f"{mean:,.{digits}f} ± {margin:,.{digits}f}".replace("-", "−")


def with_margin(values: Floats) -> str:
    mean, error = mean_and_error(values)
    return plus_minus(mean, critical(len(values)) * error)
