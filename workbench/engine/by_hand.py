"""Teaches an agent pulls that a person makes up, one at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.forced import ForcedPulls
from workbench.engine.jobs import tape
from workbench.engine.lineup import Lineup
from workbench.engine.records import NO_STEPS, Record, trace_next_step
from workbench.engine.strip import Strip
from workbench.experiment import Cell, Experiment


class ByHand:
    """One run of a cell's agent, in which every arm and every reward is forced.

    The testbed stands still, and each reward reaches the agent at once. The rules run uncompiled,
    so there is no wait for the compiler. `run` counts from 0.
    """

    def __init__(self, experiment: Experiment, cell: Cell, run: int = 0) -> None:
        self._problem = cell.problem
        self._lineup = Lineup.of_cell(experiment, cell)
        self._strip = Strip(range(run, run + 1))
        tape(self._forcing(0, 0.0), self._strip, 0, NO_STEPS, uncompiled=True)
        self._memory = self._strip.allocate(self._lineup)

    def set_context(self, context: Sequence[float]) -> None:
        """Set the context of the pulls that follow. A segment's context is its one-hot vector."""
        at = self._lineup.testbed.vectors
        block = self._memory[0]
        block[at] = np.argmax(context) if self._problem.is_one_hot else 0
        block[at + 1 : at + 1 + self._problem.features].T[:] = context

    def pull(self, arm: int, reward: float) -> Record:
        """Let the agent make its choice, then teach it this pull instead. Arms count from 0."""
        return trace_next_step(self._forcing(arm, reward), self._strip, uncompiled=True)[0]

    def _forcing(self, arm: int, reward: float) -> Lineup:
        return replace(self._lineup, forced=ForcedPulls.of(self._problem, [arm], [reward]))
