"""The one loop that every simulation runs: move the means, choose, pay, score, learn.

It knows no agent and no testbed. It calls their kernels by address, once per tile and step, so
each compiles on its own and a Python agent is just another address.
"""

from workbench.engine.bins import bin_of
from workbench.engine.frame import (
    ADVANCE,
    ALL_BLOCKS,
    ARMS,
    BATCH,
    BLOCKS,
    CELL,
    CHOOSE,
    CONSTANTS,
    COUNTS_AT,
    DELAY,
    DISCOUNT,
    DRIFTS,
    END_RUN,
    FAILED,
    FAULTY_SEAT,
    FIRST_BLOCK,
    FIRST_RUN,
    FIRST_SEAT,
    FIRST_STEP,
    KEEPS,
    KERNEL,
    LAST_STEP,
    LEARN,
    LEDGER,
    LEDGER_AT,
    LEDGER_CELLS,
    MARKS,
    MEMORY,
    MOVE,
    OWN,
    PAY,
    PULL_CELLS,
    QUEUE_AT,
    ROWS,
    SCORE_CELLS,
    SCORES,
    SEAT_CONSTANTS,
    SEAT_SIZE,
    SEATS,
    SEED,
    SLOT,
    START,
    STEP,
    STRIDE,
    SUMS,
    TAPE,
    TAPED_CELLS,
    TILE,
    TILE_BLOCKS,
    TRUTH_AT,
    WORLD,
    WORLD_CONSTANTS,
    WORLD_KERNEL,
    view,
)
from workbench.engine.scoring import SUMS_PER_ROW, conclude, enter, merge, record, slot_at
from workbench.kernels.lanes import WIDTH, Numbers, lanes
from workbench.kernels.layout import call, count_up, floats, integers
from workbench.kernels.streams import run_key


def arrived_by(t: int, batch: int, delay: int) -> int:
    """How many rewards have reached the agent after step t."""
    return max((t if batch == 1 else t - t % batch) - delay, 0)


def _seat(address: int, index: int) -> Numbers:
    return integers(address + 8 * (FIRST_SEAT + index * SEAT_SIZE), SEAT_SIZE)


def _call_world(address: int, operation: int, t: int) -> None:
    frame = integers(address, FIRST_SEAT)
    frame[STEP], frame[CONSTANTS] = t, frame[WORLD_CONSTANTS]
    call(frame[WORLD_KERNEL], address, operation)


def _call_agent(address: int, seat: Numbers, operation: int, t: int) -> int:
    frame = integers(address, FIRST_SEAT)
    frame[STEP], frame[CONSTANTS] = t, seat[SEAT_CONSTANTS]
    frame[OWN], frame[SLOT] = (
        seat[LEDGER_AT] + LEDGER_CELLS * CELL,
        slot_at(frame, seat[QUEUE_AT], t),
    )
    return call(seat[KERNEL], address, operation)


def _tape(frame: Numbers, place: int, cells: int) -> None:
    """Append the first run's cells to the tape."""
    source, tape = floats(frame[TILE] + place, cells * WIDTH), floats(frame[TAPE], cells)
    for cell in range(cells):
        tape[cell] = source[cell * WIDTH]
    frame[TAPE] += 8 * cells


