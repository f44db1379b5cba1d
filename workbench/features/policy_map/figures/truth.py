"""The true means and best arms over a grid of contexts, cached for each run."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from workbench.features.policy_map.figures.contours import (
    borders_between,
    deepest,
    leads_of,
    paths_at_zero,
)
from workbench.features.policy_map.slices import Slice, truth_over
from workbench.kernels.layout import Floats
from workbench.testbeds import Testbed

_FINEST, _MOST_VALUES = 321, 600_000
_PLACES_FOR_NAMES = 64  # grid points per axis, when searching for where to put labels


@dataclass(frozen=True)
class Run:
    """A testbed with the random values that it drew for one run, for use as a cache key."""

    testbed: Testbed
    fingerprint: tuple[object, ...]
    drawn: Mapping[str, Floats] = field(compare=False)

    @classmethod
    def of(cls, testbed: Testbed, drawn: Mapping[str, Floats]) -> "Run":
        """Return a `Run` that compares equal to any other with the same true means."""
        source = testbed.source()
        if source:  # a data file's true means are fixed, while `drawn` changes at each step
            return cls(testbed, (source.checksum,), drawn)
        return cls(testbed, tuple(values.tobytes() for values in drawn.values()), drawn)


@dataclass(frozen=True)
class Outlines:
    """The borders and label positions that show which arm is truly best where on a plane."""

    borders: list[Floats]  # between the best arms
    edges: list[Floats]  # around the contexts that can occur, unless they fill the plane
    homes: dict[int, tuple[float, float]]  # by arm: a place well inside the part where it is best


@functools.lru_cache(maxsize=8)
def means_over(run: Run, where: Slice) -> Floats:
    """Return the true means on a grid of contexts, with shape (grid points, arms)."""
    return truth_over(run.testbed, run.drawn, where)


@functools.lru_cache(maxsize=8)
def outlines_over(run: Run, where: Slice) -> Outlines:
    """Return the outlines of where each arm is best."""
    width = max(len(where.features), run.testbed.arm_count())
    fine = replace(where, side=max(min(math.isqrt(_MOST_VALUES // width), _FINEST), where.side))
    means, ticks = truth_over(run.testbed, run.drawn, fine), fine.ticks()
    known = np.isfinite(means).all(axis=1).reshape(fine.side, fine.side)
    leads = dict(leads_of(means, fine.side))
    homes = {}
    stride = math.ceil(fine.side / _PLACES_FOR_NAMES)
    for arm, lead in leads.items():
        inside = lead[::stride, ::stride] > 0
        if inside.any():
            row, column = deepest(inside)
            homes[arm] = float(ticks[0][column * stride]), float(ticks[1][row * stride])
    return Outlines(borders_between(ticks, leads), _edges(ticks, known), homes)


def _edges(ticks: list[Floats], known: NDArray[np.bool_]) -> list[Floats]:
    if known.all() or not known.any():
        return []
    # A margin closes the path where it touches the side of the plane.
    wider = [np.pad(one, 1, "reflect", reflect_type="odd") for one in ticks]
    return paths_at_zero(wider, np.where(np.pad(known, 1), 1.0, -1.0))
