"""Contexts that take a few values: kinds of visitor, each with means of its own."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.base.declare import Slider, param, refuse
from workbench.base.numerals import short
from workbench.data.model.context import MOST_SEGMENTS
from workbench.data.observed import MOST_ARMS
from workbench.kernels.lanes import Bits, State, lanes, where
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.streams import fork, uniform
from workbench.testbeds.contextual import Synthetic, check_rows, place_nothing
from workbench.testbeds.family import check_names, names_param
from workbench.testbeds.offers import Offering
from workbench.testbeds.problem import Feature, Interval
from workbench.testbeds.rules import TestbedRules, enter_segment


def segment_constants(shares: Sequence[float] | Floats, means: Floats) -> Constants:
    """Return the constants for `draw_segment`.

    `shares` need not sum to 1, and `means` is [segment, arm].
    """
    ends = np.cumsum(shares)
    # Where each segment starts on [0, 1), filled up to a power of two for a binary search.
    starts = np.ones(1 << (len(ends) - 1).bit_length())
    starts[: len(ends)] = np.append(0.0, ends[:-1]) / ends[-1]
    return {"segment_starts": starts, "segment_means": np.ravel(means)}


def draw_segment(s: State, t: int, luck: Bits) -> bool:
    """Draw a segment by its share, and set its means. This is a testbed's `move`."""
    point = uniform(fork(luck, 0))
    segment = lanes(0.0)
    stride = len(s.segment_starts) // 2
    while stride:
        further = segment + stride
        segment = where(s.segment_starts[further] <= point, further, segment)
        stride //= 2
    enter_segment(s, segment)
    first = segment * s.arms
    for a in range(s.arms):
        s.means[a] = s.segment_means[first + a]
    return True


class Segments(Synthetic, Offering):
    """Each step brings one of a few kinds of visitor, and the best arm differs between them."""

    kind = "segments"
    title = "Segments"
    rule_text = "A segment is drawn by its share; μ is that segment's row of means"
    means: tuple[tuple[float, ...], ...] = param(
        ((0.1, 0.2), (0.9, 0.8)),
        "The true means: a row for each segment, with a value for each arm.",
        forms="rows",
    )
    shares: tuple[float, ...] | None = param(
        None,
        "How often each segment comes; they sum to 1.",
        forms="list",
        low=0,
        high=1,
        unset="equal",
    )
    rewards: str = param(
        "bernoulli",
        "Success or failure, or the mean plus normal noise.",
        forms="",
        words=("bernoulli", "gaussian"),
    )
    sd: float = param(
        1.0,
        "Standard deviation of Gaussian rewards.",
        label="Reward sd",
        low=0,
        slider=Slider(0, 5),
    )
    segments: tuple[str, ...] | None = names_param("Names of the segments.")
    labels: tuple[str, ...] | None = names_param("Names of the arms.")

    def check(self) -> None:
        super().check()
        count = len(self.means)
        if count > MOST_SEGMENTS:
            reason = f"has {count:,} rows; lower the number of segments to {MOST_SEGMENTS:,}"
            raise refuse("means", reason)
        check_rows("means", self.means)
        if self.arm_count() > MOST_ARMS:
            raise refuse("means", f"has too many arms; the limit is {MOST_ARMS:,}")
        check_names("segments", self.segments, count, "segments")
        check_names("labels", self.labels, self.arm_count(), "arms")
        self._check_shares()
        if self.rewards == "gaussian":
            return
        if stray := [mean for mean in self.mean_span() if not 0 <= mean <= 1]:
            reason = f"Bernoulli means must be from 0 to 1, but one is {short(stray[0])}"
            raise refuse("means", f'{reason}; or set rewards = "gaussian"', rewards="gaussian")
        if self.sd != self.default("sd"):
            reason = 'belongs to rewards = "gaussian", but the rewards here are Bernoulli'
            raise refuse("sd", reason, rewards="gaussian")

    def _check_shares(self) -> None:
        if self.shares is None:
            return
        if len(self.shares) != len(self.means):
            reason = f"has {len(self.shares)} values for {len(self.means)} segments"
            raise refuse("shares", reason, shares=None)
        total = math.fsum(self.shares)
        if abs(total - 1) > 0.011:  # three shares of 0.33 are thirds
            fitted = [share / total for share in self.shares] if total else None
            raise refuse("shares", f"must sum to 1, not {total:g}", shares=fitted)

    def segment_names(self) -> tuple[str, ...]:
        return self.segments or tuple(str(index + 1) for index in range(len(self.means)))

    def segment_shares(self) -> Floats:
        shares = np.array(self.shares or np.ones(len(self.means)))
        return np.asarray(shares / shares.sum())

    def segment_means(self) -> Floats:
        return np.array(self.means)

    def arm_count(self) -> int:
        return len(self.means[0])

    def arm_names(self) -> tuple[str, ...]:
        return self.labels or super().arm_names()

    def is_one_hot(self) -> bool:
        return True

    def constants(self) -> Constants:
        return segment_constants(self.segment_shares(), self.segment_means())

    def context_features(self) -> tuple[Feature, ...]:
        return tuple(Feature(name, 0.0, 1.0) for name in self.segment_names())

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        return contexts @ self.segment_means()

    def mean_span(self) -> Interval:
        means = self.segment_means()
        return float(means.min()), float(means.max())

    def reward_sd(self) -> float | None:
        return self.sd if self.rewards == "gaussian" else None

    def rules(self) -> TestbedRules:
        return self.rules_with(place_nothing, draw_segment)
