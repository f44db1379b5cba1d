"""What a testbed does in a step. The engine compiles these rules as it does an agent's."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from workbench.kernels.lanes import Bits, Lanes, Numbers, Row, State, lanes
from workbench.kernels.streams import fork

Place = Callable[[State, Bits], None]
Move = Callable[[State, int, Bits], bool]
Noise = Callable[[State, Row], None]
Pay = Callable[[State, Lanes, Lanes, int, Bits], Lanes]


def stay(s: State, t: int, luck: Bits) -> bool:
    return False


def gap_to_best(s: State, mean: Lanes, reward: Lanes, t: int) -> Lanes:
    return s.best - mean


def offer_nothing(s: State, luck: Bits) -> None:
    pass


def no_noise(s: State, steps: Row) -> None:
    pass


def paid_by_noise(is_coin: bool, mean: Lanes, noise: Lanes) -> Lanes:
    return lanes(noise < mean) if is_coin else mean + noise


class TestbedRules(NamedTuple):
    """Beside its own fields, a testbed's state has `means`, `best`, `segment` and `context`.

    `start` lays out `s.means`. Before each step, `move` may change them and draw a context; it
    returns whether the means changed. `pay` gives the reward of a pull, and `loss` what that pull
    adds to the regret.

    The commonest rewards need no `pay`, which saves the engine a pass over the runs: `noise` fills
    a row with the noise of the next steps, from the luck in the row's even places. A reward is then
    the mean plus the noise or, with `is_coin`, 1 where the noise is below the mean.

    A log knows the reward of one arm only. Where `s.waiting` is 1, its `offer` sets the next row's
    context and `s.logged`, that row's arm. It is called until the agent chooses the logged arm.
    """

    start: Place
    pay: Pay
    move: Move = stay
    loss: Callable[[State, Lanes, Lanes, int], Lanes] = gap_to_best
    offer: Callable[[State, Bits], None] = offer_nothing
    noise: Noise = no_noise
    is_coin: bool = False


def place_listed(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.means[a] = s.start[a]


@functools.cache
def place_drawn(sample: Callable[[Numbers, Bits], Lanes]) -> Place:
    def place(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.means[a] = sample(s.start, fork(luck, a))

    return place


@functools.cache
def drifting(rule: Callable[[Place], Move], place: Place) -> Move:
    """Cached, since the function itself is the key to the compiled code."""
    return rule(place)


@functools.cache
def always_moving(rule: Callable[[State, int, Bits], None]) -> Move:
    def move(s: State, t: int, luck: Bits) -> bool:
        rule(s, t, luck)
        return True

    return move
