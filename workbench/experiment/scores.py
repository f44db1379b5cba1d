"""The scores that a run is judged by.

To add one that follows from `RunTotals`, declare it here. The engine, the tables, the plots of
studies and the files then have it too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from workbench.agents import Agent
from workbench.kernels.lanes import Lanes, lanes, where
from workbench.testbeds import Problem


class RunTotals(NamedTuple):
    """The running totals of one run, from which its scores are computed.

    The sums start at the step `score_from`, and are NaN before it.
    """

    step: int
    scored_steps: float
    reward: Lanes
    optimal_pulls: Lanes
    regret: Lanes
    discounted_reward: Lanes
    # The "named" arm is the one recommended as best: by the stopping rule, or else by the agent,
    # or else the arm with the highest sample mean. A "truth" is a true mean.
    named_sample_mean: Lanes
    named_truth: Lanes
    best_truth: Lanes
    stopped_at: Lanes  # 0 if no stopping rule has fired


class Detail(IntEnum):
    """How many scores a table shows. Each level includes the scores of the levels below it."""

    SHORT = 0  # the table of `Results.table`, and that in a notebook
    USUAL = 1  # the table that the command line prints
    FULL = 2  # the leaderboard


def _anywhere(problem: Problem) -> bool:
    return True


def _has_truth(problem: Problem) -> bool:
    return problem.has_truth


def _has_one_truth(problem: Problem) -> bool:
    """Tell whether the true means are known, and the best arm stays the same throughout a run."""
    return problem.has_truth and not problem.best_arm_varies


@dataclass(frozen=True)
class Score:
    """One number that each run is judged by.

    Args:
        name: its column in files, and its name in the Python API and in lessons.
        heading: its column in tables for reading.
        help: what it is, without a full stop.
        rule: the compiled function that works it out.
        best_is_high: whether more is better.
        is_share: whether it lies from 0 to 1, and is shown as a percentage.
        is_known_on: tells whether it has a meaning on a problem.
        needs_stop_rule: whether it has a meaning only for an agent with a stopping rule.
        needs_discount: whether tables for reading leave it out if rewards are not discounted.
        detail: the shortest table that shows it.
    """

    name: str
    heading: str
    help: str
    rule: Callable[[RunTotals], Lanes]
    best_is_high: bool = False
    is_share: bool = False
    is_known_on: Callable[[Problem], bool] = _anywhere
    needs_stop_rule: bool = False
    needs_discount: bool = False
    detail: Detail = Detail.SHORT

    def applies(self, problem: Problem, agent: Agent) -> bool:
        """Tell whether the score is defined for this agent and problem. If not, it is NaN."""
        return self.is_known_on(problem) and not (self.needs_stop_rule and not agent.stop_rule())

    def declared(self) -> "Score":
        """Add this score to `SCORES`, and return it."""
        SCORES[self.name] = self
        return self


SCORES: dict[str, Score] = {}  # by name, in the order of the files' columns

REWARD = Score(
    "reward",
    "Reward",
    "Mean reward per step",
    lambda run: run.reward / run.scored_steps,
    best_is_high=True,
).declared()
OPTIMAL = Score(
    "optimal",
    "Optimal",
    "Share of pulls on a best arm",
    lambda run: run.optimal_pulls / run.scored_steps,
    best_is_high=True,
    is_share=True,
    is_known_on=_has_truth,
).declared()
REGRET = Score(
    "regret",
    "Regret",
    "Reward lost against always pulling a best arm",
    lambda run: run.regret,
    is_known_on=_has_truth,
).declared()
RETURN = Score(
    "discounted_return",
    "Return",
    "The discounted return",
    lambda run: run.discounted_reward,
    best_is_high=True,
    needs_discount=True,
    detail=Detail.FULL,
).declared()
CORRECT = Score(
    "correct",
    "Names best",
    "Runs in which the arm that it names is a best arm",
    lambda run: lanes(run.named_truth == run.best_truth),
    best_is_high=True,
    is_share=True,
    is_known_on=_has_one_truth,
    detail=Detail.USUAL,
).declared()
BIAS = Score(
    "bias",
    "Bias",
    "The sample mean of the arm that it names, minus its true mean",
    lambda run: run.named_sample_mean - run.named_truth,
    is_known_on=_has_one_truth,
    detail=Detail.FULL,
).declared()
STOPPED = Score(
    "stopped",
    "Stopped",
    "Runs in which the stopping rule fired; among equal arms, its false wins",
    lambda run: lanes(run.stopped_at > 0.0),
    best_is_high=True,
    is_share=True,
    needs_stop_rule=True,
).declared()
STOP_STEP = Score(
    "stop_step",
    "Stops at",
    "The step at which the stopping rule fired, or the last step if it did not",
    lambda run: where(run.stopped_at > 0.0, run.stopped_at, run.step),
    needs_stop_rule=True,
).declared()
WRONG = Score(
    "wrong",
    "Wrong",
    "Runs in which the stopping rule named an arm that is not a best one",
    lambda run: lanes((run.stopped_at > 0.0) & (run.named_truth != run.best_truth)),
    is_share=True,
    is_known_on=_has_one_truth,
    needs_stop_rule=True,
).declared()


def deciding_score(problems: Iterable[Problem]) -> Score:
    """Return the score that ranks agents: regret, or reward if some true means are unknown."""
    return REGRET if all(problem.has_truth for problem in problems) else REWARD
