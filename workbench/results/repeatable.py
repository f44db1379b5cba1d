"""Notices Python code that draws from elsewhere than its `rng`, so that no run can be repeated."""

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
from workbench.experiment import Experiment
from workbench.experiment.scores import REGRET, REWARD
from workbench.results.stray_chance import may_have_own_generator
from workbench.testbeds.python import HostedTestbed

_RUNS_TRIED = 3


def cautions(experiment: Experiment, outcomes: Sequence[Outcome], suspects_all: bool) -> list[str]:
    """Return a caution for each agent whose first runs come out differently when they are traced.

    If `suspects_all` is false, only a class that may have its own generator is traced.
    """
    found: dict[int, str] = {}
    # One setting stands for the others of a sweep, which run the same code.
    tried = {(one.cell.agent_index, type(one.cell.testbed)): one for one in outcomes}
    for (agent, _), outcome in tried.items():
        if not any(suspects_all or may_have_own_generator(one) for one in _python_classes(outcome)):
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
    """Return a caution if the traced run's scores differ from the outcome's, or an empty text."""
    if not _has_own_code(outcome):
        return ""
    unscored = min(experiment.score_from - 1, outcome.step)
    before = float(tracer.record(unscored).regret) if unscored else 0.0
    last = float(tracer.record(outcome.step).regret)
    rewards = tracer.pulls(outcome.step).reward
    reward = float(rewards[unscored:].sum()) if len(rewards) == outcome.step else math.nan
    return _Totals(experiment.score_from, before, last, reward).compared(outcome, tracer.run)


def scored_records(experiment: Experiment, outcome: Outcome, run: int) -> Iterator[Record]:
    """Yield every step of a run, counted from 0. Raise if it is not the run that was scored."""
    totals = _Totals(experiment.score_from)
    for record in Tracer(experiment, outcome.cell, run).records(outcome.step):
        totals.add(record)
        yield record
    if _has_own_code(outcome) and (text := totals.compared(outcome, run)):
        raise InputError(text)


def _has_own_code(outcome: Outcome) -> bool:
    return bool(users_classes((outcome.cell.agent, outcome.cell.testbed)))


def _python_classes(outcome: Outcome) -> list[type]:
    """Return the plain Python classes. A compiled rule can draw only from its `luck`."""
    parts = outcome.cell.agent, outcome.cell.testbed
    return [one.python_class for one in parts if isinstance(one, Hosted | HostedTestbed)]


@dataclass
class _Totals:
    """The regret and the reward that a traced run has added up so far."""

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
        """Return a caution if these are not the totals that the run was scored with."""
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
