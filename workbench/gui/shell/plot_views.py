"""The live plots: which are drawn in a frame, and the zoom that their step axes share."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject

from workbench.gui.common.look import look
from workbench.gui.common.widgets import Plot
from workbench.gui.running.display import Display
from workbench.plots.catalogue import OVER_STEPS, PLOTS, WATCHED
from workbench.plots.inside import arm_at
from workbench.plots.scale import Span
from workbench.plots.scene import Scene

_PACED_SECONDS, _FLAT_OUT_SECONDS, _LAYOUT_SECONDS = 0.016, 0.004, 0.001
_ALWAYS = 10**9


class PlotViews(QObject):
    def __init__(self, display: Display, names: Iterable[str], parent: QObject) -> None:
        super().__init__(parent)
        self._display = display
        self.views = {name: Plot(PLOTS[name].title) for name in names}
        self._scene: Scene | None = None
        self._steps_window: Span | None = None
        self._waiting = dict.fromkeys(self.views, 0)  # for how long each has been out of date
        for view in self.views.values():
            view.installEventFilter(self)
        for name in OVER_STEPS:
            self.views[name].zoomed.connect(self._on_zoomed)
            self.views[name].clicked.connect(self._on_step_clicked)
        for name in ("intervals", "probabilities", "arms"):
            self.views[name].clicked.connect(self._on_arm_clicked)
        display.changed.connect(self._on_changed)
        look().changed.connect(self._on_changed)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._draw_visible()
        return False

    def _on_changed(self) -> None:
        old = self._scene
        self._scene = self._display.scene(look().theme)
        if not (old and self._scene and old.step_axis() == self._scene.step_axis()):
            self._steps_window = None
        for name in self.views:  # the curves of all runs come round more often than the rest
            self._waiting[name] = self._waiting.get(name, 0) + (1 if name in WATCHED else 2)
        self._waiting["map"] = _ALWAYS  # it is the one to watch, wherever it is shown
        self._draw_visible()

    def _draw_visible(self) -> None:
        """While a run plays, a frame draws the plots that have waited longest, for a set time."""
        transport = self._display.transport
        moving = transport.is_running
        seconds = _FLAT_OUT_SECONDS if transport.request.speed == math.inf else _PACED_SECONDS
        for name in sorted(self._waiting, key=lambda name: -self._waiting[name]):
            view = self.views[name]
            if view.isVisible() and (seconds > 0 or not moving):
                del self._waiting[name]
                shared = self._steps_window if name in OVER_STEPS else None
                view.show_figure(PLOTS[name].figure(self._scene), moving, shared)
                if name != "map":  # or it would use up the time of all the others
                    seconds -= view.paint_seconds + _LAYOUT_SECONDS

    def _on_step_clicked(self, step: float) -> None:
        self._display.transport.seek(round(step))

    def _on_arm_clicked(self, place: float) -> None:
        """It chooses the arm of the plot "One arm"."""
        if watched := self._display.transport.watched:
            self._display.set_options(arm=arm_at(place, watched.testbed.arm_names()))

    def _on_zoomed(self, window: Span | None) -> None:
        self._steps_window = window
        for name in OVER_STEPS:
            self.views[name].zoom(window)

    def reset_zoom(self) -> None:
        self._steps_window = None
        for view in self.views.values():
            view.zoom(None)
