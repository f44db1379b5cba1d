"""Shows what an agent learns from pulls and rewards that the user types in."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.agents.action_values import EpsilonGreedy
from workbench.base.declare import InputError
from workbench.base.numerals import numeral
from workbench.engine.by_hand import ByHand
from workbench.engine.pulls import Pulls
from workbench.engine.records import Record
from workbench.experiment import Cell, Experiment
from workbench.features.stage.arms import MOST_ON_SHOW, empty_state, noted, verdict
from workbench.features.stage.rows import (
    agent_row,
    opening_row,
    style_of,
    with_lines,
)
from workbench.features.stage.state import RowStyle, StageRow, StageState
from workbench.kernels.layout import Floats
from workbench.results.context_words import context_words
from workbench.testbeds.families import Gaussian

Pull = tuple[int, float]  # an arm, from 0, and its reward
MOST_PULLS = 100
LARGEST_REWARD = 1e12
EXERCISE_PULLS: tuple[Pull, ...] = ((0, -1), (1, 1), (1, -2), (1, 2), (2, 0))
_STANDINGS = {"greedy": "the largest", "tie": "tied for the largest", "explores": "not the largest"}


@dataclass(frozen=True)
class WorkedPull:
    """One pull, with the agent's values before and after it."""

    arm: int
    reward: float
    verdict: str  # "greedy", "tie" or "explores"
    before: Floats  # each arm's value
    after: Floats


@dataclass(frozen=True)
class Worksheet:
    """An agent's values before and after each of the pulls that the user has typed."""

    symbol: str  # of the values: Q for estimates, or π for probabilities
    lines: tuple[WorkedPull, ...]
    state: StageState  # the stage at the last pull


def exercise_experiment() -> Experiment:
    """Return the arms and the agent of Sutton and Barto's exercise 2.2."""
    testbed = Gaussian(means=(0.0, 0.0, 0.0, 0.0))
    return Experiment(testbed=testbed, agents=[EpsilonGreedy()], runs=1, steps=MOST_PULLS)


def work_by_hand(experiment: Experiment, cell: Cell, pulls: Sequence[Pull]) -> Worksheet:
    """Feed these (arm, reward) pairs to the cell's agent, and return its values after each.

    The testbed's batching and delay are ignored.
    """
    cell = dataclasses.replace(cell, testbed=cell.testbed.replace(batch=1, delay=0))
    state = _empty_stage(experiment, cell, pulls)
    agent = cell.agent
    learner = ByHand(experiment, cell)
    # One extra dummy pull reveals the scores for the agent's next choice.
    *records, upcoming = (learner.pull(*pull) for pull in (*pulls, (0, state.span[0])))
    by_chances = style_of(agent) is RowStyle.CHANCES and not agent.traits.keeps_estimates
    symbol, read = ("π", agent.scores) if by_chances else ("Q", agent.estimates)
    lines = []
    with np.errstate(all="ignore"):
        for (arm, reward), record in zip(pulls, records, strict=True):
            before, after = read(record.choosing), read(record.learned)
            lines.append(WorkedPull(arm, reward, verdict(before, arm), before, after))
        if lines:
            row = _last_row(state, cell, lines, symbol, records[-1], upcoming)
        else:
            row = opening_row(state, cell, upcoming)
    if cell.problem.features:
        state = noted(state, f"every pull is for {context_words(cell.testbed, upcoming.choosing)}")
    return Worksheet(symbol, tuple(lines), dataclasses.replace(state, rows=(row,)))


def _empty_stage(experiment: Experiment, cell: Cell, pulls: Sequence[Pull]) -> StageState:
    """Return a stage without rows, whose reward axis covers all these pulls.

    Raise `InputError` if the testbed could not give them, or is unsuited to working by hand.
    """
    arms = cell.problem.arms
    most = min(MOST_PULLS, cell.steps)
    if cell.problem.has_states:
        raise InputError("working by hand needs a testbed with no states; use Step to follow a run")
    if arms > MOST_ON_SHOW:
        raise InputError(f"{arms:,} arms are too many to work by hand; use {MOST_ON_SHOW} at most")
    if len(pulls) > most:
        advice = "; raise Steps for more" if most < MOST_PULLS else ""
        raise InputError(f"there is room for no pull after step {most}{advice}")
    state = empty_state(experiment, cell.testbed, len(pulls), np.arange(arms), None)
    low, high = cell.problem.bounds or (-LARGEST_REWARD, LARGEST_REWARD)
    for arm, reward in pulls:
        if not 0 <= arm < arms:
            raise InputError(f"there is no arm {arm + 1}: the arms go from 1 to {arms}")
        if state.coins and reward not in (0, 1):
            raise InputError("this testbed's rewards are 0 or 1")
        if not low <= reward <= high:
            raise InputError(f"this testbed's rewards lie from {numeral(low)} to {numeral(high)}")
    ends = [*state.span, *(reward for _, reward in pulls)]
    return dataclasses.replace(state, span=(min(ends), max(ends)))


def _last_row(
    state: StageState,
    cell: Cell,
    lines: Sequence[WorkedPull],
    symbol: str,
    record: Record,
    upcoming: Record,
) -> StageRow:
    pulls = Pulls(
        np.array([line.arm for line in lines]), np.array([line.reward for line in lines], float)
    )
    last = lines[-1]
    row = agent_row(state, cell, record, pulls, upcoming)
    value = f"{symbol} = {numeral(last.before[last.arm])}"
    choice = f"arm {state.names[last.arm]}: {value}, {_STANDINGS[last.verdict]}"
    update = cell.agent.update_text(record.choosing, record.learned, last.arm, last.reward)
    return with_lines(dataclasses.replace(row, verdict=last.verdict, coin=None), choice, update)
