"""Takes settings out of a study, so that they can be watched live."""

import math
from dataclasses import replace

from PySide6.QtCore import QObject

from workbench.experiment import Cell, Experiment
from workbench.features.stage.staged_run import MOST_COMPARED
from workbench.figures.theme import agent_colours, setting_colours
from workbench.gui.running.transport import Transport


def _rivals(swept: Experiment, picked: Cell) -> list[Cell]:
    return [cell for cell in swept.cells if cell.testbed_index == picked.testbed_index]


def _settings_beside(swept: Experiment, picked: Cell) -> list[Cell]:
    """Return all cells on a cell's testbed, or none if they are too many or no agent is swept."""
    cells = _rivals(swept, picked)
    return cells if len(swept.agents) < len(cells) <= MOST_COMPARED else []


class StudyFocus(QObject):
    """Remembers which cells of a study are being watched, and follows them through edits."""

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self._transport = transport
        self._picked: Cell | None = None
        self._live: Experiment | None = None
        self._cells: list[Cell] = []  # one for each agent of `_live`
        self._is_together = False
        transport.part_to_watch = self._after_edit
        transport.document.testbed_chosen.connect(self._on_testbed_chosen)

    @property
    def cell(self) -> Cell | None:
        """The cell that was picked, or None if no cell of a study is being watched."""
        live = self._transport.request.experiment
        return self._picked if live is not None and live is self._live else None

    def listed_agent(self, live: int) -> int:
        """Return the index in the list of agents of the agent with this index in the live run."""
        return self._cells[min(live, len(self._cells) - 1)].agent_index if self.cell else live

    def live_agent(self, listed: int) -> int:
        """Return the index in the live run of a listed agent. A watched setting of it is kept."""
        watched = self._transport.request.agent
        if not self.cell:
            return listed
        own = [at for at, cell in enumerate(self._cells) if cell.agent_index == listed]
        return watched if watched in own or not own else own[0]

    def can_watch_together(self) -> bool:
        """Tell whether the study sweeps its agents, over few enough settings to draw them all."""
        swept = self._transport.request.swept
        return bool(swept and (cell := self._chosen_cell(swept)) and _settings_beside(swept, cell))

    def open_together(self, playing: bool = True) -> None:
        """Play every setting of the agents in the same runs, if `can_watch_together`."""
        swept = self._transport.request.swept
        if swept and (cell := self._chosen_cell(swept)):
            self.open(cell, playing, together=True)

    def open(self, picked: Cell, playing: bool = True, *, together: bool = False) -> None:
        """Play this cell of the study, beside each other agent at its best setting.

        With `together`, it is played beside all other settings instead.
        """
        transport = self._transport
        swept = transport.request.swept
        if swept is None or picked not in swept.cells:
            return
        self._is_together = together
        part, agent = self._take_out(swept, picked)
        transport.play_part(part, agent, playing)
        transport.document.choose_testbed(picked.listed_at)

    def follow(self, workspace: str) -> None:
        """React to a change of workspace: Watch shows a part of a study, and Compare all of it."""
        swept = self._transport.request.swept
        if swept is None:
            return
        if workspace == "watch" and self._transport.is_study:
            if swept.testbeds:
                self._is_together = False
                self._open_chosen(swept)
            elif self.can_watch_together():
                self.open_together(playing=False)
        elif workspace == "compare" and self._follows_edits(swept):
            self.leave()

    def _follows_edits(self, swept: Experiment) -> bool:
        """Tell whether the watched cells are a view of the study, and not one point of it."""
        return bool(self.cell and (swept.testbeds or self._is_together))

    def _take_out(self, swept: Experiment, picked: Cell) -> tuple[Experiment, int]:
        """Return the experiment to watch, and the picked agent's index in it."""
        together = _settings_beside(swept, picked) if self._is_together else []
        cells = together or self._best_beside(swept, picked)
        self._picked, self._cells = picked, cells
        if len(cells) != len(swept.agents):  # they keep the colours that the study gives them
            owners = [cell.agent_index for cell in cells]
            colours = setting_colours(agent_colours([one.colour for one in swept.agents]), owners)
            cells = [
                replace(cell, agent=cell.agent.replace(colour=colour))
                for cell, colour in zip(cells, colours, strict=True)
            ]
        self._live = swept.only(cells)
        return self._live, self._cells.index(picked)

    def _best_beside(self, swept: Experiment, picked: Cell) -> list[Cell]:
        regrets = {one.cell: one.score("regret").mean() for one in self._transport.snapshot.study}
        rivals = sorted(_rivals(swept, picked), key=lambda cell: -regrets.get(cell, math.inf))
        chosen = {cell.agent_index: cell for cell in (*rivals, picked)}
        return [chosen[index] for index in sorted(chosen)]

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
            self.open(cell, playing=False, together=self._is_together)

    def _on_testbed_chosen(self) -> None:
        swept, picked = self._transport.request.swept, self.cell
        if swept and picked and picked.listed_at != self._transport.document.testbed_at:
            self._open_chosen(swept)

    def _after_edit(self, swept: Experiment) -> Experiment | None:
        cell = self._chosen_cell(swept) if self._follows_edits(swept) else None
        return self._take_out(swept, cell)[0] if cell else None

    def leave(self) -> None:
        """Go back to the whole study."""
        self._transport.return_to_study()
