"""Finds each subject's largest likelihood, which may be one of several peaks.

A grid over the whole range finds the peaks, and the highest few are then climbed. All subjects take
their steps together, so that one call of the kernel serves them all. Points lie in the unit cube.
"""

import itertools
from typing import NamedTuple

import numpy as np

from workbench.engine.pulls import Whole
from workbench.features.fitting.surface import Surface
from workbench.kernels.layout import Floats


class _Effort(NamedTuple):
    """How thoroughly one kind of surface is searched."""

    grid: tuple[int, ...]  # points along each parameter, by the number of parameters from 1
    peaks: int  # how many are followed up
    tolerance: float  # of the log-likelihood
    smallest: float  # size of a simplex; at a jump, the values of its corners never come together


_SMOOTH = _Effort((513, 41, 15, 8, 6, 5), 4, 1e-7, 1e-7)
_ROUGH = _Effort((2049, 61, 16, 8, 6, 5), 10, 1e-6, 1e-4)
_SLOW = _Effort((17, 7, 4, 3, 3, 3), 1, 1e-3, 1e-3)
_MOST_MOVES = 150  # of a climb, for each parameter
# Where the likelihood jumps, clouds of points are tried around ever fewer peaks. Each round has so
# many peaks, and clouds that reach so many grid steps.
_CLOUDS, _CLOUD_POINTS = ((10, 1.5), (4, 0.8), (2, 0.4), (2, 0.15)), 20
_LINE_POINTS, _HALVINGS, _GAPS = 32, 16, 12  # of a search along one parameter
_WORTH_OF_WIDTH = 2.0  # in log-likelihood, for a gap that is e times as wide
_GOLDEN = 0.618034  # its multiples spread evenly between whole numbers


class _Found(NamedTuple):
    """Some points, each with its subject and its log-likelihood."""

    subjects: Whole
    points: Floats
    heights: Floats

    def best(self, count: int) -> "_Found":
        """Return each subject's highest points, in the order of the subjects."""
        order = np.lexsort((-self.heights, self.subjects))
        ordered = self.subjects[order]
        kept = order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < count]
        return _Found(self.subjects[kept], self.points[kept], self.heights[kept])

    def improved(self, surface: Surface, tries: Floats) -> "_Found":
        """Move each point to the best of its row of `tries`, unless that is lower."""
        heights = _heights(surface, tries, self.subjects)
        best = np.arange(len(tries)), heights.argmax(axis=1)
        gains = heights[best] >= self.heights
        points = np.where(gains[:, None], tries[best], self.points)
        return _Found(self.subjects, points, np.where(gains, heights[best], self.heights))


def likeliest(surface: Surface) -> Floats:
    """Return the point with the largest likelihood for each subject, as [subject, parameter]."""
    count = len(surface.model.ranges)
    if not count:
        return np.empty((len(surface.plays.subjects), 0))
    effort = _SLOW if not surface.is_quick else _SMOOTH if surface.is_smooth else _ROUGH
    along = effort.grid[count - 1]
    found, spacing = _peaks(surface, along).best(effort.peaks), 1 / (along - 1)
    if effort is _ROUGH:
        found, spacing = _looked_closely(surface, found, spacing), spacing / 16
    found = _climbed(surface, found, spacing, effort).best(1)
    for axis in range(count):  # a climb only comes near the end of a range
        ends = found.points.copy()
        ends[:, axis] = ends[:, axis].round()
        found = found.improved(surface, ends[:, None])
    return found.points


def _heights(surface: Surface, points: Floats, subjects: Whole) -> Floats:
    """Return the log-likelihoods at points given as [row, point, parameter], a subject to a row."""
    if not len(points):
        return np.empty(points.shape[:2])
    flat, whose = points.reshape(-1, points.shape[2]), np.repeat(subjects, points.shape[1])
    heights: Floats = surface.at(flat, whose)[0]
    return heights.reshape(points.shape[:2])


def _peaks(surface: Surface, along: int) -> _Found:
    """Return the points of a grid that have no higher neighbour. A plateau gives only one."""
    count = len(surface.model.ranges)
    steps = np.array(list(itertools.product(range(along), repeat=count)))
    # Each row of the grid is shifted a little, so that more values of each parameter are tried.
    shifts = (steps.sum(axis=1, keepdims=True) - steps) * _GOLDEN % 1 * (not surface.is_smooth)
    grid = _folded((steps + shifts) / (along - 1))
    heights = surface.for_everyone(grid)
    around = heights.reshape(-1, *[along] * count)
    for axis in range(1, count + 1):
        sides = (np.clip(np.arange(along) + shift, 0, along - 1) for shift in (-1, 0, 1))
        around = np.max([around.take(side, axis) for side in sides], axis=0)
    subjects, places = np.nonzero(heights == around.reshape(heights.shape))
    levels = np.column_stack([subjects, heights[subjects, places]])
    first = np.unique(levels, axis=0, return_index=True)[1]
    return _Found(subjects[first], grid[places[first]], levels[first, 1])


