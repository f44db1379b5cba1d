"""An experiment: a testbed, agents, and how long and how often they meet."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from typing import Any, Self

from workbench.agents import AGENTS, Agent
from workbench.agents.plugins import load_installed
from workbench.agents.python import described
from workbench.declare import Fault, InputError, Question, Spec, param, refuse
from workbench.declare.errors import quoted
from workbench.experiment.sweeps import Cell, column_names, expand
from workbench.testbeds import TESTBEDS, Testbed

FORMAT = 1
MOST_RUNS, MOST_STEPS, MOST_PULLS, MOST_AGENTS = 10**6, 10**9, 10**13, 200


def _whole(default: int, help: str, low: int, high: int, **more: Any) -> int:
    declared: int = param(default, help, whole=True, low=low, high=high, sweepable=False, **more)
    return declared


class Experiment(Spec):
    """Frozen and valid by construction; `replace` makes a changed copy."""

    testbed: Testbed
    agents: Sequence[Agent]
    runs: int = _whole(2000, "Independent repetitions to average over.", 1, MOST_RUNS)
    steps: int = _whole(1000, "Pulls in each run.", 1, MOST_STEPS)
    seed: int = _whole(1, "The same seed gives the same numbers.", 0, 2**63 - 1)
    score_from: int = _whole(
        1, "First step that counts in the scores.", 1, MOST_STEPS, advanced=True
    )
    discount: float = param(
        1.0,
        "γ of the discounted return.",
        label="Discount γ",
        low=0,
        high=1,
        sweepable=False,
        advanced=True,
    )
    title: str = param("", "Heads the window and exported pictures.", forms="text", advanced=True)  # type: ignore[misc]
    description: str = param("", "What the experiment is about.", forms="text", advanced=True)

    def __post_init__(self) -> None:
        faults: list[Fault] = []

        def parsed(kinds: Any, value: Any, *path: str | int) -> Any:
            try:
                return kinds.parse(value)
            except InputError as error:
                faults.extend(error.under(*path))

        try:
            super().__post_init__()
        except InputError as error:
            faults += error.faults
        object.__setattr__(self, "testbed", parsed(TESTBEDS, self.testbed, "testbed"))
        if not isinstance(self.agents, list | tuple):
            raise refuse("agents", "must be a list: write [[agents]] above each one")
        if not 0 < len(self.agents) <= MOST_AGENTS:
            reason = (
                f"at most {MOST_AGENTS} are allowed" if self.agents else "add at least one agent"
            )
            raise InputError(*faults, Fault(("agents",), reason))
        agents = (
            parsed(AGENTS, described(one), "agents", at) for at, one in enumerate(self.agents)
        )
        object.__setattr__(self, "agents", tuple(agents))
        if faults:
            raise InputError(*faults)
        with contextlib.suppress(Question):  # it can still be saved and edited
            self.ready()

    def ready(self) -> Self:
        """This experiment, if it can run. Raises the `Question` that its data leaves open."""
        _ = self.cells
        return self

    @functools.cached_property
    def cells(self) -> tuple[Cell, ...]:
        cells = expand(self.testbed, self.agents, self.names(), self.steps)
        if (pulls := self.runs * self.steps * len(cells)) > MOST_PULLS:
            size = f"runs × steps × agents is {pulls:.2g} pulls"
            raise refuse("runs", f"{size}, past the limit of {MOST_PULLS:.0e}; lower runs or steps")
        return tuple(cells)

    def check(self) -> None:
        if self.score_from > self.steps:
            reason = f"is {self.score_from:,}, after the last step ({self.steps:,})"
            raise refuse("score_from", reason, score_from=1)

    @property
    def pulls(self) -> int:
        return self.runs * self.steps * len(self.cells)

    @property
    def swept(self) -> list[str]:
        """The columns that sweeps add to the tables."""
        return list(column_names(self.testbed, self.agents).values())

    def _repr_html_(self) -> str:
        """For a notebook, which looks for this method."""
        from workbench.notebook import experiment_html

        return experiment_html(self)

    @property
    def has_stop_rules(self) -> bool:
        return any(agent.stop_rule() for agent in self.agents)

    def names(self) -> list[str]:
        return agent_names(self.agents)

    def only(self, cells: Sequence[Cell]) -> Self:
        """An experiment without sweeps, of cells that share a setting of the testbed."""
        agents = [cell.agent.replace(name=cell.label[:1000]) for cell in cells]
        return self.replace(testbed=cells[0].testbed, agents=agents)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        version = next((value for key, value in data.items() if key.lower() == "format"), FORMAT)
        if isinstance(version, bool) or version != FORMAT:
            newer = isinstance(version, int | float) and version > FORMAT
            reason = (
                "is from a newer Bandit Workbench; update to open it" if newer else "is unknown"
            )
            raise refuse("format", f"{quoted(version)} {reason} (this one reads format {FORMAT})")
        values = cls.known_keys(data, "format", "testbed", "agents")
        values.pop("format", None)
        if "testbed" not in values:
            raise refuse("testbed", "is missing: add a [testbed] table with a kind")
        failures = load_installed()
        try:
            return cls(**{"agents": [], **values})
        except InputError as error:
            if failures and "unknown agent" in str(error):
                raise InputError(f"{error} Also, {failures[0]}") from None
            raise

    def to_data(self) -> dict[str, Any]:
        values = super().to_data()
        texts = {key: text for key in ("title", "description") if (text := values.pop(key))}
        parts = {
            "testbed": self.testbed.to_data(),
            "agents": [one.to_data() for one in self.agents],
        }
        return {"format": FORMAT, **texts, **values, **parts}


def agent_names(agents: Sequence[Agent]) -> list[str]:
    """Given names must differ; default ones are numbered until they do."""
    given = [agent.name for agent in agents]
    taken, names = set(given), []
    for at, agent in enumerate(agents):
        if agent.name is not None and agent.name in given[:at]:
            raise InputError(
                Fault(
                    ("agents", at, "name"),
                    f"another agent is named {quoted(agent.name)}",
                    {"name": None},
                )
            )
        name, number = agent.name or agent.default_name(), 1
        while agent.name is None and name in taken:
            number += 1
            name = f"{agent.default_name()} ({number})"
        taken.add(name)
        names.append(name)
    return names
