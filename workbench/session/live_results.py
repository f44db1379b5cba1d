"""Reads a simulation's results for the window, without scoring every run for every picture."""

import time
from typing import NamedTuple

from workbench.engine.cohort import Curves, Outcome
from workbench.engine.simulation import Simulation

# Scoring reads the state of every run, and tables of the scores are slow to make for many agents.
_SCORING_SHARE = 0.08  # of the time, at most
_SECONDS_PER_AGENT = 0.005  # between two scorings, at least


class LiveResults(NamedTuple):
    """The results of all agents. Each of them says which step it is of."""

    curves: tuple[Curves, ...] = ()
    outcomes: tuple[Outcome, ...] = ()  # with the scores; they may be of an earlier step

    @property
    def step(self) -> int:
        """The step that every curve has reached."""
        return min((one.step for one in self.curves), default=0)


class ResultsReader:
    """Reads the results of one simulation."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._outcomes: tuple[Outcome, ...] = ()
        self._scoring_due = 0.0

    def read(self, is_moving: bool) -> LiveResults:
        """Return the latest curves, with the latest scores unless the run is moving."""
        if not self._simulation.step:
            return LiveResults()
        began = time.monotonic()
        if is_moving and self._outcomes and began < self._scoring_due:
            return LiveResults(tuple(self._simulation.curves()), self._outcomes)
        self._outcomes = outcomes = tuple(self._simulation.outcomes())
        took = time.monotonic() - began
        self._scoring_due = began + max(took / _SCORING_SHARE, len(outcomes) * _SECONDS_PER_AGENT)
        return LiveResults(outcomes, outcomes)
