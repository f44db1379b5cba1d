"""What an agent expects at many contexts. Each array is [context, arm] unless it says otherwise."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from workbench.agents.contextual.base import LinearAgent, Outlook, regressions_of
from workbench.experiment import Cell
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch

Arms = NDArray[np.intp]
TIE = -1


class ContextUse(Enum):
    """The way in which an agent uses the context."""

    REGRESSION = auto()
    COPIES = auto()  # one for each segment
    BLIND = auto()
    ORACLE = auto()
    HIDDEN = auto()  # it reads the context or the arms' features, but does not show how


def context_use(cell: Cell) -> ContextUse:
    """Return the way in which a cell's agent uses the context."""
    agent = cell.agent
    if not cell.problem.has_context:
        return ContextUse.BLIND
    if regressions_of(agent, cell.problem):
        return ContextUse.REGRESSION
    if agent.traits.sees_truth:
        return ContextUse.ORACLE
    if agent.has_copies():
        return ContextUse.COPIES
    reads_features = cell.problem.arm_features and agent.reads_arm_features()
    is_told = reads_features or agent.context_vectors(cell.problem)
    return ContextUse.HIDDEN if is_told else ContextUse.BLIND


@dataclass(frozen=True)
class View:
    """An agent's estimate, interval and index for each arm, at each of several contexts."""

    estimates: Floats
    low: Floats  # the lower end of its interval around each estimate
    high: Floats
    index: Floats  # it favours the arm for which this is largest
    bonuses: Floats | None  # for an agent that adds one
    sureness: Floats  # [context], from 0 to 1: how clearly the favoured arm's estimate leads

    @property
    def favoured(self) -> Arms:
        """The arm that the agent favours at each context, or `TIE`."""
        return leaders(self.index)


def leaders(values: Floats) -> Arms:
    """Return the arm with the largest value at each context, or `TIE` if no single arm has it."""
    known = np.where(np.isnan(values), -np.inf, values)
    best = known.max(axis=1, keepdims=True)
    is_alone = (np.count_nonzero(known == best, axis=1) == 1) & (best[:, 0] > -np.inf)
    return np.where(is_alone, known.argmax(axis=1), TIE)


def sureness(estimates: Floats, low: Floats, high: Floats, index: Floats) -> Floats:
    """Return how clearly the favoured arm leads at each context, for shading a map.

    It is 0 where a rival's estimate is as high, and near 1 where the intervals are apart.
    """
    rows = np.arange(len(index))
    arm = np.nan_to_num(index, nan=-np.inf).argmax(axis=1)
    with np.errstate(all="ignore"):
        squares = ((high - low) / 2) ** 2
        leads = estimates[rows, arm, None] - estimates
        leads /= np.sqrt(squares[rows, arm, None] + squares)
    leads[rows, arm] = np.inf
    return np.asarray(np.tanh(1.5 * np.maximum(np.nan_to_num(leads.min(axis=1)), 0).clip(max=9)))


def regression_view(agent: LinearAgent, outlook: Outlook) -> View:
    """Return the `View` of an agent that predicts rewards by regression on the context."""
    parts = outlook.estimates, outlook.low, outlook.high, outlook.index
    return View(*parts, outlook.bonuses if agent.traits.adds_bonus else None, sureness(*parts))


def blind_view(watch: Watch, contexts: int) -> View:
    """Return the `View` of an agent that ignores the context: the same values at every context."""
    agent = watch.cell.agent
    m = watch.record.choosing

    def everywhere(values: Floats) -> Floats:
        return np.broadcast_to(values, (contexts, len(values)))

    with np.errstate(all="ignore"):
        estimates = agent.estimates(m)
        low, high, _ = watch.intervals()
        bonuses = everywhere(agent.scores(m) - estimates) if agent.traits.adds_bonus else None
    parts = estimates, low, high, watch.chances
    sure = sureness(*(values[None] for values in parts))
    return View(
        everywhere(estimates),
        everywhere(low),
        everywhere(high),
        everywhere(watch.chances),
        bonuses,
        np.broadcast_to(sure, contexts),
    )


def certain_view(means: Floats) -> View:
    """Return the view of an agent that knows the true means."""
    return View(means, means, means, means, None, np.ones(len(means)))


def empty_view(contexts: int, arms: int) -> View:
    """Return a `View` whose estimates and intervals are all NaN, meaning unknown."""
    nothing = np.broadcast_to(np.nan, (contexts, arms))
    return View(nothing, nothing, nothing, nothing, None, np.zeros(contexts))
