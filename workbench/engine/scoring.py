"""Adds each pull to its run's totals (the ledger), and to the sums behind the curves."""

from workbench.engine.addresses import (
    Tile,
    noise_at,
    slot_at,
    tile_of,
    vectors,
    view,
    with_arms,
)
from workbench.engine.bins import EXACT_STEPS, bin_of
from workbench.engine.contract import LEDGER, PULL, TESTBED, Job, Player
from workbench.engine.sums import RowSums, ShiftedSums, clear
from workbench.kernels.lanes import Lanes, State, first_lane, fma, lane_sum, lanes, where
from workbench.kernels.maths import flushed
from workbench.kernels.memory import struct_at
from workbench.testbeds.rules import paid_by_noise


def _enter(ledger: State, reward: Lanes, optimal: Lanes, loss: Lanes, discount: float) -> None:
    """Add a pull to the scores that count from `score_from`."""
    ledger.reward += reward
    ledger.optimal += optimal
    ledger.scored_regret += loss
    if discount < 1.0:
        ledger.discounted = fma(ledger.weight, reward, ledger.discounted)
        ledger.weight = flushed(ledger.weight * discount)


def _add(shifted: ShiftedSums, total: Lanes, squares: Lanes) -> None:
    shifted.total += lane_sum(total)
    shifted.squares += lane_sum(squares)


def score_pull(job: Job, player: Player) -> None:
    """Score the current agent's pull of this step, in every run of the tile, in one pass."""
    tile = tile_of(job, 0)
    if tile.arms == 2:
        _score(job, player, with_arms(tile, 2))
    else:
        _score(job, player, tile)


def _score(job: Job, player: Player, tile: Tile) -> None:
    """Do the work of `score_pull`.

    The sums are of differences from the first run's value, for accuracy: see `ShiftedSums`.
    """
    t = job.step
    ledger_at = player.ledger_at
    slot = slot_at(job, player, t)
    pays_by_noise, is_coin = job.pays_by_noise != 0, job.is_coin != 0
    is_scored = t >= job.score_from
    discount = job.discount
    row, before, bin_end = bin_of(t)
    kept = 0.0 if t == before + 1 else 1.0
    is_summed = job.sums != 0 and t == min(bin_end, job.last_step)
    sums = job.spare_sums
    if is_summed:
        sums = struct_at(RowSums, job.sums, job.agent_index * job.rows + row - job.first_row)
    opens_sums = job.first_block == 0
    rewards = rewards_2 = hits = hits_2 = regrets = regrets_2 = bests = lanes(0.0)
    for block in range(tile.blocks):
        testbed, pull = view(TESTBED, tile, block, 0), view(PULL, tile, block, slot)
        best = testbed.best
        if pays_by_noise:
            mean = testbed.means[pull.arm]
            noise = vectors(tile, block, noise_at(t), 1)[0]
            reward = paid_by_noise(is_coin, mean, noise)
            loss = best - mean
            pull.reward = reward
        else:
            mean = testbed.pulled_mean
            reward = pull.reward
            loss = testbed.loss
        hit = lanes(mean == best)

        ledger = view(LEDGER, tile, block, ledger_at)
        regret = ledger.regret + loss
        ledger.regret = regret
        if is_scored:
            _enter(ledger, reward, hit, loss, discount)
        if t > EXACT_STEPS:  # from here on, a row of the curves stands for several steps
            reward, hit = fma(kept, ledger.bin_reward, reward), fma(kept, ledger.bin_optimal, hit)
            ledger.bin_reward, ledger.bin_optimal = reward, hit

        if opens_sums and block == 0:
            clear(sums.reward, first_lane(reward))
            clear(sums.optimal, first_lane(hit))
            clear(sums.regret, first_lane(regret))
            sums.best_mean = 0.0
        live = testbed.live > 0.0
        reward = where(live, reward - sums.reward.shift, 0.0)
        hit = where(live, hit - sums.optimal.shift, 0.0)
        regret = where(live, regret - sums.regret.shift, 0.0)
        rewards = rewards + reward
        rewards_2 = fma(reward, reward, rewards_2)
        hits = hits + hit
        hits_2 = fma(hit, hit, hits_2)
        regrets = regrets + regret
        regrets_2 = fma(regret, regret, regrets_2)
        bests = fma(testbed.live, best, bests)
    _add(sums.reward, rewards, rewards_2)
    _add(sums.optimal, hits, hits_2)
    _add(sums.regret, regrets, regrets_2)
    sums.best_mean += lane_sum(bests)