def _start(address: int) -> int:
    frame = integers(address, FIRST_SEAT)
    values = floats(frame[TILE], frame[BLOCKS] * frame[STRIDE] // 8)
    for at in range(frame[BLOCKS] * frame[STRIDE] // 8):
        values[at] = 0.0
    for block in range(frame[BLOCKS]):
        for lane in range(WIDTH):  # into the block's first cell, which is the key
            run = frame[FIRST_RUN] + (frame[FIRST_BLOCK] + block) * WIDTH + lane
            values[block * frame[STRIDE] // 8 + lane] = float(run)
        world = view(WORLD, frame, block, 0)
        world.live, world.key = lanes(world.key < frame[END_RUN]), run_key(frame[SEED], world.key)
    _call_world(address, START, 0)
    for index in range(frame[SEATS]):
        seat = _seat(address, index)
        for block in range(frame[BLOCKS]):
            view(LEDGER, frame, block, seat[LEDGER_AT]).weight = 1.0
        frame[FAULTY_SEAT] = index
        if _call_agent(address, seat, START, 0):
            return 1
    return 0


def _advance(address: int, first_tile: bool) -> int:
    frame = integers(address, FIRST_SEAT)
    first, last, discount = (
        frame[FIRST_STEP],
        frame[LAST_STEP],
        floats(address, FIRST_SEAT)[DISCOUNT],
    )
    first_row = bin_of(first)[0]
    arrived = arrived_by(first - 1, frame[BATCH], frame[DELAY])
    for t in range(first, last + 1):
        row, before, bin_end = bin_of(t)
        due = arrived_by(t, frame[BATCH], frame[DELAY])
        marked = frame[MARKS] != 0 and integers(frame[MARKS], 1)[0] == t
        if frame[DRIFTS]:
            _call_world(address, MOVE, t)
        for index in range(frame[SEATS]):
            seat = _seat(address, index)
            frame[FAULTY_SEAT] = index
            if _call_agent(address, seat, CHOOSE, t):
                return 1
            _call_world(address, PAY, t)
            enter(frame, seat[LEDGER_AT], frame[SLOT], t, t == before + 1, discount)
            if frame[SUMS] and t == min(bin_end, last):
                at = (index * frame[ROWS] + row - first_row) * SUMS_PER_ROW
                record(frame, seat[LEDGER_AT], frame[SUMS] + 8 * at, first_tile)
            if marked:
                _tape(frame, frame[SLOT], PULL_CELLS)
                _tape(frame, TRUTH_AT, frame[ARMS])
                _tape(frame, seat[LEDGER_AT], seat[TAPED_CELLS])
            for pulled_at in range(arrived + 1, due + 1):
                if _call_agent(address, seat, LEARN, pulled_at):
                    return 1
            if marked:
                _tape(frame, seat[LEDGER_AT], seat[TAPED_CELLS])
                frame[MARKS] += 8
        arrived = due
    return 0


def _conclude(address: int) -> None:
    frame = integers(address, FIRST_SEAT)
    arrived = arrived_by(frame[LAST_STEP], frame[BATCH], frame[DELAY])
    for index in range(frame[SEATS]):
        seat = _seat(address, index)
        into = frame[SCORES] + index * frame[ALL_BLOCKS] * SCORE_CELLS * CELL
        for block in range(frame[BLOCKS]):
            conclude(frame, block, seat[LEDGER_AT], seat[COUNTS_AT], seat[QUEUE_AT], arrived, into)


def _job(address: int) -> int:
    """Returns 1 if an agent failed; the frame then says which, where and when."""
    frame = integers(address, FIRST_SEAT)
    # A tile takes all its steps at once, while its state is in the processor's cache.
    for tile in range((frame[ALL_BLOCKS] - 1) // frame[TILE_BLOCKS] + 1):
        block = tile * frame[TILE_BLOCKS]
        frame[TILE], frame[FIRST_BLOCK] = (
            frame[MEMORY] + frame[KEEPS] * block * frame[STRIDE],
            block,
        )
        frame[BLOCKS] = min(frame[TILE_BLOCKS], frame[ALL_BLOCKS] - block)
        if (frame[FIRST_STEP] == 1 and _start(address)) or _advance(address, block == 0):
            return 1
        if frame[SCORES]:
            _conclude(address)
    return 0


def drive(address: int, operation: int) -> int:
    """To advance, the address is a queue's: jobs taken, jobs in all, then each one's frame."""
    if operation != ADVANCE:
        merge(address)
        return 0
    queue = integers(address, 2 + integers(address, 2)[1])
    taken = count_up(address)
    while taken < queue[1]:
        integers(queue[2 + taken], FIRST_SEAT)[FAILED] = _job(queue[2 + taken])
        taken = count_up(address)
    return 0
