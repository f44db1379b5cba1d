"""Index rules whose bounds are slow to solve for, but grow smoothly with the logarithm of the step.

A bound is solved at an *anchor*, a step near the present one, and follows its second-order Taylor
series from there. So a step solves one bound, the pulled arm's, and not all of them. There are 16
anchors in each doubling of the step, which keeps the series within about 10⁻⁷ of the bound. Equal
evidence still gives equal bounds, so ties stay ties.
"""

import functools
from collections.abc import Callable

from workbench.agents.choosing import pick_untried_or_winner, pick_winner, race_of
from workbench.agents.rules import Feedback, Rules
from workbench.kernels.lanes import Bits, Lanes, State, any_lane, fma, lanes
from workbench.kernels.maths import log

RUN_FIELDS = ("anchor",)
ARM_FIELDS = ("bound", "slope", "bend")
_ANCHORS_PER_DOUBLING = 16

# Takes the state, an arm and the anchor. Returns the bound, and its two derivatives by ln(anchor).
Solver = Callable[[State, int | Lanes, Lanes], tuple[Lanes, Lanes, Lanes]]


def anchor_near(n: int) -> float:
    """Return the anchor for step `n`: the middle of the range of steps that share one solution."""
    width = 1
    while 2 * _ANCHORS_PER_DOUBLING * width <= n:
        width *= 2
    return (n & -width) + (width - 1) / 2


@functools.cache
def with_bounds(
    rules: Rules, solve: Solver, steps_ahead: int = 0, untried_first: bool = False
) -> Rules:
    """Return `rules` with a `choose` that pulls the arm with the largest bound.

    Args:
        rules: the rules that start the state and learn the evidence.
        solve: returns an arm's bound at an anchor, with its two derivatives.
        steps_ahead: at step t, the bound is taken at t plus this.
        untried_first: whether every arm is pulled once before the bounds count.
    """
    learn_evidence = rules.learn

    def choose(s: State, t: int, luck: Bits) -> Lanes:
        anchor = anchor_near(t + steps_ahead)
        if any_lane(s.anchor != anchor):
            s.anchor = anchor
            for a in range(s.arms):
                s.bound[a], s.slope[a], s.bend[a] = solve(s, a, lanes(anchor))
        offset = log((t + steps_ahead) / anchor)
        for a in range(s.arms):
            s.score[a] = fma(fma(s.bend[a], 0.5 * offset, s.slope[a]), offset, s.bound[a])
        if untried_first:
            return pick_untried_or_winner(s, race_of(s.score), luck)
        return pick_winner(s, race_of(s.score), s.score, luck)

    def learn(s: State, got: Feedback) -> None:
        learn_evidence(s, got)
        s.bound[got.arm], s.slope[got.arm], s.bend[got.arm] = solve(s, got.arm, s.anchor)

    return Rules(rules.start, choose, learn)
