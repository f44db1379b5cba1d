"""Run, pause, step and watch: turns the user's commands into wishes, and frames into scenes."""

import dataclasses
import math
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.analysis.report import Report
from workbench.declare.errors import plain_message
from workbench.engine.cohort import Outcome
from workbench.experiment import Cell, Experiment
from workbench.gui.document import Document
from workbench.gui.session import Frame, Wish
from workbench.gui.worker import Worker
from workbench.plots.export import most_telling
from workbench.plots.scene import Options, Scene
from workbench.plots.theme import LIGHT, Theme, agent_colours

USUAL_PACE, FLAT_OUT = 60, 100
_MOST_GHOSTS = 8


def speed_at(pace: int, steps: int) -> float:
    """From one step a second, through a run in ten seconds, to flat out."""
    speeds = np.log([1, max(steps / 10, 2), max(steps * 2, 100)])
    return math.inf if pace >= FLAT_OUT else math.exp(np.interp(pace, (0, USUAL_PACE, 99), speeds))


class Transport(QObject):
    commanded = Signal()  # the wish has changed
    framed = Signal()  # there is something new to draw

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.wish = Wish()
        self.frame = Frame(self.wish)
        self.options, self.pace = Options(), USUAL_PACE
        self.ghosts: list[tuple[Outcome, str]] = []
        self.focus: Cell | None = None  # the cell of a study that is being watched
        self._play_when_valid, self._fresh = False, True
        self.worker = Worker()
        self.worker.framed.connect(self._receive)
        document.replaced.connect(self._forget)
        document.changed.connect(self._follow_document)

    def _ask(self, **changes: Any) -> None:
        changes.setdefault("held", False)
        wish = dataclasses.replace(self.wish, **changes)
        speed = speed_at(self.pace, wish.experiment.steps) if wish.experiment else math.inf
        self.wish = dataclasses.replace(wish, speed=speed)
        self.worker.ask(self.wish)
        self.commanded.emit()

    def _forget(self) -> None:
        self.focus, self.ghosts, self._fresh, self._play_when_valid = None, [], True, False
        self._ask(experiment=None, swept=None, epoch=self.wish.epoch + 1, playing=False, run=0)
        self.frame = Frame(self.wish)
        self.framed.emit()

    def _follow_document(self) -> None:
        experiment = self.document.value
        if experiment is None:
            self._play_when_valid = self.is_running and self.document.is_checking
            self._ask(playing=False)
            return
        agent = most_telling(list(experiment.agents)) if self._fresh else self.wish.agent
        playing = self._play_when_valid or self.wish.playing
        self.focus, self._fresh, self._play_when_valid = None, False, False
        live, swept = (None, experiment) if experiment.swept else (experiment, None)
        agent = min(agent, len(experiment.agents) - 1)
        self._ask(experiment=live, swept=swept, agent=agent, playing=playing)

    def _receive(self, frame: Frame) -> None:
        QTimer.singleShot(0, self, self.worker.acknowledge)  # once the events that wait are served
        if frame.wish.epoch != self.wish.epoch:
            return
        is_new_error = frame.error is not None and frame.error is not self.frame.error
        self.frame = frame
        if frame.wish is self.wish and self.wish.playing and (frame.finished or frame.error):
            self._ask(playing=False)
        self.framed.emit()
        if frame.error and is_new_error and not plain_message(frame.error):
            raise frame.error

    @property
    def is_study(self) -> bool:
        return self.wish.experiment is None and self.wish.swept is not None

    @property
    def is_running(self) -> bool:
        behind = self.frame.done < 1 and not (self.is_study or self.wish.held or self.frame.error)
        return self.wish.playing or self._play_when_valid or behind

    @property
    def position(self) -> int:
        """As last commanded, even if the worker has yet to answer."""
        return self.wish.seek if self.frame.wish.seeks != self.wish.seeks else self.frame.position

    def toggle(self) -> None:
        if self.is_running:
            self._play_when_valid = False
            self._ask(playing=False, held=True)
        elif self.document.is_checking:
            self._play_when_valid = True
            self.commanded.emit()
        elif self.document.value:
            shown = self.frame.swept if self.is_study else self.frame.experiment
            current = shown is (self.wish.experiment or self.wish.swept)
            if self.frame.finished and current and self.position == self.frame.position:
                self.reset()
            self._ask(playing=True)

    def seek(self, step: int) -> None:
        if self.wish.experiment:
            step = min(max(step, 1), self.wish.experiment.steps)
            self._ask(playing=False, seek=step, seeks=self.wish.seeks + 1)

    def step(self) -> None:
        self.seek(self.position + 1)

    def back(self) -> None:
        if self.position > 1:
            self.seek(self.position - 1)

    def reset(self) -> None:
        self._play_when_valid = False
        self._ask(epoch=self.wish.epoch + 1, playing=False, seek=0, seeks=self.wish.seeks + 1)

    def set_pace(self, pace: int) -> None:
        self.pace = min(max(pace, 0), FLAT_OUT)
        self._ask(held=self.wish.held)

    def watch(self, agent: int, run: int | str) -> None:
        if (agent, run) != (self.wish.agent, self.wish.run):
            self._fresh = False
            self._ask(agent=agent, run=run, held=self.wish.held)

    def open_cell(self, picked: Cell) -> None:
        """Watch one setting of the study, with each other agent at its best."""
        swept = self.wish.swept
        if swept is None or picked not in swept.cells:
            return
        regrets = {one.cell: one.score("regret").mean() for one in self.frame.study}
        rivals = [cell for cell in swept.cells if cell.testbed_index == picked.testbed_index]
        rivals.sort(key=lambda cell: -regrets.get(cell, math.inf))
        chosen = {cell.agent_index: cell for cell in (*rivals, picked)}
        self.focus = picked
        live = swept.only([chosen[index] for index in sorted(chosen)])
        self._ask(
            experiment=live, agent=picked.agent_index, epoch=self.wish.epoch + 1, playing=True
        )

    def leave_cell(self) -> None:
        self.focus = None
        self._ask(experiment=None, playing=False)

    def set_options(self, **changes: Any) -> None:
        self.options = dataclasses.replace(self.options, **changes)
        self.framed.emit()

    def pin(self, agent: int) -> None:
        if self.frame.experiment and agent < len(self.frame.outcomes):
            colours = agent_colours([one.colour for one in self.frame.experiment.agents])
            self.ghosts = [*self.ghosts, (self.frame.outcomes[agent], colours[agent])][
                -_MOST_GHOSTS:
            ]
            self.framed.emit()

    def unpin(self) -> None:
        self.ghosts = []
        self.framed.emit()

    def results(self) -> tuple[Experiment, tuple[Outcome, ...]] | None:
        """None while some agents have yet to catch up with an edit."""
        frame = self.frame
        if frame.experiment and len({outcome.step for outcome in frame.outcomes}) == 1:
            return frame.experiment, frame.outcomes
        return (frame.swept, frame.study) if frame.swept and frame.study and self.is_study else None

    def report(self) -> Report | None:
        return Report(*results) if (results := self.results()) else None

    def scene(self, theme: Theme = LIGHT) -> Scene | None:
        frame = self.frame
        experiment = frame.experiment or frame.swept
        if experiment is None:
            return None
        return Scene(
            experiment,
            frame.outcomes if frame.experiment else frame.study,
            frame.watch,
            frame.swept,
            frame.study,
            self.ghosts,
            frame.position if frame.position < frame.furthest else None,
            self.options,
            theme,
        )
