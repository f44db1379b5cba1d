"""Drawing a file's rewards at random: each arm's, or each arm's in each segment."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from workbench.datafiles.assignment import misfit
from workbench.datafiles.context import Context
from workbench.datafiles.evidence import two_values
from workbench.datafiles.log import Log
from workbench.datafiles.observed import Observed, observed_log
from workbench.datafiles.segment_evidence import segments_doubt
from workbench.datafiles.table import Floats, Labels, listed
from workbench.declare import refuse
from workbench.declare.errors import quoted
from workbench.kernels.lanes import Bits, Lanes, Numbers, State, floor, lanes, where
from workbench.kernels.layout import Constants
from workbench.kernels.streams import fork, one_of, uniform
from workbench.testbeds.row_context import context_constants, show_pattern


def reward_constants(observed: Observed) -> Constants:
    """What `draw_reward` reads."""
    counts = np.array([len(rewards) for rewards in observed.rewards], np.float64)
    shares = [_shares_before(one) for one in observed.weights or ()]
    return {
        "weighted": bool(shares),
        "halvings": int(counts.max() - 1).bit_length(),
        "first": np.cumsum(counts) - counts,
        "count": counts,
        "share_before": np.concatenate(shares or [[0.0]]),
        "rewards": observed.pooled,
    }


def _shares_before(weights: Floats) -> Floats:
    return np.asarray((np.cumsum(weights) - weights) / weights.sum())


def _search(before: Numbers, place: Lanes, count: Lanes, halvings: int, drawn: Lanes) -> Lanes:
    """A binary search among `count` shares from `place` on, with as many steps in every lane."""
    for _ in range(halvings):
        half = floor(count * 0.5)
        place = where(before[place + half] <= drawn, place + half, place)
        count = count - half
    return place


def draw_reward(s: State, group: Lanes, luck: Bits) -> Lanes:
    """One of the rewards of an arm of the `Observed`."""
    place: Lanes = s.first[group]
    count: Lanes = s.count[group]
    if not s.weighted:
        return s.rewards[place + one_of(luck, count)]
    return s.rewards[_search(s.share_before, place, count, int(s.halvings), uniform(luck))]


def draw_segment(s: State, t: int, luck: Bits) -> bool:
    count = lanes(len(s.segments_before))
    drawn = uniform(fork(luck, 0))
    segment = _search(s.segments_before, lanes(0.0), count, int(s.segment_halvings), drawn)
    show_pattern(s, segment)
    for a in range(s.arms):
        s.means[a] = s.segment_means[segment * s.arms + a]
    return True


def pay_in_segment(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    return draw_reward(s, s.segment * s.arms + arm, luck)


@dataclass(frozen=True, eq=False)
class SegmentedLog:
    """A log whose rows fall into segments, each with every arm."""

    log: Log
    segments: Labels
    groups: Observed  # its arms are each segment's arms in turn

    @classmethod
    def of(cls, log: Log) -> "SegmentedLog":
        assert log.context
        segments, arms = log.context.few_segments(), log.arms.names
        group = segments.codes.astype(np.int32) * len(arms) + log.arms.codes
        lacking = np.flatnonzero(np.bincount(group, minlength=len(segments.names) * len(arms)) == 0)
        if len(lacking):
            pairs = (divmod(one, len(arms)) for one in lacking[:3].tolist())
            named = [f"{quoted(segments.names[one])} lacks {quoted(arms[a])}" for one, a in pairs]
            reason = f"each segment needs rows of every arm, but {listed(named, len(lacking))}"
            raise refuse("context", f"{reason}; name fewer columns, or replay", mode="replay")
        groups = Labels(("",) * (len(segments.names) * len(arms)), group)
        return cls(log, segments, observed_log(replace(log, arms=groups), (), ""))

    @functools.cached_property
    def context(self) -> Context:
        """As agents see it: a feature for each segment."""
        names = self.segments.names
        return Context({"segment": Labels(names, np.arange(len(names)))})

    @functools.cached_property
    def shares(self) -> Floats:
        pulls = np.bincount(self.segments.codes, self.log.weight)
        return np.asarray(pulls / pulls.sum())

    @functools.cached_property
    def means(self) -> Floats:
        """[segment, arm]."""
        return np.reshape(self.groups.means, (len(self.shares), -1))

    @functools.cached_property
    def constants(self) -> Constants:
        return {
            **reward_constants(self.groups),
            **context_constants(self.context),
            "segments_before": _shares_before(self.shares),
            "segment_halvings": (len(self.shares) - 1).bit_length(),
            "segment_means": self.means.ravel(),
        }

    @functools.cached_property
    def doubt(self) -> str:
        cells = self.log.fair_tally(self.segments.codes)
        return misfit(self.log) or segments_doubt(cells, self.shares, two_values(self.log.reward))
