"""A labelled table as a bandit: the arms are the labels, and only the right one pays."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.base.declare import param, refuse
from workbench.data.reading.labelled import Labelled, read_labelled
from workbench.data.tables.table import Floats, Labels
from workbench.kernels.lanes import Bits, Lanes, State, lanes
from workbench.kernels.layout import Constants, Shapes
from workbench.kernels.streams import fork, one_of
from workbench.testbeds import row_context
from workbench.testbeds.contextual import Contextual, place_nothing
from workbench.testbeds.from_file import FromFile, context_param, file_param
from workbench.testbeds.outlines import coin
from workbench.testbeds.problem import Feature, Interval
from workbench.testbeds.rules import TestbedRules

_MOST_NEIGHBOURS = 20_000


def _draw_row(s: State, t: int, luck: Bits) -> bool:
    row = one_of(fork(luck, 0), len(s.label_of))
    row_context.show_pattern(s, s.pattern_of[row])
    label = s.label_of[row]
    for a in range(s.arms):
        s.means[a] = lanes(label == a)
    return True


class Classification(FromFile, Contextual):
    """Guess each row's label from its other columns, and hear only whether you were right."""

    kind = "classification"
    title = "Classification file"
    rule_text = "R = 1 if the arm is the row's label, else 0"
    has_labels = True
    file: str = file_param()
    label: str | None = param(
        None, "The column of right answers.", label="Label column", forms="text", unset="choose one"
    )
    context: tuple[str, ...] | None = context_param(
        "The columns that agents see. Numbers are standardised; text is a feature for each value.",
        "all others but names and ids",
    )

    def check(self) -> None:
        super().check()
        if self.label is None:
            raise refuse("label", "name the column of right answers")

    def labelled(self) -> Labelled:
        """Return the file's labels and contexts.

        It is read once, so results and notes agree even if the file changes.
        """
        return self._labelled

    @functools.cached_property
    def _labelled(self) -> Labelled:
        return read_labelled(self.reading(), str(self.label), self.context)

    def read_checksum(self) -> str:
        return self.labelled().checksum

    def read_notes(self) -> tuple[str, ...]:
        return self.labelled().notes

    def extract_columns(self) -> dict[str, Labels | Floats]:
        found = self.labelled()
        return {found.label_column: found.labels, **found.context.columns}

    def extract_keys(self) -> dict[str, Any]:
        found = self.labelled()
        return {"label": found.label_column, "context": list(found.context.columns)}

    def arm_count(self) -> int:
        return len(self.arm_names())

    def arm_names(self) -> tuple[str, ...]:
        return self.labelled().labels.names

    def mean_span(self) -> Interval:
        return 0.0, 1.0

    def context_features(self) -> tuple[Feature, ...]:
        return self._features

    @functools.cached_property
    def _features(self) -> tuple[Feature, ...]:
        found = self.labelled()
        features = list(row_context.features_of(found.context))
        columns = zip(found.context.first_features, found.context.columns.values(), strict=True)
        for at, column in columns:
            if not isinstance(column, Labels):
                scaled = np.nan_to_num((column - features[at].mean) / features[at].sd)
                between = np.bincount(found.labels.codes, scaled) ** 2 / found.counts
                features[at] = features[at]._replace(relevance=float(between.sum() / len(column)))
        return tuple(features)

    def is_one_hot(self) -> bool:
        return row_context.is_one_hot(self.labelled().context)

    def segment_names(self) -> tuple[str, ...]:
        segments = self.labelled().context.segments
        return segments.names if segments else ()

    def _segment_counts(self) -> Floats:
        """Return how many rows have each label, as [segment, arm]."""
        found = self.labelled()
        counts = np.zeros((len(self.segment_names()), self.arm_count()))
        np.add.at(counts, (found.context.few_segments().codes, found.labels.codes), 1)
        return counts

    def segment_contexts(self) -> Floats:
        return row_context.segment_contexts(self.labelled().context)

    def segment_shares(self) -> Floats:
        return np.asarray(self._segment_counts().sum(1) / len(self.labelled().labels.codes))

    def segment_means(self) -> Floats:
        counts = self._segment_counts()
        return np.asarray(counts / counts.sum(1, keepdims=True))

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        """Return the true means at some contexts, as [context, arm], or NaN if unknown.

        With one or two numeric features, the nearest row's label has the mean 1, and others 0.
        """
        from scipy.spatial import KDTree

        found = self.labelled()
        if self.is_one_hot():
            return contexts @ self.segment_means()
        if not len(found.context.scales) == self.feature_count() <= 2:
            return super().means_at(contexts, drawn)
        rows = np.arange(0, found.context.size, found.context.size // _MOST_NEIGHBOURS + 1)
        nearest = rows[KDTree(found.context.features(rows)).query(contexts)[1]]
        return np.asarray(found.labels.codes[nearest, None] == np.arange(self.arm_count()), float)

    def shapes(self) -> Shapes:
        return row_context.SHAPES

    def rules(self) -> TestbedRules:
        return TestbedRules(place_nothing, self.pay, _draw_row)

    def constants(self) -> Constants:
        found = self.labelled()
        return {
            "label_of": found.labels.codes.astype(np.float64),
            "pattern_of": found.context.patterns[0].astype(np.float64),
            **row_context.context_constants(found.context),
        }

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        return mean

    def bounds(self) -> Interval:
        return 0.0, 1.0

    def is_rate(self) -> bool:
        return True

    def noise(self, mean: float) -> float:
        return 0.5

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        return coin(mean)

    def notes(self) -> list[str]:
        rows = len(self.labelled().labels.codes)
        drawn = (
            f"Rows are drawn with replacement from the {rows:,} of {self.reading().origin.name}, "
            "and regret counts the wrong labels."
        )
        return [*super().notes(), drawn]
