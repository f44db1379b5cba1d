"""Noticing Python code that draws from elsewhere than its `rng`, so that no run can be repeated."""

import math
import pickle
import random
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.declare import InputError
from workbench.declare.origin import users_classes
from workbench.engine.cohort import Outcome
from workbench.engine.records import Record
from workbench.engine.tracer import Tracer
from workbench.experiment import Experiment
from workbench.experiment.scores import REGRET

_RUNS_TRIED = 3


def shared_generators() -> object:
    """The state of `random` and of NumPy's global generator, to see whether either was used."""
    return random.getstate(), pickle.dumps(np.random.get_state())


def cautions(experiment: Experiment, outcomes: Sequence[Outcome]) -> list[str]:
    """One for each agent whose first runs come out otherwise when they are traced."""
    found = []
    own = filter(_has_own_code, outcomes)
    for outcome in {outcome.cell.agent_index: outcome for outcome in own}.values():
        for run in range(min(_RUNS_TRIED, experiment.runs)):
            if text := caution(experiment, outcome, Tracer(experiment, outcome.cell, run)):
                found.append(text)
                break
    return found


def caution(experiment: Experiment, outcome: Outcome, tracer: Tracer) -> str:
    """Empty if the traced run has, at the outcome's step, the regret that it was scored with."""
    if not _has_own_code(outcome):
        return ""
    unscored = min(experiment.score_from - 1, outcome.step)
    before = float(tracer.record(unscored).regret) if unscored else 0.0
    return _compared(outcome, tracer.run, before, float(tracer.record(outcome.step).regret))


def scored_records(experiment: Experiment, outcome: Outcome, run: int) -> Iterator[Record]:
    """Every step of a run, counted from 0. It is refused if it is not the one that was scored."""
    before = last = 0.0
    for record in Tracer(experiment, outcome.cell, run).records(outcome.step):
        unscored = record.regret[record.step < experiment.score_from]
        if len(unscored):
            before = float(unscored[-1])
        last = float(record.regret[-1])
        yield record
    if _has_own_code(outcome) and (text := _compared(outcome, run, before, last)):
        raise InputError(text)


def _has_own_code(outcome: Outcome) -> bool:
    return bool(users_classes((outcome.cell.agent, outcome.cell.testbed)))


def _compared(outcome: Outcome, run: int, before: float, last: float) -> str:
    scored = float(outcome.score(REGRET.name)[run])
    if math.isnan(scored + last) or math.isclose(before + scored, last, rel_tol=1e-7):
        return ""
    return (
        f"{outcome.cell.label} cannot be repeated: traced again, run {run + 1:,} is not the run "
        "that was scored. Draw only from the rng that you are given, not from random or "
        "numpy.random, and keep nothing from one run to the next."
    )
