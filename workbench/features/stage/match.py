"""A game of tic-tac-toe between a person and an agent's estimates."""

import random
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.tracer import Tracer
from workbench.experiment import Cell, Experiment
from workbench.features.stage.world_rows import estimates_by_state
from workbench.kernels.layout import Floats
from workbench.testbeds.worlds import boards


@dataclass(frozen=True, eq=False)
class Opponent:
    """An agent as it is at one step. It takes its largest estimate, and learns nothing.

    Args:
        estimates: its estimates, as [position, arm].
    """

    estimates: Floats

    @classmethod
    def of(cls, experiment: Experiment, cell: Cell, run: int, step: int) -> "Opponent":
        """Return a cell's agent as it is after a step of a run. Both count from 0."""
        record = Tracer(experiment, cell, run).record(max(step, 1))
        return cls(estimates_by_state(cell, record.learned if step else record.choosing))

    @property
    def can_move_second(self) -> bool:
        """Whether it knows O's positions, which it does only if it has played itself."""
        return len(self.estimates) > boards.positions().of_x

    def values(self, board: str) -> Floats:
        """Return its estimate for each square of a board. It is NaN if taken or not estimated."""
        position = boards.positions().numbers[boards.stored(board)[0]]
        is_free = np.array([mark == boards.FREE for mark in board])
        return np.where(is_free, boards.upright(board, self.estimates[position]), np.nan)

    def favourites(self, board: str) -> list[int]:
        """Return the free squares with its largest estimate, or all if it has none."""
        values = self.values(board)
        best = np.flatnonzero(values == np.fmax.reduce(values)).tolist()
        return best or boards.free_squares(board)


@dataclass(frozen=True, eq=False)
class Match:
    """One game so far. `person` is the person's mark; X moves first."""

    opponent: Opponent
    person: str
    board: str = boards.EMPTY
    considered: str = ""  # the board on which the agent made its latest move

    @property
    def is_over(self) -> bool:
        return boards.is_over(self.board)

    @property
    def winner(self) -> str:
        """The mark that has three in a row, or an empty text."""
        line = boards.winning_line(self.board)
        return self.board[line[0]] if line else ""

    def answered(self, luck: random.Random) -> "Match":
        """Return the game after the agent's move, if it is its turn. `luck` breaks a tie."""
        if self.is_over or boards.mover(self.board) == self.person:
            return self
        square = luck.choice(self.opponent.favourites(self.board))
        return replace(self, board=boards.marked(self.board, square), considered=self.board)

    def played(self, square: int) -> "Match":
        """Return the game after the person has taken a square, or unchanged if they cannot."""
        is_turn = not self.is_over and boards.mover(self.board) == self.person
        if not is_turn or self.board[square] != boards.FREE:
            return self
        return replace(self, board=boards.marked(self.board, square))
