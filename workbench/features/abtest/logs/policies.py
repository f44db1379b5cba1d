"""Off-policy evaluation: estimating from a log what other policies would have earned.

The estimators are inverse propensity scoring (IPS), its self-normalised form (SNIPS), and the
doubly robust estimator (DR).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.data_table import Table, table
from workbench.data.tables.table import Floats, Whole
from workbench.features.abtest.logs.regression import Regression
from workbench.features.abtest.logs.rows import Rows
from workbench.features.abtest.logs.terms import Terms
from workbench.results.estimates import Estimate
from workbench.stats.weights import weights_are_off

LOGGED, UNIFORM, LEARNED, TARGET = "logged", "uniform", "learned", "target"
ESTIMATORS = ("ips", "snips", "dr")
FEWEST_EFFECTIVE = 30
NO_OVERLAP, UNUSABLE = "no overlap", "unusable"
PARTIAL_OVERLAP, OVERWEIGHT, NOT_FIXED = "partial overlap", "weights too large", "split not fixed"
# Each fold's policy is learned from the folds on which the other policies are evaluated. If the
# policies only fit noise, that doubles the variance of their mean.
_CROSS_FIT_REACH = math.sqrt(2)
_NOTHING = Estimate(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Policy:
    name: str
    values: dict[str, Estimate]  # by estimator
    rows: float  # the number of rows where the policy might have chosen the logged arm
    effective_rows: float
    flaw: str  # why the estimates have no confidence interval, or ""

    @property
    def value(self) -> Estimate:
        """The doubly robust estimate of the policy's mean reward, which reports show."""
        return self.values["dr"]


@dataclass(frozen=True)
class Evaluation:
    logged: Policy
    uniform: Policy
    always: Sequence[Policy]  # for each arm
    learned: Policy
    target: Policy | None
    best_arm: int | None  # the best arm whose estimate has no flaw, or None
    gain: Estimate  # of the learned policy over always pulling that arm
    is_gain_sure: bool  # at the level `alpha`
    alpha: float
    sign: int  # −1 if less is better
    learned_shares: Floats  # the share of the rows that the learned policy gives each arm

    @property
    def policies(self) -> list[Policy]:
        found = [self.logged, self.uniform, *self.always, self.learned]
        return [*found, self.target] if self.target else found

    @property
    def leans_on_unvalued(self) -> bool:
        """Whether the learned policy pulls an arm whose own value cannot be estimated.

        Its gain may then come from that arm alone, and not from using the context.
        """
        pairs = zip(self.always, self.learned_shares, strict=True)
        return any(policy.flaw and share > 0 for policy, share in pairs)

    @property
    def pays(self) -> bool:
        """Whether the learned policy surely beats the best single arm."""
        return self.is_gain_sure and not self.leans_on_unvalued

    def table(self) -> Table:
        pairs = [(policy, name) for policy in self.policies for name in ESTIMATORS]
        columns = {
            "policy": [policy.name for policy, _ in pairs],
            "estimator": [name for _, name in pairs],
            "value": [policy.values[name].mean for policy, name in pairs],
            "low": [policy.values[name].low for policy, name in pairs],
            "high": [policy.values[name].high for policy, name in pairs],
            "effective_rows": [policy.effective_rows for policy, _ in pairs],
            "rows": [policy.rows for policy, _ in pairs],
            "note": [policy.flaw for policy, _ in pairs],
        }
        return table(len(pairs), columns)


def evaluate(rows: Rows, names: Sequence[str], alpha: float, is_trusted: bool) -> Evaluation:
    """Estimate the mean reward of the logged, uniform, one-arm, learned and target policies.

    Args:
        rows: the log.
        names: the arms' names.
        alpha: the level at which the gain of personalising is judged.
        is_trusted: whether the propensities can be believed. If not, nothing has an interval.
    """
    judge = _Judge(rows, "" if is_trusted else NOT_FIXED)
    predicted = judge.predicted
    always = [judge.always(arm, f"always {name}") for arm, name in enumerate(names)]
    learned_weight = (predicted.choice == rows.arm) / rows.chance
    learned = judge.policy(LEARNED, learned_weight, predicted.chosen, predicted.logged)
    learned = replace(learned, values={k: judge.widened(one) for k, one in learned.values.items()})
    # For the logged and target policies, only the probability of the logged arm is known. So they
    # use the regression that ignores the arm.
    logged = judge.policy(LOGGED, np.ones(len(rows.arm)), predicted.shared, predicted.shared)
    of_target = None
    if rows.target is not None:
        weight = rows.target / rows.chance
        of_target = judge.policy(TARGET, weight, predicted.shared, predicted.shared)
    sound = [arm for arm, policy in enumerate(always) if not policy.flaw]
    best = max(sound, key=lambda arm: rows.sign * always[arm].value.mean, default=None)
    gain, is_sure = _NOTHING, False
    if best is not None and not learned.flaw:
        terms, extremes = judge.gain(learned_weight, best)
        low, high = terms.interval(*extremes)
        mean = rows.sign * (learned.value.mean - always[best].value.mean)
        is_sure = min(mean, terms.interval(*extremes, alpha / 2)[0]) > 0
        gain = Estimate(mean, min(low, mean), max(high, mean))
    return Evaluation(
        logged,
        judge.policy(UNIFORM, 1 / (rows.arms * rows.chance), predicted.uniform, predicted.logged),
        always,
        learned,
        of_target,
        best,
        gain,
        is_sure,
        alpha,
        rows.sign,
        np.bincount(predicted.choice, rows.count, rows.arms) / judge.total,
    )


