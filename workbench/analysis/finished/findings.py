"""From a file's pulls to what they show: the numbers, and the checks on them."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analysis.allocation import thompson_shares
from workbench.analysis.finished.comparing import Intervals, Lifts, Sample
from workbench.datafiles import assignment, evidence
from workbench.datafiles.log import Log
from workbench.datafiles.names import folded
from workbench.datafiles.observed import Pulls
from workbench.datafiles.tally import Tally, parts_in_order, tally
from workbench.declare import nearest, refuse
from workbench.declare.errors import quoted
from workbench.declare.typed_numbers import numbers
from workbench.kernels.layout import Floats

SPLIT_LEVEL = 0.01  # stricter than 5%, since it is asked of every test and most are sound
_CONTROL_NAMES = ("control", "baseline")
_MOST_CELLS = 2_000_000  # arms × periods


@dataclass(frozen=True)
class Split:
    """The check of how the traffic was shared."""

    planned: Floats  # shares
    found: Floats
    p_value: float
    was_given: bool

    @property
    def is_off(self) -> bool:
        return self.p_value < SPLIT_LEVEL


@dataclass(frozen=True)
class Findings:
    """Arrays have an entry for each arm."""

    labels: tuple[str, ...]
    control: int
    alpha: float  # the p-value that a winner needs
    is_rate: bool  # the rewards are 0 and 1
    pulls: Floats
    means: Intervals
    lifts: Lifts  # over the control
    leader: int
    behind: Lifts  # over the leader
    chance_best: Floats
    next_share: Floats
    split: Split
    is_split_wrong: bool  # it misses the planned one, which is even unless given
    periods: int  # how many the arms are compared within; 0 if they are pooled
    period_column: str | None
    rates_moved: bool
    lone_reward: str  # the sentence that names it
    is_noise: bool
    is_steady: bool  # no arm's rewards vary, so their noise is unknown
    is_weighted: bool  # by the propensities, which differ between an arm's rows
    misfit: str  # the sentence that says that they do not fit the log
    steered_by: str  # a column of the context that decided who got what, by unknown chances


def find(
    pulls: Pulls,
    control: str | None,
    split: Sequence[float] | str | None,
    period: str | None,
    log: Log | None = None,
    alpha: float = evidence.LEVEL,
) -> Findings:
    """`log` holds the same pulls, with any propensities and context. The rest are `analyse`'s."""
    labels = pulls.labels
    if len(labels) < 2:
        raise refuse("arm", f"the file has only the arm {quoted(labels[0])}; a test needs two")
    reference = control_among(labels, control)
    periods = _tally_periods(pulls)
    is_rate = bool(((pulls.reward == 0) | (pulls.reward == 1)).all())
    values = (0.0, 1.0) if is_rate else evidence.two_values(pulls.reward)
    sample = Sample(periods, values, evidence.shares_moved(periods))
    pooled = sample.pooled
    entries = (pulls.arm, pulls.reward, pulls.weight, pulls.row)
    is_weighted = bool(log and log.is_skewed)
    noise_level = max(alpha, evidence.LEVEL)  # a gap that only misses a strict limit is no noise
    if log and is_weighted:
        sample = Sample(log.fair_tally(np.zeros(len(log.reward), np.int8)), values, within=False)
        is_noise = evidence.is_tally_noise(sample.pooled, values, noise_level)
        split = pooled.pulls.tolist()
    else:
        is_noise = not sample.within and evidence.is_noise(pooled, *entries, noise_level)
    if log and log.chance is not None and split is None:
        split = (np.bincount(pulls.arm, log.chance) / np.bincount(pulls.arm)).tolist()
    steered_by = assignment.steering_column(log) if log and not is_weighted else ""
    if folded(steered_by) == folded(period or ""):
        steered_by = ""  # the arms are compared within its values
    lifts = sample.lifts(reference)
    leader = int(np.nan_to_num(lifts.value, nan=-np.inf).argmax())
    if not lifts.value[leader] > 0:
        leader = reference
    is_steady = not is_rate and not pooled.squares.any()
    checked_split = _check_split(pooled.pulls, split)
    # A split that moved over time was never meant to be even.
    is_split_wrong = checked_split.is_off and (checked_split.was_given or not sample.within)
    lone_reward = evidence.lone_reward(labels, pooled, *entries)
    misfit = assignment.misfit(log) if log else ""
    if is_steady or is_split_wrong or lone_reward or misfit or steered_by:
        chance_best = np.full(len(labels), np.nan)  # or the next shares would name a winner
    else:
        chance_best = sample.chance_best(reference)
    return Findings(
        labels=labels,
        control=reference,
        alpha=alpha,
        is_rate=is_rate,
        pulls=pooled.pulls,
        means=sample.means,
        lifts=lifts,
        leader=leader,
        behind=sample.lifts(leader),
        chance_best=chance_best,
        next_share=_next_share(chance_best),
        split=checked_split,
        is_split_wrong=is_split_wrong,
        periods=int(periods.pulls.any(1).sum()) if sample.within else 0,
        period_column=period,
        rates_moved=sample.within and evidence.rates_moved(periods),
        lone_reward=lone_reward,
        is_noise=is_noise,
        is_steady=is_steady,
        is_weighted=is_weighted,
        misfit=misfit,
        steered_by=steered_by,
    )


