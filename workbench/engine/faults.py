"""Builds the error messages for a failed job, with the agent, the step and the user's line."""

import traceback

import numpy as np

from workbench.base.declare import InputError
from workbench.engine import testbed_kernel
from workbench.engine.addresses import VECTOR_BYTES, current_player, slot_at
from workbench.engine.contract import Job
from workbench.engine.lineup import Lineup
from workbench.engine.log_rows import MOST_ATTEMPTS
from workbench.engine.parts import AgentPart
from workbench.engine.strip import agent_field
from workbench.kernels import reach
from workbench.kernels.lanes import WIDTH
from workbench.kernels.layout import Floats


def step_text(job: Job) -> str:
    """Return the job's step for a message, such as "step 1,500" or "the start"."""
    return f"step {job.step:,}" if job.step else "the start"


def _place_of_choice(part: AgentPart) -> str:
    places = list(reach.places_of(part.agent, "index", "choose").values())
    return f" ({places[0]})" if places else ""


def bad_choice(lineup: Lineup, job: Job, memory: Floats) -> InputError:
    """Return the error for an agent that chose an invalid arm, or chose while a score was NaN."""
    part = lineup.agents[job.agent_index]
    first_run = job.first_run + job.first_block * WIDTH
    tile = memory[job.first_block if job.keeps else 0 :][: job.tile_blocks]
    scores, counts = (
        agent_field(lineup, tile, job.agent_index, name).reshape(-1, job.arms)
        for name in ("score", "n")
    )
    pulled = tile[:, slot_at(job, current_player(job), job.step) // VECTOR_BYTES].astype(int)
    was_tried = np.take_along_axis(counts, pulled.reshape(-1, 1), axis=1) > 0
    spoiled = np.argwhere((np.isnan(scores) & was_tried)[: job.end_run - first_run])
    when = f"{part.name}: at step {job.step:,}"
    place = _place_of_choice(part)
    if not len(spoiled):
        arms = f"an arm from 0 to {job.arms - 1}"
        return InputError(f"{when}, choose gave a value that is not {arms}{place}")
    run, arm = spoiled[0]
    score = (part.agent.score_name or "score").lower()
    return InputError(
        f"{when} of run {first_run + run + 1:,}, the {score} of arm {arm + 1} is not a number "
        f"(NaN), as from 0/0 or the root or logarithm of a negative value{place}"
    )


def stray_index(lineup: Lineup, job: Job, error: traceback.TracebackException | None) -> InputError:
    """Return the error for an index out of range in a user's rule.

    `error` is what the step raised when it was repeated as plain Python, or None if unknown.
    """
    when = step_text(job)
    who = f"{lineup.agents[job.agent_index].name}, at {when}"
    if error is None:
        return InputError(f"{who}: a rule used an index past the end of a field")
    if any(frame.filename == testbed_kernel.__file__ for frame in error.stack):
        who = f"{lineup.testbed.name}, at {when}"
    own = [frame for frame in error.stack if not frame.filename.startswith(reach.PACKAGE)]
    frame = (own or error.stack)[-1]
    return InputError(
        f"{who}: {frame.filename}, line {frame.lineno}: {error}; keep the index within the field, "
        "or make the field larger with shapes()"
    )


def bad_reward(lineup: Lineup, step: int) -> InputError:
    """Return the error for a reward that is NaN or infinite."""
    return InputError(
        f"{lineup.testbed.name}: at step {step:,}, pay gave a reward that is not a finite number "
        f"({lineup.testbed.place_of('pay')})"
    )


def bad_mean(lineup: Lineup, job: Job) -> InputError:
    """Return the error for an arm's true mean, a context or a feature that is NaN or infinite."""
    testbed = lineup.testbed
    if shown := [name for name in ("context", "features") if name in testbed.own_rules]:
        return InputError(
            f"{testbed.name}: at {step_text(job)}, an arm's mean or a number from "
            f"{' or '.join(shown)} is not finite ({'; '.join(testbed.own_rules.values())})"
        )
    rule = "move" if "move" in testbed.own_rules else "pay"
    return InputError(
        f"{testbed.name}: at {step_text(job)}, an arm's mean is not a finite number, so regret "
        f"cannot be counted ({testbed.place_of(rule)})"
    )


def not_on_offer(lineup: Lineup, job: Job) -> InputError:
    """Return the error for pulling an arm that was not available at that step."""
    part = lineup.agents[job.agent_index]
    when = f"{part.name}: at step {job.step:,}"
    if lineup.forced:
        return InputError(f"{when}, an arm that is not on offer was chosen or forced")
    return InputError(
        f"{when}, choose gave an arm that is not on offer{_place_of_choice(part)}; return the "
        "result of pick_largest or pick_by_chance, which take only arms on offer"
    )


def none_on_offer(lineup: Lineup, job: Job) -> InputError:
    """Return the error for a step at which no arm was available."""
    return InputError(
        f"{lineup.testbed.name}: at step {job.step:,}, no arm is on offer; at least one must be"
    )


def no_match(lineup: Lineup, job: Job) -> InputError:
    """Return the error for an agent whose choice matched no row of a replayed log."""
    return InputError(
        f"{lineup.agents[job.agent_index].name}: at step {job.step:,} it chose the logged arm in "
        f"none of {MOST_ATTEMPTS:,} rows, so this log cannot show what it would earn"
    )