def _looked_closely(surface: Surface, found: _Found, spacing: float) -> _Found:
    """Return each subject's best point, after a search for narrow steps that a climb would miss."""
    count, rng = found.points.shape[1], np.random.default_rng(0)
    for peaks, reach in _CLOUDS:
        found = found.best(peaks)
        cloud = rng.uniform(-reach, reach, (_CLOUD_POINTS, count)) * spacing
        found = found.improved(surface, _folded(found.points[:, None] + cloud))
    found = found.best(1)
    for axis in range(count):
        found = _searched_along(surface, found, axis)
    return found


def _searched_along(surface: Surface, found: _Found, axis: int) -> _Found:
    """Search along one parameter, by halving the highest gaps whose two ends differ in height."""

    def points_at(places: Floats) -> Floats:
        points = np.repeat(found.points[:, None], places.shape[1], axis=1)
        points[..., axis] = places
        return points

    places, heights = found.points[:, axis, None], found.heights[:, None]
    new = np.tile(np.linspace(0, 1, _LINE_POINTS), (len(places), 1))
    for _ in range(_HALVINGS):
        places = np.hstack([places, new])
        heights = np.hstack([heights, _heights(surface, points_at(new), found.subjects)])
        order = np.argsort(places, axis=1)
        places, heights = (np.take_along_axis(one, order, 1) for one in (places, heights))
        # A wide gap has more room for a surprise than a narrow one of the same height.
        widths = np.log(np.diff(places) + 1e-300)
        promise = np.maximum(heights[:, 1:], heights[:, :-1]) + _WORTH_OF_WIDTH * widths
        gaps = np.argsort(np.where(np.diff(heights) != 0, -promise, np.inf), axis=1)[:, :_GAPS]
        new = np.take_along_axis((places[:, 1:] + places[:, :-1]) / 2, gaps, 1)
    best = np.take_along_axis(places, heights.argmax(axis=1)[:, None], 1)
    return _Found(found.subjects, points_at(best)[:, 0], heights.max(axis=1))


def _folded(places: Floats) -> Floats:
    """Reflect places at the cube's walls, so that a simplex needs no bounds."""
    return np.abs((places + 1) % 2 - 1)


def _climbed(surface: Surface, found: _Found, size: float, effort: _Effort) -> _Found:
    """Climb from each point by Nelder and Mead's method, with a first simplex of this size."""
    starts, count = found.points, found.points.shape[1]

    def at(places: Floats, climbs: Whole) -> Floats:
        return _heights(surface, _folded(places), found.subjects[climbs])

    inwards = np.where(starts > 0.5, -0.7, 0.7) * size
    corners = starts[:, None] + np.eye(count + 1, count, -1) * inwards[:, None]
    values = at(corners, np.arange(len(starts)))
    for _ in range(_MOST_MOVES * count):
        order = np.argsort(-values, axis=1, kind="stable")
        values = np.take_along_axis(values, order, 1)
        corners = np.take_along_axis(corners, order[..., None], 1)
        spread = np.ptp(corners, axis=1).max(axis=1)
        is_uneven = (values[:, 0] - values[:, -1] > effort.tolerance) & (spread > effort.smallest)
        climbs = np.flatnonzero(is_uneven | (surface.is_quick & (spread > size / 8)))
        if not len(climbs):
            break
        own, worst = values[climbs], corners[climbs, -1:]
        centre = corners[climbs, :-1].mean(axis=1, keepdims=True)
        new = 2 * centre - worst
        height = at(new, climbs)[:, 0]
        # After the reflection: go further if it is the best, and less far if it is no gain.
        is_best, is_poor = height > own[:, 0], height <= own[:, -2]
        reach = np.select([is_best, height > own[:, -1]], [2.0, 0.5], -0.5)
        again = np.flatnonzero(is_best | is_poor)
        second = (centre + reach[:, None, None] * (centre - worst))[again]
        other = at(second, climbs[again])[:, 0]
        gains = other > np.maximum(height, own[:, -1])[again]
        new[again[gains]], height[again[gains]] = second[gains], other[gains]
        is_stuck = is_poor & ~np.isin(np.arange(len(climbs)), again[gains])
        moved, stuck = climbs[~is_stuck], climbs[is_stuck]
        corners[moved, -1], values[moved, -1] = new[~is_stuck, 0], height[~is_stuck]
        corners[stuck, 1:] = (corners[stuck, 1:] + corners[stuck, :1]) / 2
        values[stuck, 1:] = at(corners[stuck, 1:], stuck)
    best = np.arange(len(starts)), values.argmax(axis=1)
    return _Found(found.subjects, _folded(corners[best]), values[best])
