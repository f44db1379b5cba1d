"""The bar at the top: the workspaces, and the controls that play the experiment."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from workbench.base.numerals import numeral, rounded
from workbench.gui.panels.timeline import Timeline
from workbench.gui.running.transport import FLAT_OUT, Transport
from workbench.gui.shell.commands import Commands
from workbench.gui.shell.workspaces import TITLES, Workspaces
from workbench.widgets.look import icon, letters, look
from workbench.widgets.widgets import (
    STRETCH,
    JumpSlider,
    holder,
    label,
    menu_button,
    row,
    tip,
    tool,
)

_STYLES = Qt.ToolButtonStyle
_PLAYING = ("reset", "back", "run", "step")
_ROOMY_LETTERS = 200  # in a narrower bar, the Export button has no text


def _speed_text(speed: float) -> str:
    if speed == math.inf:
        return "flat out"
    if speed < 0.95:
        return f"{speed:.1f} steps/s"
    steps = round(rounded(speed, 2))
    return "1 step/s" if steps == 1 else f"{numeral(steps)} steps/s"


class Toolbar(QFrame):
    """The workspace tabs, the playback buttons, the timeline, the speed slider and Export."""

    def __init__(self, transport: Transport, commands: Commands, workspaces: Workspaces) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._transport = transport
        self._commands = commands
        self._workspaces = workspaces
        self.tabs = {name: tool(commands[name]) for name in TITLES}
        for tab in self.tabs.values():
            tab.setProperty("role", "workspace")
            tab.setToolButtonStyle(_STYLES.ToolButtonTextOnly)
        self.buttons = {name: tool(commands[name]) for name in (*_PLAYING, "present")}
        self.buttons["run"].setObjectName("run")
        self.buttons["run"].setToolButtonStyle(_STYLES.ToolButtonTextBesideIcon)
        exports = [commands[name] for name in ("results", "picture", "copy")]
        self.buttons["export"] = menu_button("Export", "Export results or a picture.", exports)
        commands["results"].enabledChanged.connect(self.buttons["export"].setEnabled)
        self.timeline = Timeline(transport)
        self._speed_label = label(role="muted", wrap=False)
        self.speed = JumpSlider("Speed", FLAT_OUT, self._speed_label.text)
        self.speed.setToolTip(tip("From slow motion to flat out. It changes no number."))
        self.speed.setFixedWidth(84)
        self.speed.valueChanged.connect(transport.set_pace)
        playing = row(*(self.buttons[name] for name in _PLAYING), gap=3)
        pacing = row(self.speed, self._speed_label)
        self._player = holder(row(playing, (self.timeline, 1), pacing, gap=14))
        ending = row(*(self.buttons[name] for name in ("export", "present")), gap=2)
        bar = row(row(*self.tabs.values(), gap=0), (self._player, 1000), STRETCH, ending, gap=14)
        bar.setContentsMargins(8, 5, 8, 6)
        self.setLayout(bar)
        transport.commanded.connect(self._on_commanded)
        transport.updated.connect(self._on_updated)
        workspaces.changed.connect(self._fit)
        look().changed.connect(self._fit)
        self._fit()

    def minimumSizeHint(self) -> QSize:
        """Return a small width, so that the window can shrink until buttons lose their text."""
        return QSize(960, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Size the buttons for the present look, and hide those that are not needed."""
        scale = look().magnification
        presenting = look().presenting
        shown = self._workspaces.can_play
        for one in (*self.buttons.values(), *self.tabs.values()):
            one.setIconSize(QSize(17, 17) * scale)
            one.setFixedHeight(round(30 * scale))
        self._player.setVisible(shown)
        for part in (self.timeline.slider, self.speed, self._speed_label):
            part.setVisible(not presenting)
        self.buttons["run"].setFixedWidth(letters(7) + round(42 * scale))  # fits "Pause"
        self.buttons["export"].setIcon(icon("export"))
        wordy = self.width() >= letters(_ROOMY_LETTERS) and not presenting
        style = _STYLES.ToolButtonTextBesideIcon if wordy else _STYLES.ToolButtonIconOnly
        self.buttons["export"].setVisible(shown)
        self.buttons["present"].setVisible(shown or presenting)  # a lesson has a button of its own
        self.buttons["export"].setToolButtonStyle(style)
        widest = self._speed_label.fontMetrics().horizontalAdvance("2,000 steps/s")
        self._speed_label.setMinimumWidth(widest)
        self._show_run_button()

    def _on_commanded(self) -> None:
        transport = self._transport
        self.speed.show_value(transport.pace)
        self.speed.setEnabled(not transport.is_study)
        self._speed_label.setText(_speed_text(transport.request.speed))
        self._show_run_button()

    def _on_updated(self) -> None:
        if self._transport.is_running != (self._commands["run"].text() == "&Pause"):
            self._show_run_button()

    def _show_run_button(self) -> None:
        run = self._commands["run"]
        faults = self._transport.document.faults
        text, picture = ("&Pause", "pause") if self._transport.is_running else ("&Run", "play")
        run.setText(text)
        run.setIcon(icon(picture, look().theme.paper))
        run.setToolTip(tip(f"Run is off: {faults[0]}") if faults else "Run or pause  (Space)")
