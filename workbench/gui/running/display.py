"""Combines a run's latest results with the user's pinned curves and view options."""

import dataclasses
import functools
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.engine.cohort import Outcome
from workbench.experiment import Experiment
from workbench.features.stage.still import still
from workbench.figures.subject import Options, Subject
from workbench.figures.theme import LIGHT, Theme, agent_colours
from workbench.gui.running.transport import Transport
from workbench.results.report import Report

_MOST_PINS = 8


class Display(QObject):
    """The source of everything that the plots and tables show."""

    changed = Signal()  # there is something new to draw

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self.transport = transport
        self.options = Options()
        self.pins: list[tuple[Outcome, str]] = []  # each with its colour
        transport.updated.connect(self.changed)
        transport.document.replaced.connect(self.unpin)

    def set_options(self, **changes: Any) -> None:
        """Change some view options. The keywords are the names of fields of `self.options`."""
        self.options = dataclasses.replace(self.options, **changes)
        self.changed.emit()

    def reset_options(self) -> None:
        """Put every view option back to its default."""
        self.options = Options()
        self.changed.emit()

    def pin(self, agent: int) -> None:
        """Keep the present curves of the agent with this index, to compare with later ones."""
        snapshot = self.transport.snapshot
        if snapshot.experiment and agent < len(snapshot.outcomes):
            colours = agent_colours([one.colour for one in snapshot.experiment.agents])
            self.pins = [*self.pins, (snapshot.outcomes[agent], colours[agent])][-_MOST_PINS:]
            self.changed.emit()

    def unpin(self) -> None:
        """Remove all pinned curves."""
        self.pins = []
        self.changed.emit()

    def results(self) -> tuple[Experiment, tuple[Outcome, ...]] | None:
        """Return the experiment and its results, or None if there are none to compare yet.

        In a live run, all agents must have reached the same step.
        """
        snapshot = self.transport.snapshot
        if snapshot.experiment and len({outcome.step for outcome in snapshot.outcomes}) == 1:
            return snapshot.experiment, snapshot.outcomes
        if snapshot.swept and snapshot.study and self.transport.is_study:
            return snapshot.swept, snapshot.study
        return None

    def report(self) -> Report | None:
        """Return the current results as a `Report` for export, or None if there are none."""
        return Report(*results) if (results := self.results()) else None

    def subject(self, theme: Theme = LIGHT) -> Subject | None:
        """Return everything that figures are made from, or None if no experiment has arrived."""
        snapshot = self.transport.snapshot
        experiment = snapshot.experiment or snapshot.swept
        if experiment is None:
            return None
        return Subject(
            experiment,
            snapshot.outcomes if snapshot.experiment else snapshot.study,
            snapshot.watch,
            snapshot.swept,
            snapshot.study,
            self.pins,
            snapshot.position if snapshot.position < snapshot.furthest else None,
            self.options,
            theme,
            watches=snapshot.watches,
            stage=functools.partial(still, snapshot.stage_state) if snapshot.stage_state else None,
            opening=snapshot.opening,
            newer=snapshot.curves,
        )
