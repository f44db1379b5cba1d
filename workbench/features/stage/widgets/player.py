"""A stage that plays one run of an experiment, independently of the window's own run."""

import dataclasses
import functools
import math
import time
from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.experiment import Experiment
from workbench.features.stage.drawing.motion import LEISURELY
from workbench.features.stage.staged_run import StagedRun, cells_to_show
from workbench.features.stage.state import MOST_ROWS, StageState
from workbench.features.stage.widgets.view import StageView
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import Dropdown, JumpSlider, button, column, holder, row, sentence

_SPEEDS = {1 / LEISURELY: "Slow motion", 2.0: "2 steps/s", 20.0: "20 steps/s", 200.0: "200 steps/s"}
_TICK_MS = 25


@dataclasses.dataclass(frozen=True)
class Playback:
    """Where a player stands, and how it is playing."""

    position: int
    goal: int | None  # the step that it is playing to, or None if it is paused
    speed: float
    shows_truth: bool


class StagePlayer(QWidget):
    """A stage with its own Run, Step and Back buttons.

    Args:
        controls: whether it has buttons.
        view: a widget to use in place of the usual stage. The Truth check box is then hidden.
    """

    reached = Signal(int)  # the step that has come on to the stage

    def __init__(self, controls: bool = True, view: StageView | None = None) -> None:
        super().__init__()
        self.position = 0
        self._staged_run: StagedRun | None = None
        self._last = 0
        self._goal = 0
        self._clock_start = (0.0, 0)  # a time, and the position then
        self.view = view or StageView()
        self.run_button = button("Run", self._toggle)
        self.step_button = button("Step", self.step)
        self.back_button = button("Back", lambda: self.seek(self.position - 1))
        self.speed = Dropdown("Speed")
        self.speed.offer(list(_SPEEDS.items()), 1 / LEISURELY)
        self.speed.activated.connect(self._restart_clock)
        self.timeline = JumpSlider("Step", 1)
        self.timeline.valueChanged.connect(self.seek)
        self.truth = QCheckBox("Truth")
        self.truth.setChecked(True)
        self.truth.toggled.connect(self.view.set_truth)
        buttons = self.run_button, self.step_button, self.back_button
        self._bar = holder(row(*buttons, self.speed, (self.timeline, 1), self.truth, margin=6))
        self.setLayout(column((self.view, 1), self._bar, gap=0))
        self.truth.setHidden(view is not None)
        self.show_controls(controls)
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._on_tick)
        self._task = Task(self, keep_stale=True)
        self._task.done.connect(self._on_state)
        self._task.failed.connect(self._on_failed)
        self._task.notice_changed.connect(self._on_waiting)

    def load(
        self, experiment: Experiment, run: int = 0, agents: Sequence[int] | None = None
    ) -> None:
        """Show a run at the step that has been reached so far.

        Args:
            run: its number, from 0.
            agents: the index of the agent for each row. By default they are the first few.
        """
        cells = cells_to_show(experiment.cells, experiment.cells[0])
        if agents is not None:
            firsts = {cell.agent_index: cell for cell in reversed(experiment.cells)}
            cells = [firsts[index] for index in agents[:MOST_ROWS]]
        self._staged_run = StagedRun(experiment, cells, run)
        self._last = experiment.steps
        self._goal = min(self._goal, self._last)
        self.timeline.show_range(self._last)
        self._go(self.position)

    def show_controls(self, shown: bool) -> None:
        self._bar.setVisible(shown)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def play(self, to: int | None = None, speed: float | None = None) -> None:
        """Play up to the step `to`, by default the last, at `speed` steps a second."""
        if speed is not None:
            self._choose_speed(speed)
        self._goal = self._last if to is None else min(to, self._last)
        if self.position >= self._goal:
            self._go(0)
        self._restart_clock()
        self._timer.start()
        self.run_button.setText("Pause")

    def _choose_speed(self, speed: float) -> None:
        speeds = _SPEEDS | {speed: _SPEEDS.get(speed, f"{speed:g} steps/s")}
        self.speed.offer(sorted(speeds.items()), speed)

    @property
    def playback(self) -> Playback:
        goal = self._goal if self.is_playing else None
        return Playback(self.position, goal, self.speed.value(), self.truth.isChecked())

    def resume(self, playback: Playback) -> None:
        """Go on from where another player of the same run was."""
        self.seek(playback.position)
        self._choose_speed(playback.speed)
        self.set_truth(playback.shows_truth)
        if playback.goal is not None and playback.position < playback.goal:
            self.play(playback.goal)

    def pause(self) -> None:
        self._timer.stop()
        self.run_button.setText("Run")
        if self.view.state:
            self.view.show_state(self.view.state)

    def step(self) -> None:
        self.seek(self.position + 1)

    def seek(self, step: int) -> None:
        """Pause, and go to a step."""
        self.pause()
        self._go(step)

    def set_truth(self, shown: bool) -> None:
        self.truth.setChecked(shown)

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _toggle(self) -> None:
        if self.is_playing:
            self.pause()
        else:
            self.play()

    def _restart_clock(self) -> None:
        self._clock_start = time.monotonic(), self.position

    def _on_tick(self) -> None:
        if self.view.state is None:  # the first state may have to wait for the compiler
            self._restart_clock()
            return
        began, first = self._clock_start
        due = min(first + math.ceil((time.monotonic() - began) * self.speed.value()), self._goal)
        if due != self.position and not self._task.is_busy:
            self._go(due)

    def _go(self, step: int) -> None:
        self.position = min(max(step, 0), self._last)
        self.timeline.show_value(self.position)
        if self._staged_run:
            self._task.start(functools.partial(self._staged_run.state_at, self.position))

    def _on_state(self, state: StageState) -> None:
        if not state.step:  # the rule's symbols are explained only in the agent's form
            rows = (dataclasses.replace(row, lines=("", "", "")) for row in state.rows)
            state = dataclasses.replace(state, rows=tuple(rows))
        self.view.show_state(state, 1 / self.speed.value() if self.is_playing else LEISURELY)
        if self.is_playing and state.step == self.position >= self._goal:
            self.pause()
        self.reached.emit(state.step)

    def _on_waiting(self, notice: str) -> None:
        if self.view.state is None:
            self.view.show_message(notice)

    def _on_failed(self, error: Exception) -> None:
        self.pause()
        self.view.show_message(sentence(str(error)))
