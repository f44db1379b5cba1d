"""The ways an agent turns a number per arm into a choice. Each records its reason in the state."""

from enum import IntEnum

from workbench.kernels.lanes import (
    Bits,
    Lanes,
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
from workbench.kernels.streams import fork, one_of, uniform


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
_PER_ARM = 2.0**-30  # the numbers of all arms add up to less than one


def top(row: Row) -> Lanes:
    """The largest value that is a number."""
    best = maximum(row[0], -INF)
    for a in range(1, len(row)):
        best = maximum(row[a], best)
    return best


def argmax(row: Row, luck: Bits) -> tuple[Lanes, Lanes]:
    """An arm with the largest value, uniformly among ties, and how many arms tie."""
    best = top(row)
    # One sum holds both: its whole part counts the best arms, and its fraction names a lone one.
    tally, mark = lanes(0.0), lanes(1.0)
    for at in range(len(row)):
        tally, mark = tally + where(row[at] == best, mark, 0.0), mark + _PER_ARM
    ties = floor(tally)
    arm = (tally - ties) * (1 / _PER_ARM)
    if any_lane(ties > 1.0):
        skip = one_of(fork(luck, TIE_LUCK), ties)
        arm, seen = lanes(0.0), lanes(0.0)
        for at in range(len(row) - 1):
            seen += lanes(row[at] == best)
            arm += lanes(seen <= skip)
    return arm, ties


def pick_largest(s: State, row: Row, luck: Bits) -> Lanes:
    arm, ties = argmax(row, luck)
    s.reason = where(ties > 1.0, TIE, LARGEST)
    return arm


def pick_leader(s: State, row: Row, luck: Bits) -> Lanes:
    """`pick_largest` for values that change one at a time, each change told to `follow_leader`.

    While the leader's value stays above a bound on all the others, there is no need to look.
    """
    s.reason = LARGEST
    if any_lane(s.lead <= s.rival):
        lead, rival = row[0], lanes(-INF)
        for a in range(1, len(row)):
            lead, rival = maximum(row[a], lead), maximum(minimum(row[a], lead), rival)
        s.leader, s.lead, s.rival = pick_largest(s, row, luck), lead, rival
    return s.leader


def follow_leader(s: State, arm: Lanes, value: Lanes) -> None:
    s.lead = where(arm == s.leader, value, s.lead)
    s.rival = where(arm == s.leader, s.rival, maximum(value, s.rival))


def put_untried_first(s: State) -> None:
    if any_lane(s.fewest == 0.0):
        fewest = lanes(INF)
        for a in range(s.arms):
            s.score[a] = where(s.n[a] > 0.0, s.score[a], INF)
            fewest = minimum(fewest, s.n[a])
        s.fewest = fewest


def pick_by_chance(s: State, chances: Row, luck: Bits) -> Lanes:
    left, arm = uniform(fork(luck, ARM_LUCK)), lanes(0.0)
    for a in range(s.arms - 1):
        left -= chances[a]
        arm += lanes(left >= 0.0)
    s.reason = SAMPLED
    return arm


def scale_to_one(row: Row, total: Lanes) -> None:
    share = 1.0 / total
    for a in range(len(row)):
        row[a] *= share


def softmax(into: Row, values: Row, sharpness: Real) -> None:
    best, total = top(values), lanes(0.0)
    for a in range(len(values)):
        weight = power_of_two((values[a] - best) * (sharpness / LN2))
        into[a] = weight
        total += weight
    scale_to_one(into, total)
