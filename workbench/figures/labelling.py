"""Choosing the curves that are named at their ends, and keeping those names apart."""

import itertools
from collections.abc import Sequence

import numpy as np

from workbench.figures.marks import Line, Mark, Points

Curve = Line | Points
_TOLD_APART = 3, 12  # fewer curves need only their names, and more would be lost in markers
_SHAPES_ALONG = 3


def named_curves(marks: Sequence[Mark]) -> list[Curve]:
    """Return the legend's curves, or none if their names cannot all stand at their ends."""
    keyed = [mark for mark in marks if mark.name and mark.keyed]
    lines: list[Curve] = [
        mark for mark in keyed if isinstance(mark, Line) and mark.sets_scale and len(mark.x)
    ]
    joined = [mark for mark in keyed if isinstance(mark, Points) and mark.joined and len(mark.x)]
    if len({float(mark.x[-1]) for mark in joined}) > 1:
        return []
    return list({mark.name: mark for mark in (*lines, *joined)}.values())


def rows_with_shapes(marks: Sequence[Mark]) -> dict[Line, list[int]]:
    """Return the rows at which each curve repeats its marker, to be followed without colour.

    The curves take turns, so that their markers do not hide each other.
    """
    lines = [mark for mark in marks if isinstance(mark, Line) and mark.shape is not None]
    if not _TOLD_APART[0] < len(lines) <= _TOLD_APART[1]:
        return {}
    turns = _SHAPES_ALONG * len(lines)
    return {
        line: [len(line.x) * (turn + 1) // (turns + 2) for turn in range(at, turns, len(lines))]
        for at, line in enumerate(sorted(lines, key=lambda line: line.shape or 0))
        if len(line.x)
    }


def end_of(curve: Curve, last_x: float) -> tuple[float, float] | None:
    """Return the curve's last known point up to `last_x`, or None if it has none."""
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
    """Return the middles of labels that do not touch and lie between `low` and `high`.

    Each is as near as possible to its `ideal` place. Those places must be in rising order.
    """
    if not len(ideal):
        return []
    squeeze = min(1.0, (high - low) / sum(heights))
    sizes = [squeeze * height for height in heights]
    stacked = [end - size / 2 for end, size in zip(itertools.accumulate(sizes), sizes, strict=True)]
    # Pool neighbours that collide: each pool is centred on its labels' ideal places.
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
