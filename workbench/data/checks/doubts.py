"""Warnings that the means observed in a file may not be the arms' true means."""

import numpy as np

from workbench.base.declare.errors import quoted
from workbench.data.checks.assignment import misfit
from workbench.data.model.log import Log
from workbench.data.model.wide import Wide
from workbench.data.tables.table import Floats, Whole
from workbench.stats.equality import chance_if_equal, chance_if_equal_in_rows
from workbench.stats.segments import chance_if_alike
from workbench.stats.tally import MOST_CELLS
from workbench.stats.winners import ALPHA, Contest

NOISE = "The file cannot tell its arms apart: chance alone often gives gaps this large."
ALIKE = (
    "The file cannot tell whether its segments prefer different arms: chance alone often gives "
    "differences this large."
)


def doubt_of_means(measured: Log | Wide, is_loss: bool) -> str:
    """Return a warning if the arms' means may be biased or differ only by chance, or ""."""
    log = measured if isinstance(measured, Log) else measured.as_log()
    rewards = log.rewards.negated() if is_loss else log.rewards
    whole = rewards.tally()
    is_list_of_means = (whole.count <= 1).all() and not np.isin(log.reward, (0, 1)).all()
    if rewards.arms <= 1 or is_list_of_means:
        return ""
    if found := misfit(log):
        return found
    if log.period and len(log.period.names) * rewards.arms <= MOST_CELLS:
        within = Contest(whole, rewards.tally(log.period.codes), rewards.values, is_within=True)
        leader = int(whole.mean.argmax())
        if within.lifts(leader).value[within.leader] > 0:
            ahead, really = (quoted(log.arms.names[arm]) for arm in (leader, within.leader))
            return (
                f"The file's means mislead: {ahead} is ahead overall, but {really} leads within "
                f"the periods of {quoted(log.about.period)}."
            )
    if (
        isinstance(measured, Wide)
        and not rewards.values
        and measured.values.size == len(log.reward)
    ):
        chance = chance_if_equal_in_rows(measured.values)
    else:
        chance = chance_if_equal(whole[0], rewards.values)
    return NOISE if chance > ALPHA else ""


def doubt_of_segments(log: Log, segment: Whole, shares: Floats) -> str:
    """Return a warning if the means by segment may be biased or differ only by chance, or "".

    Args:
        log: the rows, with some of every arm in every segment.
        segment: each entry's segment.
        shares: each segment's share of the rows.
    """
    if log.rewards.arms <= 1 or misfit(log):
        return misfit(log)
    cells = log.rewards.tally(segment)
    arms = cells.standardised(shares)
    leader = int(arms.mean.argmax())
    if (cells.mean[:, leader] < cells.mean.max(1)).any():
        return ALIKE if chance_if_alike(cells, leader) > ALPHA else ""
    return NOISE if chance_if_equal(arms, log.rewards.values) > ALPHA else ""
