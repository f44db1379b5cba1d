"""The line of messages above the plots."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from workbench.base.declare import Fault
from workbench.base.declare.errors import dotted, plain_message
from workbench.base.declare.kinds import HOW_TO_LOAD
from workbench.gui.files.agent_files import AgentFiles
from workbench.gui.forms.typed import fix_text
from workbench.gui.running.focus import StudyFocus
from workbench.gui.running.transport import Transport
from workbench.widgets.answers import AnswerButtons
from workbench.widgets.prompts import for_the_window
from workbench.widgets.widgets import button, label, make_selectable, mark_faulty, row, sentence

_LONGEST = 600


class Banner(QFrame):
    """A message bar above the plots, with a button for a fix where there is one.

    It says why Run is disabled, why a run failed, or what to know about the results.
    """

    agent_blamed = Signal(int)

    def __init__(self, transport: Transport, focus: StudyFocus, agent_files: AgentFiles) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._transport = transport
        self._document = transport.document
        self._focus = focus
        self._agent_files = agent_files
        self.text = label()
        make_selectable(self.text)
        self.remedy = button("", self._on_remedy)
        self.answers = AnswerButtons()
        self.answers.chosen.connect(self._on_answer)
        self.setLayout(row((self.text, 1), self.answers, self.remedy))
        self.setContentsMargins(12, 6, 8, 6)
        self._notes: tuple[object, str] = (None, "")
        for signal in (transport.commanded, transport.updated):
            signal.connect(self._refresh)
        self.hide()

    def _described(self, fault: Fault) -> str:
        """Return a validation error as a sentence that names its agent or testbed."""
        path = fault.path
        names = self._document.agent_names()
        owner = ""
        if path[:1] == ("testbeds",):
            names = [f"Testbed {name}" for name in self._document.testbed_names()]
        if len(path) > 1 and isinstance(path[1], int):
            owner, path = names[path[1]], path[2:]
        elif path[:1] == ("testbed",):
            owner, path = "Testbed", path[1:]
        path = path[:-1] if path[-1:] == ("kind",) else path
        place = ", ".join(filter(None, (owner, dotted(path))))
        if not owner:
            place = place.capitalize()
        reason = for_the_window(fault.reason)
        reason += "" if reason.endswith((".", "?", ".)")) else "."
        return f"{place}: {reason}" if place else sentence(reason)

    def _refresh(self) -> None:
        document = self._document
        transport = self._transport
        remedy = ""
        error = transport.snapshot.error
        if document.is_checking:
            return
        if document.faults:
            fault = document.faults[0]
            text = f"Run is off. {self._described(fault)}"
            remedy = fix_text(fault) if fault.fix else ""
            if HOW_TO_LOAD in fault.reason and self._agent_files.paths:
                remedy = "Reload agent files"
        elif error:
            text = f"The run stopped. {sentence(plain_message(error) or repr(error))}"
        elif transport.snapshot.caution:
            text = transport.snapshot.caution
        elif self._focus.cell:
            cell = self._focus.cell
            text = f"Watching {cell.label} from the study."
            remedy = "Back to the study"
            if transport.plays_settings:
                text = f"Watching the study's settings together. {cell.testbed_label}".strip()
            elif document.lists_testbeds:
                text = f"Watching one testbed: {cell.testbed_label}."
                remedy = "Compare them all"
        elif watched := transport.watched:
            testbed = watched.testbed
            if self._notes[0] is not testbed:
                self._notes = testbed, " ".join(testbed.notes())
            text = self._notes[1]
        else:
            text = ""
        self.text.setText(text if len(text) < _LONGEST else f"{text[:_LONGEST]}…")
        self.remedy.setText(remedy)
        self.remedy.setVisible(bool(remedy))
        self.answers.offer(document.faults[0].answers if document.faults else ())
        mark_faulty(self, bool(document.faults or error))
        self.setVisible(bool(text))

    def _on_answer(self, values: Mapping[str, Any]) -> None:
        if self._document.faults:  # the list is empty while an earlier answer is being checked
            self._document.answer(self._document.faults[0], values)

    def _on_remedy(self) -> None:
        if not self._document.faults:
            self._focus.leave()
            return
        fault = self._document.faults[0]
        if HOW_TO_LOAD in fault.reason:
            self._agent_files.reload()
            return
        if len(fault.path) > 1 and isinstance(fault.path[1], int):
            if fault.path[0] == "testbeds":
                self._document.choose_testbed(fault.path[1])
            else:
                self.agent_blamed.emit(fault.path[1])
        self._document.fix(fault)
