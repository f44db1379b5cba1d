"""Run, pause, step and watch: the commands become requests, and snapshots come back."""

import dataclasses
import math
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.analysis.report import Report
from workbench.declare.errors import plain_message
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.gui.editing.document import Document
from workbench.gui.running.worker import Worker
from workbench.plots.export import most_telling
from workbench.plots.scene import Options, Scene
from workbench.plots.theme import LIGHT, Theme, agent_colours
from workbench.session.messages import Request, Snapshot

USUAL_PACE, FLAT_OUT = 60, 100
_MOST_GHOSTS = 8


def speed_at(pace: int, steps: int) -> float:
    """From one step a second, through a run in ten seconds, to flat out."""
    speeds = np.log([1, max(steps / 10, 2), max(steps * 2, 100)])
    return math.inf if pace >= FLAT_OUT else math.exp(np.interp(pace, (0, USUAL_PACE, 99), speeds))


class Transport(QObject):
    commanded = Signal()  # the request has changed
    updated = Signal()  # there is something new to draw

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.request = Request()
        self.snapshot = Snapshot(self.request)
        self.options, self.pace = Options(), USUAL_PACE
        self.ghosts: list[tuple[Outcome, str]] = []
        self.focus: Cell | None = None  # the cell of a study that is being watched
        self._play_when_valid, self._fresh = False, True
        self.worker = Worker()
        self.worker.updated.connect(self._receive)
        document.replaced.connect(self._forget)
        document.changed.connect(self._follow_document)

    def _ask(self, **changes: Any) -> None:
        changes.setdefault("held", False)
        request = dataclasses.replace(self.request, **changes)
        speed = speed_at(self.pace, request.experiment.steps) if request.experiment else math.inf
        self.request = dataclasses.replace(request, speed=speed)
        self.worker.ask(self.request)
        self.commanded.emit()

    def _forget(self) -> None:
        self.focus, self.ghosts, self._fresh, self._play_when_valid = None, [], True, False
        self._ask(experiment=None, swept=None, epoch=self.request.epoch + 1, playing=False, run=0)
        self.snapshot = Snapshot(self.request)
        self.updated.emit()

    def _follow_document(self) -> None:
        experiment = self.document.value
        if experiment is None:
            self._play_when_valid = self.is_running and self.document.is_checking
            self._ask(playing=False)
            return
        agent = most_telling(list(experiment.agents)) if self._fresh else self.request.agent
        playing = self._play_when_valid or self.request.playing
        self.focus, self._fresh, self._play_when_valid = None, False, False
        live, swept = (None, experiment) if experiment.swept else (experiment, None)
        agent = min(agent, len(experiment.agents) - 1)
        self._ask(experiment=live, swept=swept, agent=agent, playing=playing)

    def _receive(self, snapshot: Snapshot) -> None:
        QTimer.singleShot(0, self, self.worker.acknowledge)  # once the events that wait are served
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
        return self.request.experiment is None and self.request.swept is not None

    @property
    def is_running(self) -> bool:
        behind = self.snapshot.done < 1 and not (
            self.is_study or self.request.held or self.snapshot.error
        )
        return self.request.playing or self._play_when_valid or behind

    @property
    def position(self) -> int:
        """As last commanded, even if the worker has yet to answer."""
        return (
            self.request.seek
            if self.snapshot.request.seeks != self.request.seeks
            else self.snapshot.position
        )

    def toggle(self) -> None:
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
        if self.request.experiment:
            step = min(max(step, 1), self.request.experiment.steps)
            self._ask(playing=False, seek=step, seeks=self.request.seeks + 1)

    def step(self) -> None:
        self.seek(self.position + 1)

    def back(self) -> None:
        if self.position > 1:
            self.seek(self.position - 1)

    def reset(self) -> None:
        self._play_when_valid = False
        self._ask(epoch=self.request.epoch + 1, playing=False, seek=0, seeks=self.request.seeks + 1)

    def set_pace(self, pace: int) -> None:
        self.pace = min(max(pace, 0), FLAT_OUT)
        self._ask(held=self.request.held)

    def watch(self, agent: int, run: int | str) -> None:
        if (agent, run) != (self.request.agent, self.request.run):
            self._fresh = False
            self._ask(agent=agent, run=run, held=self.request.held)

    def open_cell(self, picked: Cell) -> None:
        """Watch one setting of the study, with each other agent at its best."""
        swept = self.request.swept
        if swept is None or picked not in swept.cells:
            return
        regrets = {one.cell: one.score("regret").mean() for one in self.snapshot.study}
        rivals = [cell for cell in swept.cells if cell.testbed_index == picked.testbed_index]
        rivals.sort(key=lambda cell: -regrets.get(cell, math.inf))
        chosen = {cell.agent_index: cell for cell in (*rivals, picked)}
        self.focus = picked
        live = swept.only([chosen[index] for index in sorted(chosen)])
        self._ask(
            experiment=live, agent=picked.agent_index, epoch=self.request.epoch + 1, playing=True
        )

    def leave_cell(self) -> None:
        self.focus = None
        self._ask(experiment=None, playing=False)

    def set_options(self, **changes: Any) -> None:
        self.options = dataclasses.replace(self.options, **changes)
        self.updated.emit()

    def pin(self, agent: int) -> None:
        if self.snapshot.experiment and agent < len(self.snapshot.outcomes):
            colours = agent_colours([one.colour for one in self.snapshot.experiment.agents])
            self.ghosts = [*self.ghosts, (self.snapshot.outcomes[agent], colours[agent])][
                -_MOST_GHOSTS:
            ]
            self.updated.emit()

    def unpin(self) -> None:
        self.ghosts = []
        self.updated.emit()

    def results(self) -> tuple[Experiment, tuple[Outcome, ...]] | None:
        """None while some agents have yet to catch up with an edit."""
        snapshot = self.snapshot
        if snapshot.experiment and len({outcome.step for outcome in snapshot.outcomes}) == 1:
            return snapshot.experiment, snapshot.outcomes
        return (
            (snapshot.swept, snapshot.study)
            if snapshot.swept and snapshot.study and self.is_study
            else None
        )

    def report(self) -> Report | None:
        return Report(*results) if (results := self.results()) else None

    def scene(self, theme: Theme = LIGHT) -> Scene | None:
        snapshot = self.snapshot
        experiment = snapshot.experiment or snapshot.swept
        if experiment is None:
            return None
        return Scene(
            experiment,
            snapshot.outcomes if snapshot.experiment else snapshot.study,
            snapshot.watch,
            snapshot.swept,
            snapshot.study,
            self.ghosts,
            snapshot.position if snapshot.position < snapshot.furthest else None,
            self.options,
            theme,
        )
