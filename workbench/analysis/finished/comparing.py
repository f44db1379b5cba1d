"""Each arm's mean, and its lift over another arm, with 95% intervals and p-values."""

import functools
from dataclasses import dataclass

import numpy as np

from workbench.agents.largest import chance_largest_normal
from workbench.analysis.allocation import chance_best_rate
from workbench.datafiles.tally import Tally, lifts_within, shared_weights
from workbench.intervals import NORMAL_95, share_interval
from workbench.kernels.layout import Floats

_MANY = 50  # successes and failures in both arms, from which the normal curve is close enough
_MOST_EXACT = 100_000  # pulls
_BORROWED = 2  # pulls' worth of its period's variance that a small cell is given


@dataclass(frozen=True)
class Intervals:
    """An entry for each arm."""

    value: Floats
    low: Floats
    high: Floats

    def of(self, arm: int) -> tuple[float, float, float]:
        return float(self.value[arm]), float(self.low[arm]), float(self.high[arm])


@dataclass(frozen=True)
class Lifts(Intervals):
    """Each arm's mean less one arm's. NaN for that arm itself, and for any that never met it."""

    p_value: Floats  # two-sided, times the number of other arms (Bonferroni)


@dataclass(frozen=True)
class Sample:
    """A test's data.

    Args:
        periods: its tally.
        values: the lower and the higher reward, if it has only two.
        within: whether arms are compared period by period.
    """

    periods: Tally
    values: tuple[float, float] | None
    within: bool

    @functools.cached_property
    def pooled(self) -> Tally:
        return self.periods.pooled()

    @functools.cached_property
    def means(self) -> Intervals:
        """Over all periods: Wilson's interval for two rewards, and otherwise Student's."""
        from scipy.special import stdtrit

        pulls = self.pooled.pulls
        if self.values:
            rate = self._hits / pulls
            ends = (rate, *share_interval(rate, pulls))
            return Intervals(*(self.values[0] + self._step * end for end in ends))
        mean = self.pooled.mean
        margin = stdtrit(np.maximum(pulls - 1, 1), 0.975) * np.sqrt(self._variance / pulls)
        return Intervals(mean, mean - margin, mean + margin)

    def lifts(self, reference: int) -> Lifts:
        """Of every arm over the arm with this index."""
        if self.within:
            lift = lifts_within(self.periods, reference)
            variance = np.add(*self._variances_within(reference))
            found = _by_t(lift, variance, self.pooled.pulls.sum() - self.periods.pulls.size)
        elif self.values:
            found = self._lifts_of_rates(reference)
        else:
            found = self._welch(reference)
        is_other = np.arange(len(found.value)) != reference
        p_value = np.minimum(found.p_value * is_other.sum(), 1)
        columns = (found.value, found.low, found.high, p_value)
        return Lifts(*(np.where(is_other, column, np.nan) for column in columns))

    def chance_best(self, control: int) -> Floats:
        """NaN for an arm that never ran beside the `control`."""
        if not self.within and self.values:
            return chance_best_rate(self._hits, self.pooled.pulls)
        if not self.within:
            return chance_largest_normal(
                self.pooled.mean, np.sqrt(self._variance / self.pooled.pulls)
            )
        lift = lifts_within(self.periods, control)
        variance, _ = self._variances_within(control)
        met = ~np.isnan(lift)
        chances = np.full(len(lift), np.nan)
        if met.sum() > 1:
            chances[met] = chance_largest_normal(lift[met], np.sqrt(variance[met]))
        return chances

    @property
    def _step(self) -> float:
        return self.values[1] - self.values[0] if self.values else 1.0

    @functools.cached_property
    def _hits(self) -> Floats:
        """Of the higher reward. They are whole, unless the file gave rounded rates."""
        assert self.values
        hits = self.pooled.pulls * (self.pooled.mean - self.values[0]) / self._step
        return np.asarray(hits.round(6).clip(0, self.pooled.pulls))

    @functools.cached_property
    def _variance(self) -> Floats:
        """An arm that shows no spread has merely missed it, and takes that of the others."""
        pooled = self.pooled
        common = pooled.squares.sum() / max(np.maximum(pooled.pulls - 1, 0).sum(), 1)
        return np.where(pooled.squares > 0, pooled.variance, common)

    def _welch(self, reference: int) -> Lifts:
        parts = self._variance / self.pooled.pulls
        weighed = parts**2 / np.maximum(self.pooled.pulls - 1, 1)
        variance = parts + parts[reference]
        with np.errstate(invalid="ignore"):  # where no reward varies
            freedom = variance**2 / (weighed + weighed[reference])
        return _by_t(self.pooled.mean - self.pooled.mean[reference], variance, freedom)

    def _lifts_of_rates(self, reference: int) -> Lifts:
        """The usual z-test; with few successes or failures, Newcombe's interval and Fisher's p."""
        hits = self._hits
        pulls = self.pooled.pulls
        rate = hits / pulls
        lift = rate - rate[reference]
        parts = rate * (1 - rate) / pulls
        usual = _by_t(lift, parts + parts[reference], np.inf)
        low, high = share_interval(rate, pulls)
        below = np.hypot(rate - low, high[reference] - rate[reference])
        above = np.hypot(high - rate, rate[reference] - low[reference])
        rarer = np.minimum(hits, pulls - hits)
        is_few = np.minimum(rarer, rarer[reference]) < _MANY
        p_value = usual.p_value.copy()
        counts = np.column_stack([hits, pulls - hits]).round().astype(np.int64)
        for arm in np.flatnonzero(is_few).tolist():
            p_value[arm] = _exact_p(*counts[[arm, reference]].ravel().tolist())
        return Lifts(
            self._step * lift,
            self._step * np.where(is_few, lift - below, usual.low),
            self._step * np.where(is_few, lift + above, usual.high),
            p_value,
        )

    def _variances_within(self, reference: int) -> tuple[Floats, Floats]:
        """Of each arm's side of its lift, and of the `reference` arm's side."""
        periods = self.periods
        freedom = np.maximum(periods.pulls - 1, 0)
        overall = max(self._variance.mean(), 1e-12 * self._step**2 if self.values else 0.0)
        of_period = (periods.squares.sum(1) + _BORROWED * overall) / (freedom.sum(1) + _BORROWED)
        of_cell = (periods.squares + _BORROWED * of_period[:, None]) / (freedom + _BORROWED)
        of_mean = of_cell / np.where(periods.pulls > 0, periods.pulls, np.inf)
        weights = shared_weights(periods, reference) ** 2
        return (weights * of_mean).sum(0), (weights * of_mean[:, [reference]]).sum(0)


def _by_t(lift: Floats, variance: Floats, freedom: Floats | float) -> Lifts:
    from scipy.special import stdtr, stdtrit

    error = np.sqrt(variance)
    freedom = np.maximum(freedom, 1)
    reach = np.where(np.isinf(freedom), NORMAL_95, stdtrit(freedom, 0.975))
    with np.errstate(all="ignore"):
        p_value = 2 * stdtr(freedom, -np.abs(lift) / error)
    return Lifts(lift, lift - reach * error, lift + reach * error, p_value)


@functools.lru_cache(maxsize=4096)
def _exact_p(hits: int, misses: int, other_hits: int, other_misses: int) -> float:
    from scipy import stats

    table = np.array([[hits, misses], [other_hits, other_misses]])
    if table.sum() <= _MOST_EXACT:
        return float(stats.fisher_exact(table).pvalue)
    # Fisher's test is slow on so many. Its limit deals the smallest margin out with replacement.
    if table.sum(0).min() < table.sum(1).min():
        table = table.T
    smallest = table[table.sum(1).argmin()]
    if not smallest.sum():
        return 1.0
    share = table[:, 0].sum() / table.sum()
    return float(stats.binomtest(int(smallest[0]), int(smallest.sum()), share).pvalue)
