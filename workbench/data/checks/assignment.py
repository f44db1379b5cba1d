"""Checking how a log's arms were assigned, and whether its propensities fit its rows."""

import numpy as np

from workbench.base.declare.errors import quoted
from workbench.data.model.log import Log
from workbench.data.tables.table import Whole
from workbench.kernels.layout import Floats
from workbench.stats.shares import SPLIT_LEVEL, chance_of_moves, chance_of_split, chance_of_steering
from workbench.stats.tally import ratio
from workbench.stats.weights import worst_coverage

_MOST_GROUPS = 50  # a column with more distinct numbers is grouped by quartile, for large groups


def shares(log: Log, is_within: bool = False) -> Floats:
    """Estimate each row's propensity as its arm's share of all rows.

    With `is_within`, it is the arm's share of the rows in the same period.
    """
    period = _periods(log, is_within)
    return np.asarray(_shares_by_period(log, period)[period, log.arms.codes])


def why_not_even(log: Log) -> str:
    """Return how the log departs from a fixed and even split, or "" if it does not."""
    if reason := why_not_fixed(log):
        return reason
    (pulls,) = log.rewards.counts()
    arms = len(pulls)
    if chance_of_split(pulls, np.full(arms, 1 / arms)) > SPLIT_LEVEL:
        return ""
    most = int(pulls.argmax())
    share = f"{pulls[most] / pulls.sum():.1%} of the rows"
    return f"{quoted(log.arms.names[most])} has {share}, where an even split gives {1 / arms:.1%}"


def why_not_fixed(log: Log, is_within: bool = False) -> str:
    """Return a phrase on how the arms' shares of traffic vary, or "" if they seem fixed.

    With `is_within`, the shares may change from period to period.
    """
    if name := steering_column(log, is_within):
        return f"the arms' shares depend on {quoted(name)}"
    if chance_of_moves(log.rewards.counts(_periods(log, not is_within))) <= SPLIT_LEVEL:
        return "the arms' shares move over time"
    return ""


def steering_column(log: Log, is_within: bool = False) -> str:
    """Return the name of a context column that the arms' shares depend on, or "".

    With `is_within`, a dependence that changes between periods can explain is ignored.
    """
    if log.context is None:
        return ""
    period = _periods(log, is_within)
    of_periods = _shares_by_period(log, period)
    periods = len(of_periods)
    for name in log.context.columns:
        group = log.context.groups(name, _MOST_GROUPS).codes.astype(np.intp)
        sizes = np.bincount(group * periods + period, log.weight, (group.max() + 1) * periods)
        expected = sizes.reshape(-1, periods) @ of_periods
        chance = chance_of_steering(log.rewards.counts(group), expected)
        if chance <= SPLIT_LEVEL / len(log.context.columns):
            return name
    return ""


def _periods(log: Log, is_by_period: bool) -> Whole:
    return log.period.codes if is_by_period and log.period else np.zeros(len(log.reward), np.int8)


def _shares_by_period(log: Log, period: Whole) -> Floats:
    pulls = log.rewards.counts(period)
    return ratio(pulls, pulls.sum(1, keepdims=True))


def misfit(log: Log) -> str:
    """Return a warning if the propensities do not fit the rows, or "" if they do."""
    if log.chance is None or not (worst := worst_coverage(log.arms.codes, log.weight, log.chance)):
        return ""
    arm, coverage = worst
    cause = "some visitors could hardly get it" if coverage < 1 else "rows are missing"
    name = quoted(log.arms.names[arm])
    return (
        f"By their propensities, the rows of {name} stand for {coverage:.0%} of all rows, not "
        f"100%. Either {cause}, or the chances are wrong."
    )
