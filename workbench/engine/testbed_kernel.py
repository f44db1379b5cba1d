"""Wraps a testbed's rules into the kernel that the driver calls once per tile."""

import functools

from workbench.agents.choosing import top
from workbench.engine.addresses import current_player, noise_at, slot_at, tile_of, vectors, view
from workbench.engine.contract import BAD_MEAN, DRAW, MOVE, NOISE_STEPS, OFFER, PAY, PULL, Job
from workbench.kernels.lanes import State, any_lane, as_bits, as_float, lanes
from workbench.kernels.layout import Layout
from workbench.kernels.memory import KernelRule, struct_at
from workbench.kernels.streams import Purpose, attempt_luck, fork, step_luck
from workbench.testbeds.rules import TestbedRules


def _check_means(job: Job, s: State) -> None:
    zero = lanes(0.0)
    for a in range(s.arms):
        zero += s.means[a] - s.means[a]  # NaN unless the mean is finite
    if any_lane((zero != 0.0) & (s.live > 0.0)) and not job.fault:
        job.fault = BAD_MEAN


@functools.cache
def testbed_kernel(layout: Layout, rules: TestbedRules, checks_means: bool) -> KernelRule:
    start, pay, move, loss, offer, noise, _ = rules

    def kernel(address: int, operation: int) -> int:
        job = struct_at(Job, address, 0)
        tile = tile_of(job, job.testbed_constants)
        t = job.step
        if operation == DRAW:
            for step in range(t, t + NOISE_STEPS, 2):
                for block in range(tile.blocks):
                    luck = step_luck(view(layout, tile, block, 0).key, Purpose.REWARD, step)
                    vectors(tile, block, noise_at(step), 1)[0] = as_float(fork(luck, 0))
            for block in range(tile.blocks):
                noise(view(layout, tile, block, 0), vectors(tile, block, noise_at(1), NOISE_STEPS))
        elif operation == PAY:
            slot = slot_at(job, current_player(job), t)
            # Two short loops overlap better in the processor than one. Between them, `reward`
            # holds the luck.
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
        elif operation == MOVE:
            for block in range(tile.blocks):
                s = view(layout, tile, block, 0)
                if move(s, t, step_luck(s.key, Purpose.PROBLEM, t)):
                    s.best = top(s.means)
                    if checks_means:
                        _check_means(job, s)
        elif operation == OFFER:
            for block in range(tile.blocks):
                s = view(layout, tile, block, 0)
                offer(s, attempt_luck(s.key, Purpose.LOG_ROW, t, job.attempt))
        else:
            for block in range(tile.blocks):
                s = view(layout, tile, block, 0)
                start(s, step_luck(s.key, Purpose.PROBLEM, 0))
                s.best = top(s.means)
        return 0

    return kernel
