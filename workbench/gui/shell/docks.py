"""The plots, in docks that can be dragged, tabbed, maximised and closed."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from pyqtgraph.dockarea import DockArea
from pyqtgraph.dockarea.Dock import Dock, DockLabel
from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.gui.common.look import look
from workbench.gui.common.widgets import Plot, column
from workbench.gui.panels.study import StudyBar
from workbench.gui.running.display import Display
from workbench.plots.catalogue import PLOTS, WATCHED
from workbench.plots.scale import Span
from workbench.plots.scene import Scene

Rows = Sequence[Sequence[str]]  # each place names its tabs, separated by spaces
_OVER_STEPS = ("reward", "optimal", "regret", "estimates", "pulls")
_PACED_SECONDS, _FLAT_OUT_SECONDS, _LAYOUT_SECONDS = 0.016, 0.004, 0.001


def state_of(rows: Rows) -> Any:
    """In the form in which pyqtgraph saves a layout."""

    def place(tabs: str) -> Any:
        return "tab", [("dock", name, {}) for name in tabs.split()], {"index": 0}

    def split(way: str, parts: list[Any]) -> Any:
        return way, parts, {"sizes": [1000] * len(parts)}

    return split("vertical", [split("horizontal", [*map(place, places)]) for places in rows])


def _names(state: Any) -> Iterator[str]:
    kind, contents, _ = state
    if kind == "dock":
        yield contents
    else:
        for part in contents:
            yield from _names(part)


class _Tab(DockLabel):
    maximised = Signal(str)

    def updateStyle(self) -> None:
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + 20, metrics.height() + 12)

    def minimumSizeHint(self) -> QSize:
        return QSize(30, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = look().theme, self.rect()
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(theme.panel if self.dim else theme.paper))
            if not self.dim:
                painter.fillRect(0, 0, area.width(), 2, QColor(theme.accent))
            painter.setPen(QColor(theme.muted if self.dim else theme.ink))
            text = self.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, area.width() - 4
            )
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.maximised.emit(self.dock.name())


class _Dock(Dock):
    def __init__(self, name: str, page: QWidget) -> None:
        tab = _Tab(PLOTS[name].title)
        tab.setToolTip("Drag to move; double-click to maximise.")
        super().__init__(name, widget=page, autoOrientation=False, label=tab)
        self.hStyle = self.vStyle = self.nStyle = ""
        self.dragStyle = f"Dock > QWidget {{ border: 2px solid {look().theme.accent}; }}"
        self.updateStyle()


class _Page(QWidget):
    shown = Signal()

    def showEvent(self, event: QShowEvent) -> None:
        self.shown.emit()


class PlotDocks(QWidget):
    menu_requested = Signal(str, QPoint)

    def __init__(self, display: Display) -> None:
        super().__init__()
        self.setAccessibleName("Plots")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._display = display
        self._transport = display.transport
        self.views = {name: Plot(plot.title) for name, plot in PLOTS.items()}
        self.study_bar = StudyBar(display)
        self._pages = {name: self._page(name) for name in PLOTS}
        self._area: Any = None
        self._docks: dict[str, _Dock] = {}
        self._before_maximising: Any = None
        self._scene: Scene | None = None
        self._steps_window: Span | None = None
        self._waiting = dict.fromkeys(PLOTS, 0)
        self._rows = column()
        self.setLayout(self._rows)
        for name in _OVER_STEPS:
            self.views[name].zoomed.connect(self.zoom_steps)
        display.changed.connect(self.redraw)
        look().changed.connect(self.redraw)

    def _page(self, name: str) -> _Page:
        page, view = _Page(self), self.views[name]
        page.setLayout(column(*[self.study_bar] * (name == "study"), (view, 1), gap=0))
        page.hide()
        page.shown.connect(self._draw_visible)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(
            lambda place: self.menu_requested.emit(name, view.mapToGlobal(place))
        )
        return page

    def redraw(self) -> None:
        old, self._scene = self._scene, self._display.scene(look().theme)
        if not (old and self._scene and old.step_axis() == self._scene.step_axis()):
            self._steps_window = None
        for name in PLOTS:  # the curves of all runs come round more often than the rest
            self._waiting[name] = self._waiting.get(name, 0) + (1 if name in WATCHED else 2)
        self._draw_visible()

    def _draw_visible(self) -> None:
        """While a run plays, a frame draws the plots that have waited longest, for a set time."""
        moving, request = self._transport.is_running, self._transport.request
        seconds = _FLAT_OUT_SECONDS if request.speed == math.inf else _PACED_SECONDS
        for name in sorted(self._waiting, key=lambda name: -self._waiting[name]):
            if self._pages[name].isVisible() and (seconds > 0 or not moving):
                del self._waiting[name]
                shared = self._steps_window if name in _OVER_STEPS else None
                self.views[name].show_figure(PLOTS[name].figure(self._scene), moving, shared)
                seconds -= self.views[name].paint_seconds + _LAYOUT_SECONDS

    def zoom_steps(self, window: Span | None) -> None:
        self._steps_window = window
        for name in _OVER_STEPS:
            self.views[name].zoom(window)

    def reset_zoom(self) -> None:
        self._steps_window = None
        for view in self.views.values():
            view.zoom(None)

    def state(self) -> Any:
        return self._before_maximising or self._area.saveState()["main"]

    def arrange(self, state: Any) -> None:
        """Raises if the state is no layout; the plots are then left without docks."""
        for page in self._pages.values():
            page.hide()
            page.setParent(self)
        if self._area:
            self._area.hide()
            self._area.deleteLater()
        self._area, self._docks, self._before_maximising = DockArea(self), {}, None
        self._rows.addWidget(self._area)
        for name in _names(state):
            self._area.addDock(self._new_dock(name))
        self._area.restoreState({"main": state, "float": []})
        for dock in self._docks.values():
            if dock.container().type() == "tab" and not dock.isHidden():
                dock.container().tabClicked(dock.label)
        self._tidy()

    def _new_dock(self, name: str) -> _Dock:
        dock = self._docks[name] = _Dock(name, self._pages[name])
        dock.label.maximised.connect(self.maximise, Qt.ConnectionType.QueuedConnection)
        self._pages[name].show()
        return dock

    def _tidy(self) -> None:
        for splitter in self._area.findChildren(QSplitter):
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)

    def is_open(self, name: str) -> bool:
        return name in self._docks

    def bring_forward(self, name: str) -> None:
        if self._before_maximising and name not in self._docks:
            self.arrange(self._before_maximising)
        if name not in self._docks:
            neighbour = next(iter(self._docks.values()))
            self._area.addDock(self._new_dock(name), "above", neighbour)
            self._tidy()
        dock = self._docks[name]
        if dock.container().type() == "tab":
            dock.container().tabClicked(dock.label)

    def close_plot(self, name: str) -> None:
        if name in self._docks and len(self._docks) > 1:
            dock = self._docks.pop(name)
            self._pages[name].hide()
            self._pages[name].setParent(self)
            dock.close()
            dock.label.deleteLater()
            dock.deleteLater()
            self.arrange(self.state())

    def maximise(self, name: str) -> None:
        """Or go back, if a plot is maximised."""
        before, was_maximised = self.state(), self._before_maximising is not None
        self.arrange(before if was_maximised else state_of([[name]]))
        self._before_maximising = None if was_maximised else before

    def front(self) -> str:
        """The plot under the pointer, or else the first that can be seen."""
        seen = [name for name, page in self._pages.items() if page.isVisible()] or list(self._docks)
        return next((name for name in seen if self._pages[name].underMouse()), seen[0])
