"""The positions of tic-tac-toe, and what each move in them is worth.

A board is nine characters, row by row: "X", "O" or ".". X moves first. Boards that are alike when
turned or mirrored are one *position*, which is stored in one orientation.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.kernels.layout import Floats

FREE = "."
EMPTY = FREE * 9
WON, DRAWN, TAKEN = -1, -2, -3  # what a move leads to, if not to a position
_GRID = np.arange(9).reshape(3, 3)
_LINES = [line.tolist() for line in (*_GRID, *_GRID.T, _GRID.diagonal(), _GRID[::-1].diagonal())]
# The order of the squares in each rotation and reflection of the board.
_ORIENTATIONS = [np.rot90(grid, k).ravel().tolist() for grid in (_GRID, _GRID.T) for k in range(4)]


def mover(board: str) -> str:
    """Return the mark of the player whose turn it is."""
    return "X" if board.count(FREE) % 2 else "O"


def free_squares(board: str) -> list[int]:
    """Return the squares, from 0, that have no mark."""
    return [square for square, mark in enumerate(board) if mark == FREE]


def marked(board: str, square: int) -> str:
    """Return the board after the player whose turn it is has marked `square`."""
    return board[:square] + mover(board) + board[square + 1 :]


def winning_line(board: str) -> list[int]:
    """Return three squares in a row that have the same mark, or [] if nobody has won."""
    rows = (line for line in _LINES if FREE != board[line[0]] == board[line[1]] == board[line[2]])
    return next(rows, [])


def is_over(board: str) -> bool:
    """Tell whether the game is won or the board is full."""
    return FREE not in board or bool(winning_line(board))


@functools.cache
def stored(board: str) -> tuple[str, list[int]]:
    """Return the standard form of a board, which is the same for its rotations and reflections.

    Also return, for each square of that form, the matching square of the given board.
    """
    forms = (("".join(board[square] for square in order), order) for order in _ORIENTATIONS)
    return max(forms, key=lambda pair: pair[0])


def upright(board: str, values: Floats) -> Floats:
    """Reorder `values` from the squares of the board's standard form to those of `board` itself."""
    return values[np.argsort(stored(board)[1])]


class Positions(NamedTuple):
    """Every position in which the game goes on. X is to move in the first `of_x` of them."""

    boards: list[str]  # each player's are in order, from the emptiest to the fullest
    numbers: dict[str, int]  # the index of each board
    of_x: int
    after: NDArray[np.int64]  # [position, square]: the next position, `WON`, `DRAWN` or `TAKEN`


@functools.cache
def positions() -> Positions:
    """Return all positions that can be reached from the empty board."""
    boards, layer = [], [EMPTY]
    while layer:
        boards += layer
        later = {stored(marked(one, square))[0] for one in layer for square in free_squares(one)}
        layer = sorted(one for one in later if not is_over(one))
    boards.sort(key=lambda board: mover(board) != "X")
    numbers = {board: number for number, board in enumerate(boards)}
    after = np.full((len(boards), 9), TAKEN)
    for number, board in enumerate(boards):
        for square in free_squares(board):
            then = marked(board, square)
            ending = WON if winning_line(then) else DRAWN
            after[number, square] = numbers.get(stored(then)[0], ending)
    return Positions(boards, numbers, sum(mover(one) == "X" for one in boards), after)


def _outcomes(onward: Floats) -> Floats:
    """Return each move's value, as [position, square]. `onward` has each next position's value."""
    after = positions().after
    return np.select([after == WON, after == DRAWN, after == TAKEN], [1, 0, np.nan], onward[after])


@functools.lru_cache(maxsize=64)
def values_against_itself(discount: float) -> Floats:
    """Return each move's value for its player, as [position, square], if both play perfectly."""
    values = _outcomes(np.zeros(len(positions().boards)))
    for _ in range(9):  # each pass looks one move further ahead
        values = _outcomes(0.0 - discount * np.nanmax(values, axis=1))  # so that a draw is not −0
    return values


def best_moves() -> NDArray[np.bool_]:
    """Return a mask of the optimal moves, as [position, square]. A slow win equals a quick one."""
    values = values_against_itself(1.0)
    return np.asarray(values == np.nanmax(values, axis=1, keepdims=True))


@functools.lru_cache(maxsize=64)
def values_against(skill: float, discount: float) -> Floats:
    """Return the value of each of X's moves, if O plays optimally with probability `skill`."""
    best, free = best_moves(), positions().after != TAKEN
    chances = skill * best / best.sum(1, keepdims=True)
    chances += (1 - skill) * free / free.sum(1, keepdims=True)
    values = _outcomes(np.zeros(len(free)))
    for _ in range(5):  # each pass looks one move and its reply further ahead
        for_o = _outcomes(-discount * np.nanmax(values, axis=1))
        values = _outcomes(0.0 - np.nansum(chances * for_o, axis=1))
    return values[: positions().of_x]
