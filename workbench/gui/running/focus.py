"""One setting of a study, taken out to be watched."""

import math

from PySide6.QtCore import QObject

from workbench.experiment import Cell, Experiment
from workbench.gui.running.transport import Transport


class StudyFocus(QObject):
    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self._transport = transport
        self._picked: Cell | None = None
        self._live: Experiment | None = None

    @property
    def cell(self) -> Cell | None:
        """The cell that was picked, until an edit or `leave` ends the visit."""
        return self._picked if self._transport.request.experiment is self._live else None

    def open(self, picked: Cell) -> None:
        """Plays this cell of the study, with each other agent at its best."""
        transport = self._transport
        swept = transport.request.swept
        if swept is None or picked not in swept.cells:
            return
        regrets = {one.cell: one.score("regret").mean() for one in transport.snapshot.study}
        rivals = [cell for cell in swept.cells if cell.testbed_index == picked.testbed_index]
        rivals.sort(key=lambda cell: -regrets.get(cell, math.inf))
        chosen = {cell.agent_index: cell for cell in (*rivals, picked)}
        self._picked = picked
        self._live = swept.only([chosen[index] for index in sorted(chosen)])
        transport.play_part(self._live, picked.agent_index)

    def leave(self) -> None:
        self._transport.return_to_study()
