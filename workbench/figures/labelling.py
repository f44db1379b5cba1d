"""Choosing the curves that are named at their ends, and keeping those names apart."""

import itertools
from collections.abc import Sequence

import numpy as np

from workbench.figures.marks import Line, Mark, Points

Curve = Line | Points
# Markers repeat along the curves if there are more than 3 curves and at most 12.
_MARKED_CURVES = 3, 12
_SHAPES_ALONG = 3


def named_curves(marks: Sequence[Mark]) -> list[Curve]:
    """Return the curves that can be labelled at their right ends, one for each name.

    The list is empty if the series of joined points do not all end at the same x.
    """
    keyed = [mark for mark in marks if mark.name and mark.keyed]
    lines: list[Curve] = [
        mark for mark in keyed if isinstance(mark, Line) and mark.sets_scale and len(mark.x)
    ]
    joined = [mark for mark in keyed if isinstance(mark, Points) and mark.joined and len(mark.x)]
    if len({float(mark.x[-1]) for mark in joined}) > 1:
        return []
    return list({mark.name: mark for mark in (*lines, *joined)}.values())


def rows_with_shapes(marks: Sequence[Mark]) -> dict[Line, list[int]]:
    """Return, for each line, the indices of the points at which to repeat its marker.

    Markers identify lines without colour, and are staggered so that they do not hide each other.
    The result is empty if there are too few or too many lines.
    """
    lines = [mark for mark in marks if isinstance(mark, Line) and mark.shape is not None]
    if not _MARKED_CURVES[0] < len(lines) <= _MARKED_CURVES[1]:
        return {}
    turns = _SHAPES_ALONG * len(lines)
    return {
        line: [len(line.x) * (turn + 1) // (turns + 2) for turn in range(at, turns, len(lines))]
        for at, line in enumerate(sorted(lines, key=lambda line: line.shape or 0))
        if len(line.x)
    }


def end_of(curve: Curve, last_x: float) -> tuple[float, float] | None:
    """Return the curve's last finite point (x, y) up to `last_x`, or None if it has none."""
    rows = int(curve.x.searchsorted(last_x)) + 1
    (known,) = np.isfinite(curve.y[:rows]).nonzero()
    if not len(known):
        return None
    at = known[-1]
    if curve.x[at] > last_x and at:
        return last_x, float(np.interp(last_x, curve.x[at - 1 : at + 1], curve.y[at - 1 : at + 1]))
    return float(curve.x[at]), float(curve.y[at])


def spread_out(
    ideal: Sequence[float], heights: Sequence[float], low: float, high: float
) -> list[float]:
    """Return a centre position for each label, between `low` and `high` and without overlap.

    Each is as near as possible to its `ideal` position. `ideal` must be in increasing order.
    """
    if not len(ideal):
        return []
    squeeze = min(1.0, (high - low) / sum(heights))
    sizes = [squeeze * height for height in heights]
    stacked = [end - size / 2 for end, size in zip(itertools.accumulate(sizes), sizes, strict=True)]
    # Merge neighbours that collide into groups, each centred on its labels' ideal positions.
    pools: list[list[float]] = []
    for place, middle in zip(ideal, stacked, strict=True):
        pools.append([place - middle])
        while len(pools) > 1 and _mean(pools[-2]) > _mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    most = high - sum(sizes)
    shifts = [min(max(_mean(pool), low), most) for pool in pools for _ in pool]
    return [middle + shift for middle, shift in zip(stacked, shifts, strict=True)]


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)
