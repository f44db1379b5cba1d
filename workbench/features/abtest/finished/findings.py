"""Calculating a finished test's results: means, lifts, p-values and the winner."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.declare import Question, refuse
from workbench.data.tables import names
from workbench.data.tables.table import Floats
from workbench.features.abtest.finished.facts import Facts
from workbench.features.abtest.finished.flaws import Flaw, find_flaw
from workbench.stats.intervals import share_interval
from workbench.stats.lifts import Lifts
from workbench.stats.shares import next_shares
from workbench.stats.tally import MOST_CELLS, Rewards, ratio
from workbench.stats.winners import Contest, corrected, is_ahead_of_control
from workbench.testbeds.data_keys import LESS

_HUGE = 6  # an outlier is this many standard deviations from the other rewards


@dataclass(frozen=True)
class Intervals:
    """A value and its 95% confidence interval for each variant."""

    value: Floats
    low: Floats
    high: Floats

    def of(self, arm: int) -> tuple[float, float, float]:
        return float(self.value[arm]), float(self.low[arm]), float(self.high[arm])


class Findings:
    """The numerical results of a finished A/B test. Arrays have a value for each variant.

    Means and lifts keep the file's sign, even if less is better.
    """

    def __init__(self, facts: Facts) -> None:
        if facts.questions:
            raise Question(*facts.questions)
        self.facts = facts
        self.labels = facts.variants
        self.alpha = facts.data.alpha
        self.control = facts.control
        self.reference = self.control or 0  # the variant that lifts are measured from
        self._min_share = facts.min_share
        self.sign = -1 if facts.better == LESS else 1
        self.rewards = _rewards_of(facts)
        log = facts.log
        self._period = log.period.codes if log.period else None
        if log.period and len(log.period.names) * len(self.labels) > MOST_CELLS:
            reason = f"{len(log.period.names):,} periods are too many for {len(self.labels):,} arms"
            raise refuse("period", f"{reason}; use longer ones, such as weeks")
        counts = self.rewards.counts(self._period)
        self.pulls: Floats = counts.sum(0)
        self.periods = len(counts) if facts.is_within and len(counts) > 1 else 0
        self.flaw: Flaw | None = find_flaw(facts, counts)
        # A bandit gives more traffic to a variant that starts well by chance. That biases the
        # totals, and only periods or propensities can correct it.
        self.are_bandit_totals = facts.is_adaptive and not self.periods and log.chance is None
        self._contest = self._contest_of(self.rewards)
        self.leader = self._contest.leader
        self.winner, self.beats_control = self._judge(self._contest)

    def _contest_of(self, rewards: Rewards) -> Contest:
        gains = rewards.negated() if self.sign < 0 else rewards
        whole = gains.tally()
        periods = whole if self._period is None else gains.tally(self._period)
        return Contest(whole, periods, gains.values, self.facts.is_within, self.facts.is_adaptive)

    def _judge(self, contest: Contest) -> tuple[int | None, list[int]]:
        """Return the winner, and the variants that beat the control, the best first."""
        if self.flaw or self.are_bandit_totals:
            return None, []
        winner = contest.winner(self.alpha)
        if self.control is None:
            return winner, []
        lifts = contest.lifts(self.control)
        beats = is_ahead_of_control(lifts, len(self.labels), self.alpha)
        if winner not in (None, self.control):
            beats[winner] = True
        return winner, sorted(np.flatnonzero(beats).tolist(), key=lambda arm: -lifts.value[arm])

    def gains(self, reference: int) -> Lifts:
        """Return each variant's lift over the variant `reference`. Positive means better."""
        lifts = self._contest.lifts(reference)
        return replace(lifts, error=lifts.error * np.nan) if self.are_bandit_totals else lifts

    @functools.cached_property
    def lifts(self) -> Intervals:
        gains = self.gains(self.reference)
        lift, margin = self.sign * gains.value + 0.0, gains.margin
        return Intervals(lift, *self.ends_of(lift, margin))

    def ends_of(self, lift: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """Return lift ± margin, clipped to the largest difference that two rates can have."""
        most = np.ptp(self.rewards.values) if self.rewards.values else np.inf
        return np.maximum(lift - margin, -most), np.minimum(lift + margin, most)

    @functools.cached_property
    def p_values(self) -> Floats:
        return corrected(self.gains(self.reference).p_value, len(self.labels))

    @functools.cached_property
    def means(self) -> Intervals:
        """The means of the whole file, with Wilson's interval for rates and else Student's."""
        from scipy.special import stdtrit

        whole = self._contest.whole[0]
        mean = np.where(whole.count > 0, self.sign * whole.mean + 0.0, np.nan)
        if values := self.rewards.values:
            low, span = values[0], values[1] - values[0]
            ends = share_interval(np.clip((mean - low) / span, 0, 1), np.maximum(whole.count, 1))
            return Intervals(mean, low + span * ends[0], low + span * ends[1])
        # An arm whose rewards are all equal gets the pooled variance, since its own 0 is likely an
        # accident of the sample.
        common = ratio(whole.squares.sum(), np.maximum(whole.count - 1, 0).sum())
        variance = np.where(whole.squares > 0, whole.variance, common)
        freedom = np.where(whole.count > 1, np.maximum(whole.count - 1, 1), np.nan)
        margin = stdtrit(freedom, 0.975) * np.sqrt(ratio(variance, whole.count))
        return Intervals(mean, mean - margin, mean + margin)

    @functools.cached_property
    def chance_best(self) -> Floats:
        """Each variant's probability of being the best. All are NaN if the test has a flaw."""
        return np.full(len(self.labels), np.nan) if self.flaw else self._contest.chance_best()

    @functools.cached_property
    def next_share(self) -> Floats:
        return self.chance_best if self.flaw else next_shares(self.chance_best, self._min_share)

    @functools.cached_property
    def is_percent(self) -> bool:
        """Whether the means are proportions, such as conversion rates, to be shown in percent."""
        log = self.facts.log
        if log.trials is None or self.facts.metric in names.AMOUNTS:
            return self.rewards.values == (0, 1)
        return bool(log.reward.min() >= 0 and log.reward.max() <= 1)

    @property
    def do_periods_vary(self) -> bool:
        """Whether the lifts vary from period to period more than chance allows."""
        return bool(self.gains(self.reference).vary.any())

    def deciding_entry(self) -> tuple[int, int | None] | None:
        """Find a single outlier that changes the verdict, or return None if there is none.

        The result is the outlier's index in the log, and the winner without it (or None).
        """
        rewards = self.rewards
        size = len(rewards.reward)
        if rewards.values or rewards.repeats is not None or size < 4:
            return None
        squares = (rewards.reward - rewards.reward.mean()) ** 2
        at = int(squares.argmax())
        own = squares[at] * size / (size - 1)
        if own * (size - 2) <= _HUGE**2 * (squares.sum() - own):
            return None
        repeats = np.ones(size)
        repeats[at] = 0.0
        winner, beats = self._judge(self._contest_of(replace(rewards, repeats=repeats)))
        is_same = winner == self.winner and set(beats) == set(self.beats_control)
        return None if is_same else (at, winner)


def _rewards_of(facts: Facts) -> Rewards:
    log = facts.log
    rewards = log.rewards
    if log.arms.names != facts.variants:  # some have no rows
        places = np.array([facts.variants.index(name) for name in log.arms.names])
        rewards = replace(rewards, arms=len(facts.variants), arm=places[rewards.arm])
    are_single = log.trials is None and log.variance is None
    if are_single and not rewards.values and log.reward[0] in (0, 1) and not np.ptp(log.reward):
        return replace(rewards, values=(0.0, 1.0))  # nobody has converted yet
    if rewards.values != (0, 1) and log.weight is None and len(log.reward) <= len(log.arms.names):
        return replace(rewards, values=None)  # two arms' totals are not a binary outcome
    return rewards
