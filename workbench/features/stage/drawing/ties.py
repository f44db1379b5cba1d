"""Drawing the tie game's part of a row."""

import numpy as np

from workbench.features.stage.drawing.layout import (
    LABELS,
    MARGIN,
    TINY,
    RowLayout,
)
from workbench.features.stage.drawing.pose import Pose, eased
from workbench.features.stage.state import StageRow
from workbench.figures.canvas import Canvas, Font
from workbench.figures.theme import arm_colours, blend
from workbench.testbeds.tie_game import COLOURS

# The x and y of each shape's corners, for a tie whose height is 1.
_KNOT = np.array([[-0.085, 0.085, 0.045, -0.045], [0.0, 0.0, 0.14, 0.14]])
_BLADE = np.array([[-0.04, 0.04, 0.13, 0.0, -0.13], [0.16, 0.16, 0.85, 1.0, 0.85]])
_COLLAR = np.array([[0.0, 0.2, 0.27, 0.17], [0.0, -0.09, 0.0, 0.2]])
_DAY = 17.0  # the width of each earlier day


def _draw_tie(canvas: Canvas, x: float, top: float, height: float, colour: str) -> None:
    for across, down in (_KNOT, _BLADE):
        canvas.polygon(x + across * height, top + down * height, colour, colour, height / 50)


def draw_ties(canvas: Canvas, row: StageRow, at: RowLayout, pose: Pose) -> None:
    """Draw today's tie, and beside it the earlier ties with the guesses."""
    theme = canvas.theme
    colours = arm_colours(COLOURS, range(2), theme)
    height = min(0.86 * (at.floor - at.ceiling), 150, (at.width - at.right) / 2.4)
    x = at.right + 16 + 0.3 * height
    top = (at.ceiling + at.floor - 0.9 * height) / 2
    earlier = row.days
    colour = theme.border
    word = "today?"
    if row.place is None and row.days:  # the game is over
        word = ""
    if row.place is not None and not row.late and row.days:
        guess, tie = row.days[-1]
        earlier = row.days[:-1]
        colour = blend(colour, colours[tie], round(eased(pose.fall), 1))
        if pose.fall > 0.6:
            word = "right" if guess == tie else "wrong"
    _draw_tie(canvas, x, top, height, colour)
    for side in (-1, 1):
        collar = x + side * _COLLAR[0] * height, top + _COLLAR[1] * height
        canvas.polygon(*collar, theme.paper, theme.faded(theme.muted, 0.3), 1.2)
    label_y = at.floor + LABELS / 2 + 3
    canvas.text(x, label_y, word, theme.ink, Font(11, bold=True), anchor=0.5)

    left = x + 0.3 * height + 22
    room = int((at.width - MARGIN - left) / _DAY)
    small = min(0.45 * (at.floor - at.ceiling), 38)
    top = (at.ceiling + at.floor - small) / 2 - 6
    for age, (guess, tie) in enumerate(earlier[::-1][:room]):
        across = left + age * _DAY
        _draw_tie(canvas, across, top, small, colours[tie])
        fill = colours[guess] if guess == tie else theme.paper
        canvas.discs([(across, top + small + 10)], 3.4, fill, colours[guess], 1.4)
    if earlier and room > 11:
        key = "earlier ties, and guesses (● right)"
        canvas.text(left - 5, label_y, key, theme.muted, TINY)
