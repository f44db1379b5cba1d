"""Where things are in memory. All of the engine's address arithmetic is here."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.engine.contract import AGENT, LEDGER, NOISE_STEPS, PULL, TESTBED, Job, Player
from workbench.kernels.lanes import WIDTH, Row, State
from workbench.kernels.layout import EXTRAS, Floats, Layout
from workbench.kernels.memory import address_of, floats, row, state, struct_at
from workbench.testbeds import Problem

VECTOR_BYTES = 8 * WIDTH
PULL_VECTORS = PULL.plain_vectors(0)
LEDGER_VECTORS = LEDGER.plain_vectors(0)
TRUTH_AT = TESTBED.start_of("means", 0) * VECTOR_BYTES
_NOISE_AT = TESTBED.start_of("noise_0", 0) * VECTOR_BYTES
_LIVE_AT = TESTBED.start_of("live", 0) * VECTOR_BYTES


# Laying a block out. Sizes and starts are in vectors.


def observation_sizes(problem: Problem) -> dict[str, int]:
    """Return the parts of the observation, in their order in memory, each with its size.

    The observation is what the testbed shows to the agents at a step.
    """
    has_extras = problem.has_offers or problem.has_states or problem.arm_features > 0
    return {
        "segment": 1,
        "context": problem.features,
        "extras": EXTRAS.plain_vectors(problem.arms) if has_extras else 0,
        "arm_features": problem.arms * problem.arm_features,
    }


def observation_vectors(problem: Problem) -> int:
    """Return the size of the whole observation."""
    return sum(observation_sizes(problem).values())


class Needs(NamedTuple):
    """The room that one agent takes."""

    stop: int
    run_fields: int
    plain: int  # its run fields and arm fields
    own: int  # with its shaped fields
    aside: int
    late_context: int
    naming_field: int | None  # among its own


class Places(NamedTuple):
    """Where one agent's parts start."""

    ledger: int
    stop: int
    own: int
    aside: int
    queue: int
    slot: int  # the size of one
    end: int


def lay_out(start: int, agents: Sequence[Needs], queue_slots: int) -> list[Places]:
    """The agents' places in a block, after the testbed's `start` vectors."""
    places = []
    for needs in agents:
        stop = start + LEDGER_VECTORS
        own = stop + needs.stop
        aside = own + needs.own
        queue = aside + needs.aside
        slot = PULL_VECTORS + needs.late_context
        places.append(Places(start, stop, own, aside, queue, slot, queue + queue_slots * slot))
        start = places[-1].end
    return places


def seat_player(player: Player, needs: Needs, places: Places) -> None:
    player.ledger_at = places.ledger * VECTOR_BYTES
    player.stop_at = places.stop * VECTOR_BYTES
    player.own_at = places.own * VECTOR_BYTES
    player.counts_at = (places.own + needs.run_fields) * VECTOR_BYTES
    if needs.naming_field is not None:
        player.names_at = (places.own + needs.naming_field) * VECTOR_BYTES
    player.aside_at = places.aside * VECTOR_BYTES
    player.aside_vectors = needs.aside
    player.queue_at = places.queue * VECTOR_BYTES
    player.slot_bytes = places.slot * VECTOR_BYTES
    player.late_context_vectors = needs.late_context


# Finding things, in a kernel.


class Tile(NamedTuple):
    """What it takes to find a state. As a copy of the job's members, it can stay in registers."""

    start: int
    blocks: int
    block_bytes: int
    arms: int
    features: int
    constants: int
    context_at: int
    fault: int


def tile_with_context(job: Job, constants: int, context_at: int) -> Tile:
    return Tile(
        job.tile,
        job.tile_blocks,
        job.block_bytes,
        job.arms,
        job.features,
        constants,
        context_at,
        address_of(job),
    )


def tile_of(job: Job, constants: int) -> Tile:
    """The job's current tile, for rules that have their constants at this address."""
    return tile_with_context(job, constants, job.context_at)


def with_two_arms(tile: Tile) -> Tile:
    """The same tile, when it has two arms. Code that is given it is compiled for that case."""
    return Tile(
        tile.start,
        tile.blocks,
        tile.block_bytes,
        2,
        tile.features,
        tile.constants,
        tile.context_at,
        tile.fault,
    )


def noise_at(t: int) -> int:
    """The place of step t's noise."""
    return _NOISE_AT + (t - 1) % NOISE_STEPS * VECTOR_BYTES


def move_to_tile(job: Job, first_block: int) -> None:
    job.first_block = first_block
    job.tile_blocks = min(job.most_tile_blocks, job.strip_blocks - first_block)
    job.tile = job.memory + first_block * job.block_bytes if job.keeps else job.memory


def narrow_to_block(job: Job, start: int, first_block: int, block: int) -> None:
    """Make the job's tile one block of the tile with that address and first block."""
    job.tile = start + block * job.block_bytes
    job.first_block = first_block + block
    job.tile_blocks = 1


def view(layout: Layout, tile: Tile, block: int, place: int) -> State:
    """The fields at a place in one block. The testbed's are at 0."""
    start = tile.start + block * tile.block_bytes
    return state(
        layout,
        start + place,
        tile.constants,
        tile.arms,
        start + TRUTH_AT,
        start + _LIVE_AT,
        start + tile.context_at,
        tile.features,
        tile.fault,
    )


def vectors(tile: Tile, block: int, place: int, count: int) -> Row:
    return row(tile.start + block * tile.block_bytes + place, count)


def whole_block(tile: Tile, block: int) -> Row:
    return vectors(tile, block, 0, tile.block_bytes // VECTOR_BYTES)


def key_of_each_lane(tile: Tile, block: int) -> Floats:
    return floats(tile.start + block * tile.block_bytes, WIDTH)  # the key is the first field


def current_player(job: Job) -> Player:
    return struct_at(Player, job.agents, job.agent_index)


def slot_at(job: Job, player: Player, step: int) -> int:
    """The place of that step's pull."""
    if job.queue_slots == 1:
        return player.queue_at
    return player.queue_at + step % job.queue_slots * player.slot_bytes


def context_of_pull(job: Job, player: Player, slot: int) -> int:
    """The place of the context that a reward arrives with."""
    if player.late_context_vectors:
        return slot + PULL_VECTORS * VECTOR_BYTES
    return job.context_at


def append_to_tape(job: Job, place: int, count: int) -> None:
    """The first run's values of so many vectors."""
    source = floats(job.tile + place, count * WIDTH)
    tape = floats(job.tape, count)
    for index in range(count):
        tape[index] = source[index * WIDTH]
    job.tape += 8 * count


def scratch_row(job: Job, index: int) -> Row:
    return row(job.scratch + index * job.arms * VECTOR_BYTES, job.arms)


def score_row(job: Job, index: int, scores: int) -> Row:
    """One of the current agent's scores, with a vector for each block of the strip."""
    rows_before = job.agent_index * scores + index
    return row(job.scores + rows_before * job.strip_blocks * VECTOR_BYTES, job.strip_blocks)


assert TESTBED.run_fields[0] == "key"
assert AGENT.arm_fields[0] == "n"
