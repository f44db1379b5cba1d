"""Guess the colour of a colleague's tie."""

import functools
import math

from workbench.base.declare import Fault, InputError, Slider, param, refuse
from workbench.kernels.lanes import Bits, Lanes, State, lanes
from workbench.kernels.layout import Floats
from workbench.kernels.streams import uniform
from workbench.testbeds.base import Testbed
from workbench.testbeds.drifts import Cycle, Drift, RandomWalk
from workbench.testbeds.family import check_switch_rows, drift_param
from workbench.testbeds.outlines import coin
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import Move, TestbedRules

COLOURS = ("magenta", "blue")


@functools.cache
def _leaving_blue_the_rest(move: Move) -> Move:
    """Return a `move` that drifts, and then sets P(blue) to 1 − P(magenta)."""

    def move_magenta(s: State, t: int, luck: Bits) -> bool:
        has_moved = move(s, t, luck)
        s.means[1] = 1.0 - s.means[0]
        return has_moved

    return move_magenta


class TieGame(Testbed):
    """Two guesses, of which exactly one is right each day. People tend to match the odds."""

    kind = "tie-game"
    title = "Tie game"
    rule_text = "The tie is magenta with probability p; a right guess pays 1"
    mean_range = (0.0, 1.0)
    p: float = param(
        0.7,
        "Chance that the tie is magenta.",
        label="P(magenta)",
        low=0,
        high=1,
        slider=Slider(0, 1),
    )
    drift: Drift | None = drift_param()

    def check(self) -> None:
        if isinstance(self.drift, RandomWalk):
            raise refuse("drift", "the two chances must sum to 1, so they cannot walk apart")
        if self.drift is None:
            return
        check_switch_rows(self)
        for row in self.drift.later_means():
            if min(row) < 0 or not math.isclose(sum(row), 1):
                reason = "each row must be two chances that sum to 1"
                raise InputError(Fault(("drift", "means"), reason))

    def first_means(self) -> tuple[float, ...]:
        return self.p, 1 - self.p

    def motion(self) -> Drift | None:
        return self.drift

    def rules(self) -> TestbedRules:
        rules = super().rules()
        if isinstance(self.drift, Cycle):
            return rules._replace(move=_leaving_blue_the_rest(rules.move))
        return rules

    def arm_names(self) -> tuple[str, ...]:
        return COLOURS

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        tie = lanes(uniform(luck) >= s.truth[0])
        return lanes(arm == tie)

    def bounds(self) -> Interval:
        return 0.0, 1.0

    def is_rate(self) -> bool:
        return True

    def noise(self, mean: float) -> float:
        return 0.5

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        return coin(mean)
