"""Replays one run for the agents on the stage, and makes the stage's state at any step."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from workbench.engine.episodes import NO_EPISODES
from workbench.engine.pulls import NO_PULLS
from workbench.engine.records import Record
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.features.stage.arms import arms_that_matter, empty_state, knowledge_of, noted
from workbench.features.stage.rows import (
    agent_row,
    needs_next_step,
    opening_row,
    style_of,
    with_lines,
)
from workbench.features.stage.state import MOST_ROWS, StageRow, StageState, WorldKind
from workbench.features.stage.world_rows import kind_of, world_row
from workbench.results.context_words import context_words
from workbench.results.watch import Watch, explain, on_offer_only

FILM_STEPS = 20
_CLIP, _CART_CLIP = 7, 70  # consecutive steps in each clip of a GIF; the cart's play without phases
_CLIP_STARTS = (0, 0.1, 1)  # as shares of the run
MOST_COMPARED = 12  # agents that are traced for a plot that draws them together


def cells_to_show(cells: Sequence[Cell], lead: Cell, most: int = MOST_ROWS) -> list[Cell]:
    """Choose up to `most` agents, with their settings, to show on the same testbed as `lead`.

    `lead` is first, then one setting of each other agent, and then the remaining settings.
    """
    others = [
        cell
        for cell in cells
        if cell != lead and cell.testbed_index == lead.testbed_index and not cell.agent.hidden
    ]
    firsts: dict[int, Cell] = {lead.agent_index: lead}
    for cell in others:
        firsts.setdefault(cell.agent_index, cell)
    return list(dict.fromkeys([*firsts.values(), *others]))[:most]


def agents_traced(are_compared: bool) -> int:
    """Return how many agents to replay: those on the stage, or more if a plot compares them."""
    return MOST_COMPARED if are_compared else MOST_ROWS


def film_steps(cell: Cell) -> list[int]:
    """Return the steps to show in a GIF, which are normally the run's first ones.

    With states, learning is slow, so there are short clips from the start, a tenth in, and the end.
    """
    if not cell.problem.has_states:
        return list(range(1, min(FILM_STEPS, cell.steps) + 1))
    length = min(_CART_CLIP if kind_of(cell) is WorldKind.CART else _CLIP, cell.steps)
    starts = (round(share * (cell.steps - length)) for share in _CLIP_STARTS)
    return sorted({start + step for start in starts for step in range(1, length + 1)})


def placeholder_state(experiment: Experiment, cells: Sequence[Cell]) -> StageState:
    """Return the arms and the agents' names alone, to show while the engine starts."""
    arms = arms_that_matter(np.zeros(cells[0].problem.arms), [], [])
    state = empty_state(experiment, cells[0].testbed, 0, arms, None)
    nothing = knowledge_of(state, NO_PULLS, 0)
    rows = (
        StageRow(one.label, one.agent_index, style_of(one.agent), nothing, nothing) for one in cells
    )
    return dataclasses.replace(state, rows=tuple(rows))


def _as_shown(state: StageState, cell: Cell, record: Record) -> StageState:
    """Return the state with this step's context and unavailable arms filled in."""
    context = "this step's features" if cell.problem.has_fresh_features else ""
    if cell.problem.features:
        context = context_words(cell.testbed, record.choosing)
    if cell.problem.has_states:
        context = "each agent's own state"
    away = tuple(np.flatnonzero(~record.available[state.arms]).tolist())
    return dataclasses.replace(state, context=context, away=away)


