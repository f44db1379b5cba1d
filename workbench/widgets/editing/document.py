"""The experiment in the window, and the edits that concern more than one value."""

import contextlib
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.agents import AGENTS
from workbench.base.declare import InputError, KeyPath, Spec
from workbench.base.declare.spec import plain
from workbench.base.files import digest
from workbench.engine.child_process.checks import SettingsTrial, check_runs_users_code
from workbench.experiment import Experiment
from workbench.figures.theme import agent_colours
from workbench.testbeds import TESTBEDS, Testbed
from workbench.testbeds.from_file import FromFile
from workbench.widgets.editing.draft import Data, Draft
from workbench.widgets.tasks import Task, pause_threads_until_painted


def testbeds_in(data: Data) -> list[Data]:
    return list(data.get("testbeds") or [data.get("testbed", {})])


class Document(Draft):
    replaced = Signal()  # by another experiment; `changed` follows
    renamed = Signal()
    file_opened = Signal()  # after `replaced`, if it was read from a file that Save writes to
    told = Signal(str)
    testbed_chosen = Signal()  # another of its testbeds is on show
    value: Experiment | None

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(Experiment, parent)
        self.path: Path | None = None
        self.file_digest: str | None = None  # of that file, as it was last read or saved here
        self.is_edited_in_place = False
        self._borrowed_title: str | None = None
        self._testbed_at = 0
        self._trial = SettingsTrial()
        self._checker = Task(self)
        self._checker.done.connect(self._accept)
        self._checker.failed.connect(self._refuse)

    def close(self) -> None:
        """End the process that tries out the user's testbeds."""
        self._trial.end()

    def load(self, data: Data, path: Path | None = None, *, unsaved: bool = False) -> None:
        pause_threads_until_painted()
        self.path = path
        self.data = data
        self.value = None
        self.faults = ()
        self._borrowed_title = None if path or unsaved else data.get("title")
        self._testbed_at = 0
        self.history.clear()
        if unsaved:
            self.history.resetClean()
        self.replaced.emit()
        self.check()

    def update(self, values: Mapping[KeyPath, Any], text: str, gesture: object = None) -> None:
        """A preset's title describes its testbed, and must not head pictures of another."""
        borrowed = self.path is None and self.data.get("title") == self._borrowed_title
        if borrowed and any(path[:1] == ("testbed",) for path in values):
            values = {("title",): None, ("description",): None, **values}
        super().update(values, text, gesture)

    def update_in_place(self, values: Mapping[KeyPath, Any], text: str) -> None:
        """For a page that shows the result itself, so that the window stays on it."""
        self.is_edited_in_place = True
        try:
            self.update(values, text)
        finally:
            self.is_edited_in_place = False

    def file_has_changed(self) -> bool:
        """Whether another program has written to the file since it was read or saved here."""
        return self.path is not None and digest(self.path) not in (None, self.file_digest)

    @property
    def title(self) -> str:
        return self.path.name if self.path else str(self.data.get("title") or "Untitled")

    @property
    def is_checking(self) -> bool:
        return self.value is None and not self.faults

    def check(self) -> None:
        """A data file, a user's code or many cells take too long for the GUI thread."""
        kind = TESTBEDS.members.get(self.testbed.get("kind", ""))
        is_slow = kind is not None and (issubclass(kind, FromFile) or kind.is_users_own())
        agents = (AGENTS.members.get(one.get("kind", "")) for one in self.agents)
        is_slow |= any(map(check_runs_users_code, agents))
        if is_slow or self.lists_testbeds or _has_sweep(self.data):
            self.value = None
            self.faults = ()
            self._checker.start(functools.partial(self._ready, self.data))
            self.changed.emit()
        else:
            self._checker.cancel()
            super().check()

    def _ready(self, data: Data) -> Experiment:
        """A data file's open question is shown as a fault, with its answers."""
        self._trial.run(data)
        return Experiment.from_data(data).ready()

    def experiment(self) -> Experiment:
        """Now, even if it is still being checked. Raises what is wrong with it."""
        if self.value:
            return self.value
        self._trial.run(self.data)
        return Experiment.from_data(self.data)

    @property
    def agents(self) -> list[Data]:
        return list(self.data.get("agents", ()))

    def agent_names(self) -> list[str]:
        if self.value:
            return self.value.names()
        return [str(agent.get("name") or _default_name(agent)) for agent in self.agents]

    def colours(self) -> list[str]:
        return agent_colours([agent.get("colour") for agent in self.agents])

    def set_agents(self, agents: list[Data], colours: list[str | None], text: str) -> None:
        """Each agent that is given a colour keeps it, whatever its new place in the list."""
        agents = list(agents)
        for at, wanted in enumerate(colours):
            if wanted and agent_colours([agent.get("colour") for agent in agents])[at] != wanted:
                agents[at] = agents[at] | {"colour": wanted}
        self.set(("agents",), agents, text)

    @property
    def lists_testbeds(self) -> bool:
        return "testbeds" in self.data

    @property
    def testbeds(self) -> list[Data]:
        return testbeds_in(self.data)

    @property
    def testbed_at(self) -> int:
        """Which of them the form shows."""
        return min(self._testbed_at, len(self.testbeds) - 1)

    @property
    def testbed_path(self) -> KeyPath:
        return ("testbeds", self.testbed_at) if self.lists_testbeds else ("testbed",)

    @property
    def testbed(self) -> Data:
        return self.testbeds[self.testbed_at]

    @property
    def reads_file(self) -> bool:
        """Whether the testbed on show is made from a data file."""
        return issubclass(TESTBEDS.members.get(self.testbed.get("kind", ""), Testbed), FromFile)

    def testbed_names(self) -> list[str]:
        if self.value and self.value.testbeds:
            return self.value.testbed_names()
        return [str(one.get("name") or _title(one.get("kind", ""))) for one in self.testbeds]

    def choose_testbed(self, at: int) -> None:
        if at != self._testbed_at:
            self._testbed_at = at
            self.testbed_chosen.emit()

    def add_testbed(self, testbed: Data | None = None) -> None:
        """By default a copy of the one on show, to be changed."""
        added = testbed or {key: value for key, value in self.testbed.items() if key != "name"}
        testbeds = [*self.testbeds, added]
        self._testbed_at = len(testbeds) - 1
        self.update({("testbed",): None, ("testbeds",): testbeds}, "add a testbed")

    def remove_testbed(self) -> None:
        testbeds = self.testbeds
        del testbeds[self.testbed_at]
        if len(testbeds) > 1:
            self.set(("testbeds",), testbeds, "remove a testbed")
        else:
            self.update({("testbeds",): None, ("testbed",): testbeds[0]}, "remove a testbed")

    def set_testbed(self, testbed: Data, text: str) -> None:
        """In place of the one on show, whose name it takes."""
        named = {"name": self.testbed["name"]} if "name" in self.testbed else {}
        self.set(self.testbed_path, testbed | named, text)

    def set_testbed_kind(self, kind: str) -> None:
        """What was changed from its default carries over, as far as it is valid."""
        new = TESTBEDS.find(kind)
        old = TESTBEDS.members.get(self.testbed["kind"])
        testbed: Data = {"kind": kind}
        # To check a user's own would run its code, here on the GUI thread.
        if old and not new.is_users_own():
            for name, value in self.testbed.items():
                carried = name in new.params() and value != plain(old.default(name))
                if carried and _is_valid(new, {**testbed, name: value}):
                    testbed[name] = value
        self.set_testbed(testbed, "change testbed")


def _has_sweep(value: Any) -> bool:
    if isinstance(value, dict):
        return "sweep" in value or any(map(_has_sweep, value.values()))
    return isinstance(value, list) and any(map(_has_sweep, value))


def _title(kind: str) -> str:
    known = TESTBEDS.members.get(kind)
    return known.title if known and known.title else kind


def _is_valid(spec: type[Spec], data: Data) -> bool:
    try:
        spec.from_data({key: value for key, value in data.items() if key != "kind"})
    except InputError:
        return False
    return True


def _default_name(agent: Any) -> str:
    known = AGENTS.members.get(agent["kind"])
    if not check_runs_users_code(known):  # or a user's code would run here, on the GUI thread
        with contextlib.suppress(InputError):
            return AGENTS.parse(agent).default_name()
    return str(known.title if known and known.title else agent["kind"])
