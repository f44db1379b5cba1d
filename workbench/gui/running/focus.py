"""Takes one setting out of a study, so that it can be watched live."""

import math
from dataclasses import replace

from PySide6.QtCore import QObject

from workbench.experiment import Cell, Experiment
from workbench.figures.theme import agent_colours
from workbench.gui.running.transport import Transport


class StudyFocus(QObject):
    """Remembers which cell of a study is being watched, and follows it through edits."""

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self._transport = transport
        self._picked: Cell | None = None
        self._live: Experiment | None = None
        transport.part_to_watch = self._after_edit
        transport.document.testbed_chosen.connect(self._on_testbed_chosen)

    @property
    def cell(self) -> Cell | None:
        """The cell that was picked, or None if no cell of a study is being watched."""
        live = self._transport.request.experiment
        return self._picked if live is not None and live is self._live else None

    def open(self, picked: Cell, playing: bool = True) -> None:
        """Play this cell of the study, beside each other agent at its best setting."""
        transport = self._transport
        swept = transport.request.swept
        if swept is None or picked not in swept.cells:
            return
        part, agent = self._take_out(swept, picked)
        transport.play_part(part, agent, playing)
        transport.document.choose_testbed(picked.listed_at)

    def follow(self, workspace: str) -> None:
        """React to a change of workspace: Watch shows one testbed, and Compare shows them all."""
        swept = self._transport.request.swept
        if swept is None or not swept.testbeds:
            return
        if workspace == "watch" and self._transport.is_study:
            self._open_chosen(swept)
        elif workspace == "compare" and self.cell:
            self.leave()

    def _take_out(self, swept: Experiment, picked: Cell) -> tuple[Experiment, int]:
        """Return the experiment to watch, and the picked agent's index in it."""
        regrets = {one.cell: one.score("regret").mean() for one in self._transport.snapshot.study}
        rivals = [cell for cell in swept.cells if cell.testbed_index == picked.testbed_index]
        rivals.sort(key=lambda cell: -regrets.get(cell, math.inf))
        chosen = {cell.agent_index: cell for cell in (*rivals, picked)}
        cells = [chosen[index] for index in sorted(chosen)]
        if len(cells) < len(swept.agents):  # the others keep their colours
            colours = agent_colours([agent.colour for agent in swept.agents])
            cells = [
                replace(one, agent=one.agent.replace(colour=colours[one.agent_index]))
                for one in cells
            ]
        self._picked = picked
        self._live = swept.only(cells)
        return self._live, sorted(chosen).index(picked.agent_index)

    def _chosen_cell(self, swept: Experiment) -> Cell | None:
        """Return the shown testbed's cell that is most like the picked one.

        Longer runs win ties.
        """
        picked = self.cell
        agent = picked.agent_index if picked else self._transport.request.agent
        setting = picked.setting.items() if picked else ()

        def likeness(cell: Cell) -> tuple[bool, int, int]:
            return cell.agent_index == agent, len(cell.setting.items() & setting), cell.steps

        at = self._transport.document.testbed_at
        return max((one for one in swept.cells if one.listed_at == at), key=likeness, default=None)

    def _open_chosen(self, swept: Experiment) -> None:
        if cell := self._chosen_cell(swept):
            self.open(cell, playing=False)

    def _on_testbed_chosen(self) -> None:
        swept, picked = self._transport.request.swept, self.cell
        if swept and picked and picked.listed_at != self._transport.document.testbed_at:
            self._open_chosen(swept)

    def _after_edit(self, swept: Experiment) -> Experiment | None:
        cell = self._chosen_cell(swept) if self.cell and swept.testbeds else None
        return self._take_out(swept, cell)[0] if cell else None

    def leave(self) -> None:
        """Go back to the whole study."""
        self._transport.return_to_study()
