"""The corridor: the smallest problem in which a reward has to be waited for."""

import numpy as np

from workbench.base.declare import Slider, param
from workbench.data.model.context import MOST_SEGMENTS
from workbench.kernels.lanes import Bits, Lanes, State, lanes, where
from workbench.kernels.layout import Floats
from workbench.testbeds.contextual import place_nothing
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import TestbedRules, go_to
from workbench.testbeds.worlds.base import World, show_values, with_exact_ties

TAKE, GO_ON = range(2)


def _take_or_go_on(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    is_last = s.segment == s.last_room
    walks = (arm == GO_ON) & ~is_last
    go_to(s, where(walks, s.segment + 1.0, 0.0), lanes(walks))
    return where(arm == TAKE, s.small, where(is_last, s.large, 0.0))


class Corridor(World):
    """A small prize in every room and a large one at the far end. Only foresight waits for it."""

    kind = "corridor"
    kind_gives_way = True
    title = "Corridor"
    rule_text = "Take the small prize and start again, or go on towards the large one"
    length: int = param(
        5, "The number of rooms.", whole=True, low=1, high=MOST_SEGMENTS, slider=Slider(1, 20)
    )
    small: float = param(
        0.1, "What taking pays, in any room.", label="Small prize", slider=Slider(0, 1)
    )
    large: float = param(
        1.0, "What going on pays, from the last room.", label="Large prize", slider=Slider(0, 5)
    )

    def arm_count(self) -> int:
        return 2

    def arm_names(self) -> tuple[str, ...]:
        return "take", "go on"

    def segment_names(self) -> tuple[str, ...]:
        return tuple(f"room {room + 1}" for room in range(self.length))

    def bounds(self) -> Interval:
        low, high = min(0.0, self.small, self.large), max(0.0, self.small, self.large)
        return low, high if high > low else 1.0

    def optimal_values(self, discount: float) -> Floats:
        values = np.full((self.length, 2), float(self.small))
        ahead = self.large
        for room in reversed(range(self.length)):
            values[room, GO_ON] = ahead
            ahead = discount * max(self.small, ahead)
        return with_exact_ties(values)

    def constants(self) -> dict[str, float]:
        return {"last_room": self.length - 1, "small": self.small, "large": self.large}

    def rules(self) -> TestbedRules:
        return TestbedRules(place_nothing, _take_or_go_on, show_values, has_states=True)
