"""The panel at the window's side, in which the experiment is edited."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from workbench.experiment import Experiment
from workbench.gui.forms.field import ParamField, entries_of
from workbench.gui.panels.testbed import TestbedPanel
from workbench.widgets.editing.document import Document
from workbench.widgets.widgets import STRETCH, column, holder, row, scrolling, tool

# The boxes for runs, steps and seed share their row in proportion to these widths in digits.
_MOST_DIGITS = 16
_PADDING_DIGITS = 2
_ARROW_DIGITS = 5


class SetupPanel(QWidget):
    """The testbed's and the agents' forms, above the boxes for runs, steps and seed."""

    def __init__(self, document: Document, testbed: TestbedPanel, agents: QWidget) -> None:
        super().__init__()
        entries = entries_of(Experiment, ("runs", "steps", "seed"))
        self.fields = {
            name: ParamField(document, (name,), declared, default, tight=True)
            for name, (declared, default) in entries.items()
        }
        self._size_row = row(*self.fields.values(), gap=8)
        self._size_row.setContentsMargins(12, 6, 8, 8)
        for field in self.fields.values():
            field.put_name_above()
        footer = QFrame()
        footer.setObjectName("footer")
        footer.setLayout(self._size_row)
        self._testbed = testbed
        self._forms = holder(column(testbed, agents, STRETCH, gap=0))
        self.area = scrolling(self._forms)
        self.setLayout(column((self.area, 1), footer, gap=0))
        self._laid_out = QTimer(self, singleShot=True)
        self._laid_out.timeout.connect(self._share_room)
        self._forms.installEventFilter(self)
        document.changed.connect(self._on_edited)

    def offer(self, command: QAction) -> None:
        """Add a button for the command that opens the rest of the experiment's settings."""
        self._size_row.addLayout(column(STRETCH, tool(command)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._laid_out.start()
        return False

    def _share_room(self) -> None:
        """Tell the testbed's panel how much of the side panel's height is unused.

        This is measured as if there were no scroll bar, so that showing one cannot change the
        result.
        """
        scroll_bar = self.area.verticalScrollBar().sizeHint().width()
        self.area.setMinimumWidth(self._forms.minimumSizeHint().width() + scroll_bar)
        room = self.area.maximumViewportSize()
        self._testbed.offer_room(room.height() - self._forms.heightForWidth(room.width()))

    def _on_edited(self) -> None:
        for field in self.fields.values():
            field.refresh()
        for at, (name, field) in enumerate(self.fields.items()):
            digits = min(max(len(field.entry.text()), 3), _MOST_DIGITS)
            around = _ARROW_DIGITS if name == "steps" else _PADDING_DIGITS
            self._size_row.setStretch(at, digits + around)
