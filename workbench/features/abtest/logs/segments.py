"""Each segment's lifts, and whether they differ from those of the other segments."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.base.data_table import Table, table
from workbench.data.model.context import BANDS, Context
from workbench.data.tables.limits import check_memory
from workbench.data.tables.table import Flags, Floats, Labels
from workbench.features.abtest.finished.findings import Findings
from workbench.stats.intervals import NORMAL_95
from workbench.stats.segments import FEWEST_ROWS, segment_gaps

MOST_COMBINATIONS = 24


@dataclass(frozen=True)
class SegmentLifts:
    """Means and lifts by segment and arm. A lift is NaN where the rows are too few."""

    names: tuple[str, ...]
    arms: tuple[str, ...]
    pulls: Floats
    mean: Floats
    is_judged: Flags  # whether the mean rests on enough effective rows
    lift: Floats
    error: Floats
    p_value: Floats  # for "the lift is as in the other segments", Bonferroni-corrected
    comparisons: int
    reference: int
    alpha: float
    sign: int  # −1 if less is better

    @property
    def least_p_values(self) -> Floats:
        """Each segment's smallest p-value; NaN if it was not compared."""
        return np.asarray(np.fmin.reduce(self.p_value, axis=1))

    def best_looking(self, segment: int) -> int | None:
        judged = np.flatnonzero(self.is_judged[segment])
        return (
            int(judged[(self.sign * self.mean[segment, judged]).argmax()])
            if len(judged) > 1
            else None
        )

    def lift_of(self, segment: int, arm: int) -> tuple[float, float, float]:
        """Return an arm's lift in a segment, with the ends of its 95% confidence interval."""
        lift = self.lift[segment, arm]
        margin = NORMAL_95 * self.error[segment, arm]
        return lift, lift - margin, lift + margin

    def table(self) -> Table:
        columns = {
            "segment": np.repeat(np.array(self.names, object), len(self.arms)),
            "arm": np.tile(np.array(self.arms, object), len(self.names)),
            "n": self.pulls.ravel(),
            "mean": np.where(self.pulls > 0, self.mean, np.nan).ravel(),
            "lift": self.lift.ravel(),
            "lift_low": (self.lift - NORMAL_95 * self.error).ravel(),
            "lift_high": (self.lift + NORMAL_95 * self.error).ravel(),
            "p_differs": self.p_value.ravel(),
        }
        return table(self.pulls.size, columns)


def compare_segments(found: Findings) -> SegmentLifts:
    from scipy.special import ndtr

    log, rewards, arms = found.facts.log, found.rewards, len(found.labels)
    assert log.context
    names: list[str] = []
    parts: list[tuple[Any, ...]] = []
    comparisons = 0
    for groups in _ways_to_split(log.context):
        names += groups.names
        check_memory("context", 200 * len(names) * arms, "the number of arms or of segments")
        cells = rewards.tally(groups.codes)
        gaps = segment_gaps(cells, found.reference)
        comparisons += gaps.comparisons
        pulls = rewards.counts(groups.codes)
        is_judged = cells.count >= FEWEST_ROWS
        parts.append((pulls, cells.mean, is_judged, gaps.lift, gaps.error, gaps.z))
    counts, mean, is_judged, lift, error, z = map(np.concatenate, zip(*parts, strict=True))
    p_value = np.minimum(2 * ndtr(-np.abs(z)) * comparisons, 1)
    return SegmentLifts(
        tuple(names),
        found.labels,
        counts,
        mean,
        is_judged,
        lift,
        error,
        p_value,
        comparisons,
        found.reference,
        found.alpha,
        found.sign,
    )


def _ways_to_split(context: Context) -> list[Labels]:
    """Return ways to group the rows: by all columns together, or by each if that is too many."""
    if context.segments and len(context.segments.names) <= MOST_COMBINATIONS:
        return [context.segments]
    ways = []
    for name in context.columns:
        groups = context.groups(name, 3 * BANDS)
        texts = context.value_names(name, groups)
        if name not in context.scales and len(context.columns) > 1:
            texts = [f"{name}: {value or '(empty)'}" for value in groups.names]
        ways.append(Labels(tuple(texts), groups.codes))
    return ways
