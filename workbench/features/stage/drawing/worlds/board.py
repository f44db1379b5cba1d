"""Draws a tic-tac-toe board, with the agent's estimate for each free square."""

import math

import numpy as np

from workbench.base.numerals import formatted
from workbench.features.stage.drawing.layout import SMALL, TINY
from workbench.features.stage.drawing.pose import Pose, eased, mixed
from workbench.features.stage.drawing.shapes import draw_diamonds
from workbench.features.stage.state import WorldStep
from workbench.figures.canvas import Box, Canvas, Font, Pen
from workbench.kernels.layout import Floats
from workbench.testbeds.worlds import boards
from workbench.testbeds.worlds.tic_tac_toe import boards_of

_CAPTION, _GAP = 16.0, 14.0
_HEADING = Font(11, bold=True)


def square_box(board: Box, square: int) -> Box:
    """Return the box of a tic-tac-toe square. Squares count from 0 to 8, row by row."""
    side = board.width / 3
    return Box(board.left + square % 3 * side, board.top + square // 3 * side, side, side)


def draw_squares(canvas: Canvas, box: Box, values: Floats, marks: str, colour: str) -> None:
    """Draw the nine squares, each tinted and labelled with its value unless that is NaN.

    `marks` is the board. On a square with an X or an O, the number moves to the bottom.
    """
    theme, side = canvas.theme, box.width / 3
    best = np.fmax.reduce(values)
    for square, value in enumerate(values.tolist()):
        place = square_box(box, square).grown(-side / 32)
        if math.isnan(value):
            canvas.box(place, side / 10, theme.panel, theme.grid)
            continue
        strength = round(min(abs(value), 1.0), 2)
        tint = theme.faded(colour if value > 0 else theme.danger, 1 - 0.45 * strength)
        canvas.box(place, side / 10, tint, theme.border)
        pixels, y = min(round(0.29 * side), 22), place.centre_y
        if marks[square] != boards.FREE:
            pixels, y = round(0.19 * side), place.bottom - 0.11 * side
        font = Font(max(pixels, 7), bold=bool(value == best), tabular=True)
        words = formatted(round(value, 2) + 0.0, ".2f")
        canvas.text(place.centre_x, y, words, theme.ink, font, anchor=0.5)


def draw_mark(canvas: Canvas, square: Box, mark: str, ink: str, drawn: float = 1.0) -> None:
    """Draw an X or an O. `drawn` is how much of its stroke to show, from 0 to 1."""
    x, y, reach = square.centre_x, square.centre_y - 0.03 * square.height, 0.19 * square.width
    pen = Pen(ink, square.width / 13, cap="round")
    if mark == "O" and drawn > 0:
        turn = np.linspace(0, 2 * math.pi * drawn, 33)
        canvas.curve(x + 1.15 * reach * np.sin(turn), y - 1.15 * reach * np.cos(turn), pen)
    elif mark == "X":
        for side, share in ((1, 2 * drawn), (-1, 2 * drawn - 1)):
            if share > 0:
                far = (2 * min(share, 1.0) - 1) * reach
                canvas.line((x - side * reach, y - reach), (x + side * far, y + far), pen)


def draw_win(canvas: Canvas, box: Box, board: str, ink: str) -> None:
    """Strike through the three marks that have won, if there are any."""
    if line := boards.winning_line(board):
        first, last = square_box(box, line[0]), square_box(box, line[-1])
        pen = Pen(ink, box.width / 22, 0.4, cap="round")
        canvas.line((first.centre_x, first.centre_y), (last.centre_x, last.centre_y), pen)


def _boards_of_step(world: WorldStep) -> list[str]:
    """Return the board that the agent chose on, and those after each move of the step."""
    if world.arm is None:
        return [boards.EMPTY]
    moves_before = 9 - boards.positions().boards[world.state].count(boards.FREE)
    return boards_of(float(world.drawn["moves"][0]))[moves_before:]


def draw_game(
    canvas: Canvas, box: Box, world: WorldStep, pose: Pose, colour: str, truth: bool
) -> None:
    """Draw the tic-tac-toe board, the estimates for the opening move, and recent results."""
    theme = canvas.theme
    side = min(box.height - _CAPTION, 0.62 * (box.width - _GAP))
    small = 0.6 * side
    left = box.left + (box.width - side - small - _GAP) / 2
    place = Box(left, box.top + (box.height + _CAPTION - side) / 2, side, side)
    played = _boards_of_step(world)
    board = played[0]
    shares = [eased(min(max(4 * pose.toss - 3, 0.0), 1.0)), eased(pose.fall)][: len(played) - 1]
    estimates = mixed(world.before[world.state], world.after[world.state], pose.learned)
    is_free = np.array([mark == boards.FREE for mark in board])
    values = np.where(is_free, boards.upright(board, estimates), np.nan)
    marks = played[sum(share > 0 for share in shares)]
    draw_squares(canvas, place, values, marks, colour)
    inks = {"X": colour, "O": theme.muted}
    for square, mark in enumerate(played[-1]):
        when = sum(one[square] == boards.FREE for one in played)
        if mark != boards.FREE:
            draw_mark(canvas, square_box(place, square), mark, inks[mark], [1.0, *shares][when])
    _draw_corners(canvas, place, board, world, truth)
    heading = f"{boards.mover(board)} to move"
    if pose.fall >= 1 and boards.is_over(played[-1]):
        winner = boards.mover(played[-2])
        draw_win(canvas, place, played[-1], inks[winner])
        heading = f"{winner} wins" if boards.winning_line(played[-1]) else "A draw"
    canvas.text(place.centre_x, place.top - 9, heading, theme.ink, _HEADING, anchor=0.5)
    opening = Box(place.right + _GAP, place.top, small, small)
    canvas.text(opening.centre_x, place.top - 9, "first move", theme.muted, SMALL, anchor=0.5)
    first = mixed(world.before[0], world.after[0], pose.learned)
    draw_squares(canvas, opening, boards.upright(boards.EMPTY, first), boards.EMPTY, colour)
    below = Box(opening.left, opening.bottom + 6, small, place.bottom - opening.bottom - 6)
    _draw_results(canvas, below, world.returns, colour)


def _draw_corners(canvas: Canvas, box: Box, board: str, world: WorldStep, truth: bool) -> None:
    """Write each free square's arm number in its corner. With `truth`, mark the best ones."""
    side = box.width / 3
    best = world.truth == np.fmax.reduce(world.truth)
    for arm, square in enumerate(boards.stored(board)[1]):
        place = square_box(box, square).grown(-0.16 * side)
        if board[square] == boards.FREE:
            font = Font(max(round(0.16 * side), 7))
            canvas.text(place.left, place.top, str(arm + 1), canvas.theme.muted, font, anchor=0.5)
        if truth and best[arm]:
            draw_diamonds(canvas, [(place.right, place.top)], side / 15, canvas.theme.ink)


def _draw_results(canvas: Canvas, box: Box, returns: Floats, colour: str) -> None:
    """Draw bars for the fractions of recent games that X won, that were drawn and that O won."""
    theme = canvas.theme
    results = (
        ("X won", returns > 0, colour),
        ("drawn", returns == 0, theme.quiet),
        ("O won", returns < 0, theme.danger),
    )
    pitch = min(box.height / 3, 17)
    for at, (name, games, ink) in enumerate(results if len(returns) and pitch > 8 else ()):
        y = box.top + (at + 0.5) * pitch
        bar = Box(box.left, y - 0.43 * pitch, box.width * games.mean(), 0.86 * pitch)
        canvas.box(bar, 2, theme.faded(ink, 0.62))
        canvas.text(box.left + 3, y, name, theme.ink, TINY)
        canvas.text(box.right - 3, y, f"{games.mean():.0%}", theme.ink, TINY, anchor=1)
