"""The ways an agent turns a number per arm into a choice. Each records its reason in the state."""

from enum import IntEnum

from workbench.kernels.lanes import Bits, Lanes, Row, State, any_lane, lanes, maximum, where
from workbench.kernels.maths import exp
from workbench.kernels.streams import fork, one_of, uniform


class Reason(IntEnum):
    LARGEST = 0  # one arm had the largest score
    TIE = 1  # chance picked among several that had it
    COIN = 2  # a coin overruled the scores
    SAMPLED = 3  # drawn from the action probabilities
    TURN = 4  # the arm's turn in a fixed plan
    COMMITTED = 5  # an earlier decision stands
    OWN = 6  # the user's code decided


LARGEST, TIE, COIN, SAMPLED, TURN, COMMITTED, OWN = (float(reason) for reason in Reason)

# Forks of a step's luck. Those from 0 up belong to the arms.
TIE_LUCK, COIN_LUCK, ARM_LUCK = -1, -2, -3


def top(row: Row) -> Lanes:
    best = row[0]
    for a in range(1, len(row)):
        best = maximum(row[a], best)
    return best


def argmax(row: Row, luck: Bits) -> tuple[Lanes, Lanes]:
    """An arm with the largest value, uniformly among ties, and how many arms tie."""
    best = top(row)
    arm, ties, a = lanes(0.0), lanes(0.0), lanes(0.0)
    for at in range(len(row)):
        is_best = row[at] == best
        arm, ties, a = where(is_best, a, arm), ties + lanes(is_best), a + 1.0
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


def softmax(into: Row, values: Row, sharpness: Lanes) -> None:
    best, total = top(values), lanes(0.0)
    for a in range(len(values)):
        weight = exp((values[a] - best) * sharpness)
        into[a] = weight
        total += weight
    scale_to_one(into, total)
