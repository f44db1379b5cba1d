"""A log's rows, dealt into folds so that no model is judged on the rows that it learned from."""

from dataclasses import dataclass

import numpy as np

from workbench.datafiles.context import Context
from workbench.datafiles.log import Log
from workbench.datafiles.table import Floats, Whole

FOLDS = 5


@dataclass(frozen=True)
class Rows:
    """Each array has an entry for each row. A row stands for `count` equal pulls."""

    arms: int
    arm: Whole
    reward: Floats
    count: Floats
    chance: Floats
    fold: Whole
    entry: Whole  # where it is in the log, and so in `context`
    context: Context | None

    @classmethod
    def of(cls, log: Log, chance: Floats) -> "Rows":
        """The deal is random but always the same, whatever the arms are called."""
        luck = np.random.default_rng(0)
        arms = len(log.arms.names)
        size = len(log.reward)
        if log.weight is None:
            entry: Whole = np.arange(size, dtype=np.int32)
            fold = _evenly_by_arm(log.arms.codes, luck.permutation(entry))
            count = np.broadcast_to(1.0, size)
            return cls(arms, log.arms.codes, log.reward, count, chance, fold, entry, log.context)
        whole = np.ceil(log.weight)
        dealt = luck.multinomial(whole.astype(np.int64), [1 / FOLDS] * FOLDS)
        entry, fold = np.nonzero(dealt)
        count = dealt[entry, fold] * (log.weight / whole)[entry]
        arm = log.arms.codes[entry]
        reward = log.reward[entry]
        return cls(arms, arm, reward, count, chance[entry], fold, entry, log.context)

    def by_arm(self) -> list[Whole]:
        """The indices of each arm's rows."""
        order = np.argsort(self.arm, kind="stable").astype(np.int32)
        return np.split(order, np.cumsum(np.bincount(self.arm))[:-1])


def _evenly_by_arm(arm: Whole, shuffled: Whole) -> Whole:
    order = shuffled[np.argsort(arm[shuffled], kind="stable")]
    fold = np.empty(len(arm), np.int8)
    for rows in np.split(order, np.cumsum(np.bincount(arm))[:-1]):
        fold[rows] = (np.arange(len(rows)) + rows[0]) % FOLDS
    return fold
