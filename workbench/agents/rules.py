"""The functions of an agent that the engine calls, and what it passes to them."""

from collections.abc import Callable
from typing import NamedTuple

from workbench.kernels.lanes import Bits, Lanes, State


class Feedback(NamedTuple):
    """One reward, as it reaches the agent. `s.n` and `s.total` already include it."""

    arm: Lanes
    reward: Lanes
    n: Lanes  # how many rewards this arm has given
    mean: Lanes  # their mean
    note: Lanes  # what `choose` left in `s.note` at the pull
    step: int  # the step of the pull; rewards arrive in order, so it also counts them
    luck: Bits
    # Both are 0 unless the testbed has states. `testbeds.rules.go_to` says what they mean.
    next_segment: Lanes
    carry: Lanes


def _same_note(s: State, arm: Lanes) -> Lanes:
    return s.note


class Rules(NamedTuple):
    """The functions that the engine compiles for an agent: `start`, `choose` and `learn`.

    `note_for` is called only when a choice is forced on the agent. It returns what `choose` would
    have left in `s.note` if it had chosen that arm itself.
    """

    start: Callable[[State, Bits], None]
    choose: Callable[[State, int, Bits], Lanes]
    learn: Callable[[State, Feedback], None]
    note_for: Callable[[State, Lanes], Lanes] = _same_note
