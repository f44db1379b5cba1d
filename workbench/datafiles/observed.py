"""Each arm's observed rewards, from a log or from a table with one column an arm."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.datafiles.chances import read_chances
from workbench.datafiles.decimals import without_gaps
from workbench.datafiles.log import Log, Roles, read_log
from workbench.datafiles.paired import is_paired, read_paired
from workbench.datafiles.table import (
    MOST_LABELS,
    Floats,
    Labels,
    Reading,
    Table,
    open_table,
    read_once,
)
from workbench.datafiles.tally import tally
from workbench.datafiles.wide import Wide, read_wide

MOST_ARMS = MOST_LABELS
_FEW_ARMS = 30
_PIECE = 2**16


@dataclass(frozen=True)
class Request:
    reading: Reading
    roles: Roles | None = None  # a log's; without them the file has one column an arm
    columns: tuple[str, ...] | str | None = None
    whole_rows: bool = False  # keep a table's row only if every arm has a reward in it

    def wanted(self) -> tuple[str, ...]:
        """The names that the header should have."""
        if self.roles:
            return (*self.roles.columns().values(), *(self.roles.context or ()))
        return self.columns if isinstance(self.columns, tuple) else ()


@dataclass(frozen=True)
class Pulls:
    """A file's rewards in its order; a table's row by row. The arrays have an entry for each."""

    labels: tuple[str, ...]
    arm: NDArray[np.int64]  # an index into `labels`
    reward: Floats
    weight: Floats | None  # how many equal pulls it stands for; None for one each
    row: NDArray[Any]  # as a spreadsheet numbers it
    period: Labels | None = None


@dataclass(frozen=True)
class Observed:
    labels: tuple[str, ...]
    rewards: tuple[Floats, ...]  # each arm's; a table's are in the order of its rows
    weights: tuple[Floats, ...] | None  # how many pulls each reward stands for, if not one
    clean: Log | Wide
    notes: tuple[str, ...]  # what was left out
    checksum: str

    def weights_of(self, arm: int) -> Floats:
        if self.weights is None:
            return np.broadcast_to(1.0, len(self.rewards[arm]))
        return self.weights[arm]

    @functools.cached_property
    def counts(self) -> tuple[float, ...]:
        return tuple(float(self.weights_of(arm).sum()) for arm in range(len(self.labels)))

    @functools.cached_property
    def means(self) -> tuple[float, ...]:
        # Sorted, so that arms with the same rewards in another order tie exactly.
        means = []
        for arm, rewards in enumerate(self.rewards):
            paid = rewards * self.weights_of(arm)
            paid.sort()
            means.append(float(paid.sum()) / self.counts[arm])
        return tuple(means)

    @functools.cached_property
    def largest_sd(self) -> float:
        variances = [
            float(np.square(rewards - self.means[arm]) @ self.weights_of(arm)) / self.counts[arm]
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

    def in_file_order(self) -> Pulls:
        if isinstance(self.clean, Log):
            log = self.clean
            return Pulls(self.labels, log.arms.codes.astype(int), log.reward, log.weight, log.row)
        index, arm = np.nonzero(~np.isnan(self.clean.values.T))
        return Pulls(self.labels, arm, self.clean.values[arm, index], None, self.clean.row[index])

    @functools.cached_property
    def doubt(self) -> str:
        """Why the means cannot be taken for the truth; empty if they can."""
        from workbench.datafiles import assignment, evidence  # SciPy is slow to import

        log = self.clean
        if isinstance(log, Log) and (found := assignment.misfit(log)):
            return found
        if isinstance(log, Log) and log.is_skewed:
            as_one = np.zeros(len(log.reward), np.int8)
            plain = tally(len(self.labels), log.arms.codes, log.reward, log.weight, as_one).pooled()
            entries = (log.arms.codes, log.reward, log.weight, log.row)
            if found := evidence.lone_reward(self.labels, plain, *entries):
                return found
            fair = log.fair_tally(as_one).pooled()
            is_noise = evidence.is_tally_noise(fair, evidence.two_values(log.reward))
            return evidence.NOISE if is_noise and len(self.labels) > 1 else ""
        pulls = self.in_file_order()
        return evidence.doubt(pulls.labels, pulls.arm, pulls.reward, pulls.weight, pulls.row)


def observe(request: Request) -> Observed:
    return read_once(request.reading, request.wanted(), observe_table, request)


def pulls_by_period(request: Request, period: str) -> Pulls:
    """With each entry's label in the column `period`."""
    with open_table(request.reading, request.wanted()) as table:
        pulls = observe_table(table, request).in_file_order()
        periods = table.labels("period", *table.find("period", [period]))
        return replace(pulls, period=periods.of(pulls.row - table.first_row))


def target_chances(request: Request, log: Log, target: str) -> Floats:
    """For each of the log's entries, its value in the column `target`."""
    with open_table(request.reading, request.wanted()) as table:
        (at,) = table.find("target", [target])
        table.kept[:] = False
        table.kept[log.row - table.first_row] = True
        return read_chances(table, "target", at, log.row - table.first_row)


def observe_table(table: Table, request: Request) -> Observed:
    if request.roles is None:
        wide = read_wide(table, request.columns, request.whole_rows)
        rewards = tuple(map(without_gaps, wide.values))
        return Observed(wide.labels, rewards, None, wide, tuple(table.notes), table.checksum)
    read = read_paired if is_paired(table, request.roles) else read_log
    log = read(table, request.roles)
    return observed_log(log, tuple(table.notes), table.checksum)


def observed_log(log: Log, notes: tuple[str, ...], checksum: str) -> Observed:
    return Observed(log.arms.names, *_by_arm(log), log, notes, checksum)


def _by_arm(log: Log) -> tuple[tuple[Floats, ...], tuple[Floats, ...] | None]:
    weight = log.fair_weight()
    outcomes = np.unique([log.reward.min(), log.reward.max()])
    if ((log.reward == outcomes[0]) | (log.reward == outcomes[-1])).all():
        # Two counts an arm hold it all, so a log and its totals give the very same results.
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


def _split(values: Floats, arms: Labels) -> tuple[Floats, ...]:
    if len(arms.names) <= _FEW_ARMS:  # sorting would take twice the memory
        return tuple(values[arms.codes == arm] for arm in range(len(arms.names)))
    ends = np.cumsum(np.bincount(arms.codes))[:-1]
    return tuple(np.split(values[np.argsort(arms.codes, kind="stable")], ends))
