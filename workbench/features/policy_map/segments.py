"""The watched agent's estimates and favoured arm in each segment of the context."""

import functools

import numpy as np

from workbench.agents.contextual.base import regressions_of
from workbench.agents.moments import plain_intervals
from workbench.experiment import Cell
from workbench.kernels.layout import Floats
from workbench.results.contexts.views import (
    ContextUse,
    View,
    blind_view,
    certain_view,
    context_use,
    regression_view,
    sureness,
)
from workbench.results.watch import Watch


@functools.lru_cache(maxsize=2)
def _contexts(cell: Cell, checksum: str) -> Floats:
    """Return each segment's context. The `checksum` renews the cache if the data file changes."""
    return cell.testbed.segment_contexts()


def segments_view(watch: Watch) -> View:
    """Return the agent's estimates and favoured arm per segment, after this step's reward."""
    cell = watch.cell
    use = context_use(cell)
    if agent := regressions_of(cell.agent, cell.problem):
        source = cell.testbed.source()
        contexts = _contexts(cell, source.checksum if source else "")
        return regression_view(agent, agent.outlook(watch.record.learned, contexts))
    if use is ContextUse.COPIES:
        return _copies_view(watch)
    if use is ContextUse.BLIND:
        return blind_view(watch, cell.problem.segments)
    if use is ContextUse.ORACLE:
        return certain_view(cell.testbed.segment_means())
    return _pulls_view(watch)


def _copies_view(watch: Watch) -> View:
    """Return the `View` of an agent that keeps a separate copy of itself for each segment.

    It uses the copies' estimates, since a copy's scores are only as new as its last choice.
    """
    agent = watch.cell.agent
    copies = watch.record.learned.copies
    with np.errstate(all="ignore"):
        estimates = agent.estimates(copies)
        is_bounded = copies.problem.bounds is not None
        low, high = plain_intervals(copies) if is_bounded else agent.belief(copies).interval()
    index = np.where(copies.n.any(axis=1, keepdims=True), estimates, np.nan)
    return View(estimates, low, high, index, None, sureness(estimates, low, high, index))


def _pulls_view(watch: Watch) -> View:
    """Return a `View` made from the pulls alone, for an agent whose estimates are unknown.

    In each segment, the estimates are the mean rewards, and the most pulled arm is favoured.
    """
    problem = watch.cell.problem
    pulls = watch.pulls
    shape = problem.segments, problem.arms
    cells = np.ravel_multi_index((pulls.segment, pulls.arm), shape)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    totals = np.bincount(cells, pulls.reward, counts.size).reshape(shape)
    means = np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)
    share = counts.max(axis=1) / np.maximum(counts.sum(axis=1), 1)
    return View(means, means, means, np.where(counts > 0, counts, np.nan), None, share)
