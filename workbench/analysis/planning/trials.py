"""Running strategies through the engine, and reading the verdicts off."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.agents import Agent
from workbench.analysis.planning.traffic import Traffic
from workbench.declare.errors import UnwantedError
from workbench.engine.pools import Threads
from workbench.engine.simulation import study
from workbench.experiment.scores import REGRET, STOP_STEP, STOPPED, WRONG
from workbench.kernels.layout import Floats


@dataclass(frozen=True)
class Trial:
    """One strategy's runs."""

    stopped: NDArray[np.bool_]
    right: NDArray[np.bool_]  # stopped, and named a best variant
    day: Floats  # of the verdict, or else the last one
    lost: Floats

    def right_by(self, days: Floats) -> Floats:
        return np.searchsorted(np.sort(self.day[self.right]), days, "right") / len(self.day)


def share_error(share: float, runs: int) -> float:
    return math.sqrt(share * (1 - share) / runs)


@dataclass(frozen=True)
class Simulator:
    is_abandoned: Callable[[], bool] = lambda: False

    def trials(
        self,
        traffic: Traffic,
        values: tuple[float, ...],
        agents: Sequence[Agent],
        days: int,
        runs: int,
    ) -> list[Trial]:
        """For each agent, over `days` and then the wait for late conversions."""
        experiment = traffic.experiment(values, agents, days + traffic.brief.delay, runs)
        found = {}
        for outcome in study(experiment, experiment.cells, Threads()):
            if self.is_abandoned():
                raise UnwantedError
            if outcome:
                stopped = outcome.score(STOPPED.name) == 1
                found[outcome.cell] = Trial(
                    stopped,
                    stopped & (outcome.score(WRONG.name) == 0),
                    outcome.score(STOP_STEP.name) / traffic.pulls_per_day,
                    outcome.score(REGRET.name),
                )
        return [found[cell] for cell in experiment.cells]
