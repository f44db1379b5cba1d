"""Expands an experiment's sweeps into cells: every combination of agent, testbed and values."""

import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from workbench.agents import Agent
from workbench.base.background import checkpoint
from workbench.base.declare import Fault, InputError, KeyPath, Question, Spec
from workbench.base.declare.errors import dotted, inside, quoted
from workbench.base.declare.spec import describe
from workbench.base.numerals import short
from workbench.experiment.scores import SCORES
from workbench.testbeds import Problem, Testbed

MOST_CELLS = 10_000
TESTBED, STEPS = "testbed", "steps"  # the columns of listed testbeds and of swept horizons
_LONGEST_TEXT = 60
_TAKEN = {
    "agent", "other", "run", "runs", "step", "arm", "segment", "settles_at", "low", "high",
    "verdict", "regret_difference", "runs_to_settle", TESTBED, STEPS,
}  # fmt: skip
_TAKEN_FORMS = re.compile(r"\w*_se|other_\w*|(truth|score|estimate|context)_\d+")

Setting = Mapping[str, float | str]  # swept values by column name; non-numbers become text


def _is_taken(name: str) -> bool:
    """Tell whether the result tables already use this column name, so that a sweep cannot."""
    return name in _TAKEN or name in SCORES or bool(_TAKEN_FORMS.fullmatch(name))


def in_words(value: float | str) -> str:
    """Return a swept value as short text."""
    return value if isinstance(value, str) else short(value)


@dataclass(frozen=True, eq=False)
class Cell:
    """One combination to simulate: an agent, a testbed and a number of steps, with no sweeps left.

    Cells that differ only in their agent are called rivals, and are compared with each other.
    """

    testbed: Testbed
    problem: Problem
    agent: Agent
    name: str
    agent_index: int
    testbed_index: int  # equal for cells with the same testbed settings and number of steps
    setting: Setting  # the swept values, `shared` included
    shared: Setting  # the swept values of the testbed and the steps
    listed_at: int  # which of the experiment's testbeds

    @property
    def steps(self) -> int:
        return self.problem.horizon

    @property
    def label(self) -> str:
        """The agent's name with all of its swept values."""
        return ", ".join([self.name, *self.phrases(self.setting)])

    @property
    def own_label(self) -> str:
        """The agent's name with its own swept values, but not those of the testbed or the steps."""
        own = {key: value for key, value in self.setting.items() if key not in self.shared}
        return ", ".join([self.name, *self.phrases(own)])

    @property
    def testbed_label(self) -> str:
        """A label with the testbed's name and its swept values, including swept steps, or ""."""
        return ", ".join(self.phrases(self.shared))

    def phrases(self, setting: Setting) -> list[str]:
        """Return a phrase such as "ε = 0.1" for each swept value."""
        return [
            str(value) if key == TESTBED else f"{self.symbol(key)} = {in_words(value)}"
            for key, value in setting.items()
        ]

    def symbol(self, column: str) -> str:
        """Return the symbol of a swept parameter, or else its name."""
        declared = self.agent.params().get(column)
        return declared.symbol if declared and declared.symbol else column


def column_names(testbeds: Sequence[Testbed], agents: Sequence[Agent]) -> dict[KeyPath, str]:
    """Map each swept parameter's path to a unique column name for the result tables.

    The paths of a testbed's parameters begin with "testbed".
    """
    paths = list(dict.fromkeys((TESTBED, *path) for one in testbeds for path in one.sweeps()))
    paths += dict.fromkeys(path for agent in agents for path in agent.sweeps())

    def key(path: KeyPath) -> str:
        return dotted(path[max(at for at, part in enumerate(path) if isinstance(part, str)) :])

    def full(path: KeyPath) -> str:
        return dotted(("agent", *path) if _is_taken(dotted(path)) else path)

    uses = Counter(map(key, paths))
    return {p: full(p) if uses[key(p)] > 1 or _is_taken(key(p)) else key(p) for p in paths}


def _in_full(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_in_full, value))}]"
    if isinstance(value, dict):
        return f"({', '.join(f'{name} = {_in_full(item)}' for name, item in value.items())})"
    if isinstance(value, Spec):
        given = {name: getattr(value, name) for name in value.params()}
        changed = {name: one for name, one in given.items() if one != value.default(name)}
        return value.kind + _in_full(changed) if changed else value.kind
    if isinstance(value, float | int) and not isinstance(value, bool):
        return repr(value).removesuffix(".0")
    return describe(value)


def _for_tables(values: Sequence[Any]) -> list[float | str]:
    """Return swept values as tables show them. A long one is cut short and numbered."""
    shown: list[float | str] = []
    for number, value in enumerate(values, 1):
        text = _in_full(value)
        if isinstance(value, float | int) and not isinstance(value, bool):
            shown.append(value)
        elif len(text) <= _LONGEST_TEXT or isinstance(value, str):
            shown.append(text)
        else:
            shown.append(f"{text[: _LONGEST_TEXT // 2]}… ({number})")
    return shown


def _size(spec: Spec) -> int:
    return math.prod(map(len, spec.sweeps().values()))


def _settings(spec: Spec) -> Iterator[tuple[dict[KeyPath, Any], dict[KeyPath, float | str]]]:
    """Yield each combination of the swept values: as they are, and as tables show them."""
    sweeps = spec.sweeps()
    choices = (zip(values, _for_tables(values), strict=True) for values in sweeps.values())
    for pairs in itertools.product(*choices):
        values = {path: value for path, (value, _) in zip(sweeps, pairs, strict=True)}
        shown = {path: text for path, (_, text) in zip(sweeps, pairs, strict=True)}
        yield values, shown


