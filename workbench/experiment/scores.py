"""What a run is scored by. Declare a score here, and the engine, tables and files follow."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from workbench.agents import Agent
from workbench.kernels.lanes import Lanes, lanes, where
from workbench.testbeds import Problem


class Ending(NamedTuple):
    """A run as it stands. The sums count from `score_from`, and are NaN before it."""

    step: int
    scored_steps: float
    reward: Lanes
    optimal_pulls: Lanes
    regret: Lanes
    discounted_reward: Lanes
    # The named arm is the stopping rule's, or the agent's, or else the one with the best mean.
    named_sample_mean: Lanes
    named_truth: Lanes
    best_truth: Lanes
    stopped_at: Lanes  # 0 if no stopping rule has fired


def _always(problem: Problem, agent: Agent) -> bool:
    return True


def _has_truth(problem: Problem, agent: Agent) -> bool:
    return problem.has_truth


def _has_one_truth(problem: Problem, agent: Agent) -> bool:
    """With a context, no one arm is the right one to name."""
    return problem.has_truth and not problem.best_arm_varies


def _may_stop(problem: Problem, agent: Agent) -> bool:
    return agent.stop_rule() is not None


def _may_stop_wrongly(problem: Problem, agent: Agent) -> bool:
    return _may_stop(problem, agent) and _has_one_truth(problem, agent)


@dataclass(frozen=True)
class Score:
    name: str  # of its column in files
    heading: str
    help: str
    rule: Callable[[Ending], Lanes]
    best_is_high: bool = False
    is_share: bool = False  # from 0 to 1, and shown as a percentage
    applies: Callable[[Problem, Agent], bool] = _always  # elsewhere it is empty


REWARD = Score(
    "reward",
    "Reward",
    "Mean reward per step",
    lambda run: run.reward / run.scored_steps,
    best_is_high=True,
)
OPTIMAL = Score(
    "optimal",
    "Optimal",
    "Share of pulls on a best arm",
    lambda run: run.optimal_pulls / run.scored_steps,
    best_is_high=True,
    is_share=True,
    applies=_has_truth,
)
REGRET = Score(
    "regret",
    "Regret",
    "Reward lost against always pulling a best arm",
    lambda run: run.regret,
    applies=_has_truth,
)
RETURN = Score(
    "discounted_return",
    "Return",
    "The discounted return",
    lambda run: run.discounted_reward,
    best_is_high=True,
)
CORRECT = Score(
    "correct",
    "Names best",
    "Runs in which the arm that it names is a best arm",
    lambda run: lanes(run.named_truth == run.best_truth),
    best_is_high=True,
    is_share=True,
    applies=_has_one_truth,
)
BIAS = Score(
    "bias",
    "Bias",
    "The sample mean of the arm that it names, minus its true mean",
    lambda run: run.named_sample_mean - run.named_truth,
    applies=_has_one_truth,
)
STOPPED = Score(
    "stopped",
    "Stopped",
    "Runs in which the stopping rule fired; among equal arms, its false wins",
    lambda run: lanes(run.stopped_at > 0.0),
    best_is_high=True,
    is_share=True,
    applies=_may_stop,
)
STOP_STEP = Score(
    "stop_step",
    "Stops at",
    "The step at which the stopping rule fired, or the last step if it did not",
    lambda run: where(run.stopped_at > 0.0, run.stopped_at, run.step),
    applies=_may_stop,
)
WRONG = Score(
    "wrong",
    "Wrong",
    "Runs in which the stopping rule named an arm that is not a best one",
    lambda run: lanes((run.stopped_at > 0.0) & (run.named_truth != run.best_truth)),
    is_share=True,
    applies=_may_stop_wrongly,
)
OF_STOPPING = (STOPPED, STOP_STEP, WRONG)  # a table for reading leaves them out if none applies

# In the order of the files' columns.
SCORES = {
    score.name: score for score in (REWARD, OPTIMAL, REGRET, RETURN, CORRECT, BIAS, *OF_STOPPING)
}


def deciding_score(problems: Iterable[Problem]) -> Score:
    """What agents are ranked by: regret, or reward where some true means are unknown."""
    return REGRET if all(problem.has_truth for problem in problems) else REWARD
