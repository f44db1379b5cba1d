"""Builds the `Problem` that an agent needs from the arguments of `Learner`."""

from dataclasses import replace
from typing import Any

from workbench.agents import Agent
from workbench.agents.python import Hosted
from workbench.agents.yardsticks import Majority
from workbench.base.declare import InputError, refuse, value_of
from workbench.data.observed import MOST_ARMS
from workbench.engine.observations import MOST_SEGMENTS
from workbench.engine.outside import check_plays_outside, outside_part, outside_problem
from workbench.experiment.description import MOST_STEPS
from workbench.testbeds import Problem
from workbench.testbeds.problem import Interval

_SHORT_HORIZON = 100  # every agent can play so many steps


def problem_told(
    agent: Agent,
    arms: int,
    bounds: Interval | None,
    noise_sd: float | None,
    steps: int | None,
    segments: int | None,
) -> tuple[Problem, int]:
    """Check the arguments of `Learner`. Return its `Problem`, and the most steps it can take."""
    problem = outside_problem(_count("arms", arms, MOST_ARMS), _SHORT_HORIZON, bounds, noise_sd)
    problem = replace(problem, has_horizon=steps is not None)
    if segments is not None:
        count = _count("segments", segments, MOST_SEGMENTS)
        problem = replace(problem, features=count, segments=count, is_one_hot=True)
    if isinstance(agent, Majority) and arms == 2:  # two arms and this agent can only mean its game
        problem = replace(problem, kind="tie-game")
    horizon, last_step = _horizon(agent, _with_some_context(agent, problem), steps)
    return replace(problem, horizon=horizon), last_step


def _count(key: str, value: Any, most: int) -> int:
    number: int = value_of(whole=True, low=1, high=most).checked(key, value)
    return number


def _with_some_context(agent: Agent, problem: Problem) -> Problem:
    """Return a problem on which an agent can be checked before its first context is known."""
    if isinstance(agent, Hosted) and agent.needs_arm_features():
        problem = replace(problem, arm_features=2)
    if problem.segments or not (agent.needs_context() or agent.has_copies()):
        return problem
    return replace(problem, features=2, segments=2 if agent.has_copies() else 0)


def _horizon(agent: Agent, problem: Problem, steps: int | None) -> tuple[int, int]:
    """Return the horizon to give the agent, and the most steps that its memory then allows.

    Raise `InputError` if `steps` is None but the agent depends on the horizon.
    """
    if steps is not None:
        told = replace(problem, horizon=_count("steps", steps, MOST_STEPS))
        check_plays_outside(agent, told)
        grows = agent.shapes(told) != agent.shapes(replace(problem, horizon=MOST_STEPS))
        return told.horizon, told.horizon if grows else MOST_STEPS
    check_plays_outside(agent, problem)
    try:
        longer = (replace(problem, horizon=one) for one in (MOST_STEPS // 2, MOST_STEPS))
        if len({outside_part(agent, one).key for one in longer}) == 1:
            return MOST_STEPS, MOST_STEPS
    except InputError:
        pass
    raise refuse("steps", f"{agent.kind} needs to know how many steps there will be")
