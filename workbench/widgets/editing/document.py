"""The experiment that the window edits."""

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
    """Return the data of each of an experiment's testbeds, whether it has one or a list."""
    return list(data.get("testbeds") or [data.get("testbed", {})])


class Document(Draft):
    """The experiment that is being edited, with its file and commands for common edits."""

    replaced = Signal()  # another experiment was loaded; `changed` follows
    renamed = Signal()
    file_opened = Signal()  # after `replaced`, if it was read from a file that Save writes to
    told = Signal(str)
    testbed_chosen = Signal()  # another of its testbeds is on show
    value: Experiment | None

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(Experiment, parent)
        self.path: Path | None = None
        self.file_digest: str | None = None  # a hash of the file, as it was last read or saved here
        self.is_edited_in_place = False
        self._borrowed_title: str | None = None
        self._testbed_at = 0
        self._trial = SettingsTrial()
        self._checker = Task(self)
        self._checker.done.connect(self._accept)
        self._checker.failed.connect(self._refuse)

    def close(self) -> None:
        """End the child process that checks the settings of users' classes."""
        self._trial.end()

    def load(self, data: Data, path: Path | None = None, *, unsaved: bool = False) -> None:
        """Replace the experiment, and clear the undo history.

        Args:
            data: The new experiment as plain data.
            path: The file that Save writes to, if there is one.
            unsaved: Whether the data has edits that are not in that file.
        """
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
        """Change several values as one edit.

        Changing the testbed of an unsaved preset also removes its title and description, which
        would no longer be true.
        """
        borrowed = self.path is None and self.data.get("title") == self._borrowed_title
        if borrowed and any(path[:1] == ("testbed",) for path in values):
            values = {("title",): None, ("description",): None, **values}
        super().update(values, text, gesture)

    def update_in_place(self, values: Mapping[KeyPath, Any], text: str) -> None:
        """Change values as `update` does, but keep the window on its current page."""
        self.is_edited_in_place = True
        try:
            self.update(values, text)
        finally:
            self.is_edited_in_place = False

    def file_has_changed(self) -> bool:
        """Tell whether another program has written to the file since it was read or saved here."""
        return self.path is not None and digest(self.path) not in (None, self.file_digest)

    @property
    def title(self) -> str:
        """The name of the file, or else the experiment's title."""
        return self.path.name if self.path else str(self.data.get("title") or "Untitled")

    @property
    def is_checking(self) -> bool:
        """Whether the latest edit is still being checked on a thread."""
        return self.value is None and not self.faults

    def check(self) -> None:
        """Validate the data. A data file, users' code or a sweep is checked off the GUI thread."""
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
        """Build the experiment and read its data files. Raise `InputError` if that fails.

        It also fails if the user has yet to answer a question about the data.
        """
        self._trial.run(data)
        return Experiment.from_data(data).ready()

    def experiment(self) -> Experiment:
        """Return the experiment without waiting for the background check.

        Raise `InputError` if it is invalid.
        """
        if self.value:
            return self.value
        self._trial.run(self.data)
        return Experiment.from_data(self.data)

    @property
    def agents(self) -> list[Data]:
        """A new list of each agent's data."""
        return list(self.data.get("agents", ()))

    def agent_names(self) -> list[str]:
        """Return the name of each agent, even while the experiment is invalid."""
        if self.value:
            return self.value.names()
        return [str(agent.get("name") or _default_name(agent)) for agent in self.agents]

    def colours(self) -> list[str]:
        """Return the colour of each agent."""
        return agent_colours([agent.get("colour") for agent in self.agents])

    def set_agents(self, agents: list[Data], colours: list[str | None], text: str) -> None:
        """Replace the list of agents, as an edit that Undo calls `text`.

        `colours` has the colour that each agent must keep, or None for an automatic one.
        """
        agents = list(agents)
        for at, colour in enumerate(colours):
            if colour and agent_colours([agent.get("colour") for agent in agents])[at] != colour:
                agents[at] = agents[at] | {"colour": colour}
        self.set(("agents",), agents, text)

    @property
    def lists_testbeds(self) -> bool:
        """Whether the experiment has a list of testbeds, and not a single one."""
        return "testbeds" in self.data

    @property
    def testbeds(self) -> list[Data]:
        """A new list of each testbed's data."""
        return testbeds_in(self.data)

    @property
    def testbed_at(self) -> int:
        """The index of the testbed that the form shows."""
        return min(self._testbed_at, len(self.testbeds) - 1)

    @property
    def testbed_path(self) -> KeyPath:
        """The path to the shown testbed in the data, such as `("testbeds", 1)`."""
        return ("testbeds", self.testbed_at) if self.lists_testbeds else ("testbed",)

    @property
    def testbed(self) -> Data:
        """The data of the shown testbed."""
        return self.testbeds[self.testbed_at]

    @property
    def reads_file(self) -> bool:
        """Whether the selected testbed is made from a data file."""
        return issubclass(TESTBEDS.members.get(self.testbed.get("kind", ""), Testbed), FromFile)

    def testbed_names(self) -> list[str]:
        """Return the name of each testbed, even while the experiment is invalid."""
        if self.value and self.value.testbeds:
            return self.value.testbed_names()
        return [str(one.get("name") or _title(one.get("kind", ""))) for one in self.testbeds]

    def choose_testbed(self, at: int) -> None:
        """Show the testbed with this index."""
        if at != self._testbed_at:
            self._testbed_at = at
            self.testbed_chosen.emit()

    def add_testbed(self, testbed: Data | None = None) -> None:
        """Add a testbed and show it. By default it is a copy of the shown one."""
        added = testbed or {key: value for key, value in self.testbed.items() if key != "name"}
        testbeds = [*self.testbeds, added]
        self._testbed_at = len(testbeds) - 1
        self.update({("testbed",): None, ("testbeds",): testbeds}, "add a testbed")

    def remove_testbed(self) -> None:
        """Remove the shown testbed."""
        testbeds = self.testbeds
        del testbeds[self.testbed_at]
        if len(testbeds) > 1:
            self.set(("testbeds",), testbeds, "remove a testbed")
        else:
            self.update({("testbeds",): None, ("testbed",): testbeds[0]}, "remove a testbed")

    def set_testbed(self, testbed: Data, text: str) -> None:
        """Replace the shown testbed, but keep its name. `text` names the edit for Undo."""
        named = {"name": self.testbed["name"]} if "name" in self.testbed else {}
        self.set(self.testbed_path, testbed | named, text)

    def set_testbed_kind(self, kind: str) -> None:
        """Change the shown testbed's kind, and keep the user's settings that are valid for it."""
        new = TESTBEDS.find(kind)
        old = TESTBEDS.members.get(self.testbed["kind"])
        testbed: Data = {"kind": kind}
        # Checking a user's testbed would run its code on the GUI thread.
        if old and not new.is_users_own():
            for name, value in self.testbed.items():
                is_shared = name in new.params() and name in old.params()
                carried = is_shared and value != plain(old.default(name))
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
    if not check_runs_users_code(known):  # users' code must not run on the GUI thread
        with contextlib.suppress(InputError):
            return AGENTS.parse(agent).default_name()
    return str(known.title if known and known.title else agent["kind"])
