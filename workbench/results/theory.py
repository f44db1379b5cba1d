"""What theory says about regret, for the experiments to which it applies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.experiment import Cell
from workbench.kernels.bounds import entropy
from workbench.kernels.layout import Floats
from workbench.results.verdicts import has_fixed_means
from workbench.testbeds import Testbed
from workbench.testbeds.families import Bernoulli, Exponential, Gaussian, Poisson


@dataclass(frozen=True)
class Prediction:
    """A curve of regret that theory gives."""

    name: str
    regret: Floats
    cell: Cell | None  # the agent that it is about


def predictions(cells: Sequence[Cell], steps: Floats) -> list[Prediction]:
    """Return what theory says of the regret at these steps, for cells that share a testbed.

    Theory applies only if the testbed's means are listed and steady.
    """
    testbed = cells[0].testbed
    if not testbed.listed() or not has_fixed_means(cells[0]):
        return []
    found = []
    if constant := lai_robbins_constant(testbed):
        found.append(Prediction("Lai–Robbins asymptote", constant * np.log(steps), None))
    if testbed.batch > 1 or testbed.delay:  # the agents' formulas assume rewards at once
        return found
    for cell in cells:
        agent = cell.agent
        # A stopping rule may leave a run on any arm, and a user's subclass may change the rule.
        if agent.stop_rule() or agent.is_users_own():
            continue
        if predicted := agent.predicted_regret(testbed, cell.problem, steps):
            name, regret = predicted
            found.append(Prediction(f"{name} for {cell.name}", regret, cell))
    return found


def lai_robbins_constant(testbed: Testbed) -> float:
    """Return Σ gap / kl(arm, best), or 0 if it is not known.

    No consistent agent's regret grows more slowly than this constant times ln t.
    """
    means = np.array(testbed.listed())
    best = means.max()
    worse = means < means.max()
    mean = means[worse]
    with np.errstate(all="ignore"):
        if isinstance(testbed, Gaussian):
            kl = (best - mean) ** 2 / (2 * np.broadcast_to(testbed.sd, len(means))[worse] ** 2)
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


def tie_game_reward(guess: Floats | float, p: float) -> Floats:
    """Return the expected reward of guessing magenta with the chance `guess`, if its own is p."""
    return np.asarray(guess * p + (1 - guess) * (1 - p))
