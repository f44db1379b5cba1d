"""The one loop that every simulation runs. For each tile of runs, and each step:

    the testbed moves, says which arms are on offer, and draws the noise that all agents share
    for each agent:
        it chooses, or is forced to take a given arm
        the testbed pays and, if it has states, sets the next one
        the pull is scored
        it learns from the rewards that arrive
        its stopping rule decides whether to stop

The driver knows no agent and no testbed. It calls their kernels by address, so each compiles on
its own, and code in plain Python is just another address.
"""

from workbench.engine import addresses
from workbench.engine.addresses import (
    append_to_tape,
    current_player,
    slot_at,
    tile_of,
    vectors,
    view,
)
from workbench.engine.contract import (
    CHOOSE,
    DRAW,
    LEARN,
    LEDGER,
    LOOK,
    MOVE,
    NOISE_STEPS,
    PAY,
    START,
    TESTBED,
    Job,
    JobQueue,
    Player,
    QueuedJob,
    TapePiece,
    TracedStep,
)
from workbench.engine.ending import write_final_scores
from workbench.engine.scoring import score_pull
from workbench.kernels.lanes import WIDTH, lanes, minimum
from workbench.kernels.memory import address_of, call, count_up, struct_at
from workbench.kernels.streams import run_key


def arrived_by(t: int, batch: int, delay: int) -> int:
    """Return how many rewards have reached the agent by the end of step `t`."""
    return max((t if batch == 1 else t - t % batch) - delay, 0)


def _take_steps(job: Job) -> None:
    address = address_of(job)
    for t in range(job.first_step, job.last_step + 1):
        job.step = t
        job.arrived = job.due
        job.due = arrived_by(t, job.batch, job.delay)
        is_marked = job.marks != 0 and struct_at(TracedStep, job.marks, 0).step == t
        if job.testbed_moves:
            call(job.testbed_kernel, address, MOVE)
        if job.pays_by_noise and t % NOISE_STEPS == 1:
            call(job.testbed_kernel, address, DRAW)
        for index in range(job.agent_count):
            job.agent_index = index
            player = current_player(job)
            call(job.choosing_kernel or player.kernel, address, CHOOSE)
            if job.fault:
                return
            if not job.pays_by_noise:
                call(job.testbed_kernel, address, PAY)
            score_pull(job, player)
            if player.late_context_vectors:
                _keep_context(job, player)
            if is_marked:
                _write_tape(job, player, 0, job.pieces_before_learning)
            if job.due > job.arrived:
                call(player.kernel, address, LEARN)
            if player.stop_kernel:
                call(player.stop_kernel, address, LOOK)
            if is_marked:
                _write_tape(job, player, job.pieces_before_learning, job.piece_count)
                job.marks = address_of(struct_at(TracedStep, job.marks, 1))
            if job.fault:
                return


def _keep_context(job: Job, player: Player) -> None:
    """Copy the observation into the pull's slot, so that a late reward arrives with it."""
    tile = tile_of(job, 0)
    count = player.late_context_vectors
    kept_at = addresses.context_of_pull(job, player, slot_at(job, player, job.step))
    for block in range(tile.blocks):
        context = vectors(tile, block, job.context_at, count)
        kept = vectors(tile, block, kept_at, count)
        for index in range(count):
            kept[index] = context[index]


def _write_tape(job: Job, player: Player, first: int, end: int) -> None:
    """Record the state of a traced run: copy pieces `first` to `end` - 1 of it to the tape.

    `tape.py` lists the pieces.
    """
    past_first_slot = slot_at(job, player, job.step) - player.queue_at
    for index in range(first, end):
        piece = struct_at(TapePiece, job.tape_pieces, index)
        append_to_tape(job, piece.at + piece.is_pull * past_first_slot, piece.vectors)


def _start(job: Job) -> None:
    """Clear the tile's memory, seed each run, and initialise the testbed and the agents."""
    tile = tile_of(job, 0)
    job.step = 0
    for block in range(tile.blocks):
        everything = addresses.whole_block(tile, block)
        for index in range(len(everything)):
            everything[index] = 0.0
        # For a moment, the key holds the run's number.
        for lane in range(WIDTH):
            number = job.first_run + (job.first_block + block) * WIDTH + lane
            addresses.key_of_each_lane(tile, block)[lane] = float(number)
        testbed = view(TESTBED, tile, block, 0)
        testbed.live = lanes(testbed.key < job.end_run)
        # Lanes without a run repeat the last one, so that they never send a rule on a slow path.
        testbed.key = run_key(job.seed, minimum(testbed.key, job.end_run - 1))
    call(job.testbed_kernel, address_of(job), START)
    for index in range(job.agent_count):
        if job.fault:
            return
        job.agent_index = index
        player = current_player(job)
        for block in range(tile.blocks):
            view(LEDGER, tile, block, player.ledger_at).weight = 1.0
        call(player.kernel, address_of(job), START)


def run_job(job: Job) -> None:
    """Run a job to its end, or to its first error.

    After an error, the job's members say in which tile, step and agent it happened.
    """
    # A tile takes all its steps at once, while its state is in the processor's cache.
    end_tile = job.end_tile or (job.strip_blocks - 1) // job.most_tile_blocks + 1
    for tile in range(job.first_tile, end_tile):
        addresses.move_to_tile(job, tile * job.most_tile_blocks)
        job.due = arrived_by(job.first_step - 1, job.batch, job.delay)
        if job.first_step == 1 and not job.is_started:
            _start(job)
        if not job.fault:
            _take_steps(job)
        if job.fault:
            return
        if job.scores:
            write_final_scores(job)


def drive(address: int, operation: int) -> int:
    """Take jobs from a `JobQueue` until none is left. Each thread runs this kernel."""
    queue = struct_at(JobQueue, address, 0)
    taken = count_up(address)
    while taken < queue.count:
        run_job(struct_at(Job, struct_at(QueuedJob, queue.jobs, taken).address, 0))
        taken = count_up(address)
    return 0
