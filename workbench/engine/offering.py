"""Choosing on a log: rows are offered until the agent chooses the arm that was logged.

A row that it passes over teaches nothing, so it must leave no mark on the agent either. The agent's
plain fields are set aside, and put back after each choice that does not count.
"""

from workbench.engine.addresses import current_player, slot_at, tile_of, vectors, view
from workbench.engine.contract import AGENT, CHOOSE, NO_MATCH, OFFER, PULL, TESTBED, Job
from workbench.kernels.lanes import any_lane, where
from workbench.kernels.memory import call, struct_at

MOST_ATTEMPTS = 1_000_000


def _set_aside(job: Job) -> None:
    player, tile = current_player(job), tile_of(job, 0)
    for block in range(tile.blocks):
        testbed = view(TESTBED, tile, block, 0)
        testbed.waiting = testbed.live
        own = vectors(tile, block, player.own_at, player.plain_vectors)
        aside = vectors(tile, block, player.aside_at, player.plain_vectors)
        for index in range(len(own)):
            aside[index] = own[index]


def _keep_matches(job: Job) -> bool:
    """Returns whether any run still waits for its row."""
    player, tile = current_player(job), tile_of(job, 0)
    slot = slot_at(job, player, job.step)
    waits = False
    for block in range(tile.blocks):
        testbed, pull = view(TESTBED, tile, block, 0), view(PULL, tile, block, slot)
        matches = (testbed.waiting > 0.0) & (pull.arm == testbed.logged)
        own = vectors(tile, block, player.own_at, player.plain_vectors)
        aside = vectors(tile, block, player.aside_at, player.plain_vectors)
        for index in range(len(own)):
            aside[index] = where(matches, own[index], aside[index])
            own[index] = aside[index]
        pull.arm = testbed.logged
        pull.note = view(AGENT, tile, block, player.own_at).note
        testbed.waiting = where(matches, 0.0, testbed.waiting)
        waits = waits or any_lane(testbed.waiting > 0.0)
    return waits


def choose_on_log(address: int, operation: int) -> int:
    """The kernel that stands between the driver and the agent."""
    job = struct_at(Job, address, 0)
    _set_aside(job)
    for attempt in range(MOST_ATTEMPTS):
        job.attempt = attempt
        call(job.testbed_kernel, address, OFFER)
        call(current_player(job).kernel, address, CHOOSE)
        if job.fault or not _keep_matches(job):
            return 0
    job.fault = NO_MATCH
    return 0
