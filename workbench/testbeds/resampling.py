"""Draws a file's rewards at random, with replacement, for each arm or for each arm and segment."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.checks.doubts import doubt_of_segments
from workbench.data.model.log import Log
from workbench.data.observed import Observed
from workbench.data.tables.table import Floats, Labels
from workbench.kernels.lanes import Bits, Lanes, State, floor, where
from workbench.kernels.layout import Constants
from workbench.kernels.streams import one_of, uniform
from workbench.testbeds.segments import segment_constants


def reward_constants(observed: Observed) -> Constants:
    """Return the constants that `draw_reward` reads."""
    counts = np.array([len(rewards) for rewards in observed.rewards], np.float64)
    shares = [(np.cumsum(one) - one) / one.sum() for one in observed.weights or ()]
    return {
        "weighted": bool(shares),
        "halvings": int(counts.max() - 1).bit_length(),
        "first": np.cumsum(counts) - counts,
        "count": counts,
        "share_before": np.concatenate(shares or [[0.0]]),
        "rewards": observed.pooled,
    }


def draw_reward(s: State, group: Lanes, luck: Bits) -> Lanes:
    """Draw at random one of the file's rewards in `group`: an arm, or an arm in a segment."""
    place: Lanes = s.first[group]
    count: Lanes = s.count[group]
    if not s.weighted:
        return s.rewards[place + one_of(luck, count)]
    drawn = uniform(luck)
    for _ in range(int(s.halvings)):  # a binary search, with as many steps in every lane
        half = floor(count * 0.5)
        place = where(s.share_before[place + half] <= drawn, place + half, place)
        count = count - half
    return s.rewards[place]


def pay_in_segment(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    """Draw at random one of the file's rewards for this arm in the current segment."""
    return draw_reward(s, s.segment * s.arms + arm, luck)


def segment_shares(log: Log) -> Floats:
    """Return the share of a log's pulls that each segment has."""
    assert log.context
    pulls = np.bincount(log.context.few_segments().codes, log.weight)
    return np.asarray(pulls / pulls.sum())


@dataclass(frozen=True, eq=False)
class SegmentedLog:
    """A log whose rows fall into segments, each of which has rows of every arm."""

    log: Log
    segments: Labels
    groups: Observed  # has one "arm" for each pair of segment and arm

    @classmethod
    def of(cls, log: Log) -> "SegmentedLog":
        """Group a log's rows by segment and arm. Raise `InputError` if a segment lacks an arm."""
        assert log.context
        segments = log.context.few_segments()
        arms = log.arms.names
        group = segments.codes.astype(np.int32) * len(arms) + log.arms.codes
        lacking = np.flatnonzero(np.bincount(group, minlength=len(segments.names) * len(arms)) == 0)
        if len(lacking):
            segment, arm = divmod(int(lacking[0]), len(arms))
            named = f"{quoted(segments.names[segment])} lacks {quoted(arms[arm])}"
            if others := len(np.unique(lacking // len(arms))) - 1:
                named += f", and {others:,} more of the {len(segments.names):,} lack some"
            reason = f"each segment needs rows of every arm, but {named}"
            raise refuse("context", f"{reason}; name fewer columns, or replay", mode="replay")
        groups = Labels(("",) * (len(segments.names) * len(arms)), group)
        return cls(log, segments, Observed(replace(log, arms=groups)))

    @functools.cached_property
    def shares(self) -> Floats:
        return segment_shares(self.log)

    @functools.cached_property
    def means(self) -> Floats:
        """The mean rewards, as [segment, arm]."""
        return np.reshape(self.groups.means, (len(self.shares), -1))

    @functools.cached_property
    def constants(self) -> Constants:
        return {**reward_constants(self.groups), **segment_constants(self.shares, self.means)}

    @functools.cached_property
    def doubt(self) -> str:
        return doubt_of_segments(self.log, self.segments.codes, self.shares)
