"""Draws the neckties of the tie game, in which a player guesses each day's tie colour."""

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
from workbench.kernels.layout import Floats
from workbench.testbeds.tie_game import COLOURS

# The x and y of each shape's corners, for a tie whose height is 1.
_KNOT = np.array([[-0.085, 0.085, 0.045, -0.045], [0.0, 0.0, 0.14, 0.14]])
_BLADE = np.array([[-0.04, 0.04, 0.13, 0.0, -0.13], [0.16, 0.16, 0.85, 1.0, 0.85]])
_COLLAR = np.array([[0.0, 0.2, 0.27, 0.17], [0.0, -0.09, 0.0, 0.2]])
# A stripe's corners lie this far below its middle, as shares of the distance between stripes.
_STRIPE = np.array([0.1, -0.4, -0.05, 0.45])
_DAY = 17.0  # the width of each earlier day


def _draw_tie(canvas: Canvas, x: float, top: float, height: float, colour: str) -> None:
    for across, down in (_KNOT, _BLADE):
        canvas.polygon(x + across * height, top + down * height, colour, colour, height / 50)


def _half_width(down: Floats) -> Floats:
    """Return half the width of a necktie of height 1, at these distances from its top."""
    return np.asarray(np.interp(down, _BLADE[1, 1:4], _BLADE[0, 1:4]))


def _draw_pattern(canvas: Canvas, x: float, top: float, height: float, tie: int) -> None:
    """Draw stripes on tie 0 or dots on tie 1, so that they differ in more than colour."""
    paper = canvas.theme.paper
    rows = np.linspace(0.28, 0.8, 6 if height > 60 else 3)
    if tie == 0:
        for down in rows[:, None] + _STRIPE * (rows[1] - rows[0]):
            across = (_half_width(down) + 0.012) * [-1, 1, 1, -1]
            canvas.polygon(x + across * height, top + down * height, paper, opacity=0.85)
        return
    downs = rows + 0.04
    across = _half_width(downs) * 0.4 * (-1) ** np.arange(len(rows)) * (len(rows) > 3)
    centres = zip((x + across * height).tolist(), (top + downs * height).tolist(), strict=True)
    canvas.discs(centres, max(height / 42, 1.7), paper)


def draw_choices(canvas: Canvas, at: RowLayout) -> None:
    """Draw a necktie of each arm's colour in that arm's column, if there is room."""
    colours = arm_colours(COLOURS, range(2), canvas.theme)
    height = min(0.6 * (at.floor - at.ceiling), 0.7 * at.column, 150)
    for tie, colour in enumerate(colours if height > 30 else ()):
        x, top = at.edge(tie) + 0.13 * height + 9, at.floor - height
        _draw_tie(canvas, x, top, height, colour)
        _draw_pattern(canvas, x, top, height, tie)


def draw_ties(canvas: Canvas, row: StageRow, at: RowLayout, pose: Pose) -> None:
    """Draw today's necktie in the tie game, and the earlier ones with the player's guesses."""
    theme = canvas.theme
    colours = arm_colours(COLOURS, range(2), theme)
    height = min(0.86 * (at.floor - at.ceiling), 150, (at.width - at.right) / 2.4)
    x = at.right + 16 + 0.3 * height
    top = (at.ceiling + at.floor - 0.9 * height) / 2
    earlier = row.days
    colour = theme.border
    word = "today?"
    todays = None
    if row.place is None and row.days:  # the game is over
        word = ""
    if row.place is not None and not row.late and row.days:
        guess, tie = row.days[-1]
        earlier = row.days[:-1]
        colour = blend(colour, colours[tie], round(eased(pose.fall), 1))
        if pose.fall > 0.6:
            word = "right" if guess == tie else "wrong"
            todays = tie
    _draw_tie(canvas, x, top, height, colour)
    if todays is not None:
        _draw_pattern(canvas, x, top, height, todays)
    for side in (-1, 1):
        collar = x + side * _COLLAR[0] * height, top + _COLLAR[1] * height
        canvas.polygon(*collar, theme.paper, theme.faded(theme.muted, 0.3), 1.2)
    label_y = at.floor + LABELS / 2 + 3
    canvas.text(x, label_y, word, theme.ink, Font(11, bold=True), anchor=0.5)

    left = x + 0.3 * height + 22
    room = int((at.width - MARGIN - left) / _DAY)
    small = min(0.45 * (at.floor - at.ceiling), 50)
    top = (at.ceiling + at.floor - small) / 2 - 6
    for age, (guess, tie) in enumerate(earlier[::-1][:room]):
        across = left + age * _DAY
        _draw_tie(canvas, across, top, small, colours[tie])
        _draw_pattern(canvas, across, top, small, tie)
        fill = colours[guess] if guess == tie else theme.paper
        canvas.discs([(across, top + small + 10)], 3.4, fill, colours[guess], 1.4)
    if earlier and room > 11:
        key = "earlier ties, and guesses (● right)"
        canvas.text(left - 5, label_y, key, theme.muted, TINY)
