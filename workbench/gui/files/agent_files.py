"""Loads users' files of agents and testbeds into the window."""

import functools
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.agents import Agent
from workbench.agents.plugins import Plugin, classes_of
from workbench.base.declare import InputError
from workbench.engine.child_process.checks import try_plugin
from workbench.testbeds import Testbed
from workbench.widgets import prompts
from workbench.widgets.editing.document import Document
from workbench.widgets.preferences import last_folder
from workbench.widgets.tasks import Task

Tried = list[tuple[Path, Plugin | InputError]]


class AgentFiles(QObject):
    """Loads users' Python files of agents and testbeds.

    Each file is first tried in a child process, so that a hang or a crash does no harm.
    """

    told = Signal(str)
    agent_loaded = Signal(str)  # its kind

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self._window = window
        self.paths: list[Path] = []
        self._chosen: set[Path] = set()  # files whose agents are not yet in the experiment
        self._trial = Task(self)
        self._trial.done.connect(self._on_tried)
        self._trial.failed.connect(self._complain)

    def browse(self) -> None:
        """Ask the user for a file, and load it."""
        title = (
            "Load a file of agents or testbeds. It will be run, so choose only one that you trust"
        )
        if path := prompts.file_to_open(self._window, title, last_folder(), "Python (*.py)"):
            self.load(path)

    def load(self, path: Path) -> None:
        """Load a file and add its agents to the experiment. This cancels a load under way."""
        if path not in self.paths:
            self.paths.append(path)  # even if it fails, so that it can be reloaded
        self._chosen.add(path)
        self._start([path])

    def reload(self) -> None:
        """Load every file again."""
        self._start(list(self.paths))

    def _start(self, paths: list[Path]) -> None:
        self.told.emit(f"Loading {', '.join(path.name for path in paths)}…")
        self._trial.start(functools.partial(self._try, paths))

    def _try(self, paths: list[Path]) -> Tried:
        tried: Tried = []
        for path in paths:
            try:
                tried.append((path, try_plugin(path)))
            except InputError as error:
                tried.append((path, error))
        return tried

    def _on_tried(self, tried: Tried) -> None:
        self.told.emit("")
        for path, plugin in tried:
            try:
                if isinstance(plugin, InputError):
                    raise plugin
                self._take_in(path, classes_of(plugin))
            except InputError as error:
                self._complain(error)

    def _take_in(self, path: Path, classes: list[type]) -> None:
        self._document.check()
        self.told.emit(f"Loaded {', '.join(vars(one)['kind'] for one in classes)} from {path.name}")
        if path in self._chosen:
            self._chosen.remove(path)
            present = {agent["kind"] for agent in self._document.agents}
            for one in classes:
                if issubclass(one, Agent) and one.kind not in present:
                    self.agent_loaded.emit(one.kind)
            self._use_testbeds([one.kind for one in classes if issubclass(one, Testbed)])

    def _use_testbeds(self, kinds: list[str]) -> None:
        """Add a testbed of each new kind to the experiment's list of testbeds.

        If the experiment has a single testbed, of none of these kinds, the first kind replaces it.
        """
        document = self._document
        present = {testbed["kind"] for testbed in document.testbeds}
        new = [kind for kind in kinds if kind not in present]
        if document.lists_testbeds:
            for kind in new:
                document.add_testbed({"kind": kind})
        elif new and new == kinds:
            document.set_testbed({"kind": new[0]}, "change testbed")

    def _complain(self, error: Exception) -> None:
        prompts.complain(self._window, "The agent file could not be loaded.", error)
