"""Sets up an agent with no testbed, whose rewards come from a program, a person or a file.

The driver is not used. A small kernel takes the testbed's place, and calls the agent's own kernel.
"""

import math
from dataclasses import dataclass
from typing import cast

from workbench.agents import Agent
from workbench.base.declare import LARGEST, Fault, InputError, refuse, value_of
from workbench.engine.addresses import current_player, move_to_tile, tile_of, view
from workbench.engine.contract import START, TESTBED, Job
from workbench.engine.jobs import PreparedJob
from workbench.engine.lineup import Lineup
from workbench.engine.parts import AgentPart, TestbedPart
from workbench.engine.strip import Strip
from workbench.experiment import Cell
from workbench.kernels.lanes import lanes
from workbench.kernels.memory import KernelRule, address_of, call
from workbench.kernels.streams import run_key
from workbench.testbeds import Problem, Testbed
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import TestbedRules

_KIND = "outside"
_NO_RULES = TestbedRules(start=lambda s, luck: None, pay=lambda s, arm, mean, t, luck: mean)
_ADVICE = {
    "range": ("bounds", "needs the lowest and the highest reward, such as 0 and 1"),
    "noise_sd": ("noise_sd", "needs the rewards' standard deviation, or else their bounds"),
}


def outside_problem(
    arms: int, horizon: int, bounds: Interval | None, noise_sd: float | None
) -> Problem:
    """Check the rewards' `bounds` and `noise_sd`, and return a `Problem` with no true means."""
    bounds = value_of(forms="list", length=2, unset="none").checked("bounds", bounds)
    noise_sd = value_of(low=0, unset="unknown").checked("noise_sd", noise_sd)
    if bounds and bounds[0] >= bounds[1]:
        raise refuse("bounds", "must be the lowest reward and then a higher one")
    if noise_sd is None:  # no bounded reward has a larger sd than half its span
        noise_sd = (bounds[1] - bounds[0]) / 2 if bounds else math.nan
    likely = bounds or (-LARGEST, LARGEST)
    return Problem(_KIND, arms, horizon, bounds, noise_sd, likely, math.nan, has_truth=False)


def check_plays_outside(agent: Agent, problem: Problem) -> None:
    """Raise `InputError` if an agent needs something that only a testbed could tell it."""
    if agent.traits.sees_truth:
        raise InputError(f"{agent.kind} needs the arms' true means, which only a simulation has")
    try:
        agent.check_fit(problem)
    except InputError as error:
        fault = error.faults[0]
        if _KIND in fault.reason and fault.path and fault.path[0] in _ADVICE:
            key, advice = _ADVICE[str(fault.path[0])]
            raise refuse(key, f"{agent.kind} {advice}") from None
        reason = fault.reason.replace(f"on the {_KIND} testbed", "here")
        reason = reason.replace(f"the {_KIND} testbed has", "it was given")
        raise InputError(Fault(fault.path, reason)) from None


def outside_part(agent: Agent, problem: Problem) -> AgentPart:
    """Return the `AgentPart` for an agent that runs without a testbed or an experiment."""
    name = agent.name or agent.default_name()
    return AgentPart.of(Cell(cast(Testbed, None), problem, agent, name, 0, 0, {}, {}, 0))


@dataclass(frozen=True, eq=False)
class _Outside(TestbedPart):
    """A placeholder for the testbed. It reserves memory for the observation, but has no rules."""

    serving: KernelRule

    def rule(self) -> KernelRule:
        return self.serving


def outside_lineup(
    agent: AgentPart, serving: KernelRule, seed: int, batch: int = 1, delay: int = 0
) -> Lineup:
    """Return a lineup of one agent, with the kernel `serving` in place of a testbed's kernel."""
    problem = agent.problem
    outside = _Outside(
        name="the rewards",
        layout=TESTBED,
        packed=TESTBED.pack(problem.arms, {}, {}),
        vectors=TESTBED.plain_vectors(problem.arms),
        problem=problem,
        rules=_NO_RULES,
        batch=batch,
        delay=delay,
        is_users_own=False,
        hosted=None,
        own_rules={},
        declared_sd=math.nan,
        serving=serving,
    )
    slots = min(batch + delay, problem.horizon)
    return Lineup(outside, (agent,), 1, seed, score_from=1, discount=1.0, queue_slots=slots)


class OutsideJob(PreparedJob):
    """A job for an agent with no testbed. It has one block of memory, filled with zeros."""

    def __init__(self, lineup: Lineup, strip: Strip, uncompiled: bool = False) -> None:
        super().__init__(lineup, strip, last=0, uncompiled=uncompiled)
        move_to_tile(self.job, 0)
        self.memory[:] = 0.0

    def _index_error_uncompiled(self) -> None:
        """Return None: the failed step cannot be repeated, since earlier rewards are not kept."""


def start_agent(job: Job) -> None:
    """Initialise the agent of an `OutsideJob`, seeding every lane like a simulation's first run."""
    job.step = 0
    view(TESTBED, tile_of(job, 0), 0, 0).key = run_key(job.seed, lanes(0.0))
    call(current_player(job).kernel, address_of(job), START)
