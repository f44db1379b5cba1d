"""Detects user code that cannot be reproduced, since it takes random numbers from outside `rng`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.agents.python import Hosted
from workbench.base.declare import InputError
from workbench.base.declare.origin import users_classes
from workbench.engine.cohort import Outcome
from workbench.engine.records import Record
from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.experiment.scores import REGRET, REWARD
from workbench.results.stray_chance import may_have_own_generator
from workbench.testbeds.python import HostedTestbed

_RUNS_TRIED = 3


def cautions(experiment: Experiment, outcomes: Sequence[Outcome], suspects_all: bool) -> list[str]:
    """Replay each Python agent's first runs, and return a warning for each whose scores change.

    Unless `suspects_all` is true, only classes that may have their own random generator are tried.
    """
    found: dict[int, str] = {}
    # One setting stands for the others of a sweep, which run the same code.
    tried = {(one.cell.agent_index, type(one.cell.testbed)): one for one in outcomes}
    for (agent, _), outcome in tried.items():
        classes = python_classes(outcome.cell)
        if not any(suspects_all or may_have_own_generator(one) for one in classes):
            continue
        for run in range(min(_RUNS_TRIED, experiment.runs)):
            if agent not in found and (text := _replayed(experiment, outcome, run)):
                found[agent] = text
    return list(found.values())


def _replayed(experiment: Experiment, outcome: Outcome, run: int) -> str:
    totals = _Totals(experiment.score_from)
    for record in Tracer(experiment, outcome.cell, run).records(outcome.step):
        totals.add(record)
    return totals.compared(outcome, run)


def caution(experiment: Experiment, outcome: Outcome, tracer: Tracer) -> str:
    """Return a warning if the tracer's replay of a run differs from its recorded scores, or ""."""
    if not _has_own_code(outcome):
        return ""
    unscored = min(experiment.score_from - 1, outcome.step)
    before = float(tracer.record(unscored).regret) if unscored else 0.0
    last = float(tracer.record(outcome.step).regret)
    rewards = tracer.pulls(outcome.step).reward
    reward = float(rewards[unscored:].sum()) if len(rewards) == outcome.step else math.nan
    return _Totals(experiment.score_from, before, last, reward).compared(outcome, tracer.run)


def scored_records(experiment: Experiment, outcome: Outcome, run: int) -> Iterator[Record]:
    """Replay run number `run` (from 0) and yield its steps in chunks.

    At the end, raise `InputError` if a user's code made the replay differ from the recorded scores.
    """
    totals = _Totals(experiment.score_from)
    for record in Tracer(experiment, outcome.cell, run).records(outcome.step):
        totals.add(record)
        yield record
    if _has_own_code(outcome) and (text := totals.compared(outcome, run)):
        raise InputError(text)


def _has_own_code(outcome: Outcome) -> bool:
    return bool(users_classes((outcome.cell.agent, outcome.cell.testbed)))


def python_classes(cell: Cell) -> list[type]:
    """Return the agent's and the testbed's classes, of those that are written in plain Python.

    Compiled rules are left out, since they can only use the random numbers that they are given.
    """
    parts = cell.agent, cell.testbed
    return [one.python_class for one in parts if isinstance(one, Hosted | HostedTestbed)]


@dataclass
class _Totals:
    """The running totals of regret and reward while a run is replayed."""

    score_from: int
    unscored_regret: float = 0.0
    regret: float = 0.0
    scored_reward: float = 0.0

    def add(self, record: Record) -> None:
        is_scored = record.step >= self.score_from
        if not is_scored.all():
            self.unscored_regret = float(record.regret[~is_scored][-1])
        self.regret = float(record.regret[-1])
        self.scored_reward += float(record.reward[is_scored].sum())

    def compared(self, outcome: Outcome, run: int) -> str:
        """Return a warning if these totals differ from the run's recorded scores, or else ""."""
        regret = self.unscored_regret + outcome.score(REGRET.name)[run]
        reward = outcome.score(REWARD.name)[run] * outcome.scored_steps
        scored, traced = np.array([[regret, reward], [self.regret, self.scored_reward]])
        if (np.isclose(scored, traced, rtol=1e-7) | np.isnan(scored + traced)).all():
            return ""
        return (
            f"{outcome.cell.label} cannot be repeated: traced again, run {run + 1:,} is not the "
            "run that was scored. Draw only from the rng that you are given, not from random, "
            "numpy.random or a generator of your own, and keep nothing from one run to the next."
        )
