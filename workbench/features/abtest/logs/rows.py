"""Splitting a log into folds, so that no model is evaluated on the rows that it was fitted to."""

from dataclasses import dataclass

import numpy as np

from workbench.data.model.context import Context
from workbench.data.model.entries import hashed
from workbench.data.model.log import Log
from workbench.data.tables.table import Floats, Labels, Whole
from workbench.stats.tally import sums

FOLDS = 5
_MOST_CARDS = 5e8  # the most items that NumPy samples from; past that, an item is several pulls


@dataclass(frozen=True)
class Rows:
    """A log's rows, each assigned to a cross-validation fold. A row is `count` equal pulls."""

    arms: int
    sign: int  # −1 if the rewards are a file's losses, negated so that more is better
    arm: Whole
    reward: Floats
    count: Floats
    chance: Floats
    target: Floats | None  # the probability that the user's policy picks the row's arm
    fold: Whole
    entry: Whole  # the row's index in `context`
    context: Context | None
    precedence: Whole  # the arms, in the order that breaks ties

    @classmethod
    def of(cls, log: Log, chance: Floats, target: Floats | None, sign: int) -> "Rows":
        """Assign a log's rows to folds at random, whatever their order or the arms' names.

        Equal rows are merged first, so a log and a table of its counts get the same folds.
        """
        if log.variance is not None:  # summaries stand for many rewards
            pulls = log.as_pulls()
            source = np.repeat(np.arange(len(chance)), len(pulls.reward) // len(chance))
            return cls.of(pulls, chance[source], None if target is None else target[source], sign)
        reward = sign * log.reward + 0.0
        columns = [reward, chance, target, *(log.context.columns.values() if log.context else ())]
        content = hashed([_bits(column) for column in columns if column is not None])
        pulls_of = np.ones(len(reward)) if log.weight is None else log.weight
        # Arms are ordered by a hash of their rows, so that their names do not matter.
        marks = np.zeros(len(log.arms.names), np.uint64)
        np.add.at(marks, log.arms.codes, content * np.ceil(pulls_of).astype(np.uint64))
        precedence = np.argsort(marks, kind="stable")
        rank = np.argsort(precedence)[log.arms.codes]
        content += rank.astype(np.uint64)
        _, examples, kind = np.unique(content, return_index=True, return_inverse=True)
        which, fold, count = _dealt(sums(kind, pulls_of), rank[examples])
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


def _bits(column: Labels | Floats) -> Whole:
    return column.codes if isinstance(column, Labels) else column.view(np.uint64)


def _dealt(totals: Floats, arm: Whole) -> tuple[Whole, Whole, Floats]:
    """Split the pulls at random among the folds, so that each gets a fifth of every arm.

    `totals` and `arm` give the pulls and the arm of each distinct row. The result has three arrays:
    each part's distinct row, its fold, and its number of pulls.
    """
    generator = np.random.default_rng(0)
    cards = np.ceil(totals.round(6) * min(_MOST_CARDS / totals.sum(), 1)).clip(1).astype(np.int64)
    dealt = np.zeros((FOLDS, len(cards)), np.int32)
    order = np.argsort(arm, kind="stable")
    for turn, kinds in enumerate(np.split(order, np.cumsum(np.bincount(arm))[:-1])):
        left = cards[kinds]
        for fold in range(FOLDS):
            hand = generator.multivariate_hypergeometric(left, left.sum() // (FOLDS - fold))
            dealt[(fold + turn) % FOLDS, kinds] = hand
            left = left - hand
    kind, folds = np.nonzero(dealt.T)
    return kind, folds.astype(np.int8), dealt[folds, kind] * (totals / cards)[kind]
