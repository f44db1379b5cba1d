"""Replays a log: it shows rows to the agent until its choice matches a row's logged arm.

A row that the agent passes over teaches it nothing, so it must not change the agent either. The
agent's plain fields are therefore copied aside, and put back after each choice that does not count.

An agent that reads no context would choose alike for every row. It chooses once, and the testbed
looks for the next row with that arm.
"""

from workbench.engine.addresses import (
    current_player,
    narrow_to_block,
    slot_at,
    tile_of,
    vectors,
    view,
)
from workbench.engine.contract import (
    AGENT,
    CHOOSE,
    LEDGER,
    NEXT_ROW,
    NO_MATCH,
    PULL,
    TESTBED,
    Job,
)
from workbench.kernels.lanes import any_lane, where
from workbench.kernels.memory import address_of, call, struct_at

MOST_ATTEMPTS = 1_000_000
ANY_ARM = -1.0


def _begin(job: Job) -> None:
    """Give the testbed this agent's position in the log, and back up the agent's fields."""
    player = current_player(job)
    tile = tile_of(job, 0)
    for block in range(tile.blocks):
        testbed = view(TESTBED, tile, block, 0)
        testbed.waiting = testbed.live
        testbed.sought = ANY_ARM
        testbed.position = view(LEDGER, tile, block, player.ledger_at).position
        own = vectors(tile, block, player.own_at, player.aside_vectors)
        aside = vectors(tile, block, player.aside_at, player.aside_vectors)
        for index in range(len(own)):
            aside[index] = own[index]


def _keep_matches(job: Job) -> bool:
    """Undo each choice that missed the logged arm, and tell whether any run still needs a row."""
    player = current_player(job)
    tile = tile_of(job, 0)
    slot = slot_at(job, player, job.step)
    waits = False
    for block in range(tile.blocks):
        testbed, pull = view(TESTBED, tile, block, 0), view(PULL, tile, block, slot)
        matches = (testbed.waiting > 0.0) & (pull.arm == testbed.logged)
        if player.aside_vectors:
            own = vectors(tile, block, player.own_at, player.aside_vectors)
            aside = vectors(tile, block, player.aside_at, player.aside_vectors)
            for index in range(len(own)):
                aside[index] = where(matches, own[index], aside[index])
                own[index] = aside[index]
            pull.arm = testbed.logged
            pull.note = view(AGENT, tile, block, player.own_at).note
        view(LEDGER, tile, block, player.ledger_at).position = testbed.position
        testbed.waiting = where(matches, 0.0, testbed.waiting)
        waits = waits or any_lane(testbed.waiting > 0.0)
    return waits


def _show_rows(job: Job) -> None:
    player = current_player(job)
    address = address_of(job)
    for attempt in range(MOST_ATTEMPTS):
        job.attempt = attempt
        call(job.testbed_kernel, address, NEXT_ROW)
        if player.aside_vectors:
            call(player.kernel, address, CHOOSE)
        if job.fault or not _keep_matches(job):
            return
    job.fault = NO_MATCH


def _choose_once(job: Job) -> None:
    player = current_player(job)
    tile = tile_of(job, 0)
    job.attempt = 0
    call(player.kernel, address_of(job), CHOOSE)
    slot = slot_at(job, player, job.step)
    for block in range(tile.blocks):
        view(TESTBED, tile, block, 0).sought = view(PULL, tile, block, slot).arm
    if not job.fault:
        _show_rows(job)


def _choose_for_each_row(job: Job) -> None:
    """Ask the agent about each row of the log, until every run has found a matching row.

    Blocks go one at a time, so that only eight runs wait for the slowest of them.
    """
    start, first, blocks = job.tile, job.first_block, job.tile_blocks
    for block in range(blocks):
        narrow_to_block(job, start, first, block)
        _show_rows(job)
        if job.fault:
            break
    job.tile, job.first_block, job.tile_blocks = start, first, blocks


def choose_on_log(address: int, operation: int) -> int:
    """Get the agent's choice on a replayed log. The driver calls this in place of the agent."""
    job = struct_at(Job, address, 0)
    _begin(job)
    if current_player(job).aside_vectors:
        _choose_for_each_row(job)
    else:
        _choose_once(job)
    return 0
