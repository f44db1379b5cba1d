"""Keeps the live plots up to date, and gives their step axes one shared zoom."""

import functools
import math
import time
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from workbench.features.plots.catalogue import PLOTS, PlotEntry
from workbench.figures.figure import Figure
from workbench.figures.scale import Span
from workbench.figures.subject import Subject
from workbench.figures.watched import arm_at
from workbench.gui.running.display import Display
from workbench.session.sprint import MANY_CELLS
from workbench.widgets.look import look
from workbench.widgets.tasks import Task, pause_threads_until_painted
from workbench.widgets.widgets import ThemedPlot

_FRAME_SECONDS = 0.016
_SLOW_FRAME_SECONDS = 0.04  # flat out, or with very many results
_MANY_RUNS = 400_000
_PAUSE_MS = 10  # between crowded plots, so that clicks and keys are handled
_ALWAYS = 10**9


def _is_crowded(subject: Subject | None) -> bool:
    """Tell whether there are so many results that a figure takes over one frame to make."""
    if subject is None:
        return False
    cells = max(len(subject.outcomes), len(subject.study))
    return cells > MANY_CELLS or cells * subject.experiment.runs > _MANY_RUNS


def _shows_the_same(plot: PlotEntry, old: Subject | None, new: Subject | None) -> bool:
    """Tell whether a plot has nothing new. Scores and the watched run lag behind fast curves."""
    if old is None or new is None:
        return False
    if (old.options, old.theme, old.cursor) != (new.options, new.theme, new.cursor):
        return False
    if plot.is_of_one_run:
        return bool(new.watches) and old.watches is new.watches
    return plot.reads_scores and old.outcomes is new.outcomes and old.study is new.study


def _named_figure(name: str, subject: Subject | None) -> tuple[str, Figure]:
    return name, PLOTS[name].figure(subject)


class PlotViews(QObject):
    """Holds a widget for each plot, and decides which plots are redrawn in each frame."""

    def __init__(self, display: Display, names: Iterable[str], parent: QObject) -> None:
        super().__init__(parent)
        self._display = display
        self.views = {name: ThemedPlot(PLOTS[name].title) for name in names}
        self._subject: Subject | None = None
        self._steps_window: Span | None = None
        self._waiting = dict.fromkeys(self.views, 0)  # for how long each has been out of date
        self._task = Task(self)
        self._in_task = ""  # the name of the plot that it was last given
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._work_out_next)
        self._task.done.connect(self._on_worked_out)
        for name, view in self.views.items():
            view.installEventFilter(self)
            view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if PLOTS[name].is_over_steps:
                view.zoomed.connect(self._on_zoomed)
                view.clicked.connect(self._on_step_clicked)
            elif PLOTS[name].is_over_arms:
                view.clicked.connect(self._on_arm_clicked)
        display.changed.connect(self._on_changed)
        look().changed.connect(self._on_changed)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._draw_visible()
        elif event.type() == QEvent.Type.Hide and _is_crowded(self._subject):
            self._clear(next(name for name, one in self.views.items() if one is view))
        return False

    def _clear(self, name: str) -> None:
        """Empty a hidden plot, so that a change of layout need not repaint every slow plot."""
        self.views[name].show_figure(Figure(x=self.views[name].figure.x, empty=" "))
        self._task.cancel()  # its figure would arrive in the midst of that change
        self._waiting = dict.fromkeys(self.views, 0) | self._waiting

    @property
    def is_behind(self) -> bool:
        """Whether a plot in view has yet to show the latest results."""
        return self._task.is_busy or bool(self._due())

    @property
    def _is_moving(self) -> bool:
        """Whether a live run is sending one frame after another."""
        return self._display.transport.is_running and bool(self._subject and self._subject.newer)

    def _on_changed(self) -> None:
        old = self._subject
        self._subject = self._display.subject(look().theme)
        if not (old and self._subject and old.step_axis() == self._subject.step_axis()):
            self._steps_window = None
        for name in self.views:  # the curves of all runs are drawn more often than the rest
            plot = PLOTS[name]
            if self._is_moving and _shows_the_same(plot, old, self._subject):
                continue
            waited = self._waiting.get(name, 0) + (1 if plot.is_of_one_run else 2)
            self._waiting[name] = _ALWAYS if plot.is_in_every_frame else waited
        if self._is_moving and _is_crowded(self._subject):
            quick = [name for name in self._due() if not PLOTS[name].reads_scores]
            self._draw(quick, _SLOW_FRAME_SECONDS)
        self._draw_visible()

    def _draw_visible(self) -> None:
        """Draw the visible plots that are out of date, starting with the one that waited longest.

        While a run plays, this stops when the frame's time is used up. Figures with very many
        results are made on a thread instead, and drawn one at a time.
        """
        if _is_crowded(self._subject):
            if not self._pause.isActive():
                self._pause.start()
            return
        self._task.cancel()
        transport = self._display.transport
        seconds = _FRAME_SECONDS if transport.request.speed < math.inf else _SLOW_FRAME_SECONDS
        self._draw(self._due(), seconds if transport.is_running else math.inf)

    def _draw(self, names: Iterable[str], seconds: float) -> None:
        """Draw these plots in order, until they have used up about `seconds`."""
        for name in names:
            began = time.thread_time()
            if name == self._in_task:
                self._task.cancel()  # its figure is older
            del self._waiting[name]
            self._show(name, PLOTS[name].figure(self._subject))
            # a plot drawn in every frame is outside the budget
            if not PLOTS[name].is_in_every_frame:
                seconds -= time.thread_time() - began + self.views[name].paint_seconds
            if seconds <= 0:
                return

    def _due(self) -> list[str]:
        visible = (name for name in self._waiting if self.views[name].isVisible())
        return sorted(visible, key=lambda name: -self._waiting[name])

    def _is_blank(self, name: str) -> bool:
        return bool(self.views[name].figure.empty)

    def _work_out_next(self) -> None:
        if self._task.is_busy:
            self._pause.start()
            return
        due = self._due()
        if self._is_moving:  # the next frame will draw the others
            due = [name for name in due if PLOTS[name].reads_scores or self._is_blank(name)]
        if due:
            del self._waiting[due[0]]
            self._in_task = due[0]
            self._task.start(functools.partial(_named_figure, due[0], self._subject))

    def _on_worked_out(self, found: tuple[str, Figure]) -> None:
        pause_threads_until_painted()
        self._show(*found)
        self._draw_visible()

    def _show(self, name: str, figure: Figure) -> None:
        shared = self._steps_window if PLOTS[name].is_over_steps else None
        self.views[name].show_figure(figure, self._display.transport.is_running, shared)

    def _on_step_clicked(self, step: float) -> None:
        self._display.transport.seek(round(step))

    def _on_arm_clicked(self, place: float) -> None:
        """Choose the arm that the plot "One arm" shows."""
        if watched := self._display.transport.watched:
            self._display.set_options(arm=arm_at(place, watched.testbed.arm_names()))

    def _on_zoomed(self, window: Span | None) -> None:
        self._steps_window = window
        for name, view in self.views.items():
            if PLOTS[name].is_over_steps:
                view.zoom(window)

    def reset_zoom(self) -> None:
        """Show the whole of every plot again."""
        self._steps_window = None
        for view in self.views.values():
            view.zoom(None)
