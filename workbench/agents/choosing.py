"""The ways in which an agent turns a number for each arm into a choice.

Each `pick_` function takes only arms that are on offer, and records its reason in `s.reason`. On a
testbed that always offers every arm, the compiler leaves out all code about offers.
"""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from workbench.kernels.lanes import (
    Bits,
    Lanes,
    Mask,
    Real,
    Row,
    State,
    any_lane,
    floor,
    lanes,
    maximum,
    minimum,
    where,
)
from workbench.kernels.maths import INF, LN2, power_of_two
from workbench.kernels.memory import extras, has_offers
from workbench.kernels.streams import fork, one_of, uniform

Choose = Callable[[State, int, Bits], Lanes]


class Reason(IntEnum):
    """Why an agent chose its arm."""

    LARGEST = 0  # one arm had the largest score
    TIE = 1  # several arms had it, and one was picked at random
    COIN = 2  # a random draw, as in ε-greedy, overruled the scores
    SAMPLED = 3  # drawn from the action probabilities
    TURN = 4  # the arm's turn in a fixed plan
    COMMITTED = 5  # an earlier decision stands
    OWN = 6  # the user's code decided
    STOPPED = 7  # a stopping rule has named this arm


LARGEST, TIE, COIN, SAMPLED, TURN, COMMITTED, OWN, STOPPED = map(float, Reason)

# The numbers of these random streams are negative, because the arms use those from 0 up.
TIE_LUCK, COIN_LUCK, ARM_LUCK = -1, -2, -3


@functools.cache
def deciding(choose: Choose) -> Choose:
    """Wrap a user's `choose` so that the recorded reason is `OWN`, unless it sets another."""

    def decide(s: State, t: int, luck: Bits) -> Lanes:
        s.reason = OWN
        return choose(s, t, luck)

    return decide


def top(row: Row) -> Lanes:
    """Return the largest value of a row, ignoring NaN."""
    best = maximum(row[0], -INF)
    for a in range(1, len(row)):
        best = maximum(row[a], best)
    return best


def on_offer(s: State, arm: int | Lanes) -> Mask:
    """Tell whether an arm may be pulled at this step. In `learn`, that is the step of the pull."""
    if has_offers(s):
        return extras(s).available[arm] > 0.0
    return lanes(1.0) > 0.0


def on_offer_next(s: State, arm: int | Lanes) -> Mask:
    """Tell, in `learn` on a testbed with states, whether an arm is on offer in the next segment."""
    if has_offers(s):
        return extras(s).next_available[arm] > 0.0
    return lanes(1.0) > 0.0


def offer_count(s: State) -> Lanes:
    """Return how many arms are on offer."""
    if not has_offers(s):
        return lanes(s.arms)
    count = lanes(0.0)
    for a in range(s.arms):
        count += extras(s).available[a]
    return count


def nth_on_offer(s: State, rank: Lanes) -> Lanes:
    """Return the available arm number `rank`, counting only available arms, from 0."""
    if not has_offers(s):
        return rank
    arm, seen = lanes(0.0), lanes(0.0)
    for a in range(s.arms - 1):
        seen += extras(s).available[a]
        arm += lanes(seen <= rank)
    return arm


def any_on_offer(s: State, luck: Bits) -> Lanes:
    """Return a random available arm, each equally likely. Do not use `luck` again afterwards."""
    return nth_on_offer(s, one_of(luck, offer_count(s)))


def top_on_offer(s: State, row: Row) -> Lanes:
    """Return the largest value among the arms on offer, ignoring NaN."""
    best = lanes(-INF)
    for a in range(len(row)):
        best = maximum(where(on_offer(s, a), row[a], -INF), best)
    return best


