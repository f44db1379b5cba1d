"""What a testbed does in a step. The engine compiles these rules as it does an agent's."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from workbench.kernels.lanes import Bits, Lanes, Numbers, Real, Row, State, lanes
from workbench.kernels.memory import extras, has_states
from workbench.kernels.streams import fork

Place = Callable[[State, Bits], None]
Move = Callable[[State, int, Bits], bool]
Noise = Callable[[State, Row], None]
Pay = Callable[[State, Lanes, Lanes, int, Bits], Lanes]


def stay(s: State, t: int, luck: Bits) -> bool:
    """Leave the means as they are. This is the `move` of a testbed that does not move."""
    return False


def gap_to_best(s: State, mean: Lanes, reward: Lanes, t: int) -> Lanes:
    """Return the usual regret of a pull: the best mean minus the pulled arm's."""
    return s.best - mean


def no_rows(s: State, luck: Bits) -> None:
    """Do nothing. This is the `next_row` of a testbed that does not replay a log."""


def all_available(s: State, offers: Row, t: int, luck: Bits) -> None:
    """Mark every arm as available."""
    for a in range(s.arms):
        offers[a] = 1.0


def enter_segment(s: State, segment: Lanes) -> None:
    """Set `s.segment`, and make the context that segment's one-hot vector."""
    s.context[s.segment] = 0.0
    s.context[segment] = 1.0
    s.segment = segment


def go_to(s: State, segment: Real, carry: Real) -> None:
    """Set the segment of the next step. A testbed with states calls it from `start` and `pay`.

    Args:
        s: the testbed's state.
        segment: the next state, from 0.
        carry: how much the next state's value counts for this pull. It is 1 if the episode goes on,
            0 if it has ended, and −1 if the turn passes to an opponent.
    """
    if has_states(s):
        extras(s).next_segment = segment
        extras(s).carry = carry


def no_noise(s: State, steps: Row) -> None:
    """Do nothing. This is the `noise` of a testbed whose rewards come from `pay`."""


def paid_by_noise(is_coin: bool, mean: Lanes, noise: Lanes) -> Lanes:
    """Return `mean + noise`; or if `is_coin`, 1 where the noise is below the mean and else 0."""
    return lanes(noise < mean) if is_coin else mean + noise


class TestbedRules(NamedTuple):
    """The functions of a testbed that the engine calls.

    Each gets the state `s`, which has the testbed's own fields, `means`, `best`, `segment` and
    `context`. If `Testbed.arm_feature_count` is above 0, it also has `arm_features[arm][j]`, which
    `start` or `move` fills in.

    Attributes:
        start: sets `s.means` before the first step.
        pay: returns the reward of a pull.
        move: runs before each step, and may change the means or draw a context. It returns whether
            the means changed.
        loss: returns what a pull adds to the regret.
        next_row: is for a replayed log, which knows the reward of only one arm in each row. For
            each run whose `s.waiting` is 1, it sets the context of the next row, and `s.logged` to
            that row's arm. The engine calls it until the agent chooses the logged arm.
        noise: takes the place of `pay` for the commonest rewards, which saves a pass over the runs.
            It fills a row with the noise of the next steps, from random bits at its even indexes.
        is_coin: says that a reward is 1 where the noise is below the mean, and else 0. Otherwise it
            is the mean plus the noise.
        available: runs after `move`, and fills a row with 1 for each arm on offer and 0 for the
            others. At least one arm must be on offer. Regret counts against the best of them.
        has_states: says that `pay` decides the next segment, with `go_to`. Each agent then plays
            its own copy of the testbed. The engine enters that segment before the next `move`.
            It calls `available` for it right after `pay`, so that `learn` can see those offers.
    """

    start: Place
    pay: Pay
    move: Move = stay
    loss: Callable[[State, Lanes, Lanes, int], Lanes] = gap_to_best
    next_row: Callable[[State, Bits], None] = no_rows
    noise: Noise = no_noise
    is_coin: bool = False
    available: Callable[[State, Row, int, Bits], None] = all_available
    has_states: bool = False

    @property
    def has_offers(self) -> bool:
        """Whether some arms may be missing at a step."""
        return self.available is not all_available


def place_listed(s: State, luck: Bits) -> None:
    """Start a run with the means that are listed in `s.start`."""
    for a in range(s.arms):
        s.means[a] = s.start[a]


@functools.cache
def place_drawn(sample: Callable[[Numbers, Bits], Lanes]) -> Place:
    """Return a `start` that draws each mean with `sample`, from the parameters in `s.start`."""

    def place(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.means[a] = sample(s.start, fork(luck, a))

    return place


@functools.cache
def drifting(rule: Callable[[Place], Move], place: Place) -> Move:
    """Return a drift's `move`. It is cached, since compiled code is looked up by function."""
    return rule(place)


@functools.cache
def always_moving(rule: Callable[[State, int, Bits], None]) -> Move:
    """Return a `move` that calls a user's rule, and always reports that the means changed."""

    def move(s: State, t: int, luck: Bits) -> bool:
        rule(s, t, luck)
        return True

    return move
