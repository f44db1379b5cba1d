"""A watched agent's past estimates for the context that it faces now."""

from dataclasses import replace

import numpy as np

from workbench.agents.contextual.base import LinearAgent, regressions_of
from workbench.agents.moments import Moment
from workbench.engine.records import History
from workbench.results.contexts.views import ContextUse, context_use
from workbench.results.watch import Watch


def at_this_context(watch: Watch) -> Watch:
    """Return the watch with its history's estimates and truth all for the step's context.

    A plain history has each step's values for that step's own context, which make no curve.
    """
    cell = watch.cell
    history = watch.history
    if not cell.problem.features:
        return watch
    use = context_use(cell)
    if (agent := regressions_of(cell.agent, cell.problem)) and watch.weights:
        history = _by_weights(agent, watch)
    elif use in (ContextUse.COPIES, ContextUse.REGRESSION):
        history = history.at(history.context["segment"] == watch.record.choosing.segment)
    truth = np.broadcast_to(watch.record.truth, history.truth.shape)
    return replace(watch, history=replace(history, truth=truth))


def _by_weights(agent: LinearAgent, watch: Watch) -> History:
    history = watch.history
    m = watch.record.learned
    steps = np.array([*watch.weights, watch.step])
    thetas = np.array([*watch.weights.values(), m.theta])
    # The arms of all those steps pass for the arms of one.
    stacked = Moment(**vars(m) | {"theta": thetas.reshape(-1, thetas.shape[-1])})
    levels = agent.levels_at(stacked, m.context[None]).reshape(len(steps), -1)
    nearest = history.at(np.searchsorted(history.step, steps))
    return replace(nearest, step=steps, estimates=agent.as_reward(levels))