class _SharedSetting(NamedTuple):
    """A testbed with its swept values and number of steps chosen, on which every agent is run."""

    listed_at: int
    testbed: Testbed
    problem: Problem
    shared: Setting


@dataclass(frozen=True)
class SweepGrid:
    """The testbeds, agents and horizons of an experiment, which are combined in every way."""

    testbeds: Sequence[Testbed]
    testbed_names: Sequence[str]  # none for a lone `[testbed]`
    agents: Sequence[Agent]
    agent_names: Sequence[str]
    horizons: Sequence[int]
    sweeps_steps: bool
    skips_unfit: bool
    discount: float

    @functools.cached_property
    def _named(self) -> dict[KeyPath, str]:
        return column_names(self.testbeds, self.agents)

    def columns(self) -> list[str]:
        """Return the names of the swept columns, in the order of every cell's `setting`."""
        named = self._named
        columns = [TESTBED] if self.testbed_names else []
        columns += [name for path, name in named.items() if path[0] == TESTBED]
        if self.sweeps_steps:
            columns.append(STEPS)
        return columns + [name for path, name in named.items() if path[0] != TESTBED]

    def _shared_settings(self, columns: Mapping[KeyPath, str]) -> Iterator[_SharedSetting]:
        for at, listed in enumerate(self.testbeds):
            name = {TESTBED: self.testbed_names[at]} if self.testbed_names else {}
            place: KeyPath = ("testbeds", at) if self.testbed_names else (TESTBED,)
            with inside(*place):
                _check_sweeps(listed)
            for values, shown in _settings(listed):
                shared = name | {columns[TESTBED, *path]: one for path, one in shown.items()}
                with inside(*place):
                    testbed = listed.at(values)
                    testbed.check_horizon(max(self.horizons))
                    problems = [testbed.problem(steps) for steps in self.horizons]
                if problems[0].has_states:
                    problems = [replace(one, discount=self.discount) for one in problems]
                for problem in problems:
                    steps = {STEPS: problem.horizon} if self.sweeps_steps else {}
                    yield _SharedSetting(at, testbed, problem, shared | steps)

    def expand(self) -> tuple[list[Cell], list[str]]:
        """Return the validated cells, and a message for each agent that is skipped somewhere."""
        sizes = sum(map(_size, self.testbeds)), len(self.horizons), sum(map(_size, self.agents))
        if (count := math.prod(sizes)) > MOST_CELLS:
            raise InputError(
                f"the sweeps make {count:,} settings; the limit is {MOST_CELLS:,}, so shorten one"
            )
        columns = self._named
        cells: list[Cell] = []
        unfit: dict[int, list[tuple[_SharedSetting, list[Fault]]]] = {}
        for testbed_index, common in enumerate(self._shared_settings(columns)):
            for index in range(len(self.agents)):
                try:
                    cells += list(self._cells(index, common, testbed_index, columns))
                except InputError as error:
                    unfit.setdefault(index, []).append((common, error.under("agents", index)))
            if unfit and not self.skips_unfit:
                break
        playing = {cell.agent_index for cell in cells} if self.skips_unfit else set()
        if refused := [misses[0] for index, misses in unfit.items() if index not in playing]:
            faults = [_placed(one, common) for common, found in refused for one in found]
            if all(fault.answers for fault in faults):
                raise Question(*faults)
            raise InputError(*faults)
        return cells, [_left_out(self.agent_names[at], misses) for at, misses in unfit.items()]

    def _cells(
        self, index: int, common: _SharedSetting, testbed_index: int, columns: Mapping[KeyPath, str]
    ) -> Iterator[Cell]:
        for values, shown in _settings(self.agents[index]):
            checkpoint()
            agent = self.agents[index].at(values)
            agent.check_fit(common.problem)
            yield Cell(
                common.testbed,
                common.problem,
                agent,
                self.agent_names[index],
                index,
                testbed_index,
                {**common.shared, **{columns[path]: value for path, value in shown.items()}},
                common.shared,
                common.listed_at,
            )


def _check_sweeps(testbed: Testbed) -> None:
    """Raise `InputError` if a sweep changes how a testbed's data is read, such as its columns.

    Only one copy of the data is saved for each testbed, so all its swept values must share it.
    """
    if not testbed.source():
        return
    for path in testbed.sweeps():
        if not testbed.params()[str(path[0])].takes("number"):
            reason = "cannot be swept, since it decides what is read; list a testbed for each value"
            raise InputError(Fault(path, reason))


def _placed(fault: Fault, common: _SharedSetting) -> Fault:
    if TESTBED not in common.shared:
        return fault
    reason = f"on {quoted(common.shared[TESTBED])}, {fault.reason}"
    return Fault(fault.path, reason, fault.fix, fault.answers)


def _left_out(agent: str, misses: Sequence[tuple[_SharedSetting, list[Fault]]]) -> str:
    names = dict.fromkeys(str(one.shared.get(TESTBED, "some settings")) for one, _ in misses)
    _, first_faults = misses[0]
    reason = first_faults[0].reason.rstrip(".")
    return f"{agent} is left out on {', '.join(names)}: {reason}."
