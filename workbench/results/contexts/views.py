"""An agent's view of many contexts at once. Each array is [context, arm] unless it says so."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from workbench.agents.contextual.base import LinearAgent, Outlook
from workbench.experiment import Cell
from workbench.kernels.layout import Floats
from workbench.results.watch import Watch

Arms = NDArray[np.intp]
TIE = -1


class Sight(Enum):
    """How an agent comes by what it thinks of a context."""

    REGRESSION = auto()
    COPIES = auto()  # one for each segment
    BLIND = auto()
    ORACLE = auto()
    HIDDEN = auto()  # users' code is given the context, and only its pulls tell what it makes of it


def sight_of(cell: Cell) -> Sight:
    agent = cell.agent
    if not cell.problem.features:
        return Sight.BLIND
    if agent.traits.fits_regressions:
        return Sight.REGRESSION
    if agent.traits.sees_truth:
        return Sight.ORACLE
    if agent.has_copies():
        return Sight.COPIES
    return Sight.HIDDEN if agent.context_vectors(cell.problem) else Sight.BLIND


@dataclass(frozen=True)
class View:
    estimates: Floats
    low: Floats  # of its band around the estimates
    high: Floats
    index: Floats  # it favours the arm for which this is largest
    bonuses: Floats | None  # for an agent that adds one
    sureness: Floats  # [context], from 0 to 1: how clearly the favoured arm's estimate leads

    @property
    def favoured(self) -> Arms:
        return leaders(self.index)


def leaders(values: Floats) -> Arms:
    """The arm with the largest value at each context, or `TIE` if no one arm has it."""
    known = np.where(np.isnan(values), -np.inf, values)
    best = known.max(axis=1, keepdims=True)
    is_alone = (np.count_nonzero(known == best, axis=1) == 1) & (best[:, 0] > -np.inf)
    return np.where(is_alone, known.argmax(axis=1), TIE)


def sureness(estimates: Floats, low: Floats, high: Floats, index: Floats) -> Floats:
    """0 where a rival's estimate is as high as the favoured arm's; near 1 when bands are apart."""
    rows = np.arange(len(index))
    arm = np.nan_to_num(index, nan=-np.inf).argmax(axis=1)
    with np.errstate(all="ignore"):
        squares = ((high - low) / 2) ** 2
        leads = estimates[rows, arm, None] - estimates
        leads /= np.sqrt(squares[rows, arm, None] + squares)
    leads[rows, arm] = np.inf
    return np.asarray(np.tanh(1.5 * np.maximum(np.nan_to_num(leads.min(axis=1)), 0).clip(max=9)))


def regression_view(agent: LinearAgent, outlook: Outlook) -> View:
    parts = outlook.estimates, outlook.low, outlook.high, outlook.index
    return View(*parts, outlook.bonuses if agent.traits.adds_bonus else None, sureness(*parts))


def blind_view(watch: Watch, contexts: int) -> View:
    """The same at every context. It favours the arm that it is likeliest to pull."""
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
    return View(means, means, means, means, None, np.ones(len(means)))


def empty_view(contexts: int, arms: int) -> View:
    nothing = np.broadcast_to(np.nan, (contexts, arms))
    return View(nothing, nothing, nothing, nothing, None, np.zeros(contexts))
