"""Defines an experiment: its testbeds, its agents, and the numbers of runs and steps."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from workbench.agents import AGENTS, Agent
from workbench.agents.plugins import load_installed
from workbench.agents.python import described
from workbench.base.declare import Fault, InputError, Question, Spec, Sweep, param, refuse
from workbench.base.declare.errors import quoted
from workbench.experiment.sweeps import Cell, SweepGrid
from workbench.testbeds import TESTBEDS, Testbed, python

FORMAT = 1
MOST_RUNS = 10**6
MOST_STEPS = 10**9
MOST_PULLS = 10**13
MOST_AGENTS = 200
MOST_TESTBEDS = 200


def _whole(default: int, help: str, low: int, high: int, **more: Any) -> int:
    more.setdefault("sweepable", False)
    declared: int = param(default, help, whole=True, low=low, high=high, **more)
    return declared


@functools.singledispatch
def as_html(shown: object) -> str | None:
    """Return an object's HTML for a notebook, or None. `notebook.py` registers the renderers."""
    return None


class Experiment(Spec):
    """What to simulate: testbeds, agents, runs and steps. It is validated and immutable.

    Give it one `testbed`, or several `testbeds`; the attribute `testbed` is then the first. If
    `steps` is a `Sweep`, the attribute `steps` is its largest value and `horizons` has all the
    values. `replace` makes a changed copy.
    """

    testbed: Testbed = None  # type: ignore[assignment]
    testbeds: Sequence[Testbed] = ()
    agents: Sequence[Agent]
    horizons: tuple[int, ...] = dataclasses.field(default=(), init=False)
    runs: int = _whole(2000, "Independent repetitions to average over.", 1, MOST_RUNS)
    steps: int = _whole(1000, "Pulls in each run.", 1, MOST_STEPS, sweepable=True)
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
    skip_unfit: bool | None = param(
        None,
        "Leave an agent out on testbeds that it does not fit, in place of refusing to run.",
        label="Skip unfit agents",
        forms="flag",
        unset="false",
        sweepable=False,
        advanced=True,
    )
    title: str = param(  # type: ignore[misc]
        "", "Heads the window and exported pictures.", forms="text", sweepable=False, advanced=True
    )
    description: str = param(
        "", "What the experiment is about.", forms="text", sweepable=False, advanced=True
    )

    def __post_init__(self) -> None:
        faults: list[Fault] = []

        def parsed(kinds: Any, value: Any, *path: str | int) -> Any:
            try:
                return kinds.parse(value)
            except InputError as error:
                faults.extend(error.under(*path))

        try:
            super().__post_init__()
            self._take_horizons()
        except InputError as error:
            faults += error.faults
        self._check_listing()
        if self.testbeds:
            listed = enumerate(map(python.described, self.testbeds))
            testbeds = tuple(parsed(TESTBEDS, one, "testbeds", at) for at, one in listed)
            object.__setattr__(self, "testbeds", testbeds)
            object.__setattr__(self, "testbed", testbeds[0])
        else:
            testbed = parsed(TESTBEDS, python.described(self.testbed), "testbed")
            object.__setattr__(self, "testbeds", ())
            object.__setattr__(self, "testbed", testbed)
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
        with contextlib.suppress(Question):  # with an open question it can still be saved or edited
            self.ready()

    def _take_horizons(self) -> None:
        given: Any = self.steps
        if isinstance(given, Sweep):
            object.__setattr__(self, "horizons", tuple(given.values))
            object.__setattr__(self, "steps", max(self.horizons))
            self.check()

    def _check_listing(self) -> None:
        given: dict[str, Any] = vars(self)  # before they are parsed, values may be of any type
        testbed, testbeds = given["testbed"], given["testbeds"]
        if not isinstance(testbeds, list | tuple):
            raise refuse("testbeds", "must be a list: write [[testbeds]] above each one")
        if testbed is None and not testbeds:
            raise refuse("testbed", "is missing: add a [testbed] table with a kind")
        if testbeds and testbed is not None and testbed is not testbeds[0]:
            raise refuse("testbeds", "stands in place of [testbed], so give only one of the two")
        if len(testbeds) > MOST_TESTBEDS:
            raise refuse("testbeds", f"at most {MOST_TESTBEDS} are allowed")

    def replace(self, **changes: Any) -> Self:
        """Return a copy with `changes`, such as `runs=100`.

        A new `testbed` replaces all of `testbeds`. A new `steps` replaces any sweep of the steps.
        """
        kept: dict[str, Any] = {"steps": Sweep(self.horizons)} if self.horizons else {}
        if "testbed" in changes or "testbeds" in changes:
            kept |= {"testbed": None, "testbeds": ()}
        return super().replace(**kept | changes)

    @property
    def all_testbeds(self) -> Sequence[Testbed]:
        """All the testbeds as a sequence, whether they were given as `testbeds` or `testbed`."""
        return self.testbeds or (self.testbed,)

    def with_testbeds(self, testbeds: Sequence[Testbed]) -> Self:
        """Return a copy with its testbed or testbeds replaced by `testbeds`."""
        if self.testbeds:
            return self.replace(testbeds=testbeds)
        return self.replace(testbed=testbeds[0])

    def ready(self) -> Self:
        """Return this experiment if it can run. Raise `Question` if its data is still ambiguous."""
        _ = self.cells
        return self

    @functools.cached_property
    def _grid(self) -> SweepGrid:
        return SweepGrid(
            self.all_testbeds,
            self.testbed_names(),
            self.agents,
            self.names(),
            self.horizons or (self.steps,),
            sweeps_steps=bool(self.horizons),
            skips_unfit=bool(self.skip_unfit),
            discount=self.discount,
        )

    @functools.cached_property
    def _expanded(self) -> tuple[tuple[Cell, ...], list[str]]:
        cells, left_out = self._grid.expand()
        if (pulls := self.pulls_of(cells)) > MOST_PULLS:
            size = f"runs × steps × agents is {pulls:.2g} pulls"
            raise refuse("runs", f"{size}, past the limit of {MOST_PULLS:.0e}; lower runs or steps")
        return tuple(cells), left_out

    @property
    def cells(self) -> tuple[Cell, ...]:
        """Every combination of an agent, a testbed and swept values. Each is simulated."""
        return self._expanded[0]

    @property
    def left_out(self) -> list[str]:
        """A message for each agent that `skip_unfit` skips on testbeds that it does not support."""
        return self._expanded[1]

    def check(self) -> None:
        last = min(self.horizons, default=self.steps)
        if self.score_from > last:
            reason = f"is {self.score_from:,}, after the last step ({last:,})"
            raise refuse("score_from", reason, score_from=1)

    @property
    def pulls(self) -> int:
        """The number of pulls in the whole experiment."""
        return self.pulls_of(self.cells)

    def pulls_of(self, cells: Iterable[Cell]) -> int:
        """Return how many pulls all the runs of these `cells` make."""
        return self.runs * sum(cell.steps for cell in cells)

    @property
    def swept(self) -> list[str]:
        """The names of the extra columns in result tables: swept parameters, and "testbed"."""
        return self._grid.columns()

    def _repr_html_(self) -> str | None:
        """Return the HTML that a notebook shows."""
        return as_html(self)

    @property
    def has_stop_rules(self) -> bool:
        """Whether any agent has a stopping rule."""
        return any(agent.stop_rule() or ("stop",) in agent.sweeps() for agent in self.agents)

    def names(self) -> list[str]:
        """Return the agents' names, given or automatic. No two are the same."""
        return distinct_names(self.agents, "agent")

    def testbed_names(self) -> list[str]:
        """Return the names of the `testbeds`, or [] if a single `testbed` was given."""
        return distinct_names(self.testbeds, "testbed")

    def only(self, cells: Sequence[Cell]) -> Self:
        """Return an experiment without sweeps that runs only these cells, as its agents.

        The cells must all have the same testbed settings and number of steps.
        """
        title = " · ".join(filter(None, (self.title, cells[0].testbed_label)))
        agents = [cell.agent.replace(name=cell.own_label[:1000]) for cell in cells]
        return self.replace(
            testbed=cells[0].testbed, agents=agents, steps=cells[0].steps, title=title[:1000]
        )

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        version = next((value for key, value in data.items() if key.lower() == "format"), FORMAT)
        if isinstance(version, bool) or version != FORMAT:
            newer = isinstance(version, int | float) and version > FORMAT
            reason = (
                "is from a newer Bandit Workbench; update to open it" if newer else "is unknown"
            )
            raise refuse("format", f"{quoted(version)} {reason} (this one reads format {FORMAT})")
        values = cls.known_keys(data, "format", "testbed", "testbeds", "agents")
        values.pop("format", None)
        failures = load_installed()
        try:
            return cls(**{"agents": [], **values})
        except InputError as error:
            if failures and ("unknown agent" in str(error) or "unknown testbed" in str(error)):
                raise InputError(f"{error} Also, {failures[0]}") from None
            raise

    def to_data(self) -> dict[str, Any]:
        values = super().to_data()
        texts = {key: text for key in ("title", "description") if (text := values.pop(key))}
        if self.horizons:
            values["steps"] = {"sweep": list(self.horizons)}
        if self.testbeds:
            values["testbeds"] = [one.to_data() for one in self.testbeds]
        else:
            values["testbed"] = self.testbed.to_data()
        values["agents"] = [one.to_data() for one in self.agents]
        return {"format": FORMAT, **texts, **values}


def distinct_names(members: Sequence[Agent | Testbed], noun: str) -> list[str]:
    """Return a unique name for each agent or testbed. Raise if the user gave a name twice.

    Default names are numbered until they differ. `noun` is "agent" or "testbed".
    """
    given = [member.name for member in members]
    taken = set(given)
    names = []
    for at, member in enumerate(members):
        if member.name is not None and member.name in given[:at]:
            reason = f"another {noun} is named {quoted(member.name)}"
            raise InputError(Fault((f"{noun}s", at, "name"), reason, {"name": None}))
        name = member.name or member.default_name()
        number = 1
        while member.name is None and name in taken:
            number += 1
            name = f"{member.default_name()} ({number})"
        taken.add(name)
        names.append(name)
    return names
