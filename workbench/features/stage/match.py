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
    """A frozen tic-tac-toe agent, which plays its highest estimate and does not learn.

    Args:
        estimates: its estimates, as [position, arm].
    """

    estimates: Floats

    @classmethod
    def of(cls, experiment: Experiment, cell: Cell, run: int, step: int) -> "Opponent":
        """Return the cell's agent as trained for `step` steps, in the run with index `run`."""
        record = Tracer(experiment, cell, run).record(max(step, 1))
        return cls(estimates_by_state(cell, record.learned if step else record.choosing))

    @property
    def can_move_second(self) -> bool:
        """Whether the agent can play O, which it can only if it was trained against itself."""
        return len(self.estimates) > boards.positions().of_x

    def values(self, board: str) -> Floats:
        """Return the agent's estimate for each square, with NaN if it is taken or has none."""
        position = boards.positions().numbers[boards.stored(board)[0]]
        is_free = np.array([mark == boards.FREE for mark in board])
        return np.where(is_free, boards.upright(board, self.estimates[position]), np.nan)

    def favourites(self, board: str) -> list[int]:
        """Return the free squares with the highest estimate, or all if none has an estimate."""
        values = self.values(board)
        best = np.flatnonzero(values == np.fmax.reduce(values)).tolist()
        return best or boards.free_squares(board)


@dataclass(frozen=True, eq=False)
class Match:
    """A tic-tac-toe game so far. `person` is the person's mark, "X" or "O"; X moves first."""

    opponent: Opponent
    person: str
    board: str = boards.EMPTY
    considered: str = ""  # the board on which the agent made its latest move

    @property
    def is_over(self) -> bool:
        return boards.is_over(self.board)

    @property
    def winner(self) -> str:
        """The mark that has three in a row, or "" if neither has."""
        line = boards.winning_line(self.board)
        return self.board[line[0]] if line else ""

    def answered(self, rng: random.Random) -> "Match":
        """Return the game after the agent's move, or unchanged if it is not the agent's turn.

        `rng` chooses between equally good squares.
        """
        if self.is_over or boards.mover(self.board) == self.person:
            return self
        square = rng.choice(self.opponent.favourites(self.board))
        return replace(self, board=boards.marked(self.board, square), considered=self.board)

    def played(self, square: int) -> "Match":
        """Return the game after the person has taken a square, or unchanged if they cannot."""
        is_turn = not self.is_over and boards.mover(self.board) == self.person
        if not is_turn or self.board[square] != boards.FREE:
            return self
        return replace(self, board=boards.marked(self.board, square))
