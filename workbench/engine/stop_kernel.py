"""Wraps a stopping rule into the kernel that the driver calls after each step."""

import functools

from workbench.agents.stopping.contract import NO_ARM, StopRules, observe_nothing
from workbench.engine.addresses import Tile, current_player, slot_at, tile_of, view, with_arms
from workbench.engine.agent_kernel import still_running
from workbench.engine.contract import COUNTS, LEDGER, PULL, TESTBED, Job, TracedStep
from workbench.kernels.lanes import any_lane, where
from workbench.kernels.layout import Layout
from workbench.kernels.memory import KernelRule, struct_at
from workbench.kernels.streams import Purpose, step_luck


@functools.cache
def stop_kernel(layout: Layout, rules: StopRules) -> KernelRule:
    """Return the function that applies a stopping rule to a tile, and records when runs stop."""
    observe, is_due, look, measure = rules
    observes = observe is not observe_nothing

    def observe_pull(tile: Tile, slot: int, stop_at: int) -> None:
        """Pass a pull to the stopping rule. Stopped runs get it too, which is faster."""
        for block in range(tile.blocks):
            pull = view(PULL, tile, block, slot)
            observe(view(layout, tile, block, stop_at), pull.arm, pull.reward)

    def kernel(address: int, operation: int) -> int:
        job = struct_at(Job, address, 0)
        player = current_player(job)
        tile = tile_of(job, player.stop_constants)
        t = job.step
        if observes:
            for pulled_at in range(job.arrived + 1, job.due + 1):
                slot = slot_at(job, player, pulled_at)
                if tile.arms == 2:
                    observe_pull(with_arms(tile, 2), slot, player.stop_at)
                else:
                    observe_pull(tile, slot, player.stop_at)
        looks = is_due(view(layout, tile, 0, player.stop_at), t, job.batch)
        is_traced = job.marks != 0 and struct_at(TracedStep, job.marks, 0).step == t
        if not (looks or is_traced):
            return 0
        for block in range(tile.blocks):
            running = still_running(tile, block, player.ledger_at)
            if not any_lane(running):
                continue
            s = view(layout, tile, block, player.stop_at)
            agent = view(COUNTS, tile, block, player.counts_at)
            if is_traced:
                measure(s, agent, t)
            if looks:
                luck = step_luck(view(TESTBED, tile, block, 0).key, Purpose.LOOK, t)
                named = look(s, agent, t, luck)
                fires = running & (named != NO_ARM)
                ledger = view(LEDGER, tile, block, player.ledger_at)
                ledger.named = where(fires, named, ledger.named)
                ledger.stopped_at = where(fires, t, ledger.stopped_at)
        return 0

    return kernel
