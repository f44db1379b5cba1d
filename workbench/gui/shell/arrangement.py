"""Where plots and panels are: as the user left them, or as a lesson or a study needs them."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QByteArray, QObject, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from workbench.gui.common import preferences
from workbench.gui.common.look import look
from workbench.gui.shell.docks import PlotDocks, Rows, state_of

_INSIDE = ("estimates pulls probabilities", "intervals beliefs")
_USUAL: Rows = (("reward study", "optimal regret spread"), _INSIDE)
_WIDE: Rows = (("reward study", "optimal", "regret spread"), _INSIDE)
_STUDY: Rows = (("study",), ("reward optimal", "regret spread"))
_LEFT = {"testbed": 510, "agents": 490}  # each with its share of the height
_RIGHT = {"lesson": 700, "why": 660, "leaderboard": 340}
_PANEL_WIDTH, _LARGEST = 296, QSize(1920, 1100)


def _text(state: QByteArray) -> str:
    return bytes(state.toBase64().data()).decode()


def _bytes(text: str) -> QByteArray:
    return QByteArray.fromBase64(text.encode())


class Arrangement(QObject):
    def __init__(
        self, window: QMainWindow, docks: PlotDocks, panels: Mapping[str, QDockWidget]
    ) -> None:
        super().__init__(window)
        self._window, self._docks, self._panels = window, docks, panels
        self._own: dict[str, Any] = {}  # the user's, while it is set aside
        self._purpose = ""  # for which it is
        self._crowded_out: list[QDockWidget] = []
        self._presenting = False
        room = window.screen().availableSize()
        window.resize(room.boundedTo(_LARGEST))
        if window.size() == room:
            window.setWindowState(Qt.WindowState.WindowMaximized)
        window.restoreGeometry(_bytes(preferences.recall("geometry", "")))
        self.reset()
        self._apply(preferences.recall("layout", self._own))
        look().changed.connect(self._follow_look)

    def reset(self) -> None:
        self._own, self._purpose, self._crowded_out = {}, "", []
        self._docks.arrange(state_of(_WIDE if self._window.width() >= 1800 else _USUAL))
        areas = Qt.DockWidgetArea
        for name, panel in self._panels.items():
            side = areas.LeftDockWidgetArea if name in _LEFT else areas.RightDockWidgetArea
            self._window.addDockWidget(side, panel)
            panel.setVisible(name != "lesson")
        self._size(_LEFT | _RIGHT)

    def _size(self, heights: Mapping[str, int]) -> None:
        panels = [self._panels[name] for name in heights]
        widths = [round(_PANEL_WIDTH * look().magnification)] * len(panels)
        self._window.resizeDocks(panels, widths, Qt.Orientation.Horizontal)
        self._window.resizeDocks(panels, list(heights.values()), Qt.Orientation.Vertical)

    def _current(self) -> dict[str, Any]:
        return self._own or {
            "plots": self._docks.state(),
            "panels": _text(self._window.saveState()),
        }

    def _apply(self, layout: Mapping[str, Any]) -> None:
        try:
            if layout:
                self._docks.arrange(layout["plots"])
                if not self._window.restoreState(_bytes(layout["panels"])):
                    raise ValueError
        except Exception:  # pyqtgraph raises plain exceptions for a state that it cannot use
            self.reset()
        self._panels["lesson"].hide()

    def lend(self, purpose: str, plots: Rows, panels: Sequence[str]) -> None:
        self._own, self._purpose = self._current(), purpose
        self._docks.arrange(state_of(plots))
        for name in _RIGHT:
            self._panels[name].setVisible(name in panels)
        self._size(_RIGHT)

    def take_back(self, purpose: str) -> None:
        if self._purpose == purpose:
            own, self._own, self._purpose = self._own, {}, ""
            self._apply(own)

    def suit(self, is_study: bool) -> None:
        if not is_study:
            self.take_back("study")
        elif not self._purpose:
            self.lend("study", _STUDY, ["leaderboard"])

    def _follow_look(self) -> None:
        """Enlarged panels on both sides would leave a small projector no room for the plots."""
        if look().presenting == self._presenting:
            return
        self._presenting = look().presenting
        for panel in self._crowded_out:
            panel.show()
        narrow = look().presenting and self._window.width() < 1600
        left = (self._panels[name] for name in _LEFT)
        self._crowded_out = [panel for panel in left if narrow and panel.isVisible()]
        for panel in self._crowded_out:
            panel.hide()
        self._size(_LEFT | _RIGHT)

    def remember(self) -> None:
        look().choose(look().mode, presenting=False)
        geometry = _text(self._window.saveGeometry())
        preferences.remember(geometry=geometry, layout=self._current(), theme=look().mode)
