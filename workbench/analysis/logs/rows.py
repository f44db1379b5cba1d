"""A log's rows, dealt into folds so that no model is judged on the rows that it learned from."""

from dataclasses import dataclass

import numpy as np

from workbench.datafiles.context import Context
from workbench.datafiles.log import Log
from workbench.datafiles.table import Floats, Labels, Whole
from workbench.stats.tally import sums

FOLDS = 5
_ODD = np.uint64(0x9E37_79B9_7F4A_7C15)


@dataclass(frozen=True)
class Rows:
    """Each array has a value for each row. A row stands for `count` equal pulls."""

    arms: int
    sign: int  # −1 if the rewards are a file's losses, negated so that more is better
    arm: Whole
    reward: Floats
    count: Floats
    chance: Floats
    target: Floats | None  # the chance that the user's policy gives the row's arm
    fold: Whole
    entry: Whole  # where it is in `context`
    context: Context | None
    precedence: Whole  # the arms in the order in which they take ties

    @classmethod
    def of(cls, log: Log, chance: Floats, target: Floats | None, sign: int) -> "Rows":
        """Deal the rows at random, but by their content alone: not by their order, or arms' names.

        Equal rows are first joined, so a log and its counts are dealt alike.
        """
        if log.variance is not None:  # summaries stand for many rewards
            pulls = log.as_pulls()
            source = np.repeat(np.arange(len(chance)), len(pulls.reward) // len(chance))
            return cls.of(pulls, chance[source], None if target is None else target[source], sign)
        reward = sign * log.reward + 0.0
        columns = [reward, chance, *([] if target is None else [target])]
        content = _hashed([*columns, *(log.context.columns.values() if log.context else ())])
        pulls_of = np.ones(len(reward)) if log.weight is None else log.weight
        # An arm is known by what its rows hold.
        marks = np.zeros(len(log.arms.names), np.uint64)
        np.add.at(marks, log.arms.codes, content * np.ceil(pulls_of).astype(np.uint64))
        precedence = np.argsort(marks, kind="stable")
        content += np.argsort(precedence).astype(np.uint64)[log.arms.codes]
        _, examples, kind = np.unique(content, return_index=True, return_inverse=True)
        total = sums(kind, pulls_of)
        which, fold, count = _dealt(total)
        entry = examples[which]
        return cls(
            len(marks),
            sign,
            log.arms.codes[entry],
            reward[entry],
            count,
            chance[entry],
            None if target is None else target[entry],
            fold,
            entry,
            log.context,
            precedence,
        )

    def by_arm(self) -> list[Whole]:
        """Return the indices of each arm's rows."""
        order = np.argsort(self.arm, kind="stable").astype(np.int32)
        return np.split(order, np.cumsum(np.bincount(self.arm))[:-1])


def _hashed(columns: list[Labels | Floats]) -> Whole:
    """Return a number for each row that looks random, and is equal for equal rows."""
    found = np.zeros(1, np.uint64)
    for column in columns:
        bits = (
            column.codes.astype(np.uint64) if isinstance(column, Labels) else column.view(np.uint64)
        )
        for _ in range(2):
            found = (found + bits) * _ODD
            found ^= found >> np.uint64(32)
    return np.asarray(found)


def _dealt(totals: Floats) -> tuple[Whole, Whole, Floats]:
    """Deal so many pulls of each kind. Return each share's kind, its fold and its size."""
    luck = np.random.default_rng(0)
    whole = np.ceil(totals.round(6)).clip(1)
    single, several = np.flatnonzero(whole == 1), np.flatnonzero(whole > 1)
    dealt = luck.multinomial(whole[several].astype(np.int64), [1 / FOLDS] * FOLDS)
    place, fold = np.nonzero(dealt)
    kind = np.concatenate([single, several[place]])
    pulls = np.concatenate([np.ones(len(single)), dealt[place, fold]])
    folds = np.concatenate([np.arange(len(single)) % FOLDS, fold]).astype(np.int8)
    return kind, folds, pulls * (totals / whole)[kind]
