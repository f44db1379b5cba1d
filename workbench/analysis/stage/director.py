"""Shots of a traced run."""

import dataclasses
import functools
from collections.abc import Sequence

from workbench.analysis.stage.rows import agent_row, needs_next_step, opening_row
from workbench.analysis.stage.scenery import Pulls, arms_that_matter, empty_shot, noted
from workbench.analysis.stage.shot import MOST_ROWS, Shot
from workbench.analysis.watch import Watch
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment


def cast(cells: Sequence[Cell], lead: Cell) -> list[Cell]:
    """Up to three cells on one testbed: `lead`, then other agents, then its other settings."""
    others = [
        cell
        for cell in cells
        if cell != lead and cell.testbed_index == lead.testbed_index and not cell.agent.hidden
    ]
    firsts: dict[int, Cell] = {lead.agent_index: lead}
    for cell in others:
        firsts.setdefault(cell.agent_index, cell)
    return list(dict.fromkeys([*firsts.values(), *others]))[:MOST_ROWS]


def shoot(experiment: Experiment, tracers: Sequence[Tracer], step: int) -> Shot:
    """One step of one run, with a row for each tracer. Step 0 is before the first pull."""
    if step == 0:
        return _opening(experiment, tracers)
    watches = [Watch.of(tracer, tracer.cell, step, redraw=False) for tracer in tracers]
    truth = watches[0].record.truth
    arms = arms_that_matter(
        truth, [watch.arm for watch in watches], [watch.record.learned.n for watch in watches]
    )
    shot = empty_shot(experiment, tracers[0].cell.testbed, step, arms, truth)
    rows = []
    kept = step
    for tracer, watch in zip(tracers, watches, strict=True):
        upcoming = None
        if step < experiment.steps and needs_next_step(tracer.cell.agent):
            upcoming, _ = tracer.look(step + 1)
        pulls = Pulls(*tracer.pulls(step))
        kept = min(kept, len(pulls.arm))
        rows.append(agent_row(shot, watch, pulls, upcoming))
    if kept < step and not shot.coins:
        shot = noted(shot, f"the piles hold the first {kept:,} rewards")
    return dataclasses.replace(shot, rows=tuple(rows))


def _opening(experiment: Experiment, tracers: Sequence[Tracer]) -> Shot:
    firsts = [tracer.look(1)[0] for tracer in tracers]
    truth = firsts[0].truth
    shot = empty_shot(experiment, tracers[0].cell.testbed, 0, arms_that_matter(truth, [], []), truth)
    rows = (opening_row(shot, one.cell, first) for one, first in zip(tracers, firsts, strict=True))
    return dataclasses.replace(shot, rows=tuple(rows))


class Director:
    """Shoots any step of one run, forwards or backwards."""

    def __init__(self, experiment: Experiment, cells: Sequence[Cell], run: int) -> None:
        """`cells` share a testbed, and get a row each. `run` counts from 0."""
        self._experiment = experiment
        self._cells = cells
        self._run = run

    @functools.cached_property
    def _tracers(self) -> list[Tracer]:
        """Made by whichever thread asks for a shot, since they may need the compiler."""
        return [Tracer(self._experiment, cell, self._run) for cell in self._cells]

    def shot(self, step: int) -> Shot:
        return shoot(self._experiment, self._tracers, step)
