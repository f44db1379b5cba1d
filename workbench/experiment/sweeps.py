"""Expanding sweeps into cells, and naming their columns."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from workbench.agents import Agent
from workbench.declare import InputError, KeyPath, Spec, short
from workbench.declare.errors import dotted, inside
from workbench.experiment.scores import SCORES
from workbench.testbeds import Problem, Testbed

MOST_CELLS = 10_000
_TAKEN = {
    "agent", "other", "run", "runs", "step", "steps", "arm", "settles_at", "low", "high",
    "verdict", "regret_difference", "runs_to_settle", *SCORES,
}  # fmt: skip
_TAKEN_FORMS = re.compile(r"\w*_se|other_\w*|(truth|score|estimate)_\d+")


def _is_taken(name: str) -> bool:
    """Whether a table has a column of its own by this name."""
    return name in _TAKEN or bool(_TAKEN_FORMS.fullmatch(name))


@dataclass(frozen=True, eq=False)
class Cell:
    """One agent on one testbed, with no sweep left in either."""

    testbed: Testbed
    problem: Problem
    agent: Agent
    name: str
    agent_index: int
    testbed_index: int  # which setting of the testbed
    setting: Mapping[str, float]  # swept values by column, the testbed's included

    @property
    def label(self) -> str:
        values = (f"{self.symbol(key)} = {short(value)}" for key, value in self.setting.items())
        return ", ".join([self.name, *values])

    def symbol(self, column: str) -> str:
        declared = self.agent.params().get(column)
        return declared.symbol if declared and declared.symbol else column


def column_names(testbed: Testbed, agents: Sequence[Agent]) -> dict[KeyPath, str]:
    """By path; the testbed's paths begin with "testbed"."""
    paths: list[KeyPath] = [("testbed", *path) for path in testbed.sweeps()]
    paths += dict.fromkeys(path for agent in agents for path in agent.sweeps())

    def key(path: KeyPath) -> str:
        return dotted(path[max(at for at, part in enumerate(path) if isinstance(part, str)) :])

    def full(path: KeyPath) -> str:
        return dotted(("agent", *path) if _is_taken(dotted(path)) else path)

    uses = Counter(map(key, paths))
    return {p: full(p) if uses[key(p)] > 1 or _is_taken(key(p)) else key(p) for p in paths}


def _size(spec: Spec) -> int:
    return math.prod(map(len, spec.sweeps().values()))


def _settings(spec: Spec) -> Iterator[dict[KeyPath, float]]:
    sweeps = spec.sweeps()
    for values in itertools.product(*sweeps.values()):
        yield dict(zip(sweeps, values, strict=True))


def expand(
    testbed: Testbed, agents: Sequence[Agent], names: Sequence[str], steps: int
) -> list[Cell]:
    """Every cell, each checked: an agent that does not fit its testbed is refused here."""
    if (count := _size(testbed) * sum(map(_size, agents))) > MOST_CELLS:
        raise InputError(
            f"the sweeps make {count:,} settings; the limit is {MOST_CELLS:,}, so shorten one"
        )
    columns, cells = column_names(testbed, agents), []
    for testbed_index, outer in enumerate(_settings(testbed)):
        with inside("testbed"):
            one_testbed = testbed.at(outer)
            one_testbed.check_horizon(steps)
            problem = one_testbed.problem(steps)
        shared = {columns["testbed", *path]: value for path, value in outer.items()}
        faults = []
        for index, agent in enumerate(agents):
            try:
                for inner in _settings(agent):
                    one = agent.at(inner)
                    one.check_fit(problem)
                    setting = shared | {columns[path]: value for path, value in inner.items()}
                    cells.append(
                        Cell(one_testbed, problem, one, names[index], index, testbed_index, setting)
                    )
            except InputError as error:
                faults += error.under("agents", index)
        if faults:
            raise InputError(*faults)
    return cells
