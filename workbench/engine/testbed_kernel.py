"""Wraps a testbed's rules into the kernel that the driver calls once for each tile."""

import functools

from workbench.agents.choosing import offer_count, top, top_on_offer
from workbench.engine.addresses import (
    Tile,
    current_player,
    noise_at,
    slot_at,
    tile_of,
    vectors,
    view,
    with_arms,
)
from workbench.engine.contract import (
    BAD_MEAN,
    DRAW,
    MOVE,
    NEXT_ROW,
    NOISE_STEPS,
    NONE_ON_OFFER,
    PAY,
    PULL,
    Job,
)
from workbench.kernels.lanes import State, any_lane, as_bits, as_float, lanes
from workbench.kernels.layout import Layout
from workbench.kernels.memory import KernelRule, extras, struct_at
from workbench.kernels.streams import Purpose, attempt_luck, fork, step_luck
from workbench.testbeds.rules import TestbedRules, all_available, enter_segment


def _check_means(job: Job, s: State) -> None:
    zero = lanes(0.0)
    for a in range(s.arms):
        zero += s.means[a] - s.means[a]  # NaN unless the mean is finite
    if any_lane((zero != 0.0) & (s.live > 0.0)) and not job.fault:
        job.fault = BAD_MEAN


@functools.cache
def testbed_kernel(
    layout: Layout, rules: TestbedRules, checks_means: bool, is_one_hot: bool, fixed_arms: int
) -> KernelRule:
    """Return the function that applies a testbed's rules to every run of a tile.

    Args:
        layout: the testbed's fields and constants.
        rules: its rules.
        checks_means: whether a mean that is not finite is a fault.
        is_one_hot: whether entering a state also makes the context its one-hot vector.
        fixed_arms: the number of arms if it can never change, and otherwise 0.
    """
    start, pay, move, loss, next_row, noise, _, available, has_states = rules
    # The compiler treats the flags as constants, and leaves out the code that they switch off.
    has_offers = rules.has_offers

    def set_next_offers(s: State, t: int) -> None:
        """Compute in advance which arms are available at step `t`, in the next state."""
        segment = s.segment
        s.segment = extras(s).next_segment
        available(s, extras(s).next_available, t, step_luck(s.key, Purpose.OFFERS, t))
        s.segment = segment

    def set_offers(job: Job, s: State, t: int) -> None:
        offers = extras(s).available
        if has_states:
            for a in range(s.arms):
                offers[a] = extras(s).next_available[a]
        else:
            available(s, offers, t, step_luck(s.key, Purpose.OFFERS, t))
        if any_lane((offer_count(s) == 0.0) & (s.live > 0.0)) and not job.fault:
            job.fault = NONE_ON_OFFER

    def start_runs(tile: Tile) -> None:
        for block in range(tile.blocks):
            s = view(layout, tile, block, 0)
            luck = step_luck(s.key, Purpose.PROBLEM, 0)
            start(s, luck)
            s.best = top(s.means)
            if has_offers:  # they hold for as long as the testbed stands still
                all_available(s, extras(s).available, 0, luck)
                all_available(s, extras(s).next_available, 0, luck)
            if has_offers and has_states:
                set_next_offers(s, 1)

    def move_runs(job: Job, tile: Tile, t: int) -> None:
        for block in range(tile.blocks):
            s = view(layout, tile, block, 0)
            if has_states and is_one_hot:
                enter_segment(s, extras(s).next_segment)
            elif has_states:
                s.segment = extras(s).next_segment
            if move(s, t, step_luck(s.key, Purpose.PROBLEM, t)):
                s.best = top(s.means)
                if checks_means:
                    _check_means(job, s)
            if has_offers:
                set_offers(job, s, t)
                s.best = top_on_offer(s, s.means)

    def draw_noise(tile: Tile, t: int) -> None:
        """Draw the reward noise for eight steps from `t`. Each 64 random bits serve two steps."""
        for step in range(t, t + NOISE_STEPS, 2):
            for block in range(tile.blocks):
                luck = step_luck(view(layout, tile, block, 0).key, Purpose.REWARD, step)
                vectors(tile, block, noise_at(step), 1)[0] = as_float(fork(luck, 0))
        for block in range(tile.blocks):
            noise(view(layout, tile, block, 0), vectors(tile, block, noise_at(1), NOISE_STEPS))

    def pay_runs(job: Job, tile: Tile, t: int) -> None:
        slot = slot_at(job, current_player(job), t)
        # Two short loops overlap better in the processor than one. Between them, `reward` holds the
        # random bits.
        for block in range(tile.blocks):
            s, pull = view(layout, tile, block, 0), view(PULL, tile, block, slot)
            s.pulled_mean = s.means[pull.arm]
            pull.reward = as_float(fork(step_luck(s.key, Purpose.REWARD, t), 0))
        for block in range(tile.blocks):
            s, pull = view(layout, tile, block, 0), view(PULL, tile, block, slot)
            pull.reward = pay(s, pull.arm, s.pulled_mean, t, as_bits(pull.reward))
            s.loss = loss(s, s.pulled_mean, pull.reward, t)
            if checks_means:  # since `pay` may set a mean too
                _check_means(job, s)
            if has_offers and has_states:
                set_next_offers(s, t + 1)

    def kernel(address: int, operation: int) -> int:
        job = struct_at(Job, address, 0)
        tile = tile_of(job, job.testbed_constants)
        if fixed_arms:
            tile = with_arms(tile, fixed_arms)
        t = job.step
        if operation == DRAW:
            draw_noise(tile, t)
        elif operation == PAY:
            pay_runs(job, tile, t)
        elif operation == MOVE:
            move_runs(job, tile, t)
        elif operation == NEXT_ROW:
            for block in range(tile.blocks):
                s = view(layout, tile, block, 0)
                next_row(s, attempt_luck(s.key, Purpose.LOG_ROW, t, job.attempt))
        else:
            start_runs(tile)
        return 0

    return kernel
