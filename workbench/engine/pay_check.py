"""Stops a simulation if a user's testbed pays rewards that do not match its declared means.

Regret is counted from the means, so it is wrong if `pay` does not follow them. If it does, each
reward minus its arm's mean is 0 on average, whatever came before. Let S be the sum of those
differences, and V the sum of their squares and their variances. Then exp(λS − λ²V/2) is a
supermartingale for every λ and every distribution. Averaging it over a normal λ gives a bound on S
that holds at all steps at once.
"""

import math

import numpy as np

from workbench.base.declare import InputError
from workbench.engine.bins import EXACT_STEPS, row_steps
from workbench.engine.lineup import Lineup
from workbench.engine.sums import CURVE_COLUMNS
from workbench.kernels.layout import Floats

_FALSE_ALARM = 1e-9  # the highest probability of stopping a correct testbed
_ROUNDING = 1e-6  # some draws have only seven digits


def check_pay(lineup: Lineup, agent: int, curves: Floats, last: int) -> None:
    """Raise `InputError` if an agent's rewards are too far from the means of its pulls.

    It reads the agent's `curves` up to step `last`, so it adds nothing to the cost of a pull.
    """
    testbed = lineup.testbed
    if math.isnan(testbed.declared_sd):
        return
    if testbed.moves:  # a later row spans several steps, and has the best mean of only one
        last = min(last, EXACT_STEPS)
    ends = row_steps(last)
    steps = np.diff(ends, prepend=0)
    reward, regret, best = (
        curves[: len(ends), CURVE_COLUMNS.index(name)] for name in ("reward", "regret", "best_mean")
    )
    paid = reward * steps
    promised = best * steps - np.diff(regret, prepend=0)
    sd = np.maximum(testbed.declared_sd, _ROUNDING * (np.abs(paid) + np.abs(best)) + 1e-100)
    variance = sd**2 * steps / lineup.runs
    spread = variance[0] + np.cumsum((paid - promised) ** 2 + variance)
    bound = np.sqrt(spread * (np.log(spread) - np.log(variance[0] * _FALSE_ALARM**2)))
    disproved = np.flatnonzero(np.abs(np.cumsum(paid - promised)) > bound)
    if len(disproved):
        row = disproved[0]
        got, owed = (values[: row + 1].sum() / ends[row] for values in (paid, promised))
        place = "; ".join(testbed.own_rules.values())
        raise InputError(
            f"{testbed.name}: pay does not have the declared means ({place}). By step "
            f"{ends[row]:,}, {lineup.agents[agent].name} had earned {got:.4g} a pull from arms "
            f"whose means average {owed:.4g}. If the testbed's bounds and noise are as it "
            "declares, chance cannot explain that. Regret is counted from the means, so make pay "
            "and the means agree"
        )
