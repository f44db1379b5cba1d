"""Opens and saves the experiment, and follows its files when other programs change them."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.agents import AGENTS
from workbench.base.declare import InputError, KeyPath
from workbench.base.files import digest
from workbench.base.folders import RESOURCES
from workbench.engine.child_process.checks import SettingsTrial, check_runs_users_code
from workbench.experiment import Experiment, load, save
from workbench.experiment.benchmark import benchmark
from workbench.experiment.pictures import OutsideFile
from workbench.experiment.storage import locate, read
from workbench.features.lessons import LESSON_SUFFIX
from workbench.gui.files.watching import FileWatch
from workbench.testbeds import TESTBEDS
from workbench.widgets import prompts
from workbench.widgets.editing.document import Document, testbeds_in
from workbench.widgets.preferences import last_folder, remember_file
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import sentence

_BLANK = {"testbed": {"kind": "gaussian"}, "agents": [{"kind": "epsilon-greedy"}]}


class Opened(NamedTuple):
    """An experiment that has been read from a file or a preset."""

    data: dict[str, Any]
    path: Path | None  # the file that Save writes to; None for a preset or a picture
    file_digest: str | None


def _is_of_data_file(path: KeyPath) -> bool:
    return path[:1] in (("testbed",), ("testbeds",)) and path[-1] == "file"


def _try_in_child(path: Path, read_outside: bool) -> None:
    """Check a file's use of users' classes in a child process.

    Raise `InputError` if that check hangs or crashes.
    """
    if any(map(check_runs_users_code, (*TESTBEDS.members.values(), *AGENTS.members.values()))):
        trial = SettingsTrial()
        try:
            trial.run(read(path, read_outside))
        finally:
            trial.end()


def opened(source: str | Path, read_outside: bool = False) -> Opened:
    """Read an experiment from a TOML file, an exported PNG or a preset.

    With `read_outside`, the experiment in a picture may read data outside the picture's folder.
    """
    path = locate(source)
    is_own = path.suffix.lower() != ".png" and RESOURCES.resolve() not in path.resolve().parents
    file_digest = digest(path)  # hashed first, so that a change during the read is noticed
    _try_in_child(path, read_outside)
    try:
        data = load(source, read_outside=read_outside).to_data()
    except InputError as error:
        # If the only errors concern the data file, open it anyway: the user can fix that in the
        # form.
        if not all(_is_of_data_file(fault.path) for fault in error.faults):
            raise
        data = read(path, read_outside)
        kinds = [one.get("kind") for one in testbeds_in(data)]
        if not all(kind in TESTBEDS.members for kind in kinds) or "agents" not in data:
            raise
    return Opened(data, path.absolute() if is_own else None, file_digest)


class Filing(QObject):
    """The commands New, Open and Save. Files are read off the GUI thread."""

    told = Signal(str)
    lesson_chosen = Signal(Path)
    data_dropped = Signal(Path)

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self._window = window
        self._last_asked_for: str | Path = ""
        self._reader = Task(self)
        self._reader.done.connect(self.adopt)
        self._reader.failed.connect(self._refuse)
        self._reloader = Task(self)
        self._reloader.done.connect(self._on_reloaded)
        self._reloader.failed.connect(self._on_reload_failed)
        self._own_file = FileWatch(self)
        self._own_file.changed.connect(self._on_edited_elsewhere)
        self._data_file = FileWatch(self)
        self._data_file.changed.connect(self._on_data_changed)
        document.changed.connect(self._follow_files)
        document.renamed.connect(self._follow_files)
        document.testbed_chosen.connect(self._follow_files)
        document.told.connect(self.told)

    def _follow_files(self) -> None:
        self._own_file.follow(self._document.path)
        file = self._document.testbed.get("file")
        self._data_file.follow(Path(file) if file and isinstance(file, str) else None)

    def _on_data_changed(self, path: Path) -> None:
        self._document.check()
        self.told.emit(f"{path.name} has changed, and is read again.")

    def _on_edited_elsewhere(self, path: Path) -> None:
        if not self._document.file_has_changed():
            return
        if self._document.history.isClean():
            self._reloader.start(functools.partial(opened, path))
        else:
            self.told.emit(
                f"{path.name} was changed by another program. Save will ask what to keep."
            )

    def _on_reloaded(self, file: Opened) -> None:
        document = self._document
        if document.history.isClean() and file.path == document.path:
            document.file_digest = file.file_digest
            document.set((), file.data, "reload")
            document.history.setClean()
            self.told.emit(f"{document.title} was changed by another program, and is reloaded.")

    def _on_reload_failed(self, error: Exception) -> None:
        self.told.emit(f"The file has changed, but cannot be reloaded. {sentence(str(error))}")

    def may_discard(self) -> bool:
        """Offer to save any unsaved edits, and tell whether the experiment may now be replaced."""
        if self._document.history.isClean():
            return True
        choice = prompts.Button
        question = f"Save the changes to {self._document.title}?"
        buttons = choice.Save | choice.Discard | choice.Cancel
        answer = prompts.ask(self._window, question, buttons, choice.Save)
        return answer == choice.Discard or (answer == choice.Save and self.save())

    def start_from(self, experiment: Experiment) -> bool:
        """Replace the window's experiment. Return False if the user keeps the old one."""
        if not self.may_discard():
            return False
        self._reader.cancel()
        self._document.load(experiment.to_data())
        return True

    def new(self) -> None:
        """Start a new experiment with one agent."""
        self.start_from(Experiment.from_data(_BLANK))

    def benchmark(self, agent: int) -> None:
        """Open the benchmark experiment, with the agent at this index added as its first."""
        if self._document.value:
            chosen = self._document.value.agents[agent].replace(colour=None, hidden=None)
            self.start_from(benchmark(chosen))

    def browse(self) -> None:
        """Ask the user for a file, and open it."""
        kinds = f"Experiments, exported pictures and lessons (*.toml *.png *{LESSON_SUFFIX})"
        if path := prompts.file_to_open(self._window, "Open an experiment", last_folder(), kinds):
            self.open(path)

    def open(self, source: str | Path, read_outside: bool = False) -> None:
        """Open a preset, an experiment, a picture or a lesson. See `opened` for `read_outside`."""
        if Path(source).suffix.lower() == LESSON_SUFFIX:
            self.lesson_chosen.emit(Path(source))
            return
        self._last_asked_for = source
        self._reader.start(functools.partial(opened, source, read_outside))

    def adopt(self, file: Opened) -> None:
        """Make an experiment that has just been read the window's current one.

        The user is asked about unsaved edits only now, since more may be made while the file is
        read.
        """
        document = self._document
        digest_before = document.file_digest
        if not self.may_discard():
            return
        if file.path == document.path and document.file_digest != digest_before:
            return  # the user has just saved over this file, so what was read is out of date
        document.file_digest = file.file_digest
        document.load(file.data, file.path)
        self.told.emit(str(file.data.get("description", "")))
        if file.path:
            remember_file(file.path)
            document.file_opened.emit()

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, OutsideFile):
            prompts.complain(self._window, "It could not be opened.", error)
            return
        question = (
            f"This picture's experiment reads a file outside the picture's folder:\n\n{error.file}"
            "\n\nAn export would hold values from that file. Read it?"
        )
        yes, no = prompts.Button.Yes, prompts.Button.No
        if prompts.ask(self._window, question, yes | no, no) == yes:
            self.open(self._last_asked_for, read_outside=True)

    def save(self) -> bool:
        """Save the experiment, and tell whether it is now safe to close.

        If another program has changed the file, the user is asked which version to keep.
        """
        document = self._document
        if document.path is None or not document.file_has_changed():
            return self._write(document.path)
        if document.history.isClean():
            self._on_edited_elsewhere(document.path)
            return True
        choice = prompts.Button
        names = {
            choice.Save: "Save &As…",
            choice.Yes: "&Replace the File",
            choice.Discard: "Re&load",
        }
        question = (
            f"{document.title} was changed by another program since you began these edits.\n\n"
            "Save yours under another name, replace the file with them, or reload it and lose them?"
        )
        buttons = choice.Save | choice.Yes | choice.Discard | choice.Cancel
        answer = prompts.ask(self._window, question, buttons, choice.Save, names)
        if answer == choice.Discard:
            document.history.setClean()
            self._on_edited_elsewhere(document.path)
            return True
        if answer == choice.Save:
            return self.save_as()
        return answer == choice.Yes and self._write(document.path)

    def save_as(self) -> bool:
        """Ask for a file name and save to it. Tell whether the experiment was saved."""
        return self._write(None)

    def _write(self, path: Path | None) -> bool:
        document = self._document
        try:
            experiment = document.experiment()
            usual = document.path or last_folder() / f"{prompts.file_stem(experiment.title)}.toml"
            path = path or prompts.file_to_write(self._window, "Save the experiment", usual)
            if path is None:
                return False
            save(experiment, path, like=document.path)
        except (InputError, OSError) as error:
            prompts.complain(self._window, "It was not saved. Your edits are still here.", error)
            return False
        document.path = path
        document.file_digest = digest(path)
        document.history.setClean()
        document.renamed.emit()
        remember_file(path)
        self.told.emit(f"Saved {path}")
        return True

    def take(self, path: Path) -> None:
        """Open or import a dropped file. This never runs code."""
        if path.suffix.lower() in (".toml", ".png", LESSON_SUFFIX):
            self.open(path)
        elif path.suffix.lower() == ".py":
            prompts.tell(self._window, "To run an agent file, choose Agents ▸ Load Agent File…")
        else:
            self.data_dropped.emit(path)
