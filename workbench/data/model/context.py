"""A log's context: columns such as device or age, which agents use as segments or features."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.table import Floats, Labels, Whole

# Agents keep numbers for each arm and each feature or segment, so memory sets these limits.
MOST_FEATURES = 2000
MOST_SEGMENTS = 2000
BANDS = 4  # a numeric column with many distinct values is grouped by its quartiles
Column = Labels | Floats
_EMPTY = "(empty)"
_ROWS_TO_RULE_OUT = 4 * MOST_SEGMENTS  # rows; a continuous column shows too many values in these


@dataclass(frozen=True, eq=False)
class Context:
    """Columns that describe each row, such as device or age. A missing number is NaN."""

    columns: Mapping[str, Column]

    @property
    def size(self) -> int:
        first = next(iter(self.columns.values()))
        return len(first.codes if isinstance(first, Labels) else first)

    def of(self, rows: Whole) -> Context:
        """Return the context of these rows."""
        return Context({name: _rows_of(column, rows) for name, column in self.columns.items()})

    @functools.cached_property
    def segments(self) -> Labels | None:
        """Each row's segment (its combination of values), or None if there are too many."""
        found = Labels(("",), np.zeros(self.size, np.int16))
        for name, column in self.columns.items():
            values = self._few_values(column)
            if values is None:
                return None
            pairs = found.codes.astype(np.int32) * len(values.names) + values.codes
            present = np.bincount(pairs) > 0
            if present.sum() > MOST_SEGMENTS:
                return None
            texts = self.value_names(name, values)
            names = []
            for pair in np.flatnonzero(present).tolist():
                before, own = divmod(pair, len(texts))
                names.append(", ".join(filter(None, (found.names[before], texts[own]))))
            found = Labels(tuple(names), (np.cumsum(present) - 1).astype(np.int16)[pairs])
        return found

    def _few_values(self, column: Column) -> Labels | None:
        if isinstance(column, Labels):
            return column
        most = min(MOST_SEGMENTS, max(self.size // 2, 1))
        if len(np.unique(column[:_ROWS_TO_RULE_OUT])) > most:  # this saves a full sort
            return None
        values = np.unique(column)
        if len(values) > most:
            return None
        return Labels(tuple(map(_number_text, values)), np.searchsorted(values, column))

    def value_names(self, name: str, values: Labels) -> list[str]:
        """Return a label for each value in the column `name`, such as "mobile" or "age 30"."""
        if isinstance(self.columns[name], Labels):
            return [value or f"{name} {_EMPTY}" for value in values.names]
        return [f"{name} {value}" for value in values.names]

    def groups(self, name: str, most: int) -> Labels:
        """Group the rows by a column's values, or by quartile if it has over `most` numbers."""
        column = self.columns[name]
        values = self._few_values(column)
        if isinstance(column, Labels) or (values is not None and len(values.names) <= most):
            assert values is not None
            return values
        cuts = np.unique(np.nanquantile(column, np.arange(1, BANDS) / BANDS, method="lower"))
        ends = [_number_text(cut) for cut in cuts]
        inner = (f"over {low} to {high}" for low, high in itertools.pairwise(ends))
        names = (f"up to {ends[0]}", *inner, f"over {ends[-1]}", _EMPTY)
        codes = np.where(np.isnan(column), len(cuts) + 1, np.searchsorted(cuts, column))
        return Labels(names, codes.astype(np.int8)).of(slice(None))

    @functools.cached_property
    def feature_names(self) -> tuple[str, ...]:
        """The features' names: one per numeric column, and one per value of a text column."""
        names: list[str] = []
        for name, column in self.columns.items():
            if isinstance(column, Labels):
                names += [f"{name}: {value or _EMPTY}" for value in column.names]
            else:
                names.append(name)
        return tuple(names)

    @functools.cached_property
    def first_features(self) -> list[int]:
        """The index of each column's first feature in `feature_names`."""
        widths = [_width(column) for column in self.columns.values()]
        return [int(start) for start in np.cumsum(widths) - widths]

    @functools.cached_property
    def scales(self) -> dict[str, tuple[float, float]]:
        """The mean and the standard deviation of each column of numbers."""
        return {
            name: (float(np.nanmean(column)), float(np.nanstd(column)) or 1.0)
            for name, column in self.columns.items()
            if not isinstance(column, Labels)
        }

    def packed(self, rows: Whole) -> Floats:
        """Return the features of these rows in compact form, with one number for each column.

        A number is standardised, and a missing one is 0. Text gives the index of its one-hot
        feature.
        """
        packed = np.empty((len(rows), len(self.columns)))
        for at, (name, column) in enumerate(self.columns.items()):
            if isinstance(column, Labels):
                packed[:, at] = column.codes[rows]
                packed[:, at] += self.first_features[at]
            else:
                mean, sd = self.scales[name]
                packed[:, at] = np.nan_to_num((column[rows] - mean) / sd)
        return packed

    def features(self, rows: Whole) -> Floats:
        """Return the features that agents are given, indexed by row and feature."""
        packed = self.packed(rows)
        features = np.zeros((len(rows), len(self.feature_names)))
        for at, column in enumerate(self.columns.values()):
            if isinstance(column, Labels):
                features[np.arange(len(rows)), packed[:, at].astype(np.intp)] = 1.0
            else:
                features[:, self.first_features[at]] = packed[:, at]
        return features

    @functools.cached_property
    def patterns(self) -> tuple[Whole, Whole]:
        """Each row's group of identical contexts, and the index of one row from each group.

        If there are too many groups, each row is a group of its own.
        """
        if self.segments is None:
            every = np.arange(self.size, dtype=np.int32)
            return every, every
        examples = np.zeros(len(self.segments.names), np.int32)
        examples[self.segments.codes] = np.arange(self.size, dtype=np.int32)
        return self.segments.codes, examples

    def check_features(self) -> None:
        """Raise `InputError` if the context has more than `MOST_FEATURES` features."""
        if len(self.feature_names) <= MOST_FEATURES:
            return
        name, widest = max(self.columns.items(), key=lambda item: _width(item[1]))
        lower = "name fewer columns"
        if _width(widest) > 1:
            lower = f"leave out {quoted(name)}, whose text has {_width(widest):,} values"
        size = f"gives {len(self.feature_names):,} features, past the limit of {MOST_FEATURES:,}"
        raise refuse("context", f"{size}; {lower}")

    def few_segments(self) -> Labels:
        """Return each row's segment. Raise `InputError` if there are too many segments."""
        if self.segments is not None:
            return self.segments
        counts = {
            name: len(column.names if isinstance(column, Labels) else np.unique(column))
            for name, column in self.columns.items()
        }
        name = max(counts, key=counts.__getitem__)
        reason = (
            f"has too many combinations to be segments (the limit is {MOST_SEGMENTS:,}, and half "
            f"the rows); leave out {quoted(name)}, which has {counts[name]:,} values, or replay"
        )
        raise refuse("context", reason, mode="replay")


def _rows_of(column: Column, rows: Whole) -> Column:
    return column.of(rows) if isinstance(column, Labels) else column[rows]


def _width(column: Column) -> int:
    return len(column.names) if isinstance(column, Labels) else 1


def _number_text(value: float) -> str:
    return _EMPTY if np.isnan(value) else f"{value:.12g}"
