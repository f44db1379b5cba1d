"""Works out each run's scores at the end of a job."""

from collections.abc import Callable
from ctypes import Structure

from workbench.agents.choosing import argmax
from workbench.agents.stopping.contract import NO_ARM
from workbench.engine.addresses import (
    VECTOR_BYTES,
    current_player,
    scratch_row,
    slot_at,
    tile_of,
    vectors,
    view,
)
from workbench.engine.contract import COUNTS, LEDGER, PULL, TESTBED, Job, Player
from workbench.experiment.scores import SCORES, RunTotals, Score
from workbench.kernels.lanes import Row, where
from workbench.kernels.maths import INF, NAN
from workbench.kernels.memory import floats, row, struct, struct_at
from workbench.kernels.streams import Purpose, step_luck

Writer = Callable[[Job, int, RunTotals], None]
_SCORE_COUNT = len(SCORES)


@struct
class ScoreSheet(Structure):
    """Where a job writes its scores: in a row for each agent and score, which jobs may share."""

    values: int  # the place of the job's first run in the first row
    row_blocks: int
    factors: int  # a float for each row: 1, or NaN if its score does not apply


def _sample_means(job: Job, player: Player, block: int) -> Row:
    """Return each arm's mean reward, including the rewards that have not reached the agent yet."""
    tile = tile_of(job, 0)
    counts = view(COUNTS, tile, block, player.counts_at)
    pulls, means = scratch_row(job, 0), scratch_row(job, 1)
    for a in range(job.arms):
        pulls[a] = counts.n[a]
        means[a] = counts.total[a]
    for step in range(job.due + 1, job.last_step + 1):
        pull = view(PULL, tile, block, slot_at(job, player, step))
        pulls[pull.arm] += 1.0
        means[pull.arm] += pull.reward
    for a in range(job.arms):
        means[a] = where(pulls[a] > 0.0, means[a] / pulls[a], -INF)
    return means


def _ending(job: Job, player: Player, block: int) -> RunTotals:
    tile = tile_of(job, 0)
    t = job.last_step
    testbed, ledger = view(TESTBED, tile, block, 0), view(LEDGER, tile, block, player.ledger_at)
    means = _sample_means(job, player, block)
    named = argmax(means, step_luck(testbed.key, Purpose.VERDICT, t))
    if player.names_at:
        own = vectors(tile, block, player.names_at, 1)[0]
        named = where(own != NO_ARM, own, named)
    named = where(ledger.stopped_at > 0.0, ledger.named, named)
    scored_steps = t - job.score_from + 1.0 if t >= job.score_from else NAN
    nan_if_unscored = 0.0 * scored_steps
    discounted = where(ledger.weight == 1.0, ledger.reward, ledger.discounted)
    return RunTotals(
        t,
        scored_steps,
        ledger.reward + nan_if_unscored,
        ledger.optimal + nan_if_unscored,
        ledger.scored_regret + nan_if_unscored,
        discounted + nan_if_unscored,
        means[named],
        testbed.means[named],
        testbed.best,
        ledger.stopped_at,
    )


def _write_nothing(job: Job, block: int, ending: RunTotals) -> None:
    pass


def _also_writing(write_earlier: Writer, score: Score) -> Writer:
    """Return a function that calls `write_earlier` and then writes one more `score`.

    The writers form a chain, because compiled code cannot loop over functions.
    """
    rule = score.rule
    index = list(SCORES).index(score.name)

    def write(job: Job, block: int, ending: RunTotals) -> None:
        write_earlier(job, block, ending)
        sheet = struct_at(ScoreSheet, job.scores, 0)
        at = job.agent_index * _SCORE_COUNT + index
        scores = row(sheet.values + at * sheet.row_blocks * VECTOR_BYTES, job.strip_blocks)
        scores[job.first_block + block] = floats(sheet.factors, at + 1)[at] * rule(ending)

    return write


_write_scores: Writer = _write_nothing
for _score in SCORES.values():
    _write_scores = _also_writing(_write_scores, _score)


def write_final_scores(job: Job) -> None:
    """Write every agent's scores so far, for the runs of the current tile."""
    for index in range(job.agent_count):
        job.agent_index = index
        for block in range(job.tile_blocks):
            _write_scores(job, block, _ending(job, current_player(job), block))
