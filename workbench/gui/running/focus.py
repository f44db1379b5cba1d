"""Lets the user pick settings out of a parameter sweep (a study), and watch them run."""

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
    """Return every combination of agent and settings that has the same testbed as `picked`.

    Return [] if no agent is swept, or if there are too many to draw together.
    """
    cells = _rivals(swept, picked)
    return cells if len(swept.agents) < len(cells) <= MOST_COMPARED else []


class StudyFocus(QObject):
    """Tracks which part of a parameter sweep is being watched live, even after edits.

    A cell is one combination of agent and settings in the sweep.
    """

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
        """The combination of agent and settings picked from the sweep, or None."""
        live = self._transport.request.experiment
        return self._picked if live is not None and live is self._live else None

    def listed_agent(self, live: int) -> int:
        """Convert an agent's index in the live run to its index in the side panel's list."""
        return self._cells[min(live, len(self._cells) - 1)].agent_index if self.cell else live

    def live_agent(self, listed: int) -> int:
        """Convert an agent's index in the side panel's list to its index in the live run.

        If the run has several settings of that agent, the watched one is preferred.
        """
        watched = self._transport.request.agent
        if not self.cell:
            return listed
        own = [at for at, cell in enumerate(self._cells) if cell.agent_index == listed]
        return watched if watched in own or not own else own[0]

    def can_watch_together(self) -> bool:
        """Tell whether agents' settings are swept, and are few enough to draw together."""
        swept = self._transport.request.swept
        return bool(swept and (cell := self._chosen_cell(swept)) and _settings_beside(swept, cell))

    def open_together(self, playing: bool = True) -> None:
        """Play every setting of the agents in the same runs, if `can_watch_together`."""
        swept = self._transport.request.swept
        if swept and (cell := self._chosen_cell(swept)):
            self.open(cell, playing, together=True)

    def open(self, picked: Cell, playing: bool = True, *, together: bool = False) -> None:
        """Run one combination of the sweep live, with each other agent at its best setting.

        With `together`, all other settings run with it instead.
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
        """React to a change of workspace: Watch runs part of a sweep, and Compare shows all."""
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
        """Tell whether the live view should be kept when the sweep is edited.

        It is kept if it shows one of several testbeds, or all settings together.
        """
        return bool(self.cell and (swept.testbeds or self._is_together))

    def _take_out(self, swept: Experiment, picked: Cell) -> tuple[Experiment, int]:
        """Build the experiment that runs `picked` live. Return it and `picked`'s index in it."""
        together = _settings_beside(swept, picked) if self._is_together else []
        cells = together or self._best_beside(swept, picked)
        self._picked, self._cells = picked, cells
        if len(cells) != len(swept.agents):  # each setting keeps its colour from the study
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
        """Return the sweep's combination on the selected testbed that best matches the picked one.

        Of equally good matches, the one with the most steps wins. Return None if there is none.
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
