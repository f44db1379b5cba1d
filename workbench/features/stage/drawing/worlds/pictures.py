"""Chooses and positions the picture of a testbed with states."""

from collections.abc import Callable

from workbench.features.stage.drawing.layout import HEADER, LABELS, MARGIN, SMALL, RowLayout
from workbench.features.stage.drawing.pose import Pose
from workbench.features.stage.drawing.worlds.board import draw_game
from workbench.features.stage.drawing.worlds.cart import draw_cart
from workbench.features.stage.drawing.worlds.returns import draw_returns
from workbench.features.stage.drawing.worlds.rooms import draw_rooms
from workbench.features.stage.spoken import latest_in_words
from workbench.features.stage.state import WorldKind, WorldStep
from workbench.figures.canvas import Box, Canvas

Picture = Callable[[Canvas, Box, WorldStep, Pose, str, bool], None]
_PICTURES: dict[WorldKind, Picture] = {
    WorldKind.ROOMS: draw_rooms,
    WorldKind.BOARD: draw_game,
    WorldKind.CART: draw_cart,
}
_GAP = 40.0  # left of the arms, where their scale is
_USUAL = 440.0, 170.0  # in a larger box a picture is magnified
_LEAST = 300.0, 110.0  # in a smaller one it is shrunk


def draw_world(
    canvas: Canvas, world: WorldStep, at: RowLayout, pose: Pose, colour: str, truth: bool
) -> None:
    """Draw the environment (rooms, board or cart) to the left of a row's arms.

    `truth` says whether the true values are marked.
    """
    top = at.top + HEADER + 2
    width, height = at.left - _GAP - MARGIN, at.floor + LABELS + 2 - top
    if world.kind is None or min(width, height) <= 0:
        return
    magnified = max(min(width / _USUAL[0], height / _USUAL[1]), 1.0)
    scale = min(magnified, width / _LEAST[0], height / _LEAST[1])
    with canvas.moved(MARGIN, top, scale):
        box = Box(0, 0, width / scale, height / scale)
        _PICTURES[world.kind](canvas, box, world, pose, colour, truth)


def draw_strip(canvas: Canvas, world: WorldStep, at: RowLayout, colour: str) -> None:
    """Draw an agent's compact row, which shows only the returns of its latest episodes."""
    top = at.top + HEADER - 1
    bars = Box(MARGIN + 16, top, 0.45 * at.width, max(at.bottom - top - 6, 2))
    draw_returns(canvas, bars, world, colour)
    left = bars.right + 12
    words = canvas.ruler.cut_end(latest_in_words(world), at.width - MARGIN - left, SMALL)
    canvas.text(left, bars.centre_y, words, canvas.theme.muted, SMALL)
