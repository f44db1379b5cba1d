"""What the driver and the kernels that it calls agree on.

A *block* is the memory of `WIDTH` runs: the testbed's cells, then for each agent its ledger, its
own cells and its queue of pulls whose rewards are on their way. Kernels get the address of one
array of whole numbers, the *frame*, whose slots are named here.
"""

from workbench.kernels.lanes import WIDTH, Numbers, State
from workbench.kernels.layout import Layout, state

CELL = 8 * WIDTH  # bytes

# fmt: off
# Set by the driver for each call: a tile of blocks, a step, and where the callee's things are.
TILE, FIRST_BLOCK, BLOCKS, STEP, CONSTANTS, OWN, SLOT = range(7)
# Set for each job. Unless it KEEPS its state, the memory holds one tile, and each tile reuses it.
(
    KEEPS, FIRST_RUN, END_RUN,
    MEMORY, ALL_BLOCKS, TILE_BLOCKS, STRIDE, ARMS, SEED, RUNS, FIRST_STEP, LAST_STEP,
    SCORE_FROM, DISCOUNT, BATCH, DELAY, QUEUE_SLOTS, WORLD_KERNEL, WORLD_CONSTANTS, DRIFTS,
    SEATS, SUMS, ROWS, MARKS, TAPE, SCORES, SCRATCH, FAILED, FAULTY_SEAT, FIRST_SEAT,
) = range(7, 37)
# One group of these follows for each agent. Places are in bytes from the start of a block.
KERNEL, SEAT_CONSTANTS, LEDGER_AT, COUNTS_AT, TAPED_CELLS, QUEUE_AT, SEAT_SIZE = range(7)

START, MOVE, PAY, CHOOSE, LEARN, ADVANCE, MERGE = range(7)  # operations
# fmt: on

WORLD = Layout(("key", "live", "best"), ("means",))  # `live` is 0 in lanes that only pad a block
PULL = Layout(("arm", "reward", "gap", "note"))
LEDGER = Layout(
    (
        "regret",
        "bin_reward",
        "bin_optimal",
        "reward",
        "optimal",
        "scored_regret",
        "discounted",
        "weight",
    )
)
COUNTS = Layout((), ("n", "total"))  # every agent's first arm fields
# Here blocks stand in for arms, so that each score is one row over all runs.
SCORE = Layout((), ("reward", "optimal", "regret", "discounted_return", "correct", "bias"))

TRUTH_AT = len(WORLD.run_fields) * CELL
PULL_CELLS, LEDGER_CELLS, SCORE_CELLS = (one.cells(1) for one in (PULL, LEDGER, SCORE))


def view(layout: Layout, frame: Numbers, block: int, place: int) -> State:
    """The cells at a place in one block of the current tile."""
    start = frame[TILE] + block * frame[STRIDE]
    return state(layout, start + place, frame[CONSTANTS], frame[ARMS], start + TRUTH_AT)
