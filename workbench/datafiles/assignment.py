"""How a log's arms were chosen: each row's propensity, and whether the rows bear it out."""

import numpy as np

from workbench.datafiles import evidence
from workbench.datafiles.log import Log
from workbench.datafiles.table import Flags
from workbench.datafiles.tally import Indices, Tally, parts_in_order
from workbench.declare.errors import quoted
from workbench.kernels.layout import Floats

LEVEL = 0.001  # strict, since it is asked of every log and most are sound
_MOST_GROUPS = 50
_SLACK = 0.05  # of a mean weight, which rounded propensities explain


def shares(log: Log) -> Floats:
    """Each row's propensity under a fixed split: its arm's share of the rows."""
    pulls = np.bincount(log.arms.codes, log.weight)
    return np.asarray((pulls / pulls.sum())[log.arms.codes])


def why_not_even(log: Log) -> str:
    """How the log departs from a fixed and even split; empty if it does not."""
    from scipy.special import chdtrc

    if reason := why_not_fixed(log):
        return reason
    pulls = np.bincount(log.arms.codes, log.weight)
    arms = len(pulls)
    if arms < 2 or chdtrc(arms - 1, pulls.var() * arms / pulls.mean()) > LEVEL:
        return ""
    most = int(pulls.argmax())
    share = f"{pulls[most] / pulls.sum():.1%} of the rows"
    return f"{quoted(log.arms.names[most])} has {share}, where an even split gives {1 / arms:.1%}"


def why_not_fixed(log: Log) -> str:
    """What the arms' shares depend on, if anything."""
    if name := steering_column(log):
        return f"the arms' shares depend on {quoted(name)}"
    parts = parts_in_order(len(log.arms.names), log.arms.codes, log.reward, log.weight, log.row)
    return "the arms' shares move over time" if _shares_differ(log, parts, LEVEL) else ""


def steering_column(log: Log) -> str:
    """A column of the context that the arms' shares depend on; empty if there is none."""
    if log.context is None:
        return ""
    level = LEVEL / len(log.context.columns)
    for name in log.context.columns:
        if _shares_differ(log, log.context.groups(name, _MOST_GROUPS).codes, level):
            return name
    return ""


def _shares_differ(log: Log, group: Indices, level: float) -> bool:
    """Groups too small to hold each arm a few times are taken as one."""
    arms = len(log.arms.names)
    sizes = np.bincount(group, log.weight)
    large = sizes >= 5 * arms
    group = np.where(large, np.cumsum(large), 0)[group]
    counts = np.bincount(group * arms + log.arms.codes, log.weight, (large.sum() + 1) * arms)
    pulls = counts.reshape(-1, arms).astype(np.float64)
    return evidence.shares_moved(Tally(pulls, pulls, pulls), level)


def misfit(log: Log) -> str:
    """Says so if the rows of an arm, each counted 1/propensity times, do not add up to the log."""
    if log.chance is None:
        return ""
    counts = np.ones(len(log.reward)) if log.weight is None else log.weight
    total = counts.sum()
    weights = 1 / log.chance
    means = np.bincount(log.arms.codes, counts * weights) / total
    squares = np.bincount(log.arms.codes, counts * weights**2) / total
    is_off = weights_are_off(means, squares, total, len(means))
    if not is_off.any():
        return ""
    arm = int((np.abs(np.log(means)) * is_off).argmax())
    cause = "some visitors could hardly get it" if means[arm] < 1 else "rows are missing"
    name = quoted(log.arms.names[arm])
    return (
        f"By their propensities, the rows of {name} stand for {means[arm]:.0%} of all rows, not "
        f"100%. Either {cause}, or the chances are wrong."
    )


def weights_are_off(mean: Floats, square: Floats, rows: float, comparisons: int) -> Flags:
    """Importance weights average 1. `mean` and `square` are their mean and their mean square."""
    from scipy.special import ndtri

    with np.errstate(all="ignore"):
        # The spread that a mean of 1 would have, were there more rows like those seen.
        variance = np.maximum(np.maximum(square / mean - 1, square - mean**2), 0)
    reach = -ndtri(LEVEL / 2 / comparisons) * np.sqrt(variance / rows)
    return np.asarray(np.abs(mean - 1) > reach + _SLACK)
