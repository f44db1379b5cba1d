"""The list of agents, and the selected one's form and rule."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QResizeEvent
from PySide6.QtWidgets import (
    QColorDialog,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from workbench.agents import AGENTS, Agent
from workbench.agents.base import stopping_caution
from workbench.gui.dialogs.picker import AgentPicker
from workbench.gui.forms.field import ParamForm, entries_of
from workbench.widgets.editing.document import Document
from workbench.widgets.look import look, swatch
from workbench.widgets.rule_label import RuleLabel
from workbench.widgets.widgets import STRETCH, column, label, menu_button, row, say, tip, tool

_MOST_ROWS = 8


class AgentsPanel(QWidget):
    """The part of the side panel in which agents are added, removed and edited."""

    picked = Signal(int)  # the index of an agent that was selected or added

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.list = QListWidget()
        self.list.setObjectName("agents")
        self.list.setAccessibleName("Agents")
        self.list.setIconSize(QSize(10, 10))
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.setEditTriggers(QListWidget.EditTrigger.DoubleClicked)
        self.list.currentRowChanged.connect(self._on_selected)
        self.list.itemChanged.connect(self._on_item_edited)
        self._tools = row(label("Agents", "heading", wrap=False), STRETCH, gap=0)
        self.form: ParamForm | None = None
        self._form_key: object = None
        self.rule = RuleLabel(pixels=15)
        self._advice = label(role="muted")
        self._advice.setContentsMargins(0, 0, 0, 4)
        self.caution = label(role="caution")
        parts = self._tools, self.list, self.rule, self._advice, self.caution
        self._rows = column(*parts, STRETCH, gap=4)
        self._rows.setContentsMargins(12, 6, 12, 8)
        self.setLayout(self._rows)
        document.changed.connect(self._refresh)
        look().changed.connect(self._refresh)

    def offer(self, add: QAction, others: list[QAction]) -> None:
        """Add buttons to the heading: one for `add`, and a menu for the `others`."""
        more = menu_button("•••", "Duplicate, rename, colour, pin or remove this agent.", others)
        more.setAccessibleName("More for the selected agent")
        more.setProperty("role", "muted")
        self._tools.addWidget(tool(add, text=True))
        self._tools.addWidget(more)
        self.list.addActions([add, *others])

    @property
    def current(self) -> int:
        """The index of the selected agent, or -1 if there is none."""
        return self.list.currentRow()

    def select(self, index: int) -> None:
        """Select the agent with this index, if there is one."""
        if index < self.list.count():
            self.list.setCurrentRow(index)

    def _on_selected(self, index: int) -> None:
        self._refresh_form()
        if index >= 0:
            self.picked.emit(index)

    def _refresh(self) -> None:
        document = self._document
        theme = look().theme
        names = document.agent_names()
        colours = document.colours()
        current = self.current
        faulty = {
            fault.path[1]
            for fault in document.faults
            if fault.path[:1] == ("agents",) and fault.path[1:]
        }
        self.list.blockSignals(True)
        while self.list.count() > len(names):
            self.list.takeItem(self.list.count() - 1)
        for at, agent in enumerate(document.agents):
            item = self.list.item(at) or QListWidgetItem(self.list)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(names[at])
            item.setData(Qt.ItemDataRole.UserRole, names[at])
            item.setToolTip(tip(f"{names[at]}\nUntick to hide its curves; double-click to rename."))
            item.setIcon(swatch(theme.legible(colours[at])))
            item.setForeground(QColor(theme.danger if at in faulty else theme.ink))
            hidden = agent.get("hidden")
            item.setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
        self.list.setCurrentRow(min(max(current, 0), len(names) - 1))
        self.list.blockSignals(False)
        self._fit_list()
        self._refresh_form()

    def _fit_list(self) -> None:
        rows = range(min(self.list.count(), _MOST_ROWS))
        height = sum(self.list.sizeHintForRow(at) for at in rows)
        self.list.setFixedHeight(
            max(height, self.fontMetrics().height()) + 2 * self.list.frameWidth()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_list()

    def _refresh_form(self) -> None:
        spec = AGENTS.members.get(self._document.get(("agents", self.current, "kind"), ""))
        if (self.current, spec) != self._form_key:
            self._form_key = self.current, spec
            if self.form:
                self.form.discard()
            self.form = self._new_form(spec) if spec else None
        cells = self._document.value.cells if self._document.value else ()
        cell = next((one for one in cells if one.agent_index == self.current), None)
        say(self.caution, stopping_caution(cell.agent) if cell else "")
        if self.form:
            if cell:
                self.form.unused = cell.agent.unused(cell.problem)
            self.form.refresh()
        self.rule.setText(spec.rule_text if spec else "")
        self.rule.setVisible(bool(self.rule.text()))
        say(self._advice, spec.advice() if spec else "")

    def _new_form(self, spec: type[Agent]) -> ParamForm:
        form = ParamForm(
            self._document, ("agents", self.current), entries_of(spec, spec.settings_and_stop())
        )
        self._rows.insertWidget(4, form)
        form.follow_in_tab_order(self.list)
        return form

    def _on_item_edited(self, item: QListWidgetItem) -> None:
        path = ("agents", self.list.row(item))
        if item.text() != item.data(Qt.ItemDataRole.UserRole):
            self._document.set((*path, "name"), item.text().strip() or None, "rename agent")
        else:
            hidden = item.checkState() == Qt.CheckState.Unchecked
            self._document.set((*path, "hidden"), hidden or None, "hide or show agent")
        self._refresh()

    def pick(self) -> None:
        """Open the dialog for choosing an agent to add."""
        picker = AgentPicker(self.window())
        picker.chosen.connect(self.add)
        picker.open()

    def add(self, kind: str) -> None:
        """Add an agent of this kind with its default settings, and select it."""
        self._document.set(("agents",), [*self._document.agents, {"kind": kind}], "add agent")
        self.select(self.list.count() - 1)

    def duplicate(self) -> None:
        """Add a copy of the selected agent, without its name and colour."""
        agents = self._document.agents
        at = self.current
        copy = {key: value for key, value in agents[at].items() if key not in ("name", "colour")}
        self._document.set(("agents",), [*agents, copy], "duplicate agent")
        self.select(len(agents))

    def remove(self) -> None:
        """Remove the selected agent. The others keep their colours."""
        agents = self._document.agents
        colours = list[str | None](self._document.colours())
        del agents[self.current], colours[self.current]
        self._document.set_agents(agents, colours, "remove agent")

    def rename(self) -> None:
        """Let the user type a new name for the selected agent."""
        self.list.editItem(self.list.currentItem())

    def toggle_hidden(self) -> None:
        """Hide or show the selected agent's curves."""
        path = ("agents", self.current, "hidden")
        self._document.set(path, None if self._document.get(path) else True, "hide or show agent")

    def recolour(self) -> None:
        """Open the dialog for choosing the selected agent's colour."""
        dialog = QColorDialog(QColor(self._document.colours()[self.current]), self.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(self._on_colour_chosen)
        dialog.open()

    def _on_colour_chosen(self, colour: QColor) -> None:
        agents = self._document.agents
        colours = list[str | None](self._document.colours())
        agents[self.current] = agents[self.current] | {"colour": colour.name()}
        colours[self.current] = None
        self._document.set_agents(agents, colours, "recolour agent")