def _leader_on_offer(s: State, row: Row, luck: Bits) -> tuple[Lanes, Lanes]:
    """Return an arm on offer with the largest value, and how many arms tie for that value."""
    lead = top_on_offer(s, row)
    ties = lanes(0.0)
    for a in range(len(row)):  # NaN counts as −∞, so that some arm on offer always leads
        ties += lanes(on_offer(s, a) & (maximum(row[a], -INF) == lead))
    skip = one_of(fork(luck, TIE_LUCK), ties)
    arm, seen = lanes(0.0), lanes(0.0)
    for a in range(len(row) - 1):
        seen += lanes(on_offer(s, a) & (maximum(row[a], -INF) == lead))
        arm += lanes(seen <= skip)
    return arm, ties


class Race(NamedTuple):
    """The two largest of the values seen so far. A value that is NaN never leads.

    A rule can enter each score as it works it out, which saves a second loop over the arms.
    """

    arm: Lanes
    lead: Lanes
    rival: Lanes  # the second largest, which equals the lead in a tie


def new_race() -> Race:
    """Return an empty `Race`, which tracks the two largest values that are added to it."""
    return Race(lanes(0.0), lanes(-INF), lanes(-INF))


def entered(race: Race, arm: Lanes, value: Lanes) -> Race:
    """Return `race`, the two largest values so far, updated with one more arm's `value`."""
    return Race(
        where(value > race.lead, arm, race.arm),
        maximum(value, race.lead),
        maximum(minimum(race.lead, value), race.rival),
    )


def race_of(row: Row) -> Race:
    """Return the two largest values of a row, and the index of the largest, as a `Race`."""
    race = new_race()
    arm = lanes(0.0)
    for a in range(len(row)):
        race = entered(race, arm, row[a])
        arm += 1.0
    return race


def _one_of_tied(race: Race, row: Row, luck: Bits) -> tuple[Lanes, Lanes]:
    """Return a random one of the arms with the row's largest value, and how many have it."""
    ties = lanes(0.0)
    for a in range(len(row)):
        ties += lanes(row[a] == race.lead)
    skip = one_of(fork(luck, TIE_LUCK), ties)
    arm, seen = lanes(0.0), lanes(0.0)
    for a in range(len(row) - 1):
        seen += lanes(row[a] == race.lead)
        arm += lanes(seen <= skip)
    return arm, ties


def argmax(row: Row, luck: Bits) -> Lanes:
    """Return the index of a row's largest value, whether or not that arm is on offer."""
    race = race_of(row)
    if not any_lane(race.rival == race.lead):
        return race.arm
    return _one_of_tied(race, row, luck)[0]


def argmax_on_offer(s: State, row: Row, luck: Bits) -> Lanes:
    """Return the arm on offer with the largest value, without recording a reason."""
    return _leader_on_offer(s, row, luck)[0] if has_offers(s) else argmax(row, luck)


def pick_winner(s: State, race: Race, row: Row, luck: Bits) -> Lanes:
    """Choose the arm with the largest value in `row`, when `race_of(row)` is already known."""
    if has_offers(s):  # the race was among all arms
        arm, ties = _leader_on_offer(s, row, luck)
        s.reason = where(ties > 1.0, TIE, LARGEST)
        return arm
    s.reason = LARGEST
    if not any_lane(race.rival == race.lead):
        return race.arm
    arm, ties = _one_of_tied(race, row, luck)
    s.reason = where(ties > 1.0, TIE, LARGEST)
    return arm


def pick_largest(s: State, row: Row, luck: Bits) -> Lanes:
    """Choose the arm with the largest value in `row`, breaking a tie at random.

    `s` and `luck` are those that `choose` was given.
    """
    return pick_winner(s, race_of(row), row, luck)


def pick_leader(s: State, row: Row, luck: Bits) -> Lanes:
    """Choose the arm with the largest value in `row`, quickly if values change one at a time.

    Each change must be passed to `follow_leader`. While the leader's value stays above a bound on
    all the others, the row need not be read. The agent needs the run fields `leader`, `lead` and
    `rival`.
    """
    s.reason = LARGEST
    if has_offers(s):  # the leader may be away, so the row is searched at every step
        s.leader = pick_winner(s, new_race(), row, luck)
    elif any_lane(s.lead <= s.rival):
        race = race_of(row)
        s.leader, s.lead, s.rival = pick_winner(s, race, row, luck), race.lead, race.rival
    return s.leader


