"""Testbeds whose arms resemble each other, so that one pull says something about them all."""

import functools
import math

import numpy as np

from workbench.base.declare import LARGEST, Slider, param, refuse
from workbench.data.model.context import MOST_FEATURES
from workbench.data.observed import MOST_ARMS
from workbench.kernels.lanes import Bits, State, lanes
from workbench.kernels.layout import Constants, Shapes
from workbench.kernels.streams import fork, normal
from workbench.testbeds import sphere
from workbench.testbeds.contextual import PlainRewards, check_rows
from workbench.testbeds.draws import Draw, NormalDraw
from workbench.testbeds.drifts import Drift, OwnMotion
from workbench.testbeds.family import (
    check_names,
    check_switch_rows,
    count_param,
    drift_param,
    names_param,
)
from workbench.testbeds.offers import Offering
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import Place, TestbedRules, drifting, stay
from workbench.testbeds.weighing import set_products, sigmoid, sigmoids

MOST_VALUES = 1_000_000  # arms × features
_DEFAULT_ARMS, _DEFAULT_FEATURES = 10, 5
_VECTOR_LUCK = -1  # the number of a random stream; those from 0 up draw the weights


class Featured(PlainRewards, Offering):
    """The base of testbeds that show a vector of features for each arm."""

    drift: Drift | None = drift_param()

    def motion(self) -> Drift | None:
        return self.drift

    def allowed_means(self) -> Interval:
        return self.bounds() or self.mean_range

    def check(self) -> None:
        super().check()
        check_switch_rows(self)

    def drifting_rules(self, place_vectors: Place, place_means: Place) -> TestbedRules:
        """Return the rules for arms whose feature vectors stay fixed while their means may drift.

        A run starts with `place_vectors` and `place_means`. An abrupt switch repeats only the
        latter.
        """
        move = drifting(self.drift.rule, place_means) if self.drift else stay
        return self.rules_with(_one_after_the_other(place_vectors, place_means), move)


@functools.cache
def _one_after_the_other(first: Place, second: Place) -> Place:
    def start(s: State, luck: Bits) -> None:
        first(s, luck)
        second(s, luck)

    return start


def _place_vectors(s: State, luck: Bits) -> None:
    if not len(s.given_vectors):
        sphere.draw_vectors(s, fork(luck, _VECTOR_LUCK))
        return
    for a in range(s.arms):
        for j in range(len(s.weights)):
            s.arm_features[a][j] = s.given_vectors[a * len(s.weights) + j]


def _set_means(s: State) -> None:
    set_products(s.means, s.arm_features, s.weights)
    if s.is_logistic:
        for a in range(s.arms):
            s.means[a] = sigmoid(s.means[a])


def _place_weights(s: State, luck: Bits) -> None:
    for j in range(len(s.weights)):
        s.weights[j] = lanes(s.given_weights[j]) if len(s.given_weights) else normal(fork(luck, j))
    _set_means(s)


def _renew_vectors(s: State, t: int, luck: Bits) -> bool:
    sphere.draw_vectors(s, fork(luck, _VECTOR_LUCK))
    _set_means(s)
    return True


