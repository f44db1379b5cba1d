"""Compares any agent with the standard agents, on the testbeds of the benchmark preset."""

from typing import Any

from workbench.agents import AGENTS, Agent
from workbench.agents.python import PythonAgent, described
from workbench.experiment.description import Experiment
from workbench.experiment.storage import load

PRESET = "benchmark"


def with_agents(experiment: Experiment, *agents: Any) -> Experiment:
    """Return a copy of the experiment with `agents` added at the front, in place of any duplicates.

    Each may be an agent, an agent's class, or the name of a kind such as "ucb".
    """
    added = [_as_agent(agent) for agent in agents]
    same = [agent.essence() for agent in added]
    others = [agent for agent in experiment.agents if agent.essence() not in same]
    names = {agent.name for agent in added}
    others = [agent.replace(name=None) if agent.name in names else agent for agent in others]
    return experiment.replace(agents=[*added, *others])


def _as_agent(given: Any) -> Agent:
    if isinstance(given, str):
        given = {"kind": given}
    elif isinstance(given, type) and issubclass(given, Agent | PythonAgent):
        given = given()
    return AGENTS.parse(described(given))


def benchmark(*agents: Any, testbeds: Any = (), **changes: Any) -> Experiment:
    """Return the benchmark preset, with your agents before the standard ones.

    Args:
        agents: each an agent, an agent's class, or the name of a kind.
        testbeds: more problems, which come before the preset's dozen.
        changes: such as runs=50, in place of the preset's.
    """
    preset = load(PRESET, **changes)
    return with_agents(preset.replace(testbeds=[*testbeds, *preset.testbeds]), *agents)
