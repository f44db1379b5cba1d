"""Lets a person teach an agent by typing in arms and rewards, one pull at a time."""

from dataclasses import replace

import numpy as np

from workbench.agents.yardsticks import Random
from workbench.engine.lineup import Lineup
from workbench.engine.records import Record, trace_next_step
from workbench.engine.solo import Observation, SoloRun
from workbench.engine.strip import Strip
from workbench.experiment import Cell, Experiment


class ByHand:
    """An agent that learns from pulls entered by hand. Its testbed is frozen at the first step.

    Every arm is on offer, and no stopping rule fires. The rules run uncompiled, so there is no wait
    for the compiler.
    """

    def __init__(self, experiment: Experiment, cell: Cell) -> None:
        anyone = Lineup.of_cell(experiment, replace(cell, agent=Random()))
        self._first, _ = trace_next_step(anyone, Strip(range(1)), uncompiled=True)
        m = self._first.choosing
        seen = Observation(int(m.segment), m.context, None, m.arm_features)
        self.run = SoloRun(cell.agent, cell.problem, experiment.seed, seen, uncompiled=True)
        self.run.never_stop()
        self.run.show_truth(np.nan_to_num(m.truth))

    def pull(self, arm: int, reward: float) -> Record:
        """Let the agent make its choice, then teach it this pull instead. Arms count from 0."""
        self.run.choose()
        chosen = self.run.record()
        self.run.learn(arm, reward)
        pulled = replace(self.run.record(), choosing=chosen.choosing, own_choice=chosen.arm)
        return replace(pulled, drawn=self._first.drawn)
