"""The dialog for choosing an agent to add."""

import itertools

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.agents import AGENTS
from workbench.agents.catalogue import search
from workbench.widgets.rule_label import RuleLabel
from workbench.widgets.widgets import STRETCH, Dialog, button, column, label, row, say

_KIND = Qt.ItemDataRole.UserRole


class AgentPicker(Dialog):
    """A searchable list of the kinds of agent, beside the selected one's rule."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Add an agent", 680, 560)
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search")
        self.search.textChanged.connect(self._on_searched)
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setAccessibleName("Kinds of agent")
        self.tree.setIndentation(14)
        self.tree.currentItemChanged.connect(self._on_current_changed)
        self.tree.itemDoubleClicked.connect(self._on_chosen)
        self._title = label(role="section")
        self._advice = label()
        self._rule = RuleLabel()
        self._source = label(role="muted")
        self._add = button("Add", self._on_chosen)
        about = column(self._title, self._advice, self._rule, self._source, STRETCH, gap=8)
        sides = row((column(self.search, self.tree), 2), (about, 3), gap=14)
        self.setLayout(column(sides, self.buttons(self._add), margin=12))
        self.tree.ensurePolished()  # so that rows are measured with their padding
        self._on_searched("")

    def _on_searched(self, text: str) -> None:
        self.tree.clear()
        found = search(text)
        for group, agents in itertools.groupby(found, lambda agent: agent.group):
            heading = QTreeWidgetItem(self.tree, [str(group)])
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            font = self.font()
            font.setBold(True)
            heading.setFont(0, font)
            for agent in agents:
                item = QTreeWidgetItem(heading, [agent.title or agent.kind])
                item.setData(0, _KIND, agent.kind)
                if agent is found[0]:
                    self.tree.setCurrentItem(item)
        self.tree.expandAll()
        self._on_current_changed()

    def _kind(self) -> str:
        item = self.tree.currentItem()
        return str(item.data(0, _KIND) or "") if item else ""

    def _on_current_changed(self) -> None:
        agent = AGENTS.members.get(self._kind())
        self._add.setEnabled(agent is not None)
        say(self._title, agent.title if agent else "")
        say(self._advice, agent.advice() if agent else "")
        self._rule.setText(agent.rule_text if agent else "")
        say(self._source, agent.source if agent else "")

    def _on_chosen(self) -> None:
        if kind := self._kind():
            self.accept()
            self.chosen.emit(kind)
