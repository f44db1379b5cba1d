"""Searches a likelihood that moves in jumps, by branch and bound.

Under a rule that takes the largest score, each recorded arm *leads* in some region of the
parameters. The likelihood is highest where most of these regions overlap, which may be a sliver
that no grid or climb would meet. An arm that leads somewhere in a small box nearly always leads at
one of its corners. So the corners tell how much a box can hold, and the most hopeful are halved.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.engine.likelihood import LEADS, LOG_LIKELIHOOD
from workbench.engine.pulls import Whole
from workbench.features.fitting.surface import Surface
from workbench.kernels.layout import Floats

_ROUNDS = 30
_POINTS = 24  # that each subject tries in a round
_SMALLEST = 1e-6  # side of a box that is halved
# A box's promise is counted in leads: those of its best corner, and these two additions.
_TRUST = 0.5  # for each further lead that only its other corners have
_WORTH_OF_WIDTH = 0.3  # for being e times as large, since a large box has more room for a surprise


class _Boxes(NamedTuple):
    """Boxes of the unit cube. The bits of a corner's number say at which end of each axis it is."""

    subjects: Whole
    corners: Floats  # [box, corner, parameter]
    leads: NDArray[np.uint64]  # [box, corner, word], with bits for each recorded choice

    def only(self, which: Whole | NDArray[np.bool_]) -> "_Boxes":
        """Return some of the boxes."""
        return _Boxes(self.subjects[which], self.corners[which], self.leads[which])


def _leads(results: Floats) -> NDArray[np.uint64]:
    """Return the bits of some results, with their words as the last axis."""
    return np.moveaxis(results[LEADS:], 0, -1).astype(np.uint64)


def _count(leads: NDArray[np.uint64]) -> Whole:
    return np.asarray(np.bitwise_count(leads).sum(axis=-1, dtype=np.int64))


def jumping_axes(results: Floats) -> NDArray[np.bool_]:
    """Tell for each parameter whether it changes which arm leads, anywhere on a grid."""
    return np.array([np.diff(results[LEADS:], axis=axis).any() for axis in range(2, results.ndim)])


def highest_plateaus(surface: Surface, grid: Floats, results: Floats) -> tuple[Floats, Floats]:
    """Return each subject's likeliest point, and its log-likelihood.

    Args:
        surface: a likelihood that is not smooth.
        grid: points, with an axis for each parameter and a last one for their coordinates.
        results: the surface's, as [result, subject, *grid]. Parameters that cause no jumps, such as
            ε, keep the values of each subject's best point among these.
    """
    heights = results[LOG_LIKELIHOOD].reshape(results.shape[1], -1)
    places = np.column_stack(np.unravel_index(heights.argmax(axis=1), grid.shape[:-1]))
    points, heights = grid[*places.T], heights.max(axis=1)
    is_jumping = jumping_axes(results)
    if not is_jumping.any():
        return points, heights
    boxes = _first_boxes(grid, _leads(results), places, is_jumping)
    most_leads = np.zeros(len(points), np.int64)  # at any one point of each subject
    boxes_in_round = max(2 * _POINTS // boxes.corners.shape[1], 1)  # two corners to a new point
    for _ in range(_ROUNDS):
        sure = _count(boxes.leads).max(axis=1)
        hoped = _count(np.bitwise_or.reduce(boxes.leads, axis=1))
        np.maximum.at(most_leads, boxes.subjects, sure)
        sides = (boxes.corners[:, -1] - boxes.corners[:, 0])[:, is_jumping]
        is_hopeful = (hoped > most_leads[boxes.subjects]) & (sides.min(axis=1) > _SMALLEST)
        if not is_hopeful.any():
            break
        promise = sure + _TRUST * (hoped - sure) + _WORTH_OF_WIDTH * np.log(sides).sum(axis=1)
        boxes, promise = boxes.only(is_hopeful), promise[is_hopeful]
        is_next = ranks(boxes.subjects, promise) < boxes_in_round
        halves, tried, tried_heights = _halved(surface, boxes.only(is_next))
        whose = boxes.subjects[is_next]
        gains = (ranks(whose, tried_heights) == 0) & (tried_heights > heights[whose])
        points[whose[gains]], heights[whose[gains]] = tried[gains], tried_heights[gains]
        boxes = _Boxes(*map(np.concatenate, zip(boxes.only(~is_next), *halves, strict=True)))
    return points, heights


def ranks(subjects: Whole, values: Floats) -> Whole:
    """Return each value's rank among those of its subject, from 0 for the highest."""
    order = np.lexsort((-values, subjects))
    subject_starts = np.searchsorted(subjects[order], subjects[order])
    ranked = np.empty_like(order)
    ranked[order] = np.arange(len(order)) - subject_starts
    return ranked


def _first_boxes(
    grid: Floats, leads: NDArray[np.uint64], best: Whole, is_jumping: NDArray[np.bool_]
) -> _Boxes:
    """Return the grid's boxes along the axes that jump, through each subject's `best` place."""
    lowest = np.array(list(np.ndindex(*np.where(is_jumping, len(grid) - 1, 1))))
    offsets = np.array(list(np.ndindex(*(1 + is_jumping))))
    subjects = np.repeat(np.arange(len(best)), len(lowest))
    places = ((best * ~is_jumping)[:, None] + lowest).reshape(len(subjects), 1, -1) + offsets
    index = np.moveaxis(places, -1, 0)
    return _Boxes(subjects, grid[*index], leads[subjects[:, None], *index])


def _halved(surface: Surface, boxes: _Boxes) -> tuple[list[_Boxes], Floats, Floats]:
    """Cut each box across the axis along which most leads change.

    Return the two halves, and each box's best new point with its log-likelihood.
    """
    numbers, rows = np.arange(boxes.corners.shape[1]), np.arange(len(boxes.subjects))[:, None]
    bits = 1 << np.arange(int(numbers[-1]).bit_length())
    near = np.array([numbers[numbers & bit == 0] for bit in bits])  # [axis, corner of a face]
    far = near + bits[:, None]
    axes = _count(boxes.leads[:, near] ^ boxes.leads[:, far]).sum(axis=2).argmax(axis=1)
    middles = (boxes.corners[rows, near[axes]] + boxes.corners[rows, far[axes]]) / 2
    whose = np.repeat(boxes.subjects, middles.shape[1])
    results = surface.at(middles.reshape(len(whose), -1), whose).reshape(-1, *middles.shape[:2])
    halves = [boxes.only(rows[:, 0]), boxes.only(rows[:, 0])]
    for half, face in zip(halves, (near[axes], far[axes]), strict=True):
        half.corners[rows, face], half.leads[rows, face] = middles, _leads(results)
    best = rows[:, 0], results[LOG_LIKELIHOOD].argmax(axis=1)
    return halves, middles[best], results[LOG_LIKELIHOOD][best]
