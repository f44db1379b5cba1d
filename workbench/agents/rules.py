"""What the engine calls of an agent, and what it hands over."""

from collections.abc import Callable
from typing import NamedTuple

from workbench.kernels.lanes import Bits, Lanes, State


class Feedback(NamedTuple):
    """One reward, as it reaches the agent. `s.n` and `s.total` already include it."""

    arm: Lanes
    reward: Lanes
    n: Lanes  # rewards received for this arm
    mean: Lanes  # their mean
    note: Lanes  # what `choose` left in `s.note` at the pull
    step: int  # of the pull; rewards arrive in order, so also how many have arrived
    luck: Bits


class Rules(NamedTuple):
    start: Callable[[State, Bits], None]
    choose: Callable[[State, int, Bits], Lanes]
    learn: Callable[[State, Feedback], None]