class ArmFeatures(Featured):
    """The linear bandit: each arm has a vector of features, and all arms share their weights."""

    kind = "arm-features"
    kind_gives_way = True
    title = "Arms with features"
    rule_text = "Arm a has the vector v(a), and the mean θ·v(a)"
    arms: int | None = count_param(
        f"How many arms there are: one per listed vector, or else {_DEFAULT_ARMS}.", MOST_ARMS
    )
    features: int | None = count_param(
        f"d: how many numbers describe an arm. As the lists say, or else {_DEFAULT_FEATURES}.",
        MOST_FEATURES,
    )
    sd: float = param(
        1.0,
        "Standard deviation of Gaussian rewards.",
        label="Reward sd",
        low=0,
        slider=Slider(0, 5),
    )
    fresh: bool = param(
        False, "Draw new vectors at every step, so that no arm is met twice.", forms="flag"
    )
    rewards: str = param(
        "gaussian",
        "The mean θ·v plus normal noise, or success with the chance σ(θ·v).",
        forms="",
        words=("gaussian", "bernoulli"),
        advanced=True,
    )
    vectors: tuple[tuple[float, ...], ...] | None = param(
        None,
        "A row of features for each arm. Drawn ones lie evenly on the unit sphere.",
        forms="rows",
        unset="drawn for each run",
        advanced=True,
    )
    weights: tuple[float, ...] | None = param(
        None,
        "θ: a weight for each feature. Drawn ones are N(0, 1).",
        forms="list",
        unset="drawn for each run",
        advanced=True,
    )
    labels: tuple[str, ...] | None = names_param("Names of the arms.")

    def check(self) -> None:
        if self.vectors:
            check_rows("vectors", self.vectors)
        self._check_sizes()
        check_names("labels", self.labels, self.arm_count(), "arms")
        if self.fresh and self.vectors:
            raise refuse("fresh", "draws new vectors, but these are listed", fresh=False)
        if self.fresh and self.drift:
            reason = "moves each arm's mean, but with fresh vectors no arm lasts for two steps"
            raise refuse("drift", reason, drift=None)
        if self.rewards == "bernoulli" and self.sd != self.default("sd"):
            reason = 'belongs to rewards = "gaussian", but the rewards here are Bernoulli'
            raise refuse("sd", reason, sd=self.default("sd"))
        super().check()

    def _check_sizes(self) -> None:
        arms, features = self.arm_count(), self.arm_feature_count()
        listed = "vectors" if self.vectors else "weights"
        if self.arms not in (None, arms):
            raise refuse("arms", f"is {self.arms}, but {arms} vectors are listed", arms=None)
        if self.features not in (None, features):
            reason = f"is {self.features}, but the {listed} have {features}"
            raise refuse("features", reason, features=None)
        if self.weights and len(self.weights) != features:
            raise refuse("weights", f"has {len(self.weights)} values for {features} features")
        if features > MOST_FEATURES:
            reason = f"has {features:,} features; lower their number to {MOST_FEATURES:,}"
            raise refuse(listed, reason)
        if arms * features > MOST_VALUES:
            reason = f"arms × features is {arms * features:,}; the limit is {MOST_VALUES:,}"
            raise refuse("arms", reason)

    def arm_count(self) -> int:
        return len(self.vectors) if self.vectors else self.arms or _DEFAULT_ARMS

    def arm_feature_count(self) -> int:
        listed = self.vectors[0] if self.vectors else self.weights
        return len(listed) if listed else self.features or _DEFAULT_FEATURES

    def arm_names(self) -> tuple[str, ...]:
        return self.labels or super().arm_names()

    def has_steady_features(self) -> bool:
        return not self.fresh

    def motion(self) -> Drift | None:
        return OwnMotion() if self.fresh else self.drift

    def reward_sd(self) -> float | None:
        return self.sd if self.rewards == "gaussian" else None

    def first_means(self) -> tuple[float, ...] | Draw:
        is_coin = self.rewards == "bernoulli"
        if self.vectors and self.weights:
            levels = np.array(self.vectors) @ self.weights
            return tuple((sigmoids(levels) if is_coin else levels).tolist())
        length = max(map(_length, self.vectors)) if self.vectors else 1.0
        weight = _length(self.weights) / math.sqrt(len(self.weights)) if self.weights else 1.0
        if is_coin:  # only a rough description of the means, to scale the plots
            return NormalDraw(mean=0.5, sd=0.2)
        return NormalDraw(sd=min(length * weight, LARGEST))

    def shapes(self) -> Shapes:
        features = self.arm_feature_count()
        return {"weights": (features,), **sphere.shapes(features)}

    def constants(self) -> Constants:
        return {
            "given_vectors": np.ravel(self.vectors or ()),
            "given_weights": self.weights or (),
            "is_logistic": self.rewards == "bernoulli",
        }

    def rules(self) -> TestbedRules:
        rules = self.drifting_rules(_place_vectors, _place_weights)
        return rules._replace(move=_renew_vectors) if self.fresh else rules


def _length(vector: tuple[float, ...]) -> float:
    return math.hypot(*vector)
