"""Finds each subject's largest likelihood, which may be one of several peaks.

A grid over the whole range finds the peaks, and the highest few are then climbed. Parameters that
make the likelihood jump are left to `jumps.py`. Many subjects take their steps together, so that
one call of the kernel serves them all. Points lie in the unit cube.
"""

from typing import NamedTuple

import numpy as np

from workbench.engine.likelihood import LOG_LIKELIHOOD
from workbench.engine.pulls import Whole
from workbench.features.fitting.jumps import highest_plateaus, jumping_axes, ranks
from workbench.features.fitting.surface import Surface, surface_of
from workbench.kernels.layout import Floats


class _Effort(NamedTuple):
    """How thoroughly one kind of surface is searched."""

    grid: tuple[int, ...]  # points along each parameter, by the number of parameters from 1
    peaks: int  # how many are followed up
    tolerance: float  # of the log-likelihood
    smallest: float  # size of a simplex; at a jump, the values of its corners never come together


_SMOOTH = _Effort((513, 41, 15, 8, 6, 5), 4, 1e-7, 1e-7)
_ROUGH = _Effort((1025, 41, 13, 7, 5, 4), 1, 1e-7, 1e-7)
_SLOW = _Effort((17, 7, 4, 3, 3, 3), 1, 1e-3, 1e-3)
_MOST_MOVES = 150  # of a climb, for each parameter
_MOST_HELD = 20_000_000  # numbers in the results at the corners of all boxes of a grid


class _Found(NamedTuple):
    """Some points, each with its subject and its log-likelihood."""

    subjects: Whole
    points: Floats
    heights: Floats

    def best(self, count: int) -> "_Found":
        """Return each subject's highest points, in the order of the subjects."""
        kept = np.flatnonzero(ranks(self.subjects, self.heights) < count)
        kept = kept[np.argsort(self.subjects[kept], kind="stable")]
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
    held = len(surface.plays.subjects) * surface.result_count * (2 * along) ** count
    if held > _MOST_HELD and len(surface.plays.subjects) > 1 and effort is _ROUGH:
        halves = (surface_of(surface.model, half) for half in surface.plays.halves())
        return np.concatenate([likeliest(half) for half in halves])
    grid = np.moveaxis(np.indices([along] * count), 0, -1) / (along - 1)
    results = surface.for_everyone(grid.reshape(-1, count))
    results = results.reshape(*results.shape[:2], *grid.shape[:-1])
    if effort is _ROUGH:
        is_smooth = ~jumping_axes(results)
        found = _Found(np.arange(results.shape[1]), *highest_plateaus(surface, grid, results))
    else:
        is_smooth = np.full(count, True)
        found = _peaks(grid, results[LOG_LIKELIHOOD]).best(effort.peaks)
    if is_smooth.any():
        found = _climbed(surface, found, np.eye(count)[is_smooth] / (along - 1), effort).best(1)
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
    heights: Floats = surface.at(flat, whose)[LOG_LIKELIHOOD]
    return heights.reshape(points.shape[:2])


def _peaks(grid: Floats, heights: Floats) -> _Found:
    """Return the points of a grid that have no higher neighbour. A plateau gives only one."""
    around = heights
    for axis, along in enumerate(grid.shape[:-1], 1):
        sides = (np.clip(np.arange(along) + shift, 0, along - 1) for shift in (-1, 0, 1))
        around = np.max([around.take(side, axis) for side in sides], axis=0)
    subjects, *places = np.nonzero(heights == around)
    levels = np.column_stack([subjects, heights[subjects, *places]])
    first = np.unique(levels, axis=0, return_index=True)[1]
    return _Found(subjects[first], grid[*places][first], levels[first, 1])


def _folded(places: Floats) -> Floats:
    """Reflect places at the cube's walls, so that a simplex needs no bounds."""
    return np.abs((places + 1) % 2 - 1)


def _climbed(surface: Surface, found: _Found, edges: Floats, effort: _Effort) -> _Found:
    """Climb from each point by Nelder and Mead's method, along the `edges` of a first simplex."""
    starts, count, size = found.points, len(edges), edges.max()

    def at(places: Floats, climbs: Whole) -> Floats:
        return _heights(surface, _folded(places), found.subjects[climbs])

    inwards = np.where(starts > 0.5, -0.7, 0.7)
    corners = starts[:, None] + np.insert(edges, 0, 0.0, axis=0) * inwards[:, None]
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
