"""Each arm's observed rewards, from a log or from a table with one column for each arm."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.checks.doubts import doubt_of_means
from workbench.data.model.log import Log
from workbench.data.model.request import Request
from workbench.data.model.wide import Wide
from workbench.data.reading.chances import read_chances
from workbench.data.reading.log import read_log
from workbench.data.reading.wide import read_wide
from workbench.data.tables.cache import read_once
from workbench.data.tables.decimals import without_gaps
from workbench.data.tables.table import MOST_LABELS, Floats, Labels, Table
from workbench.stats.weights import weighted_mean, weighted_variance

MOST_ARMS = MOST_LABELS
_FEW_ARMS = 30  # up to this many, a pass over the rows for each arm is as quick as a sort
_PIECE = 2**16  # rows that are counted at once, which keeps temporary arrays small
_ByArm = tuple[Floats, ...]


@dataclass(frozen=True)
class Observed:
    """What a file says about its arms, and the rewards that a simulation draws from it."""

    measured: Log | Wide  # the rewards as the file gives them, before any conversion
    notes: tuple[str, ...] = ()  # sentences that say which rows or columns were left out
    checksum: str = ""
    is_loss: bool = False  # whether less is better

    @property
    def labels(self) -> tuple[str, ...]:
        measured = self.measured
        return measured.arms.names if isinstance(measured, Log) else measured.labels

    @property
    def log(self) -> Log:
        """The measured data as a `Log`, even if the file has one column for each arm."""
        return self.measured if isinstance(self.measured, Log) else self.measured.as_log()

    @functools.cached_property
    def clean(self) -> Log | Wide:
        """The data as a simulation uses it: single pulls, and losses turned into rewards."""
        if isinstance(self.measured, Wide):
            return replace(self.measured, values=self._paid(self.measured.values))
        pulls = self.measured.as_pulls()
        return replace(pulls, reward=self._paid(pulls.reward)) if self.is_loss else pulls

    def _paid(self, rewards: Floats) -> Floats:
        if not self.is_loss:
            return rewards
        are_flags = ((rewards == 0) | (rewards == 1) | np.isnan(rewards)).all()
        return (1.0 if are_flags else 0.0) - rewards

    @functools.cached_property
    def _by_arm(self) -> tuple[_ByArm, _ByArm | None]:
        if isinstance(self.clean, Log):
            return _by_arm(self.clean)
        return tuple(map(without_gaps, self.clean.values)), None

    @property
    def rewards(self) -> _ByArm:
        """Each arm's rewards. For a file with one column per arm, they are in row order."""
        return self._by_arm[0]

    @property
    def weights(self) -> _ByArm | None:
        """For each arm, how many pulls each reward stands for. None means one pull each."""
        return self._by_arm[1]

    def weights_of(self, arm: int) -> Floats:
        """Return how many pulls each reward of this arm stands for."""
        if self.weights is None:
            return np.broadcast_to(1.0, len(self.rewards[arm]))
        return self.weights[arm]

    @functools.cached_property
    def counts(self) -> tuple[float, ...]:
        return tuple(float(self.weights_of(arm).sum()) for arm in range(len(self.labels)))

    @functools.cached_property
    def means(self) -> tuple[float, ...]:
        arms = range(len(self.labels))
        return tuple(weighted_mean(self.rewards[arm], self.weights_of(arm)) for arm in arms)

    @functools.cached_property
    def largest_sd(self) -> float:
        variances = [
            weighted_variance(rewards, self.weights_of(arm), self.means[arm])
            for arm, rewards in enumerate(self.rewards)
            if np.ptp(rewards)
        ]
        return math.sqrt(max(variances, default=0.0))

    @functools.cached_property
    def pooled(self) -> Floats:
        return np.concatenate(self.rewards)

    @functools.cached_property
    def limits(self) -> tuple[float, float]:
        return float(min(map(np.min, self.rewards))), float(max(map(np.max, self.rewards)))

    @functools.cached_property
    def two_valued(self) -> bool:
        low, high = self.limits
        return low < high and all(((one == low) | (one == high)).all() for one in self.rewards)

    @functools.cached_property
    def doubt(self) -> str:
        """A warning that the arms' observed means may mislead, or "" if there is none."""
        return doubt_of_means(self.measured, self.is_loss)


def observe(request: Request) -> Observed:
    """Read a file as the request says, or take the result from the cache."""
    return read_once(request.reading, request.expected_names(), observe_table, request)


def target_chances(request: Request, log: Log, target: str) -> Floats:
    """Read a target policy's probability for each log entry from the column `target`."""
    table = Table(request.reading, request.expected_names())
    (at,) = table.find("target", [target])
    table.kept[:] = False
    table.kept[log.row - table.first_row] = True
    return read_chances(table, "target", at, log.row - table.first_row)


def observe_table(table: Table, request: Request) -> Observed:
    """Read the rewards of an open table, as a log or with one column for each arm."""
    measured = read_log(table, request) if request.roles else read_wide(table, request)
    return Observed(measured, tuple(table.notes), table.checksum, request.is_loss)


def _by_arm(log: Log) -> tuple[_ByArm, _ByArm | None]:
    weight = log.fair_weight()
    outcomes = np.unique([log.reward.min(), log.reward.max()])
    if ((log.reward == outcomes[0]) | (log.reward == outcomes[-1])).all():
        # Two counts for each arm say everything, so a log and its totals give equal results.
        totals = np.zeros((len(log.arms.names), 2))
        for start in range(0, len(log.reward), _PIECE):
            piece = slice(start, start + _PIECE)
            kinds = 2 * log.arms.codes[piece].astype(int) + (log.reward[piece] > outcomes[0])
            weights = None if weight is None else weight[piece]
            totals += np.bincount(kinds, weights, totals.size).reshape(totals.shape)
        seen = [np.flatnonzero(counts) for counts in totals]
        return tuple(outcomes[one] for one in seen), tuple(one[one > 0] for one in totals)
    rewards = _split(log.reward, log.arms)
    return rewards, None if weight is None else _split(weight, log.arms)


def _split(values: Floats, arms: Labels) -> _ByArm:
    if len(arms.names) <= _FEW_ARMS:  # sorting would take twice the memory
        return tuple(values[arms.codes == arm] for arm in range(len(arms.names)))
    ends = np.cumsum(np.bincount(arms.codes))[:-1]
    return tuple(np.split(values[np.argsort(arms.codes, kind="stable")], ends))
