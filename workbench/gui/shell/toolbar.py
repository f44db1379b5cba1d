"""The run controls, and the size of the experiment."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from workbench.experiment import Experiment
from workbench.gui.common.look import look
from workbench.gui.common.widgets import Slide, label, tip, tool
from workbench.gui.forms.field import Field, entries_of
from workbench.gui.running.transport import FLAT_OUT, Transport
from workbench.gui.shell.commands import Commands


class Toolbar(QToolBar):
    def __init__(self, transport: Transport, commands: Commands) -> None:
        super().__init__("Run")
        self.setObjectName("toolbar")
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self._transport = transport
        names = ("run", "step", "back", "reset", "game", "export")
        self.buttons = {name: tool(commands[name], text=True) for name in names}
        self.buttons["run"].setObjectName("run")
        self.buttons["export"].setMenu(commands.export_menu)
        self.buttons["export"].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.speed = Slide("Speed", FLAT_OUT)
        self.speed.setToolTip(tip("From one step a second to flat out. It changes no number."))
        self.speed.valueChanged.connect(transport.set_pace)
        self._pace = label(role="muted", wrap=False)
        self.fields = {
            name: Field(transport.document, (name,), declared, default, depth=-1)
            for name, (declared, default) in entries_of(
                Experiment, ("runs", "steps", "seed")
            ).items()
        }
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        groups: tuple[list[QWidget], ...] = (
            [self.buttons[name] for name in names[:4]],
            [label("Speed ", wrap=False), self.speed, self._pace],
            [*self.fields.values(), tool(commands["settings"]), gap],
        )
        for at, group in enumerate(groups):
            if at:
                self.addSeparator()
            for widget in group:
                self.addWidget(widget)
        for name in names[4:]:
            self.addWidget(self.buttons[name])
        transport.commanded.connect(self._refresh)
        look().changed.connect(self._follow_look)
        self._follow_look()

    def _follow_look(self) -> None:
        scale, style = look().magnification, Qt.ToolButtonStyle
        self.setIconSize(QSize(18, 18) * scale)
        self.speed.setFixedWidth(130)
        self._pace.setFixedWidth(round(96 * scale))
        for name, one in self.buttons.items():
            wordy = name == "run" or not look().presenting
            one.setToolButtonStyle(
                style.ToolButtonTextBesideIcon if wordy else style.ToolButtonIconOnly
            )
            one.setIconSize(self.iconSize())
        self.buttons["run"].setFixedWidth(round(84 * scale))
        for name, field in self.fields.items():
            field.setFixedWidth(round((96 if name == "seed" else 116) * scale))
            field.setContentsMargins(0, 0, 6, 0)

    def _refresh(self) -> None:
        speed = self._transport.request.speed
        self.speed.show_value(self._transport.pace)
        self.speed.setEnabled(not self._transport.is_study)
        rounded = f"{float(f'{speed:.2g}'):,.0f} step{'s' * (speed >= 1.5)}/s"
        self._pace.setText(" flat out" if speed == math.inf else f" {rounded}")
        for field in self.fields.values():
            field.refresh()
