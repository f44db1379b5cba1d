"""Deciding which arm of a test wins, and which arms beat the control. Here more is better."""

import functools
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from workbench.stats.intervals import NORMAL_95, Floats
from workbench.stats.largest import chance_largest_beta, chance_largest_normal
from workbench.stats.lifts import FEWEST_PERIODS, Lifts, allow_for_periods, compare
from workbench.stats.tally import Tally

ALPHA = 0.05
Flags = NDArray[np.bool_]


def is_beaten(behind: Lifts, alpha: float) -> Flags:
    """Tell which arms are behind the reference arm at the level `alpha`.

    An arm wins if it beats every other arm in this test. That needs no correction for the number of
    arms (Hung and Fithian, 2019), since all the tests must pass and not just one.
    """
    return (behind.value < 0) & (behind.p_value <= alpha)


def corrected(p_value: Floats, arms: int) -> Floats:
    """Return Bonferroni-corrected p-values for comparing every other arm with the control."""
    return np.minimum(p_value * (arms - 1), 1)


def is_ahead_of_control(lifts: Lifts, arms: int, alpha: float) -> Flags:
    """Tell which arms are significantly ahead of the control, after Bonferroni's correction."""
    return (lifts.value > 0) & (corrected(lifts.p_value, arms) <= alpha)


@dataclass(frozen=True)
class Contest:
    """Compares the arms of an A/B test: their lifts, the leader and the winner."""

    whole: Tally  # all rows as one group
    periods: Tally
    values: tuple[float, float] | None  # (low, high) if the rewards have only two values
    is_within: bool = False  # whether arms are compared period by period
    is_adaptive: bool = False
    _known: dict[int, Lifts] = field(default_factory=dict, repr=False)

    def lifts(self, reference: int) -> Lifts:
        """Return every arm's lift over the arm with this index."""
        if reference not in self._known:
            column = np.s_[:, reference : reference + 1]
            cells = self.periods if self.is_within else self.whole
            found = compare(cells, cells[column], bool(self.values), self.is_adaptive)
            if len(self.periods.count) >= FEWEST_PERIODS:
                periods = self.periods
                found = allow_for_periods(found, periods, periods[column], self.is_adaptive)
            found.value[reference] = np.nan
            self._known[reference] = found
        return self._known[reference]

    @functools.cached_property
    def _busiest(self) -> int:
        """The arm with the most data, which is the best yardstick for the others."""
        return int(np.lexsort((self.whole.mean[0], self.whole.count[0]))[-1])

    @functools.cached_property
    def leader(self) -> int:
        """The index of the arm that no other arm is ahead of.

        Comparisons within periods can form a circle, and then it is the last arm tried.
        """
        leader = self._busiest
        for _ in range(self.whole.count.size):
            lifts = np.fmax(self.lifts(leader).value, 0)
            if not lifts.any():
                break
            leader = int(lifts.argmax())
        return leader

    def winner(self, alpha: float) -> int | None:
        """Return the arm that beats every other at the level `alpha`, or None."""
        beaten = is_beaten(self.lifts(self.leader), alpha)
        return self.leader if beaten.sum() == len(beaten) - 1 else None

    def chance_best(self) -> Floats:
        """Return each arm's probability of being the best, or NaN if it cannot be compared."""
        hub = self._busiest
        lifts = self.lifts(hub)
        known = ~np.isnan(lifts.value if self.values else lifts.value + lifts.error)
        chances = np.full(len(known), np.nan)
        if not known.any():
            return chances
        rival = int(np.where(known, lifts.value, -np.inf).argmax())
        lift, count = lifts.value.copy(), lifts.count.copy()
        known[hub], lift[hub], count[hub] = True, 0.0, lifts.reference_count[rival]
        if self.values:
            chances[known] = self._chance_best_rate(lift[known], count[known])
        else:
            # Each pair's variance is shared out between its two arms, the smaller taking more.
            variance = (lifts.margin / NORMAL_95) ** 2
            own = variance * lifts.reference_count / np.fmax(lifts.count + lifts.reference_count, 1)
            own[hub] = variance[rival] - own[rival]
            chances[known] = chance_largest_normal(lift[known], np.sqrt(own[known]))
        return chances

    def _chance_best_rate(self, lift: Floats, count: Floats) -> Floats:
        """Return each arm's probability of having the best rate, from Beta posteriors.

        The prior's mean is the rate of all arms together, so an untried arm is not assumed to be at
        50%.
        """
        assert self.values
        low, high = self.values
        totals, rates = self.whole.count[0], (self.whole.mean[0] - low) / (high - low)
        common = (totals @ rates + 1) / (totals.sum() + 2)
        strength = 1 / min(common, 1 - common)
        rate = np.clip(rates[self._busiest] + lift / (high - low), 0, 1)
        return chance_largest_beta(
            strength * common + count * rate, strength * (1 - common) + count * (1 - rate)
        )
