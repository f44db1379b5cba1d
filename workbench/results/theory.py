"""Theoretical regret curves, such as the Lai–Robbins bound, to compare with simulated ones."""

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
    """A theoretical curve of regret over the steps."""

    name: str
    regret: Floats
    cell: Cell | None  # the agent that it is about, or None if it holds for all


def predictions(cells: Sequence[Cell], steps: Floats) -> list[Prediction]:
    """Return the theoretical regret curves at `steps`, for agents that share a testbed.

    Return [] unless the arms' means are the same in every run and never change.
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
    """Return Lai and Robbins's constant Σ gap / KL(arm, best arm), or 0 if it is not known.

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
    """Return the expected reward in the tie game, where the player guesses one of two colours.

    Magenta appears with probability `p`, and the player guesses it with probability `guess`.
    """
    return np.asarray(guess * p + (1 - guess) * (1 - p))
