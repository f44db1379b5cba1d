"""Opening, saving and importing."""

import functools
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.declare import InputError
from workbench.experiment import Experiment, load, save
from workbench.experiment.storage import locate, read
from workbench.folders import RESOURCES
from workbench.gui.common.preferences import last_folder, remember_file, remember_folder
from workbench.gui.common.tasks import Task
from workbench.gui.dialogs import prompts
from workbench.gui.dialogs.data import DATA_FILES, DataDialog
from workbench.gui.dialogs.results import file_stem
from workbench.gui.editing.document import Document
from workbench.gui.files.agent_files import AgentFiles
from workbench.testbeds.data import Data

_BLANK = {"testbed": {"kind": "gaussian"}, "agents": [{"kind": "epsilon-greedy"}]}
Opened = tuple[dict[str, Any], Path | None]


def opened(source: str | Path) -> Opened:
    """An experiment's data, and the file that Save may write to: never a preset or a picture."""
    path = locate(source)
    is_own = path.suffix.lower() != ".png" and RESOURCES.resolve() not in path.resolve().parents
    try:
        data = load(source).to_data()
    except InputError as error:
        # A data file that has moved can be found again in the form.
        if [fault.path for fault in error.faults] != [("testbed", "file")]:
            raise
        data = read(path)
        if data.get("testbed", {}).get("kind") != "data" or "agents" not in data:
            raise
    return data, path.absolute() if is_own else None


class Filing(QObject):
    told = Signal(str)
    agent_loaded = Signal(str)  # its kind

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._agent_files = AgentFiles(document, window)
        self._agent_files.told.connect(self.told)
        self._agent_files.agent_loaded.connect(self.agent_loaded)
        self.plugins = self._agent_files.paths
        self._reader = Task(self)
        self._reader.done.connect(self.adopt)
        self._reader.failed.connect(self._refuse)

    def may_discard(self) -> bool:
        if self._document.history.isClean():
            return True
        choice = prompts.Button
        question = f"Save the changes to {self._document.title}?"
        buttons = choice.Save | choice.Discard | choice.Cancel
        answer = prompts.ask(self._window, question, buttons, choice.Save)
        return answer == choice.Discard or (answer == choice.Save and self.save())

    def start_from(self, experiment: Experiment) -> bool:
        if allowed := self.may_discard():
            self._reader.cancel()
            self._document.load(experiment.to_data())
        return allowed

    def new(self) -> None:
        self.start_from(Experiment.from_data(_BLANK))

    def browse(self) -> None:
        kinds = "Experiments and exported pictures (*.toml *.png)"
        if path := prompts.file_to_open(self._window, "Open an experiment", last_folder(), kinds):
            self.open(path)

    def open(self, source: str | Path) -> None:
        self._reader.start(functools.partial(opened, source))

    def adopt(self, experiment: Opened) -> None:
        """It asks only now, since edits may be made while a file is being read."""
        data, path = experiment
        was_edited = not self._document.history.isClean()
        if not self.may_discard():
            return
        if was_edited and self._document.history.isClean() and path == self._document.path:
            return  # it was saved over the very file that had been read
        self._document.load(data, path)
        self.told.emit(str(data.get("description", "")))
        if path:
            remember_file(path)

    def _refuse(self, error: Exception) -> None:
        prompts.complain(self._window, "It could not be opened.", error)

    def save(self) -> bool:
        return self._write(self._document.path)

    def save_as(self) -> bool:
        return self._write(None)

    def _write(self, path: Path | None) -> bool:
        document = self._document
        try:
            experiment = document.experiment()
            usual = document.path or last_folder() / f"{file_stem(experiment.title)}.toml"
            path = path or prompts.file_to_write(self._window, "Save the experiment", usual)
            if path is None:
                return False
            save(experiment, path, like=document.path)
        except (InputError, OSError) as error:
            prompts.complain(self._window, "It was not saved. Your edits are still here.", error)
            return False
        document.path = path
        document.history.setClean()
        document.renamed.emit()
        remember_file(path)
        self.told.emit(f"Saved {path}")
        return True

    def take(self, path: Path) -> None:
        """A dropped file. Dropping never runs code."""
        if path.suffix.lower() in (".toml", ".png"):
            self.open(path)
        elif path.suffix.lower() == ".py":
            prompts.tell(self._window, "To run an agent file, choose Agents ▸ Load Agent File…")
        else:
            self._preview({"file": str(path.absolute())})

    def import_data(self) -> None:
        if path := prompts.file_to_open(self._window, "Import data", last_folder(), DATA_FILES):
            remember_folder(path.parent)
            self.take(path)

    def edit_data(self) -> None:
        testbed = self._document.data["testbed"]
        if testbed["kind"] == "data" and testbed.get("file"):
            self._preview({k: v for k, v in testbed.items() if k not in ("kind", "checksum")})
        else:
            self.import_data()

    def _preview(self, settings: dict[str, Any]) -> None:
        dialog = DataDialog(self._window, settings)
        dialog.chosen.connect(self._use_data)
        dialog.open()

    def _use_data(self, testbed: Data) -> None:
        self._document.set(("testbed",), testbed.to_data(), "import data")

    def browse_plugin(self) -> None:
        title = "Load an agent file. It will be run, so choose only one that you trust"
        if path := prompts.file_to_open(self._window, title, last_folder(), "Python (*.py)"):
            self._agent_files.load(path)

    def reload_plugins(self) -> None:
        self._agent_files.reload()
