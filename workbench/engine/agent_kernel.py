"""Wraps an agent's rules into the kernel that the driver calls once for each tile."""

import functools

from workbench.agents.choosing import STOPPED, on_offer
from workbench.agents.rules import Feedback, Rules
from workbench.engine.addresses import (
    Tile,
    context_of_pull,
    current_player,
    slot_at,
    tile_of,
    tile_with_context,
    view,
    with_arms,
)
from workbench.engine.contract import (
    ACCEPT_FORCED,
    BAD_CHOICE,
    CHOOSE,
    LEARN,
    LEDGER,
    NOT_ON_OFFER,
    PULL,
    TESTBED,
    Job,
)
from workbench.kernels.lanes import Lanes, Mask, State, any_lane, floor, lanes, where
from workbench.kernels.layout import Layout
from workbench.kernels.maths import clip
from workbench.kernels.memory import KernelRule, extras, struct_at
from workbench.kernels.streams import Purpose, attempt_luck, step_luck


def still_running(tile: Tile, block: int, ledger_at: int) -> Mask:
    """Return a mask of the block's runs that a stopping rule has not ended yet."""
    ledger = view(LEDGER, tile, block, ledger_at)
    return (ledger.live > 0.0) & (ledger.stopped_at == 0.0)


def _chose_among_nans(s: State, arm: Lanes) -> Mask:
    """Return a mask of the runs where some arm's score is NaN and `arm` has been tried before."""
    spoiled = s.score[0] != s.score[0]
    for a in range(1, s.arms):
        spoiled = spoiled | (s.score[a] != s.score[a])
    if any_lane(spoiled):
        return spoiled & (s.n[arm] > 0.0)
    return spoiled


def _check_offer(job: Job, s: State, arm: Lanes) -> None:
    if any_lane(~on_offer(s, arm) & (s.live > 0.0)) and not job.fault:
        job.fault = NOT_ON_OFFER


@functools.cache
def agent_kernel(layout: Layout, rules: Rules, fixed_arms: int) -> KernelRule:
    """Return the function that applies an agent's rules to every run of a tile.

    It also updates each arm's count `n` and reward sum `total`, and checks that a user's agent
    chooses valid arms.

    `fixed_arms` is the number of arms if it can never change, and otherwise 0.
    """
    start, choose, learn, note_for = rules
    # The compiler treats these as constants, and leaves out the code that they switch off.
    is_checked, has_offers, has_states = layout.checked, layout.has_offers, layout.has_states
    unrolled_arms, is_fixed = fixed_arms or 2, fixed_arms > 0

    def choose_arms(job: Job, tile: Tile) -> None:
        player = current_player(job)
        t = job.step
        attempt = job.attempt
        own_at = player.own_at
        slot = slot_at(job, player, t)
        may_stop = player.stop_kernel != 0
        ledger_at = player.ledger_at
        astray = lanes(0.0) > 0.0
        for block in range(tile.blocks):
            s, pull = view(layout, tile, block, own_at), view(PULL, tile, block, slot)
            testbed = view(TESTBED, tile, block, 0)
            running = still_running(tile, block, ledger_at) if may_stop else testbed.live > 0.0
            if may_stop and not any_lane(running):
                pull.arm = view(LEDGER, tile, block, ledger_at).named
                s.reason = STOPPED
                continue
            arm = lanes(choose(s, t, attempt_luck(testbed.key, Purpose.CHOICE, t, attempt)))
            if is_checked:
                chosen = arm
                arm = floor(clip(arm, 0.0, s.arms - 1))
                astray = astray | (running & ((arm != chosen) | _chose_among_nans(s, arm)))
            if has_offers:
                _check_offer(job, s, arm)
            if may_stop:
                arm = where(running, arm, view(LEDGER, tile, block, ledger_at).named)
            pull.arm = arm
            pull.note = s.note
        if any_lane(astray) and not job.fault:
            job.fault = BAD_CHOICE

    def accept_forced(job: Job, tile: Tile) -> None:
        player = current_player(job)
        for block in range(tile.blocks):
            s = view(layout, tile, block, player.own_at)
            pull = view(PULL, tile, block, slot_at(job, player, job.step))
            pull.note = note_for(s, pull.arm)
            if has_offers:
                _check_offer(job, s, pull.arm)

    def learn_reward(job: Job, tile: Tile, slot: int, pulled_at: int) -> None:
        player = current_player(job)
        own_at = player.own_at
        may_stop = player.stop_kernel != 0
        ledger_at = player.ledger_at
        for block in range(tile.blocks):
            s, pull = view(layout, tile, block, own_at), view(PULL, tile, block, slot)
            arm, reward = pull.arm, pull.reward
            n = s.n[arm] + 1.0
            total = s.total[arm] + reward
            s.n[arm] = n
            s.total[arm] = total
            if not may_stop or any_lane(still_running(tile, block, ledger_at)):
                luck = step_luck(view(TESTBED, tile, block, 0).key, Purpose.LEARNING, pulled_at)
                next_segment = extras(s).next_segment if has_states else lanes(0.0)
                carry = extras(s).carry if has_states else lanes(0.0)
                note, mean = pull.note, total / n
                learn(s, Feedback(arm, reward, n, mean, note, pulled_at, luck, next_segment, carry))

    def kernel(address: int, operation: int) -> int:
        job = struct_at(Job, address, 0)
        player = current_player(job)
        tile = tile_of(job, player.constants)
        if operation == CHOOSE and (is_fixed or tile.arms == 2):
            choose_arms(job, with_arms(tile, unrolled_arms))
        elif operation == CHOOSE:
            choose_arms(job, tile)
        elif operation == LEARN:
            for pulled_at in range(job.arrived + 1, job.due + 1):
                slot = slot_at(job, player, pulled_at)
                tile = tile_with_context(job, player.constants, context_of_pull(job, player, slot))
                if is_fixed or tile.arms == 2:
                    learn_reward(job, with_arms(tile, unrolled_arms), slot, pulled_at)
                else:
                    learn_reward(job, tile, slot, pulled_at)
        elif operation == ACCEPT_FORCED:
            accept_forced(job, tile)
        else:
            for block in range(tile.blocks):
                luck = step_luck(view(TESTBED, tile, block, 0).key, Purpose.AGENT_START, 0)
                start(view(layout, tile, block, player.own_at), luck)
        return 0

    return kernel
