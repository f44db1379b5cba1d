"""Grids over one or two context features, with the true and estimated means on them."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from workbench.agents.contextual.base import LinearAgent, regressions_of
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import (
    ContextUse,
    View,
    blind_view,
    certain_view,
    context_use,
    empty_view,
    regression_view,
)
from workbench.results.watch import Watch
from workbench.testbeds import Testbed
from workbench.testbeds.problem import Feature

_MOST_VALUES = 2_000_000  # the most numbers in the contexts that are made at once


def measures(testbed: Testbed) -> list[int]:
    """Return the indices of the features that can be an axis: numeric and not constant."""
    if testbed.is_one_hot():
        return []
    features = enumerate(testbed.context_features())
    return [at for at, one in features if not one.is_text and one.low < one.high]


def chosen_axes(testbed: Testbed, x: int | None, y: int | None) -> tuple[int, ...]:
    """Return the indices of up to two features: `x` and `y` if valid, or the most relevant."""
    known = measures(testbed)
    features = testbed.context_features()
    if x in known and y in known and x != y:
        return x, y
    return tuple(sorted(sorted(known, key=lambda at: -features[at].relevance)[:2]))


@dataclass(frozen=True)
class Slice:
    """A grid over one or two features, with the other features held at their usual values.

    Its points are listed row by row: the first feature changes fastest.
    """

    features: tuple[Feature, ...]
    axes: tuple[int, ...]
    side: int  # the number of grid points along each axis

    @property
    def size(self) -> int:
        return int(self.side ** len(self.axes))

    @property
    def free(self) -> list[Feature]:
        """The features that vary."""
        return [self.features[at] for at in self.axes]

    def ticks(self) -> list[Floats]:
        """Return the grid's coordinates along each axis, in the user's units."""
        return [one.unscaled(np.linspace(one.low, one.high, self.side)) for one in self.free]

    def places(self) -> list[Floats]:
        """Return the coordinates of all grid points, one array per axis, in the user's units."""
        return [grid.ravel() for grid in np.meshgrid(*self.ticks())]

    def contexts(self, shares: Floats, rows: slice = slice(None)) -> Floats:
        """Return a full context vector, as agents receive it, for each point of a grid.

        `shares` has the positions along each axis, from −1 (lowest) to 1. `rows` selects some
        points.
        """
        grids = [grid.ravel()[rows] for grid in np.meshgrid(*[shares] * len(self.axes))]
        contexts = np.tile([one.usual for one in self.features], (len(grids[0]), 1))
        for at, one, grid in zip(self.axes, self.free, grids, strict=True):
            contexts[:, at] = one.low + (one.high - one.low) * (grid + 1) / 2
        return contexts


def truth_over(testbed: Testbed, drawn: Mapping[str, Floats], where: Slice) -> Floats:
    """Return the true means on a grid, with shape (grid points, arms).

    A mean is NaN if it is unknown, or if that context cannot occur.
    """
    shares = np.linspace(-1, 1, where.side)
    at_once = _MOST_VALUES // len(where.features)
    pieces = (slice(start, start + at_once) for start in range(0, where.size, at_once))
    return np.concatenate([testbed.means_at(where.contexts(shares, one), drawn) for one in pieces])


def view_over(watch: Watch, where: Slice, truth: Floats) -> View:
    """Return the agent's estimates over a grid of contexts, as it made this step's choice.

    `truth` has the true means on that grid, from `truth_over`.
    """
    use = context_use(watch.cell)
    if agent := regressions_of(watch.cell.agent, watch.cell.problem):
        return _regression_over(agent, watch, where)
    if use is ContextUse.BLIND:
        return blind_view(watch, where.size)
    if use is ContextUse.ORACLE:
        return certain_view(truth)
    return empty_view(where.size, watch.cell.problem.arms)


def _nodes_needed(watch: Watch, where: Slice) -> int:
    """Return how many points per axis are enough to interpolate the agent's regressions.

    Three suffice for linear features, whose mean is a line and whose variance is a parabola.
    Features that are waves need a point for each radian.
    """
    waves = watch.record.choosing.waves
    if not len(waves):
        return 3
    pairs = zip(where.axes, where.free, strict=True)
    turns = max(np.abs(waves[:, 1 + at]).max() * (one.high - one.low) for at, one in pairs)
    return math.ceil(2 * math.pi * float(turns)) + 8


@functools.lru_cache(maxsize=16)
def _interpolation(count: int, side: int) -> tuple[Floats, Floats]:
    """Return `count` Chebyshev nodes in [−1, 1], and an interpolation matrix.

    The matrix turns values at the nodes into values at `side` evenly spaced points. If `count` is
    at least `side`, those points are the nodes.
    """
    even = np.linspace(-1, 1, side)
    if count >= side:
        return even, np.eye(side)
    nodes = chebyshev.chebpts2(count)
    at_nodes, at_even = (chebyshev.chebvander(places, count - 1) for places in (nodes, even))
    return nodes, at_even @ np.linalg.inv(at_nodes)


def _spread(values: Floats, matrix: Floats, axes: Sequence[int]) -> Floats:
    """Interpolate each arm's values from the nodes to the full grid, using `matrix`.

    The shape goes from (nodes, arms) to (grid points, arms).
    """
    side, count = matrix.shape
    by_arm = values.T.reshape(-1, count) @ matrix.T
    if len(axes) == 2:
        by_arm = matrix @ by_arm.reshape(-1, count, side)
    return np.asarray(by_arm.reshape(values.shape[1], -1).T)


def _regression_over(agent: LinearAgent, watch: Watch, where: Slice) -> View:
    """Return a linear agent's estimates over a grid, interpolated from a few for speed."""
    m = watch.record.choosing
    nodes, matrix = _interpolation(_nodes_needed(watch, where), where.side)
    levels, variances = (
        _spread(values, matrix, where.axes) for values in agent.fit_at(m, where.contexts(nodes))
    )
    return regression_view(agent, agent.outlook_of(m, levels, np.maximum(variances, 0)))
