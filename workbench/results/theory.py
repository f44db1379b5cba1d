"""What theory says about regret, for the experiments to which it applies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.agents.confidence_bounds import Ucb1
from workbench.agents.plans import ExploreThenCommit
from workbench.experiment import Cell
from workbench.kernels.bounds import entropy
from workbench.kernels.layout import Floats
from workbench.results.verdicts import has_fixed_means
from workbench.testbeds import Testbed
from workbench.testbeds.families import Bernoulli, Exponential, Gaussian, Poisson

_MOST_EXACT_WORK = 300_000  # arms × points of the integral


@dataclass(frozen=True)
class Prediction:
    name: str
    regret: Floats
    cell: Cell | None  # the agent that it is about


def predictions(cells: Sequence[Cell], steps: Floats) -> list[Prediction]:
    """`cells` share a testbed. None applies unless its means are listed and steady."""
    testbed = cells[0].testbed
    if not testbed.listed() or not has_fixed_means(cells[0]):
        return []
    means = np.array(testbed.listed())
    gaps = means.max() - means
    found = []
    if constant := lai_robbins_constant(testbed):
        found.append(Prediction("Lai–Robbins asymptote", constant * np.log(steps), None))
    if testbed.batch > 1 or testbed.delay:  # the agents' formulas assume rewards at once
        return found
    for cell in cells:
        agent = cell.agent
        if agent.stop_rule():  # it may leave a run on any arm, which no formula allows for
            continue
        bounds = cell.problem.bounds
        if type(agent) is Ucb1 and agent.p == "auto" and bounds and testbed.kind != "tie-game":
            width = agent.values(cell.problem)["width"]
            if width >= bounds[1] - bounds[0]:
                bound = 8 * width**2 * np.log(steps) * np.sum(1 / gaps[gaps > 0])
                bound += (1 + math.pi**2 / 3) * gaps.sum()
                found.append(Prediction(f"upper bound for {cell.name}", bound, cell))
        elif type(agent) is ExploreThenCommit:
            chances = winning_chances(testbed, agent.pulls)
            if chances is not None:
                exploring = np.minimum(steps, agent.pulls * len(gaps)).astype(np.int64)
                rounds, begun = np.divmod(exploring, len(gaps))
                regret = rounds * gaps.sum() + np.append(0, gaps.cumsum())[begun]
                regret += (steps - exploring) * (chances @ gaps)
                found.append(Prediction(f"exact for {cell.name}", regret, cell))
    return found


def _sds(testbed: Gaussian) -> Floats:
    return np.broadcast_to(np.asarray(testbed.sd, float), testbed.arm_count())


def lai_robbins_constant(testbed: Testbed) -> float:
    """Σ gap / kl(arm, best): no consistent agent's regret grows more slowly than this × ln t."""
    means = np.array(testbed.listed())
    best = means.max()
    worse = means < means.max()
    mean = means[worse]
    with np.errstate(all="ignore"):
        if isinstance(testbed, Gaussian):
            kl = (best - mean) ** 2 / (2 * _sds(testbed)[worse] ** 2)
        elif isinstance(testbed, Bernoulli):
            kl = -entropy(mean) - mean * np.log(best) - (1 - mean) * np.log(1 - best)
        elif isinstance(testbed, Poisson):
            kl = best - mean + np.where(mean > 0, mean * np.log(mean / best), 0)
        elif isinstance(testbed, Exponential):
            kl = mean / best - 1 - np.log(mean / best)
        else:
            return 0.0
        constant = float(np.sum((best - mean) / kl))
    return constant if 0 < constant < math.inf else 0.0


def winning_chances(testbed: Testbed, pulls: int) -> Floats | None:
    """Each arm's chance of having the best mean after so many pulls of each."""
    from scipy.special import bdtr, ndtr

    means = np.array(testbed.listed())[:, None]
    if isinstance(testbed, Gaussian) and _sds(testbed).min() > 0 and len(means) <= 30:
        errors = _sds(testbed)[:, None] / math.sqrt(pulls)
        z = np.linspace(-8, 8, 321)
        # below[j, a, z]: the chance that arm j lies below the value z errors from arm a's mean.
        below = ndtr(((means + errors * z)[None] - means[:, None]) / errors[:, None])
        mass = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
    elif isinstance(testbed, Bernoulli) and pulls * len(means) ** 3 <= _MOST_EXACT_WORK:
        at_most = bdtr(np.arange(pulls + 1), pulls, means)
        exactly = np.diff(at_most, prepend=0)
        # A tie goes to the larger of uniform draws; Gauss's rule integrates that exactly.
        nodes, weights = np.polynomial.legendre.leggauss(len(means) // 2 + 1)
        beaten = at_most[..., None] - exactly[..., None] * (1 - nodes) / 2
        below = np.repeat(beaten.reshape(len(means), 1, -1), len(means), axis=1)
        mass = (exactly[..., None] * weights / 2).reshape(len(means), -1)
    else:
        return None
    below[np.diag_indices(len(means))] = 1
    return np.asarray((below.prod(axis=0) * mass).sum(axis=-1))


def tie_game_reward(guess: Floats | float, p: float) -> Floats:
    """The expected reward of guessing magenta with one probability when it comes with p."""
    return np.asarray(guess * p + (1 - guess) * (1 - p))
