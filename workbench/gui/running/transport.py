"""Turns Run, Pause, Step and Reset into requests to the worker, and receives its results."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.base.declare.errors import plain_message
from workbench.experiment import Cell, Experiment
from workbench.features.plots.finished import most_telling
from workbench.gui.running.worker import Worker
from workbench.session.messages import SessionRequest, SessionSnapshot
from workbench.widgets.editing.document import Document

USUAL_PACE, FLAT_OUT = 60, 100
_SLOWEST = 0.4  # steps a second, which is slow enough to follow each part of a pull


def speed_at(pace: int, steps: int) -> float:
    """Return the steps a second for a position of the speed slider.

    A `pace` of 0 is slow motion, `USUAL_PACE` plays all `steps` in ten seconds, and `FLAT_OUT` has
    no limit.
    """
    speeds = np.log([_SLOWEST, max(steps / 10, 2), max(steps * 2, 100)])
    return math.inf if pace >= FLAT_OUT else math.exp(np.interp(pace, (0, USUAL_PACE, 99), speeds))


def first_cell_of(experiment: Experiment, agent: int) -> Cell | None:
    """Return the first combination of settings for the agent at this index, or None."""
    return next((cell for cell in experiment.cells if cell.agent_index == agent), None)


class Transport(QObject):
    """The playback controls of the window's experiment.

    `request` is what was last asked of the worker, and `snapshot` is its latest answer.
    """

    commanded = Signal()  # the request has changed
    updated = Signal()  # there is something new to draw

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.request = SessionRequest()
        self.snapshot = SessionSnapshot(self.request)
        self.pace = USUAL_PACE
        self._play_when_valid = False
        self._fresh = True  # no agent has been chosen to watch
        # Given an edited sweep, returns the part to keep running live, or None.
        self.part_to_watch: Callable[[Experiment], Experiment | None] = lambda study: None
        self.worker = Worker()
        self.worker.updated.connect(self._on_snapshot)
        document.replaced.connect(self._on_replaced)
        document.changed.connect(self._on_edited)

    def _ask(self, **changes: Any) -> None:
        changes.setdefault("held", False)
        request = dataclasses.replace(self.request, **changes)
        speed = speed_at(self.pace, request.experiment.steps) if request.experiment else math.inf
        self.request = dataclasses.replace(request, speed=speed)
        self.worker.ask(self.request)
        self.commanded.emit()

    def _on_replaced(self) -> None:
        self._fresh = True
        self._play_when_valid = False
        self._ask(experiment=None, swept=None, epoch=self.request.epoch + 1, playing=False, run=0)
        self.snapshot = SessionSnapshot(self.request)
        self.updated.emit()

    def _on_edited(self) -> None:
        experiment = self.document.value
        if experiment is None:
            self._play_when_valid = self.is_running and self.document.is_checking
            self._ask(playing=False)
            return
        agent = most_telling(list(experiment.agents)) if self._fresh else self.request.agent
        playing = self._play_when_valid or self.request.playing
        self._fresh = False
        self._play_when_valid = False
        live, swept = (None, experiment) if experiment.swept else (experiment, None)
        if swept and (part := self.part_to_watch(swept)):
            live = part
        agent = min(agent, len((live or experiment).agents) - 1)
        self._ask(experiment=live, swept=swept, agent=agent, playing=playing)

    def _on_snapshot(self, snapshot: SessionSnapshot) -> None:
        QTimer.singleShot(0, self, self.worker.acknowledge)  # after the events that are queued
        if snapshot.request.epoch != self.request.epoch:
            return
        is_new_error = snapshot.error is not None and snapshot.error is not self.snapshot.error
        self.snapshot = snapshot
        if (
            snapshot.request is self.request
            and self.request.playing
            and (snapshot.finished or snapshot.error)
        ):
            self._ask(playing=False)
        self.updated.emit()
        if snapshot.error and is_new_error and not plain_message(snapshot.error):
            raise snapshot.error

    @property
    def is_study(self) -> bool:
        """Whether the results of a parameter sweep are shown, and not a live run."""
        return self.request.experiment is None and self.request.swept is not None

    @property
    def plays_settings(self) -> bool:
        """Whether several settings of one agent of a study are being watched together."""
        live, swept = self.request.experiment, self.request.swept
        return bool(live and swept and len(live.agents) > len(swept.agents))

    @property
    def watched(self) -> Cell | None:
        """The watched agent with its settings on the selected testbed, or None.

        In a sweep, this is the agent's first combination of settings.
        """
        experiment = self.request.experiment or self.request.swept
        if experiment and experiment.testbeds:
            cells = [one for one in experiment.cells if one.listed_at == self.document.testbed_at]
            own = (cell for cell in cells if cell.agent_index == self.request.agent)
            return next(own, cells[0] if cells else None)
        return first_cell_of(experiment, self.request.agent) if experiment else None

    @property
    def is_running(self) -> bool:
        """Whether the run is playing, is about to play, or is catching up with an edit."""
        behind = self.snapshot.done < 1 and not (
            self.is_study or self.request.held or self.snapshot.error
        )
        return self.request.playing or self._play_when_valid or behind

    @property
    def position(self) -> int:
        """The step that is shown or, during a jump to another step, the one being jumped to."""
        return (
            self.request.seek
            if self.snapshot.request.seeks != self.request.seeks
            else self.snapshot.position
        )

    def toggle(self) -> None:
        """Pause the run if it is running, and play it if not. A finished run starts again."""
        if self.is_running:
            self._play_when_valid = False
            self._ask(playing=False, held=True)
        elif self.document.is_checking:
            self._play_when_valid = True
            self.commanded.emit()
        elif self.document.value:
            shown = self.snapshot.swept if self.is_study else self.snapshot.experiment
            current = shown is (self.request.experiment or self.request.swept)
            if self.snapshot.finished and current and self.position == self.snapshot.position:
                self.reset()
            self._ask(playing=True)

    def seek(self, step: int) -> None:
        """Pause, and go to this step."""
        if self.request.experiment:
            step = min(max(step, 1), self.request.experiment.steps)
            self._ask(playing=False, seek=step, seeks=self.request.seeks + 1)

    def step(self) -> None:
        """Go one step on."""
        self.seek(self.position + 1)

    def back(self) -> None:
        """Go one step back."""
        if self.position > 1:
            self.seek(self.position - 1)

    def reset(self) -> None:
        """Throw the results away, and go back to the start."""
        self._play_when_valid = False
        self._ask(epoch=self.request.epoch + 1, playing=False, seek=0, seeks=self.request.seeks + 1)

    def set_pace(self, pace: int) -> None:
        """Set the speed, as a position of the speed slider. See `speed_at`."""
        self.pace = min(max(pace, 0), FLAT_OUT)
        self._ask(held=self.request.held)

    def watch(self, agent: int, run: int | str) -> None:
        """Watch the agent at this index. `run` is a run's index, or a word from `RANKS`."""
        if (agent, run) != (self.request.agent, self.request.run):
            self._fresh = False
            self._ask(agent=agent, run=run, held=self.request.held)

    def trace(self, agents: int) -> None:
        """Record every step of the watched run for up to this many agents."""
        if agents != self.request.traced:
            self._ask(traced=agents, held=self.request.held)

    def play_part(self, part: Experiment, agent: int, playing: bool = True) -> None:
        """Run `part` of a sweep live from step 0, and watch the agent at index `agent`."""
        self._ask(experiment=part, agent=agent, epoch=self.request.epoch + 1, playing=playing)

    def return_to_study(self) -> None:
        """Stop the live run that `play_part` started, and show the whole sweep again."""
        self._ask(experiment=None, playing=False)
