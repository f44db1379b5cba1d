"""The row that switches between an experiment's testbeds, if it has a list of them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.widgets.editing.document import Document
from workbench.widgets.widgets import Dropdown, label, row, tip


def _sign_button(sign: str, name: str, help: str) -> QToolButton:
    made = QToolButton()
    made.setText(sign)
    made.setAccessibleName(name)
    made.setToolTip(tip(help))
    made.setProperty("role", "muted")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def add_button(document: Document) -> QToolButton:
    """Return a button that adds a copy of the shown testbed."""
    made = _sign_button("+", "Add a testbed", "Add a testbed, to compare the agents on each.")
    made.clicked.connect(lambda: document.add_testbed())
    return made


class TestbedList(QWidget):
    """A list of the testbeds, with buttons to add and remove one."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._heading = label("Testbeds", "heading", wrap=False)
        self.choice = Dropdown("Testbed on show", "The one to edit here, and to see in Watch.")
        self.choice.activated.connect(document.choose_testbed)
        self.remove = _sign_button("−", "Remove this testbed", "Remove this testbed.")
        self.remove.clicked.connect(document.remove_testbed)
        self.add = add_button(document)
        signs = row(self.remove, self.add, gap=0)
        self.setLayout(row(self._heading, (self.choice, 1), signs, gap=4))

    def refresh(self) -> None:
        """Show the document's testbeds, or hide the row if it has no list of them."""
        names = self._document.testbed_names()
        self.setVisible(self._document.lists_testbeds)
        self.choice.offer(list(enumerate(names)), self._document.testbed_at)
        self.remove.setEnabled(len(names) > 1)
