"""The sampling error of a data log, which more runs cannot reduce since they all replay that log.

A run of T steps uses a share f = T/m of a log that can supply m steps. The mean over all orders of
the rows is then a U-statistic, whose variance from log to log is at most f times that of one run
(Hoeffding, 1948), however the agent learns. One run's variance is the variance between the runs
plus the log's.
"""

import math

import numpy as np

from workbench.engine.cohort import Curves, Outcome
from workbench.experiment.scores import RETURN, REWARD
from workbench.kernels.layout import Floats
from workbench.stats.runs import mean_and_error


def log_error(outcome: Outcome, values: Floats, rewards: float) -> float:
    """Return the standard error that a mean has because its log is finite, or 0 without a log.

    Args:
        outcome: gives the testbed and the number of steps.
        values: a score of each run, or a difference of two.
        rewards: how much a value changes if every reward rises by 1. For the difference of two
            independent scores, pass √2 times that.
    """
    support = outcome.cell.testbed.support()
    if support is None or len(values) < 2:
        return 0.0
    of_one_arm = rewards**2 * support.variance / support.steps
    used = outcome.step / support.steps
    return math.sqrt(max(of_one_arm, used * (float(np.var(values, ddof=1)) + of_one_arm)))


def score_and_error(outcome: Outcome, score: str) -> tuple[float, float]:
    """Return a score's mean over the runs, and its standard error."""
    values = outcome.score(score)
    mean, error = mean_and_error(values)
    if outcome.cell.testbed.support() is None:
        return mean, error
    return mean, math.hypot(error, log_error(outcome, values, rewards_in(outcome, score)))


def rewards_in(outcome: Outcome, score: str) -> float:
    """Return how much a score changes if every reward rises by 1: 1 for reward, 0 for regret."""
    if score == RETURN.name and (reward := outcome.score(REWARD.name).mean()):
        return float(abs(outcome.score(score).mean() / reward))
    return float(score == REWARD.name)


def curve(curves: Curves, column: str) -> Floats:
    """Return a column of the learning curves, with a log's sampling error added to `reward_se`."""
    values = curves.curve(column)
    if column != f"{REWARD.name}_se" or (support := curves.cell.testbed.support()) is None:
        return values
    return np.hypot(values, math.sqrt(support.variance / support.steps))
