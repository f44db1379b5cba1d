"""The running statistics: each run's ledger, and each row's sums over the runs."""

from workbench.agents.choosing import argmax
from workbench.engine.bins import bin_of
from workbench.engine.frame import (
    ALL_BLOCKS,
    ARMS,
    BLOCKS,
    CELL,
    COUNTS,
    FIRST_BLOCK,
    FIRST_SEAT,
    FIRST_STEP,
    LAST_STEP,
    LEDGER,
    PULL,
    PULL_CELLS,
    QUEUE_SLOTS,
    ROWS,
    RUNS,
    SCORE,
    SCORE_FROM,
    SCRATCH,
    SEATS,
    SUMS,
    WORLD,
    view,
)
from workbench.kernels.lanes import Lanes, Numbers, first_lane, fma, lane_sum, lanes, sqrt, where
from workbench.kernels.layout import floats, integers, state
from workbench.kernels.maths import INF, NAN, flushed
from workbench.kernels.streams import VERDICT, step_luck

# A row holds, for reward, optimal and regret: a shift, and the sums of the shifted values and of
# their squares. The shift is the first run's value, which keeps variances accurate near 10⁹.
# Last comes the sum of the best means.
SUMS_PER_ROW = 10
CURVE_COLUMNS = ("reward", "reward_se", "optimal", "optimal_se", "regret", "regret_se", "best_mean")
_CURVES = len(CURVE_COLUMNS)


def slot_at(frame: Numbers, queue: int, t: int) -> int:
    slots = frame[QUEUE_SLOTS]
    return queue if slots == 1 else queue + t % slots * PULL_CELLS * CELL


def enter(frame: Numbers, place: int, slot: int, t: int, opens_bin: bool, discount: float) -> None:
    """Book step t's pull in each run's ledger."""
    kept, scored = 0.0 if opens_bin else 1.0, t >= frame[SCORE_FROM]
    for block in range(frame[BLOCKS]):
        ledger, pull = view(LEDGER, frame, block, place), view(PULL, frame, block, slot)
        reward, gap = pull.reward, pull.gap
        optimal = lanes(gap == 0.0)
        ledger.regret += gap
        ledger.bin_reward = fma(kept, ledger.bin_reward, reward)
        ledger.bin_optimal = fma(kept, ledger.bin_optimal, optimal)
        if scored:
            ledger.reward += reward
            ledger.optimal += optimal
            ledger.scored_regret += gap
            if discount < 1.0:
                ledger.discounted = fma(ledger.weight, reward, ledger.discounted)
                ledger.weight = flushed(ledger.weight * discount)


def _add(row: Numbers, at: int, total: Lanes, squares: Lanes) -> None:
    row[at + 1] += lane_sum(total)
    row[at + 2] += lane_sum(squares)


def record(frame: Numbers, place: int, address: int, first_tile: bool) -> None:
    """Add this tile's runs to a row of sums."""
    row = floats(address, SUMS_PER_ROW)
    if first_tile:
        ledger = view(LEDGER, frame, 0, place)
        row[0], row[1], row[2] = first_lane(ledger.bin_reward), 0.0, 0.0
        row[3], row[4], row[5] = first_lane(ledger.bin_optimal), 0.0, 0.0
        row[6], row[7], row[8] = first_lane(ledger.regret), 0.0, 0.0
        row[9] = 0.0
    rewards = rewards_2 = hits = hits_2 = regrets = regrets_2 = bests = lanes(0.0)
    for block in range(frame[BLOCKS]):
        ledger, world = view(LEDGER, frame, block, place), view(WORLD, frame, block, 0)
        live = world.live > 0.0
        bests = fma(world.live, world.best, bests)
        reward = where(live, ledger.bin_reward - row[0], 0.0)
        hit = where(live, ledger.bin_optimal - row[3], 0.0)
        regret = where(live, ledger.regret - row[6], 0.0)
        rewards, rewards_2 = rewards + reward, fma(reward, reward, rewards_2)
        hits, hits_2 = hits + hit, fma(hit, hit, hits_2)
        regrets, regrets_2 = regrets + regret, fma(regret, regret, regrets_2)
    _add(row, 0, rewards, rewards_2)
    _add(row, 3, hits, hits_2)
    _add(row, 6, regrets, regrets_2)
    row[9] += lane_sum(bests)


