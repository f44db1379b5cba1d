"""Scoring a pull: in each run's ledger, and in the sums that the curves are made from."""

from workbench.engine.addresses import slot_at, tile_of, view
from workbench.engine.bins import bin_of
from workbench.engine.contract import LEDGER, PULL, TESTBED, Job, Player
from workbench.engine.sums import RowSums, Tally, clear
from workbench.kernels.lanes import Lanes, first_lane, fma, lane_sum, lanes, where
from workbench.kernels.maths import flushed
from workbench.kernels.memory import struct_at


def _enter(job: Job, player: Player, opens_bin: bool) -> None:
    tile, ledger_at, slot = tile_of(job, 0), player.ledger_at, slot_at(job, player, job.step)
    kept = 0.0 if opens_bin else 1.0
    is_scored, discount = job.step >= job.score_from, job.discount
    for block in range(tile.blocks):
        ledger, testbed = view(LEDGER, tile, block, ledger_at), view(TESTBED, tile, block, 0)
        reward, loss = view(PULL, tile, block, slot).reward, testbed.loss
        optimal = lanes(testbed.gap == 0.0)
        ledger.regret += loss
        ledger.bin_reward = fma(kept, ledger.bin_reward, reward)
        ledger.bin_optimal = fma(kept, ledger.bin_optimal, optimal)
        if is_scored:
            ledger.reward += reward
            ledger.optimal += optimal
            ledger.scored_regret += loss
            if discount < 1.0:
                ledger.discounted = fma(ledger.weight, reward, ledger.discounted)
                ledger.weight = flushed(ledger.weight * discount)


def _add(tally: Tally, total: Lanes, squares: Lanes) -> None:
    tally.total += lane_sum(total)
    tally.squares += lane_sum(squares)


def _add_tile(job: Job, player: Player, sums: RowSums) -> None:
    tile, ledger_at = tile_of(job, 0), player.ledger_at
    if job.first_block == 0:
        ledger = view(LEDGER, tile, 0, ledger_at)
        clear(sums.reward, first_lane(ledger.bin_reward))
        clear(sums.optimal, first_lane(ledger.bin_optimal))
        clear(sums.regret, first_lane(ledger.regret))
        sums.best_mean = 0.0
    rewards = rewards_2 = hits = hits_2 = regrets = regrets_2 = bests = lanes(0.0)
    for block in range(tile.blocks):
        ledger, testbed = view(LEDGER, tile, block, ledger_at), view(TESTBED, tile, block, 0)
        live = testbed.live > 0.0
        bests = fma(testbed.live, testbed.best, bests)
        reward = where(live, ledger.bin_reward - sums.reward.shift, 0.0)
        hit = where(live, ledger.bin_optimal - sums.optimal.shift, 0.0)
        regret = where(live, ledger.regret - sums.regret.shift, 0.0)
        rewards, rewards_2 = rewards + reward, fma(reward, reward, rewards_2)
        hits, hits_2 = hits + hit, fma(hit, hit, hits_2)
        regrets, regrets_2 = regrets + regret, fma(regret, regret, regrets_2)
    _add(sums.reward, rewards, rewards_2)
    _add(sums.optimal, hits, hits_2)
    _add(sums.regret, regrets, regrets_2)
    sums.best_mean += lane_sum(bests)


def score_pull(job: Job, player: Player) -> None:
    """Score the current agent's pull of this step, in every run of the tile."""
    row, before, bin_end = bin_of(job.step)
    _enter(job, player, job.step == before + 1)
    if job.sums and job.step == min(bin_end, job.last_step):
        index = job.agent_index * job.rows + row - bin_of(job.first_step)[0]
        _add_tile(job, player, struct_at(RowSums, job.sums, index))
