"""Turns values on a grid into the outlines of where each arm leads."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from workbench.kernels.layout import Floats

_SMOOTHING = 26  # how many points on each side are averaged to smooth a path
_TIED = 1e-6  # a lead within this fraction of the arm's largest counts as a tie


def leads_of(values: Floats, side: int) -> Iterator[tuple[int, Floats]]:
    """Yield `(arm, lead)` for each arm that has the highest value somewhere on a square grid.

    `values` has shape (side², arms). `lead` has shape (side, side), and is the arm's value minus
    the best other arm's. It passes smoothly through 0, so even a coarse grid locates the border.
    """
    by_arm = np.ascontiguousarray(values.T)
    first, second = np.full((2, len(values)), -np.inf)
    for row in by_arm:
        second = np.maximum(second, np.minimum(first, row))
        first = np.maximum(first, row)
    # Arms that differ only by rounding are tied.
    slack = 1e-9 * np.abs(first)
    for arm, row in enumerate(by_arm):
        lead = row - np.where(row == first, second, first) - slack
        if (lead > 0).any():
            yield arm, np.clip(lead, -1e30, 1e30).reshape(side, side)


def _generator(ticks: Sequence[Floats], values: Floats) -> Any:
    from contourpy import contour_generator

    return contour_generator(
        ticks[0], ticks[1], values, line_type="Separate", fill_type="OuterOffset"
    )


def rings_above_zero(ticks: Sequence[Floats], values: Floats) -> list[Floats]:
    """Return the outlines of where values are above 0: anticlockwise, and clockwise for holes."""
    pieces = zip(*_generator(ticks, values).filled(0.0, np.inf), strict=True)
    return [ring for points, starts in pieces for ring in np.split(points, starts[1:-1])]


def paths_at_zero(ticks: Sequence[Floats], values: Floats) -> list[Floats]:
    """Return the paths where values cross 0, smoothed so that they show no stairs."""
    return [_smoothed(path) for path in _generator(ticks, values).lines(0.0)]


def borders_between(ticks: Sequence[Floats], leads: Mapping[int, Floats]) -> list[Floats]:
    """Return the lines along which one best arm gives way to another.

    `ticks` has the grid's x and y coordinates, and `leads` comes from `leads_of`.
    """
    owner = np.full((len(ticks[1]), len(ticks[0])), -1)
    for arm, lead in leads.items():
        owner[lead > -_TIED * np.nanmax(lead)] = arm
    pairs = np.concatenate(
        [[owner[1:].ravel(), owner[:-1].ravel()], [owner[:, 1:].ravel(), owner[:, :-1].ravel()]], 1
    )
    pairs = np.sort(pairs[:, (pairs[0] != pairs[1]) & (pairs >= 0).all(axis=0)], axis=0)
    paths = []
    for one, other in np.unique(pairs, axis=1).T.tolist():
        theirs = np.where((owner == one) | (owner == other), leads[one], np.nan)
        paths += paths_at_zero(ticks, theirs)
    return paths


def _smoothed(path: Floats) -> Floats:
    reach = min(_SMOOTHING, len(path) // 10)
    if (path[0] == path[-1]).all():
        longer = np.concatenate([path[-1 - reach : -1], path, path[1 : reach + 1]])
    else:
        longer = np.pad(path, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    weights = np.hanning(2 * reach + 3)[1:-1]
    windows = np.lib.stride_tricks.sliding_window_view(longer, len(weights), axis=0)
    means = windows @ (weights / weights.sum())
    return np.concatenate([means[:-1:4], means[-1:]])


def blurred(values: Floats) -> Floats:
    """Return the values slightly blurred, so that the grid does not show when it is enlarged."""
    for _ in range(2):
        wider = np.pad(values, ((2, 2), (0, 0)), "edge")
        values = (wider[:-4] + wider[4:] + 4 * (wider[1:-3] + wider[3:-1]) + 6 * values).T / 16
    return values


def deepest(inside: Any) -> tuple[int, int]:
    """Return the row and column of the point deepest inside the True area of a 2D mask."""
    while True:
        around = np.pad(inside, 1)
        inner = inside & around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
        if not inner.any():
            places = np.argwhere(inside)
            row, column = places[len(places) // 2]
            return int(row), int(column)
        inside = inner