def merge(address: int) -> None:
    """Turn the strips' sums into means and standard errors, always adding in the same order.

    In this frame each seat is a strip: the address of its sums, and its number of runs.
    """
    frame = integers(address, FIRST_SEAT + 2 * integers(address, FIRST_SEAT)[SEATS])
    rows, runs, t = frame[ROWS], frame[RUNS], frame[FIRST_STEP]
    curves = floats(frame[SUMS], rows * _CURVES)
    for row in range(rows):
        _, before, last = bin_of(t)
        t = last + 1
        best = 0.0
        for strip in range(frame[SEATS]):
            best += floats(frame[FIRST_SEAT + 2 * strip], rows * SUMS_PER_ROW)[
                row * SUMS_PER_ROW + 9
            ]
        curves[row * _CURVES + 6] = best / runs
        for measure in range(3):
            at = row * SUMS_PER_ROW + 3 * measure
            shift, total, squares = floats(frame[FIRST_SEAT], rows * SUMS_PER_ROW)[at], 0.0, 0.0
            for strip in range(frame[SEATS]):
                sums = floats(frame[FIRST_SEAT + 2 * strip], rows * SUMS_PER_ROW)
                offset, count = sums[at] - shift, frame[FIRST_SEAT + 2 * strip + 1]
                total += sums[at + 1] + count * offset
                squares += sums[at + 2] + offset * (2.0 * sums[at + 1] + count * offset)
            width = 1 if measure == 2 else min(last, frame[LAST_STEP]) - before
            mean = shift if total == 0.0 else (shift * runs + total) / runs
            spread = (
                max(squares - total * total / runs, 0.0) / (runs * (runs - 1.0))
                if runs > 1
                else NAN
            )
            curves[row * _CURVES + 2 * measure] = mean / width
            curves[row * _CURVES + 2 * measure + 1] = first_lane(sqrt(spread)) / width


def conclude(
    frame: Numbers, block: int, ledger_at: int, counts_at: int, queue: int, arrived: int, into: int
) -> None:
    """One block's scores so far. Rewards still on their way count: scores count at the pull."""
    t, arms = frame[LAST_STEP], frame[ARMS]
    world, counts = view(WORLD, frame, block, 0), view(COUNTS, frame, block, counts_at)
    pulled = state(COUNTS, frame[SCRATCH], 0, arms, 0)
    for a in range(arms):
        pulled.n[a], pulled.total[a] = counts.n[a], counts.total[a]
    for step in range(arrived + 1, t + 1):
        pull = view(PULL, frame, block, slot_at(frame, queue, step))
        pulled.n[pull.arm] += 1.0
        pulled.total[pull.arm] += pull.reward
    means = pulled.total
    for a in range(arms):
        means[a] = where(pulled.n[a] > 0.0, means[a] / pulled.n[a], -INF)
    named, _ = argmax(means, step_luck(world.key, VERDICT, t))
    ledger, score = (
        view(LEDGER, frame, block, ledger_at),
        state(SCORE, into, 0, frame[ALL_BLOCKS], 0),
    )
    at = frame[FIRST_BLOCK] + block
    scored = t - frame[SCORE_FROM] + 1.0 if t >= frame[SCORE_FROM] else NAN
    score.reward[at], score.optimal[at] = ledger.reward / scored, ledger.optimal / scored
    score.regret[at] = ledger.scored_regret + 0.0 * scored
    undiscounted = ledger.weight == 1.0
    score.discounted_return[at] = (
        where(undiscounted, ledger.reward, ledger.discounted) + 0.0 * scored
    )
    score.correct[at] = lanes(world.means[named] == world.best)
    score.bias[at] = means[named] - world.means[named]
