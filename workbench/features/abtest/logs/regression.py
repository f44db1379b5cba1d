"""A cross-fitted ridge regression of the reward on the context, for each arm."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.data.model.context import BANDS, Column, Context
from workbench.data.tables.limits import check_memory
from workbench.data.tables.table import Flags, Floats, Labels, Whole
from workbench.features.abtest.logs.rows import FOLDS, Rows

_LEAST_RIDGE = 20.0  # the prior that an arm is like the others is worth this many rows
_SHARED_RIDGE = 1.0
_HEAVIEST = 20.0  # the cap on a row's weight, as a multiple of its arm's mean weight
_MOST_BANDED = 10  # up to this many numeric columns, their quartiles are features too
_MOST_COMBINED = 100  # up to this many segments, each is a feature too
_VALUES_AT_ONCE = 2**21


@dataclass(frozen=True)
class Predictions:
    """Each row's predicted rewards, minus `Regression.origin`, fitted without its own fold."""

    logged: Floats  # of the row's own arm
    shared: Floats  # by the model that ignores the arm
    uniform: Floats  # the mean over the arms
    choice: Whole  # the arm with the highest prediction
    chosen: Floats  # the prediction for `choice`
    powers: Floats  # [power − 1, arm]: the sums of the predictions, their squares and their cubes


