"""Says where everything is in a block's memory. All of the engine's address arithmetic is here.

A block holds the testbed's fields, then the observation, and then each agent's parts in the order
of `Places`. A *place* is a number of bytes from the start of a block.
"""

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


# Laying out a block. Sizes and starts are in vectors.


def observation_sizes(problem: Problem) -> dict[str, int]:
    """Return the size of each part of the observation, in vectors, in memory order.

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


def shown_places(problem: Problem) -> dict[str, tuple[int, int]]:
    """Return the position of "segment", "context", "available" and "features" in memory.

    Each value is (bytes from the start of the observation, size in vectors). Agents and testbeds in
    plain Python exchange their data there.
    """
    sizes = observation_sizes(problem)
    extras = sizes["segment"] + sizes["context"]
    starts = {
        "segment": (0, 1),
        "context": (sizes["segment"], sizes["context"]),
        "available": (extras + EXTRAS.start_of("available", problem.arms), problem.arms),
        "features": (extras + sizes["extras"], sizes["arm_features"]),
    }
    return {name: (start * VECTOR_BYTES, size) for name, (start, size) in starts.items()}


class Needs(NamedTuple):
    """The memory that each part of an agent needs, in vectors (one number for each of 8 runs)."""

    stop: int  # the stopping rule's fields
    run_fields: int
    plain: int  # the run fields and the arm fields
    own: int  # those and the shaped fields
    aside: int  # a backup of the plain fields, to undo a choice that does not match a log's row
    late_context: int  # the observation that is kept with a pull whose reward is late
    naming_field: int | None  # not a size: the index of the vector with its recommended arm


class Places(NamedTuple):
    """The vector at which each part of one agent starts, counted from the start of a block."""

    ledger: int
    stop: int
    own: int
    aside: int
    queue: int
    slot: int  # not a start: the size of one pull in the queue
    end: int


def lay_out(start: int, agents: Sequence[Needs], queue_slots: int) -> list[Places]:
    """Return where each agent's parts start in a block. The first agent starts at `start`."""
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


def set_places(player: Player, needs: Needs, places: Places) -> None:
    """Write the byte offsets and sizes of an agent's parts into its `Player` struct."""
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


# Finding things from inside a kernel.


class Tile(NamedTuple):
    """The addresses and sizes needed to find any run's state in the current tile of runs.

    It is a copy of some of the job's members, so that the compiler can keep it in registers.
    """

    start: int
    blocks: int
    block_bytes: int
    arms: int
    features: int
    constants: int
    context_at: int
    fault: int


def tile_with_context(job: Job, constants: int, context_at: int) -> Tile:
    """Return the job's current tile, for rules that read the observation at `context_at`."""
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
    """Return the job's current tile, for rules whose constants are at the address `constants`."""
    return tile_with_context(job, constants, job.context_at)


def with_arms(tile: Tile, arms: int) -> Tile:
    """Return a tile with its number of `arms` as a constant, so that code for it is unrolled."""
    return Tile(
        tile.start,
        tile.blocks,
        tile.block_bytes,
        arms,
        tile.features,
        tile.constants,
        tile.context_at,
        tile.fault,
    )


def noise_at(t: int) -> int:
    """Return the byte offset, within a block, of the reward noise for step `t`."""
    return _NOISE_AT + (t - 1) % NOISE_STEPS * VECTOR_BYTES


def move_to_tile(job: Job, first_block: int) -> None:
    """Make the job work on the tile that begins with this block of the strip."""
    job.first_block = first_block
    job.tile_blocks = min(job.most_tile_blocks, job.strip_blocks - first_block)
    job.tile = job.memory + first_block * job.block_bytes if job.keeps else job.memory


def narrow_to_block(job: Job, start: int, first_block: int, block: int) -> None:
    """Restrict the job to one `block` of eight runs.

    `start` is the address of the whole tile, and `first_block` is the index of its first block.
    """
    job.tile = start + block * job.block_bytes
    job.first_block = first_block + block
    job.tile_blocks = 1


def view(layout: Layout, tile: Tile, block: int, place: int) -> State:
    """Return a view of the fields that start `place` bytes into a block. The testbed is at 0."""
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
    """Return a view of `count` vectors, starting `place` bytes into one block of the tile."""
    return row(tile.start + block * tile.block_bytes + place, count)


def whole_block(tile: Tile, block: int) -> Row:
    """Return all the vectors of one block."""
    return vectors(tile, block, 0, tile.block_bytes // VECTOR_BYTES)


def key_of_each_lane(tile: Tile, block: int) -> Floats:
    """Return the random keys of a block's eight runs as an array, so each can be set separately."""
    return floats(tile.start + block * tile.block_bytes, WIDTH)  # the key is the first field


def current_player(job: Job) -> Player:
    """Return the agent whose turn it is."""
    return struct_at(Player, job.agents, job.agent_index)


def slot_at(job: Job, player: Player, step: int) -> int:
    """Return the byte offset of the queue slot where a step's pull waits for its reward."""
    if job.queue_slots == 1:
        return player.queue_at
    return player.queue_at + step % job.queue_slots * player.slot_bytes


def context_of_pull(job: Job, player: Player, slot: int) -> int:
    """Return the byte offset of the observation that the agent saw for the pull in `slot`."""
    if player.late_context_vectors:
        return slot + PULL_VECTORS * VECTOR_BYTES
    return job.context_at


def append_to_tape(job: Job, place: int, count: int) -> None:
    """Append the first run's values of `count` vectors to the tape, the log of a traced run."""
    source = floats(job.tile + place, count * WIDTH)
    tape = floats(job.tape, count)
    for index in range(count):
        tape[index] = source[index * WIDTH]
    job.tape += 8 * count


def scratch_row(job: Job, index: int) -> Row:
    """Return one of the job's rows of spare memory, with a vector for each arm."""
    return row(job.scratch + index * job.arms * VECTOR_BYTES, job.arms)


assert TESTBED.run_fields[0] == "key"
assert AGENT.arm_fields[0] == "n"