class _Judge:
    """Estimates the values of policies from a log.

    Rewards are centred on their mean first, so that large rewards lose no precision.
    """

    def __init__(self, rows: Rows, flaw_of_all: str) -> None:
        self._rows = rows
        self._flaw_of_all = flaw_of_all
        self._by_arm = rows.by_arm()
        self._regression = Regression(rows, self._by_arm)
        self._origin = self._regression.origin
        self._reward = rows.reward - self._origin
        self._is_rate = bool(((rows.reward == 0) | (rows.reward == rows.sign)).all())
        # A reward of 1 is possible even if the log has no clicks.
        possible = np.array([0, rows.sign]) - self._origin if self._is_rate else self._reward
        self._lowest, self._highest = float(possible.min()), float(possible.max())
        self.predicted = self._regression.predict()
        self.total = float(rows.count.sum())

    def always(self, arm: int, name: str) -> Policy:
        """Estimate the value of always pulling `arm`. For speed, it reads only that arm's rows."""
        own = self._by_arm[arm]
        weight = 1 / self._rows.chance[own]
        count = self._rows.count[own]
        guess = self.predicted.logged[own]
        elsewhere = Terms(self.total, self.predicted.powers[:, arm]) - Terms.of(guess, count)
        robust = Terms.of(guess + weight * (self._reward[own] - guess), count) + elsewhere
        return self._judged(name, own, weight, robust)

    def policy(self, name: str, weight: Floats, expected: Floats, guess: Floats) -> Policy:
        """Estimate a policy's value from each row's importance `weight`.

        `expected` is the regression's predicted reward for the policy, and `guess` for the logged
        arm.
        """
        robust = Terms.of(expected + weight * (self._reward - guess), self._rows.count)
        own = np.flatnonzero(weight)
        return self._judged(name, own, weight[own], robust)

    def _judged(self, name: str, own: Whole, weight: Floats, robust: Terms) -> Policy:
        """Return a `Policy` with its IPS, SNIPS and doubly robust estimates.

        `own` lists the rows whose `weight` is not 0. `robust` has the doubly robust terms of all
        rows.
        """
        if not len(own):
            return Policy(name, dict.fromkeys(ESTIMATORS, _NOTHING), 0, 0.0, NO_OVERLAP)
        count = self._rows.count[own]
        reward = self._reward[own]
        origin, sign = self._origin, self._rows.sign
        weights = Terms.of(weight, count)
        total_weight, squares, _ = weights.powers
        effective = total_weight**2 / squares
        others = self.total - weights.count
        heaviest = float(weight.max())

        def reach(centre: float, weight: float) -> tuple[float, float]:
            return weight * (self._lowest - centre), weight * (self._highest - centre)

        plain = Terms.of(weight * (reward + origin) - origin, count) + Terms.equal(-origin, others)
        lightest = 0.0 if others > 0.5 else float(weight.min())
        extremes = [end - origin for one in (lightest, heaviest) for end in reach(-origin, one)]
        ips = (plain.mean, *plain.interval(min(extremes), max(extremes)))

        ratio = float((count * weight) @ reward / total_weight)
        scale = self.total / total_weight
        errors = Terms.of(scale * weight * (reward - ratio), count) + Terms.equal(0.0, others)
        below, above = errors.interval(*reach(ratio, scale * heaviest))
        snips = (ratio, ratio + below, ratio + above)

        centre = min(max(robust.mean, self._lowest), self._highest)
        dr = (centre, *robust.interval(*(centre + end for end in reach(centre, heaviest))))

        flaw = self._flaw(name, effective, total_weight / self.total, squares / self.total)
        values = {}
        for estimator, found in zip(ESTIMATORS, (ips, snips, dr), strict=True):
            value, *ends = (sign * (origin + one) for one in found)
            values[estimator] = self._estimate(value, min(ends), max(ends), flaw)
        return Policy(name, values, weights.count, float(effective), flaw)

    def _flaw(self, name: str, effective: float, mean_weight: float, mean_square: float) -> str:
        if effective < FEWEST_EFFECTIVE * (1 - 1e-9):
            return UNUSABLE
        if name == LOGGED:
            return ""
        moments = np.array(mean_weight), np.array(mean_square)
        if weights_are_off(*moments, self.total, self._rows.arms):
            return PARTIAL_OVERLAP if mean_weight < 1 else OVERWEIGHT
        return self._flaw_of_all

    def _estimate(self, value: float, low: float, high: float, flaw: str = "") -> Estimate:
        if abs(value) < 1e-12 * abs(self._origin):  # 0, apart from rounding error
            value = 0.0
        if flaw:
            return Estimate(value, math.nan, math.nan)
        if self._is_rate:
            low, high = max(low, 0.0), min(high, 1.0)
        return Estimate(value, min(low, value), max(high, value))

    def widened(self, estimate: Estimate) -> Estimate:
        if math.isnan(estimate.low):
            return estimate
        mean = estimate.mean
        low, high = (
            mean + _CROSS_FIT_REACH * (end - mean) for end in (estimate.low, estimate.high)
        )
        return self._estimate(mean, low, high)

    def gain(self, learned_weight: Floats, arm: int) -> tuple[Terms, tuple[float, float]]:
        """Return the learned policy's gain over `arm` as per-row terms, with their bounds.

        Rows on which the two agree add no variance. The interval is not widened for cross-fitting:
        the arm is picked in hindsight, which more than makes up for that.
        """
        rows = self._rows
        predicted = self.predicted
        weight = learned_weight - (rows.arm == arm) / rows.chance
        expected = predicted.chosen - self._regression.of_arm(arm)
        expected[predicted.choice == arm] = 0.0
        terms = Terms.of(expected + weight * (self._reward - predicted.logged), rows.count)
        weights = (weight.min(), weight.max())
        extremes = [one * end for one in weights for end in (self._lowest, self._highest)]
        return terms, (min(extremes), max(extremes))
