"""An agent's row on a testbed with states, where each agent is in a state of its own."""

import dataclasses

import numpy as np

from workbench.agents.mixins import lookahead_of
from workbench.agents.moments import Moment
from workbench.engine.episodes import Episodes
from workbench.engine.pulls import NO_PULLS
from workbench.engine.records import Record
from workbench.experiment import Cell
from workbench.features.stage.rows import agent_row, opening_row
from workbench.features.stage.state import Knowledge, StageRow, StageState, WorldKind, WorldStep
from workbench.kernels.layout import Floats
from workbench.results.context_words import context_words
from workbench.results.watch import learned_target
from workbench.testbeds.problem import Interval, round_interval
from workbench.testbeds.worlds.base import optimal_values_of
from workbench.testbeds.worlds.corridor import Corridor
from workbench.testbeds.worlds.pendulum import Pendulum
from workbench.testbeds.worlds.tic_tac_toe import TicTacToe

_KINDS = {Corridor: WorldKind.ROOMS, TicTacToe: WorldKind.BOARD, Pendulum: WorldKind.CART}


def kind_of(cell: Cell) -> WorldKind | None:
    """Return how a cell's testbed is drawn, or None if it has no picture."""
    return next((kind for base, kind in _KINDS.items() if isinstance(cell.testbed, base)), None)


def estimates_by_state(cell: Cell, moment: Moment) -> Floats:
    """Return the agent's estimates in every state, as [state, arm]."""
    with np.errstate(all="ignore"):
        estimates = cell.agent.estimates(moment.copies if cell.agent.has_copies() else moment)
    return np.broadcast_to(estimates, (cell.problem.segments, cell.problem.arms))


def _span(rewards: Interval, estimates: Floats) -> Interval:
    """Return an axis range that holds the rewards and all states' estimates, so it stays still."""
    known = estimates[np.isfinite(estimates)]
    span = float(known.min(initial=rewards[0])), float(known.max(initial=rewards[1]))
    return rewards if span == rewards else round_interval(*span)


def _world(state: StageState, cell: Cell, record: Record, episodes: Episodes) -> WorldStep:
    kind, is_played = kind_of(cell), state.step > 0
    before = estimates_by_state(cell, record.choosing)
    after = estimates_by_state(cell, record.learned) if is_played else before
    earlier = episodes.until(state.step - 1 if is_played else 0)
    is_board = kind is WorldKind.BOARD  # a board's name is that of its stored orientation
    return WorldStep(
        kind=kind,
        name="the board on the left" if is_board else context_words(cell.testbed, record.choosing),
        state=int(record.choosing.segment),
        truth=record.truth,
        away=tuple(np.flatnonzero(~record.available).tolist()),
        span=_span(state.span, after),
        largest=state.span[1],
        before=before,
        after=after,
        optimal=optimal_values_of(cell.testbed, cell.problem),
        looks_ahead=lookahead_of(cell.agent) > 0,
        drawn=record.drawn,
        arm=int(record.arm) if is_played else None,
        reward=float(record.reward) * is_played,
        target=learned_target(cell.agent, record),
        carry=float(record.carry),
        episode=int(earlier.count[-1]) + 1,
        steps_in=state.step - int(earlier.end[-1]),
        returns=episodes.until(state.step).returns(WorldStep.MOST_RETURNS),
    )


def _counted(known: Knowledge, moment: Moment) -> Knowledge:
    """Return `known` with the agent's own pull counts, and no rewards to draw.

    With states, the agent may learn from a target that differs from the reward.
    """
    return dataclasses.replace(known, pulls=moment.n, forgotten=moment.n, earned=np.nan)


def world_row(state: StageState, cell: Cell, record: Record, episodes: Episodes) -> StageRow:
    """Return an agent's row on a testbed with states, without its lines of text.

    Before the first step, `record` is that of step 1.
    """
    world = _world(state, cell, record, episodes)
    own = state.in_world(world)
    if not state.step:
        return dataclasses.replace(opening_row(own, cell, record), world=world)
    row = agent_row(own, cell, record, NO_PULLS, None)
    before, after = _counted(row.before, record.choosing), _counted(row.after, record.learned)
    return dataclasses.replace(row, before=before, after=after, world=world)
