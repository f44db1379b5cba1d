"""What a watched agent thinks of each segment."""

import functools

import numpy as np

from workbench.agents.contextual.base import regressions_of
from workbench.agents.moments import plain_intervals
from workbench.experiment import Cell
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import (
    Sight,
    View,
    blind_view,
    certain_view,
    regression_view,
    sight_of,
    sureness,
)
from workbench.results.watch import Watch


@functools.lru_cache(maxsize=2)
def _contexts(cell: Cell, checksum: str) -> Floats:
    """The `checksum` is part of the key, since a cell's data file may be read again."""
    return cell.testbed.segment_contexts()


def segments_view(watch: Watch) -> View:
    """After the step's reward, with a row for each segment."""
    cell = watch.cell
    sight = sight_of(cell)
    if agent := regressions_of(cell.agent):
        source = cell.testbed.source()
        contexts = _contexts(cell, source.checksum if source else "")
        return regression_view(agent, agent.outlook(watch.record.learned, contexts))
    if sight is Sight.COPIES:
        return _copies_view(watch)
    if sight is Sight.BLIND:
        return blind_view(watch, cell.problem.segments)
    if sight is Sight.ORACLE:
        return certain_view(cell.testbed.segment_means())
    return _pulls_view(watch)


def _copies_view(watch: Watch) -> View:
    """A copy's scores date from its last choice, so its estimates stand for it."""
    agent = watch.cell.agent
    copies = watch.record.learned.copies
    with np.errstate(all="ignore"):
        estimates = agent.estimates(copies)
        is_bounded = copies.problem.bounds is not None
        low, high = plain_intervals(copies) if is_bounded else agent.belief(copies).interval()
    index = np.where(copies.n.any(axis=1, keepdims=True), estimates, np.nan)
    return View(estimates, low, high, index, None, sureness(estimates, low, high, index))


def _pulls_view(watch: Watch) -> View:
    """The rewards' means, and the arm that has had the most pulls."""
    problem = watch.cell.problem
    pulls = watch.pulls
    shape = problem.segments, problem.arms
    cells = np.ravel_multi_index((pulls.segment, pulls.arm), shape)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    totals = np.bincount(cells, pulls.reward, counts.size).reshape(shape)
    means = np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)
    share = counts.max(axis=1) / np.maximum(counts.sum(axis=1), 1)
    return View(means, means, means, np.where(counts > 0, counts, np.nan), None, share)
