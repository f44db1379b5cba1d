"""The ways an agent turns a number per arm into a choice. Each records its reason in the state."""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Real,
    Row,
    State,
    any_lane,
    lanes,
    maximum,
    minimum,
    where,
)
from workbench.kernels.maths import INF, LN2, power_of_two
from workbench.kernels.streams import fork, one_of, uniform

Choose = Callable[[State, int, Bits], Lanes]


class Reason(IntEnum):
    LARGEST = 0  # one arm had the largest score
    TIE = 1  # chance picked among several that had it
    COIN = 2  # a coin overruled the scores
    SAMPLED = 3  # drawn from the action probabilities
    TURN = 4  # the arm's turn in a fixed plan
    COMMITTED = 5  # an earlier decision stands
    OWN = 6  # the user's code decided
    STOPPED = 7  # a stopping rule has named this arm


LARGEST, TIE, COIN, SAMPLED, TURN, COMMITTED, OWN, STOPPED = map(float, Reason)

# Forks of a step's luck. Those from 0 up belong to the arms.
TIE_LUCK, COIN_LUCK, ARM_LUCK = -1, -2, -3


@functools.cache
def deciding(choose: Choose) -> Choose:
    """Wrap a user's rule, whose reason is `OWN` unless it calls a function that gives another."""

    def decide(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = OWN
        return choose(s, t, luck)

    return decide


def top(row: Row) -> Lanes:
    """The largest value that is a number."""
    best = maximum(row[0], -INF)
    for a in range(1, len(row)):
        best = maximum(row[a], best)
    return best


class Race(NamedTuple):
    """The largest of the values seen so far. One that is not a number never leads."""

    arm: Lanes
    lead: Lanes
    rival: Lanes  # the second largest, which equals the lead in a tie


def new_race() -> Race:
    return Race(lanes(0.0), lanes(-INF), lanes(-INF))


def entered(race: Race, arm: Lanes, value: Lanes) -> Race:
    return Race(
        where(value > race.lead, arm, race.arm),
        maximum(value, race.lead),
        maximum(minimum(race.lead, value), race.rival),
    )


def race_of(row: Row) -> Race:
    race = new_race()
    arm = lanes(0.0)
    for a in range(len(row)):
        race = entered(race, arm, row[a])
        arm += 1.0
    return race


def winner(race: Race, row: Row, luck: Bits) -> Lanes:
    """An arm with the row's largest value, uniformly among ties."""
    if not any_lane(race.rival == race.lead):
        return race.arm
    ties = lanes(0.0)
    for a in range(len(row)):
        ties += lanes(row[a] == race.lead)
    skip = one_of(fork(luck, TIE_LUCK), ties)
    arm, seen = lanes(0.0), lanes(0.0)
    for a in range(len(row) - 1):
        seen += lanes(row[a] == race.lead)
        arm += lanes(seen <= skip)
    return arm


def argmax(row: Row, luck: Bits) -> Lanes:
    return winner(race_of(row), row, luck)


def pick_winner(s: State, race: Race, row: Row, luck: Bits) -> Lanes:
    s.reason = where((race.rival == race.lead) & (len(row) > 1), TIE, LARGEST)
    return winner(race, row, luck)


def pick_largest(s: State, row: Row, luck: Bits) -> Lanes:
    """The arm with the largest of a row's values. `luck` breaks a tie."""
    return pick_winner(s, race_of(row), row, luck)


def pick_leader(s: State, row: Row, luck: Bits) -> Lanes:
    """`pick_largest` for values that change one at a time, each change told to `follow_leader`.

    While the leader's value stays above a bound on all the others, there is no need to look.
    """
    s.reason = LARGEST
    if any_lane(s.lead <= s.rival):
        race = race_of(row)
        s.leader, s.lead, s.rival = pick_winner(s, race, row, luck), race.lead, race.rival
    return s.leader


def follow_leader(s: State, arm: Lanes, value: Lanes) -> None:
    s.lead = where(arm == s.leader, value, s.lead)
    s.rival = where(arm == s.leader, s.rival, maximum(value, s.rival))


def pick_untried_or_winner(s: State, race: Race, luck: Bits) -> Lanes:
    """`race` is that of `s.score`. An arm with no reward yet gets an infinite score."""
    if any_lane(s.fewest == 0.0):
        fewest = lanes(INF)
        for a in range(s.arms):
            s.score[a] = where(s.n[a] > 0.0, s.score[a], INF)
            fewest = minimum(fewest, s.n[a])
        s.fewest = fewest
        race = race_of(s.score)
    return pick_winner(s, race, s.score, luck)


def pick_by_chance(s: State, chances: Row, luck: Bits) -> Lanes:
    """An arm drawn by its `chances`, which sum to 1. `s` and `luck` are those of `choose`."""
    left = uniform(fork(luck, ARM_LUCK))
    arm = lanes(0.0)
    for a in range(s.arms - 1):
        left -= chances[a]
        arm = where(left >= 0.0, arm + 1.0, arm)
    s.reason = SAMPLED
    return arm


def scale_to_one(row: Row, total: Lanes) -> None:
    share = 1.0 / total
    for a in range(len(row)):
        row[a] *= share


def softmax(into: Row, values: Row, sharpness: Real) -> None:
    """Fill the row `into` with chances in proportion to exp(`sharpness` · `values`)."""
    best = top(values)
    total = lanes(0.0)
    for a in range(len(values)):
        weight = power_of_two((values[a] - best) * (sharpness / LN2))
        into[a] = weight
        total += weight
    scale_to_one(into, total)