class Regression:
    """A ridge regression of reward on context: one shared fit, plus a correction per arm."""

    def __init__(self, rows: Rows, by_arm: list[Whole]) -> None:
        self._rows = rows
        self._design = _design(rows)
        self._width = len(self._design.feature_names)
        size = 8 * FOLDS * self._width * (rows.arms + 3 * self._width)
        check_memory("context", size, "the number of arms or of context columns")
        self.origin = float(np.average(rows.reward, weights=rows.count))
        ridge = _ridge(rows, self.origin)
        self._weight = _fair_weights(rows)
        nothing = np.zeros((FOLDS, self._width))
        self._shared = self._fit(np.arange(len(rows.arm)), nothing, _SHARED_RIDGE)
        self._of_arms = np.stack([self._fit(one, self._shared, ridge) for one in by_arm], axis=-1)

    def _features(self, indices: Whole) -> Any:
        """Return these rows' features as a matrix, which is sparse if most are zeros."""
        from scipy.sparse import csr_array

        design = self._design
        entries = self._rows.entry[indices]
        columns = len(design.columns)
        if self._width < 6 * columns:
            return design.features(entries)
        packed = design.packed(entries)
        is_text = np.array([isinstance(one, Labels) for one in design.columns.values()])
        places = np.where(is_text, packed, design.first_features).astype(np.int32)
        starts = np.arange(len(entries) + 1) * columns
        values = np.where(is_text, 1.0, packed)
        return csr_array((values.ravel(), places.ravel(), starts), (len(entries), self._width))

    def _pieces(self, indices: Whole, width: int) -> Iterator[Whole]:
        step = max(_VALUES_AT_ONCE // max(width, 6 * len(self._design.columns)), 1)
        return (indices[start : start + step] for start in range(0, len(indices), step))

    def _fit(self, indices: Whole, prior: Floats, ridge: float) -> Floats:
        """Fit coefficients for each fold on the other folds' rows, shrunk towards `prior`."""
        from scipy.linalg import solve

        rows = self._rows
        grams = np.zeros((FOLDS, self._width, self._width))
        sums = np.zeros((FOLDS, self._width))
        folds = rows.fold[indices]
        for fold in range(FOLDS):
            for piece in self._pieces(indices[folds == fold], 1):
                features = self._features(piece)
                count = self._weight[piece]
                grams[fold] += features.T @ (features * count[:, None])
                sums[fold] += features.T @ (count * (rows.reward[piece] - self.origin))
        gram = grams.sum(0)
        total = sums.sum(0)
        seen = np.flatnonzero(gram.diagonal())
        among_seen = np.ix_(seen, seen)
        weights = prior.copy()
        for fold in range(FOLDS):
            others = (gram - grams[fold])[among_seen]
            unexplained = (total - sums[fold])[seen] - others @ prior[fold, seen]
            others[np.diag_indices(len(seen))] += ridge + 1e-10 * others.max()
            weights[fold, seen] += solve(others, unexplained, assume_a="pos")
        return weights

    def _distinct(self) -> Iterator[tuple[int, Whole, Whole, Whole]]:
        """Yield the rows in batches, grouped so that each distinct context is predicted once.

        A batch is (fold, rows, one example row for each context, each row's index among the
        examples).
        """
        rows = self._rows
        patterns = (
            rows.context.patterns[0][rows.entry] if rows.context else np.zeros_like(rows.fold)
        )
        for fold in range(FOLDS):
            indices = np.flatnonzero(rows.fold == fold)
            indices = indices[np.argsort(patterns[indices], kind="stable")]
            for piece in self._pieces(indices, rows.arms):
                is_new = np.diff(patterns[piece], prepend=-1) != 0
                yield fold, piece, piece[is_new], np.cumsum(is_new) - 1

    def predict(self) -> Predictions:
        rows = self._rows
        logged, shared, uniform, chosen = np.empty((4, len(rows.arm)))
        choice = np.empty_like(rows.arm)
        powers = np.zeros((3, rows.arms))
        tried = self._tried()
        for fold, piece, examples, place in self._distinct():
            features = self._features(examples)
            values = features @ self._of_arms[fold]
            counts = np.bincount(place, rows.count[piece])
            squares = values * values
            powers += [counts @ values, counts @ squares, counts @ (squares * values)]
            allowed = values
            if tried is not None and rows.context:
                segment = rows.context.patterns[0][rows.entry[examples]]
                allowed = np.where(tried[fold, segment], values, -np.inf)
            best = rows.precedence[allowed[:, rows.precedence].argmax(1)][place]
            choice[piece] = best
            chosen[piece] = values[place, best]
            logged[piece] = values[place, rows.arm[piece]]
            uniform[piece] = values.mean(1)[place]
            shared[piece] = (features @ self._shared[fold])[place]
        return Predictions(logged, shared, uniform, choice, chosen, powers)

    def _tried(self) -> Flags | None:
        """Return a mask by fold, segment and arm of the arms that the other folds have rows for.

        Where they have no rows in a segment, all arms count. Without segments, the result is None.
        """
        rows = self._rows
        if rows.context is None or rows.context.segments is None:
            return None
        segments = rows.context.segments
        seen = np.zeros((FOLDS, len(segments.names), rows.arms), np.int8)
        seen[rows.fold, segments.codes[rows.entry], rows.arm] = 1
        tried = seen.sum(0, dtype=np.int8) > seen
        return np.asarray(tried | ~tried.any(-1, keepdims=True))

    def of_arm(self, arm: int) -> Floats:
        """Return one arm's prediction for each row."""
        found = np.empty(len(self._rows.arm))
        for fold, piece, examples, place in self._distinct():
            found[piece] = (self._features(examples) @ self._of_arms[fold, :, arm])[place]
        return found


def _fair_weights(rows: Rows) -> Floats:
    """Weight rows by 1/propensity, since the log's rule may have seen more than the context."""
    weight = 1 / rows.chance
    to_mean_of_one = np.bincount(rows.arm, rows.count) / np.bincount(rows.arm, rows.count * weight)
    weight *= to_mean_of_one[rows.arm]
    return np.asarray(np.minimum(weight, _HEAVIEST) * rows.count)


def _ridge(rows: Rows, mean: float) -> float:
    """Return the ridge penalty that shrinks each arm to the shared fit; more for rare rewards."""
    if not mean or rows.reward.min() < 0 < rows.reward.max():
        return _LEAST_RIDGE
    spread = float(np.average((rows.reward / mean - 1) ** 2, weights=rows.count))
    return max(_LEAST_RIDGE, 4 * spread)


def _design(rows: Rows) -> Context:
    """Return the regression's features: a constant, the context, its quartiles and segments."""
    columns: list[Column] = [Labels(("",), np.zeros(int(rows.entry.max()) + 1, np.int8))]
    if context := rows.context:
        columns += context.columns.values()
        if len(context.scales) <= _MOST_BANDED:
            columns += [context.groups(name, 3 * BANDS) for name in context.scales]
        segments = context.segments
        if segments and len(context.columns) > 1 and len(segments.names) <= _MOST_COMBINED:
            columns.append(segments)
    return Context({str(at): column for at, column in enumerate(columns)})
