"""Testbeds whose means follow a weighted sum of the context."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.base.declare import Slider, param, refuse
from workbench.data.model.context import MOST_FEATURES
from workbench.data.observed import MOST_ARMS
from workbench.kernels.lanes import Bits, State, fma
from workbench.kernels.layout import Constants, Floats, Shapes
from workbench.kernels.streams import fork, normal, uniform
from workbench.testbeds.contextual import Synthetic, check_rows
from workbench.testbeds.family import check_names, count_param, names_param
from workbench.testbeds.offers import Offering
from workbench.testbeds.problem import Feature, Interval, numbered_features
from workbench.testbeds.rules import TestbedRules
from workbench.testbeds.weighing import sigmoid, sigmoids, weigh

_DEFAULT_ARMS = 5
_DEFAULT_FEATURES = 2


def _place_weights(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        weights = s.weights[a]
        for j in range(len(weights)):
            at = a * len(weights) + j
            if len(s.given):
                weights[j] = s.given[at]
            else:
                weights[j] = s.weight_sd * normal(fork(luck, at))


def _move_linear(s: State, t: int, luck: Bits) -> bool:
    for j in range(len(s.context)):
        s.context[j] = fma(2.0, uniform(fork(luck, j)), -1.0)
    weigh(s.means, s.weights, s.context)
    return True


def _move_logistic(s: State, t: int, luck: Bits) -> bool:
    _move_linear(s, t, luck)
    for a in range(s.arms):
        s.means[a] = sigmoid(s.means[a])
    return True


class _Weighted(Synthetic, Offering):
    arms: int | None = count_param(
        f"How many arms there are: one per row of weights, or else {_DEFAULT_ARMS}.", MOST_ARMS
    )
    features: int | None = count_param(
        f"d: how many numbers the context has. As the weights say, or else {_DEFAULT_FEATURES}.",
        MOST_FEATURES,
    )
    weights: tuple[tuple[float, ...], ...] | None = param(
        None,
        "A row for each arm: its intercept, then a weight for each feature.",
        forms="rows",
        unset="drawn for each run",
    )
    spread: float = param(
        1.0,
        "How much the arms differ: drawn weights are N(0, spread²/(d + 1)).",
        low=0,
        slider=Slider(0, 5),
    )
    labels: tuple[str, ...] | None = names_param("Names of the arms.")

    def check(self) -> None:
        super().check()
        if self.weights:
            self._check_weights(self.weights)
        check_names("labels", self.labels, self.arm_count(), "arms")

    def _check_weights(self, weights: tuple[tuple[float, ...], ...]) -> None:
        check_rows("weights", weights)
        arms = len(weights)
        features = len(weights[0]) - 1
        if not features:
            raise refuse("weights", "each row needs an intercept, then a weight for each feature")
        if features > MOST_FEATURES:
            reason = f"has {features:,} features; lower their number to {MOST_FEATURES:,}"
            raise refuse("weights", reason)
        if self.arms not in (None, arms):
            raise refuse("arms", f"is {self.arms}, but the weights have {arms} rows", arms=None)
        if self.features not in (None, features):
            reason = f"is {self.features}, but the weights have {features} after the intercept"
            raise refuse("features", reason, features=None)
        if self.spread != self.default("spread"):
            raise refuse("spread", "is for drawn weights, but these are listed", spread=1.0)

    def arm_count(self) -> int:
        return len(self.weights) if self.weights else self.arms or _DEFAULT_ARMS

    def arm_names(self) -> tuple[str, ...]:
        return self.labels or super().arm_names()

    def feature_count(self) -> int:
        return len(self.weights[0]) - 1 if self.weights else self.features or _DEFAULT_FEATURES

    def context_features(self) -> tuple[Feature, ...]:
        return numbered_features(self.feature_count())

    def shapes(self) -> Shapes:
        return {"weights": (self.arm_count(), 1 + self.feature_count())}

    def constants(self) -> Constants:
        weight_sd = self.spread / math.sqrt(1 + self.feature_count())
        return {"given": np.ravel(self.weights or ()), "weight_sd": weight_sd}

    def _sums_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        weights = drawn["weights"]
        return np.asarray(weights[:, 0] + contexts @ weights[:, 1:].T)

    def _sum_span(self) -> Interval:
        """Return a range that holds nearly all weighted sums. Each feature has the variance ⅓."""
        if not self.weights:
            features = self.feature_count()
            reach = 3 * self.spread * math.sqrt((1 + features / 3) / (1 + features))
            return -reach, reach
        intercepts, slopes = np.hsplit(np.array(self.weights), [1])
        reaches = np.minimum(abs(slopes).sum(axis=1), np.sqrt(3 * (slopes**2).sum(axis=1)))
        return float(min(intercepts[:, 0] - reaches)), float(max(intercepts[:, 0] + reaches))


class Linear(_Weighted):
    """Each arm's mean is linear in the context, so the borders between best arms are straight."""

    kind = "linear"
    title = "Linear"
    rule_text = "x is uniform on [−1, 1]ᵈ; R ~ N(w·(1, x), sd²)"
    sd: float = param(
        1.0, "Standard deviation of the rewards.", label="Reward sd", low=0, slider=Slider(0, 5)
    )

    def rules(self) -> TestbedRules:
        return self.rules_with(_place_weights, _move_linear)

    def reward_sd(self) -> float:
        return self.sd

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        return self._sums_at(contexts, drawn)

    def mean_span(self) -> Interval:
        return self._sum_span()


class Logistic(_Weighted):
    """Clicks or conversions whose chance depends on the context."""

    kind = "logistic"
    title = "Logistic"
    rule_text = "x is uniform on [−1, 1]ᵈ; R = 1 with probability σ(w·(1, x)), else 0"
    mean_range = (0.0, 1.0)

    def rules(self) -> TestbedRules:
        return self.rules_with(_place_weights, _move_logistic)

    def reward_sd(self) -> None:
        return None

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        return sigmoids(self._sums_at(contexts, drawn))

    def mean_span(self) -> Interval:
        low, high = sigmoids(np.array(self._sum_span()))
        return float(low), float(high)
