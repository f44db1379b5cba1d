"""Importing a data file as the open experiment's testbed, and adapting the experiment to it."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.agents import AGENTS
from workbench.features.importing.roles import Settings
from workbench.testbeds.data import Data
from workbench.testbeds.from_file import FromFile
from workbench.widgets import prompts
from workbench.widgets.editing.document import Document
from workbench.widgets.preferences import last_folder, remember_folder


class Importer(QObject):
    """Opens the import dialog, and puts the testbed that it gives into the document."""

    imported = Signal()  # a log or a table of rewards has become the testbed

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self._window = window

    def browse(self) -> None:
        """Ask for a data file, and open the dialog on it."""
        if path := prompts.data_to_import(self._window, last_folder()):
            remember_folder(path.parent)
            self.preview(path)

    def preview(self, path: Path) -> None:
        """Open the dialog on this file."""
        self._open_dialog({"file": str(path.absolute())})

    def edit(self) -> None:
        """Open the dialog on the testbed's file, or ask for a file if it has none."""
        testbed = self._document.testbed
        if self._document.reads_file and testbed.get("file"):
            keys = [key for key in testbed if key not in ("kind", "checksum")]
            self._open_dialog({key: testbed[key] for key in keys})
        else:
            self.browse()

    def _open_dialog(self, settings: Settings) -> None:
        from workbench.features.importing.widgets.dialog import DataDialog

        dialog = DataDialog(self._window, settings)
        dialog.chosen.connect(self._use)
        dialog.open()

    def _use(self, testbed: FromFile) -> None:
        """Set the testbed and adapt the experiment to it, as one step of undo."""
        document = self._document
        document.history.beginMacro("import data")
        document.set_testbed(testbed.to_data(), "import data")
        if not document.lists_testbeds:
            _fit_steps(document, testbed)
            _add_contextual_agent(document, testbed)
        document.history.endMacro()
        if isinstance(testbed, Data):
            self.imported.emit()


def _fit_steps(document: Document, testbed: FromFile) -> None:
    """Lower the number of steps to what a replayed log can give."""
    log = testbed.replayed_log if isinstance(testbed, Data) else None
    steps = document.get(("steps",))
    if log and isinstance(steps, int) and 0 < log.most_steps < steps:
        document.set(("steps",), log.most_steps, "lower steps")


def _add_contextual_agent(document: Document, testbed: FromFile) -> None:
    """Add an agent that uses the context, if the testbed has one and no agent reads it."""
    if not testbed.feature_count() or any(map(_reads_context, document.agents)):
        return
    reader: Settings = {"kind": "lin-ucb"}
    if testbed.is_one_hot() and testbed.bounds() == (0, 1):
        reader = {"kind": "thompson", "per_segment": True}
    document.set(("agents",), [*document.agents, reader], "add an agent")


def _reads_context(agent: Settings) -> bool:
    kind = AGENTS.members.get(agent["kind"])
    return bool(agent.get("per_segment") or (kind and kind.traits.fits_regressions))