class StagedRun:
    """One run of a few agents, whose steps can be looked at in any order.

    Args:
        cells: the agents, which share a testbed. The first three get a row each.
        run: the run's number, from 0.
        spare: earlier tracers. One that gives the same numbers is used again, with the steps that
            it already knows.
    """

    def __init__(
        self, experiment: Experiment, cells: Sequence[Cell], run: int, spare: Sequence[Tracer] = ()
    ) -> None:
        self.experiment = experiment
        self.cells = list(cells)
        self.run = run
        self._spare = {tracer.key: tracer for tracer in spare}

    @functools.cached_property
    def tracers(self) -> list[Tracer]:
        """A `Tracer` to replay each agent's run, made on first use as it may need compiling."""
        fresh = [Tracer(self.experiment, cell, self.run) for cell in self.cells]
        spare, self._spare = self._spare, {}
        return [spare.get(tracer.key, tracer) for tracer in fresh]

    @property
    def reached(self) -> int:
        """The step up to which every agent's run has been replayed."""
        return min(tracer.reached for tracer in self.tracers)

    def watches(self, step: int, redraw: bool = False) -> list[Watch]:
        """Return a `Watch`, the details of this step, for each agent.

        `redraw` is passed to `Watch.of` for the first agent only.
        """
        return [
            Watch.of(tracer, cell, step, redraw and cell is self.cells[0])
            for tracer, cell in zip(self.tracers, self.cells, strict=True)
        ]

    def opening(self) -> Watch | None:
        """Return the first agent's `Watch` of step 1, or None if there is no policy map.

        Plots read the run's true means from it before any step is played.
        """
        cell = self.cells[0]
        return Watch.of(self.tracers[0], cell, 1, redraw=False) if cell.problem.has_map else None

    def state_at(self, step: int) -> StageState:
        """Return the stage at a step. Step 0 is before the first pull."""
        return self.state_of(self.watches(step)) if step else self._opening()

    def state_of(self, watches: Sequence[Watch]) -> StageState:
        """Return the stage's state for one step, given each agent's `Watch` of that step."""
        watches = watches[:MOST_ROWS]
        step = watches[0].step
        truth = watches[0].record.truth
        counts = [watch.record.learned.n for watch in watches]
        offered = on_offer_only(watches[0].record, truth)
        arms = arms_that_matter(offered, [watch.arm for watch in watches], counts)
        state = empty_state(self.experiment, self.cells[0].testbed, step, arms, truth)
        state = _as_shown(state, self.cells[0], watches[0].record)
        rows = []
        kept = step
        for tracer, watch in zip(self.tracers, watches, strict=False):
            told = explain(watch)
            if watch.cell.problem.has_states:
                row = world_row(state, watch.cell, watch.record, watch.episodes)
                rows.append(with_lines(row, told.working, told.update))
                continue
            upcoming = None
            if step < watch.cell.steps and needs_next_step(watch.cell):
                upcoming = tracer.record(step + 1)
            pulls = watch.pulls
            kept = min(kept, len(pulls.arm))
            row = agent_row(state, watch.cell, watch.record, pulls, upcoming)
            rows.append(with_lines(row, told.working, told.update))
        is_piled = not state.context or self.cells[0].problem.segments
        if kept < step and is_piled and (state.context or not state.coins):
            state = noted(state, f"the piles hold the first {kept:,} rewards")
        return dataclasses.replace(state, rows=tuple(rows))

    def _opening(self) -> StageState:
        firsts = [tracer.record(1) for tracer in self.tracers[:MOST_ROWS]]
        truth = firsts[0].truth
        arms = arms_that_matter(on_offer_only(firsts[0], truth), [], [])
        state = empty_state(self.experiment, self.cells[0].testbed, 0, arms, truth)
        state = _as_shown(state, self.cells[0], firsts[0])
        pairs = zip(self.cells, firsts, strict=False)
        if self.cells[0].problem.has_states:
            rows = tuple(world_row(state, *pair, NO_EPISODES) for pair in pairs)
        else:
            rows = tuple(opening_row(state, *pair) for pair in pairs)
        return dataclasses.replace(state, rows=rows)

    def film(self) -> list[StageState]:
        """Return the stage at step 0 and at each step that an animation shows."""
        return [self.state_at(step) for step in (0, *film_steps(self.cells[0]))]
