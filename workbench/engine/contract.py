"""What the driver and its kernels agree on: the operations, the structs and the fixed fields.

Every kernel is called with the address of a `Job` and an operation. It carries that operation out
for all runs of the job's current tile. Members whose names end in `_at` are *places*: bytes from
the start of a block. docs/architecture.md has a diagram.
"""

from ctypes import Structure

from workbench.engine.sums import RowSums
from workbench.kernels.layout import Layout
from workbench.kernels.memory import struct

# The operations. A testbed's kernel has the first five, and an agent's has START, CHOOSE, LEARN
# and ACCEPT_FORCED. LOOK is a stopping rule's.
START, MOVE, DRAW, NEXT_ROW, PAY, CHOOSE, LEARN, LOOK, ACCEPT_FORCED = range(9)

# Values of `Job.fault`. A checked layout writes the first one by itself.
STRAY_INDEX, BAD_CHOICE, RAISED, NO_MATCH, BAD_MEAN, NOT_ON_OFFER, NONE_ON_OFFER = range(1, 8)


@struct
class Job(Structure):
    """The task of simulating a range of runs from one step to another, and its progress."""

    fault: int  # first, so that the job's address is also this member's

    # The lineup.
    seed: int
    arms: int
    features: int
    batch: int
    delay: int
    queue_slots: int
    score_from: int
    discount: float
    block_bytes: int
    context_at: int
    testbed_kernel: int
    testbed_constants: int
    testbed_moves: int
    pays_by_noise: int
    is_coin: int
    choosing_kernel: int  # replaces the agent's choice on a log or for forced pulls; else 0
    agents: int  # an array of `Player`
    agent_count: int
    forced_arms: int  # an array of floats
    forced_count: int
    own_choice_at: int  # the arm that the agent would have pulled if it had not been forced

    # The strip.
    memory: int
    keeps: int  # 1 to keep every run's state; if 0, all tiles reuse one tile's memory
    is_started: int  # if 1, the runs are already initialised, even at step 1
    first_run: int
    end_run: int
    strip_blocks: int
    most_tile_blocks: int
    first_tile: int
    end_tile: int  # 0 for the strip's end
    first_step: int
    last_step: int

    # What to record; an address of 0 means that it is not recorded.
    sums: int  # `RowSums`, by agent and row
    first_row: int
    rows: int
    spare_sums: RowSums  # for a step that ends no row
    scores: int  # a `ScoreSheet`, or 0 if no scores are wanted
    scratch: int  # room for one block's `COUNTS`
    marks: int  # the steps to trace: an array of `TracedStep`, ended by step 0
    tape: int  # where the next traced value goes
    tape_pieces: int  # an array of `TapePiece`
    pieces_before_learning: int
    piece_count: int

    # Where the driver is.
    tile: int
    first_block: int
    tile_blocks: int
    step: int
    arrived: int  # how many rewards had reached the agents before this step
    due: int  # and how many will have after it
    agent_index: int
    attempt: int  # how many rows of a log the agent has skipped in this step


@struct
class Player(Structure):
    """One agent of a job: the addresses of its kernels, and the byte offsets of its parts."""

    kernel: int
    constants: int
    stop_kernel: int  # 0 without a stopping rule
    stop_constants: int
    ledger_at: int
    stop_at: int
    own_at: int
    counts_at: int
    names_at: int  # where the agent's recommended arm is; 0 if it recommends none
    aside_at: int
    aside_vectors: int  # 0 unless it chooses anew for each row of a log
    queue_at: int
    slot_bytes: int
    late_context_vectors: int  # how much of the observation a slot keeps for a late reward


@struct
class TracedStep(Structure):
    """The number of a step whose state is recorded on the tape, the log of a traced run."""

    step: int


@struct
class TapePiece(Structure):
    """A range of a block's memory that is copied to the tape at each traced step."""

    at: int
    vectors: int
    is_pull: int  # if 1, `at` is in the queue's first slot, and the step's own slot is meant


@struct
class JobQueue(Structure):
    """The jobs that threads share out among themselves."""

    taken: int  # first, so that the queue's address is also this counter's
    count: int
    jobs: int  # an array of `QueuedJob`


@struct
class QueuedJob(Structure):
    """The address of one job in a queue."""

    address: int


# Noise is drawn for several steps at once, since independent draws overlap in the processor.
NOISE_STEPS = 8
_NOISE = tuple(f"noise_{step}" for step in range(NOISE_STEPS))
# For a replayed log: the current row's arm, whether a row is still needed, the arm that the row
# must have, and how many rows have been read.
_ON_LOG = ("logged", "waiting", "sought", "position")

# The first fields of every testbed. `key` seeds the run's random numbers, and `live` is 0 in lanes
# that only pad a block. `best` is the largest mean. `pulled_mean` and `loss` belong to the latest
# pull.
TESTBED = Layout(
    ("key", "live", "best", "pulled_mean", "loss", *_ON_LOG, *_NOISE),
    ("means",),
)
# The first fields of every agent. `fewest` is above 0 once every arm has been tried.
AGENT = Layout(("reason", "note", "fewest"), ("n", "total", "score"))
COUNTS = Layout((), AGENT.arm_fields)  # what a stopping rule sees of any agent
PULL = Layout(("arm", "reward", "note"))  # one slot of an agent's queue
# Each run's running scores, which the engine keeps for each agent.
LEDGER = Layout(
    (
        "regret",
        "reward",  # this and the next three count from `score_from`
        "optimal",
        "scored_regret",
        "discounted",
        "weight",  # of the next reward in `discounted`
        "bin_reward",  # since the curves' last row
        "bin_optimal",
        "stopped_at",  # 0 until a stopping rule fires
        "named",  # the arm that the stopping rule declared best
        "position",  # how many rows of a log the agent has read
    )
)
