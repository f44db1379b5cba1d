"""The wheel bandit of Riquelme, Tucker and Snoek (2018), which rewards only agents that explore."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.base.declare import Slider, param
from workbench.kernels.lanes import Bits, Lanes, State, lanes, sqrt, where
from workbench.kernels.layout import Constants, Floats
from workbench.kernels.maths import sin_turns
from workbench.kernels.streams import fork, uniform
from workbench.testbeds.contextual import Synthetic, place_nothing
from workbench.testbeds.problem import Feature, Interval, numbered_features
from workbench.testbeds.rules import TestbedRules

_SAFE = 1.2
_PLAIN = 1.0
_PRIZE = 50.0


def _mean(arm: int, x: Lanes, y: Lanes, delta: float) -> Lanes:
    """Return an arm's mean at (x, y).

    Arms 1 to 4 own the quadrants, anticlockwise from x, y > 0.
    """
    if arm == 0:
        return lanes(_SAFE)
    owner = where(y >= 0.0, where(x >= 0.0, 1.0, 2.0), where(x < 0.0, 3.0, 4.0))
    return where((owner == arm) & (x * x + y * y > delta * delta), _PRIZE, _PLAIN)


def _move(s: State, t: int, luck: Bits) -> bool:
    radius = sqrt(uniform(fork(luck, 0)))
    turns = uniform(fork(luck, 1))
    x, y = radius * sin_turns(turns + 0.25), radius * sin_turns(turns)
    s.context[0], s.context[1] = x, y
    for a in range(s.arms):
        s.means[a] = _mean(a, x, y, float(s.delta))
    return True


class Wheel(Synthetic):
    """A safe arm is best near the hub. At the rim, the arm of the context's quadrant pays 50."""

    kind = "wheel"
    title = "Wheel"
    rule_text = (
        "x is uniform on the unit disc; μ = 1.2, 1, 1, 1, 1, but 50 for x's quadrant if |x| > δ"
    )
    delta: float = param(
        0.5,
        "δ: the radius of the hub. The larger it is, the rarer the prize.",
        label="Hub δ",
        low=0,
        high=1,
        slider=Slider(0, 1),
    )
    sd: float = param(
        0.01, "Standard deviation of the rewards.", label="Reward sd", low=0, slider=Slider(0, 5)
    )

    def arm_count(self) -> int:
        return 5

    def context_features(self) -> tuple[Feature, ...]:
        return numbered_features(2)

    def constants(self) -> Constants:
        return {"delta": self.delta}

    def rules(self) -> TestbedRules:
        return self.rules_with(place_nothing, _move)

    def reward_sd(self) -> float:
        return self.sd

    def mean_span(self) -> Interval:
        return _PLAIN, _PRIZE

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        x, y = (lanes(column) for column in contexts.T)
        means = np.broadcast_arrays(*(_mean(a, x, y, self.delta) for a in range(self.arm_count())))
        on_disc = np.hypot(*contexts.T) <= 1
        return np.where(on_disc[:, None], np.stack(means, axis=-1), math.nan)
