"""Gives agents the context of a file's row. A *pattern* is one distinct context of the file."""

import numpy as np

from workbench.data.model.context import Context
from workbench.data.tables.table import Labels
from workbench.kernels.lanes import Lanes, State
from workbench.kernels.layout import Constants, Floats, Shapes
from workbench.testbeds.problem import Feature

_FARTHEST = 4.0  # standard deviations
SHAPES: Shapes = {"shown": (1,)}  # the pattern that `s.context` holds


def features_of(context: Context) -> tuple[Feature, ...]:
    """Return a `Feature` for each numeric column, and one for each value of a text column."""
    features: list[Feature] = []
    for name, column in context.columns.items():
        if isinstance(column, Labels):
            first = len(features)
            names = context.feature_names[first : first + len(column.names)]
            commonest = np.bincount(column.codes).argmax()
            features += [
                Feature(one, 0.0, 1.0, usual=float(at == commonest), is_text=True)
                for at, one in enumerate(names)
            ]
            continue
        mean, sd = context.scales[name]
        low, high = (float((end - mean) / sd) for end in (np.nanmin(column), np.nanmax(column)))
        ends = (max(low, -_FARTHEST), min(high, _FARTHEST)) if low < high else (-1.0, 1.0)
        features.append(Feature(name, *ends, mean=mean, sd=sd))
    return tuple(features)


def segment_contexts(context: Context) -> Floats:
    """Return the file's distinct contexts, as [context, feature]."""
    return context.features(context.patterns[1])


def is_one_hot(context: Context) -> bool:
    """Tell whether the context is one column of text, whose features are then its segments."""
    return len(context.columns) == 1 and not context.scales


def context_constants(context: Context | None) -> Constants:
    """Return the file's distinct contexts, packed as constants for `show_pattern`.

    A text column takes one number in each context, and not a whole one-hot vector.
    """
    if context is None:
        return {"has_segments": False, "first_feature": [], "is_text": [], "patterns": []}
    return {
        "has_segments": context.segments is not None,
        "first_feature": context.first_features,
        "is_text": np.array([isinstance(one, Labels) for one in context.columns.values()], float),
        "patterns": context.packed(context.patterns[1]).ravel(),
    }


def show_pattern(s: State, pattern: Lanes) -> None:
    """Set `s.context` and `s.segment` to the file's distinct context number `pattern`."""
    columns = len(s.first_feature)
    before = s.shown[0] * columns
    for column in range(columns):
        value = s.patterns[pattern * columns + column]
        if s.is_text[column]:
            s.context[s.patterns[before + column]] = 0.0
            s.context[value] = 1.0
        else:
            s.context[int(s.first_feature[column])] = value
    s.shown[0] = pattern
    if s.has_segments:
        s.segment = pattern
