"""Finds what an agent would have estimated at earlier steps, for the current step's context."""

from dataclasses import replace
from typing import cast

import numpy as np

from workbench.agents.contextual.base import LinearAgent
from workbench.agents.moments import Moment
from workbench.engine.records import History
from workbench.results.contexts.views import ContextUse, context_use
from workbench.results.watch import Watch


def at_this_context(watch: Watch) -> Watch:
    """Return a copy of `watch` whose past estimates and true means are for the current context.

    Normally each past step has the values for its own context, which do not form a useful curve.
    """
    cell = watch.cell
    history = watch.history
    if not (cell.problem.has_context or cell.problem.has_fresh_features):
        return watch
    use = context_use(cell)
    if cell.agent.traits.fits_regressions and watch.weights:
        history = _by_weights(cast(LinearAgent, cell.agent), watch)
    elif use in (ContextUse.COPIES, ContextUse.REGRESSION):
        history = history.at(history.context["segment"] == watch.record.choosing.segment)
    truth = np.broadcast_to(watch.record.truth, history.truth.shape)
    return replace(watch, history=replace(history, truth=truth))


def _by_weights(agent: LinearAgent, watch: Watch) -> History:
    history = watch.history
    m = watch.record.learned
    steps = np.array([*watch.weights, watch.step])
    thetas = np.array([*watch.weights.values(), m.theta])
    if m.problem.arm_features:
        levels = thetas @ m.phi.T
    else:
        # All the steps' weights pass for the arms of one step, so that one call is enough.
        stacked = Moment(**vars(m) | {"theta": thetas.reshape(-1, thetas.shape[-1])})
        levels = agent.levels_at(stacked, m.context[None]).reshape(len(steps), -1)
    nearest = history.at(np.searchsorted(history.step, steps))
    return replace(nearest, step=steps, estimates=agent.as_reward(levels))