def follow_leader(s: State, arm: Lanes, value: Lanes) -> None:
    """Record that an arm has a new value, so that `pick_leader` still knows the largest."""
    s.lead = where(arm == s.leader, value, s.lead)
    s.rival = where(arm == s.leader, s.rival, maximum(value, s.rival))


def pick_untried_or_winner(s: State, race: Race, luck: Bits) -> Lanes:
    """Choose an arm that has no reward yet, or else the one with the largest `s.score`.

    `race` is the race of `s.score`. An untried arm's score is set to infinity.
    """
    if any_lane(s.fewest == 0.0):
        fewest = lanes(INF)
        for a in range(s.arms):
            s.score[a] = where(s.n[a] > 0.0, s.score[a], INF)
            fewest = minimum(fewest, s.n[a])
        s.fewest = fewest
        race = race_of(s.score)
    return pick_winner(s, race, s.score, luck)


def _total_on_offer(s: State, chances: Row) -> Lanes:
    total = lanes(0.0)
    for a in range(s.arms):
        total += where(on_offer(s, a), chances[a], 0.0)
    return total


def chance_on_offer(s: State, chances: Row, arm: Lanes) -> Lanes:
    """Return the probability with which `pick_by_chance` draws an arm that is on offer."""
    if not has_offers(s):
        return chances[arm]
    total = _total_on_offer(s, chances)
    return where(total > 0.0, chances[arm] / total, 1.0 / offer_count(s))


def _drawn_on_offer(s: State, chances: Row, draw: Lanes) -> Lanes:
    """Sample an available arm in proportion to `chances`, using the uniform number `draw`."""
    arm = nth_on_offer(s, floor(draw * offer_count(s)))  # it stays only if every chance is 0
    left = draw * _total_on_offer(s, chances)
    for a in range(s.arms):
        chance = where(on_offer(s, a), chances[a], 0.0)
        arm = where((chance > 0.0) & (left >= 0.0), a, arm)
        left -= chance
    return arm


def pick_by_chance(s: State, chances: Row, luck: Bits) -> Lanes:
    """Draw an arm by its `chances`, which sum to 1.

    If some arms are not on offer, the chances of the others are scaled to sum to 1. `s` and `luck`
    are those that `choose` was given.
    """
    left = uniform(fork(luck, ARM_LUCK))
    if has_offers(s):
        s.reason = SAMPLED
        return _drawn_on_offer(s, chances, left)
    arm = lanes(0.0)
    for a in range(s.arms - 1):
        left -= chances[a]
        arm = where(left >= 0.0, arm + 1.0, arm)
    s.reason = SAMPLED
    return arm


def scale_to_one(row: Row, total: Lanes) -> None:
    """Divide a row by its `total`, so that it sums to 1."""
    share = 1.0 / total
    for a in range(len(row)):
        row[a] *= share


def softmax(into: Row, values: Row, sharpness: Real) -> None:
    """Fill the row `into` with chances in proportion to exp(`sharpness` · `values`)."""
    softmax_from_top(into, values, sharpness, top(values))


def softmax_from_top(into: Row, values: Row, sharpness: Real, best: Lanes) -> None:
    """Do what `softmax` does, when the largest of the values is already known."""
    total = lanes(0.0)
    for a in range(len(values)):
        weight = power_of_two((values[a] - best) * (sharpness / LN2))
        into[a] = weight
        total += weight
    scale_to_one(into, total)


def softmax_on_offer(s: State, into: Row, values: Row, sharpness: Real) -> None:
    """Fill `into` as `softmax` does, but with a chance of 0 for each arm that is not on offer.

    Scaling the chances afterwards would not do: at a low temperature they could all be 0.
    """
    if not has_offers(s):
        softmax(into, values, sharpness)
        return
    best = top_on_offer(s, values)
    for a in range(s.arms):
        weight = power_of_two((values[a] - best) * (sharpness / LN2))
        into[a] = where(on_offer(s, a), weight, 0.0)
    scale_to_one(into, _total_on_offer(s, into))
