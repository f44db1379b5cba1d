"""Wraps a testbed's and an agent's rules into kernels that the driver calls once per tile."""

import functools
from collections.abc import Callable

from workbench.agents.base import Feedback, Rules
from workbench.agents.choosing import top
from workbench.engine.frame import (
    BLOCKS,
    CHOOSE,
    FIRST_SEAT,
    LEARN,
    MOVE,
    OWN,
    PAY,
    PULL,
    SLOT,
    STEP,
    WORLD,
    view,
)
from workbench.kernels.compiler import KernelRule
from workbench.kernels.lanes import (
    Bits,
    Lanes,
    State,
    any_lane,
    as_bits,
    as_float,
    floor,
    lanes,
    where,
)
from workbench.kernels.layout import Layout, integers
from workbench.kernels.maths import clip
from workbench.kernels.streams import CHOICE, LESSON, PROBLEM, REWARD, START, fork, step_luck
from workbench.testbeds.drifts import Move, Place


def _place_listed(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.means[a] = s.start[a]


def _place_drawn(sample: Callable[..., Lanes]) -> Place:
    def place(s: State, luck: Bits) -> None:
        for a in range(s.arms):
            s.means[a] = sample(s.start, fork(luck, a))

    return place


def _stay(s: State, t: int, luck: Bits) -> bool:
    return False


@functools.cache
def world_kernel(
    layout: Layout,
    pay: Callable[..., Lanes],
    sample: Callable[..., Lanes] | None,
    drift: Callable[[Place], Move] | None,
) -> KernelRule:
    place = _place_drawn(sample) if sample else _place_listed
    move = drift(place) if drift else _stay

    def kernel(address: int, operation: int) -> int:
        frame = integers(address, FIRST_SEAT)
        t = frame[STEP]
        if operation == PAY:
            for block in range(frame[BLOCKS]):
                # Two short loops overlap better in the processor than one. Between them, the
                # pull holds the mean and the luck.
                s, pull = view(layout, frame, block, 0), view(PULL, frame, block, frame[SLOT])
                luck = fork(step_luck(s.key, REWARD, t), pull.arm)
                pull.gap, pull.reward = s.means[pull.arm], as_float(luck)
            for block in range(frame[BLOCKS]):
                s, pull = view(layout, frame, block, 0), view(PULL, frame, block, frame[SLOT])
                mean = pull.gap
                pull.reward = pay(s, pull.arm, mean, t, as_bits(pull.reward))
                pull.gap = s.best - mean
        elif operation == MOVE:
            for block in range(frame[BLOCKS]):
                s = view(layout, frame, block, 0)
                if move(s, t, step_luck(s.key, PROBLEM, t)):
                    s.best = top(s.means)
        else:
            for block in range(frame[BLOCKS]):
                s = view(layout, frame, block, 0)
                place(s, step_luck(s.key, PROBLEM, 0))
                s.best = top(s.means)
        return 0

    return kernel


@functools.cache
def agent_kernel(layout: Layout, rules: Rules) -> KernelRule:
    start, choose, learn = rules

    def kernel(address: int, operation: int) -> int:
        """Returns 1 if a run chose something that is not an arm."""
        frame = integers(address, FIRST_SEAT)
        t, status = frame[STEP], 0
        if operation == CHOOSE:
            astray = lanes(0.0)
            for block in range(frame[BLOCKS]):
                s, pull = (
                    view(layout, frame, block, frame[OWN]),
                    view(PULL, frame, block, frame[SLOT]),
                )
                world = view(WORLD, frame, block, 0)
                arm = choose(s, t, step_luck(world.key, CHOICE, t))
                safe = floor(clip(arm, 0.0, s.arms - 1))
                pull.arm, pull.note = safe, s.note
                astray += where(world.live > 0.0, abs(arm - safe), 0.0)
            status = 1 if any_lane(astray != 0.0) else 0
        elif operation == LEARN:
            for block in range(frame[BLOCKS]):
                s, pull = (
                    view(layout, frame, block, frame[OWN]),
                    view(PULL, frame, block, frame[SLOT]),
                )
                arm, reward = pull.arm, pull.reward
                n, total = s.n[arm] + 1.0, s.total[arm] + reward
                s.n[arm], s.total[arm] = n, total
                luck = step_luck(view(WORLD, frame, block, 0).key, LESSON, t)
                learn(s, Feedback(arm, reward, n, total / n, pull.note, t, luck))
        else:
            for block in range(frame[BLOCKS]):
                luck = step_luck(view(WORLD, frame, block, 0).key, START, 0)
                start(view(layout, frame, block, frame[OWN]), luck)
        return status

    return kernel