def control_among(labels: Sequence[str], control: str | None) -> int:
    """Its index. By default it is the arm that is named like one, or else the first."""
    if control is None:
        named = (at for at, label in enumerate(labels) if label.casefold() in _CONTROL_NAMES)
        return next(named, 0)
    if str(control) not in labels:
        hint = nearest(str(control), labels[:50])
        raise refuse("control", f"no arm is named {quoted(str(control))}; {hint}")
    return labels.index(str(control))


def _tally_periods(pulls: Pulls) -> Tally:
    arms = len(pulls.labels)
    if pulls.period is None:
        period = parts_in_order(arms, pulls.arm, pulls.reward, pulls.weight, pulls.row)
        return tally(arms, pulls.arm, pulls.reward, pulls.weight, period)
    if len(pulls.period.names) * arms > _MOST_CELLS:
        reason = f"{len(pulls.period.names):,} periods are too many for {arms:,} arms"
        raise refuse("period", f"{reason}; use longer ones, such as weeks")
    return tally(arms, pulls.arm, pulls.reward, pulls.weight, pulls.period.codes)


def _next_share(chance_best: Floats) -> Floats:
    """An arm that could not be compared gets an even share."""
    arms = len(chance_best)
    is_known = ~np.isnan(chance_best)
    return thompson_shares(np.where(is_known, chance_best * is_known.sum() / arms, 1 / arms))


def _check_split(pulls: Floats, given: Sequence[float] | str | None) -> Split:
    from scipy.special import chdtrc

    planned = np.ones(len(pulls)) if given is None else _shares(given, len(pulls))
    planned /= planned.sum()
    expected = planned * pulls.sum()
    p_value = chdtrc(len(pulls) - 1, ((pulls - expected) ** 2 / expected).sum())
    return Split(planned, pulls / pulls.sum(), float(p_value), given is not None)


def _shares(given: Sequence[float] | str, arms: int) -> Floats:
    parts: Sequence[float | str] = given
    if isinstance(given, str):
        parts = numbers(given.translate(str.maketrans(":/", ";;", "%")), fewest=arms)
    with contextlib.suppress(ValueError, TypeError):
        shares = [float(part) for part in parts]
        if len(shares) == arms and all(0 < share < math.inf for share in shares):
            return np.array(shares)
    example = ",".join(["80", *["10"] * min(arms - 1, 4)]) if arms > 2 else "90,10"
    raise refuse("split", f"needs a share above 0 for each of the {arms:,} arms, as in {example}")
